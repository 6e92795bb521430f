use std::path::Path;

use anyhow::{Result, bail};
use serde_json::json;

use super::progress;
use crate::app::App;
use crate::cli::output::{self, BOLD, Output, Styled, WARNING};
use crate::cli::prompt;
use crate::render::{describe_changes, describe_grants, describe_kept};

pub async fn install(app: &App, place: &Path, yes: bool, out: Output) -> Result<()> {
    let package = app.open_for_install(place, &progress()).await?;
    app.check_installable(&package).await?;
    let (manifest, tools) = (&package.manifest, package.listing().tools);
    let name = &manifest.name;

    let mut fields = vec![("About", manifest.description.clone()), ("Tools", tools.join(", "))];
    match app.registry.catalogue()?.find(name) {
        Some(old) => {
            // What a damaged plugin held is unknown, so everything counts as new.
            let held = old.open().map(|old| old.grants()).unwrap_or_default();
            fields.push(("Replaces", format!("version {}", old.listing.version)));
            fields.extend(describe_changes(&manifest.grants, &held));
            if !manifest.grants.files {
                fields.extend(describe_kept(&old.as_replaced().added_origins));
            }
        }
        None => fields.extend(describe_grants(&manifest.grants)),
    }
    output::progress(Styled::new(&BOLD, &format!("{name} {}", manifest.version)));
    output::progress(output::fields(&fields));
    match if yes { Some(true) } else { prompt::confirm("Install it with these grants?").await } {
        Some(true) => app.registry.install(&package)?,
        Some(false) => bail!("nothing was installed"),
        None => bail!("there is no terminal to ask on; pass --yes to accept these grants"),
    }
    if let Err(error) = app.registry.catalogue()?.get(name)?.check_is_enabled() {
        output::progress(Styled::new(&WARNING, &error.to_string()));
    }
    for grant in manifest.grants.needed_keys() {
        if app.secrets.get(name, grant)?.is_none() {
            output::progress(Styled::new(
                &WARNING,
                &format!("It needs a key: run `alala secret set {name} {}`", grant.name),
            ));
        }
    }
    out.result(&json!({"installed": name, "tools": tools}), || output::say(&format!("Installed {name}.")))
}
