//! Answers and proposals as plain text, for programs that show them in their own way.

use jiff::Timestamp;

use super::{
    CORRECTED, Correction, caveats, describe_proposal, figure_detail, figure_summary, inert_line,
    marked_text, provenance,
};
use crate::record::{Answer, Proposal, Source, Transcript};

pub fn answer_text(answer: &Answer, transcript: &Transcript) -> String {
    let sources = transcript.with_inputs(&answer.sources).into_iter().map(source_text);
    let figures = answer.figures.iter().map(|figure| {
        format!(
            "{} {}: {}",
            if figure.status.is_checked() { "✓" } else { "?" },
            figure.text,
            figure_detail(figure)
        )
    });
    let correction = Correction::find(answer, transcript).map(|correction| {
        format!("{CORRECTED}\n{}", list(correction.changes.into_iter())).trim_end().to_owned()
    });
    let sections = [
        marked_text(answer),
        caveats(answer).join("\n"),
        correction.unwrap_or_default(),
        list(sources),
        list(figures),
    ];
    let sections = sections.into_iter().chain(figure_summary(answer)).filter(|section| !section.is_empty());
    sections.collect::<Vec<_>>().join("\n\n")
}

pub fn source_text(source: &Source) -> String {
    let gaps = source.tables.iter().filter_map(|table| table.incomplete.as_ref());
    let gaps: String = gaps.map(|reason| format!(" · Incomplete: {reason}")).collect();
    format!("[{}] {:.200} · {}{gaps}", source.number, source.title(), provenance(source, Timestamp::now()))
}

pub fn proposal_text(proposal: &Proposal) -> String {
    let terms = describe_proposal(proposal).into_iter().map(|(name, value)| format!("{name}: {value}"));
    format!(
        "To answer this, Alala proposes to build the plugin {}.\n\n{}\n\n\
         Nothing is built until you run `alala proposal approve {}`.",
        proposal.request.plugin,
        list(terms),
        proposal.id
    )
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {}", inert_line(&item))).collect::<Vec<_>>().join("\n")
}
