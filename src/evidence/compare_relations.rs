//! Whether the directions, comparisons, ranks and derived values of an answer hold in new tables.

use alala_types::Kind;
use anyhow::Result;

use super::compare_figures::{Finding, get_unit};
use super::compare_rows::{same_value, sql_place};
use crate::record::{
    Cell, CitedCell, Derivation, Figure, Peers, Relation, Source, StoredColumn, StoredTable,
};
use crate::store::Tables;

/// Returns the finding for each relation of `claims`, with one pass over each table of `sources` that
/// is not in `unchanged`. A cell of a source that is not in `sources` gives `Finding::Unknown`.
pub(super) fn check_relations(
    claims: &[(&Figure, &Relation)],
    sources: &[Source],
    unchanged: &[u32],
    tables: &mut Tables,
) -> Result<Vec<Finding>> {
    let mut operands: Vec<_> = claims.iter().map(|(_, relation)| list_operands(relation)).collect();
    for source in sources {
        let is_unchanged = unchanged.contains(&source.number);
        let mut pending: Vec<_> = operands
            .iter_mut()
            .flatten()
            .filter(|operand| is_in_source(operand.cell, source.number))
            .collect();
        for operand in &mut pending {
            operand.state = if is_unchanged { State::Unchanged } else { State::Changed(Vec::new()) };
        }
        for table in source.tables.iter().filter(|_| !is_unchanged) {
            read_values(table, &mut pending, tables)?;
        }
    }
    let findings = claims.iter().zip(&operands).map(|((figure, relation), operands)| {
        evaluate_relation(figure, relation, operands).err().unwrap_or(Finding::Holds)
    });
    Ok(findings.collect())
}

/// Returns the cells that `relation` names, its subject first.
pub(super) fn list_cells(relation: &Relation) -> [&CitedCell; 2] {
    list_operands(relation).map(|operand| operand.cell)
}

pub(super) fn is_in_source(cell: &CitedCell, number: u32) -> bool {
    cell.table.split('_').next() == Some(&format!("t{number}"))
}

/// One side of a relation: `cell`, or its `peers` if there are any.
struct Operand<'a> {
    cell: &'a CitedCell,
    peers: Option<&'a Peers>,
    state: State,
}

enum State {
    NotFetched,
    Unchanged,
    /// The numbers that its labels select now.
    Changed(Vec<f64>),
}

fn list_operands(relation: &Relation) -> [Operand<'_>; 2] {
    let operands = match relation {
        Relation::Exceeds { higher, lower } => [(higher, None), (lower, None)],
        Relation::Rank { cell, peers, .. } => [(cell, None), (cell, Some(peers))],
        Relation::Derived { cell, base, .. } => [(cell, None), (base, None)],
    };
    operands.map(|(cell, peers)| Operand { cell, peers, state: State::NotFetched })
}

/// Adds the numbers of `table` to those of `operands` that are in it.
fn read_values(table: &StoredTable, operands: &mut [&mut Operand<'_>], tables: &mut Tables) -> Result<()> {
    let mut selections: Vec<_> = operands
        .iter_mut()
        .filter(|operand| operand.cell.table == table.name)
        .filter_map(|operand| match &mut operand.state {
            State::Changed(values) => Some((Selector::new(table, operand.cell, operand.peers)?, values)),
            State::NotFetched | State::Unchanged => None,
        })
        .collect();
    if selections.is_empty() {
        return Ok(());
    }
    tables.each_row(table, |row| {
        for (selector, values) in selections.iter_mut().filter(|(selector, _)| selector.matches(table, &row))
        {
            values.extend(selector.value_indices.iter().filter_map(|&index| row[index].as_number()));
        }
        Ok(())
    })
}

/// An operand's rows and columns in a new table.
struct Selector<'a> {
    /// The cell that a row must have at each column index.
    conditions: Vec<(usize, &'a Cell)>,
    /// The unit that a row must give the cited column, with that column's index.
    unit: (usize, Option<&'a str>),
    value_indices: Vec<usize>,
}

impl<'a> Selector<'a> {
    /// Returns `None` if `table` no longer has a column that is needed.
    fn new(table: &StoredTable, cell: &'a CitedCell, peers: Option<&Peers>) -> Option<Self> {
        let column_index = sql_place(table, &cell.column)?;
        let labels = cell.labels.iter().map(|(name, label)| Some((sql_place(table, name)?, label)));
        let (mut conditions, mut value_indices) = (labels.collect::<Option<Vec<_>>>()?, vec![column_index]);
        match peers {
            None => {}
            Some(Peers::Columns(names)) => {
                value_indices = names.iter().map(|name| sql_place(table, name)).collect::<Option<_>>()?;
            }
            Some(Peers::RowsWithSame(names)) => {
                let shared = names.iter().map(|name| sql_place(table, name)).collect::<Option<Vec<_>>>()?;
                // A missing label is not stored with its cell, and `unit` covers the unit column.
                let shared = shared.into_iter().filter(|&index| table.columns[index].kind != Kind::Unit);
                let get_label = |index| {
                    conditions
                        .iter()
                        .find(|(own, _)| *own == index)
                        .map_or(&Cell::Missing, |(_, label)| *label)
                };
                let row_type = table.columns.iter().position(StoredColumn::is_row_type);
                let no_row_type = row_type.map(|index| (index, &Cell::Missing));
                conditions = shared.map(|index| (index, get_label(index))).chain(no_row_type).collect();
            }
        }
        Some(Self { conditions, unit: (column_index, cell.unit.as_deref()), value_indices })
    }

    fn matches(&self, table: &StoredTable, row: &[Cell]) -> bool {
        let (column_index, unit) = self.unit;
        self.conditions.iter().all(|&(index, expected)| same_value(&row[index], expected))
            && get_unit(table, row, column_index).as_deref() == unit
    }
}

impl Operand<'_> {
    /// Returns the cell's current number, or the finding that explains why it has none.
    fn get_value(&self) -> Result<f64, Finding> {
        let gone = || Finding::RelationFails {
            reason: format!("{} is gone, has no number or is in another unit", format_labels(self.cell)),
        };
        match &self.state {
            State::NotFetched => Err(Finding::Unknown),
            State::Unchanged => self.cell.value.as_number().ok_or_else(gone),
            State::Changed(values) => match values[..] {
                [] => Err(gone()),
                [first, ..] if values.iter().all(|&value| value == first) => Ok(first),
                _ => Err(Finding::Ambiguous { rows: values.len() }),
            },
        }
    }
}

/// Returns the finding of a relation that does not hold.
fn evaluate_relation(
    figure: &Figure,
    relation: &Relation,
    operands: &[Operand<'_>; 2],
) -> Result<(), Finding> {
    if operands.iter().all(|operand| matches!(operand.state, State::Unchanged)) {
        return Ok(());
    }
    let [subject, other] = operands;
    let (value, label, other_label) =
        (subject.get_value()?, format_labels(subject.cell), format_labels(other.cell));
    let failure = match *relation {
        Relation::Exceeds { .. } => {
            let lower = other.get_value()?;
            (value <= lower).then(|| format!("{label} ({value}) is no longer above {other_label} ({lower})"))
        }
        Relation::Rank { position, is_from_top, .. } => {
            let peers = match &other.state {
                State::Changed(peers) if !peers.is_empty() => peers,
                _ => {
                    let reason = format!("the cells that {label} was ranked among are gone");
                    return Err(Finding::RelationFails { reason });
                }
            };
            let is_beyond = |peer: &&f64| if is_from_top { **peer > value } else { **peer < value };
            let new_position = peers.iter().filter(is_beyond).count() + 1;
            let end = if is_from_top { "top" } else { "bottom" };
            (new_position != position as usize).then(|| {
                format!("{label} was number {position} from the {end} and is now number {new_position}")
            })
        }
        Relation::Derived { operation, .. } => {
            let base = other.get_value()?;
            let result = operation.compute(value, base);
            let holds = figure.holds_within.is_some_and(|[low, high]| (low..=high).contains(&result));
            let (cell, base) = (format!("{label} ({value})"), format!("{other_label} ({base})"));
            (!holds).then(|| match operation {
                Derivation::Difference => {
                    format!("the difference from {base} to {cell} is now {}", round(result))
                }
                Derivation::RelativeChange => {
                    format!("the relative change from {base} to {cell} is now {}%", round(result * 100.0))
                }
                Derivation::Ratio => format!("the ratio of {cell} to {base} is now {}", round(result)),
            })
        }
    };
    failure.map_or(Ok(()), |reason| Err(Finding::RelationFails { reason }))
}

fn format_labels(cell: &CitedCell) -> String {
    let labels = cell.labels.iter().take(5).map(|(_, label)| format!("{:.60}", label.to_string()));
    labels.chain([cell.measure.clone()]).collect::<Vec<_>>().join(" · ")
}

/// Rounds to ten significant digits, which removes the error of binary arithmetic.
fn round(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}
