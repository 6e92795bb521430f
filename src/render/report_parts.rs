//! What a report says, in whichever format.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;

use super::{plural, typed_constants};
use crate::record::{Cell, CitedCell, Figure, Relation, Source, StoredTable, Transcript};
use crate::store::Tables;

type NumberedRow = (u64, Vec<Cell>);

/// One thing to know about a source.
pub(super) enum Fact {
    Text(String),
    Code(String),
    Sql(String),
    Address(String),
    Warning(String),
}

impl Fact {
    pub fn text(&self) -> &str {
        let (Self::Text(text)
        | Self::Code(text)
        | Self::Sql(text)
        | Self::Address(text)
        | Self::Warning(text)) = self;
        text
    }
}

/// All that the host recorded of how a source came to be.
pub(super) fn facts(source: &Source) -> Vec<(&'static str, Fact)> {
    let mut facts = Vec::from_iter(source.output.credit.clone().map(|credit| ("Credit", Fact::Text(credit))));
    if let Some(query) = &source.query {
        let inputs = if query.has_data { query.tables.join(", ") } else { "no fetched data".to_owned() };
        facts.extend([("Computed from", Fact::Text(inputs)), ("SQL", Fact::Sql(query.sql.clone()))]);
        facts.extend(typed_constants(query).map(|words| ("Numbers", Fact::Text(words))));
        facts.extend(query.notes.iter().map(|note| ("Note", Fact::Warning(note.clone()))));
    } else {
        facts.push(("Call", Fact::Code(format!("{} {}", source.tool, source.arguments))));
        let nothing = source.exchanges.is_empty() && source.files.is_empty();
        facts.extend(
            nothing.then(|| ("Note", Fact::Warning("The plugin fetched nothing for this".to_owned()))),
        );
    }
    for it in &source.exchanges {
        let (time, size) = (stamp(it.fetched_at), plural(it.size, "byte"));
        facts.extend([
            ("Address", Fact::Address(it.url.clone())),
            ("Fetched", Fact::Text(format!("{time} · {} · status {} · {size}", it.method, it.status))),
            ("SHA-256", Fact::Code(it.sha256.to_string())),
        ]);
    }
    for it in &source.files {
        // A report is passed on, and the folder is nobody else's business.
        let name = it.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        facts.extend([
            ("File", Fact::Text(name)),
            ("Read", Fact::Text(format!("{} · {}", stamp(it.read_at), plural(it.size, "byte")))),
            ("SHA-256", Fact::Code(it.sha256.to_string())),
        ]);
    }
    facts.extend(source.plugin.map(|digest| ("Plugin digest", Fact::Code(digest.to_string()))));
    let incomplete = |table: &StoredTable| Some(format!("{}: {}", table.name, table.incomplete.as_ref()?));
    facts.extend(source.tables.iter().filter_map(incomplete).map(|it| ("Incomplete", Fact::Warning(it))));
    facts
}

pub(super) fn stamp(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// Returns the cell of `figure`, and those that it is compared with or computed from.
fn list_cells(figure: &Figure) -> impl Iterator<Item = &CitedCell> {
    let related = figure.relations.iter().flat_map(|relation| match relation {
        Relation::Exceeds { higher: cell, lower: other } | Relation::Derived { cell, base: other, .. } => {
            [cell, other]
        }
        Relation::Rank { cell, .. } => [cell, cell],
    });
    figure.cell.iter().chain(related)
}

/// The cells that a conversation's figures name, as row and SQL column name, by table.
pub(super) struct CitedCells<'a>(HashMap<&'a str, BTreeSet<(u64, &'a str)>>);

impl<'a> CitedCells<'a> {
    pub fn of(transcript: &'a Transcript) -> Self {
        let mut cells = HashMap::<_, BTreeSet<_>>::new();
        for cell in transcript.answers().flat_map(|answer| &answer.figures).flat_map(list_cells) {
            cells.entry(cell.table.as_str()).or_default().insert((cell.row, cell.column.as_str()));
        }
        Self(cells)
    }

    pub fn contains(&self, table: &str, row: u64, column: &str) -> bool {
        self.0.get(table).is_some_and(|cells| cells.contains(&(row, column)))
    }

    /// The first rows and every cited one, each with its number, and the words for any cut.
    pub fn excerpt(
        &self,
        table: &StoredTable,
        first: u64,
        tables: &mut Tables,
    ) -> Result<(Vec<NumberedRow>, Option<String>)> {
        let cited = self.0.get(table.name.as_str()).into_iter().flatten().map(|(row, _)| *row);
        let later: BTreeSet<_> = cited.filter(|&row| row > first).collect();
        let mut rows: Vec<_> = (1..).zip(tables.rows(table, 0..first)?).collect();
        for &number in &later {
            rows.extend(tables.rows(table, number - 1..number)?.pop().map(|row| (number, row)));
        }
        let more = match later.len() {
            0 => String::new(),
            1 => ", and 1 more that is cited".to_owned(),
            more => format!(", and {more} more that are cited"),
        };
        let all = plural(table.row_count, "row");
        let cut = format!("The first {first} of {all}{more}. A .csv or .xlsx export has them all.");
        let is_cut = (rows.len() as u64) < table.row_count;
        Ok((rows, is_cut.then_some(cut)))
    }
}
