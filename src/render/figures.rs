//! The words for what the figure check found, the same wherever an answer is shown.

use super::plural;
use crate::record::{
    Answer, Basis, Cell, Citation, CitedCell, Derivation, Figure, ReasonCode, Relation, Segment, Settler,
    Status,
};

/// Such as "Germany · 2019 · unemployment · %".
pub fn cell_label(cell: &CitedCell) -> String {
    let labels =
        cell.labels.iter().map(|(_, label)| console::truncate_str(&label.to_string(), 60, "…").into_owned());
    let unit = cell.unit.clone().filter(|unit| !cell.measure.contains(unit));
    labels
        .take(5)
        .chain([cell.measure.clone()])
        .chain(unit)
        .chain(cell.flag.clone())
        .collect::<Vec<_>>()
        .join(" · ")
}

/// Returns a figure's evidence, such as "[3] Germany · 2019 · unemployment · % = 4.21 (Sheet1!C7)", after
/// the reason why it is not checked or before how it was.
pub fn figure_detail(figure: &Figure) -> String {
    let source = figure.source.map(|number| format!("[{number}]"));
    let cells = describe_derivation(figure).or_else(|| figure.cell.as_ref().map(describe_cell));
    let evidence = source.into_iter().chain(cells).collect::<Vec<_>>().join(" ");
    let detail = match &figure.reason {
        None => evidence,
        Some(reason) if evidence.is_empty() => reason.clone(),
        Some(reason) => format!("{reason}: {evidence}"),
    };
    let parts = [detail].into_iter().filter(|detail| !detail.is_empty()).chain(describe_method(figure));
    parts.collect::<Vec<_>>().join("; ")
}

fn describe_cell(cell: &CitedCell) -> String {
    let origin = cell.origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
    match &cell.value {
        Cell::Text(_) => format!("{}, row {}{origin}", cell_label(cell), cell.row),
        Cell::Missing => format!("{} is missing{origin}", cell_label(cell)),
        number => format!("{} = {number}{origin}", cell_label(cell)),
    }
}

/// Returns the operation and the two cells of a figure that the host computed.
pub fn describe_derivation(figure: &Figure) -> Option<String> {
    let (operation, cell, base) = figure.relations.iter().find_map(|relation| match relation {
        Relation::Derived { operation, cell, base } => Some((operation, cell, base)),
        _ => None,
    })?;
    let [cell, base] = [cell, base].map(describe_cell);
    Some(match operation {
        Derivation::Difference => format!("the difference from {base} to {cell}"),
        Derivation::RelativeChange => format!("the relative change from {base} to {cell}"),
        Derivation::Ratio => format!("the ratio of {cell} to {base}"),
    })
}

/// Returns how a figure got its status, unless the rules found it in the cell that the model cited.
pub fn describe_method(figure: &Figure) -> Option<String> {
    let by_host = match figure.reason_code {
        Some(ReasonCode::Linked) => Some("linked to this cell by Alala"),
        Some(ReasonCode::Derived) => Some("computed by Alala"),
        _ => None,
    };
    let by_review = (figure.settled_by == Some(Settler::Review)).then_some("settled by the review");
    let methods: Vec<_> = by_host.into_iter().chain(by_review).collect();
    (!methods.is_empty()).then(|| methods.join(", "))
}

pub fn status_word(status: Status) -> &'static str {
    match status {
        Status::Matched => "matched",
        Status::Computed => "computed",
        Status::Unconfirmed => "unconfirmed",
        Status::Unsupported => "unsupported",
    }
}

/// What follows a segment in plain text if it is not to be trusted, such as ` (unsupported)`.
pub fn warning_mark(segment: Segment<'_>) -> Option<String> {
    match segment {
        Segment::Figure(_, figure) if !figure.status.is_checked() => {
            Some(format!(" ({})", status_word(figure.status)))
        }
        Segment::Citation(citation) if citation.fault.is_some() => Some(" (false citation)".to_owned()),
        _ => None,
    }
}

/// The text as it was written, with a warning after each thing that is not to be trusted.
pub fn marked_text(answer: &Answer) -> String {
    let marked = |segment| {
        let written = match segment {
            Segment::Text(text) => text,
            Segment::Figure(_, Figure { span, .. }) | Segment::Citation(Citation { span, .. }) => {
                &answer.text[span.clone()]
            }
        };
        written.to_owned() + &warning_mark(segment).unwrap_or_default()
    };
    answer.segments().into_iter().map(marked).collect()
}

/// Returns the count of each status, such as "7 figures: 5 match source cells, 2 computed.", and what the
/// check covered.
pub fn figure_summary(answer: &Answer) -> Option<String> {
    let part = |status| match (answer.figures.iter().filter(|figure| figure.status == status).count(), status)
    {
        (0, _) => None,
        (1, Status::Matched) => Some("1 matches a source cell".to_owned()),
        (count, Status::Matched) => Some(format!("{count} match source cells")),
        (count, _) => Some(format!("{count} {}", status_word(status))),
    };
    let all = [Status::Matched, Status::Computed, Status::Unconfirmed, Status::Unsupported];
    let (count, parts) =
        (answer.figures.len(), all.into_iter().filter_map(part).collect::<Vec<_>>().join(", "));
    let scope = match answer.wording_checked {
        true => "Values, labels and comparisons were checked; statements without a figure were not.",
        false => "Wording is not checked.",
    };
    (count > 0).then(|| format!("{}: {parts}. {scope}", plural(count, "figure")))
}

/// What a reader must know about an answer beside its figures.
pub fn caveats(answer: &Answer) -> Vec<String> {
    let basis = match answer.basis {
        Basis::Cited => None,
        Basis::Uncited => Some("The answer cites nothing. These sources were fetched for it.".to_owned()),
        Basis::NoSourceConsulted => Some("No source consulted.".to_owned()),
    };
    let faults = answer
        .citations
        .iter()
        .filter_map(|citation| Some(format!("False citation: {}.", citation.fault.as_ref()?)));
    let mut all: Vec<_> = basis.into_iter().chain(faults).collect();
    all.dedup();
    all
}
