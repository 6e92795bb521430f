use std::ops::Range;

use alala_types::Chart;
use serde::{Deserialize, Serialize};

use super::{Cell, ReasonCode, Relation, Settler};

/// The end of a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Markdown as readers see it, with each citation a plain `[3]`.
    pub text: String,
    /// As `provider/model`.
    pub model: String,
    pub basis: Basis,
    /// The sources that it cites or charts or, if there are none, those fetched for it.
    pub sources: Vec<u32>,
    /// In the order of the text.
    pub citations: Vec<Citation>,
    pub figures: Vec<Figure>,
    /// Each names a table by its SQL name.
    pub charts: Vec<Chart>,
    /// False if only the digits of its figures were compared with their cells.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wording_checked: bool,
}

/// What an answer stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Cited,
    /// Sources were fetched in its turn, but it cites none.
    Uncited,
    NoSourceConsulted,
}

/// One `[3]` in an answer's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub span: Range<usize>,
    pub source: u32,
    /// What it names that does not exist, such as "source 3 has no row 40".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// A number in an answer, held against the record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// As written, with its sign, percent sign or scale: `−1.2 million`.
    pub text: String,
    pub span: Range<usize>,
    pub status: Status,
    /// Why it is not checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<u32>,
    /// The cell or passage that the model named, whether or not it agrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<CitedCell>,
    /// The lowest and highest value of that cell that round to the figure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds_within: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason_code: Option<ReasonCode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settled_by: Option<Settler>,
    /// The directions, comparisons and ranks that its sentence states.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<Relation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The named cell or passage rounds to the figure.
    Matched,
    /// The same, in the result of a query.
    Computed,
    /// Plausible, but not counted as checked.
    Unconfirmed,
    Unsupported,
}

impl Status {
    pub fn is_checked(self) -> bool {
        matches!(self, Self::Matched | Self::Computed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CitedCell {
    /// SQL names.
    pub table: String,
    pub column: String,
    /// From 1.
    pub row: u64,
    pub value: Cell,
    /// The column's original name.
    pub measure: String,
    /// What tells the row from others, by SQL column name. Rows move, but these find it again.
    pub labels: Vec<(String, Cell)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Such as `provisional`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flag: Option<String>,
    /// Where it is in the source document: `Sheet1!C7`, `line 12` or `page 12`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

/// A stretch of an answer's text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment<'a> {
    Text(&'a str),
    /// With its place among the answer's figures.
    Figure(usize, &'a Figure),
    Citation(&'a Citation),
}

impl Answer {
    /// The whole text in order.
    pub fn segments(&self) -> Vec<Segment<'_>> {
        let figures =
            self.figures.iter().enumerate().map(|(place, it)| (&it.span, Segment::Figure(place, it)));
        let mut marks: Vec<_> =
            figures.chain(self.citations.iter().map(|it| (&it.span, Segment::Citation(it)))).collect();
        marks.sort_by_key(|(span, _)| span.start);
        let (mut segments, mut done) = (Vec::new(), 0);
        for (span, mark) in marks {
            segments.extend([Segment::Text(&self.text[done..span.start]), mark]);
            done = span.end;
        }
        segments.push(Segment::Text(&self.text[done..]));
        segments
    }
}
