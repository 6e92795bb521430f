//! Alala's side of "a small call in a fresh sandbox": parse and validate the arguments, make an
//! instance, call it and read the result. `benches/run sandbox` runs it beside Extism.

use std::time::Instant;
use std::{env, fs};

use alala::config::{Folders, Limits};
use alala::plugin::{Call, Package, Sandbox, Schema, Snapshot};
use anyhow::{Context, Result, ensure};

const CALLS: u32 = 20_000;
const MANIFEST: &str = "name = 'bench'\nversion = '1'\ndescription = 'Says the text back.'";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let module = fs::read(env::var_os("BENCH_ALALA_GUEST").context("run benches/run instead")?)?;
    let scratch = tempfile::tempdir()?;
    let folders = Folders { home: scratch.path().into(), cache: scratch.path().into() };
    let sandbox = Sandbox::new(&folders, Limits::default())?;
    let mut source = Snapshot::default();
    source.insert("plugin.toml", MANIFEST.as_bytes())?;
    let package = Package::new(source, module, &sandbox).await?;
    let schema = Schema::compile(&package.tool("echo")?.parameters)?;

    let start = Instant::now();
    for _ in 0..CALLS {
        let arguments = schema.check(serde_json::from_str(r#"{"text":"hello"}"#)?)?;
        let (output, _) = package.guest.call("echo", &arguments, Call::with_nothing_granted()).await;
        ensure!(output?.text == "hello", "the guest did not echo its input");
    }
    let microseconds = start.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS);
    println!(r#"{{"microseconds_per_call": {microseconds:.2}}}"#);
    Ok(())
}
