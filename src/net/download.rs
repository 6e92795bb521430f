//! Fetching a file whose address the user typed.

use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use url::Url;

use super::{Access, Broker, NetError, Reach, Request, reach};
use crate::record::{Method, Origin, OriginGrant};

const MOST_HOSTS: usize = 5;

impl Broker {
    /// Downloads often redirect to another host, so each that passes the rules is granted in turn.
    pub async fn download(&self, url: &Url) -> Result<Bytes> {
        let mut access = Access::default();
        let mut next: Origin = url.origin().ascii_serialization().parse()?;
        for _ in 0..MOST_HOSTS {
            check_host(url, &next)?;
            access.grants.origins.push(OriginGrant { url: next, methods: Method::only_get() });
            let request = Request { url: url.to_string(), ..Request::default() };
            next = match self.send(&access, request).await {
                Ok((response, _)) if response.status == 200 => return Ok(response.body),
                Ok((response, _)) => bail!("the server answered {}; check the address", response.status),
                Err(NetError::Redirect { ref refusal, .. })
                    if let NetError::NotGranted { origin, .. } = &**refusal =>
                {
                    origin.parse()?
                }
                Err(error) => return Err(error.into()),
            };
        }
        bail!("it redirects through more than {MOST_HOSTS} hosts; check the address")
    }
}

fn check_host(typed: &Url, host: &Origin) -> Result<()> {
    let found = reach(host.url());
    ensure!(
        host.url().scheme() == "https" || found == Reach::ThisMachine,
        "{host} is not encrypted, so the file could be changed on the way; use https"
    );
    ensure!(
        found == Reach::Public || found == reach(typed),
        "it redirects to the local address {host}; if you trust that, name it yourself"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check_host;

    #[test]
    fn a_download_is_encrypted_unless_on_this_machine_and_is_never_led_inwards() {
        for (typed, host, refusal) in [
            ("https://a.test/x", "https://a.test", None),
            ("https://a.test/x", "https://assets.b.test", None),
            ("http://127.0.0.1:1/x", "http://localhost:2", None),
            ("https://10.0.0.1/x", "https://files.lan", None),
            ("https://10.0.0.1/x", "https://a.test", None),
            ("http://a.test/x", "http://a.test", Some("use https")),
            ("http://10.0.0.1/x", "http://10.0.0.1", Some("use https")),
            ("http://127.0.0.1:1/x", "http://a.test", Some("use https")),
            ("https://a.test/x", "https://127.0.0.1", Some("local address")),
            ("https://a.test/x", "https://10.0.0.1", Some("local address")),
            ("https://10.0.0.1/x", "https://localhost", Some("local address")),
        ] {
            let found = check_host(&typed.parse().unwrap(), &host.parse().unwrap());
            match refusal {
                Some(refusal) => assert!(found.unwrap_err().to_string().contains(refusal), "{host}"),
                None => found.unwrap(),
            }
        }
    }
}
