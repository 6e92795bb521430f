use std::collections::BTreeMap;

use super::mock::{Mock, ok, redirect};
use super::*;
use crate::net::route::Route;

const STATUSES: [u16; 5] = [301, 302, 303, 307, 308];

#[tokio::test]
async fn n03_a_redirect_to_an_unapproved_origin_is_denied() {
    let (rig, b) = (Rig::new(""), Mock::saying("b").await);
    for status in STATUSES {
        let target = b.url.clone();
        let a = Mock::start(move |_| redirect(status, &target)).await;
        let before = b.seen().len();
        let error = rig.get(&access(&[&a.url]), &a.url).await.unwrap_err();
        assert_says(&error, &format!("redirected the request, but demo may not reach {}", b.url));
        assert_eq!(b.seen().len(), before);
        assert_eq!(rig.get(&access(&[&a.url, &b.url]), &a.url).await.unwrap().0.body, "b");
    }
}

#[tokio::test]
async fn n04_a_redirect_to_another_approved_origin_carries_no_credential() {
    for place in [Place::Header, Place::Query] {
        let (rig, b) = (Rig::new(""), Mock::saying("b").await);
        let target = b.url.clone();
        let a = Mock::start(move |seen| redirect(307, &format!("{target}{}", seen.target))).await;
        let access = keyed(access(&[&a.url, &b.url]), place);
        rig.set_key(&access, KEY);
        let request = with_header(with_header(get(&a.at("/x")), "X-Own", "Fake"), "Accept", "text/csv");
        let (_, exchange) = rig.broker.send(&access, request).await.unwrap();
        assert!(exchange.url.starts_with(&b.at("/x")));
        assert!(format!("{:?}", a.seen()).contains("cret"));
        assert!(!format!("{:?}", b.seen()).contains("Fake"));
        assert_eq!((b.seen()[0].header("referer"), b.seen()[0].header("accept")), (None, Some("text/csv")));
    }
}

#[tokio::test]
async fn n05_a_redirect_loop_ends() {
    let a = Mock::start(|_| redirect(302, "/again")).await;
    let error = Rig::new("").get(&access(&[&a.url]), &a.url).await.unwrap_err();
    assert!(matches!(error, NetError::TooManyRedirects { .. }), "{error}");
    assert_eq!(a.seen().len(), 11);
}

#[test]
fn n05_a_redirect_from_https_to_http_is_denied() {
    let follow = |from: &str, to: &str| {
        let response =
            Response { status: 302, headers: vec![("location".into(), to.into())], body: "".into() };
        Route::new(from.parse().unwrap(), &BTreeMap::new()).follow(&get(from), &response)
    };
    assert_says(&follow("https://api.test", "http://api.test/x").unwrap_err(), "from https to plain http");
    assert_eq!(follow("http://api.test", "https://api.test/x").unwrap().unwrap().url, "https://api.test/x");
}

#[tokio::test]
async fn only_307_and_308_repeat_a_post() {
    for status in STATUSES {
        let a =
            Mock::start(move |seen| if seen.number == 0 { redirect(status, "next") } else { ok("") }).await;
        Rig::new("").broker.send(&access(&[&a.url]), post(&a.at("/v1/first"))).await.unwrap();
        let seen = &a.seen()[1];
        let expected = if status >= 307 { ("POST", &b"payload"[..]) } else { ("GET", &b""[..]) };
        assert_eq!(((&*seen.method, &*seen.body), &*seen.target), (expected, "/v1/next"));
    }
}
