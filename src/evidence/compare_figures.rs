//! Whether an answer's figures hold in new tables. Rows move, so each cell is found by its labels.

use std::collections::HashMap;

use alala_types::Kind;
use anyhow::Result;
use serde::Serialize;

use super::compare_relations::{check_relations, is_in_source, list_cells};
use super::compare_rows::{Value, sql_place};
use super::still_holds;
use crate::record::{Cell, CitedCell, Figure, Recipe, Relation, Source, StoredTable};
use crate::store::Tables;

#[derive(Debug, Serialize)]
pub struct FigureCheck {
    pub text: String,
    /// As it was.
    pub cell: CitedCell,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Finding {
    Holds,
    Differs {
        value: Cell,
        unit: Option<String>,
    },
    /// No row has its labels, or its column or table is no more.
    Gone,
    /// Several rows have its labels, and not all of them agree with it.
    Ambiguous {
        rows: usize,
    },
    /// A direction, comparison or rank of its sentence is now false, or its operands give another result.
    RelationFails {
        reason: String,
    },
    /// Its data is unchanged but is read differently, and its labels no longer lead to its value.
    ReadDifferently,
    /// Its step failed.
    Unknown,
}

/// Only checked figures stood on a cell, so only they are looked at. `unchanged` are the sources
/// that are as they were, and `read_differently` those whose data is but whose tables are not.
pub fn check_figures(
    recipe: &Recipe,
    sources: &[Source],
    unchanged: &[u32],
    read_differently: &[u32],
    tables: &mut Tables,
) -> Result<Vec<FigureCheck>> {
    let checked = recipe.figures.iter().filter(|figure| figure.status.is_checked());
    let cited: Vec<_> = checked
        .filter_map(|figure| {
            let subject = || figure.relations.first().map(|relation| list_cells(relation)[0]);
            Some((figure, figure.cell.as_ref().or_else(subject)?))
        })
        .collect();
    let mut findings = check_values(&cited, sources, unchanged, read_differently, tables)?;

    let (indices, claims): (Vec<_>, Vec<_>) = cited
        .iter()
        .enumerate()
        .flat_map(|(index, &(figure, _))| {
            figure.relations.iter().map(move |relation| (index, (figure, relation)))
        })
        .unzip();
    let outcomes = check_relations(&claims, sources, unchanged, tables)?;
    for ((index, (_, relation)), finding) in indices.into_iter().zip(claims).zip(outcomes) {
        if findings[index] == Finding::Holds && finding != Finding::Holds {
            let is_lost = |cell| read_differently.iter().any(|&number| is_in_source(cell, number));
            findings[index] = if list_cells(relation).into_iter().any(is_lost) {
                Finding::ReadDifferently
            } else {
                finding
            };
        }
    }
    let check = |((figure, cell), finding): ((&Figure, &CitedCell), _)| FigureCheck {
        text: figure.text.clone(),
        cell: cell.clone(),
        finding,
    };
    Ok(cited.into_iter().zip(findings).map(check).collect())
}

/// Returns whether `figure` claims only its relations, as a derived figure or "the highest" does.
fn is_relation_only(figure: &Figure) -> bool {
    let is_derived = figure.relations.iter().any(|relation| matches!(relation, Relation::Derived { .. }));
    is_derived || (!figure.relations.is_empty() && (figure.cell.is_none() || figure.holds_within.is_none()))
}

/// Returns for each of `cited` whether its cell still rounds to its figure.
fn check_values(
    cited: &[(&Figure, &CitedCell)],
    sources: &[Source],
    unchanged: &[u32],
    read_differently: &[u32],
    tables: &mut Tables,
) -> Result<Vec<Finding>> {
    let mut findings: Vec<_> = cited
        .iter()
        .map(|(figure, _)| if is_relation_only(figure) { Finding::Holds } else { Finding::Unknown })
        .collect();
    for source in sources {
        let mut searches: HashMap<_, Vec<_>> = HashMap::new();
        for (place, (figure, cell)) in cited.iter().enumerate() {
            if figure.source != Some(source.number) || is_relation_only(figure) {
                continue;
            }
            if unchanged.contains(&source.number) {
                findings[place] = Finding::Holds;
            } else {
                let labels: Vec<_> = cell.labels.iter().map(|(name, _)| name.as_str()).collect();
                searches.entry((&cell.table, labels)).or_default().push(place);
            }
        }
        for ((name, labels), places) in searches {
            let wanted: Vec<_> = places.iter().map(|&place| cited[place]).collect();
            let found = match source.tables.iter().find(|table| table.name == *name) {
                Some(table) => search(table, &labels, &wanted, tables)?,
                None => vec![Finding::Gone; wanted.len()],
            };
            for (index, finding) in places.into_iter().zip(found) {
                // The same table name and labels may now lead to another cell, so its value is no revision.
                let is_lost = finding != Finding::Holds && read_differently.contains(&source.number);
                findings[index] = if is_lost { Finding::ReadDifferently } else { finding };
            }
        }
    }
    Ok(findings)
}

/// Looks for all the figures that share their label columns in one pass over the table.
fn search(
    table: &StoredTable,
    labels: &[&str],
    wanted: &[(&Figure, &CitedCell)],
    tables: &mut Tables,
) -> Result<Vec<Finding>> {
    let Some(labels) = labels.iter().map(|name| sql_place(table, name)).collect::<Option<Vec<_>>>() else {
        return Ok(vec![Finding::Gone; wanted.len()]);
    };
    let (mut by_labels, mut by_passage) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (place, (_, cell)) in wanted.iter().enumerate() {
        let key: Vec<_> = cell.labels.iter().map(|(_, label)| Value::from(label)).collect();
        by_labels.entry(key).or_default().push(place);
        if let Cell::Text(text) = &cell.value {
            by_passage.entry(text).or_default().push(place);
        }
    }
    let (mut matches, mut is_quoted) = (vec![Vec::new(); wanted.len()], vec![false; wanted.len()]);
    tables.each_row(table, |row| {
        let key: Vec<_> = labels.iter().map(|&column| Value::from(&row[column])).collect();
        for &place in by_labels.get(&key).into_iter().flatten() {
            matches[place].push(judge(wanted[place], table, &row));
        }
        // A passage is its own label: a line added above it changes nothing.
        for (cell, column) in row.iter().zip(&table.columns) {
            if let (Cell::Text(text), Kind::Passage) = (cell, column.kind) {
                by_passage.get(text).into_iter().flatten().for_each(|&place| is_quoted[place] = true);
            }
        }
        Ok(())
    })?;
    for (found, (_, cell)) in matches.iter_mut().zip(wanted) {
        // Where one measure comes in several units, the unit tells its rows apart.
        let in_other_unit = |it: &Finding| matches!(it, Finding::Differs { unit, .. } if *unit != cell.unit);
        if !found.iter().all(in_other_unit) {
            found.retain(|it| !in_other_unit(it));
        }
    }
    let conclude = |(found, is_quoted): (Vec<Finding>, bool)| match &found[..] {
        _ if is_quoted => Finding::Holds,
        [] => Finding::Gone,
        [first, rest @ ..] if rest.iter().all(|other| other == first) => first.clone(),
        several => Finding::Ambiguous { rows: several.len() },
    };
    Ok(matches.into_iter().zip(is_quoted).map(conclude).collect())
}

fn judge((figure, cell): (&Figure, &CitedCell), table: &StoredTable, row: &[Cell]) -> Finding {
    let Some(column) = sql_place(table, &cell.column) else { return Finding::Gone };
    let (value, unit) = (&row[column], get_unit(table, row, column));
    match unit == cell.unit && still_holds(figure, value) {
        true => Finding::Holds,
        false => Finding::Differs { value: value.clone(), unit },
    }
}

/// Returns the unit of the cell of `row` at `column_index`: its column's, or else its row's.
pub(super) fn get_unit(table: &StoredTable, row: &[Cell], column_index: usize) -> Option<String> {
    let row_unit = table
        .columns
        .iter()
        .zip(row)
        .find(|(column, cell)| column.kind == Kind::Unit && **cell != Cell::Missing);
    let column = &table.columns[column_index];
    column.unit.clone().or(row_unit.map(|(_, unit)| unit.to_string())).filter(|_| !column.is_label())
}
