//! Finds the cell of a figure whose citation is wrong or missing.

use anyhow::Result;

use super::Check;
use super::cells::{Cited, Position, rounds_to};
use super::claim::Claim;
use super::findings::Findings;
use crate::record::StoredTable;

/// A value that more cells have than this is not linked.
const MAX_CANDIDATE_COUNT: usize = 32;
const MAX_TABLE_COUNT: usize = 32;
/// What can turn a cell's value into a figure: scales, fractions and basis points.
const FACTORS: [f64; 9] = [1.0, 100.0, 0.01, 1e3, 1e4, 1e6, 1e7, 1e9, 1e12];

impl<'a> Check<'a> {
    /// Returns the only cell of `tables` that has the figure's value and that the rules confirm.
    pub(super) fn link_figure(
        &mut self,
        claim: &Claim,
        tables: &[&'a StoredTable],
        neighbours: &[Option<Cited>],
    ) -> Result<Option<(Cited, Findings)>> {
        let number = claim.number;
        let factors: Vec<_> =
            FACTORS.iter().flat_map(|factor| number.scales.iter().map(move |scale| factor / scale)).collect();
        let mut candidates = Vec::new();
        for table in tables.iter().take(MAX_TABLE_COUNT) {
            let index = self.load_index(&table.name)?;
            for column in index.list_measures() {
                let values = index.get_values(column).iter().enumerate();
                let rows = values.filter(|(_, value)| {
                    factors.iter().any(|&factor| rounds_to(**value, factor, number).is_some())
                });
                candidates.extend(
                    rows.take(MAX_CANDIDATE_COUNT + 1)
                        .map(|(row, _)| (index.clone(), Position { row, column })),
                );
            }
            if candidates.len() > MAX_CANDIDATE_COUNT {
                return Ok(None);
            }
        }
        let mut confirmed = Vec::new();
        for (index, position) in candidates {
            let cited = self.read_cell(&index, position)?;
            if let Some(findings) = self
                .inspect_cell(claim, &cited, neighbours)?
                .filter(|findings| findings.objections.is_empty())
            {
                confirmed.push((cited, findings));
            }
        }
        // A query that copies a fetched cell is not a second candidate.
        let is_fetched = |(cited, _): &(Cited, Findings)| {
            self.transcript.table(&cited.cell.table).is_some_and(|(source, _)| source.query.is_none())
        };
        if confirmed.iter().any(is_fetched) {
            confirmed.retain(is_fetched);
        }
        Ok(<[_; 1]>::try_from(confirmed).ok().map(|[only]| only))
    }
}
