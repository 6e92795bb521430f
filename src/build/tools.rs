use alala_types::ToolDescription;
use anyhow::{Result, bail, ensure};
use async_trait::async_trait;
use serde_json::{Value, from_value};

use super::file_tools::{Edit, Read, Search, WriteFile};
use super::validation::Validator;
use super::web_tools::{Documents, Probe, ReadDocs};
use super::{confine, tool_list};
use crate::agent::{Done, Toolbox};
use crate::net::Access;
use crate::plugin::{Draft, Manifest};
use crate::record::Request;
use crate::store::Conversation;

pub(super) struct Tools<'a> {
    validator: &'a Validator<'a>,
    offered: Vec<ToolDescription>,
    page_size: usize,
    documents: Documents,
    /// What `request_grant` asked for.
    pub amended: Option<Request>,
}

impl<'a> Tools<'a> {
    pub fn new(validator: &'a Validator<'a>, page_size: usize) -> Self {
        Self { validator, offered: tool_list::tools(), page_size, documents: Documents::new(), amended: None }
    }

    /// The approved grants, with keys placed where the staged manifest has them if that is allowed.
    fn access(&self) -> Access {
        let Validator { brief, staged, .. } = self.validator;
        let mut access = Access {
            plugin: brief.request.plugin.clone(),
            grants: brief.request.grants.clone(),
            ..Access::default()
        };
        let manifest = staged.read("plugin.toml").and_then(|bytes| Manifest::parse(&bytes));
        if let Some(manifest) =
            manifest.ok().filter(|it| it.check().is_ok() && access.grants.covers(&it.grants))
        {
            access.grants.secrets = manifest.grants.secrets;
            access.requests_per_minute = manifest.requests_per_minute;
            access.requests_per_hour = manifest.requests_per_hour;
        }
        access
    }

    async fn check(&self) -> Result<String> {
        let report = self.validator.quickly().await?;
        if report.has_failed() {
            return Ok(report.problems());
        }
        let passed: Vec<_> = report.passes().map(|check| check.gate.as_str()).collect();
        Ok(format!("{}: {}.\nLive calls come after your final reply.", report.summary(), passed.join(", ")))
    }

    async fn shell(&self, command: &str) -> Result<String> {
        let finished =
            confine::shell(command, self.validator.staged.path(), &self.validator.workshop.limits).await?;
        match (finished.stopped, finished.status) {
            (Some(limit), _) => bail!("stopped: {limit}\n{}", finished.output),
            (None, Some(status)) => Ok(format!("Exit status {status}\n{}", finished.output)),
            (None, None) => bail!("ended by a signal\n{}", finished.output),
        }
    }

    fn request_grant(&mut self, draft: Draft) -> Result<Done> {
        let approved = self.validator.brief.request;
        let amended =
            Draft { capability: String::new(), failing_source: None, ..draft }.widen(approved.clone())?;
        ensure!(
            amended.grants != approved.grants || amended.docs_urls != approved.docs_urls,
            "all of that is approved already, so go on"
        );
        self.amended = Some(amended);
        Ok(Done { ends_run: true, ..Done::text("The user will decide.") })
    }
}

#[async_trait]
impl Toolbox for Tools<'_> {
    fn offered(&self) -> &[ToolDescription] {
        &self.offered
    }

    async fn run(&mut self, tool: &str, arguments: Value, _: &mut Conversation) -> Result<Done> {
        let Validator { workshop, brief, staged, transport } = *self.validator;
        let text = match tool {
            "read" => from_value::<Read>(arguments)?.run(staged, self.page_size)?,
            "write" => from_value::<WriteFile>(arguments)?.run(staged)?,
            "edit" => from_value::<Edit>(arguments)?.run(staged)?,
            "search" => from_value::<Search>(arguments)?.run(staged)?,
            "shell" => self.shell(arguments["command"].as_str().unwrap_or_default()).await?,
            "read_docs" => {
                let (call, access) = (from_value::<ReadDocs>(arguments)?, self.access());
                call.run(
                    &**transport,
                    access,
                    &brief.request.docs_urls,
                    &mut self.documents,
                    self.page_size,
                    &workshop.limits,
                )
                .await?
            }
            "probe" => {
                from_value::<Probe>(arguments)?
                    .run(&**transport, &self.access(), staged, self.page_size / 3)
                    .await?
            }
            "check" => self.check().await?,
            "request_grant" => return self.request_grant(from_value(arguments)?),
            _ => bail!("unknown tool"),
        };
        Ok(Done { changed_state: matches!(tool, "write" | "edit" | "shell"), ..Done::text(text) })
    }
}
