//! Which rows of a table were added, removed or revised. Their order means nothing.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use alala_types::Kind;
use anyhow::Result;
use serde::Serialize;

use crate::record::{Cell, Digest, StoredColumn, StoredTable};
use crate::store::Tables;

type Row = Vec<Cell>;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct RowChanges {
    /// The columns that both versions have, by SQL name. Each row here has these.
    pub columns: Vec<String>,
    /// Those of them that tell a row from the others.
    pub labels: Vec<String>,
    pub added: Vec<Row>,
    pub removed: Vec<Row>,
    pub revised: Vec<Revision>,
    /// How many of the added and removed rows may be revisions, but share their labels with others.
    pub ambiguous: usize,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Revision {
    pub old: Row,
    pub new: Row,
}

impl RowChanges {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.revised.is_empty()
    }
}

/// A cell by its value alone, so that 5 is 5.0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(super) enum Value<'a> {
    Missing,
    Whole(i64),
    Bits(u64),
    Text(&'a str),
}

impl<'a> From<&'a Cell> for Value<'a> {
    fn from(cell: &'a Cell) -> Self {
        match *cell {
            Cell::Missing => Self::Missing,
            Cell::Integer(integer) => Self::Whole(integer),
            Cell::Number(number) if number as i64 as f64 == number => Self::Whole(number as i64),
            Cell::Number(number) => Self::Bits(number.to_bits()),
            Cell::Text(ref text) => Self::Text(text),
        }
    }
}

pub fn same_value(a: &Cell, b: &Cell) -> bool {
    Value::from(a) == Value::from(b)
}

/// Some of a row's cells, as a map's key.
#[derive(Clone, Copy)]
struct Key<'a>(&'a Row, &'a [usize]);

impl<'a> Key<'a> {
    fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.1.iter().map(move |&place| Value::from(&self.0[place]))
    }

    fn cells(self) -> Row {
        self.1.iter().map(|&place| self.0[place].clone()).collect()
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values().for_each(|value| value.hash(state));
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl Eq for Key<'_> {}

/// One version of a table.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub table: &'a StoredTable,
    pub rows: &'a [Row],
}

/// Columns of both versions, by their places in each.
struct Places {
    old: Vec<usize>,
    new: Vec<usize>,
}

pub(super) fn compare_rows(old: Version<'_>, new: Version<'_>) -> RowChanges {
    let in_both = |wanted: fn(&StoredColumn) -> bool| {
        let columns = old.table.columns.iter().enumerate().filter(|(_, column)| wanted(column));
        let (old, new) =
            columns.filter_map(|(place, it)| Some((place, sql_place(new.table, &it.sql_name)?))).unzip();
        Places { old, new }
    };
    let (shared, labels) = (in_both(|_| true), in_both(|it| it.is_label() || it.kind == Kind::Unit));
    let (gone, come) = unmatched(old.rows, new.rows, &shared);
    if gone.is_empty() && come.is_empty() {
        return RowChanges::default();
    }

    let counts = count(old.rows, new.rows, &labels);
    let mut successors: HashMap<_, _> = come.iter().map(|&row| (Key(row, &labels.new), row)).collect();
    let name = |places: &[usize]| places.iter().map(|&i| old.table.columns[i].sql_name.clone()).collect();
    let mut changes =
        RowChanges { columns: name(&shared.old), labels: name(&labels.old), ..RowChanges::default() };
    let mut doubtful = HashMap::new();
    for row in gone {
        let (key, cells) = (Key(row, &labels.old), Key(row, &shared.old).cells());
        match successors.get(&key) {
            Some(successor) if counts[&key] == [1, 1] => {
                changes.revised.push(Revision { old: cells, new: Key(successor, &shared.new).cells() });
                successors.remove(&key);
                continue;
            }
            Some(_) => *doubtful.entry(key).or_insert(0) += 1,
            None => {}
        }
        changes.removed.push(cells);
    }
    for row in come.into_iter().filter(|row| successors.contains_key(&Key(row, &labels.new))) {
        doubtful.entry(Key(row, &labels.new)).and_modify(|rows| *rows += 1);
        changes.added.push(Key(row, &shared.new).cells());
    }
    RowChanges { ambiguous: doubtful.values().sum(), ..changes }
}

pub(super) fn sql_place(table: &StoredTable, sql_name: &str) -> Option<usize> {
    table.columns.iter().position(|column| column.sql_name == sql_name)
}

/// The rows of each version that have no equal in the other.
fn unmatched<'a>(old: &'a [Row], new: &'a [Row], places: &'a Places) -> (Vec<&'a Row>, Vec<&'a Row>) {
    let mut counts = count(old, new, places);
    let mut lacks_equal = |key, other_side: usize| {
        let left = &mut counts.get_mut(&key).expect("every row was counted")[other_side];
        left.checked_sub(1).map(|fewer| *left = fewer).is_none()
    };
    let gone = old.iter().filter(|row| lacks_equal(Key(row, &places.old), 1)).collect();
    (gone, new.iter().filter(|row| lacks_equal(Key(row, &places.new), 0)).collect())
}

/// How often each combination of values is in the old and in the new version.
fn count<'a>(old: &'a [Row], new: &'a [Row], places: &'a Places) -> HashMap<Key<'a>, [u32; 2]> {
    let mut counts = HashMap::<_, [u32; 2]>::new();
    old.iter().for_each(|row| counts.entry(Key(row, &places.old)).or_default()[0] += 1);
    new.iter().for_each(|row| counts.entry(Key(row, &places.new)).or_default()[1] += 1);
    counts
}

/// The same for the same rows and columns in any order.
pub(super) fn table_digest(table: &StoredTable, tables: &mut Tables) -> Result<Digest> {
    let mut places: Vec<_> = (0..table.columns.len()).collect();
    places.sort_by_key(|&place| &table.columns[place].sql_name);
    let mut hashes = Vec::new();
    tables.each_row(table, |row| {
        let values: Vec<_> = Key(&row, &places).values().collect();
        hashes.push(Digest::of(serde_json::to_vec(&values)?));
        Ok(())
    })?;
    hashes.sort_unstable();
    Ok(Digest::of_parts(hashes.iter().map(Digest::to_string)))
}

#[cfg(test)]
#[path = "compare_tests.rs"]
mod tests;
