//! The list of operations that `alala plugin from-openapi` writes and its generic component runs.

use serde::{Deserialize, Serialize};

use crate::ToolDescription;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Api {
    pub title: String,
    pub credit: String,
    /// With no last slash.
    pub server: String,
    pub operations: Vec<Operation>,
}

/// A GET request that is offered as a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub tool: ToolDescription,
    /// Has a `{name}` for each parameter in the path.
    pub path: String,
    pub accept: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// What the API calls it.
    pub name: String,
    /// What the tool calls it.
    pub argument: String,
    pub place: Place,
    pub style: Style,
    /// Whether each member of a list or object is written as if it were a parameter.
    pub explode: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    Path,
    Query,
    Header,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Style {
    /// With this between its members: OpenAPI's `simple`, `form`, `spaceDelimited` and `pipeDelimited`.
    Delimited(char),
    Label,
    Matrix,
    DeepObject,
    Json,
}
