//! One model at one provider, and one attempt to ask it.

use super::failure::{Cause, Failure};
use super::history::{self, Turn};
use super::provider::Provider;
use super::spec::Spec;
use super::thinking::Dial;
use super::tools::{ToolCache, Tools};
use super::transport::Transport;
use super::wire::{self, Prompt, Wire};
use super::{Controls, Progress, Request, Sink, warnings};
use crate::config::Config;
use crate::record::{Reply, Speaker};

pub struct Upstream {
    /// As `provider/model`.
    pub name: String,
    pub speaker: Speaker,
    pub provider: Provider,
    pub spec: Spec,
    wire: &'static dyn Wire,
    transport: Transport,
    tools: ToolCache,
}

impl Upstream {
    pub fn new(
        provider: Provider,
        id: &str,
        served_window: Option<u32>,
        config: &Config,
    ) -> anyhow::Result<Self> {
        let wire = wire::of(provider.protocol);
        let speaker =
            Speaker { protocol: wire.name().into(), provider: provider.name.clone(), model: id.into() };
        Ok(Self {
            name: speaker.name(),
            speaker,
            spec: Spec::of(&provider, id, served_window, config),
            wire,
            transport: Transport::new(&provider.base_url, &config.limits)?,
            tools: ToolCache::default(),
            provider,
        })
    }

    pub fn window(&self) -> u32 {
        self.spec.window.unwrap_or(self.provider.preset.assumed_window)
    }

    pub fn supports(&self, controls: Controls<'_>) -> bool {
        self.wire.lacks(&self.provider, controls).is_none()
    }

    pub async fn attempt(
        &self,
        request: Request<'_>,
        correction: Option<&str>,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, Failure> {
        if let Some(parameter) = self.wire.lacks(&self.provider, request.controls) {
            return Err(Failure::new(Cause::Unsupported(parameter), ""));
        }
        if request.controls.must_think && !Dial::of(self.provider.preset, &self.speaker.model).may_think() {
            return Err(Failure::new(Cause::Unsupported("reasoning_effort"), ""));
        }
        let mut turns =
            history::repair(request.messages, &self.speaker, self.provider.preset.quirks.call_ids);
        turns.extend(correction.map(|text| Turn::User { preface: "", text }));
        match self.send(request, &turns, progress).await {
            Err(Failure { cause: Cause::StaleReasoning, .. }) => {
                let warning =
                    format!("{} refused its earlier reasoning, so it is asked without it", self.name);
                progress(Progress::Warning(&warning));
                history::forget_reasoning(&mut turns);
                self.send(request, &turns, progress).await
            }
            outcome => outcome,
        }
    }

    async fn send(
        &self,
        request: Request<'_>,
        turns: &[Turn<'_>],
        progress: &mut Sink<'_>,
    ) -> Result<Reply, Failure> {
        let tools = if request.controls.verbatim_schemas {
            Tools::verbatim(request.tools.to_vec()).into()
        } else {
            self.tools.simplified(request.tools)
        };
        let bytes = request.system.len() + tools.bytes + turns.iter().map(Turn::bytes).sum::<usize>();
        let prompt = Prompt {
            model: &self.speaker.model,
            system: request.system,
            tools: &tools.descriptions,
            turns,
            max_output: self.output_cap(request.max_output, bytes),
            conversation: request.conversation,
            thinking: request.thinking,
            controls: request.controls,
            bytes,
        };
        let http = self.wire.request(self.transport.client(), &self.provider, &prompt);
        let mut decoder = self.wire.decoder(&prompt);
        self.transport.stream(http, &mut *decoder, progress).await?;
        let mut reply = decoder.finish(self.speaker.clone())?;
        reply.usage.cost = reply.usage.cost.or_else(|| self.spec.price?.of(reply.usage));
        if let Some(warning) = warnings::about(&reply, &prompt) {
            progress(Progress::Warning(&format!("{} {warning}", self.name)));
        }
        Ok(reply)
    }

    /// Some servers refuse a request whose input and output cap together pass the window.
    fn output_cap(&self, wanted: u32, prompt_bytes: usize) -> u32 {
        // Three bytes a token overstates prose, so some room is always left for the server to judge.
        let input = u32::try_from(prompt_bytes / 3).unwrap_or(u32::MAX);
        let room = self.spec.window.map(|window| window.saturating_sub(input).max(window / 16));
        [room, self.spec.output_limit].into_iter().flatten().fold(wanted, u32::min).max(1)
    }
}
