//! `UNION`, `INTERSECT`, `EXCEPT` and `VALUES`.

use sqlparser::ast::{SetExpr, SetOperator, SetQuantifier, Values};

use super::choice::merge_alternatives;
use super::relation::{Field, Relation, Rows};
use super::scope::{Binding, Scope};
use super::select::Tail;
use super::value::Markers;
use super::{Compiler, DataType, Result, Value, join_sql, reject_unsupported};

pub(super) const UNION_ALL: &str = " UNION ALL ";

/// One `SELECT` of a compound.
pub(super) struct Arm {
    /// What precedes it, with its spaces. Empty for the first.
    pub operator: &'static str,
    pub relation: Relation,
}

impl Compiler<'_> {
    pub(super) fn compile_compound(&mut self, body: &SetExpr) -> Result<Relation> {
        let (mut first, mut others) = (body, Vec::new());
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = first {
            let operator = match (op, set_quantifier) {
                (SetOperator::Union, SetQuantifier::All) => UNION_ALL,
                (SetOperator::Union, SetQuantifier::None) => " UNION ",
                (SetOperator::Except, SetQuantifier::None) => " EXCEPT ",
                (SetOperator::Intersect, SetQuantifier::None)
                    if !matches!(**right, SetExpr::SetOperation { .. }) =>
                {
                    " INTERSECT "
                }
                _ => return reject_unsupported(format_args!("{op} {set_quantifier}")),
            };
            others.push((operator, &**right));
            first = left;
        }
        let mut arms = Vec::new();
        for (operator, arm) in [("", first)].into_iter().chain(others.into_iter().rev()) {
            let relation = match arm {
                SetExpr::Select(select) => self.compile_select(select, Tail::default())?,
                SetExpr::Query(query) => self.compile_query(query)?,
                SetExpr::Values(values) => self.compile_values(values)?,
                // The parser gives INTERSECT a precedence that it does not have in SQLite.
                _ => return reject_unsupported("this combination of set operators"),
            };
            arms.push(Arm { operator, relation });
        }
        if arms.len() == 1 { Ok(arms.remove(0).relation) } else { combine_arms(arms) }
    }

    fn compile_values(&mut self, values: &Values) -> Result<Relation> {
        self.scopes.push(Scope::default());
        let rows =
            values.rows.iter().map(|row| self.compile_expressions(&row.content)).collect::<Result<Vec<_>>>();
        self.scopes.pop();
        let rows = rows?;
        let width = rows.first().map_or(0, Vec::len);
        let create_field = |index: usize| {
            let cells = rows.iter().filter_map(|row| row.get(index));
            let data_type = cells.fold(DataType::Null, |data_type, cell| data_type.unify(cell.data_type));
            let mut value = Value::new(format!("c{index}"), data_type);
            value.provenance.add_typed_value("supplies typed rows with VALUES");
            Field { name: format!("column{}", index + 1), value }
        };
        let list = join_sql((0..width).map(|index| format!("column{} AS c{index}", index + 1)), ", ");
        let tuples = rows.iter().map(|row| format!("({})", join_sql(row.iter().map(|cell| &cell.sql), ", ")));
        let sql = format!("SELECT {list} FROM (VALUES {})", join_sql(tuples, ", "));
        Ok(Relation {
            probe_sql: sql.clone(),
            sql,
            fields: (0..width).map(create_field).collect(),
            rows: Rows::default(),
        })
    }
}

pub(super) fn combine_arms(arms: Vec<Arm>) -> Result<Relation> {
    let width = arms[0].relation.fields.len();
    if arms.iter().any(|arm| arm.relation.fields.len() != width) {
        return reject_unsupported("a compound of SELECTs with different numbers of columns");
    }
    let sql =
        join_sql(arms.iter().map(|arm| format!("{}SELECT * FROM ({})", arm.operator, arm.relation.sql)), "");
    let operators: Vec<_> = arms.iter().map(|arm| arm.operator).collect();
    let bind_arm = |(index, arm): (usize, Arm)| arm.relation.bind(None, &format!("arm{index}"));
    let bindings: Vec<_> = arms.into_iter().enumerate().map(bind_arm).collect::<Result<_>>()?;
    let is_union = |operator: &&str| operator.is_empty() || operator.contains("UNION");
    // Markers would change which rows are equal, except in UNION ALL.
    let has_markers = operators.iter().all(is_union);
    let has_row_keys = operators[1..].iter().all(|operator| *operator == UNION_ALL);

    let mut rows = Rows::default();
    let mut contributors = Vec::new();
    for (operator, binding) in operators.iter().zip(&bindings) {
        let mut provenance = binding.rows.provenance.clone();
        if is_union(operator) {
            contributors.push(binding);
        } else {
            provenance.conditions.iter_mut().for_each(|condition| condition.predicate = None);
        }
        rows.provenance.merge(&provenance);
        rows.is_joined |= binding.rows.is_joined && has_row_keys;
    }
    let create_field = |index: usize| {
        let alternatives: Vec<_> = contributors.iter().map(|binding| &binding.fields[index].value).collect();
        let mut value = merge_alternatives(&alternatives);
        let Markers { level, unit, .. } = value.markers;
        value.markers = Markers {
            row_keys: Vec::from_iter(has_row_keys.then(|| format!("key{index}"))),
            level: level.filter(|_| has_markers).map(|_| format!("level{index}")),
            unit: unit.filter(|_| has_markers).map(|_| format!("unit{index}")),
        };
        value.sql = format!("c{index}");
        Field { name: bindings[0].fields[index].name.clone(), value }
    };
    let fields: Vec<_> = (0..width).map(create_field).collect();
    let probe_arms = operators.iter().zip(&bindings).enumerate().map(|(index, (operator, binding))| {
        format!("{operator}SELECT {} FROM {}", format_probe_list(index, binding, &fields), binding.probe_sql)
    });
    Ok(Relation { sql, probe_sql: join_sql(probe_arms, ""), fields, rows })
}

/// Returns the select list that gives one arm's values and markers the names that `fields` have.
fn format_probe_list(arm_index: usize, arm: &Binding, fields: &[Field]) -> String {
    let mut list = Vec::new();
    for (Field { value: own, .. }, Field { value: merged, .. }) in arm.fields.iter().zip(fields) {
        list.push(format!("{} AS {}", own.sql, merged.sql));
        let row_key = format!("'{arm_index}:' || {}", own.markers.row_keys.join(" || ':' || "));
        let level = own.markers.level.as_deref().unwrap_or("0");
        let fixed_unit = super::quote_text(own.meaning.unit.as_deref().unwrap_or_default());
        let unit = own.markers.unit.clone().unwrap_or(format!("nullif({fixed_unit}, '')"));
        list.extend(merged.markers.row_keys.iter().map(|name| format!("{row_key} AS {name}")));
        list.extend(merged.markers.level.iter().map(|name| format!("{level} AS {name}")));
        list.extend(merged.markers.unit.iter().map(|name| format!("{unit} AS {name}")));
    }
    list.join(", ")
}
