//! Write plugins for Alala, the research agent. `REFERENCE.md` has the whole SDK on one page.

pub mod countries;
pub mod files;
mod host;
pub mod http;
pub mod prose;
mod schema;
pub mod stats;
mod table;
mod tool;

pub use alala_types::{
    Block, Card, Chart, ChartKind, Column, Field, Item, Kind, Origin, OriginKind, Output, PARENT_ROW,
    ROW_TYPE_COLUMN, SECTION_COLUMN, TOTAL_ROW, TableSchema,
};
pub use anyhow::{Context, Error, Result, anyhow, bail, ensure};
#[cfg(not(target_family = "wasm"))]
pub use host::{KeptTable, set_network, take_tables};
pub use roxmltree;
#[doc(hidden)]
pub use table::RecordLayout;
pub use table::{Cell, Paging, Table, is_date, iso_time};
pub use tool::{Tool, Toolbox};

/// What most plugins need.
pub mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Value, json};

    pub use crate::{
        Block, Cell, Chart, ChartKind, Column, Context, Error, Field, Item, Kind, Output, Paging, Result,
        Table, TableSchema, Tool, anyhow, bail, countries, ensure, files, http, iso_time, log, now, prose,
        row, roxmltree, stats,
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod private {
    pub use crate::host::log;
    pub use crate::tool::{Entry, call, describe};
}

/// Milliseconds since 1970 in UTC. Test cases fix it.
pub fn now() -> i64 {
    host::now()
}

/// Formats a line for the plugin's author, shown with a failure or a test.
#[macro_export]
macro_rules! log {
    ($($format:tt)+) => {
        $crate::private::log(&::std::format!($($format)+))
    };
}
