//! Lists of records inside records, as tables of their own.
//!
//! An inner row repeats its parent's labels. It never repeats a measure, whose sum would be multiplied.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use alala_sdk::prelude::*;
use indexmap::{IndexMap, IndexSet};
use serde_json::Map;
use serde_json::value::RawValue;
use tables::Profile;
use tables::output::{format_list, truncate};

use crate::document::join_path;
use crate::keys::is_label_key;
use crate::list::{List, Row, Rows, Stream};
use crate::raw::{
    Object, find_value, is_array, is_object, parse_array, parse_object, parse_value, peek_array, peek_key,
};

const MAX_PATH_DEPTH: usize = 4;
/// No table has more columns.
const MAX_KEY_COUNT: usize = 1000;
/// These two bound the text that every inner row repeats.
const MAX_LABEL_COUNT: usize = 12;
const MAX_LABEL_LENGTH: usize = 200;

/// Keys from a record down to one of its values.
type Path = Vec<String>;

/// A list, and the paths at which its records have inner lists.
pub struct Nesting<'a> {
    list: &'a List<'a>,
    inner_paths: Vec<Path>,
    label_paths: Vec<Path>,
    measure_names: Vec<String>,
    /// The column that numbers the parents, if their labels do not distinguish them.
    id_name: Option<String>,
}

impl<'a> Nesting<'a> {
    /// Finds up to `max_list_count` inner lists. Any others stay in their records as JSON text.
    pub fn new(list: &'a List<'a>, max_list_count: usize) -> Result<Self> {
        let mut inner_paths = IndexSet::new();
        if max_list_count > 0 && list.may_have_arrays() {
            for row in list.iter_rows() {
                collect_inner_paths(&row?.fields, &mut Path::new(), max_list_count, &mut inner_paths);
            }
        }
        let is_outermost =
            |path: &&Path| !(1..path.len()).any(|length| inner_paths.contains(&path[..length]));
        let inner_paths: Vec<_> = inner_paths.iter().filter(is_outermost).cloned().collect();
        let mut nesting =
            Self { list, inner_paths, label_paths: Vec::new(), measure_names: Vec::new(), id_name: None };
        if !nesting.inner_paths.is_empty() {
            nesting.select_labels()?;
        }
        Ok(nesting)
    }

    pub fn inner_list_count(&self) -> usize {
        self.inner_paths.len()
    }

    /// Returns the list's records without their inner lists.
    pub fn iter_parent_records(&self) -> Stream<'_, Value> {
        if self.inner_paths.is_empty() {
            return self.list.iter_records();
        }
        Box::new(self.list.iter_rows().zip(1..).map(|(row, number)| self.parse_parent(&row?, number)))
    }

    pub fn iter_inner_lists(&self) -> impl Iterator<Item = Result<List<'_>>> {
        self.inner_paths.iter().map(|path| self.create_inner_list(path))
    }

    fn select_labels(&mut self) -> Result<()> {
        let mut profiles = IndexMap::new();
        for record in self.iter_parent_records() {
            observe_fields(&record?, &mut Path::new(), &mut profiles);
        }
        for (path, profile) in &profiles {
            if profile.is_measure() && !path.last().is_some_and(|key| is_label_key(key)) {
                self.measure_names.push(path.join("."));
            } else if !profile.is_unrepeatable && self.label_paths.len() < MAX_LABEL_COUNT {
                self.label_paths.push(path.clone());
            }
        }
        let (hasher, mut hashes) = (RandomState::new(), HashSet::new());
        for record in self.iter_parent_records() {
            hashes.insert(hasher.hash_one(self.get_labels(&record?)));
        }
        if hashes.len() < self.list.row_count() {
            let name = make_unique(format!("{}_row_id", self.get_parent_key()), "_", |name| {
                profiles.keys().any(|path| path[0] == name)
            });
            self.label_paths.insert(0, vec![name.clone()]);
            self.id_name = Some(name);
        }
        Ok(())
    }

    fn get_parent_key(&self) -> &str {
        self.list.name.rsplit('.').next().unwrap_or_default()
    }

    fn get_labels(&self, record: &Value) -> Vec<Value> {
        self.label_paths
            .iter()
            .map(|path| path.iter().fold(record, |value, key| &value[key]).clone())
            .collect()
    }

    fn parse_parent(&self, row: &Row, number: usize) -> Result<Value> {
        let mut record: Map<_, _> = self.id_name.iter().map(|name| (name.clone(), number.into())).collect();
        record.extend(row.labels.clone());
        let paths: Vec<_> = self.inner_paths.iter().map(Vec::as_slice).collect();
        record.extend(parse_except(&row.fields, &paths)?);
        Ok(record.into())
    }

    fn create_inner_list<'s>(&'s self, path: &'s Path) -> Result<List<'s>> {
        let (mut row_count, mut keys) = (0, HashSet::new());
        for row in self.list.iter_rows() {
            for item in find_inner_items(&row?, path) {
                row_count += 1;
                keys.extend(
                    Row::from_item(item).fields.into_keys().take(MAX_KEY_COUNT.saturating_sub(keys.len())),
                );
            }
        }
        let prefix = format!("{}.", self.get_parent_key());
        let mut label_names = Vec::new();
        for label_path in &self.label_paths {
            let name = make_unique(label_path.join("."), &prefix, |name| keys.contains(name));
            keys.insert(name.clone());
            label_names.push(name);
        }
        let parent_name = &self.list.name;
        let mut note =
            format!("Each row is an item of {:?} in a row of table {parent_name:?}", path.join("."));
        if !label_names.is_empty() {
            note += &format!(", from which it repeats {}", truncate(&format_list(&label_names, 6), 200));
        }
        let rows = Rows::Inner(InnerRows { nesting: self, path, label_names, row_count });
        let mut list = List::new(&join_path(parent_name, &path.join(".")), rows);
        list.notes.push(note + ".");
        if !self.measure_names.is_empty() {
            let names = truncate(&format_list(&self.measure_names, 6), 200);
            list.notes.push(format!(
                "Only table {parent_name:?} has {names}; a sum over a join would count them repeatedly."
            ));
        }
        Ok(list)
    }
}

/// The items at one path of every parent.
pub struct InnerRows<'a> {
    nesting: &'a Nesting<'a>,
    path: &'a Path,
    label_names: Vec<String>,
    pub row_count: usize,
}

impl InnerRows<'_> {
    pub fn iter(&self) -> Stream<'_, Row<'_>> {
        Box::new(self.nesting.list.iter_rows().zip(1..).flat_map(|(parent, number)| {
            parent
                .and_then(|parent| self.iter_children(&parent, number))
                .unwrap_or_else(|error| Box::new([Err(error)].into_iter()))
        }))
    }

    fn iter_children<'r>(&self, parent: &Row<'r>, number: usize) -> Result<Stream<'r, Row<'r>>> {
        let values = self.nesting.get_labels(&self.nesting.parse_parent(parent, number)?);
        let labels: Map<_, _> = self.label_names.iter().cloned().zip(values).collect();
        let items = find_inner_items(parent, self.path).into_iter();
        Ok(Box::new(items.map(move |item| Ok(Row { labels: labels.clone(), ..Row::from_item(item) }))))
    }
}

/// The values at one path of the parents.
#[derive(Default)]
struct FieldProfile {
    strings: Profile,
    has_numbers: bool,
    has_zero_padding: bool,
    /// Whether a value is an array or a long string.
    is_unrepeatable: bool,
}

impl FieldProfile {
    fn is_measure(&self) -> bool {
        self.has_numbers || self.strings.numbers.count > 0 && !self.has_zero_padding
    }
}

fn observe_fields(value: &Value, path: &mut Path, profiles: &mut IndexMap<Path, FieldProfile>) {
    if let Value::Object(object) = value {
        if let Some(profile) = profiles.get_mut(path) {
            profile.is_unrepeatable = true;
        }
        for (key, value) in object.iter().filter(|(key, _)| key.len() <= MAX_LABEL_LENGTH) {
            path.push(key.clone());
            observe_fields(value, path, profiles);
            path.pop();
        }
        return;
    }
    if value.is_null() || profiles.len() > MAX_KEY_COUNT {
        return;
    }
    let profile = profiles.entry(path.clone()).or_default();
    match value {
        Value::Number(_) => profile.has_numbers = true,
        Value::String(text) if text.len() <= MAX_LABEL_LENGTH => {
            profile.has_zero_padding |= matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            profile.strings.observe_text(text, 0);
        }
        Value::Bool(_) => {}
        _ => profile.is_unrepeatable = true,
    }
}

fn collect_inner_paths(object: &Object, path: &mut Path, max_count: usize, paths: &mut IndexSet<Path>) {
    for (key, value) in object.iter().filter(|(_, value)| is_array(value) || is_object(value)) {
        path.push(key.clone());
        if peek_array(value) == Some('{') {
            let has_fields =
                || parse_array(value).is_some_and(|items| items.iter().any(|item| peek_key(item).is_some()));
            if paths.len() < max_count && !paths.contains(path) && has_fields() {
                paths.insert(path.clone());
            }
        } else if path.len() < MAX_PATH_DEPTH
            && let Some(inner) = parse_object(value)
        {
            collect_inner_paths(&inner, path, max_count, paths);
        }
        path.pop();
    }
}

/// A lone object counts as a list of one, which is how converters from XML write such a list.
fn find_inner_items<'a>(row: &Row<'a>, path: &Path) -> Vec<&'a RawValue> {
    match find_value(&row.fields, path) {
        Some(value) if is_object(value) => vec![value],
        value => value.and_then(parse_array).unwrap_or_default(),
    }
}

/// Parses `object` without the lists and nulls at `paths`.
fn parse_except(object: &Object, paths: &[&[String]]) -> Result<Map<String, Value>> {
    let mut record = Map::new();
    for (key, value) in object {
        let suffixes: Vec<_> =
            paths.iter().filter_map(|path| path.strip_prefix(std::slice::from_ref(key))).collect();
        let value = match &suffixes[..] {
            [[]] if value.get().starts_with(['[', '{', 'n']) => continue,
            [_, ..] if let Some(inner) = parse_object(value) => parse_except(&inner, &suffixes)?.into(),
            _ => parse_value(value)?,
        };
        record.insert(key.clone(), value);
    }
    Ok(record)
}

fn make_unique(mut name: String, prefix: &str, is_taken: impl Fn(&str) -> bool) -> String {
    while is_taken(&name) {
        name.insert_str(0, prefix);
    }
    name
}
