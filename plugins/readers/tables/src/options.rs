use grid::CellRange;

use crate::Decimal;
use crate::search::Search;

/// The caller's corrections to how tables are read.
#[derive(Clone, Default)]
pub struct ReadOptions<'a> {
    pub search: Option<Search<'a>>,
    /// The decimal mark of columns whose own cells leave it open.
    pub decimal: Option<Decimal>,
    /// The decimal mark of the document's language. It applies only if no cell shows the mark.
    pub language_decimal: Option<Decimal>,
    /// The cells of the one table to read.
    pub range: Option<CellRange>,
    pub header_row_count: Option<usize>,
    /// Whether the caller has no arguments with which to read the data again, as for an API's reply.
    pub is_final: bool,
}
