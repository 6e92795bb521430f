//! `read_docs` and `probe`: Build's only ways out, both through the broker.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url};

use super::Staged;
use super::paging::page;
use super::readable::readable;
use super::staged::LARGEST_FILE;
use crate::config::Limits;
use crate::net::{Access, NetError, Request, Response};
use crate::plugin::Transport;
use crate::record::{Grants, Method, OriginGrant};

#[derive(Deserialize)]
pub(super) struct ReadDocs {
    url: String,
    page: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Probe {
    url: String,
    #[serde(default)]
    method: Method,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    body: String,
    save_as: Option<String>,
}

/// Readable text by URL, so that turning a page fetches nothing.
pub(super) type Documents = HashMap<String, String>;

impl ReadDocs {
    pub async fn run(
        self,
        transport: &dyn Transport,
        mut access: Access,
        approved: &[Url],
        documents: &mut Documents,
        page_size: usize,
        limits: &Limits,
    ) -> Result<String> {
        if !documents.contains_key(&self.url) {
            access.grants.origins.extend(approved.iter().map(page_grant).collect::<Result<Vec<_>>>()?);
            let request = Request { url: self.url.clone(), ..Request::default() };
            let response = send(transport, &access, request).await?;
            let (status, is_html) = (response.status, content_type(&response).contains("html"));
            let text =
                readable(response.body, is_html, self.url.parse().ok(), limits.call_cpu_seconds).await?;
            ensure!((200..300).contains(&status), "the server answered {status}: {text:.300}");
            documents.insert(self.url.clone(), text);
        }
        let text = &documents[&self.url];
        page(&format!("{} words", text.split_whitespace().count()), text, self.page, page_size)
    }
}

/// A documentation URL grants that page and those under it.
fn page_grant(url: &Url) -> Result<OriginGrant> {
    Ok(OriginGrant { url: url[..Position::AfterPath].parse()?, methods: Method::only_get() })
}

impl Probe {
    pub async fn run(
        self,
        transport: &dyn Transport,
        access: &Access,
        staged: &Staged,
        shown: usize,
    ) -> Result<String> {
        let Self { url, method, headers, body, save_as } = self;
        let request =
            Request { method, url: url.clone(), headers: headers.into_iter().collect(), body: body.into() };
        let response = send(transport, access, request).await?;
        let mut out =
            format!("{} {}, {} bytes\n", response.status, content_type(&response), response.body.len());
        let telling = |name: &str| {
            ["link", "page", "total", "count", "next", "limit", "authenticate"]
                .iter()
                .any(|it| name.contains(it))
        };
        let headers: BTreeMap<_, _> =
            response.headers.iter().filter(|(name, _)| telling(name)).cloned().collect();
        out.extend(headers.iter().take(12).map(|(name, value)| format!("{name}: {value:.300}\n")));

        if let Some(name) = save_as {
            ensure!(
                response.body.len() <= LARGEST_FILE,
                "{out}That is too large for a fixture; ask for fewer rows"
            );
            let file =
                format!("fixtures/{}", name.trim_start_matches("tests/").trim_start_matches("fixtures/"));
            let path = format!("tests/{file}");
            let saved =
                if staged.paths()?.contains(&path) { format!("Overwrote {path}") } else { "Saved".into() };
            staged.write(&path, &response.body)?;
            let mut recording = json!({"url": url, "file": file});
            let extras = [
                (method != Method::Get).then(|| ("method", json!(method))),
                (response.status != 200).then(|| ("status", json!(response.status))),
                headers.contains_key("link").then(|| ("headers", json!({"link": headers["link"]}))),
            ];
            extras.into_iter().flatten().for_each(|(key, value)| recording[key] = value);
            out += &format!("{saved}. A case replays it with \"http\": [{recording}]\n");
        }
        // Indented JSON would spend most of the room on spaces.
        let compact = serde_json::from_slice::<Value>(&response.body).map(|json| json.to_string());
        let text = compact.unwrap_or_else(|_| String::from_utf8_lossy(&response.body).into_owned());
        Ok(out + &both_ends(&text, shown))
    }
}

/// Paging fields are as often at the end of a reply as at its start.
pub(super) fn both_ends(text: &str, size: usize) -> String {
    if text.len() <= size {
        return text.to_owned();
    }
    let (start, end) =
        (text.floor_char_boundary(size / 4 * 3), text.ceil_char_boundary(text.len() - size / 4));
    format!("{}\n… ({} bytes cut) …\n{}", &text[..start], end - start, &text[end..])
}

async fn send(transport: &dyn Transport, access: &Access, request: Request) -> Result<Response> {
    transport.send(access, request).await.map(|(response, _)| response).map_err(|error| {
        match error.downcast_ref() {
            Some(refusal) if NetError::is_not_granted(refusal) => {
                anyhow::anyhow!(
                    "that request, or where it redirects to, is not approved ({refusal}). {}",
                    approved(&access.grants)
                )
            }
            _ => error,
        }
    })
}

fn approved(grants: &Grants) -> String {
    let origins: Vec<_> = grants.origins.iter().map(|grant| grant.url.to_string()).collect();
    format!("Approved: {}. If the plugin needs more, call request_grant", origins.join(", "))
}

fn content_type(response: &Response) -> &str {
    response.headers.iter().find(|(name, _)| name == "content-type").map_or("", |(_, value)| value)
}
