//! A list of records, in each of the forms that JSON gives to one.

use alala_sdk::prelude::*;
use serde_json::Map;
use serde_json::value::RawValue;

use crate::column_names::parse_cells;
use crate::nesting::InnerRows;
use crate::raw::{Object, is_array, is_object, parse_array, parse_object, parse_value};

pub type Columns<'a> = Vec<(String, Vec<&'a RawValue>)>;
pub type Stream<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// The source of one table.
pub struct List<'a> {
    pub name: String,
    pub(crate) rows: Rows<'a>,
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

pub enum Rows<'a> {
    /// `[{"people": 83}, …]`, or an array of any other values.
    Items(Vec<&'a RawValue>),
    /// `[["DE", 83], …]`, with a name for each cell and possibly a pandas index.
    Named { names: Vec<String>, arrays: Vec<&'a RawValue>, index: Option<Vec<&'a RawValue>> },
    /// `{"DE": {"people": 83}, "FR": …}`
    Keyed(Object<'a>),
    /// `{"time": […], "rain": […]}`
    Columns(Columns<'a>),
    /// `{"time": {"3": …, "7": …}, "rain": {"3": …, "7": …}}`
    KeyedColumns(Vec<String>, Columns<'a>),
    /// The lists at one path of another list's records.
    Inner(InnerRows<'a>),
}

/// A record whose own fields are not parsed yet.
#[derive(Default)]
pub struct Row<'a> {
    /// The fields that come from outside the record, such as its key.
    pub labels: Map<String, Value>,
    pub fields: Object<'a>,
}

impl<'a> Row<'a> {
    pub fn from_item(item: &'a RawValue) -> Self {
        match (parse_object(item), parse_array(item)) {
            (Some(fields), _) => Self { fields, ..Self::default() },
            (_, Some(cells)) => Self::from_fields((1..).map(|number| format!("column_{number}")).zip(cells)),
            _ => Self::from_fields([("value".into(), item)]),
        }
    }

    fn from_fields(fields: impl IntoIterator<Item = (String, &'a RawValue)>) -> Self {
        Self { fields: fields.into_iter().collect(), ..Self::default() }
    }

    fn from_columns(columns: &Columns<'a>, index: usize) -> Self {
        Self::from_fields(columns.iter().map(|(name, cells)| (name.clone(), cells[index])))
    }

    fn with_key(mut self, key: &str) -> Self {
        self.labels.insert("key".into(), key.into());
        self
    }

    fn into_record(self) -> Result<Value> {
        let mut record = self.labels;
        for (key, value) in self.fields {
            record.insert(key, parse_value(value)?);
        }
        Ok(record.into())
    }
}

impl<'a> List<'a> {
    /// `path` is empty for the list at the document's root.
    pub(crate) fn new(path: &str, rows: Rows<'a>) -> Self {
        let name = if path.is_empty() { "rows" } else { path };
        Self { name: name.into(), rows, notes: Vec::new(), warnings: Vec::new() }
    }

    pub fn row_count(&self) -> usize {
        match &self.rows {
            Rows::Items(items) | Rows::Named { arrays: items, .. } => items.len(),
            Rows::Keyed(object) => object.len(),
            Rows::Columns(columns) | Rows::KeyedColumns(_, columns) => columns[0].1.len(),
            Rows::Inner(rows) => rows.row_count,
        }
    }

    pub(crate) fn has_records(&self) -> bool {
        match &self.rows {
            Rows::Items(items) => items.iter().any(|item| is_object(item) || is_array(item)),
            _ => true,
        }
    }

    /// Returns `false` only if no record contains an array. It parses nothing.
    pub(crate) fn may_have_arrays(&self) -> bool {
        match &self.rows {
            Rows::Items(items) | Rows::Named { arrays: items, .. } => {
                items.iter().any(|item| item.get().as_bytes()[1..].contains(&b'['))
            }
            _ => true,
        }
    }

    pub fn iter_records(&self) -> Stream<'_, Value> {
        match &self.rows {
            Rows::Items(items) => Box::new(items.iter().map(|item| {
                if is_object(item) { parse_value(item) } else { Row::from_item(item).into_record() }
            })),
            _ => Box::new(self.iter_rows().map(|row| row?.into_record())),
        }
    }

    pub(crate) fn iter_rows(&self) -> Stream<'_, Row<'_>> {
        let indexes = 0..self.row_count();
        match &self.rows {
            Rows::Items(items) => Box::new(items.iter().map(|item| Ok(Row::from_item(item)))),
            Rows::Named { names, arrays, index } => Box::new(indexes.map(move |row_index| {
                let key = index.as_ref().map(|keys| ("index".to_owned(), keys[row_index]));
                let cells = parse_cells(arrays[row_index]).unwrap_or_default();
                Ok(Row::from_fields(key.into_iter().chain(names.iter().cloned().zip(cells))))
            })),
            Rows::Keyed(object) => Box::new(
                object
                    .iter()
                    .map(|(key, value)| Ok(Row::from_fields([("value".into(), *value)]).with_key(key))),
            ),
            Rows::Columns(columns) => Box::new(indexes.map(|index| Ok(Row::from_columns(columns, index)))),
            Rows::KeyedColumns(keys, columns) => {
                Box::new(indexes.map(|index| Ok(Row::from_columns(columns, index).with_key(&keys[index]))))
            }
            Rows::Inner(rows) => rows.iter(),
        }
    }
}
