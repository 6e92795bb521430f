use url::Url;

use crate::net::{Reach, reach};
use crate::plugin::Registered;
use crate::plugin::same_name;
use crate::record::{Grants, OriginGrant, Proposal};

/// Each grant as a label and its plain meaning, for someone who must decide on it.
pub fn describe_grants(grants: &Grants) -> Vec<(&'static str, String)> {
    describe_changes(grants, grants)
}

/// What a proposal asks for, with anything beyond its baseline marked as new.
pub fn describe_proposal(Proposal { request, baseline, .. }: &Proposal) -> Vec<(&'static str, String)> {
    let known = baseline.as_ref().unwrap_or(request);
    let docs = request
        .docs_urls
        .iter()
        .map(|url| (if known.docs_urls.contains(url) { "Docs" } else { "NEW docs" }, describe_url(url)));
    let words = [("Capability", request.capability.clone()), ("Reason", request.reason.clone())];
    let kept = request.replaces.iter().flat_map(|it| describe_kept(&it.added_origins));
    let caution = request.grants.can_change_things().then(|| {
        ("Caution", "these methods can change data, and Build sends them for real as it tests".to_owned())
    });
    let grants = describe_changes(&request.grants, &known.grants);
    words.into_iter().chain(docs).chain(grants).chain(kept).chain(caution).collect()
}

/// One word. `is_sound` is whether it passed [`Registered::verify`].
pub fn plugin_state(plugin: &Registered, is_sound: bool) -> &'static str {
    match (is_sound, plugin.enabled, plugin.is_bundled()) {
        (false, ..) => "broken",
        (true, false, _) => "disabled",
        (true, true, true) => "bundled",
        (true, true, false) => "installed",
    }
}

/// The origins that the user added to a plugin, which whatever replaces it gets too.
pub fn describe_kept(added: &[OriginGrant]) -> impl Iterator<Item = (&'static str, String)> {
    added.iter().map(|grant| ("Origin", format!("{}, which you added", describe_origin(grant))))
}

pub fn describe_changes(grants: &Grants, known: &Grants) -> Vec<(&'static str, String)> {
    let files = grants.files.then(|| {
        (if known.files { "Files" } else { "NEW files" }, "reads the files that you attach".to_owned())
    });
    let label = if known.urls { "URLs" } else { "NEW URLs" };
    let urls = grants.urls.then(|| (label, "fetches an address only when you type or allow it".to_owned()));
    let origins = grants.origins.iter().map(|grant| {
        let label = if known.origins.iter().any(|held| held.covers(grant)) { "Origin" } else { "NEW origin" };
        (label, describe_origin(grant))
    });
    let secrets = grants.secrets.iter().map(|secret| {
        let label = if known.secrets.iter().any(|held| held.covers(secret)) { "Key" } else { "NEW key" };
        let place = match (&secret.header, &secret.query) {
            (Some(header), _) => format!("the {header} header"),
            (None, query) => format!("the {} parameter", query.as_deref().unwrap_or_default()),
        };
        let moved = known
            .secrets
            .iter()
            .find(|held| same_name(&held.name, &secret.name) && !held.origin.same_host(&secret.origin));
        let moved = moved.map(|held| format!(" (MOVED from {})", held.origin)).unwrap_or_default();
        (label, format!("{}, sent only to {}{moved}, in {place}", secret.name, secret.origin))
    });
    let all: Vec<_> = files.into_iter().chain(urls).chain(origins).chain(secrets).collect();
    if all.is_empty() { vec![("Grants", "none".to_owned())] } else { all }
}

fn describe_origin(grant: &OriginGrant) -> String {
    let methods: Vec<_> = grant.methods.iter().map(|method| method.as_str()).collect();
    format!("{} {}{}", methods.join(", "), grant.url, reach_label(grant.url.url()))
}

fn describe_url(url: &Url) -> String {
    format!("{url}{}", reach_label(url))
}

fn reach_label(url: &Url) -> &'static str {
    match reach(url) {
        Reach::Public => "",
        Reach::ThisMachine => " (on THIS MACHINE)",
        Reach::LocalNetwork => " (on your LOCAL NETWORK)",
        Reach::Forbidden => " (never reachable)",
    }
}
