//! Finds the lists in a document, wherever its envelope keeps them.

use std::cmp::Reverse;

use alala_sdk::prelude::*;
use serde_json::Map;
use serde_json::value::RawValue;
use tables::ReadOptions;
use tables::output::truncate;

use crate::column_names::{apply_header_row, extract_named_rows};
use crate::list::{Columns, List, Rows};
use crate::raw::{
    Object, is_object, parse_array, parse_object, parse_value, peek_array, peek_key, split_values,
};

const MAX_LIST_COUNT: usize = 20;
const MAX_DEPTH: usize = 6;
const MAX_PATH_LENGTH: usize = 100;
/// An object with more keys than this is taken to be keyed by data, such as dates.
const MAX_FIELD_COUNT: usize = 200;
const PAGING_KEYS: [&str; 4] = ["page", "pages", "per_page", "total"];

pub struct Document<'a> {
    /// Rows with stated column names, then other records, then scalars. Within each, the longest is first.
    pub lists: Vec<List<'a>>,
    /// The values that are in no list.
    pub fields: Option<Value>,
}

impl<'a> Document<'a> {
    /// Parses one value or a sequence of values. If `is_lines`, a single value is also a record.
    pub fn parse(json: &'a str, is_lines: bool, options: &ReadOptions) -> Result<Self> {
        let (values, mut lists) = (split_values(json)?, Vec::new());
        let mut fields = match values[..] {
            [root] if !is_lines => extract_root_lists(root, &mut lists)?,
            _ => {
                lists.push(List::new("", Rows::Items(values)));
                None
            }
        };
        lists.sort_by_cached_key(|list| {
            Reverse((matches!(list.rows, Rows::Named { .. }), list.has_records(), list.row_count()))
        });
        for list in lists.split_off(lists.len().min(MAX_LIST_COUNT)) {
            fields.get_or_insert_default()[&list.name] = list.iter_records().collect::<Result<_>>()?;
        }
        lists.iter_mut().for_each(|list| apply_header_row(list, options));
        Ok(Self { fields: fields.or_else(|| lists.is_empty().then(|| json!({}))), lists })
    }
}

fn extract_root_lists<'a>(root: &'a RawValue, lists: &mut Vec<List<'a>>) -> Result<Option<Value>> {
    let Some(items) = parse_array(root) else { return extract_lists(root, "", MAX_DEPTH, lists) };
    // The World Bank sends `[paging, rows]`, with `null` for no rows.
    if let [paging, rows] = items[..]
        && rows.get().starts_with(['[', 'n'])
        && parse_object(paging).is_some_and(|object| PAGING_KEYS.iter().any(|&key| object.contains_key(key)))
    {
        lists.push(List::new("", Rows::Items(parse_array(rows).unwrap_or_default())));
        return extract_lists(paging, "about", MAX_DEPTH, lists);
    }
    lists.push(List::new("", Rows::Items(items)));
    Ok(None)
}

/// Moves the lists in `value` to `lists`, and returns the remainder.
fn extract_lists<'a>(
    value: &'a RawValue,
    path: &str,
    max_depth: usize,
    lists: &mut Vec<List<'a>>,
) -> Result<Option<Value>> {
    if let Some(items) = parse_array(value) {
        lists.push(List::new(path, Rows::Items(items)));
        return Ok(None);
    }
    let Some(mut object) = parse_object(value).filter(|_| max_depth > 0) else {
        return parse_value(value).map(Some);
    };
    if let Some((key, rows)) = extract_named_rows(&mut object) {
        lists.push(List::new(&join_path(path, key), rows));
    } else if let Some(rows) =
        parse_columns(&object).map(Rows::Columns).or_else(|| parse_keyed_columns(&object))
    {
        lists.push(List::new(path, rows));
        return Ok(None);
    } else if is_keyed_by_data(&object, path.is_empty()) {
        lists.push(List::new(path, Rows::Keyed(object)));
        return Ok(None);
    }
    let mut fields = Map::new();
    for (key, value) in object {
        fields.extend(
            extract_lists(value, &join_path(path, &key), max_depth - 1, lists)?.map(|rest| (key, rest)),
        );
    }
    Ok((!fields.is_empty()).then(|| fields.into()))
}

pub fn join_path(path: &str, key: &str) -> String {
    if path.is_empty() {
        truncate(key, MAX_PATH_LENGTH)
    } else {
        truncate(&format!("{path}.{key}"), MAX_PATH_LENGTH)
    }
}

/// Returns the object's arrays, if it has only arrays of scalars, all of one length.
fn parse_columns<'a>(object: &Object<'a>) -> Option<Columns<'a>> {
    let has_scalars = |value: &&RawValue| peek_array(value).is_some_and(|first| !"{[]".contains(first));
    if object.len() < 2 || !object.values().all(has_scalars) {
        return None;
    }
    let columns = object.iter().map(|(name, cells)| Some((name.clone(), parse_array(cells)?)));
    let columns: Vec<_> = columns.collect::<Option<_>>()?;
    columns.iter().all(|(_, cells)| cells.len() == columns[0].1.len()).then_some(columns)
}

/// Parses a table as pandas writes it by default: an object for each column, all keyed by the same row numbers.
fn parse_keyed_columns<'a>(object: &Object<'a>) -> Option<Rows<'a>> {
    let (_, &first) = object.first()?;
    peek_key(first)?.parse::<u64>().ok()?;
    let keys: Vec<_> = parse_object(first)?.into_keys().collect();
    let numbers: Vec<u64> = keys.iter().map(|key| key.parse().ok()).collect::<Option<_>>()?;
    let counts_from_zero = numbers.iter().copied().eq(0..keys.len() as u64);
    let are_years = numbers.iter().all(|number| (1700..=2200).contains(number));
    if are_years || object.len() > keys.len().max(MAX_FIELD_COUNT) || object.len() == 1 && !counts_from_zero {
        return None;
    }
    let columns = object.iter().map(|(name, column)| {
        let cells = parse_object(column)?;
        let is_column = cells.keys().eq(&keys) && !cells.values().all(|cell| is_object(cell));
        is_column.then(|| (name.clone(), cells.into_values().collect()))
    });
    let columns = columns.collect::<Option<_>>()?;
    Some(if counts_from_zero { Rows::Columns(columns) } else { Rows::KeyedColumns(keys, columns) })
}

/// A few similar objects are records only at the root. Deeper, they are more often links to other pages.
fn is_keyed_by_data(object: &Object, is_root: bool) -> bool {
    let mut first_keys = object.values().map(|value| peek_key(value));
    let are_similar =
        first_keys.next().flatten().is_some_and(|first| first_keys.all(|key| key == Some(first)));
    match object.len() {
        0 | 1 => false,
        2..=MAX_LIST_COUNT => are_similar && is_root && !object.values().any(|value| contains_tables(value)),
        key_count => are_similar || key_count > MAX_FIELD_COUNT,
    }
}

/// An array of scalars, such as tags, is only a field of its record.
fn contains_tables(value: &RawValue) -> bool {
    parse_object(value).is_some_and(|mut object| {
        object.values().any(|value| peek_array(value) == Some('{'))
            || parse_columns(&object).is_some()
            || extract_named_rows(&mut object).is_some()
    })
}
