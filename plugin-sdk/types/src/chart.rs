use serde::{Deserialize, Serialize};

/// A chart of a table's columns. It names data and never holds any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chart {
    pub table: String,
    #[serde(default)]
    pub kind: ChartKind,
    #[serde(default)]
    pub title: String,
    pub x: String,
    /// Numeric columns, a series each.
    pub y: Vec<String>,
    /// A column whose values split the rows into series, such as `country`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    /// Numeric columns on a second axis.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub y2: Vec<String>,
    /// Series to draw in colour, with the rest in grey.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub highlight: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    #[default]
    Line,
    Bar,
    StackedBar,
    HorizontalBar,
    Scatter,
}

impl Chart {
    pub fn new(
        kind: ChartKind,
        table: impl Into<String>,
        x: impl Into<String>,
        y: impl Into<String>,
    ) -> Self {
        Self { kind, table: table.into(), x: x.into(), y: vec![y.into()], ..Self::default() }
    }
}
