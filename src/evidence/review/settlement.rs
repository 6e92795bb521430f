//! Compares the cells that the reviewer named with the figures.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Review;
use crate::evidence::check::{
    Check, Cited, Objection, Position, Severity, Undecided, compare_cells, list_passage_numbers, relate_cells,
};
use crate::evidence::language::Direction;
use crate::record::{Answer, Figure, ReasonCode, Settler, Status, Transcript};
use crate::store::Tables;

/// An item with a longer list of cells is not settled.
const MAX_CELL_COUNT: usize = 300;

#[derive(Deserialize)]
struct Submission {
    figures: Vec<Reading>,
}

#[derive(Deserialize)]
struct Reading {
    id: usize,
    cells: Vec<String>,
    #[serde(default)]
    higher_than: Vec<String>,
    #[serde(default)]
    lower_than: Vec<String>,
    #[serde(default)]
    compares_nothing: bool,
}

impl Review {
    /// Settles the undecided figures of `answer` from the JSON `arguments` of a `submit_review` call.
    /// On an error, `answer` is unchanged.
    pub fn apply(
        &self,
        arguments: &str,
        answer: &mut Answer,
        transcript: &Transcript,
        tables: &mut Tables,
    ) -> Result<()> {
        let submission: Submission =
            serde_json::from_str(arguments).context("submit_review has invalid arguments")?;
        let mut check = Check::new("", transcript, tables);
        for (id, item) in (1..).zip(&self.items) {
            let readings: Vec<_> = submission.figures.iter().filter(|reading| reading.id == id).collect();
            let [reading] = readings[..] else { continue };
            let mut figure = answer.figures[item.figure_index].clone();
            // A reading that names a cell which does not exist settles nothing.
            if let Ok(objection) = compare_reading(item, reading, &mut figure, &mut check) {
                let is_computed = transcript
                    .table(&item.cited.cell.table)
                    .is_some_and(|(source, _)| source.query.is_some());
                figure.status = if is_computed { Status::Computed } else { Status::Matched };
                (figure.reason, figure.reason_code, figure.settled_by) =
                    (None, Some(ReasonCode::Confirmed), Some(Settler::Review));
                objection.into_iter().for_each(|objection| objection.apply_to(&mut figure));
                answer.figures[item.figure_index] = figure;
            }
        }
        Ok(())
    }
}

/// Reads `table:row:column`, with the number of a passage's slot after it if there is one.
fn read_address(address: &str, check: &mut Check) -> Result<(Cited, Option<usize>)> {
    let [table, row, column, slot @ ..] = &address.split(':').map(str::trim).collect::<Vec<_>>()[..] else {
        anyhow::bail!("{address} is not table:row:column");
    };
    let index = check.load_index(table)?;
    let row = row.parse::<usize>()?.checked_sub(1).filter(|&row| (row as u64) < index.table.row_count);
    let (row, column) =
        row.zip(index.table.column(column)).with_context(|| format!("there is no cell {address}"))?;
    let slot = slot.first().map(|slot| slot.trim_start_matches('#').parse()).transpose()?;
    Ok((check.read_cell(&index, Position { row, column })?, slot))
}

fn compare_reading(
    item: &Undecided,
    reading: &Reading,
    figure: &mut Figure,
    check: &mut Check,
) -> Result<Option<Objection>> {
    let object = |severity, code, reason: String| Ok(Some(Objection { severity, code, reason }));
    anyhow::ensure!(
        reading.cells.len() + reading.higher_than.len() + reading.lower_than.len() <= MAX_CELL_COUNT,
        "too many cells"
    );
    let named =
        reading.cells.iter().map(|address| read_address(address, check)).collect::<Result<Vec<_>>>()?;
    let is_cited =
        |cell: &Cited| (&cell.cell.table, cell.position) == (&item.cited.cell.table, item.cited.position);
    let agrees = |(cell, slot): &(Cited, Option<usize>)| match &cell.passage {
        Some(passage) => {
            let number =
                slot.and_then(|slot| list_passage_numbers(passage).into_iter().nth(slot.checked_sub(1)?));
            number.is_some_and(|number| {
                cell.list_agreements(&item.number).any(|agreement| agreement.span == number.span)
            })
        }
        None => is_cited(cell) || cell.agreement(&item.number).is_some(),
    };
    match named.iter().find(|cell| !agrees(cell)) {
        None if named.iter().any(|(cell, _)| is_cited(cell)) => {}
        None if named.is_empty() => {
            return object(
                Severity::Unverifiable,
                ReasonCode::AmbiguousCell,
                "the review found no cell that says what the sentence says".to_owned(),
            );
        }
        Some((other, _)) if !named.iter().any(agrees) => {
            let index = check.load_index(&other.cell.table)?;
            let reason = match other.passage {
                Some(_) => "the passage gives another number for this".to_owned(),
                None => format!(
                    "the sentence reads as {:.80} for {}, which is {:.40}",
                    other.cell.measure,
                    index.format_row(other.position),
                    other.cell.value.to_string()
                ),
            };
            return object(Severity::Contradicted, ReasonCode::WrongCell, reason);
        }
        _ => {
            return object(
                Severity::Unverifiable,
                ReasonCode::AmbiguousCell,
                "the sentence could be about more than one cell".to_owned(),
            );
        }
    }
    if !item.needs_relation {
        return Ok(None);
    }
    let sides = [(Direction::Up, &reading.higher_than), (Direction::Down, &reading.lower_than)];
    anyhow::ensure!(
        reading.compares_nothing || sides.iter().any(|(_, cells)| !cells.is_empty()),
        "no comparison is listed"
    );
    let mut exceptions = Vec::new();
    for (direction, address) in
        sides.iter().flat_map(|(direction, cells)| cells.iter().map(move |cell| (*direction, cell)))
    {
        let (other, _) = read_address(address, check)?;
        match compare_cells(&item.cited, &other) {
            _ if is_cited(&other) || other.get_quantity().is_none() => {}
            Some(Some(actual)) if actual == direction => {
                figure.relations.push(relate_cells(&item.cited, &other, direction))
            }
            // A tie does not change a rank.
            Some(None) if item.rank_position > 0 => {}
            Some(_) => exceptions.push((direction, other)),
            None => anyhow::bail!("{address} is in another unit"),
        }
    }
    let expected_count = item.rank_position.saturating_sub(1) as usize;
    match exceptions.first() {
        _ if exceptions.len() == expected_count || reading.compares_nothing && exceptions.is_empty() => {
            Ok(None)
        }
        Some((direction, other)) if expected_count == 0 => {
            let label =
                check.load_index(&other.cell.table)?.format_difference(other.position, item.cited.position);
            let reason = format!(
                "it is not {} than the value for {label}, {}",
                direction.select("higher", "lower"),
                other.cell.value
            );
            object(Severity::Contradicted, ReasonCode::WrongComparison, reason)
        }
        _ => object(
            Severity::Unverifiable,
            ReasonCode::WrongRank,
            format!("the table ranks it {}", exceptions.len() + 1),
        ),
    }
}
