//! Numbers and dates that JSON holds in strings, as in `{"price": "4.50", "day": "31/01/2024"}`.

use alala_sdk::prelude::*;
use alala_sdk::{TableSchema, is_date};
use indexmap::IndexMap;
use serde_json::Number;
use tables::output::truncate;
use tables::{DateOrder, Profile, WrittenDate, is_missing};

use crate::keys::is_text_key;

/// No table has more columns.
const MAX_KEY_COUNT: usize = 1000;

/// The values at each JSON pointer of the records.
#[derive(Default)]
pub struct StringProfiles(IndexMap<String, StringProfile>);

#[derive(Default)]
struct StringProfile {
    strings: Profile,
    /// The number of strings that do not mean "missing".
    value_count: usize,
    has_missing_marks: bool,
    has_numbers: bool,
    /// Whether a string is not a number in JSON's own syntax, such as `007` or `1,200`.
    has_other_strings: bool,
    is_text: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    Number,
    Date(DateOrder),
}

/// How to convert the strings at each JSON pointer.
pub struct StringConversions(IndexMap<String, Conversion>);

impl StringProfiles {
    pub fn observe(&mut self, record: &mut Value) {
        visit_leaves(record, &mut String::new(), &mut |pointer, value| {
            let is_full = self.0.len() > MAX_KEY_COUNT;
            let profile = match self.0.get_index_of(pointer) {
                Some(index) => &mut self.0[index],
                None if is_full => return,
                None => self
                    .0
                    .entry(pointer.into())
                    .or_insert(StringProfile { is_text: is_text_key(pointer), ..Default::default() }),
            };
            profile.observe(value);
        });
    }

    /// Chooses the conversions, and describes them in the notes and warnings of `schema`.
    pub fn resolve(self, schema: &mut TableSchema) -> StringConversions {
        let conversions =
            self.0.into_iter().filter(|(_, profile)| !profile.is_text).filter_map(|(pointer, profile)| {
                let conversion = match profile.is_numeric() {
                    true => Conversion::Number,
                    false => {
                        Conversion::Date(profile.find_date_order(&format_column_name(&pointer), schema)?)
                    }
                };
                Some((pointer, conversion))
            });
        let conversions: IndexMap<_, _> = conversions.collect();
        let numeric = conversions.iter().filter(|(_, conversion)| **conversion == Conversion::Number);
        let names: Vec<_> = numeric.map(|(pointer, _)| format_column_name(pointer)).collect();
        if !names.is_empty() {
            schema
                .notes
                .push(format!("The strings in {} were read as numbers.", truncate(&names.join(", "), 300)));
        }
        StringConversions(conversions)
    }
}

impl StringProfile {
    fn observe(&mut self, value: &Value) {
        match value {
            _ if self.is_text => {}
            Value::String(text) if is_missing(text) => self.has_missing_marks = true,
            Value::String(text) => {
                self.value_count += 1;
                self.has_other_strings = self.has_other_strings || parse_number(text).is_none();
                self.strings.observe_text(text, 0);
            }
            Value::Number(_) => self.has_numbers = true,
            Value::Null => {}
            _ => self.is_text = true,
        }
    }

    fn is_numeric(&self) -> bool {
        let has_strings = self.value_count > 0 || self.has_numbers && self.has_missing_marks;
        has_strings
            && !self.has_other_strings
            && self.strings.numbers.count == self.value_count
            && !self.strings.numbers.looks_grouped()
    }

    /// Returns `None` if the strings are not dates, are ambiguous, or need no conversion.
    fn find_date_order(&self, name: &str, schema: &mut TableSchema) -> Option<DateOrder> {
        let Profile { dates, broken_date_count, first_text, .. } = &self.strings;
        let example = dates.first_ambiguous.as_ref().or(dates.first_written.as_ref());
        if dates.count < self.value_count || self.has_numbers {
            if (example.is_some() || *broken_date_count > 0)
                && (dates.count + broken_date_count) * 2 >= self.value_count
            {
                let cause = first_text.as_ref().map_or("it also has numbers".into(), |other| {
                    format!("{:?} is not a definite date", other.text)
                });
                schema.warnings.push(format!(
                    "Column {name:?} is text, so its dates do not sort or compare as dates: {cause}."
                ));
            }
            return None;
        }
        let Some(example) = example else {
            return (dates.count > 0 && self.has_missing_marks).then_some(DateOrder::DayFirst);
        };
        let text = &example.text;
        let Some((order, date)) =
            dates.find_order().and_then(|order| Some((order, WrittenDate::parse(text, order)?)))
        else {
            schema.warnings.push(format!("Column {name:?} is text, since {text:?} could have the day or the month first; ask the user which."));
            return None;
        };
        schema.notes.push(format!("Dates in column {name:?} were put in ISO order: {text:?} is {date}."));
        Some(order)
    }
}

impl StringConversions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, mut record: Value) -> Value {
        if self.is_empty() {
            return record;
        }
        visit_leaves(&mut record, &mut String::new(), &mut |pointer, value| {
            let Value::String(text) = value else { return };
            *value = match self.0.get(pointer) {
                Some(Conversion::Number) => parse_number(text).into(),
                Some(&Conversion::Date(order)) if !is_date(text) => {
                    WrittenDate::parse(text, order).map(|date| date.to_string()).into()
                }
                _ => return,
            };
        });
        record
    }
}

fn parse_number(text: &str) -> Option<Number> {
    text.parse().ok()
}

fn format_column_name(pointer: &str) -> String {
    truncate(&pointer.trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~"), 100)
}

fn visit_leaves(value: &mut Value, pointer: &mut String, visit: &mut dyn FnMut(&str, &mut Value)) {
    let Value::Object(object) = value else { return visit(pointer, value) };
    for (key, value) in object {
        let parent_length = pointer.len();
        pointer.push('/');
        if key.contains(['~', '/']) {
            pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
        } else {
            pointer.push_str(key);
        }
        visit_leaves(value, pointer, visit);
        pointer.truncate(parent_length);
    }
}
