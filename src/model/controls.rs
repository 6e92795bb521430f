//! Optional parameters of a request. The gateway's clients and the review set them; the agent loop does not.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls<'a> {
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub stop: &'a [String],
    pub tool_choice: Option<ToolChoice<'a>>,
    /// At most one call in a reply.
    pub single_call: bool,
    /// The tools whose arguments the provider must hold to their schema, sorted.
    pub strict_tools: &'a [String],
    /// A model that cannot think is no substitute.
    pub must_think: bool,
    /// Schemas are sent as they are, and not simplified.
    pub verbatim_schemas: bool,
    /// What was streamed cannot be taken back, so a fault after that is final.
    pub irrevocable: bool,
    /// A fault whose retry would need a longer delay is final.
    pub max_retry_delay: Option<Duration>,
}

impl Controls<'_> {
    pub(super) fn is_strict(&self, tool: &String) -> bool {
        self.strict_tools.binary_search(tool).is_ok()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ToolChoice<'a> {
    None,
    Required,
    Named(&'a str),
}

/// A setting that some model cannot be given, by its name in OpenAI's API.
pub type Parameter = &'static str;

/// The first of these parameters that is in use.
pub fn first_used<const N: usize>(parameters: [(Parameter, bool); N]) -> Option<Parameter> {
    parameters.into_iter().find_map(|(name, is_used)| is_used.then_some(name))
}
