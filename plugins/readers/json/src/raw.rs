//! Inspects JSON one level at a time, without building its tree.

use alala_sdk::prelude::*;
use indexmap::IndexMap;
use serde_json::value::RawValue;
use tables::output::truncate;

pub type Object<'a> = IndexMap<String, &'a RawValue>;

/// Splits `json` into its top-level values.
pub fn split_values(json: &str) -> Result<Vec<&RawValue>> {
    let values = serde_json::Deserializer::from_str(json).into_iter();
    values.collect::<Result<_, _>>().map_err(|error| {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let excerpt = &line[line.floor_char_boundary(error.column().saturating_sub(20))..];
        anyhow!("it is not valid JSON: {error}, near {:?}", truncate(excerpt.trim(), 40))
    })
}

pub fn parse_array(value: &RawValue) -> Option<Vec<&RawValue>> {
    is_array(value).then(|| serde_json::from_str(value.get()).ok())?
}

pub fn parse_object(value: &RawValue) -> Option<Object<'_>> {
    is_object(value).then(|| serde_json::from_str(value.get()).ok())?
}

pub fn parse_value(value: &RawValue) -> Result<Value> {
    serde_json::from_str(value.get())
        .with_context(|| format!("the value {} cannot be read", truncate(value.get(), 60)))
}

pub fn is_array(value: &RawValue) -> bool {
    value.get().starts_with('[')
}

pub fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

/// Returns the first character inside an array, which is `]` if it is empty.
pub fn peek_array(value: &RawValue) -> Option<char> {
    value.get().strip_prefix('[')?.trim_start().chars().next()
}

pub fn peek_key(value: &RawValue) -> Option<&str> {
    value.get().strip_prefix('{')?.split('"').nth(1)
}

/// Returns the value at a non-empty `path` of keys.
pub fn find_value<'a>(object: &Object<'a>, path: &[impl AsRef<str>]) -> Option<&'a RawValue> {
    let (first, rest) = path.split_first()?;
    rest.iter()
        .try_fold(*object.get(first.as_ref())?, |value, key| parse_object(value)?.get(key.as_ref()).copied())
}
