//! Reading and writing JSON without copying it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// A value that ought to be a string, though some server sends something else.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
pub struct Loose<'a>(#[serde(borrow)] &'a RawValue);

impl<'a> Loose<'a> {
    pub fn json(self) -> &'a str {
        self.0.get()
    }

    /// The string, if it is one and is not empty.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.json().strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.is_empty())?;
        if !inner.contains('\\') {
            return Some(Cow::Borrowed(inner));
        }
        // Read as bytes, so that half a surrogate pair costs one character and not the fragment.
        let bytes = serde_json::from_str::<Unescaped>(self.json()).ok()?.0;
        Some(Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// For a call's arguments, which may come as text or as an object.
    pub fn text_or_json(self) -> Option<Cow<'a, str>> {
        if self.json().starts_with('"') { self.text() } else { Some(Cow::Borrowed(self.json())) }
    }
}

#[derive(Deserialize)]
struct Unescaped<'a>(#[serde(borrow)] Cow<'a, [u8]>);

/// The string in a field, or an empty one.
pub fn text_in(field: Option<Loose<'_>>) -> Cow<'_, str> {
    field.and_then(Loose::text).unwrap_or_default()
}

/// An object of those fields that hold a string.
pub fn present<const N: usize>(fields: [(&str, Option<Loose<'_>>); N]) -> Value {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?.text()?))).collect()
}

pub fn as_object(text: &str) -> Option<&RawValue> {
    serde_json::from_str::<&RawValue>(text).ok().filter(|value| value.get().starts_with('{'))
}

/// Two texts written as one string.
#[derive(Clone, Copy)]
pub struct Joined<'a>(pub &'a str, pub &'a str);

impl<'a> From<&'a str> for Joined<'a> {
    fn from(text: &'a str) -> Self {
        Self("", text)
    }
}

impl Serialize for Joined<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self("", text) => serializer.serialize_str(text),
            Self(first, second) => serializer.collect_str(&format_args!("{first}{second}")),
        }
    }
}
