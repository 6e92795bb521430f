use anyhow::Result;
use serde_json::json;

use crate::app::App;
use crate::cli::output::{self, BOLD, DIM, Output, Styled, WARNING};
use crate::plugin::{Registered, Schema};
use crate::render::{TextTable, describe_grants, plugin_state};

pub fn list(app: &App, out: Output) -> Result<()> {
    let (mut all, mut table) =
        (Vec::new(), TextTable::new(["Plugin", "Version", "State", "Tools", "Description"]));
    for plugin in &app.registry.catalogue()?.plugins {
        let Registered { name, listing, enabled, .. } = plugin;
        let problem = plugin.verify().err().map(|error| format!("{error:#}"));
        let state = plugin_state(plugin, problem.is_none());
        table.push([name, &listing.version, state, &listing.tools.join(", "), &listing.description]);
        problem.iter().for_each(|problem| output::progress(Styled::new(&WARNING, problem)));
        all.push(json!({
            "name": name,
            "version": listing.version,
            "description": listing.description,
            "tools": listing.tools,
            "enabled": enabled,
            "bundled": plugin.is_bundled(),
            "problem": problem,
        }));
    }
    out.result(&all, || output::table(&table))
}

pub fn show(app: &App, name: &str, out: Output) -> Result<()> {
    let catalogue = app.registry.catalogue()?;
    let registered = catalogue.get(name)?;
    let plugin = registered.verify()?;
    let (manifest, tools) = (&plugin.manifest, plugin.tools().collect::<Vec<_>>());
    let mut value = json!(manifest);
    value["grants"] = json!(plugin.grants());
    value["enabled"] = json!(registered.enabled);
    value["digest"] = json!(plugin.pin.digest());
    value["tools"] = json!(tools);
    out.result(&value, || {
        let state = if registered.enabled { "" } else { " (disabled)" };
        output::line(Styled::new(&BOLD, &manifest.name).and(&DIM, &format!(" {}{state}", manifest.version)))?;
        output::say(&format!("{}\n", manifest.description))?;
        let mut fields = describe_grants(&plugin.grants());
        fields.extend(manifest.examples.iter().map(|example| ("Try", example.clone())));
        fields.push(("Digest", plugin.pin.digest().to_string()));
        output::line(output::fields(&fields))?;
        for tool in &tools {
            output::say("")?;
            output::line(
                Styled::new(&BOLD, &tool.name)
                    .and(&DIM, &format!(" {}", Schema::compile(&tool.parameters)?.outline())),
            )?;
            output::say(&tool.description)?;
        }
        Ok(())
    })
}
