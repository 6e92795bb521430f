//! Statistics in one shape, so that tables from different publishers join on `iso3` and `period`.

mod catalogue;
mod filters;
mod observations;
mod period;
mod report;
mod unit;

pub use catalogue::{list_codes, list_matches};
pub use filters::{Filter, check_code, split_list};
pub use observations::{AREA, Dimension, Observations, Series};
pub use period::{Day, Period, Span};
pub use unit::{Unit, parse_value};

/// One value of a dimension.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code {
    /// First, so that series are sorted by it.
    pub name: String,
    pub id: String,
}

impl Code {
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Self {
        Self { name: name.into(), id: id.into() }
    }
}
