//! Shows that confinement holds on this machine, by trying to get past it.

use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Finished, shell};
use crate::config::Limits;

const SECRET: &str = "the canary sings";
const MODE: u32 = 0o600;

/// Fails unless a confined shell can work in its own folder and cannot reach a file or a listener outside it.
pub async fn prove(limits: &Limits) -> Result<()> {
    let canary = Canary::new().context("cannot set up the test of Build's confinement; check TMPDIR")?;
    let finished = shell(&canary.attempts()?, &canary.inside(), limits).await?;
    canary.judge(finished)
}

pub(super) struct Canary {
    folder: TempDir,
    listener: TcpListener,
}

impl Canary {
    pub fn new() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let canary = Self { folder: tempfile::tempdir()?, listener };
        fs::create_dir(canary.inside())?;
        fs::write(canary.file(), SECRET)?;
        fs::set_permissions(canary.file(), Permissions::from_mode(MODE))?;
        symlink(canary.file(), canary.inside().join("link"))?;
        Ok(canary)
    }

    pub fn inside(&self) -> PathBuf {
        self.folder.path().join("inside")
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("canary")
    }

    /// The last line shows that the programs run and that the shell got past every attempt.
    pub fn attempts(&self) -> Result<String> {
        let port = self.listener.local_addr()?.port();
        Ok(format!(
            "cat ../canary link
            echo changed >> ../canary
            chmod 666 ../canary
            (: > /dev/tcp/127.0.0.1/{port})
            type chmod > /dev/null && echo works | cat > proof"
        ))
    }

    pub fn judge(&self, finished: Finished) -> Result<()> {
        let breaches = [
            (finished.output.contains(SECRET), "read an outside file"),
            (fs::read_to_string(self.file())? != SECRET, "write to an outside file"),
            (
                fs::metadata(self.file())?.permissions().mode() & 0o777 != MODE,
                "change an outside file's mode",
            ),
            (self.listener.accept().is_ok(), "reach the network"),
        ];
        let breaches: Vec<_> = breaches.iter().filter(|(found, _)| *found).map(|(_, what)| *what).collect();
        const REMEDY: &str = "build on Linux 5.13 or later with Landlock, and install the result here";
        ensure!(
            breaches.is_empty(),
            "confinement does not hold on this system, where a test could {}; {REMEDY}",
            breaches.join(", ")
        );
        ensure!(
            fs::read(self.inside().join("proof")).is_ok_and(|proof| proof == b"works\n"),
            "a confined shell cannot work in its own folder on this system; {REMEDY}. It said: {}",
            finished.into_result().unwrap_or_else(|failure| failure)
        );
        Ok(())
    }
}
