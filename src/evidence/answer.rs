use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;

use super::check::{Checked, check_answer};
use super::{MarkerFilter, Review};
use crate::record::{Answer, Basis, Entry, Status, Transcript};
use crate::store::Tables;

const MAX_CORRECTION_COUNT: usize = 20;

pub struct Assessment {
    /// Its undecided figures are `unconfirmed` until `review` settles them.
    pub answer: Answer,
    pub review: Review,
}

/// Holds a model's final text against the record.
pub fn assess(
    written: &str,
    model: &str,
    transcript: &Transcript,
    tables: &mut Tables,
) -> Result<Assessment> {
    let (text, markers) = MarkerFilter::strip(written);
    let Checked { citations, figures, undecided } = check_answer(&text, &markers, transcript, tables)?;
    let mut charts = Vec::new();
    for entry in transcript.last_turn() {
        match entry {
            Entry::Chart(chart) if !charts.contains(chart) => charts.push(chart.clone()),
            _ => {}
        }
    }
    let charted = charts.iter().filter_map(|chart| Some(transcript.table(&chart.table)?.0.number));
    let cited = citations
        .iter()
        .map(|citation| citation.source)
        .filter(|&number| transcript.source(number).is_some());
    let used: BTreeSet<_> = cited.chain(charted).collect();
    let fetched: Vec<_> =
        transcript.last_turn().iter().filter_map(Entry::source).map(|source| source.number).collect();
    let (basis, sources) = match (used.is_empty(), fetched.is_empty()) {
        (false, _) => (Basis::Cited, used.into_iter().collect()),
        (true, false) => (Basis::Uncited, fetched),
        (true, true) => (Basis::NoSourceConsulted, Vec::new()),
    };
    let answer = Answer {
        text,
        model: model.to_owned(),
        basis,
        sources,
        citations,
        figures,
        charts,
        wording_checked: true,
    };
    Ok(Assessment { review: Review::new(&answer, undecided), answer })
}

/// What to tell the model about an answer with unsupported figures.
pub fn correction(answer: &Answer) -> Option<String> {
    let unsupported: Vec<_> =
        answer.figures.iter().filter(|figure| figure.status == Status::Unsupported).collect();
    let mut text = "(The figure check refused these figures in your answer.".to_owned();
    for figure in unsupported.iter().take(MAX_CORRECTION_COUNT) {
        write!(text, "\n- {}: {}", figure.text, figure.reason.as_deref().unwrap_or_default()).ok()?;
        if let Some(cell) = figure.cell.as_ref().filter(|cell| cell.value.as_number().is_some()) {
            write!(text, ", which is {} {}", cell.value, cell.unit.as_deref().unwrap_or_default()).ok()?;
        }
    }
    if unsupported.len() > MAX_CORRECTION_COUNT {
        write!(text, "\n- and {} more", unsupported.len() - MAX_CORRECTION_COUNT).ok()?;
    }
    text += "\nWrite the whole answer again, without mentioning this. Put [source:row:column] straight after each figure, \
             get any sum or difference from query_tables, and leave out what no source has.)";
    (!unsupported.is_empty()).then_some(text)
}
