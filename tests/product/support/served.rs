use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{Home, PATIENCE, wait_until};

/// `alala serve` on a free port.
pub struct Served {
    child: Child,
    pub url: String,
    pub token: String,
    pub link: String,
    pub gateway_key: String,
}

impl Home {
    pub fn serve(&self, environment: &[(&str, &str)]) -> Served {
        let mut command = self.command(&["serve", "--port", "0", "--json"]);
        let mut child = command.envs(environment.iter().copied()).stderr(std::io::stderr()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let [url, token, link, gateway_key] =
            ["url", "token", "link", "gateway_key"].map(|key| printed[key].as_str().unwrap().to_owned());
        Served { child, url, token, link, gateway_key }
    }
}

impl Served {
    pub fn host(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// Sends `GET /path` or the like with exactly these headers. Gives the status and the whole response.
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (mut stream, mut response) = (TcpStream::connect(self.host()).unwrap(), Vec::new());
        let request = format!("{line} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        // A refusal can come before the whole body has gone.
        stream.write_all(request.as_bytes()).ok();
        stream.read_to_end(&mut response).ok();
        let response = String::from_utf8_lossy(&response).into_owned();
        (response[9..12].parse().unwrap(), response)
    }

    /// As the page's script would.
    pub fn call(&self, line: &str, body: &str) -> (u16, String) {
        self.call_with(&self.token, line, body)
    }

    pub fn call_with(&self, key: &str, line: &str, body: &str) -> (u16, String) {
        let bearer = format!("Bearer {key}");
        self.send(
            line,
            &[("Host", self.host()), ("Authorization", &bearer), ("Content-Type", "application/json")],
            body,
        )
    }

    /// With no time to tell its pages.
    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_some_and(|status| status.signal() == Some(libc::SIGKILL)) {
            return;
        }
        let signal = if std::thread::panicking() { Signal::KILL } else { Signal::TERM };
        kill_process(Pid::from_child(&self.child), signal).ok();
        wait_until("the server ends", || self.child.try_wait().unwrap().is_some());
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "{status}");
    }
}
