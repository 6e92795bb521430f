//! A plugin's tests, which are data: arguments, exchanges to replay, and what to expect. The host
//! runs them on the compiled component, so they work for any language.

mod expectation;
mod record;
mod replay;

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use alala_types::Output;
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::expectation::Expectation;
pub use self::record::Recorded;
use self::replay::{Recording, Replay};
use super::{Attachments, Call, Package, Schema, Snapshot, Transport, resolve_card};
use crate::config::decode_text;
use crate::net::Access;
use crate::record::StoredTable;
use crate::store::Tables;

/// One file in `tests/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub tool: String,
    #[serde(default = "no_arguments")]
    pub arguments: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    http: Vec<Recording>,
    /// Attached files, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, String>,
    /// What the plugin's clock says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    now: Option<Timestamp>,
    #[serde(default)]
    expect: Expectation,
}

fn no_arguments() -> Value {
    Value::Object(Default::default())
}

/// How a case's call ended.
enum Outcome {
    Answered(Box<Answer>),
    Failed(String),
}

struct Answer {
    output: Output,
    stored: Vec<StoredTable>,
    tables: Tables,
}

#[derive(Debug, Serialize)]
pub struct CaseReport {
    pub file: String,
    /// None if it passed.
    pub failure: Option<String>,
}

impl Case {
    /// Each case with its file's path.
    pub fn all(source: &Snapshot) -> impl Iterator<Item = (&str, Result<Self>)> {
        let is_case = |path: &str| {
            path.starts_with("tests/") && path.ends_with(".json") && path.matches('/').count() == 1
        };
        let parse = |bytes| serde_json::from_str(&decode_text(bytes)).context("not a test case");
        source.files().filter(move |(path, _)| is_case(path)).map(move |(path, bytes)| (path, parse(bytes)))
    }

    pub fn expects_success(&self) -> bool {
        self.expect.error.is_none()
    }

    pub fn fetches(&self) -> bool {
        !self.http.is_empty()
    }

    async fn run(&self, package: &Package) -> Result<()> {
        self.expect.check_is_not_empty()?;
        let replay = Arc::new(Replay::new(&self.http, &package.source)?);
        let (outcome, log) = self.call(package, replay.clone()).await?;
        let checked = match outcome {
            Outcome::Answered(mut answer) => {
                let card = resolve_card(&answer.output, &answer.stored, &mut answer.tables).map(drop);
                self.expect.check_success(*answer).and(card)
            }
            Outcome::Failed(message) => self.expect.check_failure(&message),
        };
        replay.check_nothing_was_missing().and(checked).map_err(|error| match &log[..] {
            [] => error,
            log => anyhow::anyhow!("{error:#}\nIts log:\n{:.2000}", log.join("\n")),
        })
    }

    /// Gives the plugin's log too.
    async fn call(&self, package: &Package, transport: Arc<dyn Transport>) -> Result<(Outcome, Vec<String>)> {
        let tool = package.tool(&self.tool)?;
        let arguments = match Schema::compile(&tool.parameters)?.check(self.arguments.clone()) {
            Ok(arguments) => arguments,
            Err(error) => return Ok((Outcome::Failed(error.to_string()), Vec::new())),
        };
        let (_folder, attachments) = self.attach()?;
        let mut tables = Tables::temporary();
        let call = Call {
            access: Arc::new(Access { fresh: true, ..package.manifest.access() }),
            transport: Some(transport),
            attachments: Arc::new(attachments),
            tables: tables.sink(1),
            now: Some(self.now.unwrap_or(Timestamp::constant(1_767_225_600, 0))),
        };
        let (result, record) = package.guest.call(&tool.name, &arguments, call).await;
        let outcome = match result {
            Ok(output) => {
                let stored = tables.keep(record.tables).await?;
                Outcome::Answered(Box::new(Answer { output, stored, tables }))
            }
            Err(error) => Outcome::Failed(error.to_string()),
        };
        Ok((outcome, record.log))
    }

    /// Its files, in a folder that lasts as long as the first value.
    pub fn attach(&self) -> Result<(Option<tempfile::TempDir>, Attachments)> {
        if self.files.is_empty() {
            return Ok((None, Attachments::default()));
        }
        let folder = tempfile::tempdir()?;
        for (name, text) in &self.files {
            ensure!(!name.contains('/') && !name.starts_with('.'), "{name:?} must be a plain file name");
            fs::write(folder.path().join(name), text)?;
        }
        let attachments = Attachments::new(self.files.keys().map(|name| folder.path().join(name)), None);
        Ok((Some(folder), attachments))
    }
}

pub async fn run_cases(package: &Package) -> Vec<CaseReport> {
    let mut reports = Vec::new();
    for (file, case) in Case::all(&package.source).collect::<Vec<_>>() {
        let outcome = async { case?.run(package).await }.await;
        reports.push(CaseReport {
            file: file.to_owned(),
            failure: outcome.err().map(|error| format!("{error:#}")),
        });
    }
    reports
}
