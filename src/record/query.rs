//! A query, and what each column of its result was computed from.

use serde::{Deserialize, Serialize};

use super::Cell;

/// How a source was computed from others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub sql: String,
    /// The tables that it read, and their sources.
    pub tables: Vec<String>,
    pub sources: Vec<u32>,
    /// Numbers that the model typed into this query or one that it builds on.
    pub constants: Vec<f64>,
    /// Result columns that are plain copies of fetched ones, so that no constant can be in them.
    pub copied_columns: Vec<String>,
    /// Whether any fetched data went into it.
    pub has_data: bool,
    /// What a reader should know of its inputs, such as missing or provisional values.
    pub notes: Vec<String>,
    /// One for each result column, in order. `None` if the query was not analysed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Vec<ColumnAnalysis>>,
}

/// The SQL names of a fetched table and one of its columns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnRef {
    pub table: String,
    pub column: String,
}

/// A result column, resolved through aliases, subqueries and earlier queries to fetched columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColumnAnalysis {
    /// What the value is, ignoring `round`, `cast`, `abs`, `coalesce` and unit conversions.
    pub operation: Operation,
    /// The innermost aggregate: `Sum` for `sum(a)` and for `sum(a) - sum(b)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<Operation>,
    /// In the order written, each once. Empty for `count(*)` and for a typed label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<ColumnRef>,
    /// The fetched tables whose rows it depends on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<String>,
    /// The conditions on those rows, one for each fetched column. Equalities of join keys are omitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<Filter>,
    /// The columns of its `GROUP BY`, or of its window's `PARTITION BY`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub group_by: Vec<ColumnRef>,
    pub proportion: Arithmetic,
    /// The product of typed unit conversions: 1e-6 for `value / 1e6`. It excludes the 100 that turns a
    /// quotient into a percentage.
    pub factor: f64,
    /// Whether a `LIMIT` selected its rows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_limited: bool,
    /// The first key of the outermost `ORDER BY`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<SortKey>,
    /// Why its values cannot be `computed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defect: Option<Defect>,
}

impl Default for ColumnAnalysis {
    fn default() -> Self {
        Self {
            operation: Operation::Other,
            aggregate: None,
            inputs: Vec::new(),
            tables: Vec::new(),
            filters: Vec::new(),
            group_by: Vec::new(),
            proportion: Arithmetic::Keeps,
            factor: 1.0,
            is_limited: false,
            order: None,
            defect: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Copy,
    Sum,
    Mean,
    Median,
    Minimum,
    Maximum,
    Count,
    Deviation,
    Difference,
    Addition,
    Product,
    Ratio,
    /// `(b - a) / a` or `b / a - 1`.
    RelativeChange,
    /// A compound rate: `pow(b / a, 1 / n) - 1`.
    GrowthRate,
    Rank,
    #[default]
    #[serde(other)]
    Other,
}

/// What the arithmetic says about whether 0.042 is 4.2%.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arithmetic {
    /// Copies, sums and differences, which are in the terms of their inputs.
    Keeps,
    /// It multiplies by as many of these as make a whole.
    Scales(Notation),
    /// One quantity over another.
    Divides,
    /// A quotient among other steps, such as a weighted mean, or any other typed factor.
    Mixes,
}

/// How a part of a whole is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    Percent,
    BasisPoints,
}

/// The conditions on one fetched column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub column: ColumnRef,
    /// The distinct values of a label column that pass. `None` for any other column, for over 200
    /// values, and for a condition that also depends on another column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<Cell>>,
    /// The numbers typed in the conditions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thresholds: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SortKey {
    /// The SQL name of a result column, or of a fetched column that is not selected.
    pub column: String,
    pub is_descending: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    pub kind: DefectKind,
    /// For a reader, with the remedy. It starts in lower case and has no final full stop.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DefectKind {
    TypedValue,
    RepeatedRows,
    TotalWithParts,
    UngroupedLabel,
    MixedUnits,
}
