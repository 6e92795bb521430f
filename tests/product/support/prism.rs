use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::{root, wait_until};

/// A mock of an OpenAPI description on loopback, which refuses requests that do not fit it.
pub struct Prism {
    pub url: String,
    server: Child,
}

impl Prism {
    pub fn start(description: &Path) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut command = Command::new(root().join("scripts/prism"));
        command.args(["mock", "--multiprocess=false", "--host=127.0.0.1", "--port=0"]).arg(description);
        let output = log.reopen().unwrap();
        command.env("NO_COLOR", "1").stdin(Stdio::null()).stderr(output.try_clone().unwrap()).stdout(output);

        let mut prism = Self { url: String::new(), server: command.spawn().unwrap() };
        wait_until("Prism listens", || {
            let log = fs::read_to_string(log.path()).unwrap();
            assert!(prism.server.try_wait().unwrap().is_none(), "Prism did not start: {log}");
            let line = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('\n'));
            line.map(|(url, _)| url.trim().clone_into(&mut prism.url)).is_some()
        });
        prism
    }
}

impl Drop for Prism {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
