//! A whole conversation as one HTML file, which needs no script and no network.

use anyhow::Result;
use jiff::Timestamp;
use maud::{DOCTYPE, Html, html};

use super::answer_markdown::address_html;
use super::html_table::{cell_id, marked_table};
use super::numbers::cell_text;
use super::report_parts::{CitedCells, Fact, facts, stamp};
use super::{answer, card, cell_label, chart, describe_derivation, describe_method, inert, status_word};
use crate::record::{Answer, Cell, Figure, Source, StoredTable, Transcript};
use crate::store::{Replies, Tables};

const FIRST_ROWS: u64 = 100;
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

pub fn html(id: &str, transcript: &Transcript, tables: &mut Tables, replies: &Replies) -> Result<String> {
    let (answered, cited) = (transcript.answered(), CitedCells::of(transcript));
    let title = answered.first().map_or("Alala", |(question, _)| question);
    let page = html! {
        (DOCTYPE)
        html {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta http-equiv="x-dns-prefetch-control" content="off";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (format!("{:.120}", inert(title))) }
                style { (Html::from_already_escaped([answer::CSS, card::CSS, chart::CSS].concat())) }
            }
            body.report {
                header { b { "Alala" } span { "Conversation " (id) " · exported " (stamp(Timestamp::now())) } }
                main {
                    @for (question, answer) in answered { (turn(question, answer, transcript, tables)?) }
                    @if transcript.sources().next().is_some() { h2.sources { "Sources" } }
                    @for it in transcript.sources() { (source(it, &cited, tables, replies)?) }
                }
                footer {
                    "The line under each answer says what was checked. A cell is a plugin's reading of a reply "
                    "or file, which its hash identifies."
                }
            }
        }
    };
    Ok(page.into_string())
}

fn turn(question: &str, answer: &Answer, transcript: &Transcript, tables: &mut Tables) -> Result<Html> {
    Ok(html! {
        article {
            h2.question.long[question.len() > 160] { (inert(question)) }
            p.byline { "Answered by " (inert(&answer.model)) }
            (answer::html(answer))
            (answer::render_correction(answer, transcript))
            @for it in &answer.charts {
                figure { (chart::Plot::in_conversation(it, transcript, tables)?.inline()?) }
            }
            @if !answer.figures.is_empty() {
                div.wide.evidence tabindex="0" { table {
                    thead { tr { th.right { "Figure" } th { "Check" } th { "Cell" } th.right { "Value" } } }
                    tbody { @for it in &answer.figures { (evidence_row(it, transcript)) } }
                } }
            }
        }
    })
}

fn evidence_row(figure: &Figure, transcript: &Transcript) -> Html {
    let status = status_word(figure.status);
    let derivation = describe_derivation(figure);
    // A derived figure's cell is only one of its operands.
    let number =
        figure.cell.as_ref().filter(|cell| derivation.is_none() && !matches!(cell.value, Cell::Text(_)));
    let remarks = [figure.reason.clone(), derivation, describe_method(figure)].into_iter().flatten();
    let value = number.map(|cell| {
        let column =
            transcript.table(&cell.table).and_then(|(_, it)| it.columns.get(it.column(&cell.column)?));
        cell_text(&cell.value, column)
    });
    html! {
        tr {
            th.right scope="row" { (inert(&figure.text)) }
            td { @if figure.status.is_checked() { (status) } @else { span.warning { (status) } } }
            td {
                @if let Some(cell) = &figure.cell {
                    (inert(&cell_label(cell))) " "
                    a.place href={ "#" (cell_id(&cell.table, cell.row, &cell.column)) } { (cell.table) ", row " (cell.row) }
                    @if let Some(origin) = &cell.origin { " (" (inert(origin)) ")" }
                }
                @for remark in remarks { div.reason { (inert(&remark)) } }
            }
            td.right { (value.unwrap_or_default()) }
        }
    }
}

fn source(source: &Source, cited: &CitedCells, tables: &mut Tables, replies: &Replies) -> Result<Html> {
    Ok(html! {
        section.source id={ "source-" (source.number) } {
            h3 { span.number { "[" (source.number) "]" } " " (inert(source.title())) }
            @if source.query.is_none() && !source.output.text.is_empty() {
                p.caption { (inert(&source.output.text)) }
            }
            (facts_html(source))
            @if source.output.card.is_some() { (card::html(source, tables, replies)?) }
            @for it in &source.tables { (table(it, cited, tables)?) }
        }
    })
}

/// All that the host recorded of how a source came to be.
pub fn facts_html(source: &Source) -> Html {
    html! {
        dl.facts {
            @for (label, fact) in facts(source) {
                dt { (label) }
                @match fact {
                    Fact::Text(text) => dd { (inert(&text)) },
                    Fact::Code(code) => dd { code { (inert(&code)) } },
                    Fact::Sql(sql) => dd { pre { (inert(&sql)) } },
                    Fact::Address(address) => dd { (address_html(&address)) },
                    Fact::Warning(text) => dd.caveat { (inert(&text)) },
                }
            }
        }
    }
}

fn table(table: &StoredTable, cited: &CitedCells, tables: &mut Tables) -> Result<Html> {
    let (rows, cut) = cited.excerpt(table, FIRST_ROWS, tables)?;
    let rows = rows.iter().map(|(number, row)| (*number, row));
    Ok(html! {
        h4.table-name { "Table " (table.name) " " span { "· " (inert(&table.title)) } }
        (marked_table(table, rows, |row, column| cited.contains(&table.name, row, column), cut))
    })
}
