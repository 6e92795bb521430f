//! Runs a parser on mutations of a few good inputs: some hundreds with a fixed seed as a plain
//! test, and under libFuzzer when `scripts/fuzz` builds it. Such a test is named `fuzz_…`.

#[cfg(fuzzing)]
mod guided;
mod mutation;

#[cfg(fuzzing)]
pub use guided::run;

/// `target` panics where a property does not hold, and says whether the input was accepted.
#[cfg(not(fuzzing))]
pub fn run(seeds: &[impl AsRef<str>], mut target: impl FnMut(&[u8]) -> bool) {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    let (mutator, mut random) = (mutation::Mutator::new(seeds), fastrand::Rng::with_seed(1));
    let (mut accepted, mut mutants) = (mutator.seeds.clone(), 0);
    assert!(accepted.iter().all(|seed| target(seed.as_bytes())), "a seed is not a good input");
    for _ in 0..500 {
        let input = mutator.mutate(&accepted[random.usize(..accepted.len())], &mut random);
        let outcome = catch_unwind(AssertUnwindSafe(|| target(input.as_bytes())));
        if outcome.unwrap_or_else(|_| panic!("the input was {input:?}")) && input.len() < 4096 {
            accepted.push(input);
            mutants += 1;
        }
    }
    assert!(mutants > 10, "hardly a mutation got past the first check");
}

pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
