use serde::{Deserialize, Serialize};

use crate::Chart;

/// How a result is shown to the user: blocks from top to bottom.
pub type Card = Vec<Block>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Block {
    /// A few headline values.
    Metrics(Vec<Item>),
    KeyValues(Vec<Item>),
    Text(Field),
    Badge(Field),
    Link {
        label: Field,
        url: Field,
    },
    /// With no columns, all of them.
    Table {
        table: String,
        #[serde(default)]
        columns: Vec<String>,
    },
    Chart(Chart),
    /// A PNG, JPEG, GIF or WebP image that this call fetched from `url`.
    Image {
        url: Field,
        alt: Field,
    },
    Section {
        title: String,
        blocks: Vec<Block>,
    },
    /// Blocks side by side.
    Grid(Vec<Block>),
}

/// A labelled value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub label: String,
    pub value: Field,
}

/// Where a value on a card comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Field {
    Text(String),
    /// A JSON pointer into the output's `data`, such as `/station/name`.
    Data(String),
    /// Rows count from 1, and -1 is the last.
    Cell {
        table: String,
        row: i64,
        column: String,
    },
}

impl Item {
    pub fn new(label: impl Into<String>, value: impl Into<Field>) -> Self {
        Self { label: label.into(), value: value.into() }
    }
}

impl Field {
    pub fn data(pointer: impl Into<String>) -> Self {
        Self::Data(pointer.into())
    }

    pub fn cell(table: impl Into<String>, row: i64, column: impl Into<String>) -> Self {
        Self::Cell { table: table.into(), row, column: column.into() }
    }
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Field {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl Block {
    /// The whole of a table.
    pub fn table(name: impl Into<String>) -> Self {
        Self::Table { table: name.into(), columns: Vec::new() }
    }
}
