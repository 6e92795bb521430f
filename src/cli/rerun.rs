use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::Status;
use super::output::{self, BOLD, DIM, Output, PLAIN, Styled, WARNING};
use super::terminal::Terminal;
use crate::app::{App, RerunOutcome, RerunReport, StepReport};
use crate::evidence::{FigureCheck, Finding, Revision, RowChanges, TableChanges, same_value};
use crate::record::Cell;
use crate::render::{cell_label, plural};

const SHOWN_ROWS: usize = 10;

#[derive(Args)]
pub struct Arguments {
    /// A conversation's id, or a recipe from `alala export`
    #[arg(value_name = "ID-OR-FILE")]
    what: String,
    /// Let the files plugin read this file or folder (can be repeated)
    #[arg(long, short, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Which of a conversation's answers, from 1 [default: the last]
    #[arg(long, value_name = "N")]
    answer: Option<usize>,
    /// Let a recipe file call plugins that may send more than GET
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(app: &App, Arguments { what, file, answer, yes }: Arguments, out: Output) -> Result<Status> {
    let mut rerun = if what.contains(['.', '/']) || Path::new(&what).is_file() {
        ensure!(answer.is_none(), "a recipe file has only one answer; leave out --answer");
        app.rerun_of_file(Path::new(&what), yes)?
    } else {
        app.rerun_of_answer(&what, answer)?
    };
    rerun.attach(&file)?;
    // Progress stays on standard error, so that --json prints one value.
    let report = app.rerun(&rerun, &Terminal::new(Output { json: false })).await?;
    out.result(&report, || lines(&report).into_iter().try_for_each(output::line))?;
    Ok(match report.outcome {
        RerunOutcome::Unchanged => Status::Done,
        RerunOutcome::ReadDifferently
            if report.figures.iter().all(|figure| figure.finding == Finding::Holds) =>
        {
            Status::Done
        }
        RerunOutcome::ReadDifferently => {
            output::error(
                "some figures cannot be confirmed, because their files are now read differently; ask the question again",
            );
            Status::Failed
        }
        RerunOutcome::Changed => Status::Changed,
        RerunOutcome::Failed => {
            if let Some((source, error)) =
                report.steps.iter().find_map(|it| Some((it.source, it.error.as_ref()?)))
            {
                output::error(&format!("source {source} failed: {error}"));
            }
            Status::Failed
        }
    })
}

fn lines(report: &RerunReport) -> Vec<Styled> {
    let mut lines = vec![Styled::new(&BOLD, &format!("> {:.300}", report.question)), Styled::default()];
    lines.extend(report.steps.iter().flat_map(step_lines));
    lines.push(Styled::default());
    lines.extend(report.figures.iter().filter_map(figure_line));
    let verdict = match report.outcome {
        RerunOutcome::Unchanged => "Nothing changed.",
        RerunOutcome::ReadDifferently => {
            "The files are unchanged, but are now read into other tables, columns or rows."
        }
        RerunOutcome::Changed => "The data changed.",
        RerunOutcome::Failed => "Not every step ran.",
    };
    let (all, unchecked) = (report.figures.len(), report.unchecked_figures);
    let holding = report.figures.iter().filter(|figure| figure.finding == Finding::Holds).count();
    let held = (all > 0).then(|| format!(" Figures that still hold: {holding} of {all}."));
    let never = (unchecked > 0).then(|| format!(" Never checked: {unchecked}."));
    lines.push(Styled::new(&BOLD, verdict).and(&PLAIN, &held.into_iter().chain(never).collect::<String>()));
    lines
}

fn step_lines(step: &StepReport) -> Vec<Styled> {
    let (style, word) = match step.outcome {
        RerunOutcome::Unchanged => (&DIM, "unchanged"),
        RerunOutcome::ReadDifferently => (&WARNING, "same data, read differently"),
        RerunOutcome::Changed => (&WARNING, "changed"),
        RerunOutcome::Failed => (&WARNING, "failed"),
    };
    let title = format!("{:.120} · ", step.title.as_ref().unwrap_or(&step.tool));
    let head = Styled::new(&BOLD, &format!("[{}] ", step.source)).and(&PLAIN, &title).and(style, word);
    let note = step.plugin_changed.then(|| "Note: its plugin is not the version that first ran".to_owned());
    let words = step.error.iter().chain(&note).chain(&step.found.changes);
    let words = words.map(|text| Styled::new(&PLAIN, &format!("    {text:.400}")));
    [head].into_iter().chain(words).chain(step.found.tables.iter().flat_map(table_lines)).collect()
}

fn table_lines(TableChanges { name, old_row_count, row_count, rows }: &TableChanges) -> Vec<Styled> {
    let before = (old_row_count != row_count).then(|| format!(" (was {})", plural(old_row_count, "row")));
    let head = format!("    {name}: {}{}", plural(row_count, "row"), before.unwrap_or_default());
    let Some(changes @ RowChanges { added, removed, revised, ambiguous, .. }) = rows else {
        let why = "The recipe has only a digest of the old rows, so which of them differ cannot be shown";
        return vec![Styled::new(&PLAIN, &format!("{head}. {why}"))];
    };
    let counts = format!("{} added, {} removed, {} revised", added.len(), removed.len(), revised.len());
    let mut lines = vec![Styled::new(&PLAIN, &format!("{head} · {counts}"))];
    lines.extend(first_rows(added, &PLAIN.green(), |row| format!("+ {}", row_text(changes, row, row))));
    lines.extend(first_rows(removed, &PLAIN.red(), |row| format!("- {}", row_text(changes, row, row))));
    lines.extend(first_rows(revised, &WARNING, |Revision { old, new }| {
        format!("~ {}", row_text(changes, old, new))
    }));
    if *ambiguous > 0 {
        let doubt = "added and removed rows share their labels with others, so some may be revisions";
        lines.push(Styled::new(&DIM, &format!("      {ambiguous} {doubt}")));
    }
    lines
}

fn first_rows<T>(rows: &[T], style: &console::Style, text: impl Fn(&T) -> String) -> Vec<Styled> {
    let more = rows.len().saturating_sub(SHOWN_ROWS);
    let more = (more > 0).then(|| Styled::new(&DIM, &format!("      … and {more} more; --json prints all")));
    let line = |row| Styled::new(style, &format!("      {}", console::truncate_str(&text(row), 400, "…")));
    rows.iter().take(SHOWN_ROWS).map(line).chain(more).collect()
}

/// The labels, and then the values that differ or, if none does, all of them.
fn row_text(RowChanges { columns, labels, .. }: &RowChanges, old: &[Cell], new: &[Cell]) -> String {
    let cells = columns.iter().zip(old.iter().zip(new));
    let (names, values): (Vec<_>, Vec<_>) = cells.partition(|(column, _)| labels.contains(column));
    let values = values.into_iter().filter_map(|(column, (was, is))| match same_value(was, is) {
        true => (old == new).then(|| format!("{column} {}", brief(is))),
        false => Some(format!("{column} {} → {}", brief(was), brief(is))),
    });
    names.into_iter().map(|(_, (label, _))| brief(label)).chain(values).collect::<Vec<_>>().join(" · ")
}

fn figure_line(FigureCheck { text, cell, finding }: &FigureCheck) -> Option<Styled> {
    let (verdict, now) = match finding {
        Finding::Holds => return None,
        Finding::Differs { value, unit } => {
            let unit = unit.as_ref().filter(|_| *unit != cell.unit).map(|unit| format!(" ({unit})"));
            ("no longer holds", format!("is now {}{}", brief(value), unit.unwrap_or_default()))
        }
        Finding::RelationFails { reason } => {
            return Some(Styled::new(&WARNING, &format!("{text:.80} no longer holds: ")).and(&PLAIN, reason));
        }
        Finding::Gone => ("no longer holds", "is gone".to_owned()),
        Finding::Ambiguous { rows } => ("may not hold", format!("fits {rows} rows, which disagree")),
        Finding::ReadDifferently => ("cannot be confirmed", "is now read differently".to_owned()),
        Finding::Unknown => ("was not checked", "could not be fetched".to_owned()),
    };
    let head = Styled::new(&WARNING, &format!("{text:.80} {verdict}: "));
    Some(head.and(&PLAIN, &format!("{} {now}", cell_label(cell))))
}

fn brief(cell: &Cell) -> String {
    match cell {
        Cell::Missing => "missing".to_owned(),
        Cell::Text(text) => console::truncate_str(text, 80, "…").into_owned(),
        number => number.to_string(),
    }
}
