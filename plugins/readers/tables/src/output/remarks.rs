use alala_sdk::OriginKind;
use grid::Location;

use super::format_list;

/// Similar remarks on many columns would crowd out the others.
const MAX_WARNING_COUNT: usize = 10;
const MAX_NOTE_COUNT: usize = 30;

/// How a row's number maps to a place in the file.
#[derive(Clone)]
pub enum Address {
    Line,
    Grid(Location),
}

impl Address {
    pub fn get_origin_kind(&self) -> Option<OriginKind> {
        match self {
            Self::Line => Some(OriginKind::Line),
            Self::Grid(Location::Sheet(name)) => Some(OriginKind::Sheet(name.clone())),
            Self::Grid(Location::Pages(_)) => Some(OriginKind::Page),
            Self::Grid(Location::Unaddressed) => None,
        }
    }

    /// Returns the line, sheet row or page of the row with this number.
    pub fn get_source_number(&self, row_number: u32) -> u32 {
        let Self::Grid(Location::Pages(pages)) = self else { return row_number };
        let index = pages.partition_point(|&(first_row, _)| first_row < row_number);
        pages.get(index.saturating_sub(1)).map_or(1, |&(_, page)| page)
    }
}

/// The warnings and notes of one table.
pub struct Remarks {
    pub address: Address,
    warnings: Vec<String>,
    notes: Vec<String>,
    warned_topics: Vec<&'static str>,
    marks: Vec<String>,
}

impl Remarks {
    pub fn new(address: Address) -> Self {
        Self {
            address,
            warnings: Vec::new(),
            notes: Vec::new(),
            warned_topics: Vec::new(),
            marks: Vec::new(),
        }
    }

    /// Returns `line 7`, `sheet row 7`, `page 2` or `source row 7`.
    pub fn describe_row(&self, row_number: u32) -> String {
        let noun = match &self.address {
            Address::Line => "line",
            Address::Grid(Location::Sheet(_)) => "sheet row",
            Address::Grid(Location::Pages(_)) => "page",
            Address::Grid(Location::Unaddressed) => "source row",
        };
        format!("{noun} {}", self.address.get_source_number(row_number))
    }

    /// Adds what a reader must know to use the values.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub fn warn_once(&mut self, topic: &'static str, warning: String) {
        if !self.warned_topics.contains(&topic) {
            self.warned_topics.push(topic);
            self.warn(warning);
        }
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Records marks that stand for a value, which one note lists for all columns.
    pub fn add_marks(&mut self, marks: &[String]) {
        for mark in marks.iter().map(|mark| format!("{mark:?}")) {
            if !self.marks.contains(&mark) && self.marks.len() < MAX_NOTE_COUNT {
                self.marks.push(mark);
            }
        }
    }

    /// Returns the warnings and the notes.
    pub fn finish(mut self) -> (Vec<String>, Vec<String>) {
        if !self.marks.is_empty() {
            self.notes.insert(
                0,
                format!("Cells with only the mark {} are missing values.", format_list(&self.marks, 8)),
            );
        }
        (limit(self.warnings, MAX_WARNING_COUNT, "warnings"), limit(self.notes, MAX_NOTE_COUNT, "notes"))
    }
}

fn limit(mut remarks: Vec<String>, max_count: usize, noun: &str) -> Vec<String> {
    if let Some(excess @ 2..) = remarks.len().checked_sub(max_count) {
        remarks.truncate(max_count);
        remarks.push(format!("{excess} more {noun} are not shown."));
    }
    remarks
}
