//! Keeping a plugin to its rate limits, also across processes.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::time::sleep;
use url::Url;

use super::{Access, NetError};
use crate::record::Digest;

const LOCKED_PAUSE: Duration = Duration::from_millis(5);
const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);

/// At most so many requests in any such span of time.
#[derive(Clone, Copy)]
struct Limit {
    requests: usize,
    span: Duration,
}

pub struct Pacer {
    /// A file for each limit, with the times of the requests that count against it.
    folder: PathBuf,
    /// The same times, which keep the pace in this process where the folder cannot be written.
    recent: Mutex<HashMap<String, Vec<i64>>>,
}

impl Pacer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, recent: Mutex::default() }
    }

    /// Nothing is booked while waiting, so a cancelled request delays no other.
    pub async fn wait_for_turn(&self, access: &Access, url: &Url) -> Result<(), NetError> {
        if let Some(rate) = access.requests_per_minute {
            let limit = Limit { requests: 1, span: MINUTE / rate.get() };
            while let Err(pause) = self.take_turn(&access.plugin, limit).await {
                sleep(pause).await;
            }
        }
        for (origin, rate) in
            access.requests_per_hour.iter().filter(|(origin, _)| origin.path_below(url).is_some())
        {
            let limit = Limit { requests: rate.get() as usize, span: HOUR };
            while let Err(pause) = self.take_turn(&format!("{} {origin}", access.plugin), limit).await {
                if pause > MINUTE {
                    let minutes = pause.as_millis().div_ceil(MINUTE.as_millis());
                    return Err(NetError::UsedUp {
                        origin: origin.to_string(),
                        per_hour: rate.get(),
                        minutes,
                    });
                }
                sleep(pause).await;
            }
        }
        Ok(())
    }

    /// Takes the turn, or says how long to wait before trying again.
    async fn take_turn(&self, name: &str, limit: Limit) -> Result<(), Duration> {
        let mut recent = self.recent.lock().await;
        let file = self.open(name);
        if let Some(Err(TryLockError::WouldBlock)) = file.as_ref().map(File::try_lock) {
            return Err(LOCKED_PAUSE);
        }
        let now = Timestamp::now().as_microsecond();
        let times = recent.entry(name.to_owned()).or_default();
        times.extend(file.as_ref().and_then(read_times).unwrap_or_default());
        limit.book(times, now)?;
        if let Some(file) = file {
            let bytes: Vec<_> = times.iter().flat_map(|time| time.to_le_bytes()).collect();
            let _ = file.write_all_at(&bytes, 0).and_then(|()| file.set_len(bytes.len() as u64));
        }
        Ok(())
    }

    fn open(&self, name: &str) -> Option<File> {
        fs::create_dir_all(&self.folder).ok()?;
        let path = self.folder.join(Digest::of(name).to_string());
        File::options().read(true).write(true).create(true).truncate(false).open(path).ok()
    }
}

impl Limit {
    /// Adds `now` to the times, in microseconds, or says how long it is until there is room for it.
    fn book(self, times: &mut Vec<i64>, now: i64) -> Result<(), Duration> {
        // A time in the future comes from damage or a changed clock, and counts for nothing.
        let age = |time: i64| Some(Duration::from_micros(now.checked_sub(time)?.try_into().ok()?));
        let left = |time: i64| self.span.checked_sub(age(time)?).filter(|left| !left.is_zero());
        times.retain(|&time| left(time).is_some());
        times.sort();
        times.dedup();
        if let Some(pause) = times.iter().rev().nth(self.requests - 1).and_then(|&time| left(time)) {
            return Err(pause);
        }
        times.push(now);
        Ok(())
    }
}

fn read_times(mut file: &File) -> Option<Vec<i64>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some(bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect())
}

#[test]
fn a_request_waits_exactly_until_the_span_has_room_for_it() {
    let mut random = fastrand::Rng::with_seed(9);
    for requests in 1..6 {
        let limit = Limit { requests, span: Duration::from_micros(100) };
        let (mut times, mut sent, mut now) = (vec![i64::MAX, i64::MIN], Vec::new(), 0);
        for _ in 0..500 {
            now += random.i64(1..40);
            let counted: Vec<_> = sent.iter().filter(|&time| now - time < 100).collect();
            let pause =
                (counted.len() == requests).then(|| Duration::from_micros((counted[0] + 100 - now) as u64));
            assert_eq!(limit.book(&mut times, now).err(), pause);
            sent.extend(pause.is_none().then_some(now));
        }
    }
}
