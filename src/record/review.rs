use serde::{Deserialize, Serialize};

use super::Spend;

/// A request to review an answer's undecided figures, and its outcome. No later request includes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReviewRecord {
    /// As `provider/model`, or `group/ID` if no member replied.
    pub model: String,
    pub spend: Spend,
    /// The request's one message.
    pub request: String,
    /// The arguments of the `submit_review` call, or the reply's text if it made no call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// Why it settled nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}
