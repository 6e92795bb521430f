use std::fmt;

use alala_types::{Kind, Origin, OriginKind, ROW_TYPE_COLUMN};
use serde::{Deserialize, Serialize};

/// A table whose rows are in its conversation's database.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredTable {
    /// Its name in SQL: `t3`, `t3_2`.
    pub name: String,
    /// The plugin's name for it.
    pub title: String,
    pub columns: Vec<StoredColumn>,
    pub row_count: u64,
    /// Why rows are left out, if any are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// The title and unit lines above it in its source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// What a reader must know to use its values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Footnotes, and how its cells were read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

impl StoredTable {
    /// Returns the column with the unit of the values in `column_index`: `price unit` for `price`, or
    /// else the only unit column that belongs to no column.
    pub fn unit_column(&self, column_index: usize) -> Option<usize> {
        self.find_companion(column_index, Kind::Unit, " unit")
    }

    /// Returns the column with the status of the values in `column_index`: `sales flag` for `sales`, or
    /// else the only flag column that belongs to no column. Never the row type, which is about the row.
    pub fn flag_column(&self, column_index: usize) -> Option<usize> {
        self.find_companion(column_index, Kind::Flag, " flag")
    }

    fn find_companion(&self, column_index: usize, kind: Kind, suffix: &str) -> Option<usize> {
        let columns = self.columns.iter().enumerate();
        let candidates = columns.filter(|(_, column)| column.kind == kind && !column.is_row_type());
        let (mut shared, mut orphans) = (None, Vec::new());
        for (index, candidate) in candidates {
            match candidate.name.strip_suffix(suffix).map(|owner| self.column(owner)) {
                Some(Some(owner)) if owner == column_index => return Some(index),
                Some(Some(_)) => {}
                // A query renamed its column, or left it out.
                Some(None) => orphans.push(index),
                None => shared = shared.or(Some(index)),
            }
        }
        shared.or(<[_; 1]>::try_from(orphans).ok().map(|[only]| only))
    }

    /// Returns the status of a cell in `row` followed by the row's type, such as `provisional, total`.
    pub fn format_flags(&self, row: &[Cell], column_index: usize) -> Option<String> {
        let row_type = self.columns.iter().position(StoredColumn::is_row_type);
        let indices = self.flag_column(column_index).into_iter().chain(row_type);
        let flags: Vec<_> =
            indices.map(|index| row[index].to_string()).filter(|flag| !flag.is_empty()).collect();
        (!flags.is_empty()).then(|| flags.join(", "))
    }

    /// Returns where the cell in the 1-based `row` is in its source: `Sheet1!C7`, `line 12` or `page 12`.
    pub fn format_origin(&self, row: u64, column_index: usize) -> Option<String> {
        let origin = self.origin.as_ref()?;
        let number = origin.get_source_number(row)?;
        Some(match (&origin.kind, &self.columns[column_index].source_column) {
            (OriginKind::Line, _) => format!("line {number}"),
            (OriginKind::Page, _) => format!("page {number}"),
            (OriginKind::Sheet(sheet), Some(column)) => {
                format!("{}!{column}{number}", quote_sheet_name(sheet))
            }
            (OriginKind::Sheet(sheet), None) => format!("{}, row {number}", quote_sheet_name(sheet)),
        })
    }

    /// Finds a column by its original or its SQL name.
    pub fn column(&self, name: &str) -> Option<usize> {
        let by = |same: &dyn Fn(&StoredColumn) -> bool| self.columns.iter().position(same);
        by(&|column| column.sql_name == name)
            .or_else(|| by(&|column| column.name == name))
            .or_else(|| by(&|c| c.sql_name.eq_ignore_ascii_case(name) || c.name.eq_ignore_ascii_case(name)))
    }
}

/// Quotes `name` as a spreadsheet's cell reference does.
fn quote_sheet_name(name: &str) -> String {
    let is_plain =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_plain { name.to_owned() } else { format!("'{}'", name.replace('\'', "''")) }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredColumn {
    pub name: String,
    /// Unique in its table, and needs no quotes.
    pub sql_name: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// How many of its cells are missing.
    #[serde(default)]
    pub missing: u64,
    /// The largest magnitude in it.
    #[serde(default)]
    pub largest: f64,
    /// The header cells from top to bottom, when there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub header_path: Vec<String>,
    /// Its name in the source document, such as `C`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_column: Option<String>,
    /// Whether its values are a total of other columns.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_total: bool,
}

impl StoredColumn {
    /// Whether it marks rows as totals or parents.
    pub fn is_row_type(&self) -> bool {
        self.kind == Kind::Flag && self.name == ROW_TYPE_COLUMN
    }

    /// Whether it tells rows apart, as a name, a date or a year does, and measures nothing.
    pub fn is_label(&self) -> bool {
        const NAMES: [&str; 18] = [
            "year", "yr", "month", "quarter", "week", "day", "hour", "period", "date", "decade", "id",
            "code", "jahr", "monat", "année", "annee", "año", "ano",
        ];
        match self.kind {
            Kind::Text | Kind::Date => true,
            Kind::Integer => {
                let words: Vec<_> = self.sql_name.split('_').filter(|word| !word.is_empty()).collect();
                let is_rate = words
                    .iter()
                    .any(|word| matches!(*word, "per" | "last" | "this" | "previous" | "prev" | "a"));
                self.unit.is_none() && !is_rate && words.last().is_some_and(|word| NAMES.contains(word))
            }
            Kind::Number | Kind::Passage | Kind::Unit | Kind::Flag => false,
        }
    }

    /// Its name with its unit, unless the name has it already.
    pub fn heading(&self) -> String {
        match &self.unit {
            Some(unit) if !self.name.contains(unit.as_str()) => format!("{} ({unit})", self.name),
            _ => self.name.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    Missing,
    Integer(i64),
    Number(f64),
    Text(String),
}

impl Cell {
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            Self::Missing | Self::Text(_) => None,
        }
    }
}

/// The whole value, and nothing for a missing one.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Integer(integer) => integer.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
