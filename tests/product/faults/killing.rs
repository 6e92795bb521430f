//! SIGKILL at seeded points. A point is a system call that changes a file or tells someone of
//! progress, and strace sends the signal as the main thread enters it.
//!
//! `ALALA_KILLS` is the number of points over all kinds of work, and `ALALA_KILL_SEED` picks them.

use std::collections::BTreeMap;
use std::{env, fs};

use super::work::{self, Work};

const CALLS: &str =
    "trace=/^(open|mkdir|rename|link|unlink|rmdir|p?write|send|ftruncate|fallocate|f(data)?sync|flock)";

#[test]
fn a_kill_while_asking() {
    kill("asking", 35, &work::asking());
}

#[test]
fn a_kill_while_building() {
    kill("building", 20, &work::building());
}

#[test]
fn a_kill_while_installing() {
    kill("installing", 30, &work::installing());
}

#[test]
fn a_kill_while_exporting() {
    kill("exporting", 15, &work::exporting());
}

fn kill(kind: &str, percent: usize, works: &[Work]) {
    let setting = |name, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let wanted = (setting("ALALA_KILLS", 20) * percent).div_ceil(100);
    let mut random = fastrand::Rng::with_seed(setting("ALALA_KILL_SEED", 1) as u64);
    let points = interleave(works.iter().map(|work| {
        let by_call = points_of(work).into_iter().map(|(call, mut counts)| {
            random.shuffle(&mut counts);
            counts
                .into_iter()
                .map(|count| (work, format!("inject={call}:signal=KILL:when={count}")))
                .collect()
        });
        // Taking from each call in turn reaches the few renames among the many writes.
        let mut by_call: Vec<_> = by_call.collect();
        random.shuffle(&mut by_call);
        interleave(by_call)
    }));

    let (mut killed, mut outran) = (0, 0);
    for (work, point) in &points {
        let attempt = work.attempt(&["strace", "-o", "../trace", "-e", CALLS, "-e", point]);
        eprintln!("{} at {point}", work.arguments.join(" "));
        work.check(&attempt);
        // A run may make a few calls fewer than the one that was counted.
        match attempt.run.status {
            None => killed += 1,
            Some(0) => outran += 1,
            Some(_) => panic!("{:?}", attempt.run),
        }
        if killed == wanted {
            break;
        }
    }
    println!("{kind}: {killed} runs killed, among {} points; {outran} ended before theirs", points.len());
    assert!(killed > outran);
}

/// For each system call, which of its uses in a whole run matter, counted from 1.
fn points_of(work: &Work) -> BTreeMap<String, Vec<usize>> {
    let trace = || {
        let attempt = work.attempt(&["strace", "-y", "-o", "../trace", "-e", CALLS]);
        attempt.run.succeeds();
        fs::read_to_string(attempt.harbour.home.path("trace")).unwrap()
    };
    // The first run may fill the shared cache, which no later one does.
    let fills_cache = |line: &str| line.contains("/code/") && line.contains("O_CREAT");
    let trace = Some(trace()).filter(|first| !first.lines().any(fills_cache)).unwrap_or_else(trace);
    let (mut counts, mut points) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for (call, arguments) in trace.lines().filter_map(|line| line.split_once('(')) {
        let count = counts.entry(call).or_default();
        *count += 1;
        let only_reads = call.starts_with("open") && !arguments.contains("O_CREAT");
        if !only_reads && !arguments.contains("eventfd") && !call.starts_with('-') {
            points.entry(call.to_owned()).or_default().push(*count);
        }
    }
    points
}

/// The first of each list, then the second of each, and so on.
fn interleave<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut placed: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, item)| item).collect()
}
