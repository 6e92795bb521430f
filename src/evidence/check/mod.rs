//! The rules that hold each figure, and what its sentence says of it, against the record.

mod address;
mod cells;
mod claim;
mod comparison;
mod contents;
mod context;
mod derivation;
mod findings;
mod index;
mod inspection;
mod linking;
mod pairing;
mod passage;
mod peers;
mod proportion;
mod query;
mod rank;
mod scope;
mod sentence;
mod target;
#[cfg(test)]
mod tests;
mod verdict;
mod wording;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Context, Result};

pub(super) use self::cells::{Cited, Position};
pub(super) use self::comparison::{compare_cells, relate_cells};
use self::contents::Contents;
use self::findings::Findings;
pub(super) use self::findings::{Objection, Severity};
pub(super) use self::index::TableIndex;
pub(super) use self::passage::list_passage_numbers;
use self::target::Target;
use self::verdict::Operand;
pub use self::verdict::still_holds;
use super::language::{Terms, extract_terms};
use super::markers::Marker;
use super::reading::{Role, Style, Written, read, sentences, start_of};
use crate::record::{Citation, Figure, Transcript};
use crate::store::Tables;

/// How many bytes before a sentence count as its context.
const PARAGRAPH_LENGTH: usize = 400;

/// An answer's text being held against the record.
pub(super) struct Check<'a> {
    text: &'a str,
    style: Style,
    transcript: &'a Transcript,
    tables: &'a mut Tables,
    indices: HashMap<String, Rc<TableIndex<'a>>>,
    contents: Contents,
    /// The scales that each heading or lead-in mentions, as it is over many figures.
    scales: HashMap<&'a str, Vec<f64>>,
    heading_terms: HashMap<[&'a str; 2], Rc<Terms>>,
    question: Rc<Terms>,
    /// The bits of each number that the user wrote, and of each in a query's conditions.
    users_numbers: HashSet<u64>,
    thresholds: HashSet<u64>,
    /// The cells of the sentences so far.
    operands: Vec<Operand>,
}

struct Verdict {
    figure: Figure,
    cited: Option<Cited>,
    findings: Findings,
}

/// A figure that the rules could neither confirm nor contradict.
pub(super) struct Undecided {
    /// Its index among the answer's figures.
    pub figure_index: usize,
    pub number: Written,
    pub cited: Cited,
    /// Its sentence, with the paragraph or the lines that lead to it.
    pub passage_span: Range<usize>,
    pub headings: Vec<String>,
    pub needs_relation: bool,
    /// The rank that its sentence claims, or 0.
    pub rank_position: u32,
}

pub(super) struct Checked {
    pub citations: Vec<Citation>,
    pub figures: Vec<Figure>,
    pub undecided: Vec<Undecided>,
}

pub(super) fn check_answer(
    text: &str,
    markers: &[Marker],
    transcript: &Transcript,
    tables: &mut Tables,
) -> Result<Checked> {
    let targets =
        markers.iter().map(|marker| Target::of(marker, transcript, tables)).collect::<Result<Vec<_>>>()?;
    let mut check = Check::new(text, transcript, tables);
    let mut numbers = read(text, check.style);
    numbers.retain(|number| number.role != Role::Structure);

    let (mut figures, mut undecided) = (Vec::new(), Vec::new());
    for sentence in sentences(text).into_iter().filter(|_| !numbers.is_empty() || !targets.is_empty()) {
        let span = sentence.span.clone();
        let numbers = select_within(&numbers, |number| number.span.start, span.clone());
        let ahead = select_within(&targets, |target| target.span.start, span.start..sentence.block_end);
        // The rows of a table and the items of a list do not continue one another.
        let before = &text[text.ceil_char_boundary(span.start.saturating_sub(PARAGRAPH_LENGTH))..span.start];
        let is_item = !sentence.lead_in[1].is_empty() || text[span.clone()].starts_with(['|', '-']);
        let preceding = if is_item { before.rsplit('\n').next().unwrap_or_default() } else { before };
        for (number, Verdict { figure, cited, findings }) in
            check.check_sentence(&sentence, preceding, numbers, ahead)?
        {
            if let Some(cited) = cited.filter(|_| {
                findings.get_worst().is_some_and(|objection| objection.severity == Severity::Undecided)
            }) {
                let headings =
                    sentence.lead_in.into_iter().chain([sentence.column_heading(number.span.start)]);
                undecided.push(Undecided {
                    figure_index: figures.len(),
                    headings: headings.filter(|heading| !heading.is_empty()).map(str::to_owned).collect(),
                    number,
                    cited,
                    passage_span: span.start - preceding.len()..span.end,
                    needs_relation: findings.needs_relation,
                    rank_position: findings.rank_position,
                });
            }
            figures.push(figure);
        }
    }

    let mut citations = Vec::<Citation>::new();
    for Target { span, source, fault, .. } in targets {
        match citations.last_mut().filter(|last| last.span == span) {
            Some(shared) => shared.fault = shared.fault.take().or(fault),
            None => citations.push(Citation { span, source, fault }),
        }
    }
    Ok(Checked { citations, figures, undecided })
}

fn select_within<T>(sorted: &[T], get_offset: impl Fn(&T) -> usize, span: Range<usize>) -> &[T] {
    let find = |offset: usize| sorted.partition_point(|item| get_offset(item) < offset);
    &sorted[find(span.start)..find(span.end)]
}

impl<'a> Check<'a> {
    pub fn new(text: &'a str, transcript: &'a Transcript, tables: &'a mut Tables) -> Self {
        let messages = || transcript.user_messages().rev().map(|message| start_of(&message.text));
        let asked = messages().flat_map(|message| read(message, Style::of(message)));
        let analyses =
            transcript.sources().filter_map(|source| source.query.as_ref()?.analysis.as_ref()).flatten();
        let thresholds =
            analyses.flat_map(|analysis| &analysis.filters).flat_map(|filter| &filter.thresholds);
        Self {
            text,
            style: Style::of(text),
            transcript,
            tables,
            indices: HashMap::new(),
            contents: Contents::default(),
            scales: HashMap::new(),
            heading_terms: HashMap::new(),
            question: Rc::new(extract_terms(messages().next().unwrap_or_default())),
            users_numbers: asked.map(|number| number.value.to_bits()).collect(),
            thresholds: thresholds.map(|threshold| threshold.abs().to_bits()).collect(),
            operands: Vec::new(),
        }
    }

    pub fn load_index(&mut self, name: &str) -> Result<Rc<TableIndex<'a>>> {
        if let Some(index) = self.indices.get(name) {
            return Ok(Rc::clone(index));
        }
        let (source, table) =
            self.transcript.table(name).with_context(|| format!("there is no table {name}"))?;
        let headings = query::describe_headings(source, table, self.transcript);
        let index = Rc::new(TableIndex::load(source, table, headings, self.tables)?);
        self.indices.insert(name.to_owned(), Rc::clone(&index));
        Ok(index)
    }

    pub fn read_cell(&mut self, index: &TableIndex, position: Position) -> Result<Cited> {
        Cited::read(
            index.source,
            (index.table, position.row as u64 + 1, position.column),
            self.transcript,
            self.tables,
        )
    }
}
