//! Defects that depend on the data, each as a query that returns a row if the defect is real.

use super::provenance::extend_unique;
use super::{Compiler, Value, format_clause, join_sql};
use crate::record::{Defect, DefectKind, Operation};

pub struct Check {
    pub sql: String,
    pub defect: Defect,
    /// The outermost scope that `sql` refers to, until it has been nested in that scope's rows.
    outer_scope: Option<usize>,
}

/// A check whose `SELECT` has clauses that are not compiled yet.
pub(super) struct PendingCheck {
    index: usize,
    test: Test,
    operands: Vec<String>,
    /// The keys of a window. Otherwise the check applies to the groups of the `SELECT`.
    partition: Option<Vec<String>>,
}

enum Test {
    /// Every operand has a repeated value.
    AllRepeat,
    /// The only operand has several values.
    Varies,
}

/// The clauses of a `SELECT` that determine its groups.
pub(super) struct Clauses {
    pub probe_from: String,
    /// `WHERE` and `GROUP BY`.
    pub grouping: String,
    pub having: Option<String>,
}

pub(super) struct Aggregation<'a> {
    pub operation: Operation,
    pub argument: Option<&'a Value>,
    pub filter: Option<&'a Value>,
    pub is_distinct: bool,
    pub partition: Option<Vec<String>>,
}

impl Compiler<'_> {
    fn add_check(
        &mut self,
        kind: DefectKind,
        message: String,
        operands: Vec<String>,
        partition: Option<Vec<String>>,
    ) -> usize {
        let index = self.program.checks.len();
        let test = if kind == DefectKind::RepeatedRows { Test::AllRepeat } else { Test::Varies };
        self.program.checks.push(Check {
            sql: String::new(),
            defect: Defect { kind, message },
            outer_scope: None,
        });
        self.get_scope().pending_checks.push(PendingCheck { index, test, operands, partition });
        index
    }

    /// Returns the indices of the checks that `aggregation` needs.
    pub(super) fn check_aggregation(&mut self, aggregation: &Aggregation<'_>) -> Vec<usize> {
        let Aggregation { operation, argument, filter, is_distinct, partition } = aggregation;
        let is_extreme = matches!(operation, Operation::Minimum | Operation::Maximum);
        // A zero adds nothing to a sum, as in `sum(CASE WHEN … ELSE 0 END)`.
        let test = if *operation == Operation::Sum { "!= 0" } else { "IS NOT NULL" };
        let presence = argument.iter().map(|argument| format!("{} {test}", argument.sql));
        let presence = join_sql(presence.chain(filter.iter().map(|filter| filter.sql.clone())), " AND ");
        let restrict = |marker: &String| match presence.is_empty() {
            true => marker.clone(),
            false => format!("CASE WHEN {presence} THEN {marker} END"),
        };
        let markers = argument.map(|argument| argument.markers.clone()).unwrap_or_default();
        let is_quantity =
            argument.is_some_and(|argument| !argument.meaning.is_indicator) && *operation != Operation::Count;
        let is_over_groups = argument.is_some_and(|argument| argument.has_aggregate);
        let mut checks = Vec::new();

        let scope = self.get_scope();
        if scope.rows.is_joined && !is_extreme && !is_distinct && !is_over_groups {
            // Typed rows are not counted, however distinct they are.
            let fetched = scope.bindings.iter().filter(|binding| !binding.rows.provenance.tables.is_empty());
            let all_keys = || fetched.map(|binding| binding.row_key.clone()).collect();
            let is_row_count =
                markers.row_keys.is_empty() || argument.is_some_and(|argument| argument.meaning.is_indicator);
            let keys: Vec<_> = if is_row_count { all_keys() } else { markers.row_keys };
            if !keys.is_empty() {
                let message = "a join repeats the rows that the query aggregates; join on every key column, or aggregate each table before the join";
                checks.push(self.add_check(
                    DefectKind::RepeatedRows,
                    message.to_owned(),
                    keys.iter().map(restrict).collect(),
                    partition.clone(),
                ));
            }
        }
        if let Some(level) = markers.level.filter(|_| is_quantity && !is_extreme) {
            let message = format!(
                "the query aggregates a total together with other values; {}",
                self.suggest_exclusion(*argument)
            );
            checks.push(self.add_check(
                DefectKind::TotalWithParts,
                message,
                vec![restrict(&level)],
                partition.clone(),
            ));
        }
        if let Some(unit) = markers
            .unit
            .filter(|_| is_quantity && !argument.is_some_and(|argument| argument.data_type.is_textual()))
        {
            let message = "the query aggregates values in different units; filter or group by the unit";
            checks.push(self.add_check(
                DefectKind::MixedUnits,
                message.to_owned(),
                vec![restrict(&unit)],
                partition.clone(),
            ));
        }
        checks
    }

    fn suggest_exclusion(&self, argument: Option<&Value>) -> String {
        let inputs = argument.iter().flat_map(|argument| &argument.provenance.inputs);
        let columns: Vec<_> = inputs.filter_map(|input| self.catalog.find_column(input)).collect();
        let total = columns.iter().find(|(_, column)| column.is_total).filter(|_| columns.len() > 1);
        match total {
            Some((_, column)) => format!("exclude the column {}", column.sql_name),
            None if columns.iter().any(|(table, _)| table.has_aggregate_areas()) => {
                "add WHERE iso3 IS NOT NULL".to_owned()
            }
            None => "add WHERE row_type IS NULL".to_owned(),
        }
    }

    /// Adds a check for each output that is neither one of `keys` nor aggregated.
    pub(super) fn check_bare_columns(&mut self, keys: &[Value]) {
        let scope = self.get_scope();
        let mut bare = Vec::new();
        for field in &scope.outputs {
            let parts = field.value.bare_parts.iter().filter(|part| keys.iter().all(|key| key.sql != **part));
            extend_unique(
                &mut bare,
                &parts.map(|part| (field.name.clone(), part.clone())).collect::<Vec<_>>(),
            );
        }
        // SQLite takes bare columns from the row of the only min or max, so they label that value.
        let has_single_extreme = scope.extremes.len() == 1;
        let is_affected = |value: &Value| {
            let is_extreme = matches!(value.meaning.operation, Operation::Minimum | Operation::Maximum);
            let is_other_aggregate = value.has_aggregate
                && !is_extreme
                && !matches!(value.meaning.aggregate, Some(Operation::Minimum | Operation::Maximum));
            !has_single_extreme || is_other_aggregate
        };
        for (name, part) in bare {
            let message = format!(
                "{name:.60} is neither grouped nor aggregated, so it comes from an arbitrary row; add it to GROUP BY or remove it"
            );
            let index =
                self.add_check(DefectKind::UngroupedLabel, message, vec![format!("quote({part})")], None);
            for field in self.get_scope().outputs.iter_mut().filter(|field| is_affected(&field.value)) {
                field.value.provenance.checks.insert(index);
            }
        }
    }

    /// Completes the checks of the current scope, and nests those of its correlated subqueries in its rows.
    /// `first_index` is the number of checks that there were before its expressions were compiled.
    pub(super) fn finish_checks(&mut self, clauses: &Clauses, first_index: usize) {
        let depth = self.scopes.len() - 1;
        let outer_scope = Some(self.outermost_reference).filter(|index| *index < depth);
        for check in self.program.checks[first_index..].iter_mut().filter(|check| check.outer_scope.is_some())
        {
            check.sql = format!("SELECT 1{} WHERE EXISTS ({})", clauses.probe_from, check.sql);
            check.outer_scope = outer_scope;
        }
        for pending in std::mem::take(&mut self.get_scope().pending_checks) {
            let check = &mut self.program.checks[pending.index];
            (check.sql, check.outer_scope) = (pending.format_query(clauses), outer_scope);
        }
    }
}

impl PendingCheck {
    fn format_query(&self, Clauses { probe_from, grouping, having }: &Clauses) -> String {
        let Some(partition) = &self.partition else {
            let conditions = join_sql(having.iter().chain([&self.format_test(&self.operands)]), " AND ");
            return format!("SELECT count(*){probe_from}{grouping} HAVING {conditions}");
        };
        let expressions = self.operands.iter().chain(partition).enumerate();
        let (list, names): (Vec<_>, Vec<_>) =
            expressions.map(|(index, sql)| (format!("{sql} AS c{index}"), format!("c{index}"))).unzip();
        let (operands, keys) = names.split_at(self.operands.len());
        let rows =
            format!("SELECT {}{probe_from}{grouping}{}", list.join(", "), format_clause("HAVING", having));
        format!(
            "SELECT count(*) FROM ({rows}){} HAVING {}",
            format_clause("GROUP BY", keys),
            self.format_test(operands)
        )
    }

    fn format_test(&self, operands: &[String]) -> String {
        let format = |operand: &String| match self.test {
            Test::AllRepeat => format!("count({operand}) > count(DISTINCT {operand})"),
            Test::Varies => format!("count(DISTINCT {operand}) > 1"),
        };
        join_sql(operands.iter().map(format), " AND ")
    }
}
