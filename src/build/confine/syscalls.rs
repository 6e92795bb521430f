//! The system calls that a confined child may make.
//!
//! Whatever is not listed looks unimplemented: sockets, ptrace, io_uring, namespaces, mounts, keys, BPF,
//! System V IPC, leaving the process group, other processes' priorities, the x32 numbering, and any
//! call that a later kernel adds.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::SeccompAction::{Allow, Errno};
use seccompiler::{
    BackendError, BpfProgram, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Open files.
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ftruncate, SYS_fsync,
    SYS_fdatasync, SYS_flock, SYS_copy_file_range, SYS_getdents64, SYS_recvfrom, SYS_sendto, SYS_ppoll,
    SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    // Paths. Landlock governs those that change anything.
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask, SYS_mkdirat, SYS_mknodat, SYS_unlinkat,
    SYS_renameat2, SYS_linkat, SYS_symlinkat,
    // Its own memory, threads and children.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_futex, SYS_rseq,
    SYS_set_tid_address, SYS_set_robust_list, SYS_sched_yield, SYS_sched_getaffinity, SYS_execve,
    SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group, SYS_prctl, SYS_seccomp, SYS_getrusage,
    // Its own signals and timers.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_restart_syscall, SYS_nanosleep, SYS_clock_nanosleep, SYS_setitimer,
    SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    // Who, where and when it is.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getuid, SYS_geteuid, SYS_getresuid, SYS_getgid,
    SYS_getegid, SYS_getresgid, SYS_getgroups, SYS_uname, SYS_sysinfo, SYS_times, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_getrandom,
    // With no capabilities these gain nothing, and `posix_spawn` may make them.
    SYS_setresuid, SYS_setresgid,
];

/// Older forms of the same calls.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const LEGACY: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_renameat, SYS_link, SYS_symlink, SYS_creat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select,
    SYS_epoll_wait, SYS_fork, SYS_vfork, SYS_getpgrp, SYS_alarm, SYS_pause, SYS_time, SYS_arch_prctl,
];
/// Arm's `renameat`, which `libc` does not name everywhere.
#[cfg(not(target_arch = "x86_64"))]
const LEGACY: &[c_long] = &[38];

/// Safe only where Landlock keeps signals inside.
const SIGNALS: &[c_long] = &[SYS_kill, SYS_tkill, SYS_tgkill];

/// The likeliest attempts get a truer error than "not implemented".
const REFUSED: &[c_long] = &[
    SYS_socket,
    SYS_fchmodat,
    SYS_fchownat,
    SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

/// `ls -l` and `cp` pass over a file system that has no extended attributes.
const UNSUPPORTED: &[c_long] =
    &[SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr];

/// Landlock would let these change any file that can be read. `touch`, `cp -p` and `sed -i` make them
/// on files that they have just written, so they report success and do nothing.
const IGNORED: &[c_long] = &[SYS_fchmod, SYS_fchown, SYS_fsetxattr];

/// For each call, the rules of which one must hold. With none, it always matches.
type Calls = BTreeMap<i64, Vec<SeccompRule>>;

/// The filters in the order to apply them. Where several give an error, the last one's is used.
pub fn filters(signals_stay_inside: bool) -> Result<Vec<BpfProgram>, BackendError> {
    let mut allowed = always(&[ALLOWED, LEGACY, if signals_stay_inside { SIGNALS } else { &[] }].concat());
    allowed.extend(allowed_by_argument()?);
    let mut ignored = always(IGNORED);
    let no_path = SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)?;
    ignored.insert(SYS_utimensat, vec![SeccompRule::new(vec![no_path])?]);
    [
        (allowed, Allow, Errno(ENOSYS as u32)),
        (always(REFUSED), Errno(EPERM as u32), Allow),
        (always(UNSUPPORTED), Errno(EOPNOTSUPP as u32), Allow),
        (ignored, Errno(0), Allow),
    ]
    .into_iter()
    .map(|(calls, listed, others)| SeccompFilter::new(calls, others, listed, ARCH.try_into()?)?.try_into())
    .collect()
}

fn allowed_by_argument() -> Result<Calls, BackendError> {
    let namespaces = CLONE_NEWNS
        | CLONE_NEWCGROUP
        | CLONE_NEWUTS
        | CLONE_NEWIPC
        | CLONE_NEWUSER
        | CLONE_NEWPID
        | CLONE_NEWNET;
    // Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    let opening = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
    // Not `F_SETOWN`, which directs signals, nor leases, which stall other processes.
    let controls = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW];
    let requests = [TCGETS, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    const SOCKET_TYPE: c_int = 0xf;
    Ok(Calls::from([
        (SYS_openat, when(2, &opening)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, when(1, &opening)?),
        (SYS_fcntl, when(1, &controls.map(|control| (!0, control)))?),
        (SYS_ioctl, when(1, &requests.map(|request| (!0, request as c_int)))?),
        (SYS_clone, when(0, &[(namespaces | CLONE_PARENT, 0)])?),
        (SYS_prlimit64, when(0, &[(!0, 0)])?),
        // Shared anonymous memory and stacks would escape the limit on memory.
        (SYS_mmap, when(3, &[(MAP_SHARED | MAP_GROWSDOWN, 0), (MAP_ANONYMOUS, 0)])?),
        // A pair of datagram sockets could send to any address.
        (SYS_socketpair, when(1, &[(SOCKET_TYPE, SOCK_STREAM), (SOCKET_TYPE, SOCK_SEQPACKET)])?),
    ]))
}

fn always(calls: &[c_long]) -> Calls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

/// Matches when the argument, under one of the masks, has the value beside it.
fn when(argument: u8, choices: &[(c_int, c_int)]) -> Result<Vec<SeccompRule>, BackendError> {
    let rule = |&(mask, value): &(c_int, c_int)| {
        let [mask, value] = [mask, value].map(|bits| u64::from(bits.cast_unsigned()));
        let comparison = SeccompCmpOp::MaskedEq(mask);
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])
    };
    choices.iter().map(rule).collect()
}
