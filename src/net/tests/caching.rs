use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::mock::{Mock, ok, redirect, reply};
use super::*;
use crate::net::cache::{Cache, Dated};
use crate::record::Digest;

const HOUR: Duration = Duration::from_secs(3600);

fn caching(origins: &[&str]) -> Access {
    Access { cache_for: HOUR, ..access(origins) }
}

async fn counter() -> Mock {
    Mock::start(|seen| ok(format!("reply\n{}", seen.number))).await
}

#[tokio::test]
async fn a_hit_keeps_its_true_time_and_fresh_replaces_it() {
    let (mut rig, a) = (Rig::new(""), counter().await);
    let access = caching(&[&a.url]);
    let (first, fetched) = rig.get(&access, &a.url).await.unwrap();
    rig.restart("");
    let (again, recalled) = rig.get(&access, &a.url).await.unwrap();
    assert_eq!((again.headers, again.body), (first.headers, first.body));
    assert_eq!(recalled, Exchange { cached: true, ..fetched });

    assert!(!rig.get(&Access { fresh: true, ..access.clone() }, &a.url).await.unwrap().1.cached);
    assert_eq!(rig.get(&access, &a.url).await.unwrap().0.body, "reply\n1");
    for cache_for in [Duration::ZERO, Duration::from_nanos(1)] {
        assert!(!rig.get(&Access { cache_for, ..access.clone() }, &a.url).await.unwrap().1.cached);
    }
}

#[tokio::test]
async fn plugin_key_address_and_headers_each_separate_entries() {
    for place in [Place::Header, Place::Query] {
        let (rig, a) = (Rig::new(""), counter().await);
        let access = keyed(caching(&[&a.url]), place);
        let other = Access { plugin: "other".into(), ..access.clone() };
        for (access, key, request) in [
            (&access, KEY, get(&a.url)),
            (&other, KEY, get(&a.url)),
            (&access, "another-key", get(&a.url)),
            (&access, KEY, get(&a.at("/?page=2"))),
            (&access, KEY, with_header(get(&a.url), "accept", "text/csv")),
        ] {
            rig.set_key(access, key);
            assert!(!rig.broker.send(access, request.clone()).await.unwrap().1.cached);
            assert!(rig.broker.send(access, request).await.unwrap().1.cached);
        }
    }
}

#[tokio::test]
async fn failures_posts_and_no_store_are_not_kept() {
    let a = Mock::start(|seen| match &*seen.target {
        "/missing" => reply(404, &[], ""),
        "/private" => reply(200, &[("Cache-Control", "private, No-Store")], ""),
        _ => ok(""),
    })
    .await;
    let rig = Rig::new("");
    let unwanted = with_header(get(&a.url), "Cache-Control", "no-store");
    for request in [get(&a.at("/missing")), get(&a.at("/private")), post(&a.url), unwanted] {
        rig.broker.send(&caching(&[&a.url]), request).await.unwrap();
    }
    assert!(!rig.folders.cache.join("http").exists());
}

#[tokio::test]
async fn a_hit_needs_a_grant_for_every_hop() {
    let b = counter().await;
    let target = b.url.clone();
    let (rig, a) = (Rig::new(""), Mock::start(move |_| redirect(302, &target)).await);
    for cached in [false, true] {
        assert_eq!(rig.get(&caching(&[&a.url, &b.url]), &a.url).await.unwrap().1.cached, cached);
    }
    for only in [&a.url, &b.url] {
        assert_says(&rig.get(&caching(&[only]), &a.url).await.unwrap_err(), "may not reach");
    }
    assert_eq!((a.seen().len(), b.seen().len()), (1, 1));
}

#[tokio::test]
async fn damage_is_a_miss() {
    let (rig, a) = (Rig::new(""), Mock::saying("intact").await);
    let access = Access { requests_per_minute: 60_000.try_into().ok(), ..caching(&[&a.url]) };
    rig.get(&access, &a.url).await.unwrap();
    let path = fs::read_dir(rig.folders.cache.join("http")).unwrap().next().unwrap().unwrap().path();
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..60 {
        let mut bytes = fs::read(&path).unwrap();
        let place = random.usize(..bytes.len());
        match round % 2 {
            0 => bytes.truncate(place),
            _ => bytes[place] ^= random.u8(1..),
        }
        fs::write(&path, bytes).unwrap();
        let (response, exchange) = rig.get(&access, &a.url).await.unwrap();
        assert!(response.body == "intact" && !exchange.cached);
    }
    assert!(rig.get(&access, &a.url).await.unwrap().1.cached);

    fs::remove_dir_all(&rig.folders.cache).unwrap();
    fs::write(&rig.folders.cache, "a file in the folder's place").unwrap();
    assert_eq!(rig.get(&access, &a.url).await.unwrap().0.body, "intact");
}

#[test]
fn the_oldest_entries_make_room() {
    let folder = TempDir::new().unwrap();
    let cache = Cache { folder: folder.path().to_owned(), budget: 100_000 };
    for number in 0..10 {
        let response = Response { status: 200, headers: Vec::new(), body: vec![0; 30_000].into() };
        cache.write(Digest::of([number]), Dated { response, fetched_at: Timestamp::now() });
        let file = File::open(folder.path().join(Digest::of([number]).to_string())).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + HOUR * number.into()).unwrap();
    }
    let kept: Vec<u8> = (0..10).filter(|&number| cache.read(Digest::of([number]), HOUR).is_some()).collect();
    assert_eq!(kept, [7, 8, 9]);
}
