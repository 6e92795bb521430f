//! The `OVER` clause.

use sqlparser::ast::{Ident, NamedWindowExpr, OrderByExpr, WindowSpec, WindowType};

use super::provenance::extend_unique;
use super::select::format_key;
use super::{Compiler, Result, Value, format_clause, reject_unsupported};
use crate::record::Operation;

/// A compiled `OVER` clause.
pub(super) struct Window {
    pub sql: String,
    pub partition: Vec<Value>,
    keys: Vec<Value>,
    /// Whether every row of a partition has the same frame.
    is_whole_partition: bool,
}

impl Compiler<'_> {
    pub(super) fn compile_sort_keys(&mut self, keys: &[OrderByExpr]) -> Result<(Vec<Value>, String)> {
        let values = self.compile_expressions(keys.iter().map(|key| &key.expr))?;
        let sql: Vec<_> = values
            .iter()
            .zip(keys)
            .map(|(value, key)| self.format_sort_key(value, key))
            .collect::<Result<_>>()?;
        Ok((values, format_clause("ORDER BY", sql)))
    }

    pub(super) fn compile_window(&mut self, window: &WindowType) -> Result<Window> {
        let WindowSpec { partition_by, order_by, window_frame, .. } = match window {
            WindowType::NamedWindow(name) => self.find_window(name)?,
            WindowType::WindowSpec(specification) => self.extend_window(specification.clone())?,
        };
        let (partition, (keys, order_by)) =
            (self.compile_expressions(&partition_by)?, self.compile_sort_keys(&order_by)?);
        let frame = window_frame.map(|frame| match &frame.end_bound {
            Some(end) => format!(" {} BETWEEN {} AND {end}", frame.units, frame.start_bound),
            None => format!(" {} {}", frame.units, frame.start_bound),
        });
        let partition_by = format_clause("PARTITION BY", partition.iter().map(format_key));
        Ok(Window {
            is_whole_partition: keys.is_empty() && frame.is_none(),
            sql: format!(" OVER ({partition_by}{order_by}{})", frame.unwrap_or_default()),
            partition,
            keys,
        })
    }

    fn find_window(&mut self, name: &Ident) -> Result<WindowSpec> {
        let definition =
            self.get_scope().windows.iter().find(|known| known.0.value.eq_ignore_ascii_case(&name.value));
        match definition.map(|definition| definition.1.clone()) {
            Some(NamedWindowExpr::WindowSpec(specification)) => {
                self.descend(|compiler| compiler.extend_window(specification))
            }
            _ => reject_unsupported(format_args!("the window {name}")),
        }
    }

    /// Adds the clauses of the named window that `specification` is based on.
    fn extend_window(&mut self, mut specification: WindowSpec) -> Result<WindowSpec> {
        if let Some(name) = specification.window_name.take() {
            let base = self.find_window(&name)?;
            specification.partition_by.extend(base.partition_by);
            specification.order_by.extend(base.order_by);
        }
        Ok(specification)
    }
}

/// Makes `value`, a call with this `operation` if it is an aggregate, describe the rows of `window`.
pub(super) fn apply_window(value: &mut Value, window: &Window, operation: Option<Operation>) {
    let is_rank = value.meaning.operation == Operation::Rank;
    if value.provenance.inputs.is_empty() && operation.is_none() {
        window.keys.iter().for_each(|key| value.provenance.merge(&key.provenance));
    }
    // A running sum is not the sum of the rows that its filters select.
    if !window.is_whole_partition && !is_rank {
        value.meaning.operation = Operation::Other;
    }
    value.provenance.group_by.clear();
    for key in &window.partition {
        extend_unique(&mut value.provenance.group_by, &key.provenance.inputs);
    }
    for key in window.partition.iter().chain(&window.keys) {
        extend_unique(&mut value.bare_parts, &key.bare_parts);
    }
    value.has_window = true;
}
