//! The data that Alala and its plugins exchange as JSON.

mod card;
mod chart;
pub mod openapi;
mod table;
mod tool;

pub use card::{Block, Card, Field, Item};
pub use chart::{Chart, ChartKind};
pub use table::{
    Column, Kind, Origin, OriginKind, PARENT_ROW, ROW_TYPE_COLUMN, SECTION_COLUMN, TOTAL_ROW, TableSchema,
};
pub use tool::{Description, Output, ToolDescription};
