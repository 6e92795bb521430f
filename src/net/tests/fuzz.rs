//! What holds for any origin, address and echo of a key. Nothing here opens a socket.

use url::{Position, Url};

use super::*;
use crate::fuzz;
use crate::net::redact::Redactor;
use crate::net::{Reach, permit, reach};
use crate::record::Origin;

/// The rule once more, on parts of the address and not on its text.
fn lies_under(origin: &Url, url: &Url) -> bool {
    let place = |url: &Url| (url[..Position::AfterHost].to_owned(), url.port_or_known_default());
    let segments = |url: &Url| url.path().split('/').map(str::to_owned).collect::<Vec<_>>();
    let prefix = if origin.path() == "/" { Vec::new() } else { segments(origin) };
    place(origin) == place(url) && segments(url).starts_with(&prefix)
}

/// An input is an origin and an address, a line each.
#[test]
fn fuzz_origins() {
    let seeds = [
        "https://api.test/v1\nhttps://API.test:443/v1/a/../b%2Fc?q=..#x",
        "http://[::ffff:10.0.0.1]:8080/\nhttp://[::ffff:a00:1]:8080/x\\y;z",
        " HTTPS://bücher.test./a%20b/c/\nhttps://xn--bcher-kva.test./a b/c/%2e/@d",
    ];
    fuzz::run(&seeds, |input| {
        let text = fuzz::text(input);
        let (origin, address) = text.split_once('\n').unwrap_or_default();
        let Ok(origin) = origin.parse::<Origin>() else { return false };
        assert_eq!(origin.to_string().parse::<Origin>().unwrap(), origin);
        let granted = access(&[&origin.to_string()]);
        let permitted = permit(&granted, &get(address));
        match (&permitted, Url::parse(address)) {
            (Ok(url), _) => {
                assert!(lies_under(origin.url(), url) && reach(url) != Reach::Forbidden);
                assert_eq!(&permit(&granted, &get(url.as_str())).unwrap(), url);
            }
            (Err(NetError::NotGranted { .. }), Ok(url)) => assert!(!lies_under(origin.url(), &url)),
            _ => {}
        }
        if let Ok(other) = address.split(['?', '#']).next().unwrap_or_default().parse::<Origin>() {
            let wanted = access(&[&other.to_string()]).grants;
            assert_eq!(granted.grants.covers(&wanted), lies_under(origin.url(), other.url()));
        }
        permitted.is_ok()
    });
}

/// An input is a key, and after a line break what surrounds its echoes.
#[test]
fn fuzz_redaction() {
    fuzz::run(
        &[format!("{KEY}\n{{\"a\": \"\\\\%25&amp;\"}}"), "clé 0123456789\nkey=&#x2f;".to_owned()],
        |input| {
            let text = fuzz::text(input);
            let (key, around) = text.split_once('\n').unwrap_or_default();
            let Some(key) = Secret::new(key).ok().filter(|key| (12..100).contains(&key.expose().len()))
            else {
                return false;
            };
            let redactor = Redactor::new([key.expose()]).unwrap();
            for echo in secrets::escaped(key.expose()) {
                let left = redactor.text(format!("{around}{echo}{around}"));
                assert!(!left.contains(&echo), "{echo} is in {left}");
            }
            true
        },
    );
}
