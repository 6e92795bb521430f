//! Finding and installing a compiler, against stand-ins for the programs and the download server.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::SystemTime;

use axum::Router;
use axum::routing::get;
use tempfile::TempDir;

use crate::build::compiler::cache::{KEPT_UNUSED, prune_beside};
use crate::build::compiler::fix;
use crate::build::compiler::install::{Way, host};
use crate::build::compiler::sdk::Sdk;
use crate::build::compiler::toolchain::{Missing, Search};
use crate::config::Folders;
use crate::record::Digest;

/// Defines `rust FOLDER`, which makes what looks like an installation with the target.
const PRELUDE: &str = r#"#!/bin/sh -e
rust() {
    libraries=$1/lib/rustlib/wasm32-unknown-unknown/lib
    mkdir -p "$1/bin" "$libraries"
    touch "$1/bin/rustc" "$libraries/libstd-1.rlib"
}
"#;

struct Machine {
    root: TempDir,
    folders: Folders,
    search: Search,
}

impl Machine {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("bin")).unwrap();
        let folders = Folders { home: root.path().join("home"), cache: root.path().join("the cache") };
        let path = root.path().join("bin").into();
        Self { search: Search { named: None, folders: folders.clone(), path }, root, folders }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(path)
    }

    fn program(&self, name: &str, script: &str) {
        let path = self.at("bin").join(name);
        fs::write(&path, format!("{PRELUDE}root='{}'\n{script}", self.root.path().display())).unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o700)).unwrap();
    }

    fn with_rustup(script: &str) -> Self {
        let machine = Self::new();
        machine.program("rustc", r#"[ "$PWD" = / ]; echo "$root/toolchains/stable""#);
        machine.program("rustup", script);
        machine
    }

    async fn missing(&self) -> Missing {
        self.search.sysroot().await.unwrap_err()
    }

    async fn fix(&self, missing: &Missing) -> Result<PathBuf, String> {
        fix(missing, &self.folders, &|_| (), async |_| true).await.map_err(|error| error.to_string())?;
        Ok(self.search.sysroot().await.unwrap().path)
    }
}

const ADD_TARGET: &str = r#"[ "$*" = "target add wasm32-unknown-unknown" ]; rust "$root/toolchains/stable""#;

#[tokio::test]
async fn rustup_adds_the_target_and_the_real_rustc_is_used() {
    let machine = Machine::with_rustup(ADD_TARGET);
    let missing = machine.missing().await;
    assert!(
        missing.to_string().contains("lacks the wasm32-unknown-unknown target; run `alala doctor --fix`")
    );
    assert_eq!(machine.fix(&missing).await.unwrap(), machine.at("toolchains/stable"));
}

#[tokio::test]
async fn the_installer_runs_only_if_it_matches_its_checksum() {
    let script = r#"case "$* $CARGO_HOME" in *--no-modify-path*/toolchain/cargo) ;; *) exit 1 ;; esac"#;
    let program = format!("{PRELUDE}{script}\nrust \"$RUSTUP_HOME/toolchains/1.100.1-{}\"", host());
    let checksum = format!("{} *./rustup-init\n", Digest::of(&program));
    let altered = format!("{program}\n");
    let server = Router::new()
        .route("/sound/dist/{host}/rustup-init", get(program))
        .route("/altered/dist/{host}/rustup-init", get(altered))
        .route("/sound/dist/{host}/rustup-init.sha256", get(checksum.clone()))
        .route("/altered/dist/{host}/rustup-init.sha256", get(checksum));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async { axum::serve(listener, server).await });

    let machine = Machine::new();
    let mut missing = machine.missing().await;
    assert!(matches!(missing.ways[..], [Way::Installer(_)]));
    missing.ways = vec![Way::Installer(format!("http://{address}/altered"))];
    assert!(machine.fix(&missing).await.unwrap_err().contains("does not match its checksum"));
    assert!(!machine.at("the cache/toolchain/rustup").exists());
    missing.ways = vec![Way::Installer(format!("http://{address}/sound"))];
    assert!(machine.fix(&missing).await.unwrap().starts_with(machine.at("the cache/toolchain/rustup")));
}

#[tokio::test]
async fn a_wrong_alala_rustc_is_reported_and_not_passed_over() {
    let mut machine = Machine::with_rustup(ADD_TARGET);
    let sysroot = machine.fix(&machine.missing().await).await.unwrap();
    machine.search.named = Some(machine.at("typo"));
    let missing = machine.missing().await;
    assert!(missing.to_string().ends_with("target; correct it or unset it") && !missing.is_fixable());
    for named in ["rustc".into(), sysroot.join("bin/rustc")] {
        machine.search.named = Some(named);
        assert_eq!(machine.search.sysroot().await.unwrap().path, sysroot);
    }
}

#[tokio::test]
async fn the_sdk_is_built_once_and_a_failed_build_leaves_nothing_to_use() {
    let machine = Machine::with_rustup(ADD_TARGET);
    machine.fix(&machine.missing().await).await.unwrap();
    let sysroot = machine.search.sysroot().await.unwrap();
    let sdk = Sdk::of(&sysroot, &machine.folders);
    let build = || sdk.ensure_built(&sysroot, &machine.search, &|_| ());
    assert!(build().await.unwrap_err().to_string().contains("there is no `cc`"));

    let cargo = r#"[ "$PWD" = / ]; echo "$2" >> "$root/runs"; cd "$(dirname "$CARGO_TARGET_DIR")"
        mkdir target target/release target/wasm32-unknown-unknown; cd target/wasm32-unknown-unknown
        touch libalala_sdk-1.rlib libserde-1.rlib libserde_json-1.rlib libschemars-1.rlib"#;
    machine.program("cc", "");
    machine.program("cargo", &format!("{cargo}; echo offline; exit 1"));
    assert!(build().await.unwrap_err().to_string().ends_with("try again:\noffline"));
    assert!(!sdk.is_built());

    machine.program("cargo", cargo);
    tokio::try_join!(build(), build()).unwrap();
    assert!(sdk.is_built());
    assert_eq!(fs::read_to_string(machine.at("runs")).unwrap(), "--locked\n--locked\n");

    let library = sdk.folder.join("libserde.rlib");
    fs::write(&library, "damaged").unwrap();
    assert!(!sdk.is_built());
    build().await.unwrap();
    assert_eq!(fs::read(library).unwrap(), b"");
}

#[test]
fn only_builds_that_have_long_lain_unused_are_pruned() {
    let cache = tempfile::tempdir().unwrap();
    let names =
        ["000000000000000a", "000000000000000b", "000000000000000c", "go1.22", "000000000000000c.lock"];
    let [used, recent, old, other, lock] = names.map(|name| cache.path().join(name));
    [&used, &recent, &old, &other].iter().for_each(|it| fs::create_dir_all(it.join("inside")).unwrap());
    fs::write(&lock, "").unwrap();
    for path in [&used, &old, &other, &lock] {
        File::open(path).unwrap().set_modified(SystemTime::now() - 2 * KEPT_UNUSED).unwrap();
    }
    prune_beside(&used).unwrap();
    assert_eq!([used, recent, old, other, lock].map(|path| path.exists()), [true, true, false, true, false]);
}
