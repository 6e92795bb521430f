use super::mock::{Mock, reply};
use super::*;
use crate::net::permit;
use crate::record::Digest;

#[tokio::test]
async fn a_granted_request_is_sent_and_recorded_whatever_its_status() {
    let a = Mock::start(|_| reply(404, &[("Content-Type", "text/plain")], "nothing")).await;
    let request = with_header(post(&a.at("/x?q=1#part")), "Accept", "text/plain");
    let (response, exchange) = Rig::new("").broker.send(&access(&[&a.url]), request).await.unwrap();
    assert_eq!((response.status, &*response.body), (404, &b"nothing"[..]));
    assert_eq!((exchange.method, exchange.url, exchange.status), (Method::Post, a.at("/x?q=1"), 404));
    assert_eq!((exchange.sha256, exchange.size, exchange.cached), (Digest::of("nothing"), 7, false));
    assert_eq!(exchange.content_type.as_deref(), Some("text/plain"));
    let seen = &a.seen()[0];
    assert_eq!((&*seen.method, &*seen.body), ("POST", &b"payload"[..]));
    assert_eq!(seen.header("accept"), Some("text/plain"));
    assert!(seen.header("user-agent").unwrap().starts_with("alala/"));
}

#[tokio::test]
async fn n01_an_unapproved_origin_is_denied_before_dns() {
    let (rig, a, b) = (Rig::new(""), Mock::saying("a").await, Mock::saying("b").await);
    let named = format!("http://loopback.lan:{}", b.port);
    for (access, url) in [(access(&[&a.url]), &b.url), (access(&[&a.url]), &named), (access(&[]), &a.url)] {
        assert_says(&rig.get(&access, url).await.unwrap_err(), &format!("`alala plugin grant demo {url}`"));
    }
    assert!(a.seen().is_empty() && b.seen().is_empty() && rig.lookups.lock().unwrap().is_empty());
    assert_eq!(rig.get(&access(&[&named]), &named).await.unwrap().0.body, "b");
}

#[test]
fn n02_only_the_exact_origin_is_allowed() {
    let access = access(&["https://api.example.test"]);
    for url in ["https://api.example.test", " HTTPS://API.example.test:443/x?y#z"] {
        assert_eq!(permit(&access, &get(url)).unwrap().host_str(), Some("api.example.test"));
    }
    for url in [
        "https://xapi.example.test",
        "https://x.api.example.test",
        "https://api.example.test.other.test",
        "https://api.example.test@other.test",
        "https://other.test\\@api.example.test",
        "https://other.test#@api.example.test",
        "https://user:word@api.example.test",
        "https://api.example.test:8443",
        "http://api.example.test",
        "http://api.example.test:443",
        "ftp://api.example.test",
        "blob:https://api.example.test/x",
        "api.example.test",
        "",
    ] {
        assert!(permit(&access, &get(url)).is_err(), "{url}");
    }
}

#[test]
fn n09_the_path_prefix_and_the_methods_hold() {
    let access = access(&["https://api.test/v1"]);
    let allows = |path| permit(&access, &get(&format!("https://api.test{path}"))).is_ok();
    for path in ["/v1", "/v1/", "/v1?q=../x", "/v1/a/../b", "/v1/10.1000%2F182", "/v1/1990..2000"] {
        assert!(allows(path), "{path}");
    }
    let climbs = [
        "/v1/../x",
        "/v1/%2e%2E/x",
        "/v1/..\\x",
        "/v1/..%2fx",
        "/v1/..%5Cx",
        "/v1/..;/x",
        "/v1/%252e%252e/x",
    ];
    for path in ["/", "/v1x", "/V1", "//v1", "/v1%2fx"].into_iter().chain(climbs) {
        assert!(!allows(path), "{path}");
    }
    assert!(permit(&access, &post("https://api.test/v1")).is_ok());
    let delete = Request { method: Method::Delete, ..get("https://api.test/v1") };
    assert_says(&permit(&access, &delete).unwrap_err(), "may not send DELETE");
}

#[test]
fn whatever_is_permitted_lies_under_the_grant() {
    let access = access(&["https://api.test/v1"]);
    let pieces = ["/", "\\", ".", "..", "%2e", "%2f", "v1", "@", ":", "?", "#", "\t", "é", ";", "other.test"];
    let mut random = fastrand::Rng::with_seed(9);
    let mut permitted = 0;
    for _ in 0..5000 {
        let start = random.choice(["https://api.test", "https://api.test/v1"]).unwrap();
        let tail: String = (0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()).collect();
        let Ok(url) = permit(&access, &get(&format!("{start}{tail}"))) else { continue };
        let address = format!("{}/", url[..url::Position::AfterPath].replace("%2f", "/").replace("%2e", "."));
        assert!(address.starts_with("https://api.test/v1/") && !address.contains("/../"), "{url}");
        permitted += 1;
    }
    assert!(permitted > 500);
}

#[tokio::test]
async fn n10_reserved_and_malformed_headers_are_denied() {
    let (rig, a) = (Rig::new(""), Mock::saying("a").await);
    let access = keyed(access(&[&a.url]), Place::Header);
    rig.set_key(&access, KEY);
    for (name, value) in [
        ("Host", "other.test"),
        ("x-api-KEY", "mine"),
        ("X_Api_Key", "mine"),
        ("X-Note", "a\r\nHost: other.test"),
        ("X-Note", "a\n"),
        ("X Note", "a"),
        ("Transfer-Encoding", "chunked"),
        ("X-HTTP-Method-Override", "DELETE"),
    ] {
        let error = rig.broker.send(&access, with_header(get(&a.url), name, value)).await.unwrap_err();
        assert!(matches!(error, NetError::BadHeader { .. }), "{name}: {error}");
    }
    let flood =
        Request { headers: (0..50_000).map(|n| (format!("x-{n}"), "a".into())).collect(), ..get(&a.url) };
    assert_says(&rig.broker.send(&access, flood).await.unwrap_err(), "too many headers");
    assert!(a.seen().is_empty());
    rig.broker.send(&access, with_header(get(&a.url), "X-Note", "a")).await.unwrap();
    assert_eq!(a.seen()[0].header("x-note"), Some("a"));
}
