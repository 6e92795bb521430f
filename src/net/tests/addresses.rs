use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::dns::Resolve;

use super::mock::Mock;
use super::*;
use crate::net::resolve::{Lookup, Resolver};
use crate::net::{Reach, permit, reach};

/// Resolves to each answer in turn. It only gives addresses, and connects to none.
fn resolver(may_be_local: bool, answers: &'static [&[&str]]) -> Resolver {
    let calls = AtomicUsize::new(0);
    let lookup: Lookup = Arc::new(move |_| {
        let answer = answers[calls.fetch_add(1, Ordering::Relaxed)];
        Box::pin(async move { Ok(answer.iter().map(|address| address.parse().unwrap()).collect()) })
    });
    Resolver { lookup, origin: "https://api.test".parse().unwrap(), may_be_local }
}

async fn resolve(resolver: &Resolver) -> Option<Vec<String>> {
    let addresses = resolver.resolve("api.test".parse().unwrap()).await.ok()?;
    Some(addresses.map(|address: SocketAddr| IpAddr::to_string(&address.ip())).collect())
}

#[test]
fn n06_hosts_are_judged_in_any_spelling() {
    let this_machine = "localhost LOCALHOST. a.localhost 127.0.0.1 127.9 2130706433 0x7f000001 0177.0.0.1 \
        [::1] [::ffff:127.0.0.1] [64:ff9b::7f00:1]";
    let local_network = "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 [fd12::1] [::ffff:10.0.0.1] \
        [2002:c0a8:101::] nas nas. a.local a.internal a.lan a.home.arpa";
    let forbidden = "169.254.169.254 2852039166 0xa9fea9fe [::ffff:169.254.169.254] [fe80::1] 0.0.0.0 0 [::] \
        224.0.0.1 255.255.255.255 [ff02::1] [fd00:ec2::254] 100.100.100.200 metadata.google.internal. metadata";
    let public = "api.test notlocalhost.test localhost.test a.milan 172.32.0.1 100.128.0.1 [2001:db8::1]";
    for (hosts, expected) in [
        (this_machine, Reach::ThisMachine),
        (local_network, Reach::LocalNetwork),
        (forbidden, Reach::Forbidden),
        (public, Reach::Public),
    ] {
        for url in hosts.split(' ').map(|host| format!("http://{host}")) {
            assert_eq!(reach(&url.parse().unwrap()), expected, "{url}");
            assert!(permit(&access(&["https://other.test"]), &get(&url)).is_err(), "{url}");
            assert_eq!(permit(&access(&[&url]), &get(&url)).is_ok(), expected != Reach::Forbidden, "{url}");
        }
    }
}

#[tokio::test]
async fn n06_one_bad_address_spoils_a_dns_answer() {
    assert!(resolve(&resolver(false, &[&["203.0.113.1", "2001:db8::1"]])).await.is_some());
    assert!(resolve(&resolver(false, &[&["203.0.113.1", "10.0.0.1"]])).await.is_none());
    assert!(resolve(&resolver(false, &[&["::ffff:127.0.0.1", "203.0.113.1"]])).await.is_none());
    assert!(resolve(&resolver(true, &[&["203.0.113.1", "10.0.0.1"]])).await.is_some());
    assert!(resolve(&resolver(true, &[&["10.0.0.1", "169.254.0.1"]])).await.is_none());
}

#[tokio::test]
async fn n07_only_a_checked_address_is_used() {
    let changing = resolver(false, &[&["203.0.113.1"], &["127.0.0.1"]]);
    assert_eq!(resolve(&changing).await.unwrap(), ["203.0.113.1"]);
    assert_eq!(resolve(&changing).await, None);

    // Each connection has one look-up, so there is no second answer to go unchecked.
    let (rig, a) = (Rig::new(""), Mock::saying("a").await);
    let url = format!("http://loopback.lan:{}", a.port);
    for connections in 1..=2 {
        rig.get(&access(&[&url]), &url).await.unwrap();
        assert_eq!((a.seen().len(), rig.lookups.lock().unwrap().len()), (connections, connections));
    }
}

#[tokio::test]
async fn n08_a_public_name_with_a_local_address_is_denied_unless_the_user_mirrors_it() {
    let (mut rig, a) = (Rig::new(""), Mock::saying("a").await);
    let url = format!("http://loopback.test:{}", a.port);
    let access = access(&[&url, &a.url]);
    let error = rig.get(&access, &url).await.unwrap_err();
    assert!(matches!(error, NetError::PrivateAddress { .. }) && !error.is_unreachable(), "{error}");
    assert!(a.seen().is_empty());
    assert!(toml::from_str::<Grants>(&format!("[[origins]]\nurl = '{url}'\nallow_private = true")).is_err());

    let remedy = format!("\"{url}\" = \"{url}\"");
    assert_says(&error, &remedy);
    rig.restart(&format!("[mirrors]\n{remedy}"));
    assert_eq!(rig.get(&access, &url).await.unwrap().0.body, "a");
}

fn set_variables(rig: &mut Rig, variables: &[(&str, &str)]) {
    let variables: std::collections::HashMap<String, String> =
        variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    rig.restart("");
    rig.broker.transport.variables = Arc::new(move |name| variables.get(name).cloned());
}

#[tokio::test]
async fn n12_a_proxy_serves_public_origins_and_the_rules_still_hold() {
    let (mut rig, a, proxy) = (Rig::new(""), Mock::saying("a").await, Mock::saying("proxied").await);
    let disguised = format!("http://loopback.test:{}", a.port);
    let access = access(&["http://api.test", "http://direct.test", "https://api.test", &a.url, &disguised]);
    let address = format!("loopback.proxy.test:{}", proxy.port);
    set_variables(&mut rig, &[("ALL_PROXY", &address), ("no_proxy", "direct.test")]);

    assert_eq!(rig.get(&access, "http://api.test/x").await.unwrap().0.body, "proxied");
    assert_eq!(rig.get(&access, &a.url).await.unwrap().0.body, "a");
    assert!(matches!(rig.get(&access, "http://other.test").await, Err(NetError::NotGranted { .. })));
    assert!(matches!(rig.get(&access, &disguised).await, Err(NetError::PrivateAddress { .. })));
    assert_says(&rig.get(&access, "http://direct.test").await.unwrap_err(), "no such name");
    // The mock opens the tunnel but speaks no TLS.
    assert!(rig.get(&access, "https://api.test").await.unwrap_err().is_unreachable());
    assert_eq!(proxy.targets(), ["http://api.test/x", "api.test:443"]);

    set_variables(&mut rig, &[("http_proxy", "socks5://me:hunter2@proxy.test")]);
    let error = rig.get(&access, "http://api.test").await.unwrap_err();
    assert_says(&error, "http_proxy is not the address of an HTTP proxy");
    assert!(!error.to_string().contains("hunter2"));
}
