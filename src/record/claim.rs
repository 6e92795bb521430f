//! Why a figure has its status, and what else its sentence claims of the data.

use serde::{Deserialize, Serialize};

use super::CitedCell;

/// Why a figure has its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    /// The cited cell agrees, and is the one that the sentence is about.
    Confirmed,
    /// The same, for a cell that the host found because the citation was wrong or missing.
    Linked,
    /// The host computed it from cited cells.
    Derived,

    WrongValue,
    WrongSign,
    WrongDirection,
    WrongUnit,
    WrongBound,
    WrongRank,
    WrongComparison,
    /// The sentence names another row, column or table.
    WrongCell,
    /// The sentence names a period or a country that the source does not have.
    OutsideSource,
    /// A level is given as a change.
    NotAChange,
    Negated,
    NoCitation,
    FalseCitation,
    /// The value was typed into a query.
    TypedValue,

    /// The sentence does not tell the cell from the others.
    AmbiguousCell,
    /// The source does not say whether the value is a fraction or a percentage.
    AmbiguousScale,
    /// The sentence has wording that the rules cannot hold against the data.
    UnverifiedWording,
    /// The query could not be analysed, or has a defect.
    UnverifiedQuery,
}

/// What gave a figure its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settler {
    Rules,
    Review,
}

/// A claim about cells that held when the answer was checked, and that a rerun checks again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Relation {
    /// A direction or a comparison.
    Exceeds { higher: CitedCell, lower: CitedCell },
    /// Exactly `position - 1` of the cell's peers are beyond it.
    Rank { cell: CitedCell, position: u32, is_from_top: bool, peers: Peers },
    /// The figure is computed from two cells, and its `holds_within` bounds the result.
    Derived { operation: Derivation, cell: CitedCell, base: CitedCell },
}

/// The cells that a cell is ranked among.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Peers {
    /// Its column's cells in the rows that have its labels in these columns and no `row_type`.
    RowsWithSame(Vec<String>),
    /// Its row's cells in these columns.
    Columns(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Derivation {
    Difference,
    /// As a fraction of the base.
    RelativeChange,
    Ratio,
}

impl Derivation {
    pub fn compute(self, value: f64, base: f64) -> f64 {
        match self {
            Self::Difference => value - base,
            Self::RelativeChange => (value - base) / base.abs(),
            Self::Ratio => value / base,
        }
    }
}
