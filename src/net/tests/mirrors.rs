use super::mock::{Mock, ok, redirect};
use super::*;

#[tokio::test]
async fn the_longest_mirror_is_fetched_and_permission_is_judged_on_the_original() {
    let a = Mock::saying("a").await;
    let url = &a.url;
    let rig =
        Rig::new(&format!("[mirrors]\n'https://api.test' = '{url}/all'\n'https://api.test/v2' = '{url}'"));
    let original = access(&["https://api.test"]);
    for (path, real) in [("/v2/x?q=a%20b", "/x?q=a%20b"), ("/v2x", "/all/v2x"), ("/v2", "/")] {
        assert_eq!(rig.get(&original, &format!("https://api.test{path}")).await.unwrap().1.url, a.at(real));
    }
    assert!(rig.get(&original, url).await.is_err());
    assert!(rig.get(&access(&[url]), "https://api.test/v2").await.is_err());
    assert_eq!(a.targets(), ["/x?q=a%20b", "/all/v2x", "/"]);
}

#[tokio::test]
async fn redirects_stay_within_a_mirror() {
    let a = Mock::start(|seen| match &*seen.target {
        "/copy/1" => redirect(302, "2"),
        "/copy/2" => redirect(302, &format!("http://{}/copy/3", seen.header("host").unwrap())),
        "/copy/3" => redirect(302, "https://api.test/4"),
        "/copy/4" => redirect(302, "/5"),
        "/copy/out" => redirect(302, &format!("http://{}/private", seen.header("host").unwrap())),
        _ => ok("end"),
    })
    .await;
    let rig = Rig::new(&format!("mirrors.'https://api.test' = '{}/copy'", a.url));
    let access = access(&["https://api.test"]);
    assert_eq!(rig.get(&access, "https://api.test/1").await.unwrap().1.url, a.at("/copy/5"));
    assert_says(&rig.get(&access, "https://api.test/out").await.unwrap_err(), "may not reach");
    assert_eq!(a.targets().last().unwrap(), "/copy/out");
}

#[tokio::test]
async fn a_mirror_gets_a_key_only_by_opt_in() {
    let a = Mock::saying("a").await;
    let mut rig = Rig::new(&format!("mirrors.'https://api.test' = '{}'", a.url));
    let access = keyed(access(&["https://api.test"]), Place::Query);
    rig.get(&access, "https://api.test/unset").await.unwrap();
    rig.set_key(&access, "fake-key");
    rig.get(&access, "https://api.test/set").await.unwrap();
    rig.restart(&format!("mirrors.'https://api.test' = {{ url = '{}', secrets = true }}", a.url));
    assert_eq!(rig.get(&access, "https://api.test/in").await.unwrap().1.url, a.at("/in"));
    assert_eq!(a.targets(), ["/unset", "/set", "/in?api_key=fake-key"]);
}
