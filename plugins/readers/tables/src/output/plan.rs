//! Lays out the columns of the result: the source's own, and those for sections, units, flags and totals.

use alala_sdk::prelude::*;
use alala_sdk::{ROW_TYPE_COLUMN, SECTION_COLUMN};

use super::{Remarks, TableSource, format_count};
use crate::source::{RawCell, RowReader};
use crate::structure::SourceTable;
use crate::typing::{Conversion, Planner, Profile, find_unit};

/// A table with more cells than this must not be almost all padding.
const MAX_SPARSE_CELL_COUNT: usize = 2_000_000;
const MAX_CELLS_PER_VALUE: usize = 20;

/// The columns of the result.
pub struct Plan {
    pub conversions: Vec<Conversion>,
    pub columns: Vec<Column>,
    pub has_sections: bool,
    pub has_row_types: bool,
    /// The label columns in which a bulk row can say `Total`.
    pub total_label_columns: Vec<usize>,
    /// The columns whose units are in one shared column.
    pub shared_unit_columns: Vec<usize>,
}

impl<'a, R: RowReader<'a>> TableSource<'_, 'a, R> {
    /// Reuses the scan's profiles if all of its bulk rows are this table's.
    fn build_profiles(&self) -> Result<Vec<Profile>> {
        let mut profiles = Vec::new();
        let has_all_runs = self.runs().count() == self.scan.runs.len();
        if has_all_runs {
            profiles.extend(self.scan.bulk_profiles.iter().skip(self.first_column).cloned());
        }
        profiles.resize_with(self.table.columns.len(), Profile::default);
        let mut observe = |cells: &[RawCell], number| {
            profiles.iter_mut().zip(cells).for_each(|(profile, cell)| profile.observe(cell, number))
        };
        if has_all_runs {
            self.table.records.iter().for_each(|record| observe(&record.cells, record.number));
        } else {
            self.for_each_row(|row| {
                observe(row.cells, row.number);
                Ok(())
            })?;
        }
        Ok(profiles)
    }

    /// Returns the columns that can share one unit column: in each row, all values with no unit of their
    /// column have the same unit.
    fn find_shared_unit_columns(&self, plans: &[(Conversion, Column)]) -> Vec<usize> {
        let has_own_units = |(conversion, _): &(Conversion, Column)| matches!(conversion, Conversion::Number(number) if number.has_unit_column);
        let is_unitless = |index: &usize| {
            plans[*index].1.kind.is_numeric()
                && plans[*index].1.unit.is_none()
                && self.table.columns[*index].is_measure
        };
        let unitless: Vec<_> = (0..plans.len()).filter(is_unitless).collect();
        let agrees = self.table.records.iter().all(|record| {
            let values = unitless
                .iter()
                .filter_map(|&index| record.get_cell(index))
                .filter(|cell| cell.to_f64().is_some_and(|value| value != 0.0));
            let mut units = values.map(find_unit);
            units.next().is_none_or(|first| record.run_index.is_none() && units.all(|unit| unit == first))
        });
        if agrees && plans.iter().any(has_own_units) { unitless } else { Vec::new() }
    }

    pub(super) fn plan(&self, row_count: usize, remarks: &mut Remarks) -> Result<Plan> {
        let SourceTable { columns: sources, records, stub_width, .. } = &self.table;
        let profiles = self.build_profiles()?;
        let mut planner = Planner::new(&profiles, self.decimal_context, self.notes, remarks);
        let has_measures = *stub_width < sources.len();
        let plan_column = |index: usize| {
            planner.plan(&sources[index], &profiles[index], has_measures && index < *stub_width)
        };
        let mut plans = (0..sources.len()).map(plan_column).collect::<Result<Vec<_>>>()?;
        skip_padding(&mut plans, &profiles, row_count, remarks)?;

        let has_bulk_totals = |index: &usize| {
            self.scan
                .bulk_profiles
                .get(self.first_column + index)
                .is_some_and(|profile| profile.total_label_count > 0)
        };
        let may_have_bulk_totals = has_measures && self.runs().next().is_some();
        let total_label_columns: Vec<_> = self
            .table
            .list_label_columns()
            .into_iter()
            .filter(|_| may_have_bulk_totals)
            .filter(has_bulk_totals)
            .collect();
        let shared_unit_columns = self.find_shared_unit_columns(&plans);
        let has_sections = records.iter().any(|record| record.section.is_some());
        let has_row_types =
            !total_label_columns.is_empty() || records.iter().any(|record| record.row_type.is_some());
        if !total_label_columns.is_empty() {
            remarks.warn_once("totals", format!("Some rows are labelled as totals: leave them out of sums with `{ROW_TYPE_COLUMN} IS NULL`."));
        }

        let mut columns: Vec<_> = has_sections.then(|| Column::text(SECTION_COLUMN)).into_iter().collect();
        let mut conversions = Vec::new();
        for (index, (mut conversion, column)) in plans.into_iter().enumerate() {
            if conversion != Conversion::Skip {
                let source = &sources[index];
                let name = column.name.clone();
                let header_path = if source.path.len() > 1 { source.path.clone() } else { Vec::new() };
                let source_column = self.column_letters[index].clone();
                columns.push(Column { header_path, source_column, is_total: source.is_total, ..column });
                if let Conversion::Number(number) = &mut conversion {
                    if number.has_unit_column {
                        remarks.warn_once("units", format!("Column {name:?} mixes units, so each value has its own in a unit column; add up only values of one unit."));
                    }
                    number.has_unit_column &= !shared_unit_columns.contains(&index);
                    columns.extend(
                        number.has_unit_column.then(|| Column::new(format!("{name} unit"), Kind::Unit)),
                    );
                    columns.extend(
                        number.has_flag_column.then(|| Column::new(format!("{name} flag"), Kind::Flag)),
                    );
                }
            }
            conversions.push(conversion);
        }
        columns.extend((!shared_unit_columns.is_empty()).then(|| Column::new("unit", Kind::Unit)));
        columns.extend(has_row_types.then(|| Column::new(ROW_TYPE_COLUMN, Kind::Flag)));
        Ok(Plan {
            conversions,
            columns,
            has_sections,
            has_row_types,
            total_label_columns,
            shared_unit_columns,
        })
    }
}

/// Short rows under a very wide header would make the work grow with the product of the two.
fn skip_padding(
    plans: &mut [(Conversion, Column)],
    profiles: &[Profile],
    row_count: usize,
    remarks: &mut Remarks,
) -> Result<()> {
    let value_count: usize = profiles.iter().map(|profile| profile.cell_count).sum();
    let is_too_sparse = |width: usize| {
        row_count.saturating_mul(width)
            > MAX_SPARSE_CELL_COUNT.max(value_count.saturating_mul(MAX_CELLS_PER_VALUE))
    };
    let used_width = profiles.iter().filter(|profile| profile.cell_count > 0).count();
    ensure!(
        !is_too_sparse(used_width),
        "its {row_count} rows and {used_width} columns hold only {value_count} values; read fewer columns with `range`"
    );
    if is_too_sparse(plans.len()) {
        plans
            .iter_mut()
            .zip(profiles)
            .filter(|(_, profile)| profile.cell_count == 0)
            .for_each(|(plan, _)| plan.0 = Conversion::Skip);
        remarks.warn(format!(
            "{} with no values were left out.",
            format_count(plans.len() - used_width, "column")
        ));
    }
    Ok(())
}
