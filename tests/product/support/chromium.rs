//! Chromium, and its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};

use super::PATIENCE;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server --remote-debugging-pipe \
    --disable-background-timer-throttling --disable-renderer-backgrounding";

pub struct Chromium {
    child: Child,
    messages: Receiver<Value>,
    /// All that any tab wrote to its console.
    pub console: Vec<String>,
}

impl Chromium {
    pub fn start(folder: &Path) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh"]);
        command.args(FLAGS.split(' ')).arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        command.arg(format!("--user-data-dir={}", folder.join("profile").display()));
        command.args(geteuid().is_root().then_some("--no-sandbox")).env("TMPDIR", folder).process_group(0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (pipe, (sender, messages)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            let mut read = pipe.split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            read.try_for_each(|message| sender.send(message))
        });
        Self { child, messages, console: Vec::new() }
    }

    /// To a tab or, with null, to the browser. The result is null if the call failed.
    #[track_caller]
    pub fn send(&mut self, tab: &Value, method: &str, params: Value) -> Value {
        let mut call = json!({"id": 1, "method": method, "params": params});
        if !tab.is_null() {
            call["sessionId"] = tab.clone();
        }
        self.child.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes()).ok();
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut message = match self.messages.recv_timeout(deadline - Instant::now()) {
                Ok(message) => message,
                Err(RecvTimeoutError::Timeout) => panic!("Chromium never answered {call}"),
                Err(RecvTimeoutError::Disconnected) => {
                    panic!("Chromium is not running; scripts/test installs it")
                }
            };
            match message["method"].as_str() {
                None => return message["result"].take(),
                Some("Inspector.targetCrashed") => panic!("the tab crashed during {call}"),
                // Those are hints for developers.
                Some(_) if message["params"]["entry"]["level"] == "verbose" => {}
                Some("Log.entryAdded" | "Runtime.exceptionThrown" | "Runtime.consoleAPICalled") => {
                    self.console.push(message["params"].to_string());
                }
                Some(_) => {}
            }
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
        self.child.wait().ok();
    }
}
