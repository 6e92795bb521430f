use std::fs;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use super::{root, wait_until};

/// A real MediaWiki on loopback.
pub struct MediaWiki {
    /// Like `127.0.0.1:1234`.
    pub host: String,
    server: Child,
    folder: TempDir,
}

impl MediaWiki {
    /// Pages are titles and their wikitext.
    pub fn start(pages: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("pages")).unwrap();
        for (title, text) in pages {
            fs::write(folder.path().join(format!("pages/{title}.txt")), text).unwrap();
        }
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new(root().join("scripts/mediawiki"));
        command.arg(folder.path()).arg(address.port().to_string()).process_group(0).stdin(Stdio::null());
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let server = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();

        let mut wiki = Self { host: address.to_string(), server, folder };
        wait_until("the wiki is served", || {
            let log = fs::read_to_string(wiki.folder.path().join("log")).unwrap();
            assert!(wiki.server.try_wait().unwrap().is_none(), "the wiki did not start: {log}");
            log.contains(") started")
        });
        wiki
    }
}

impl Drop for MediaWiki {
    fn drop(&mut self) {
        kill_process_group(Pid::from_child(&self.server), Signal::KILL).ok();
        self.server.wait().ok();
    }
}
