use std::ops::Range;

use console::{Alignment, measure_text_width, pad_str};

use super::inert_line;
use crate::record::{Cell, StoredTable};

/// Rows in aligned columns, for a terminal.
pub struct TextTable {
    alignments: Vec<Alignment>,
    rows: Vec<Vec<String>>,
}

impl TextTable {
    pub fn new<const N: usize>(headings: [&str; N]) -> Self {
        Self { alignments: vec![Alignment::Left; N], rows: vec![headings.map(str::to_owned).to_vec()] }
    }

    /// Aligns these columns to the right, and never cuts them.
    pub fn with_numbers(mut self, columns: Range<usize>) -> Self {
        self.alignments[columns].fill(Alignment::Right);
        self
    }

    pub fn of(table: &StoredTable, rows: &[Vec<Cell>]) -> Self {
        let align = |numeric| if numeric { Alignment::Right } else { Alignment::Left };
        let alignments = table.columns.iter().map(|column| align(column.kind.is_numeric())).collect();
        let mut text = Self { alignments, rows: Vec::new() };
        text.push(table.columns.iter().map(|column| column.heading()));
        for row in rows {
            text.push(
                row.iter().map(|cell| if *cell == Cell::Missing { "–".to_owned() } else { cell.to_string() }),
            );
        }
        text
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| inert_line(cell.as_ref())).collect());
    }

    /// The heading and then each row. To fit `width`, text is shortened and then the last columns
    /// are left out, but a number is never cut.
    pub fn lines(&self, width: Option<usize>) -> Vec<String> {
        const GAP: usize = 2;
        const NARROWEST: usize = 12;
        let widest =
            |column: usize| self.rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
        let mut widths: Vec<_> = (0..self.alignments.len()).map(widest).collect();
        let total = |widths: &[usize]| widths.iter().map(|width| width + GAP).sum::<usize>();
        let room = width.map_or(usize::MAX, |width| width.saturating_add(GAP));
        while total(&widths) > room {
            let excess = total(&widths) - room;
            let text =
                (0..widths.len()).filter(|&i| self.alignments[i] == Alignment::Left && widths[i] > NARROWEST);
            match text.max_by_key(|&i| widths[i]) {
                Some(i) => widths[i] -= (widths[i] / 8).clamp(1, excess).min(widths[i] - NARROWEST),
                None => break,
            }
        }
        let all = widths.len();
        while widths.len() > 1 && total(&widths) + usize::from(widths.len() < all) * (1 + GAP) > room {
            widths.pop();
        }
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).zip(&self.alignments);
            let mut cells: Vec<_> = cells.map(|((cell, &width), &align)| fit(cell, width, align)).collect();
            cells.extend((widths.len() < all).then(|| "…".to_owned()));
            cells.join("  ").trim_end().to_owned()
        };
        self.rows.iter().map(line).collect()
    }
}

pub(super) fn fit(cell: &str, width: usize, alignment: Alignment) -> String {
    let ellipsis = (measure_text_width(cell) > width).then_some("…");
    pad_str(cell, width, alignment, ellipsis).into_owned()
}

/// Breaks a line between words, and cuts a word that is wider than `width`.
pub(super) fn wrap_words(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in inert_line(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if measure_text_width(line) + measure_text_width(word) < width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(console::truncate_str(word, width, "…").into_owned()),
        }
    }
    lines
}
