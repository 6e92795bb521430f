//! Confinement on macOS: a Seatbelt profile.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Reach;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

const PROFILE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.argmax")
  (sysctl-name "kern.hostname") (sysctl-name "kern.version") (sysctl-name "kern.usrstack64"))
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;

pub fn confined(program: &Path, reach: &Reach) -> Result<Command> {
    ensure!(
        Path::new(SANDBOX_EXEC).exists(),
        "this system has no {SANDBOX_EXEC}, which confines a build; build on Linux and install the result"
    );
    let readable = reach.readable.iter().map(|path| ("file-read* file-map-executable", path));
    let writable = reach.writable.iter().map(|path| ("file-read* file-write*", path));
    let mut command = Command::new(SANDBOX_EXEC);
    let mut profile = PROFILE.to_owned();
    // Paths are parameters, so that none is ever read as part of the profile.
    for (index, (rights, path)) in readable.chain(writable).enumerate() {
        profile += &format!("(allow {rights} (subpath (param \"PATH{index}\")))\n");
        let mut parameter = OsString::from(format!("PATH{index}="));
        parameter.push(path);
        command.arg("-D").arg(parameter);
    }
    command.arg("-p").arg(profile).arg(program);
    Ok(command)
}
