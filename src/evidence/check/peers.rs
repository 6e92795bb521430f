//! Finds the cells that a cell can be ranked among or compared with.

use alala_types::Kind;

use super::cells::Position;
use super::context::Context;
use super::index::{Dimension, Label, TableIndex};
use crate::evidence::language::{Term, Terms, is_default_term};
use crate::record::Peers;

/// The cells that differ from one cell along one axis of its table.
pub(super) struct Axis {
    /// Those with a value, totals included.
    pub cells: Vec<Position>,
    pub is_time: bool,
    /// Whether they surely measure the same thing, which columns of one unit need not.
    pub is_homogeneous: bool,
    pub peers: Peers,
}

impl TableIndex<'_> {
    pub(super) fn list_axes(&self, position: Position, context: &Context) -> Vec<Axis> {
        let dimensions: Vec<_> =
            self.list_dimensions(position.column).filter(|dimension| dimension.labels.len() > 1).collect();
        let is_unit = |dimension: &Dimension| self.table.columns[dimension.column].kind == Kind::Unit;
        let mut axes = Vec::<Axis>::new();
        for varied in dimensions.iter().filter(|dimension| !is_unit(dimension)) {
            let is_fixed = |other: &&&Dimension| {
                let label = other.get_label(position.row);
                let is_selected = label.is_default()
                    || self.table.columns[other.column].sql_name.starts_with("section")
                    || label.terms.iter().any(|term| context.is_named(term));
                // A code that goes with the label varies with it.
                let is_alias = || {
                    (0..self.get_row_count())
                        .all(|row| !other.is_same(row, position.row) || varied.is_same(row, position.row))
                };
                match (varied.is_period, other.is_period) {
                    (true, is_period) => !is_period,
                    (false, true) => true,
                    (false, false) => {
                        other.column != varied.column && (is_selected || is_unit(other)) && !is_alias()
                    }
                }
            };
            let fixed: Vec<_> = dimensions.iter().filter(is_fixed).collect();
            let rows = (0..self.get_row_count())
                .filter(|&row| fixed.iter().all(|dimension| dimension.is_same(row, position.row)));
            let cells = self.select_others(position, rows.map(|row| Position { row, ..position }));
            let names = fixed.iter().map(|dimension| self.table.columns[dimension.column].sql_name.clone());
            if !cells.is_empty() && axes.iter().all(|axis| axis.cells != cells) {
                axes.push(Axis {
                    cells,
                    is_time: varied.is_period,
                    is_homogeneous: true,
                    peers: Peers::RowsWithSame(names.collect()),
                });
            }
        }
        axes.extend(self.find_column_axis(position, true));
        axes.extend(self.find_column_axis(position, false));
        axes
    }

    fn find_column_axis(&self, position: Position, is_time: bool) -> Option<Axis> {
        let (own, own_heading) = (&self.table.columns[position.column], &self.headings[position.column]);
        let list_undated = |label: &Label| -> Terms {
            label.terms.iter().filter(|term| !term.is_period()).cloned().collect()
        };
        let is_peer = |&column: &usize| {
            let (other, heading) = (&self.table.columns[column], &self.headings[column]);
            let differences = own.header_path.iter().zip(&other.header_path).filter(|(a, b)| a != b).count();
            other.unit == own.unit
                && match is_time {
                    true => heading.period.is_some() && list_undated(heading) == list_undated(own_heading),
                    false => heading.period == own_heading.period && differences <= 1,
                }
        };
        let columns: Vec<_> = self.list_measures().filter(is_peer).collect();
        let cells =
            self.select_others(position, columns.iter().map(|&column| Position { column, ..position }));
        let names =
            columns.iter().filter(|&&column| !self.is_aggregate(Position { column, ..position }, position));
        let peers =
            Peers::Columns(names.map(|&column| self.table.columns[column].sql_name.clone()).collect());
        let is_homogeneous = is_time || own_heading.is_country();
        (!cells.is_empty()).then_some(Axis { cells, is_time, is_homogeneous, peers })
    }

    fn select_others(&self, position: Position, cells: impl Iterator<Item = Position>) -> Vec<Position> {
        cells.filter(|&cell| cell != position && self.get_value(cell).is_some()).collect()
    }

    /// Whether `cell` is a total, or a group of countries, that `own` is not ranked against.
    pub(super) fn is_aggregate(&self, cell: Position, own: Position) -> bool {
        let is_total = self.total_rows[cell.row] && !self.total_rows[own.row]
            || self.table.columns[cell.column].is_total && cell.column != own.column;
        let is_group = |label: &Label| {
            ["world", "union", "area", "income", "oecd", "eu", "zone"]
                .into_iter()
                .any(|word| label.terms.contains(&Term::from_word(word)))
        };
        is_total
            || self.list_labels(cell).zip(self.list_labels(own)).any(|(label, own)| {
                !label.terms.is_empty() && label.is_default() && !own.is_default()
                    || own.is_country() && !label.is_country() && is_group(label)
            })
    }

    /// Returns the cells of `axis` whose difference from `position` is named by `terms`.
    pub(super) fn find_named(&self, position: Position, axis: &Axis, terms: &Terms) -> Vec<Position> {
        let is_named = |cell: &Position| {
            self.list_labels(*cell).zip(self.list_labels(position)).any(|(label, own)| {
                let mut distinct =
                    label.terms.difference(&own.terms).filter(|term| !is_default_term(term)).peekable();
                distinct.peek().is_some() && distinct.all(|term| terms.contains(term))
            })
        };
        axis.cells.iter().copied().filter(is_named).collect()
    }

    /// Returns the cells of earlier periods, latest first.
    pub(super) fn list_earlier(&self, position: Position, axes: &[Axis]) -> Vec<Position> {
        let cells = axes.iter().filter(|axis| axis.is_time).flat_map(|axis| axis.cells.iter().copied());
        let own = self.get_period(position);
        let mut earlier: Vec<_> =
            cells.filter(|&cell| self.get_period(cell).is_some_and(|period| Some(period) < own)).collect();
        earlier.sort_by_cached_key(|&cell| std::cmp::Reverse(self.get_period(cell)));
        earlier
    }
}
