//! Why one attempt failed. Providers share no error format, so this reads all that they use.

use std::error::Error;
use std::iter;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, LOCATION, RETRY_AFTER};
use serde_json::Value;

use super::controls::Parameter;
use crate::config::Secret;

const MAX_DETAIL_CHARACTERS: usize = 400;

// Phrases are matched in lower case against the whole error, codes included.
const SPENT: &[&str] =
    &["insufficient_quota", "exceeded_current_quota", "credit balance is too low", "perday"];
const RATE_LIMITED: &[&str] = &["rate_limit", "rate limit", "resource_exhausted"];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size_error",
    "exceeds the context window",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
    "greater than the context length",
    "maximum context length",
    "maximum prompt length",
    "prompt is too long",
    "reduce the length of the messages",
];
const STALE_REASONING: &[&str] = &[
    "invalid `signature` in `thinking`",
    "latest assistant message cannot be modified",
    "invalid_encrypted_content",
    "corrupted thought signature",
    "thought signature is not valid",
];
const BAD_KEY: &[&str] =
    &["invalid_api_key", "authentication_error", "api key not valid", "incorrect api key"];
const NO_TOOLS: &[&str] =
    &["--jinja", "--enable-auto-tool-choice", "does not support tools", "support tool use"];
const NO_MODEL: &[&str] =
    &["not found", "not_found", "not exist", "invalid model", "not a valid model", "unknown model"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Unreachable,
    /// The reply broke off or was garbled.
    Interrupted,
    Silent,
    /// The server sends keep-alives and nothing else.
    Stalled,
    /// The provider is overloaded, limits our rate or has a fault of its own.
    Busy,
    /// The provider checked the model's tool call and refused it.
    RejectedCall,
    /// The provider no longer accepts reasoning that it signed.
    StaleReasoning,
    Key,
    Quota,
    Overflow,
    UnknownModel,
    NoTools,
    WrongPath,
    Redirected,
    NotAStream,
    TooLarge,
    Refused,
    Unsupported(Parameter),
}

#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub cause: Cause,
    /// The provider's or the system's own words.
    pub detail: String,
    /// How long the provider asked us to wait.
    pub delay: Option<Duration>,
    /// The HTTP status that the provider gave.
    pub status: Option<u16>,
}

impl Failure {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), delay: None, status: None }
    }

    pub fn silent(time: Duration) -> Self {
        Self::new(Cause::Silent, format!("nothing for {} s", time.as_secs()))
    }

    pub fn ended_early() -> Self {
        Self::new(Cause::Interrupted, "the stream ended early")
    }

    /// Keeps the innermost error, since the outer ones only say that a request failed.
    pub fn of_error(cause: Cause, error: &(dyn Error + 'static)) -> Self {
        let root = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self::new(cause, root.to_string())
    }

    pub fn of_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        if status.is_redirection() {
            let target = headers.get(LOCATION).and_then(|target| target.to_str().ok());
            return Self::new(Cause::Redirected, format!("to {}", target.unwrap_or("no address")));
        }
        let reported = Self::reported(Some(status.as_u16()), body);
        let detail = format!("HTTP {} {}", status.as_u16(), reported.detail);
        Self { detail, delay: header_delay(headers).or(reported.delay), ..reported }
    }

    /// An error that came as an event, after a status of 200.
    pub fn of_event(data: &str) -> Self {
        Self::reported(None, data)
    }

    fn reported(status: Option<u16>, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or(Value::Null);
        let outer = json.get(0).unwrap_or(&json);
        let error = outer.get("error").filter(|error| error.is_object()).unwrap_or(outer);
        let status =
            status.or_else(|| ["code", "status_code"].iter().find_map(|key| http_status(&error[key])));
        let detail = message(error).unwrap_or_else(|| body.to_owned());
        // Groq quotes the model's own text in its error, which could hold any phrase.
        let cause = match error["code"].as_str() {
            Some("tool_use_failed") => Cause::RejectedCall,
            _ => classify(status, &body.to_lowercase()),
        };
        Self { cause, detail, delay: body_delay(error), status }
    }

    /// The size of the model's window in tokens, if the provider's words give it.
    pub fn window(&self) -> Option<u32> {
        static STATED: LazyLock<Regex> = LazyLock::new(|| {
            let before =
                r"(?:context (?:length|size|window)|prompt length|token limit|tokens allowed|tokens >)";
            Regex::new(&format!(r"(?-u){before}(?: is| of| only|[ :(])+([0-9][0-9,]{{2,}})"))
                .expect("it is valid")
        });
        STATED.captures(&self.detail.to_lowercase())?[1].replace(',', "").parse().ok()
    }

    /// Makes the detail one short line without the key, which some servers echo.
    pub fn made_safe(mut self, key: Option<&Secret>) -> Self {
        if let Some(key) = key.map(Secret::expose) {
            self.detail = self.detail.replace(key, "[key]");
        }
        let words = self.detail.split(|c: char| c.is_whitespace() || c.is_control());
        self.detail = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = self.detail.char_indices().nth(MAX_DETAIL_CHARACTERS) {
            self.detail.replace_range(end.., "…");
        }
        self
    }
}

fn classify(status: Option<u16>, text: &str) -> Cause {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match status {
        Some(402) => Cause::Quota,
        _ if says(SPENT) => Cause::Quota,
        Some(401 | 403) => Cause::Key,
        // Groq calls it a rate limit when one request is larger than a minute's allowance.
        Some(413) => Cause::Overflow,
        Some(429) => Cause::Busy,
        _ if says(RATE_LIMITED) => Cause::Busy,
        _ if says(OVERFLOW) => Cause::Overflow,
        _ if says(STALE_REASONING) => Cause::StaleReasoning,
        _ if says(BAD_KEY) => Cause::Key,
        _ if says(NO_TOOLS) => Cause::NoTools,
        Some(408 | 409 | 500 | 502..) => Cause::Busy,
        _ if text.contains("model") && says(NO_MODEL) => Cause::UnknownModel,
        Some(404 | 405 | 501) => Cause::WrongPath,
        None if !says(&["invalid_request", "invalid_prompt"]) => Cause::Busy,
        _ => Cause::Refused,
    }
}

fn http_status(code: &Value) -> Option<u16> {
    let number = code.as_u64().or_else(|| code.as_str()?.parse().ok())?;
    u16::try_from(number).ok().filter(|status| (400..600).contains(status))
}

fn message(error: &Value) -> Option<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let own = ["message", "error", "detail"].iter().find_map(|key| error.get(key)).map(text)?;
    // OpenRouter says only that its upstream failed, and passes on the reason here.
    Some(match error.pointer("/metadata/raw") {
        Some(upstream) => format!("{own}: {}", text(upstream)),
        None => own,
    })
}

fn header_delay(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let date = |text| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let exact = header("retry-after-ms").and_then(seconds).map(|delay| delay / 1000);
    exact.or_else(|| header(RETRY_AFTER.as_str()).and_then(|text| seconds(text).or_else(|| date(text))))
}

fn body_delay(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
