//! An answer as HTML, for a report or a web page. A citation of source 3 links to `#source-3`.

use maud::{Html, html};

use super::answer_markdown::Markdown;
pub use super::answer_markdown::address_html;
use super::{CORRECTED, Correction, caveats, figure_detail, figure_summary, inert, marked_text, status_word};
use crate::record::{Answer, Citation, Figure, Segment, Transcript};

/// The look of answers and reports, light and dark. It sets the variables that charts and cards use.
pub const CSS: &str = include_str!("report.css");

/// The text with its figures and citations marked, and below it what the check found.
pub fn html(answer: &Answer) -> Html {
    let mut markdown = Markdown::new();
    for segment in answer.segments() {
        match segment {
            Segment::Text(text) => markdown.push_text(text),
            Segment::Figure(place, it) => {
                markdown.push_mark(&answer.text[it.span.clone()], figure(place, it))
            }
            Segment::Citation(it) => {
                markdown.bind();
                markdown.push_mark(&answer.text[it.span.clone()], citation(it));
            }
        }
    }
    html! {
        div.answer { (markdown.html()) }
        div.verdict {
            @if let Some(summary) = figure_summary(answer) { p { (summary) } }
            @for caveat in caveats(answer) { p.caveat { (inert(&caveat)) } }
        }
    }
}

/// Lists each figure that is not checked, with the reason.
pub fn render_unchecked_figures(answer: &Answer) -> Html {
    html! {
        div.verdict.unchecked {
            @for figure in answer.figures.iter().filter(|figure| !figure.status.is_checked()) {
                p { b { (inert(&figure.text)) } " is " (status_word(figure.status)) ": " (inert(&figure_detail(figure))) }
            }
        }
    }
}

/// Renders what a correction changed and the whole draft, or nothing if `answer` is a first draft.
pub fn render_correction(answer: &Answer, transcript: &Transcript) -> Html {
    html! {
        @if let Some(Correction { draft, changes }) = Correction::find(answer, transcript) {
            div.verdict.correction {
                p { b { (CORRECTED) } }
                @for change in &changes { p { (inert(change)) } }
                details { summary { "The whole draft" } blockquote { (inert(&marked_text(draft))) } }
            }
        }
    }
}

/// Text that has not been checked, such as an answer that is still streaming.
pub fn draft_html(text: &str) -> Html {
    let mut markdown = Markdown::new();
    markdown.push_text(text);
    html! { div.answer.draft { (markdown.html()) } }
}

fn figure(place: usize, figure: &Figure) -> Html {
    let (cell, status) = (figure.cell.as_ref(), status_word(figure.status));
    html! {
        span.figure.(status) title=(inert(&figure_detail(figure))) data-figure=(place)
            data-source=[figure.source] data-table=[cell.map(|it| &it.table)]
            data-row=[cell.map(|it| it.row)] data-column=[cell.map(|it| &it.column)] { (inert(&figure.text)) }
        @if !figure.status.is_checked() { " " span.warning { (status) } }
    }
}

fn citation(Citation { source, fault, .. }: &Citation) -> Html {
    html! {
        @if let Some(fault) = fault {
            s.citation title=(inert(fault)) { "[" (source) "]" } " " span.warning { "false citation" }
        } @else {
            a.citation href={ "#source-" (source) } data-source=(source) { "[" (source) "]" }
        }
    }
}

#[cfg(test)]
#[path = "answer_tests.rs"]
mod tests;
