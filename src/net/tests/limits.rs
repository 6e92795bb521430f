use std::io::Write;
use std::iter;
use std::num::NonZeroU32;
use std::time::{Duration, SystemTime};

use flate2::write::GzEncoder;
use tokio::time::timeout;

use super::mock::{Mock, ok, raw, reply, stream};
use super::*;

#[tokio::test]
async fn n11_decoded_bytes_are_capped() {
    let a = Mock::start(|seen| {
        let Ok(size) = seen.target[1..].parse() else {
            return stream(iter::repeat(vec![b'x'; 1 << 16]), Duration::ZERO);
        };
        let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&vec![b'x'; size]).unwrap();
        reply(200, &[("content-encoding", "gzip")], gzip.finish().unwrap())
    })
    .await;
    let (rig, access) = (Rig::new("limits.response_mib = 1"), access(&[&a.url]));
    assert_eq!(rig.get(&access, &a.at("/1048576")).await.unwrap().0.body, vec![b'x'; 1 << 20]);
    for path in ["/1048577", "/endless"] {
        assert_says(&rig.get(&access, &a.at(path)).await.unwrap_err(), "limits.response_mib");
    }
    assert_eq!(a.seen().len(), 3);
}

#[tokio::test]
async fn n11_a_drip_meets_the_deadline() {
    let drip = |drops| stream(iter::repeat_n(vec![b'x'], drops), Duration::from_millis(10));
    let a = Mock::start(move |seen| drip(if seen.number == 0 { usize::MAX } else { 3 })).await;
    let (mut rig, access) = (Rig::new("limits.call_seconds = 1"), access(&[&a.url]));
    let error = rig.get(&access, &a.url).await.unwrap_err();
    assert_says(&error, "limits.call_seconds");
    assert!(error.is_unreachable());
    rig.restart("");
    assert_eq!(rig.get(&access, &a.url).await.unwrap().0.body, "xxx");
}

#[tokio::test]
async fn a_get_is_retried_and_a_post_is_not() {
    let a = Mock::start(|seen| match seen.number {
        0 | 1 => reply(503, &[], ""),
        2 => raw("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\ncut"),
        _ => ok("whole"),
    })
    .await;
    let (rig, access) = (Rig::new(""), access(&[&a.url]));
    assert_eq!(rig.broker.send(&access, post(&a.url)).await.unwrap().0.status, 503);
    assert_eq!(a.seen().len(), 1);
    assert_eq!(rig.get(&access, &a.url).await.unwrap().0.body, "whole");
    assert_eq!(a.seen().len(), 4);
}

#[tokio::test]
async fn the_last_failure_is_given_when_retries_run_out() {
    let a = Mock::start(|_| reply(500, &[("retry-after", "soon")], "")).await;
    assert_eq!(Rig::new("").get(&access(&[&a.url]), &a.url).await.unwrap().0.status, 500);
    assert_eq!(a.seen().len(), 4);
}

#[tokio::test]
async fn a_short_retry_after_is_awaited_and_a_long_one_reported() {
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    let a = Mock::start(move |seen| match (&*seen.target, seen.number) {
        ("/date", _) => reply(503, &[("retry-after", &tomorrow)], ""),
        ("/short", 1..) => ok("done"),
        ("/short", 0) => reply(429, &[("retry-after", "1")], ""),
        (target, _) => reply(429, &[("retry-after", &target[1..])], ""),
    })
    .await;
    let (rig, access) = (Rig::new(""), access(&[&a.url]));
    assert_eq!(rig.get(&access, &a.at("/short")).await.unwrap().0.body, "done");
    assert_says(&rig.get(&access, &a.at("/3600")).await.unwrap_err(), "a pause of 3600 seconds");
    assert!(matches!(rig.get(&access, &a.at("/date")).await, Err(NetError::Busy { status: 503, .. })));
    assert!(timeout(Duration::from_secs(1), rig.get(&access, &a.at("/50"))).await.is_err());
    assert_eq!(a.targets(), ["/short", "/short", "/3600", "/date", "/50"]);
}

#[tokio::test]
async fn a_plugins_rate_holds_across_processes_and_slows_no_other_plugin() {
    let (mut rig, a) = (Rig::new(""), Mock::saying("a").await);
    let slow = Access { requests_per_minute: NonZeroU32::new(1), ..access(&[&a.url]) };
    rig.get(&slow, &a.url).await.unwrap();
    for _ in 0..2 {
        assert!(timeout(Duration::from_millis(200), rig.get(&slow, &a.url)).await.is_err());
        rig.restart("");
    }
    assert_eq!(a.seen().len(), 1);

    let quick = Access { plugin: "quick".into(), requests_per_minute: NonZeroU32::new(3000), ..slow };
    futures_util::future::try_join_all((0..5).map(|_| rig.get(&quick, &a.url))).await.unwrap();
    assert_eq!(a.seen().len(), 6);
}

#[tokio::test]
async fn an_hourly_limit_allows_a_burst_and_then_says_when_to_try_again() {
    let (mut rig, a, b) = (Rig::new(""), Mock::saying("a").await, Mock::saying("b").await);
    let requests_per_hour = [(a.url.parse().unwrap(), NonZeroU32::new(3).unwrap())].into();
    let access = Access { requests_per_hour, ..access(&[&a.url, &b.url]) };
    for _ in 0..3 {
        rig.get(&access, &a.url).await.unwrap();
        rig.restart("");
    }
    assert!(matches!(
        rig.get(&access, &a.url).await,
        Err(NetError::UsedUp { per_hour: 3, minutes: 50..=60, .. })
    ));
    rig.get(&access, &b.url).await.unwrap();
    assert_eq!(a.seen().len(), 3);
}
