//! Confinement on Linux: Landlock for paths, and seccomp for what Landlock does not govern.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::{Reach, syscalls};

/// Whatever of this the kernel has is used. `syscalls` makes up for what an older one lacks.
const NEWEST: ABI = ABI::V10;

const NO_LANDLOCK: &str = "this system does not offer Landlock, which confines a build; use Linux 5.13 or \
    later with `landlock` in the `lsm=` boot option and, in a container, allow the landlock system calls";

pub fn confined(program: &Path, reach: &Reach) -> Result<Command> {
    let ruleset = ruleset(reach).context("cannot set up Landlock")?.context(NO_LANDLOCK)?;
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let filters = syscalls::filters(required.scope(Scope::Signal).is_ok())
        .context("cannot filter system calls on this processor; build on x86-64 or 64-bit Arm")?;
    let enter = move || {
        shed_privileges()?;
        // SAFETY: the arguments are plain numbers.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })?;
        let applied = filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter));
        applied.map_err(|_| io::Error::last_os_error())
    };
    let mut command = Command::new(program);
    // SAFETY: the closure makes system calls only, and neither allocates nor locks.
    unsafe { command.pre_exec(enter) };
    Ok(command)
}

/// `None` if the kernel has no Landlock.
fn ruleset(reach: &Reach) -> Result<Option<OwnedFd>, RulesetError> {
    let everything = AccessFs::from_all(NEWEST);
    let devices = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev;
    let ruleset = Ruleset::default()
        .handle_access(everything)?
        .handle_access(AccessNet::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(&reach.readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(&reach.writable, everything & !devices))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?;
    Ok(ruleset.into())
}

/// Gives up inherited descriptors and all capabilities. With `no_new_privs`, not even root regains them.
fn shed_privileges() -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    let mut this_process = [CAPABILITY_VERSION_3, 0];
    let none = [0_u32; 6];
    // SAFETY: the two arrays have the layouts that `capset` expects. The rest are plain numbers.
    unsafe {
        check(libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC))?;
        check(libc::syscall(libc::SYS_capset, this_process.as_mut_ptr(), none.as_ptr()))?;
        check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize).into())
    }
}

fn check(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
