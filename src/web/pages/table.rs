//! A table a page at a time. Each button holds the address of the view that it leads to.

use anyhow::{Context, Result};
use axum::extract::{Path, Query, State};
use maud::{Html, html};
use serde::Deserialize;
use url::form_urlencoded::Serializer;

use super::Icon;
use crate::record::{StoredColumn, StoredTable};
use crate::render::{grouped, headed_table};
use crate::store::{Selection, Tables};
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;

const PAGE_ROWS: u64 = 50;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
    /// The cell to highlight.
    pub table: String,
    row: u64,
    column: String,
    /// From 0. With none, the one that has the cell.
    page: Option<u64>,
    sort: String,
    descending: bool,
    filter: String,
}

pub async fn page(
    State(site): Shared,
    Path((id, name)): Path<(String, String)>,
    Query(view): Query<View>,
) -> Replied {
    let (store, id) = site.find(&id)?;
    let transcript = store.transcript(&id)?;
    let (_, table) = transcript.table(&name).with_context(|| format!("there is no table {name:?}"))?;
    Ok(Reply::Shows(browser(&id, table, &view, &mut store.tables(&id))?))
}

pub fn browser(id: &str, table: &StoredTable, view: &View, tables: &mut Tables) -> Result<Html> {
    let page = view.page.unwrap_or(view.row.saturating_sub(1) / PAGE_ROWS).min(table.row_count / PAGE_ROWS);
    let (sort, start) = (table.column(&view.sort).filter(|_| !view.sort.is_empty()), page * PAGE_ROWS);
    let selection = Selection { words: &view.filter, sort, descending: view.descending };
    let (rows, total) = tables.select(table, &selection, start..start + PAGE_ROWS)?;

    let link = |page: u64, sort: &str, descending: bool| {
        let query = Serializer::new(String::new())
            .extend_pairs([
                ("row", view.row.to_string()),
                ("page", page.to_string()),
                ("descending", descending.to_string()),
            ])
            .extend_pairs([("column", &*view.column), ("sort", sort)])
            .finish();
        format!("/c/{id}/tables/{}?{query}", table.name)
    };
    let heading = |column: &StoredColumn| {
        let name = &column.sql_name;
        // Up, then down, then as it was fetched.
        let (arrow, order, next) = match (*name == view.sort, view.descending) {
            (false, _) => ("", None, link(0, name, false)),
            (true, false) => (" ↑", Some("ascending"), link(0, name, true)),
            (true, true) => (" ↓", Some("descending"), link(0, "", false)),
        };
        html! { button id={ (table.name) "-sort-" (name) } data-view=(next) aria-description=[order] title="Sort" { (column.heading()) (arrow) } }
    };
    let last = total.saturating_sub(1) / PAGE_ROWS;
    let turns = [
        ("first", "«", 0),
        ("previous", "‹", page.saturating_sub(1)),
        ("next", "›", last.min(page + 1)),
        ("last", "»", last),
    ];
    let is_cited = |row: u64, column: &str| row == view.row && column == view.column;
    Ok(html! {
        section.browser {
            div.row {
                h3 { (table.title) " " small { (table.name) } }
                input id={ (table.name) "-filter" } type="search" value=(view.filter) placeholder="Filter" aria-label="Filter rows" data-view=(link(0, &view.sort, view.descending));
                button data-download={ "/c/" (id) "/export/csv?table=" (table.name) } title="Download every row" { (Icon::Download) "CSV" }
            }
            (headed_table(table, rows.iter().map(|(number, row)| (*number, row)), is_cited, heading, None))
            div.row.pager {
                span role="status" {
                    @if !rows.is_empty() {
                        "Rows " (grouped(start + 1)) " to " (grouped(start + rows.len() as u64)) " of " (grouped(total))
                        @if total < table.row_count { " that match" }
                    } @else if table.row_count > 0 { "No row has these words." }
                }
                @for (name, sign, to) in turns.into_iter().filter(|_| last > 0) {
                    button.quiet id={ (table.name) "-" (name) } data-view=(link(to, &view.sort, view.descending)) aria-label={ (name) " page" } aria-disabled=(to == page) { (sign) }
                }
            }
        }
    })
}
