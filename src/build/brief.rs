//! All that Build is told: the proposal and, for an edit, the source and the failing call. It never
//! sees the conversation.

use std::fmt::Write;

use anyhow::Result;

use super::Staged;
use super::web_tools::both_ends;
use crate::plugin::{Manifest, Plugin, Snapshot};
use crate::record::{Request, Source};
use crate::render::describe_grants;

const SHOWN_REPLY: usize = 4000;

pub struct Brief<'a> {
    pub request: &'a Request,
    /// For an edit.
    pub installed: Option<&'a Installed>,
    pub failing: Option<Failing>,
    /// Why the last pass on this proposal installed nothing.
    pub earlier_failure: Option<&'a str>,
}

pub struct Installed {
    pub plugin: Plugin,
    pub source: Snapshot,
}

/// A call that failed or came out wrong, with the last reply that it got.
pub struct Failing {
    pub source: Source,
    pub reply: Option<Vec<u8>>,
}

impl Brief<'_> {
    /// What the staged folder starts with.
    pub(super) fn first_files(&self) -> Result<Snapshot> {
        if let Some(installed) = self.installed {
            return Ok(installed.source.clone());
        }
        let manifest = Manifest {
            name: self.request.plugin.clone(),
            version: "0.1.0".to_owned(),
            description: format!("{:.300}", self.request.capability),
            examples: Vec::new(),
            requests_per_minute: None,
            requests_per_hour: Default::default(),
            cache_seconds: 600,
            grants: self.request.grants.clone(),
        };
        let mut files = Snapshot::default();
        files.insert("plugin.toml", toml::to_string(&manifest)?.as_bytes())?;
        Ok(files)
    }

    /// Puts grants that were approved since the folder was staged into its manifest.
    pub(super) fn update_grants(&self, staged: &Staged) -> Result<()> {
        let Ok(mut manifest) = staged.read("plugin.toml").and_then(|bytes| Manifest::parse(&bytes)) else {
            return Ok(());
        };
        let approved = &self.request.grants;
        if !(approved.covers(&manifest.grants) && manifest.grants.covers(approved)) {
            let placed = std::mem::replace(&mut manifest.grants, approved.clone()).secrets;
            // An earlier pass may have learnt where the API wants its key.
            for key in &mut manifest.grants.secrets {
                if let Some(learnt) = placed.iter().find(|it| key.covers(it) && it.covers(key)) {
                    *key = learnt.clone();
                }
            }
            staged.write("plugin.toml", toml::to_string(&manifest)?.as_bytes())?;
        }
        Ok(())
    }

    pub(super) fn message(&self, staged: &Staged, room: usize) -> Result<String> {
        let Request { plugin, capability, reason, docs_urls, grants, .. } = self.request;
        let mut text = match self.installed {
            None => format!("Create the plugin {plugin}.\n"),
            Some(_) => format!(
                "Edit the plugin {plugin}. Make the smallest change that does this, add a case that shows it, and raise the version.\n"
            ),
        };
        writeln!(text, "\nCapability: {capability}\nReason: {reason}")?;
        docs_urls.iter().try_for_each(|url| writeln!(text, "Documentation: {url}"))?;
        describe_grants(grants).iter().try_for_each(|(label, grant)| writeln!(text, "{label}: {grant}"))?;
        if !grants.secrets.is_empty() {
            writeln!(
                text,
                "If the API wants a key elsewhere, change its `header` and `prefix`, or `query`, in plugin.toml. \
                 For a name that is not plainly for keys, such as `key` or `token`, call request_grant."
            )?;
        }
        if let Some(Failing { source, reply }) = &self.failing {
            writeln!(
                text,
                "\nThe call that went wrong: {} {}\nIt gave: {:.1000}",
                source.tool, source.arguments, source.output.text
            )?;
            source
                .exchanges
                .iter()
                .rev()
                .take(5)
                .rev()
                .try_for_each(|it| writeln!(text, "{} {} answered {}", it.method, it.url, it.status))?;
            if let Some(reply) = reply {
                writeln!(
                    text,
                    "The last reply:\n{}",
                    both_ends(&String::from_utf8_lossy(reply), SHOWN_REPLY)
                )?;
            }
        }
        if let Some(failure) = self.earlier_failure {
            writeln!(text, "\nAn earlier pass left its work in the folder. It ended with:\n{failure:.3000}")?;
        }
        let paths = staged.paths()?;
        writeln!(text, "\nThe folder has: {}", paths.join(", "))?;
        for path in paths.iter().filter(|path| *path == "plugin.toml" || path.starts_with("src/")) {
            if let Some(bytes) = staged.read(path).ok().filter(|bytes| text.len() + bytes.len() <= room) {
                writeln!(text, "\n{path}:\n```\n{}\n```", String::from_utf8_lossy(&bytes).trim_end())?;
            }
        }
        Ok(text)
    }
}
