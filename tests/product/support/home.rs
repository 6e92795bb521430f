use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::{ScriptedModel, Step, assert_has};

/// A user with an empty home, a working folder and a scripted model.
pub struct Home {
    folder: TempDir,
    pub model: ScriptedModel,
}

impl Home {
    pub fn new() -> Self {
        let home = Self { folder: tempfile::tempdir().unwrap(), model: ScriptedModel::start() };
        for folder in ["home", "cache", "work"] {
            fs::create_dir(home.path(folder)).unwrap();
        }
        // Compiling a component takes seconds and the SDK a minute, so tests share both.
        for part in ["code", "sdk"] {
            let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join(part);
            fs::create_dir_all(&shared).unwrap();
            std::os::unix::fs::symlink(shared, home.path("cache").join(part)).unwrap();
        }
        home.configure("");
        home
    }

    /// Writes the config, which ends in the scripted provider's table and then `more`.
    pub fn configure(&self, more: &str) {
        let url = &self.model.server.url;
        let config = format!(
            "model = 'lab/m'\n[providers.lab]\nprotocol = 'openai-chat'\nbase_url = '{url}/v1'\n{more}"
        );
        self.configure_only(&config);
    }

    /// Writes the whole config.
    pub fn configure_only(&self, config: &str) {
        fs::write(self.path("home/config.toml"), config).unwrap();
    }

    /// Under the folder that holds `home`, `cache` and `work`.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(path)
    }

    /// Writes a file in the working folder.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path("work").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The binary, with none of this machine's keys or model servers.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_alala"), arguments)
    }

    /// Runs a line of shell, with the binary and a cargo that has the WASM target on its path.
    pub fn shell(&self, line: &str) -> Run {
        let rustc = env::var("ALALA_RUSTC").expect("scripts/test sets ALALA_RUSTC");
        let folders =
            [env!("CARGO_BIN_EXE_alala"), &rustc].map(|program| Path::new(program).parent().unwrap());
        let mut shell = self.program("sh", &["-ec", line]);
        shell.env("PATH", format!("{}:{}:/usr/bin:/bin", folders[0].display(), folders[1].display()));
        // Dependencies are compiled once for all tests.
        shell.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo"));
        Run::of(shell.spawn().unwrap())
    }

    pub fn program(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.path("work")).env_clear();
        command
            .env("HOME", self.path(""))
            .env("ALALA_HOME", self.path("home"))
            .env("ALALA_CACHE", self.path("cache"));
        command.envs(toolchain_environment());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.spawn(arguments))
    }

    pub fn spawn(&self, arguments: &[&str]) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    /// Runs `ask --json` with these further arguments, while the model plays `steps`.
    pub fn ask(&self, arguments: &[&str], steps: impl IntoIterator<Item = Step>) -> Run {
        self.model.script(steps);
        self.run(&[&["ask", "--json"], arguments].concat())
    }

    /// Every file under `folder`, as text.
    pub fn all_text(&self, folder: &str) -> String {
        fn read(path: PathBuf) -> String {
            match fs::read_dir(&path) {
                _ if path.is_symlink() => String::new(),
                Ok(children) => children.map(|child| read(child.unwrap().path())).collect(),
                Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
            }
        }
        read(self.path(folder))
    }
}

/// What the compiler needs, and cargo to fetch the SDK's dependencies the first time.
fn toolchain_environment() -> Vec<(&'static str, OsString)> {
    let cargo_home =
        env::var_os("CARGO_HOME").unwrap_or_else(|| env::home_dir().unwrap().join(".cargo").into());
    let inherited =
        ["ALALA_RUSTC", "SSL_CERT_FILE"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    inherited.chain([("CARGO_HOME", cargo_home), ("PATH", "/usr/bin:/bin".into())]).collect()
}

#[derive(Debug)]
pub struct Run {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(child: Child) -> Self {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked at src"), "{stderr}");
        Self { status: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn fails_with(self, message: &str) -> Self {
        assert_has(&self.stderr, message);
        self.exits(1)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn events(&self, kind: &str) -> Vec<Value> {
        let events = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["type"] == kind).collect()
    }

    /// The last event of this type.
    #[track_caller]
    pub fn event(&self, kind: &str) -> Value {
        self.events(kind).pop().unwrap_or_else(|| panic!("no {kind} in:\n{}\n{}", self.stdout, self.stderr))
    }

    pub fn outcomes(&self) -> Vec<String> {
        self.events("tool_result")
            .iter()
            .map(|result| result["outcome"].as_str().unwrap().to_owned())
            .collect()
    }
}
