use std::ops::Range;

use crate::source::{CellClass, Merge, RawCell, ScannedRow, get_extent};
use crate::value::{is_unit_phrase, starts_note};

/// A row, restricted to the columns that are being analysed.
#[derive(Clone, Copy)]
pub struct RowView<'s, 'a> {
    pub number: u32,
    pub cells: &'s [RawCell<'a>],
    pub follows_blank: bool,
    pub run_index: Option<usize>,
}

impl<'s, 'a> From<&'s ScannedRow<'a>> for RowView<'s, 'a> {
    fn from(ScannedRow { row, run_index }: &'s ScannedRow<'a>) -> Self {
        Self {
            number: row.number,
            cells: &row.cells,
            follows_blank: row.follows_blank,
            run_index: *run_index,
        }
    }
}

impl<'s, 'a> RowView<'s, 'a> {
    /// Returns `rows` restricted to `columns`, without the rows that are then blank.
    pub fn restrict(rows: &[Self], columns: &Range<usize>) -> Vec<Self> {
        let mut follows_blank = false;
        let restricted = rows.iter().filter_map(|row| {
            let clamp = |index: usize| index.min(row.cells.len());
            let cells = &row.cells[clamp(columns.start)..clamp(columns.end)];
            let view = Self { cells, follows_blank: row.follows_blank || follows_blank, ..*row };
            follows_blank = view.filled_count() == 0 && row.run_index.is_none();
            (!follows_blank).then_some(view)
        });
        restricted.collect()
    }

    pub fn get_class(self, index: usize) -> CellClass {
        self.cells.get(index).map_or(CellClass::Empty, |cell| cell.class)
    }

    pub fn get_merge(self, index: usize) -> Merge {
        self.cells.get(index).map_or(Merge::None, |cell| cell.merge)
    }

    pub fn get_label(self, index: usize) -> String {
        self.cells.get(index).map(RawCell::to_label).unwrap_or_default()
    }

    pub fn is_filled(self, index: usize) -> bool {
        self.cells.get(index).is_some_and(RawCell::is_filled)
    }

    /// Returns the cells that have content of their own, with their indexes.
    pub fn filled_cells(self) -> impl Iterator<Item = (usize, &'s RawCell<'a>)> + Clone {
        self.cells.iter().enumerate().filter(|(_, cell)| cell.is_filled())
    }

    pub fn filled_count(self) -> usize {
        self.filled_cells().count()
    }

    pub fn first_filled_index(self) -> usize {
        self.filled_cells().next().map_or(0, |(index, _)| index)
    }

    pub fn extent(self) -> usize {
        get_extent(self.cells)
    }

    /// Returns whether the row has at most one cell with content.
    pub fn is_lone(self) -> bool {
        self.cells.iter().filter(|cell| !cell.is_empty()).nth(1).is_none()
    }

    pub fn has_figures(self) -> bool {
        self.find_first_figure().is_some()
    }

    pub fn find_first_figure(self) -> Option<usize> {
        self.cells.iter().position(|cell| cell.class == CellClass::Figure)
    }

    /// Returns whether the cell at `index` is merged with the one on its right.
    pub fn spans_columns(self, index: usize) -> bool {
        self.get_merge(index + 1) == Merge::Left
    }

    pub fn has_spans(self) -> bool {
        self.cells.iter().any(|cell| cell.merge == Merge::Left)
    }

    /// Returns whether the cells before `stub_width`, which hold the row labels, have no content of their own.
    pub fn has_empty_stub(self, stub_width: usize) -> bool {
        self.first_filled_index() >= stub_width
    }

    /// Returns whether every cell from `start` on is a unit, or is in brackets as units often are.
    pub fn is_unit_row(self, start: usize) -> bool {
        let mut labels = self
            .filled_cells()
            .filter(|(index, _)| *index >= start)
            .map(|(_, cell)| cell.to_text())
            .peekable();
        labels.peek().is_some()
            && !self.has_figures()
            && labels.all(|label| {
                is_unit_phrase(&label) || label.starts_with(['(', '[']) && label.ends_with([')', ']'])
            })
    }

    /// Returns whether the row has two or more years, each a short step from the one before.
    pub fn is_year_sequence(self) -> bool {
        let years = self.filled_cells().filter(|(_, cell)| cell.class == CellClass::Year);
        let years: Vec<_> = years.filter_map(|(_, cell)| cell.to_f64()).collect();
        let has_short_steps = years.windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 25.0);
        years.len() > 1 && has_short_steps && years.iter().any(|&year| year != years[0])
    }

    pub fn starts_note(self) -> bool {
        self.filled_cells().next().is_some_and(|(_, cell)| {
            let text = cell.to_text();
            starts_note(&text)
                || cell.attributes.marker.is_some() && text.len() > 60 && !self.is_numbered_title()
        })
    }

    /// Returns whether the row begins like `Table 2`.
    pub fn is_numbered_title(self) -> bool {
        let label = self.get_label(self.first_filled_index()).to_lowercase();
        ["table", "tabel", "tabla", "exhibit"].iter().any(|word| label.starts_with(word))
    }

    /// Returns the row as a line of prose.
    pub fn to_sentence(self) -> String {
        let labels: Vec<_> = self.filled_cells().map(|(_, cell)| cell.to_label()).collect();
        labels.join(", ")
    }

    /// Returns the row as a line of prose that begins with its superscript, if it has one.
    pub fn to_footnote(self) -> String {
        match self.filled_cells().next().and_then(|(_, cell)| cell.attributes.marker.as_ref()) {
            Some(marker) => format!("[{marker}] {}", self.to_sentence()),
            None => self.to_sentence(),
        }
    }
}
