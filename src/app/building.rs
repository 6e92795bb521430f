//! From an approval to an installed plugin.

use anyhow::{Context, Result, bail, ensure};

use super::approval::hold;
use super::policy::Policy;
use super::{App, Approval, Ask, Cancelled, Interface, NotInstalled};
use crate::agent::{Event, Events, Terms, close_open_calls};
use crate::build::compiler::{CompileError, Compiler, Profile};
use crate::build::{Brief, Failing, Installed, Pass, PassEnd, Workshop, confine};
use crate::plugin::{Package, Plugin, Sandbox, check_keys_stay};
use crate::record::{Entry, Proposal, ProposalState, Request, Source, Spend, Transcript};
use crate::store::{Conversation, Store};

impl App {
    /// Runs one coding pass, and gives the proposal as it then stands: installed, or pending with
    /// wider grants.
    pub(super) async fn build(
        &self,
        Approval(shown): Approval,
        mut asked_in: Option<&mut Conversation>,
        with: Ask<'_>,
    ) -> Result<Proposal> {
        let Ask { model, user, cancel, .. } = with;
        let spent_elsewhere = asked_in.as_ref().map(|it| it.transcript().tally().turn).unwrap_or_default();
        let terms = Terms { spent_elsewhere, ..with.terms };
        terms.allow(model, Spend::default())?;
        let store = self.store()?;
        let _lock = hold(&store, &shown)?;
        if self.was_installed(&shown)? {
            let settled = store
                .change_proposal(&shown, |it| (it.state, it.failure) = (ProposalState::Installed, None))?;
            user.emit(Event::Notice(&format!(
                "the last pass had installed {} already",
                shown.request.plugin
            )));
            discard_finished_work(&store, user);
            return Ok(settled);
        }
        let ready = cancel.run_until_cancelled(self.get_ready(&shown.request, user)).await;
        let (workshop, installed) = ready.ok_or(Cancelled)??;

        let mut record = self.store()?.start_build();
        // This spends the approval: the proposal will never again be as it was shown.
        let proposal = store.change_proposal(&shown, |it| {
            it.state = ProposalState::Building;
            it.passes.push(record.id().to_owned());
        })?;
        let failing = installed
            .as_ref()
            .zip(asked_in.as_deref().map(Conversation::transcript))
            .and_then(|(it, transcript)| failing_call(&store, &proposal, it, transcript));
        let (request, earlier_failure) = (&proposal.request, proposal.failure.as_deref());
        let brief = Brief { request, installed: installed.as_ref(), failing, earlier_failure };
        let (gate, folder) = (Policy { app: self, user }, store.staging_folder(&proposal));

        user.emit(Event::Building { proposal: &proposal, model: model.name() });
        let mut latest = proposal.clone();
        let running = async {
            let pass = Pass { workshop: &workshop, brief: &brief, model, terms, gate: &gate, events: user };
            match pass.run(&folder, &mut record).await? {
                PassEnd::NeedsGrant(amended) => Ok(Some(*amended)),
                PassEnd::Failed(report) => bail!("it failed validation twice: {}", report.problems()),
                PassEnd::Validated(package, report) => {
                    let is_accepted =
                        report.not_run().next().is_none() || user.accepts_untried(&request.plugin).await;
                    ensure!(is_accepted, "it could not be tried live: {}", report.problems());
                    self.unchanged_plugin(request)?;
                    latest = store.change_proposal(&proposal, |it| it.built = Some(package.pin.digest()))?;
                    self.install_built(&package, installed.as_ref(), user).map(|()| None)
                }
            }
        };
        let ended = cancel.run_until_cancelled(running).await.unwrap_or(Err(Cancelled.into()));
        close_open_calls(&mut record, user)?;
        let settled = store.change_proposal(&latest, |it| match &ended {
            Ok(None) => (it.state, it.failure) = (ProposalState::Installed, None),
            Ok(Some(amended)) => {
                it.baseline = Some(std::mem::replace(&mut it.request, amended.clone()));
                (it.state, it.failure) =
                    (ProposalState::Pending, Some("a request for wider grants".to_owned()));
            }
            Err(error) => (it.state, it.failure) = (ProposalState::Failed, Some(format!("{error:#}"))),
        })?;
        record.sync()?;
        if let Some(conversation) = &mut asked_in {
            conversation.append(Entry::Built(record.transcript().tally().conversation))?;
        }
        with.report_spend(asked_in.map_or(record.transcript(), |conversation| conversation.transcript()));
        match ended {
            Ok(None) => {
                discard_finished_work(&store, user);
                Ok(settled)
            }
            Ok(Some(_)) => Ok(settled),
            Err(error) if error.is::<Cancelled>() => Err(error),
            Err(error) => {
                let (plugin, cause) = (request.plugin.clone(), format!("{error:#}"));
                let is_bundled = self.registry.catalogue()?.find(&plugin).is_some_and(|it| it.is_bundled());
                bail!(NotInstalled {
                    plugin,
                    proposal: settled.id,
                    cause,
                    folder: (!is_bundled).then_some(folder)
                })
            }
        }
    }

    /// Whether its last pass got as far as the install, and was killed before it could say so.
    fn was_installed(&self, proposal: &Proposal) -> Result<bool> {
        let catalogue = self.registry.catalogue()?;
        let found = catalogue.find(&proposal.request.plugin);
        Ok(proposal.state == ProposalState::Building
            && found.is_some_and(|it| proposal.built == Some(it.listing.pin.digest())))
    }

    /// Finds everything that would stop a pass, before any tokens are spent on it.
    async fn get_ready(
        &self,
        request: &Request,
        user: &dyn Interface,
    ) -> Result<(Workshop<'_>, Option<Installed>)> {
        let (name, limits) = (&request.plugin, self.config.limits);
        let installed = match self.unchanged_plugin(request)? {
            Some(plugin) => Some(Installed { source: plugin.source()?, plugin }),
            None => None,
        };
        let compiler = self.compiler(user).await?;
        confine::prove(&limits).await?;
        if let Some(Installed { plugin, source }) = &installed {
            check_keys_stay(&plugin.manifest.grants, &request.grants)?;
            let compiles = match source.get("src/lib.rs") {
                None => false,
                Some(_) => match compiler.compile(source, Profile::Quick).await {
                    Err(CompileError::Unavailable(error)) => return Err(error),
                    compiled => compiled.is_ok(),
                },
            };
            ensure!(
                compiles,
                "{name} is not written in Rust with the SDK alone, so only its author can edit it"
            );
        }
        for grant in request.grants.needed_keys() {
            if self.secrets.get(name, grant)?.is_none() {
                let key = user.provide_key(name, grant).await.with_context(|| {
                    let signup = grant
                        .signup_url
                        .as_ref()
                        .map(|url| format!("get one at {url}, "))
                        .unwrap_or_default();
                    format!(
                        "{name} needs a key; {signup}run `alala secret set {name} {}` and approve again",
                        grant.name
                    )
                })?;
                self.secrets.set(name, grant, &key)?;
            }
        }
        let Self { broker, registry, secrets, .. } = self;
        let (sandbox, quick_sandbox) = (self.sandbox()?, Sandbox::quick(limits)?);
        Ok((Workshop { compiler, sandbox, quick_sandbox, broker, registry, secrets, limits }, installed))
    }

    /// The plugin that a request edits. Building over any other version than the one it was proposed
    /// for would undo the changes since, and could bring back grants that have been given up.
    fn unchanged_plugin(&self, request: &Request) -> Result<Option<Plugin>> {
        let name = &request.plugin;
        match (self.registry.catalogue()?.find(name), &request.replaces) {
            (None, None) => Ok(None),
            (Some(found), Some(replaced)) if found.as_replaced() == *replaced => found.open().map(Some),
            (Some(_), Some(_)) => bail!("{name} has changed since this edit was proposed; ask again"),
            (Some(_), None) => bail!("{name} has been installed since it was proposed; ask again"),
            (None, Some(_)) => bail!("{name} has been removed since this edit was proposed; ask again"),
        }
    }

    pub(super) async fn compiler(&self, events: &dyn Events) -> Result<Compiler> {
        Compiler::prepare(&self.folders, self.config.limits, &|line| events.emit(Event::Stage(line))).await
    }

    fn install_built(
        &self,
        package: &Package,
        replaced: Option<&Installed>,
        user: &dyn Interface,
    ) -> Result<()> {
        self.registry.install(package)?;
        let diff = replaced.map(|old| old.source.diff(&package.source)).unwrap_or_default();
        user.emit(Event::Installed {
            plugin: &package.manifest.name,
            tools: &package.listing().tools,
            diff: &diff,
        });
        if let Err(error) = self.registry.catalogue()?.get(&package.manifest.name)?.check_is_enabled() {
            user.emit(Event::Notice(&error.to_string()));
        }
        Ok(())
    }
}

/// The plugin is installed by now, so what cannot be deleted is no failure.
fn discard_finished_work(store: &Store, user: &dyn Interface) {
    if let Err(error) = store.discard_finished_work() {
        user.emit(Event::Notice(&format!("{error:#}")));
    }
}

/// The source that the proposal names, or else the plugin's last failed call. Another plugin's
/// data is never handed over.
fn failing_call(
    store: &Store,
    proposal: &Proposal,
    installed: &Installed,
    transcript: &Transcript,
) -> Option<Failing> {
    let is_its_own = |source: &&Source| installed.plugin.short_name(&source.tool).is_some();
    let named =
        proposal.request.failing_source.and_then(|number| transcript.source(number)).filter(is_its_own);
    let mut attempts = transcript.entries().iter().rev().filter_map(|entry| match entry {
        Entry::Attempt(source) => Some(&**source),
        _ => None,
    });
    let source = named.or_else(|| attempts.find(is_its_own))?.clone();
    let replies = store.replies(proposal.conversation.as_ref()?);
    let reply = source.exchanges.last().and_then(|exchange| replies.get(exchange.sha256).ok());
    Some(Failing { source, reply })
}
