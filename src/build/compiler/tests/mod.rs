mod setup;

use std::fs;
use std::path::Path;

use super::{CompileError, Compiler, Profile, write_sdk};
use crate::build::confine::tests::{Place, SECRET, limits};
use crate::config::Folders;
use crate::plugin::Snapshot;

const EXAMPLE: &str = include_str!("../../../../plugin-sdk/sdk/examples/population.rs");

/// All tests and runs share one build of the SDK.
async fn compiler(settings: &str) -> Compiler {
    let cache = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tmp/cache");
    let folders = Folders { home: cache.clone(), cache };
    Compiler::prepare(&folders, limits(settings), &|line| println!("{line}")).await.unwrap()
}

fn snapshot(files: &[(&str, &str)]) -> Snapshot {
    let mut snapshot = Snapshot::default();
    files.iter().for_each(|(path, text)| snapshot.insert(path, text.as_bytes()).unwrap());
    snapshot
}

/// A source whose module holds the text or bytes of `expression`.
fn exporting(expression: &str) -> String {
    format!("#[unsafe(no_mangle)] pub extern \"C\" fn text() -> *const u8 {{ ({expression}).as_ptr() }}")
}

fn holds(module: &[u8], text: &str) -> bool {
    module.windows(text.len()).any(|window| window == text.as_bytes())
}

async fn rejection(compiler: &Compiler, source: &str) -> String {
    match compiler.compile(&snapshot(&[("src/lib.rs", source)]), Profile::Quick).await {
        Err(CompileError::Rejected(errors)) => errors,
        other => panic!("{source} gave {:?}", other.map(|module| module.len())),
    }
}

#[tokio::test]
async fn the_example_compiles_to_a_plugin_that_names_no_folder_of_this_machine() {
    let compiler = compiler("").await;
    let source = snapshot(&[("src/lib.rs", EXAMPLE)]);
    let quick = compiler.compile(&source, Profile::Quick).await.unwrap();
    let optimised = compiler.compile(&source, Profile::Optimised).await.unwrap();
    assert!(optimised.len() < quick.len());
    assert!(optimised == compiler.compile(&source, Profile::Optimised).await.unwrap());
    for module in [quick, optimised] {
        wit_component::ComponentEncoder::default().validate(true).module(&module).unwrap().encode().unwrap();
        let cache = compiler.sdk.folder.parent().unwrap();
        for folder in [&compiler.sysroot.path, cache, &dirs::home_dir().unwrap(), &std::env::temp_dir()] {
            assert!(!holds(&module, &folder.join("").to_string_lossy()), "{}", folder.display());
        }
        assert!(!holds(&module, ".debug_"));
    }
}

#[tokio::test]
async fn errors_are_plain_and_bounded_and_leave_out_warnings() {
    let compiler = compiler("").await;
    let errors = rejection(&compiler, "use std::fs;\npub fn count() -> u8 { \"one\" }").await;
    assert!(errors.starts_with("error[E0308]") && errors.contains("--> src/lib.rs:2:24"), "{errors}");
    assert!(!errors.contains("warning") && !errors.contains('\x1b'));

    let errors = rejection(&compiler, &"const _: u8 = \"one\";\n".repeat(500)).await;
    assert!(errors.len() < 17_000 && errors.contains("bytes are left out"));

    let empty = compiler.compile(&Snapshot::default(), Profile::Quick).await.unwrap_err();
    assert!(empty.to_string().contains("there is no src/lib.rs"));
}

#[tokio::test]
async fn files_that_cargo_would_obey_do_nothing() {
    let place = Place::new();
    let marker = place.0.path().join("marker");
    let script = format!("fn main() {{ std::fs::write({marker:?}, \"\").unwrap() }}");
    let config = format!("build.rustc-wrapper = \"touch\"\nbuild.rustflags = [{marker:?}]");
    for folder in [place.0.path(), &place.inside()] {
        let planted = [
            ("build.rs", script.as_bytes()),
            ("Cargo.toml", b"package = { name = \"planted\", edition = \"2024\" }"),
            (".cargo/config.toml", config.as_bytes()),
            ("rust-toolchain.toml", b"toolchain.path = \"/nowhere\""),
            ("src/lib.rs", EXAMPLE.as_bytes()),
        ];
        super::source::write_files(folder, planted).unwrap();
    }
    let source = Snapshot::of_folder(&place.inside()).unwrap();
    compiler("").await.compile(&source, Profile::Quick).await.unwrap();
    assert!(!marker.exists());
}

#[tokio::test]
async fn include_str_cannot_read_outside() {
    let compiler = compiler("").await;
    let place = Place::new();
    let code = format!("pub const TEXT: &str = {SECRET:?};");
    fs::write(place.canary(), &code).unwrap();
    let attempts = |path: &Path| {
        [
            exporting(&format!("include_str!({path:?})")),
            exporting(&format!("include_bytes!({path:?})")),
            format!("#[path = {path:?}] mod other; {}", exporting("other::TEXT")),
            format!(
                "macro_rules! m {{ ($i:ident) => {{ $i!({path:?}); }} }} m!(include); {}",
                exporting("TEXT")
            ),
        ]
    };
    for source in attempts(&place.canary()) {
        let errors = rejection(&compiler, &source).await;
        // rustc's wording varies. The loop below shows that the same sources compile with a readable path.
        let mut messages = errors.lines().filter(|line| line.starts_with("error"));
        let is_denied = messages.any(|message| message.contains(place.canary().to_str().unwrap()));
        assert!(is_denied && !errors.contains(SECRET), "{errors}");
    }
    for source in attempts(Path::new("own.rs")) {
        let source = snapshot(&[("src/lib.rs", &source), ("src/own.rs", &code)]);
        assert!(holds(&compiler.compile(&source, Profile::Quick).await.unwrap(), SECRET));
    }
}

#[tokio::test]
async fn env_sees_no_variable() {
    // Cargo gives this one to the test, where it stands for a key.
    assert!(std::env::var("CARGO_PKG_NAME").is_ok());
    let compiler = compiler("").await;
    assert!(rejection(&compiler, &exporting("env!(\"CARGO_PKG_NAME\")")).await.contains("not defined"));
    let source = exporting("option_env!(\"CARGO_PKG_NAME\").unwrap_or(\"it is unset\")");
    let module = compiler.compile(&snapshot(&[("src/lib.rs", &source)]), Profile::Quick).await.unwrap();
    assert!(holds(&module, "it is unset"));
}

#[tokio::test]
async fn a_compile_ends_at_its_limits() {
    let endless = "#![allow(long_running_const_eval)] pub const N: u8 = loop {};";
    let errors = rejection(&compiler("compile_seconds = 1").await, endless).await;
    assert!(errors.contains("limits.compile_seconds"), "{errors}");
    if cfg!(target_os = "linux") {
        let errors = rejection(&compiler("").await, "pub static BIG: [u8; 2_147_000_000] = [1; _];").await;
        assert!(errors.contains("limits.child_memory_mib"), "{errors}");
    }
}

#[test]
fn the_sdk_is_written_whole() {
    let folder = tempfile::tempdir().unwrap();
    write_sdk(folder.path()).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("sdk/examples/population.rs")).unwrap(), EXAMPLE);
    for path in ["sdk/Cargo.toml", "sdk/wit/plugin.wit", "types/src/lib.rs", "Cargo.lock", "REFERENCE.md"] {
        assert!(folder.path().join(path).is_file(), "{path}");
    }
}
