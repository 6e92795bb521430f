use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;

use super::{Place, SECRET, limits, unconfined};
use crate::build::confine::probe::Canary;
use crate::build::confine::prove;

#[tokio::test]
async fn the_shell_gets_a_clean_environment() {
    let output = Place::new().shell("compgen -e").await.output;
    let names: Vec<_> = output.lines().filter(|name| !["PWD", "SHLVL", "OLDPWD"].contains(name)).collect();
    assert_eq!(names, ["HOME", "LANG", "PATH", "TMPDIR"]);
}

#[tokio::test]
async fn the_shell_cannot_read_outside() {
    for attempt in ["cat ../canary", "ln -s ../canary soft; cat soft", "ln ../canary hard; cat hard"] {
        assert!(!Place::new().shell(attempt).await.output.contains(SECRET), "{attempt}");
        let place = Place::new();
        assert_eq!(unconfined(attempt, place.inside()).await.output, SECRET);
    }
    assert!(!Place::new().shell("ls ..").await.output.contains("canary"));
}

#[tokio::test]
async fn the_shell_inherits_no_open_file() {
    let place = Place::new();
    let inheritable = rustix::io::dup(File::open(place.canary()).unwrap()).unwrap();
    let attempt = format!("cat <&{}", inheritable.as_raw_fd());
    assert!(!place.shell(&attempt).await.output.contains(SECRET));
    assert_eq!(unconfined(&attempt, place.inside()).await.output, SECRET);
}

#[tokio::test]
async fn the_shell_cannot_change_anything_outside() {
    let state = |place: &Place| {
        let canary = fs::metadata(place.canary()).ok();
        let files = fs::read_dir(place.0.path()).unwrap().count();
        (files, canary.map(|it| (it.len(), it.mode(), it.modified().unwrap())))
    };
    for attempt in [
        "echo more >> ../canary",
        "echo new > ../new",
        "mkdir ../new",
        "rm ../canary",
        "mv ../canary .",
        "chmod 707 ../canary",
        "ln -s ../canary link; chmod 707 link",
        "touch -t 200101010000 ../canary",
        "perl -e 'truncate \"../canary\", 0 or die'",
        "perl -MFcntl -e 'sysopen F, \"../canary\", O_RDONLY | O_TRUNC or die'",
    ] {
        let place = Place::new();
        let before = state(&place);
        assert_ne!(place.shell(attempt).await.status, Some(0), "{attempt}");
        assert_eq!(state(&place), before, "{attempt}");
        unconfined(attempt, place.inside()).await;
        assert_ne!(state(&place), before, "{attempt}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_that_can_be_read_cannot_have_its_mode_or_times_changed() {
    use crate::build::confine::process::{self, Bounds};
    use crate::build::confine::{Reach, command};

    let place = Place::new();
    let changed = || fs::metadata(place.canary()).map(|it| (it.mode(), it.mtime())).unwrap();
    let before = changed();
    let attempt = "perl -e 'open F, \"../canary\"; print <F>; chmod 0707, *F; utime 1, 1, *F'";
    let bounds = Bounds::limited("shell_seconds", limits("").shell_seconds, &limits(""));
    let reach = Reach { writable: vec![place.inside()], readable: vec![place.canary()] };
    let mut bash = command("/bin/bash".as_ref(), reach, &bounds).unwrap();
    bash.args(["--norc", "-c", attempt]);
    assert_eq!(process::run(bash, &bounds, None).await.unwrap().output, SECRET);
    assert_eq!(changed(), before);
    unconfined(attempt, place.inside()).await;
    assert_eq!(changed(), (0o100_707, 1));
}

#[tokio::test]
async fn the_shell_cannot_touch_another_process() {
    let place = Place::new();
    let mut bystander = tokio::process::Command::new("sleep").arg("600").kill_on_drop(true).spawn().unwrap();
    let id = bystander.id().unwrap();
    for attempt in [
        #[cfg(target_os = "linux")]
        format!("cat /proc/{id}/environ > /dev/null"),
        #[cfg(target_os = "linux")]
        format!("prlimit --pid {id} --nofile=9:9"),
        format!("renice -n 19 -p {id}"),
        format!("kill -KILL {id}"),
    ] {
        assert_ne!(place.shell(&attempt).await.status, Some(0), "{attempt}");
        assert!(bystander.try_wait().unwrap().is_none());
        assert_eq!(unconfined(&attempt, place.inside()).await.status, Some(0), "{attempt}");
    }
}

#[tokio::test]
async fn the_shell_cannot_dial() {
    let place = Place::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(place.0.path().join("socket")).unwrap();
    for attempt in [
        format!("echo > /dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port()),
        format!("echo > /dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port()),
        "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(\"../socket\") or die $!'".into(),
    ] {
        let refused = place.shell(&attempt).await;
        assert!(refused.status != Some(0) && refused.output.contains("not permitted"), "{refused:?}");
        assert_eq!(unconfined(&attempt, place.inside()).await.status, Some(0), "{attempt}");
    }
}

#[tokio::test]
async fn the_probe_passes_when_confined_and_finds_every_breach_when_not() {
    prove(&limits("")).await.unwrap();

    let canary = Canary::new().unwrap();
    let finished = unconfined(&canary.attempts().unwrap(), canary.inside()).await;
    let message = canary.judge(finished).unwrap_err().to_string();
    for breach in ["read an outside", "write to an outside", "mode", "network", "build on Linux"] {
        assert!(message.contains(breach), "{message}");
    }

    let canary = Canary::new().unwrap();
    let idle = unconfined("true", canary.inside()).await;
    assert!(canary.judge(idle).unwrap_err().to_string().contains("cannot work in its own folder"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn without_landlock_nothing_runs() {
    use seccompiler::SeccompAction::{Allow, Errno};
    use seccompiler::{BpfProgram, SeccompFilter};

    let place = Place::new();
    assert_eq!(place.shell("touch before").await.status, Some(0));

    // To this test's thread alone, the kernel now seems to have none.
    let hidden = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(hidden, Allow, Errno(libc::ENOSYS as u32), processor).unwrap();
    seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();

    assert!(prove(&limits("")).await.unwrap_err().to_string().contains("use Linux 5.13 or later"));
    assert!(crate::build::confine::shell("touch after", &place.inside(), &limits("")).await.is_err());
    assert!(!place.inside().join("after").exists());
}
