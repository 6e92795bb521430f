//! Which wiki a call means, and where its API is.

use alala_sdk::prelude::*;
use serde::de::DeserializeOwned;

const WIKIPEDIA: &str = ".wikipedia.org";
const API: &str = "/api.php";
/// Where MediaWiki is usually installed.
const SCRIPT_FOLDERS: [&str; 4] = ["/w", "", "/wiki", "/mediawiki"];

pub struct Wiki {
    /// An origin, a script folder or the API's own URL.
    grant: String,
}

impl Wiki {
    /// Finds a language code, host or URL among the grants.
    pub fn find(wanted: Option<&str>, grants: &[String]) -> Result<Self> {
        let wanted = wanted.map(str::trim).filter(|wanted| !wanted.is_empty()).unwrap_or("en");
        let (host, path) = split(wanted);
        let host = host.to_lowercase();
        let closeness = |grant: &&String| {
            let (granted_host, granted_path) = split(grant);
            let shared = path.bytes().zip(granted_path.bytes()).take_while(|(a, b)| a == b).count();
            (granted_host == host, shared)
        };
        let is_meant = |grant: &&String| {
            let granted = split(grant).0;
            [granted, short_name(grant)].contains(&&*host)
                || granted.rsplit_once(':').is_some_and(|it| it.0 == host)
        };
        let grant = grants.iter().filter(is_meant).max_by_key(closeness).with_context(|| {
            let names: Vec<_> = grants.iter().map(|grant| short_name(grant)).collect();
            format!(
                "the wiki {wanted:?} is not granted; use one of {}, or the user can add it with `alala plugin grant`",
                names.join(", ")
            )
        })?;
        Ok(Self { grant: grant.trim_end_matches('/').into() })
    }

    pub fn name(&self) -> String {
        match split(&self.grant).0 {
            "en.wikipedia.org" => "Wikipedia".into(),
            host => host.strip_suffix(WIKIPEDIA).map_or(host.into(), |code| format!("Wikipedia ({code})")),
        }
    }

    /// A result from this wiki. Only Wikipedia's licence is known.
    pub fn output(&self, subject: &str, text: String) -> Output {
        let credit = is_wikipedia(&self.grant).then(|| "Wikipedia contributors, CC BY-SA 4.0".into());
        Output { credit, ..Output::new(text).title(format!("{}: {subject}", self.name())) }
    }

    /// Returns the language code of a Wikipedia edition.
    pub fn get_language(&self) -> Option<&str> {
        split(&self.grant).0.strip_suffix(WIKIPEDIA)
    }

    pub fn query<T: DeserializeOwned>(&self, parameters: &[(&str, &str)]) -> Result<T> {
        self.send_action("query", parameters)
    }

    /// Sends a request to each candidate URL, until one answers as the API does.
    pub fn send_action<T: DeserializeOwned>(&self, action: &str, parameters: &[(&str, &str)]) -> Result<T> {
        let mut failures = Vec::new();
        for address in self.api_addresses() {
            let request = http::get(address).query("action", action).query("format", "json");
            let request =
                parameters.iter().fold(request, |request, (name, value)| request.query(name, value));
            match request.send().and_then(api_reply) {
                Ok(reply) => return self.read(reply),
                Err(failure) => failures.push(failure),
            }
        }
        let first = failures.remove(0);
        if failures.is_empty() {
            return Err(first);
        }
        Err(first.context(format!(
            "found no MediaWiki API under {}; the user can grant its api.php URL",
            self.grant
        )))
    }

    fn api_addresses(&self) -> Vec<String> {
        let folders = match split(&self.grant).1 {
            path if path.ends_with(API) => return vec![self.grant.clone()],
            "" => &SCRIPT_FOLDERS[..],
            _ => &["", "/w"],
        };
        folders.iter().map(|folder| format!("{}{folder}{API}", self.grant)).collect()
    }

    pub fn read<T: DeserializeOwned>(&self, reply: Value) -> Result<T> {
        if let Some(error) = reply.get("error") {
            let [code, info] = ["code", "info"].map(|key| error[key].as_str().unwrap_or("unknown"));
            bail!("{} refused the request ({code}): {info}", self.name());
        }
        serde_json::from_value(reply).with_context(|| format!("{} sent an unexpected reply", self.name()))
    }
}

/// The API's own errors count as replies, whatever their status.
fn api_reply(response: http::Response) -> Result<Value> {
    match response.json::<Value>() {
        Ok(reply) if reply["error"]["info"].is_string() => Ok(reply),
        Ok(reply) => response.success().map(|_| reply),
        Err(error) => response.success().and(Err(error)),
    }
}

pub fn is_wikipedia(grant: &str) -> bool {
    split(grant).0.ends_with(WIKIPEDIA)
}

/// What to pass as `wiki` for a grant.
pub fn short_name(grant: &str) -> &str {
    let host = split(grant).0;
    host.strip_suffix(WIKIPEDIA).unwrap_or(host)
}

/// The host, with any port, and the path.
fn split(url: &str) -> (&str, &str) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split_at(rest.find('/').unwrap_or(rest.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(wanted: &str) -> Result<Wiki> {
        let grants = [
            "https://en.wikipedia.org/w/api.php",
            "https://de.wikipedia.org/w/api.php",
            "http://127.0.0.1:8080/",
            "https://example.org/one/",
            "https://example.org/two/api.php",
        ];
        Wiki::find(Some(wanted), &grants.map(String::from))
    }

    #[test]
    fn the_api_is_found_from_a_code_a_host_or_a_url() {
        for (wanted, address) in [
            ("", "https://en.wikipedia.org/w/api.php"),
            ("DE", "https://de.wikipedia.org/w/api.php"),
            ("https://de.wikipedia.org/wiki/Rhein", "https://de.wikipedia.org/w/api.php"),
            ("127.0.0.1", "http://127.0.0.1:8080/w/api.php"),
            ("http://127.0.0.1:8080/api.php", "http://127.0.0.1:8080/api.php"),
            ("example.org/one/index.php", "https://example.org/one/api.php"),
            ("example.org/two", "https://example.org/two/api.php"),
        ] {
            assert!(find(wanted).unwrap().api_addresses().contains(&address.into()), "{wanted}");
        }
        let error = find("127.0.0.1:9").err().unwrap().to_string();
        assert!(error.contains("use one of en, de, 127.0.0.1:8080"), "{error}");
    }

    #[test]
    fn only_wikipedia_is_credited() {
        let credit = |wanted| find(wanted).unwrap().output("X", String::new()).credit;
        assert!(credit("de").unwrap().contains("CC BY-SA"));
        assert_eq!(credit("example.org"), None);
    }
}
