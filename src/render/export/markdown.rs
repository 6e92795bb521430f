//! A report in Markdown that holds no image, link or HTML, whichever program shows it.

use std::fmt::Write;
use std::sync::LazyLock;

use anyhow::Result;
use jiff::Timestamp;
use regex::Regex;

use crate::record::{Answer, Cell, Source, StoredTable, Transcript};
use crate::render::report_parts::{CitedCells, Fact, facts, stamp};
use crate::render::{
    CORRECTED, Correction, caveats, figure_detail, figure_summary, inert, inert_line, list_annotations,
    marked_text, status_word,
};
use crate::store::Tables;

const FIRST_ROWS: u64 = 20;

pub fn markdown(id: &str, transcript: &Transcript, tables: &mut Tables) -> Result<String> {
    let (mut out, mut charts) = (String::new(), 1..);
    for (question, answer) in transcript.answered() {
        writeln!(out, "# {}\n", plain(question))?;
        write_answer(&mut out, answer)?;
        Correction::find(answer, transcript)
            .map_or(Ok(()), |correction| write_correction(&mut out, &correction))?;
        for (chart, number) in answer.charts.iter().zip(&mut charts) {
            let command = format!("alala export {id} --chart {number} --output chart.svg");
            writeln!(out, "Chart of {}: {} (`{command}`)\n", plain(&chart.table), plain(&chart.title))?;
        }
    }
    let cited = CitedCells::of(transcript);
    if transcript.sources().next().is_some() {
        writeln!(out, "# Sources\n")?;
    }
    for source in transcript.sources() {
        write_source(&mut out, source)?;
        source.tables.iter().try_for_each(|table| write_table(&mut out, table, &cited, tables))?;
    }
    writeln!(out, "Exported from Alala, conversation {id}, on {}.", stamp(Timestamp::now()))?;
    Ok(out)
}

fn write_answer(out: &mut String, answer: &Answer) -> Result<()> {
    writeln!(out, "{}\n", defuse(&marked_text(answer)))?;
    let by = format!("Answered by {}.", answer.model);
    let remarks: Vec<_> = figure_summary(answer).into_iter().chain(caveats(answer)).chain([by]).collect();
    writeln!(out, "*{}*\n", plain(&remarks.join(" ")))?;
    if !answer.figures.is_empty() {
        writeln!(out, "| Figure | Status | Evidence |\n|--:|---|---|")?;
        for it in &answer.figures {
            writeln!(
                out,
                "| {} | {} | {} |",
                plain(&it.text),
                status_word(it.status),
                plain(&figure_detail(it))
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_correction(out: &mut String, Correction { draft, changes }: &Correction<'_>) -> Result<()> {
    writeln!(out, "{CORRECTED}\n")?;
    changes.iter().try_for_each(|change| writeln!(out, "- {}", plain(change)))?;
    writeln!(out, "\nThe whole draft:\n")?;
    marked_text(draft).lines().try_for_each(|line| writeln!(out, "> {}", plain(line)))?;
    Ok(writeln!(out)?)
}

fn write_source(out: &mut String, source: &Source) -> Result<()> {
    writeln!(out, "## [{}] {}\n", source.number, plain(source.title()))?;
    for (label, fact) in facts(source) {
        match fact {
            Fact::Sql(code) => {
                let lines: String = inert(&code).lines().map(|line| format!("      {line}\n")).collect();
                writeln!(out, "- {label}:\n\n{lines}")?;
            }
            other => writeln!(out, "- {label}: {}", plain(other.text()))?,
        }
    }
    if source.tables.is_empty() {
        writeln!(out, "- Result: {}", plain(&source.output.text))?;
    }
    Ok(writeln!(out)?)
}

fn write_table(out: &mut String, table: &StoredTable, cited: &CitedCells, tables: &mut Tables) -> Result<()> {
    let (rows, cut) = cited.excerpt(table, FIRST_ROWS, tables)?;
    let cut = cut.map(|words| format!(" {words}")).unwrap_or_default();
    writeln!(out, "Table {} ({}).{cut}\n", table.name, plain(&table.title))?;
    for (label, text) in list_annotations(table) {
        writeln!(out, "{label}: {}\n", plain(text))?;
    }
    let headings: String = table.columns.iter().map(|it| format!(" {} |", plain(&it.heading()))).collect();
    let rules: String =
        table.columns.iter().map(|it| if it.kind.is_numeric() { "--:|" } else { "---|" }).collect();
    writeln!(out, "| Row |{headings}\n|--:|{rules}")?;
    for (number, row) in rows {
        let shown =
            |cell: &Cell| if *cell == Cell::Missing { "–".to_owned() } else { plain(&cell.to_string()) };
        let cells: String = row.iter().map(|cell| format!(" {} |", shown(cell))).collect();
        writeln!(out, "| {number} |{cells}")?;
    }
    Ok(writeln!(out)?)
}

/// Keeps a model's formatting. Every link, image and reference needs `](` or `]:`, and every tag `<`
/// before a word, so those are broken up. Programs disagree on where code ends, so code is no exception.
pub(in crate::render) fn defuse(markdown: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(\S)").expect("the pattern is valid"));
    let unlinked = inert(markdown).replace("](", r"]\(").replace("]:", r"]\:").replace("<<", "&lt;&lt;");
    TAG.replace_all(&unlinked, "&lt;$1").into_owned()
}

/// Text that has no formatting, on one line.
fn plain(text: &str) -> String {
    static SYNTAX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\\`*|~$]|\b_|_\b|&#?\w+;").expect("the pattern is valid"));
    defuse(&SYNTAX.replace_all(&inert_line(text), r"\$0"))
}
