use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use alala::record::Digest;
use serde_json::{Value, json};

use crate::support::tides::Tides;
use crate::support::{Home, Pty, Reply, Run, Server, assert_has};

/// Defines `rust DIRECTORY [VERSION]`, which makes what looks like an installation with the target. Its cargo
/// leaves what looks like a built SDK.
const PRELUDE: &str = r#"#!/bin/sh -e
PATH=/usr/bin:/bin
echo "${0##*/} $1" >> "$HOME/ran"
rust() {
    libraries=$1/lib/rustlib/wasm32-unknown-unknown/lib
    mkdir -p "$1/bin" "$libraries"
    touch "$libraries/libstd-1.rlib"
    printf '#!/bin/sh\necho "compiler $1" >> "$HOME/ran"; echo rustc %s stand-in' "${2:-1.100.1}" > "$1/bin/rustc"
    printf '%s\n' '#!/bin/sh -e' 'PATH=/usr/bin:/bin; to=$CARGO_TARGET_DIR/wasm32-unknown-unknown' \
        'mkdir -p "$to" "$CARGO_TARGET_DIR/release"' \
        'for name in alala_sdk serde serde_json schemars; do touch "$to/lib$name-1.rlib"; done' > "$1/bin/cargo"
    chmod +x "$1"/bin/*
}
"#;

/// A machine with an empty cache, whose only programs are stand-ins.
struct Machine(Home, Server);

/// Serves a stand-in for `rustup-init`, which installs the version in its last argument.
fn serve_installer() -> Server {
    let script = r#"for version; do [ "$previous" = --default-host ] && host=$version; previous=$version; done
        rust "$RUSTUP_HOME/toolchains/$version-$host" "$version""#;
    let program = format!("{PRELUDE}{script}");
    Server::start(move |request| match request.target.ends_with(".sha256") {
        true => Reply::text(Digest::of(&program).to_string()),
        false => Reply::text(program.clone()),
    })
}

impl Machine {
    fn with(programs: &[(&str, &str)]) -> Self {
        let home = Home::new();
        fs::remove_file(home.path("cache/sdk")).unwrap();
        for (name, script) in programs.iter().chain(&[("cc", "")]) {
            let program = home.write(name, format!("{PRELUDE}{script}"));
            fs::set_permissions(program, Permissions::from_mode(0o700)).unwrap();
        }
        Self(home, serve_installer())
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = self.0.command(&[&["doctor"], options].concat());
        command.env_remove("ALALA_RUSTC").env("PATH", self.0.path("work"));
        command.env("RUSTUP_UPDATE_ROOT", &self.1.url);
        command
    }

    fn doctor(&self, options: &[&str]) -> Run {
        Run::of(self.command(options).spawn().unwrap())
    }

    /// Runs `script` with the prelude's `rust` function.
    fn run_script(&self, script: &str) {
        Run::of(self.0.program("/bin/sh", &["-ec", &format!("{PRELUDE}{script}")]).spawn().unwrap())
            .succeeds();
    }

    fn ran(&self, command: &str) -> bool {
        fs::read_to_string(self.0.path("ran")).is_ok_and(|log| log.contains(command))
    }
}

/// Its lines about one part, as `health: message`.
fn about(report: &Value, part: &str) -> String {
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["part"] == part);
    findings
        .map(|it| format!("{}: {}\n", it["health"].as_str().unwrap(), it["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_broken_plugin_and_a_missing_key_are_notes() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    let report = || home.run(&["doctor", "--json"]).succeeds().json();
    assert_has(about(&report(), "plugins"), "note: fred needs a key");
    home.pipe("an-invented-key\n", &["secret", "set", "fred"]).succeeds();
    assert!(report()["findings"].as_array().unwrap().iter().all(|it| it["health"] == "ok"), "{}", report());
    assert_has(about(&report(), "plugins"), "tides");
    assert_has(home.run(&["doctor"]).stdout, "You can ask questions and build plugins.");

    let version = fs::read_dir(home.path("home/plugins/tides")).unwrap().next().unwrap().unwrap().path();
    let manifest = fs::read_to_string(version.join("plugin.toml")).unwrap();
    let key =
        format!("\n[[grants.secrets]]\nname = 'token'\norigin = '{}'\nheader = 'X-Token'", tides.api.url);
    home.write(
        "keyed/plugin.toml",
        manifest.replace(r#""tides""#, r#""keyed""#).replace("secrets = []", "") + &key,
    );
    home.write("keyed/plugin.wasm", fs::read(version.join("plugin.wasm")).unwrap());
    home.run(&["plugin", "install", "keyed", "--yes"]).succeeds();
    fs::write(version.join("plugin.wasm"), "changed").unwrap();

    let plugins = about(&report(), "plugins");
    assert_has(&plugins, "note: keyed needs a key; run `alala secret set keyed token`");
    assert_has(&plugins, "note: plugin tides is not loaded: its plugin.wasm changed");
    let with_key = home.command(&["doctor", "--json"]).env("ALALA_SECRET_KEYED__TOKEN", "k-123456").spawn();
    assert!(!about(&Run::of(with_key.unwrap()).json(), "plugins").contains("needs a key"));
}

#[test]
fn what_asking_needs_fails_it_and_the_rest_is_still_checked() {
    for (file, content, part, message) in [
        ("config.toml", "model = 'lab/m'\nmodle = 1", "config", "line 2: unknown field `modle`"),
        ("alala.db", "not a database at all", "store", "move it away"),
        ("plugins/index.json", "{", "plugins", "is damaged or from a newer Alala"),
    ] {
        let home = Home::new();
        home.write(&format!("../home/{file}"), content);
        let report = home.run(&["doctor", "--json"]).exits(1).json();
        assert!(about(&report, part).starts_with("stops_asking") && report["can_ask"] == false, "{report}");
        assert_has(about(&report, part), message);
        assert!(about(&report, "confinement").starts_with("ok"));
    }
}

#[test]
fn a_model_whose_server_hangs_up_fails_it() {
    let (home, listener) = (Home::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || drop(listener.accept()));
    home.write(
        "../home/config.toml",
        format!("model = 'lab/m'\n[providers.lab]\nbase_url = 'http://{address}/v1'"),
    );
    let run = home.run(&["doctor"]).exits(1);
    assert_has(&run.stdout, "FAIL   model        cannot reach lab");
    assert_has(&run.stdout, "You cannot ask questions");
}

#[test]
fn only_fix_starts_ollama_and_only_a_yes_downloads_a_model() {
    let use_ollama = |machine: &Machine, server: &Server| {
        let config = format!("model = 'ollama'\n[providers.ollama]\nbase_url = '{}'", server.url);
        machine.0.write("../home/config.toml", config);
    };
    let (machine, stopped) =
        (Machine::with(&[("ollama", "")]), Server::start(|_| Reply::text("").status(404)));
    use_ollama(&machine, &stopped);
    assert_has(
        machine.doctor(&[]).succeeds().stdout,
        "Ollama is installed but not running; asking starts it",
    );
    assert!(!machine.ran("ollama"));
    assert_has(machine.doctor(&["--fix"]).exits(1).stdout, "Ollama did not start");
    assert!(machine.ran("ollama serve"));

    let empty = Server::start(|_| Reply::json(json!({"models": [], "status": "success"})));
    let pulled = || empty.seen().iter().any(|request| request.target == "/api/pull");
    use_ollama(&machine, &empty);
    for options in [&[][..], &["--fix"]] {
        assert_has(machine.doctor(options).exits(1).stdout, "ollama pull");
    }
    assert!(!pulled());
    machine.doctor(&["--fix", "--yes"]).succeeds();
    assert!(pulled());
}

#[test]
fn fix_adds_the_target_and_builds_the_sdk() {
    let machine = Machine::with(&[
        ("rustc", r#"echo "$HOME/toolchains/stable""#),
        ("rustup", r#"rust "$HOME/toolchains/stable""#),
    ]);
    let run = machine.doctor(&[]).succeeds();
    assert_has(&run.stdout, "lacks the wasm32-unknown-unknown target; run `alala doctor --fix`");
    assert_has(&run.stdout, "Only building plugins is affected.");
    assert!(!machine.ran("rustup"));

    let report = machine.doctor(&["--fix", "--json"]).succeeds().json();
    assert_eq!(
        (about(&report, "sdk").as_str(), &report["can_build"]),
        ("ok: built\n", &json!(true)),
        "{report}"
    );
    assert!(machine.ran("rustup target") && !machine.ran("rustup-init"));
}

#[test]
fn a_private_toolchain_takes_a_yes() {
    let machine = Machine::with(&[]);
    let run = machine.doctor(&["--fix"]).succeeds();
    assert_has(&run.stderr, "Rust 1.100.1 from the Rust project");
    assert_has(&run.stdout, "accept the download (--yes does)");
    Pty::spawn(machine.command(&["--fix"]))
        .wait_for("Download it?")
        .send("\n")
        .wait_for("Only building")
        .exits(0);
    assert!(machine.1.seen().is_empty());
    Pty::spawn(machine.command(&["--fix"]))
        .wait_for("Download it?")
        .send("y\n")
        .wait_for("and build plugins")
        .exits(0);

    assert_has(Machine::with(&[]).doctor(&["--fix", "--yes"]).succeeds().stdout, "rustc 1.100.1 stand-in");
}

#[test]
fn a_private_toolchain_is_installed_when_rustup_cannot_add_the_target() {
    let machine =
        Machine::with(&[("rustc", r#"echo "$HOME/toolchains/stable""#), ("rustup", "echo no route; exit 1")]);
    assert_has(machine.doctor(&["--fix"]).succeeds().stdout, "rustup failed: no route");
    assert_has(machine.doctor(&["--fix", "--yes"]).succeeds().stdout, "and build plugins");
}

#[test]
fn an_outdated_private_toolchain_is_named_and_replaced() {
    for target in ["rust", "rustup/toolchains/1.96.0-host"] {
        let machine = Machine::with(&[]);
        machine.run_script(&format!(
            r#"cd "$ALALA_CACHE"; rust toolchain/{target} 1.96.0; ln -s {target} toolchain/sysroot"#
        ));
        let expected = "is Rust 1.96.0, but plugins need Rust 1.100 or later; run `alala doctor --fix`";
        assert_has(about(&machine.doctor(&["--json"]).json(), "compiler"), expected);
        let report = machine.doctor(&["--fix", "--yes", "--json"]).succeeds().json();
        assert_has(about(&report, "compiler"), "ok: rustc 1.100.1");
        assert!(report["can_build"] == true && !machine.0.path("cache/toolchain").join(target).exists());
    }
}

#[test]
fn an_outdated_rustc_on_path_is_named_and_a_private_toolchain_is_installed() {
    let rustc = r#"[ "$1" = --version ] && echo rustc 1.99.0 || echo "$HOME/toolchains/stable""#;
    for has_target in [false, true] {
        let machine = Machine::with(&[("rustc", rustc), ("rustup", "")]);
        if has_target {
            machine.run_script(r#"rust "$HOME/toolchains/stable" 1.99.0"#);
        }
        let expected = "is Rust 1.99.0, but plugins need Rust 1.100 or later; run `alala doctor --fix`, or run `rustup update`";
        assert_has(about(&machine.doctor(&["--json"]).json(), "compiler"), expected);
        assert_eq!(machine.doctor(&["--fix", "--yes", "--json"]).succeeds().json()["can_build"], true);
        assert!(!machine.ran("rustup target"));
    }
}

#[test]
fn a_supported_rustc_on_path_is_used_over_an_outdated_private_toolchain_with_no_version_check() {
    let machine = Machine::with(&[]);
    machine.run_script(
        r#"rust "$HOME/stable"; ln -s "$HOME/stable/bin/rustc" rustc
        cd "$ALALA_CACHE"; rust toolchain/rust 1.96.0; ln -s rust toolchain/sysroot"#,
    );
    assert_eq!(machine.doctor(&["--fix", "--json"]).succeeds().json()["can_build"], true);
    assert!(machine.1.seen().is_empty());

    machine.0.run(&["plugin", "new", "sample"]).succeeds();
    fs::remove_file(machine.0.path("ran")).unwrap();
    let mut test = machine.0.command(&["plugin", "test", "sample"]);
    test.env_remove("ALALA_RUSTC").env("PATH", machine.0.path("work"));
    Run::of(test.spawn().unwrap()).fails_with("rustc wrote no module");
    assert!(!machine.ran("compiler --version"));
}

#[test]
fn bash_completes_commands_even_with_a_broken_config() {
    let home = Home::new();
    home.configure("broken");
    home.write("script", home.run(&["completions", "bash"]).succeeds().stdout);
    let complete = r#"source ./script; COMP_WORDS=(alala doc) COMP_CWORD=1; _alala alala doc alala; echo "${COMPREPLY[@]}""#;
    let bash = home.program("bash", &["-c", complete]).spawn().unwrap();
    assert_eq!(Run::of(bash).succeeds().stdout, "doctor\n");
    home.run(&["completions", "csh"]).exits(2);
}
