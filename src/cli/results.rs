//! Answers, sources and calls as text.

use anyhow::Result;
use console::Style;
use jiff::Timestamp;

use super::output::{self, ACCENT, BOLD, DIM, PLAIN, Styled, WARNING};
use crate::record::{
    Answer, Compaction, Outcome, Segment, Source, StoredTable, ToolCall, ToolResult, Transcript,
};
use crate::render::chart::Plot;
use crate::render::steps::{DiffLine, compacted, went_wrong};
use crate::render::{
    CORRECTED, Correction, TextTable, call_arguments, card, caveats, describe_method, figure_detail,
    figure_summary, marked_text, plural, provenance, table_size, terminal, typed_constants, warning_mark,
};
use crate::store::Tables;

const LISTED_FIGURES: usize = 12;
const GLIMPSED_CARDS: usize = 3;
const GLIMPSED_LINES: usize = 8;
const SHOWN_ROWS: u64 = 50;

pub fn call_line(call: &ToolCall) -> Styled {
    Styled::new(&PLAIN, &format!("● {:.80} ", call.name)).and(&DIM, &call_arguments(call))
}

/// Each of Build's results starts with its summary. Of a check or a command, more is worth seeing.
pub fn build_result_lines(result: &ToolResult) -> Styled {
    let is_fine = !went_wrong(result, true);
    let lines = if is_fine && result.tool != "shell" { 1 } else { 6 };
    indented(&result.text, lines, if is_fine { &DIM } else { &WARNING })
}

pub fn report_lines(report: &str, passed: bool) -> Styled {
    indented(report, 20, if passed { &DIM } else { &WARNING })
}

fn indented(text: &str, most: usize, style: &Style) -> Styled {
    let more = text.lines().count().checked_sub(most).filter(|&more| more > 0 && most > 1);
    let lines = text
        .lines()
        .take(most)
        .map(|line| format!("{line:.300}"))
        .chain(more.map(|more| format!("… {}", plural(more, "more line"))));
    Styled::lines(lines.map(|line| Styled::new(style, &format!("  {line}"))))
}

pub fn diff_lines(diff: &str) -> impl Iterator<Item = Styled> {
    diff.lines().map(|line| match DiffLine::of(line) {
        DiffLine::File => Styled::new(&BOLD, line),
        DiffLine::Added => Styled::new(&PLAIN.green(), line),
        DiffLine::Removed => Styled::new(&PLAIN.red(), line),
        DiffLine::Context => Styled::new(&DIM, line),
    })
}

pub fn result_line(result: &ToolResult) -> Option<Styled> {
    match (&result.source, result.outcome) {
        (Some(source), _) => {
            let sizes = source.tables.iter().take(3).map(|table| format!(" · {}", table_size(table)));
            Some(Styled::new(
                &DIM,
                &format!("  [{}] {:.120}{}", source.number, source.title(), sizes.collect::<String>()),
            ))
        }
        (None, Outcome::Completed) => None,
        (None, _) => Some(Styled::new(&WARNING, &format!("  {:.400}", result.text))),
    }
}

pub fn compaction_line(compaction: &Compaction) -> Styled {
    Styled::new(&DIM, &compacted(compaction))
}

pub fn question(text: &str) -> Styled {
    let marked = |(place, line)| Styled::new(&ACCENT, if place == 0 { "> " } else { "  " }).and(&BOLD, line);
    output::fit(Styled::lines(text.lines().enumerate().map(marked)))
}

/// A terminal gets the Markdown laid out, and a glimpse of each card. A pipe gets it as written.
pub fn print_answer(answer: &Answer, transcript: &Transcript, tables: &mut Tables) -> Result<()> {
    output::line(match output::width() {
        Some(width) => Styled::lines(terminal::answer(answer, width)),
        None => answer_text(answer),
    })?;
    print_charts(answer, transcript, tables)?;
    print_footer(answer, transcript, tables)
}

/// Prints the whole of a draft that a correction replaced.
pub fn print_draft(draft: &Answer) -> Result<()> {
    output::line(Styled::new(&DIM, "The first draft, which was corrected:"))?;
    let text = marked_text(draft);
    print(Styled::lines(text.lines().map(|line| Styled::new(&DIM, &format!("    {line}")))))
}

/// An answer's text with what is not checked marked.
fn answer_text(answer: &Answer) -> Styled {
    answer.segments().into_iter().fold(Styled::default(), |text, segment| {
        let mark = warning_mark(segment);
        let text = match segment {
            Segment::Text(plain) => text.then(Styled::plain(plain)),
            Segment::Figure(_, figure) => {
                text.and(if mark.is_some() { &WARNING } else { &PLAIN }, &figure.text)
            }
            Segment::Citation(citation) => text.and(&PLAIN, &format!("[{}]", citation.source)),
        };
        text.and(&WARNING, &mark.unwrap_or_default())
    })
}

fn print_charts(answer: &Answer, transcript: &Transcript, tables: &mut Tables) -> Result<()> {
    answer.charts.iter().try_for_each(|chart| match Plot::in_conversation(chart, transcript, tables) {
        Ok(plot) => output::say(&format!("\n{}", plot.text(output::width().unwrap_or(80)).join("\n"))),
        Err(error) => print(Styled::new(&WARNING, &format!("A chart cannot be drawn: {error:#}"))),
    })
}

/// What follows an answer's text: its caveats, corrections, numbered sources, and what each figure stands on.
fn print_footer(answer: &Answer, transcript: &Transcript, tables: &mut Tables) -> Result<()> {
    output::say("")?;
    caveats(answer).iter().try_for_each(|caveat| print(Styled::new(&WARNING, caveat)))?;
    if let Some(correction) = Correction::find(answer, transcript) {
        print(Styled::plain(CORRECTED))?;
        correction
            .changes
            .iter()
            .try_for_each(|change| print(Styled::new(&DIM, &format!("    {change}"))))?;
    }
    for source in transcript.with_inputs(&answer.sources) {
        print_source(source)?;
        let is_glimpsed = answer.sources.iter().rev().take(GLIMPSED_CARDS).any(|&it| it == source.number);
        output::width()
            .filter(|_| is_glimpsed)
            .map_or(Ok(()), |width| print_glimpse(source, tables, width))?;
    }
    let Some(summary) = figure_summary(answer) else { return Ok(()) };
    output::say("")?;
    // Every doubt is listed, as is each figure that was linked, derived or reviewed, and the others while they are few.
    let listed = answer.figures.iter().filter(|figure| {
        answer.figures.len() <= LISTED_FIGURES
            || !figure.status.is_checked()
            || describe_method(figure).is_some()
    });
    for figure in listed {
        let (style, mark) = if figure.status.is_checked() { (&DIM, "✓") } else { (&WARNING, "?") };
        print(Styled::new(style, &format!("{mark} {}  {}", figure.text, figure_detail(figure))))?;
    }
    print(Styled::plain(&summary))
}

fn print_glimpse(source: &Source, tables: &mut Tables, width: usize) -> Result<()> {
    let lines = card::text(source, tables, width.saturating_sub(6))?;
    let shown = if lines.len() > GLIMPSED_LINES { GLIMPSED_LINES - 1 } else { lines.len() };
    let more = (shown < lines.len()).then_some("…");
    let mut lines = lines[..shown].iter().map(String::as_str).chain(more);
    lines.try_for_each(|line| output::line(Styled::new(&DIM, "    │ ").and(&PLAIN, line)))
}

fn print(text: Styled) -> Result<()> {
    output::line(output::fit(text))
}

/// What a source says, and its card or else its tables.
pub fn print_content(source: &Source, tables: &mut Tables, for_all: &str) -> Result<()> {
    print(Styled::plain(&source.output.text))?;
    if source.output.card.is_some() {
        let lines = card::text(source, tables, output::width().unwrap_or(usize::MAX))?;
        return output::say(&format!("\n{}", lines.join("\n")));
    }
    source
        .tables
        .iter()
        .try_for_each(|table| output::say("").and_then(|()| print_table(table, tables, for_all)))
}

pub fn print_source(source: &Source) -> Result<()> {
    let credit = source.output.credit.as_ref().map(|credit| format!(" · {credit:.200}"));
    let title =
        Styled::new(&BOLD, &format!("[{}] ", source.number)).and(&PLAIN, &format!("{:.200}", source.title()));
    print(title.and(&DIM, &credit.unwrap_or_default()))?;
    print(Styled::new(&DIM, &format!("    {}", provenance(source, Timestamp::now()))))?;
    if let Some(query) = &source.query {
        let lines = query
            .sql
            .lines()
            .map(str::to_owned)
            .chain(typed_constants(query))
            .chain(query.notes.iter().cloned());
        print(Styled::lines(lines.map(|line| Styled::new(&DIM, &format!("    {line}")))))?;
    }
    let mut reasons = source.tables.iter().filter_map(|table| table.incomplete.as_ref());
    reasons.try_for_each(|reason| print(Styled::new(&WARNING, &format!("    Incomplete: {reason}"))))
}

fn print_table(table: &StoredTable, tables: &mut Tables, for_all: &str) -> Result<()> {
    output::line(Styled::new(&DIM, &format!("{} · {}", table.title, table_size(table))))?;
    table.caption.iter().try_for_each(|caption| print(Styled::plain(caption)))?;
    table
        .warnings
        .iter()
        .try_for_each(|warning| print(Styled::new(&WARNING, &format!("Warning: {warning}"))))?;
    output::table(&TextTable::of(table, &tables.rows(table, 0..SHOWN_ROWS)?))?;
    if let more @ 1.. = table.row_count.saturating_sub(SHOWN_ROWS) {
        output::line(Styled::new(&DIM, &format!("… and {more} more rows; {for_all}")))?;
    }
    table.notes.iter().try_for_each(|note| print(Styled::new(&DIM, &format!("Note: {note}"))))
}
