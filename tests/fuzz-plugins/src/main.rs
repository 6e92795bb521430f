//! An input's first byte chooses a target, and the rest is the document or reply that it gets.

#![no_main]

mod documents;
mod replies;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

type Run = dyn Fn(&[u8]) + Send + Sync;

struct Target {
    seed: Vec<u8>,
    run: Box<Run>,
}

/// Those that `FUZZ_TARGETS` names.
static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| match env::var("FUZZ_TARGETS").as_deref() {
    Ok("tables") => documents::tables(),
    Ok("documents") => documents::others(),
    Ok("replies") => replies::targets(),
    _ => panic!("run scripts/fuzz-plugins instead"),
});

fn write_seeds() {
    let corpus = env::var_os("FUZZ_CORPUS").expect("the script sets it");
    for (number, target) in (0..=u8::MAX).zip(TARGETS.iter()) {
        let input = [&[number], &target.seed[..]].concat();
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), input).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    if let [number, bytes @ ..] = input
        && let Some(target) = TARGETS.get(usize::from(*number))
    {
        (target.run)(bytes);
        alala_sdk::take_tables();
    }
});
