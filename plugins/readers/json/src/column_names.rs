//! Names the cells of rows that are arrays, from the first row or from elsewhere in the document.

use alala_sdk::prelude::*;
use indexmap::IndexSet;
use serde_json::value::RawValue;
use tables::output::{format_list, truncate};
use tables::{ReadOptions, is_missing};

use crate::list::{List, Rows};
use crate::raw::{Object, find_value, is_array, parse_array, parse_object, parse_value};

const ROW_KEYS: [&str; 6] = ["data", "rows", "values", "records", "results", "rowSet"];
const NAME_PATHS: [&[&str]; 13] = [
    &["columns"],
    &["fields"],
    &["headers"],
    &["header"],
    &["column_names"],
    &["columnNames"],
    &["columnHeaders"],
    &["cols"],
    &["schema", "fields"],
    &["schema", "columns"],
    &["meta", "view", "columns"],
    &["meta", "columns"],
    &["meta"],
];
/// The keys of a column's description that can hold its name, in order of preference.
const NAME_KEYS: [&str; 5] = ["name", "label", "id", "title", "text"];
const MAX_NAME_LENGTH: usize = 200;

/// Returns the cells of `[1, 2]`, or of `{"f": [{"v": 1}, {"v": 2}]}` as BigQuery and Google Charts send a row.
pub fn parse_cells(row: &RawValue) -> Option<Vec<&RawValue>> {
    parse_array(row).or_else(|| {
        let object = parse_object(row).filter(|object| object.len() == 1)?;
        let cells = parse_array(object.get("f").or(object.get("c"))?)?;
        let unwrap_cell = |cell| parse_object(cell).map_or(Some(cell), |object| object.get("v").copied());
        cells.into_iter().map(unwrap_cell).collect()
    })
}

/// Removes the rows from an object that also has their column names, and returns them with their key.
///
/// Column descriptions that are objects stay in `object`, since they may state types and units.
pub fn extract_named_rows<'a>(object: &mut Object<'a>) -> Option<(&'static str, Rows<'a>)> {
    let (row_key, arrays, name_path, descriptions) = ROW_KEYS.into_iter().find_map(|row_key| {
        let rows = object.get(row_key).filter(|rows| is_array(rows))?;
        NAME_PATHS.into_iter().find_map(|path| {
            let descriptions = parse_array(find_value(object, path)?).filter(|names| !names.is_empty())?;
            let arrays = parse_array(rows)?;
            let is_match = descriptions.iter().all(|description| parse_name(description).is_some())
                && have_width(&arrays, descriptions.len());
            is_match.then_some((row_key, arrays, path, descriptions))
        })
    })?;
    let names = deduplicate_names(descriptions.iter().filter_map(|description| parse_name(description)));
    object.shift_remove(row_key);
    if let [name_key] = name_path
        && descriptions.iter().all(|description| parse_object(description).is_none())
    {
        object.shift_remove(*name_key);
    }
    let index = object.get("index").and_then(|index| parse_array(index));
    let index = index.filter(|keys| keys.len() == arrays.len() && !names.iter().any(|name| name == "index"));
    if index.is_some() {
        object.shift_remove("index");
    }
    let is_default =
        |keys: &Vec<&RawValue>| keys.iter().zip(0_usize..).all(|(key, index)| key.get().parse() == Ok(index));
    Some((row_key, Rows::Named { names, arrays, index: index.filter(|keys| !is_default(keys)) }))
}

/// Takes the column names of a list of arrays from its first row, if that is a header.
pub fn apply_header_row(list: &mut List, options: &ReadOptions) {
    let Rows::Items(items) = &mut list.rows else { return };
    let Some(first_row) = items.first().and_then(|row| parse_array(row)) else { return };
    let Some(names) = first_row.iter().map(|cell| parse_name(cell)).collect::<Option<Vec<_>>>() else {
        return;
    };
    let is_stated = options.header_row_count.is_some();
    let are_strings = first_row.iter().all(|cell| cell.get().starts_with('"'));
    if options.header_row_count == Some(0) || names.is_empty() || !is_stated && !are_strings {
        return;
    }
    let format_remedy = |remedy| if options.is_final { "" } else { remedy };
    let excerpt = truncate(&format_list(&names, 4), 100);
    if !have_width(items, names.len()) {
        list.warnings
            .push(format!("The rows differ in length, so the first row ({excerpt}) was read as data."));
    } else if is_stated || is_header(&names, &items[1..]) {
        let arrays = items.split_off(1);
        list.rows = Rows::Named { names: deduplicate_names(names), arrays, index: None };
        let remedy = format_remedy(" If it is data, read again with header_rows=0.");
        list.notes.extend((!is_stated).then(|| format!("The first row was read as the header.{remedy}")));
    } else {
        let remedy = format_remedy(" If it is the header, read again with header_rows=1.");
        list.warnings.push(format!(
            "The first row ({excerpt}) was read as data, so the columns have no names.{remedy}"
        ));
    }
}

/// The most general type among the cells of a column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CellType {
    Missing,
    /// A JSON number or boolean.
    Literal,
    /// A string without letters, such as a quoted number or a date.
    Digits,
    Text,
}

fn classify_string(text: &str) -> CellType {
    let starts_with_digit =
        text.trim_start_matches(['-', '.']).starts_with(|first: char| first.is_ascii_digit());
    match text {
        _ if is_missing(text) => CellType::Missing,
        _ if starts_with_digit
            && !text.contains(|letter: char| letter.is_alphabetic() && !"TZ".contains(letter)) =>
        {
            CellType::Digits
        }
        _ => CellType::Text,
    }
}

/// A header's type differs from that of some column under it, and it has no quoted number above others.
fn is_header(names: &[String], rows: &[&RawValue]) -> bool {
    let mut column_types = vec![CellType::Missing; names.len()];
    for cells in rows.iter().filter_map(|row| parse_array(row)) {
        for (column_type, cell) in column_types.iter_mut().zip(cells) {
            *column_type = (*column_type).max(match parse_value(cell) {
                Ok(Value::Null) => CellType::Missing,
                Ok(Value::Number(_) | Value::Bool(_)) => CellType::Literal,
                Ok(Value::String(text)) => classify_string(&text),
                _ => CellType::Text,
            });
        }
    }
    let mut pairs = names.iter().map(|name| classify_string(name)).zip(column_types);
    !pairs.clone().any(|pair| pair == (CellType::Digits, CellType::Digits))
        && pairs.any(|(name_type, column_type)| column_type != CellType::Missing && name_type > column_type)
}

fn have_width(rows: &[&RawValue], width: usize) -> bool {
    rows.iter().all(|row| parse_cells(row).is_some_and(|cells| cells.len() == width))
}

fn parse_name(description: &RawValue) -> Option<String> {
    match parse_value(description).ok()? {
        Value::String(name) => Some(name),
        Value::Number(number) => Some(number.to_string()),
        Value::Object(object) => NAME_KEYS
            .iter()
            .find_map(|&key| object.get(key)?.as_str().filter(|name| !name.is_empty()))
            .map(str::to_owned),
        _ => None,
    }
}

/// Makes `names` usable as the keys of one record. An empty or repeated name gets its column's number.
fn deduplicate_names(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut unique_names = IndexSet::new();
    for (name, number) in names.into_iter().zip(1..) {
        let mut name =
            if name.is_empty() { format!("column_{number}") } else { truncate(&name, MAX_NAME_LENGTH) };
        while !unique_names.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
    }
    unique_names.into_iter().collect()
}
