//! Tables from JSON records, with columns inferred from their values.

use std::borrow::Borrow;
use std::collections::HashMap;

use serde_json::Value;

use crate::{Cell, Column, Kind, Result, Table, ensure, is_date};

const MAX_COLUMN_COUNT: usize = 1000;
/// Joins nested keys. A dot would confuse `{"a": {"b": 1}}` with `{"a.b": 1}`.
const KEY_SEPARATOR: char = '\0';

impl Table {
    /// A row for each record and a column for each key. Nested keys become `outer.inner`, arrays stay JSON,
    /// and a column that mixes text and numbers is text.
    pub fn from_records(name: &str, records: &[Value]) -> Result<Self> {
        Self::from_record_stream(name, || records.iter().map(Ok))
    }

    /// The same for records that do not all fit in memory. `records` is read twice.
    pub fn from_record_stream<R: Borrow<Value>, I: Iterator<Item = Result<R>>>(
        name: &str,
        records: impl Fn() -> I,
    ) -> Result<Self> {
        let mut layout = RecordLayout::default();
        records().try_for_each(|record| layout.observe(record?.borrow()))?;
        let mut table = Self::new(name, layout.resolve_columns())?;
        records().try_for_each(|record| table.push_cells(&layout.flatten(record?.borrow())))?;
        Ok(table)
    }
}

/// Maps the nested keys of records to columns: `observe` every record, call `resolve_columns`, then `flatten`
/// every record.
#[doc(hidden)]
#[derive(Default)]
pub struct RecordLayout {
    /// Each path in the order first seen, with a kind once it has had a value.
    fields: Vec<(String, Option<Kind>)>,
    indexes: HashMap<String, usize>,
}

impl RecordLayout {
    pub fn observe(&mut self, record: &Value) -> Result<()> {
        visit_leaves(record, &mut String::new(), &mut |path, value| {
            if self.fields.len() > MAX_COLUMN_COUNT {
                return;
            }
            let index = self.indexes.get(path).copied().unwrap_or_else(|| {
                self.indexes.insert(path.into(), self.fields.len());
                self.fields.push((path.into(), None));
                self.fields.len() - 1
            });
            let kind = &mut self.fields[index].1;
            *kind = widen_kind(*kind, value);
        });
        ensure!(
            self.fields.len() <= MAX_COLUMN_COUNT,
            "the records have over {MAX_COLUMN_COUNT} different keys, which is too many columns for a table"
        );
        Ok(())
    }

    pub fn resolve_columns(&mut self) -> Vec<Column> {
        // An object that is sometimes null needs no column beside those of its keys.
        let is_parent = |path: &str| {
            self.indexes
                .keys()
                .any(|other| other.strip_prefix(path).is_some_and(|rest| rest.starts_with(KEY_SEPARATOR)))
        };
        self.fields.retain(|(path, kind)| kind.is_some() || !is_parent(path));
        if self.fields.is_empty() {
            self.fields.push((String::new(), None));
        }
        self.indexes = self.fields.iter().map(|(path, _)| path.clone()).zip(0..).collect();
        let columns = self.fields.iter().map(|(path, kind)| {
            let name = path.strip_prefix(KEY_SEPARATOR).unwrap_or("value").replace(KEY_SEPARATOR, ".");
            Column::new(name, kind.unwrap_or(Kind::Text))
        });
        columns.collect()
    }

    pub fn flatten<'a>(&self, record: &'a Value) -> Vec<Cell<'a>> {
        let mut row = vec![Cell::Missing; self.fields.len()];
        visit_leaves(record, &mut String::new(), &mut |path, value| {
            let Some(&index) = self.indexes.get(path) else { return };
            let is_numeric = self.fields[index].1.is_some_and(Kind::is_numeric);
            row[index] = match value {
                Value::Number(number) if !is_numeric => number.to_string().into(),
                Value::String(text) if text.is_empty() => Cell::Missing,
                value => value.into(),
            };
        });
        row
    }
}

fn visit_leaves<'a>(value: &'a Value, path: &mut String, visit: &mut dyn FnMut(&str, &'a Value)) {
    let Value::Object(object) = value else { return visit(path, value) };
    for (key, value) in object {
        let outer = path.len();
        path.push(KEY_SEPARATOR);
        path.push_str(key);
        visit_leaves(value, path, visit);
        path.truncate(outer);
    }
}

/// The narrowest kind that holds both the values so far and this one.
fn widen_kind(known: Option<Kind>, value: &Value) -> Option<Kind> {
    let kind = match value {
        Value::Null => return known,
        Value::String(text) if text.is_empty() => return known,
        Value::String(text) if is_date(text) => Kind::Date,
        Value::Number(number) if number.is_i64() => Kind::Integer,
        Value::Number(number) if number.is_f64() => Kind::Number,
        _ => Kind::Text,
    };
    Some(match known {
        Some(known) if known != kind && known.is_numeric() && kind.is_numeric() => Kind::Number,
        Some(known) if known != kind => Kind::Text,
        _ => kind,
    })
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::take_tables;

    #[test]
    fn columns_are_inferred_and_nested_keys_flattened() {
        let records = [
            json!({"id": "007", "at": null, "n": 1, "day": "2024-01-02", "at.x": true}),
            json!({"id": 1.5, "at": {"x": 2}, "n": 2.5, "day": "", "tags": ["a"]}),
        ];
        Table::from_records("t", &records).unwrap();
        let table = take_tables().remove(0);
        let columns = [
            Column::text("id"),
            Column::number("n"),
            Column::date("day"),
            Column::text("at.x"),
            Column::integer("at.x_2"),
            Column::text("tags"),
        ];
        assert_eq!(table.columns, columns);
        assert_eq!(table.rows[0], row!["007", 1, "2024-01-02", "true", Cell::Missing, Cell::Missing]);
        assert_eq!(table.rows[1], row!["1.5", 2.5, Cell::Missing, Cell::Missing, 2, r#"["a"]"#]);
    }

    #[test]
    fn plain_values_and_no_values_make_one_column() {
        Table::from_records("some", &[json!(1), json!(2)]).unwrap();
        Table::from_records("none", &[]).unwrap();
        let tables = take_tables();
        assert_eq!((&*tables[0].columns, tables[0].rows.len()), (&[Column::integer("value")][..], 2));
        assert!(tables[1].rows.is_empty());
    }

    #[test]
    fn keys_that_are_really_data_are_refused() {
        let records: Vec<_> = (0..1001).map(|n| json!({n.to_string(): n})).collect();
        assert!(Table::from_records("t", &records[1..]).is_ok());
        assert!(Table::from_records("t", &records).unwrap_err().to_string().contains("over 1000"));
    }
}
