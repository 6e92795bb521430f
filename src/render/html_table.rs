use alala_types::Kind;
use maud::{Html, html};

use super::inert;
use super::numbers::{cell_text, grouped};
use crate::record::{Cell, StoredColumn, StoredTable};

/// Some of a table's rows, counted from 1, with a note of any that are left out. Each cell has
/// `data-row` and `data-column` (its SQL name). Its styles are in [`super::card::CSS`].
pub fn html_table(table: &StoredTable, rows: &[Vec<Cell>], first_row_number: u64) -> Html {
    let shown = rows.len() as u64;
    let cut = (shown > 0 && shown < table.row_count).then(|| {
        let [first, last, all] =
            [first_row_number, first_row_number + shown - 1, table.row_count].map(grouped);
        format!("Rows {first} to {last} of {all}.")
    });
    marked_table(table, (first_row_number..).zip(rows), |_, _| false, cut)
}

/// Where a link finds a cited cell.
pub(super) fn cell_id(table: &str, row: u64, column: &str) -> String {
    format!("{table}-{row}-{column}")
}

/// Any rows, each with its number. `is_cited` is asked with that and a column's SQL name.
pub(super) fn marked_table<'a>(
    table: &StoredTable,
    rows: impl Iterator<Item = (u64, &'a Vec<Cell>)>,
    is_cited: impl Fn(u64, &str) -> bool,
    cut: Option<String>,
) -> Html {
    headed_table(table, rows, is_cited, |column| html! { (column.heading()) }, cut)
}

/// The same, with headings of the caller's.
pub fn headed_table<'a>(
    table: &StoredTable,
    rows: impl Iterator<Item = (u64, &'a Vec<Cell>)>,
    is_cited: impl Fn(u64, &str) -> bool,
    heading: impl Fn(&StoredColumn) -> Html,
    cut: Option<String>,
) -> Html {
    let class = |kind: Kind| match kind {
        Kind::Integer | Kind::Number => Some("number"),
        Kind::Date => Some("date"),
        _ => None,
    };
    let mut last = None;
    html! {
        div.data-table data-table=(table.name) {
            @if let Some(caption) = &table.caption { p.table-caption { (inert(caption)) } }
            @for warning in &table.warnings { p.table-warning { (inert(warning)) } }
            div.scroll tabindex="0" role="region" aria-label=(table.title) {
                table {
                    thead { tr {
                        th.row-number scope="col" { "#" }
                        @for column in &table.columns {
                            th scope="col" class=[class(column.kind)] { (heading(column)) }
                        }
                    } }
                    tbody {
                        @for (number, row) in rows {
                            tr class=[last.replace(number).filter(|last| last + 1 < number).and(Some("after-gap"))] {
                                th.row-number scope="row" { (number) }
                                @for (cell, column) in row.iter().zip(&table.columns) {
                                    @let id = is_cited(number, &column.sql_name).then(|| cell_id(&table.name, number, &column.sql_name));
                                    td id=[id] class=[class(column.kind)] data-row=(number) data-column=(column.sql_name) {
                                        (cell_text(cell, Some(column)))
                                    }
                                }
                            }
                        }
                    }
                }
            }
            @if table.row_count == 0 {
                p.note { "No rows." }
            } @else if let Some(cut) = cut {
                p.note { (cut) }
            }
            @if let Some(reason) = &table.incomplete { p.note { "Incomplete: " (reason) } }
            @for note in &table.notes { p.note { (inert(note)) } }
        }
    }
}
