use std::ops::Not;

use serde::{Deserialize, Serialize};

/// The name of the [`Kind::Flag`] column that marks a row as [`TOTAL_ROW`] or [`PARENT_ROW`].
pub const ROW_TYPE_COLUMN: &str = "row_type";
/// A row whose values are a total or subtotal of other rows.
pub const TOTAL_ROW: &str = "total";
/// A row that has other rows nested under it.
pub const PARENT_ROW: &str = "parent";
/// The name of the [`Kind::Text`] column that holds a row's parents, joined by `" > "`.
pub const SECTION_COLUMN: &str = "section";

/// A table's name, columns and metadata.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableSchema {
    pub name: String,
    pub columns: Vec<Column>,
    /// The title and unit lines above the table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// What a reader must know to use the values, such as which rows are totals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Footnotes, and how cells were read. These are truncated first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

/// Where a table's rows are in the source document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub kind: OriginKind,
    /// Each run is `(first table row, source number)`, both from 1, in ascending order of table row.
    pub row_runs: Vec<(u64, u32)>,
}

/// What the source numbers of an [`Origin`] count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    /// Rows of the named sheet. The number grows by one with each row of a run.
    Sheet(String),
    /// Lines of a text file. The number grows by one with each row of a run.
    Line,
    /// Pages. The number is constant within a run.
    Page,
}

impl Origin {
    /// An origin with more runs than this is dropped.
    pub const MAX_RUN_COUNT: usize = 4096;

    /// Returns the sheet row, line or page of the 1-based table `row`, or `None` if no run covers it.
    pub fn get_source_number(&self, row: u64) -> Option<u64> {
        let run_index = self.row_runs.partition_point(|&(first_row, _)| first_row <= row).checked_sub(1)?;
        let (first_row, number) = self.row_runs[run_index];
        match self.kind {
            OriginKind::Sheet(_) | OriginKind::Line => row.checked_sub(first_row)?.checked_add(number.into()),
            OriginKind::Page => Some(number.into()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// The unit of every value, with any scale: `%`, `persons`, `million EUR`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The header cells from top to bottom, when there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub header_path: Vec<String>,
    /// The column's name in the source document, such as `C`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_column: Option<String>,
    /// Whether its values are a total of other columns.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_total: bool,
}

/// What a column holds. Every kind but `Integer` and `Number` holds text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Names, codes and other labels.
    Text,
    Integer,
    /// Takes integers too.
    Number,
    /// A time in ISO order: `2024`, `2024-Q1`, `2024-03`, `2024-03-31`, `2024-03-31T12:00:00Z`.
    Date,
    /// Prose that an answer may quote figures from.
    Passage,
    /// The unit of the row's numbers, where it differs from row to row.
    Unit,
    /// The status of the row's numbers, such as `provisional`.
    Flag,
}

impl Kind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Number)
    }
}

impl Column {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
            unit: None,
            header_path: Vec::new(),
            source_column: None,
            is_total: false,
        }
    }

    pub fn text(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Text)
    }

    pub fn integer(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Integer)
    }

    pub fn number(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Number)
    }

    pub fn date(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Date)
    }

    pub fn passage(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Passage)
    }

    pub fn unit(self, unit: impl Into<String>) -> Self {
        Self { unit: Some(unit.into()), ..self }
    }
}
