use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::form_urlencoded;

use super::mock::{Mock, ok, raw, redirect, reply, stream};
use super::*;
use crate::net::permit;
use crate::net::redact::Redactor;
use crate::record::Digest;

fn in_query(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

pub fn escaped(key: &str) -> Vec<String> {
    let json = |text: &str| {
        let quoted = serde_json::to_string(text).unwrap();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let each = |spell: fn(u32) -> String| {
        key.chars().map(|c| if c.is_ascii_alphanumeric() { c.into() } else { spell(c.into()) }).collect()
    };
    vec![
        key.into(),
        key.to_ascii_uppercase(),
        in_query(key),
        in_query(&in_query(key)),
        utf8_percent_encode(key, NON_ALPHANUMERIC).to_string().to_lowercase(),
        json(key).replace('/', "\\/"),
        json(&json(key)),
        maud::html!((key)).into_string(),
        each(|code| {
            let character = char::from_u32(code).unwrap();
            character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
        }),
        each(|code| format!("&#{code:03};")),
        each(|code| format!("&#x{code:x};")),
    ]
}

#[tokio::test]
async fn s01_echoes_are_removed_from_body_headers_record_and_cache() {
    let a = Mock::start(|seen| {
        let sent = format!("{} {}", seen.target, seen.header("x-api-key").unwrap_or_default());
        let body = format!("{sent} {}", escaped(KEY).join(" "));
        reply(200, &[("x-echo", &sent), ("content-type", &sent)], body)
    })
    .await;
    for (place, sent) in [(Place::Header, "/ Bearer REDACTED"), (Place::Query, "/?api_key=REDACTED ")] {
        let (rig, access) = (Rig::new(""), keyed(access(&[&a.url]), place));
        rig.set_key(&access, KEY);
        let access = Access { cache_for: Duration::from_secs(60), ..access };
        let (response, exchange) = rig.get(&access, &a.url).await.unwrap();
        assert_eq!(response.body, format!("{sent}{}", " REDACTED".repeat(escaped(KEY).len())));
        assert_eq!(response.header("x-echo"), Some(sent.trim()));
        assert_eq!(response.header("content-length"), Some(&*response.body.len().to_string()));
        assert_eq!(exchange.sha256, Digest::of(&response.body));
        let stored = fs::read_dir(rig.folders.cache.join("http")).unwrap().next().unwrap().unwrap();
        let stored = fs::read_to_string(stored.path()).unwrap();
        assert!(!format!("{response:?} {exchange:?} {stored}").contains("Fake"));
    }
}

#[tokio::test]
async fn s01_an_echo_in_a_location_is_removed_and_the_key_is_sent_once() {
    let a = Mock::start(|seen| match seen.target.split_once('?').unwrap() {
        ("/old", query) => redirect(301, &format!("/new?{query}")),
        ("/out", query) => redirect(302, &format!("/../elsewhere/{query}/..%2f")),
        _ => ok(""),
    })
    .await;
    let (rig, access) = (Rig::new(""), keyed(access(&[&a.url]), Place::Query));
    rig.set_key(&access, KEY);
    assert_eq!(rig.get(&access, &a.at("/old?q=a%20b,c")).await.unwrap().1.url, a.at("/new?q=a%20b,c"));
    assert_eq!(a.targets()[1], format!("/new?q=a%20b,c&api_key={}", in_query(KEY)));
    assert_says(&rig.get(&access, &a.at("/out")).await.unwrap_err(), "/elsewhere/api_key=REDACTED/");
}

#[test]
fn s01_any_key_is_found_escaped_or_in_base64_at_any_alignment() {
    let alphabet: Vec<char> = "abcXYZ0189-_.~+/=&<>\"'\\%?* é€".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let key: String = (0..random.usize(12..40)).map(|_| random.choice(&alphabet).unwrap()).collect();
        let key = format!("k{key}k");
        let redactor = Redactor::new([&*key]).unwrap();
        for echo in escaped(&key) {
            assert_eq!(redactor.text(format!("({echo})")), "(REDACTED)", "{key}");
        }
        for before in ["", "a", "ab"] {
            let (text, query) = (format!("{before}{key}!"), format!("{before}{}&", in_query(&key)));
            for echo in [STANDARD.encode(&text), URL_SAFE_NO_PAD.encode(&text), STANDARD.encode(query)] {
                let left = redactor.text(in_query(&echo)).replace("%3D", "");
                assert!(left.contains("REDACTED") && left.len() <= 20, "{key}: {left}");
            }
        }
        let wide: Vec<u8> =
            key.replace(|c: char| !c.is_ascii(), "").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(redactor.text(wide).contains("REDACTED"), key.is_ascii());
        assert_eq!(redactor.text(&key[1..]), key[1..]);
    }
}

#[test]
fn overlapping_long_and_trivial_keys_are_handled() {
    let long = "eyJhbGci-Oi_9.".repeat(300);
    let redactor = Redactor::new(["abcdef", "abcdefgh", "demo", &long]).unwrap();
    assert_eq!(
        redactor.text(format!("abcdefgh abcdef democracy {long}")),
        "REDACTED REDACTED democracy REDACTED"
    );
}

#[tokio::test]
async fn s01_an_echo_cannot_be_had_in_pieces_or_in_another_encoding() {
    let (rig, a) = (Rig::new(""), Mock::start(|_| reply(200, &[("content-encoding", "br")], "opaque")).await);
    let (keyless, access) = (access(&[&a.url]), keyed(access(&[&a.url]), Place::Header));
    rig.set_key(&access, KEY);
    let ranged = with_header(get(&a.url), "Range", "bytes=0-3");
    for request in [ranged.clone(), with_header(get(&a.url), "Accept-Encoding", "br")] {
        assert!(matches!(rig.broker.send(&access, request).await, Err(NetError::BadHeader { .. })));
    }
    assert!(a.seen().is_empty() && permit(&keyless, &ranged).is_ok());
    assert!(matches!(rig.get(&access, &a.url).await, Err(NetError::Encoded { .. })));
    assert_eq!(rig.get(&keyless, &a.url).await.unwrap().0.body, "opaque");
}

#[tokio::test]
async fn s02_a_key_across_chunks_or_at_the_cap_never_shows() {
    let a = Mock::start(|seen| {
        let padding = vec![b' '; seen.target[1..].parse().unwrap()];
        stream([padding].into_iter().chain(KEY.bytes().map(|byte| vec![byte])), Duration::from_millis(2))
    })
    .await;
    let (rig, access) = (Rig::new("limits.response_mib = 1"), keyed(access(&[&a.url]), Place::Header));
    rig.set_key(&access, KEY);
    assert_eq!(rig.get(&access, &a.at("/1")).await.unwrap().0.body, " REDACTED");
    assert!(matches!(rig.get(&access, &a.at("/1048566")).await, Err(NetError::TooLarge { .. })));
}

#[tokio::test]
async fn s03_a_failed_connection_does_not_show_a_query_key() {
    let a = Mock::start(|seen| match seen.number {
        0 => raw(""),
        1 => raw(format!("HTTP/1.1 200 OK\r\ncontent-length: 999\r\n\r\n{}", seen.target)),
        _ => raw(format!("{} is not HTTP\r\n\r\n", seen.target)),
    })
    .await;
    let (rig, access) = (Rig::new(""), keyed(access(&[&a.url]), Place::Query));
    rig.set_key(&access, KEY);
    for number in 0..3 {
        let error = rig.broker.send(&access, post(&a.url)).await.unwrap_err();
        assert!(matches!(error, NetError::Broken { .. }), "{error}");
        assert!(a.targets()[number].contains("Fake") && !format!("{error} {error:?}").contains("Fake"));
    }
}

#[tokio::test]
async fn s04_a_key_belongs_to_one_plugin_and_one_origin() {
    let (rig, a, b) = (Rig::new(""), Mock::saying("a").await, Mock::saying("b").await);
    let owner = keyed(access(&[&a.url]), Place::Header);
    rig.set_key(&owner, KEY);
    let error = rig.get(&Access { plugin: "other".into(), ..owner.clone() }, &a.url).await.unwrap_err();
    assert_says(&error, "get one at https://api.test/signup and run `alala secret set other token`");
    let moved = keyed(access(&[&b.url]), Place::Header);
    assert!(matches!(rig.get(&moved, &b.url).await, Err(NetError::MissingKey { .. })));
    assert!(a.seen().is_empty() && b.seen().is_empty());
    rig.get(&owner, &a.url).await.unwrap();
    assert_eq!(a.seen()[0].header("x-api-key"), Some(&*format!("Bearer {KEY}")));
}

#[tokio::test]
async fn s04_a_plugin_cannot_name_the_models_key() {
    const OWN: &str = "ALALA_SECRET_DEMO__TOKEN";
    if env::var_os(OWN).is_none() {
        // Runs this test again in a child, whose environment can be set safely.
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg("s04_a_plugin_cannot_name_the_models_key").env_clear();
        let output =
            child.envs([(OWN, "own-fake-key"), ("OPENAI_API_KEY", "model-fake-key")]).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let (rig, a) = (Rig::new(""), Mock::saying("a").await);
    let mut access = keyed(access(&[&a.url]), Place::Query);
    rig.get(&access, &a.url).await.unwrap();
    access.grants.secrets[0].name = "OPENAI_API_KEY".into();
    assert!(matches!(rig.get(&access, &a.url).await, Err(NetError::MissingKey { .. })));
    assert_eq!(a.targets(), ["/?api_key=own-fake-key"]);
}

#[tokio::test]
async fn a_key_never_goes_to_a_public_host_over_plain_http() {
    let rig = Rig::new("");
    for (url, words) in [("http://api.test", "unencrypted"), ("https://api.test", "no such name")] {
        assert!(rig.lookups.lock().unwrap().is_empty());
        let access = keyed(access(&[url]), Place::Header);
        rig.set_key(&access, KEY);
        assert_says(&rig.get(&access, url).await.unwrap_err(), words);
    }
}

#[tokio::test]
async fn a_header_key_pasted_with_curly_quotes_is_explained() {
    let (rig, a) = (Rig::new(""), Mock::saying("a").await);
    let access = keyed(access(&[&a.url]), Place::Header);
    rig.set_key(&access, "“fake-key”");
    assert_says(&rig.get(&access, &a.url).await.unwrap_err(), "not ASCII; set it again");
    assert!(a.seen().is_empty());
}
