//! A failure in words for the user.

use std::time::Duration;

use super::controls::Parameter;
use super::failure::{Cause, Failure};
use super::transport::MAX_STREAM_MIB;
use super::upstream::Upstream;

/// A request that failed for good. Its message names the cause and the remedy, and holds no key.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    message: String,
    pub fault: Fault,
    /// How long the provider asked to be left alone.
    pub delay: Option<Duration>,
    /// The size in tokens of a window that was passed, if the provider gave it.
    pub window: Option<u32>,
}

/// What a caller can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Unsupported(Parameter),
    Overflow,
    Refused,
    UnknownModel,
    Quota,
    RateLimited,
    Busy,
    TimedOut,
    /// The provider, the way to it or its key.
    Broken,
}

impl From<&Failure> for Fault {
    fn from(failure: &Failure) -> Self {
        match failure.cause {
            Cause::Unsupported(parameter) => Self::Unsupported(parameter),
            Cause::Overflow => Self::Overflow,
            Cause::Refused | Cause::NoTools | Cause::StaleReasoning => Self::Refused,
            Cause::UnknownModel => Self::UnknownModel,
            Cause::Quota => Self::Quota,
            Cause::Busy if failure.status == Some(429) => Self::RateLimited,
            Cause::Busy => Self::Busy,
            Cause::Silent | Cause::Stalled => Self::TimedOut,
            _ => Self::Broken,
        }
    }
}

impl ModelError {
    pub(super) fn new(model: &Upstream, failure: &Failure, attempts: u32) -> Self {
        let tries = if attempts > 1 { format!(", after {attempts} attempts") } else { String::new() };
        let message = format!("{}{tries}; {}", describe(model, failure), remedy(model, failure));
        let window = (failure.cause == Cause::Overflow).then(|| failure.window()).flatten();
        Self { message, fault: failure.into(), delay: failure.delay, window }
    }

    /// For a model whose every upstream has failed.
    pub(super) fn of_all(name: &str, errors: &mut Vec<Self>) -> Self {
        if errors.len() == 1 {
            return errors.remove(0);
        }
        let each: String = errors.iter().map(|error| format!("\n- {error}")).collect();
        Self { message: format!("every model of {name} failed:{each}"), ..errors.remove(0) }
    }

    /// Whether a shorter conversation could succeed.
    pub fn is_overflow(&self) -> bool {
        self.fault == Fault::Overflow
    }
}

pub fn describe(model: &Upstream, failure: &Failure) -> String {
    let (name, provider, url) = (&model.name, &model.provider.name, &model.provider.base_url);
    let what = match failure.cause {
        Cause::Unreachable => format!("cannot reach {provider} at {url}"),
        Cause::Interrupted => format!("the reply of {name} broke off"),
        Cause::Silent => format!("{name} fell silent"),
        Cause::Stalled => format!("{name} sends nothing but keep-alives"),
        Cause::StaleReasoning => format!("{name} refused its earlier reasoning"),
        Cause::Busy => format!("{name} is busy or failing"),
        Cause::RejectedCall => format!("{provider} refused a tool call of {name}"),
        Cause::Key if model.provider.key.is_none() => format!("{provider} wants a key"),
        Cause::Key => format!("{provider} refused the key"),
        Cause::Quota => format!("the credit or quota at {provider} is spent"),
        Cause::Overflow => format!("the conversation is too long for the context window of {name}"),
        Cause::UnknownModel => format!("{provider} has no model {:?}", model.speaker.model),
        Cause::NoTools => format!("{name} cannot call tools"),
        Cause::WrongPath => format!("there is no model API at {url}"),
        Cause::Redirected => format!("{url} answered with a redirect, which is not followed"),
        Cause::NotAStream => format!("{url} did not answer with a model's stream"),
        Cause::TooLarge => format!("the reply of {name} passed {MAX_STREAM_MIB} MiB"),
        Cause::Refused => format!("{name} refused the request"),
        Cause::Unsupported(parameter) => format!("{name} cannot honour `{parameter}`"),
    };
    if failure.detail.is_empty() { what } else { format!("{what} ({})", failure.detail) }
}

fn remedy(model: &Upstream, failure: &Failure) -> String {
    let setting = |key| format!("providers.{}.{key} in config.toml", model.provider.name);
    match (failure.cause, failure.delay) {
        (Cause::Busy, Some(delay)) if delay.as_secs() > 0 => {
            format!("try again in {} s, as it asks, or choose another model", delay.as_secs())
        }
        (Cause::Busy | Cause::Interrupted, _) => "try again later, or choose another model".into(),
        (Cause::Unreachable, _) => {
            format!("check that it is running and reachable, and {}", setting("base_url"))
        }
        (Cause::WrongPath | Cause::NotAStream | Cause::Redirected, _) => {
            format!(
                "check {}, which usually ends in /v1 (/v1beta for Gemini), and its protocol",
                setting("base_url")
            )
        }
        (Cause::Silent, _) => "if it is only slow, raise limits.model_silence_seconds in config.toml".into(),
        (Cause::Stalled, _) => {
            "if it is only slow, raise limits.model_keep_alive_seconds in config.toml".into()
        }
        (Cause::StaleReasoning, _) => "start a new conversation, or choose another model".into(),
        (Cause::Key, _) => match &model.provider.key_variable {
            Some(variable) => format!("check the key in {variable}"),
            None => format!("put it in an environment variable and name that in {}", setting("api_key_env")),
        },
        (Cause::Quota, _) => "add credit, or choose another model".into(),
        (Cause::Overflow, _) => format!(
            "shorten the message, use a model with a larger window, or give its real size as {}",
            setting("context_window")
        ),
        (Cause::UnknownModel, _) => "check the model's name".into(),
        (Cause::Unsupported(_), _) => "leave it out, or choose another model".into(),
        (Cause::NoTools, _) => "turn tool calls on in its server, or choose another model".into(),
        (Cause::RejectedCall | Cause::TooLarge | Cause::Refused, _) => {
            "ask in another way, or choose another model".into()
        }
    }
}
