//! An error, in OpenAI's shape and with its status.

use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::{Value, json};

use crate::model::{Fault, ModelError};

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    status: StatusCode,
    message: String,
    parameter: Option<String>,
    code: Option<&'static str>,
    delay: Option<Duration>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: &str) -> Self {
        let code = (status == StatusCode::UNAUTHORIZED).then_some("invalid_api_key");
        Self { status, message: message.into(), parameter: None, code, delay: None }
    }

    pub(super) fn invalid(parameter: &str, problem: impl std::fmt::Display) -> Self {
        let message = format!("`{parameter:.100}`: {:.400}", problem.to_string());
        Self { parameter: Some(format!("{parameter:.100}")), ..Self::new(StatusCode::BAD_REQUEST, &message) }
    }

    pub(super) fn unsupported(parameter: &str, reason: &str) -> Self {
        let problem = format!("{reason}; leave it out");
        Self { code: Some("unsupported_parameter"), ..Self::invalid(parameter, problem) }
    }

    pub(super) fn no_model(error: &anyhow::Error) -> Self {
        let refusal = Self::invalid("model", format!("{error:#}"));
        Self { status: StatusCode::NOT_FOUND, code: Some("model_not_found"), ..refusal }
    }

    pub(super) fn body(&self) -> Value {
        let kind = match self.status {
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            status if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        json!({"error": {"message": self.message, "type": kind, "param": self.parameter, "code": self.code}})
    }
}

impl From<ModelError> for Refusal {
    fn from(error: ModelError) -> Self {
        let (status, code, parameter) = match error.fault {
            Fault::Unsupported(name) => (StatusCode::BAD_REQUEST, Some("unsupported_parameter"), Some(name)),
            Fault::Overflow => (StatusCode::BAD_REQUEST, Some("context_length_exceeded"), Some("messages")),
            Fault::Refused => (StatusCode::BAD_REQUEST, None, None),
            Fault::UnknownModel => (StatusCode::NOT_FOUND, Some("model_not_found"), Some("model")),
            Fault::Quota => (StatusCode::TOO_MANY_REQUESTS, Some("insufficient_quota"), None),
            Fault::RateLimited => (StatusCode::TOO_MANY_REQUESTS, Some("rate_limit_exceeded"), None),
            Fault::Busy => (StatusCode::SERVICE_UNAVAILABLE, None, None),
            Fault::TimedOut => (StatusCode::GATEWAY_TIMEOUT, None, None),
            // Also for a provider's key: a 401 would blame the client's.
            Fault::Broken => (StatusCode::BAD_GATEWAY, None, None),
        };
        let (message, parameter) = (error.to_string(), parameter.map(str::to_owned));
        Self { status, message, parameter, code, delay: error.delay }
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast::<ModelError>() {
            Ok(error) => error.into(),
            Err(error) => Self::new(StatusCode::INTERNAL_SERVER_ERROR, &format!("{error:#}")),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let retry = self.delay.map(|delay| (header::RETRY_AFTER, delay.as_secs_f64().ceil().to_string()));
        (self.status, AppendHeaders(retry), Json(self.body())).into_response()
    }
}
