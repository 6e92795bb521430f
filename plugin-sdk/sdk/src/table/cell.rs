use std::borrow::Cow;

use serde_json::Value;

/// One value of a row. `None`, `null`, NaN and infinity are missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    #[default]
    Missing,
    Integer(i64),
    Number(f64),
    Text(Cow<'a, str>),
}

/// A row of anything that converts into a [`Cell`]: `row![year, &name, None::<f64>]`.
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => {
        [$($crate::Cell::from($cell)),*]
    };
}

impl Cell<'_> {
    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Missing => Cell::Missing,
            Self::Integer(integer) => Cell::Integer(integer),
            Self::Number(number) => Cell::Number(number),
            Self::Text(text) => text.into_owned().into(),
        }
    }
}

/// Converts from a `Copy` type and from a reference to it.
macro_rules! from_copy {
    ($($source:ty),+ => |$value:ident| $cell:expr) => {$(
        impl From<$source> for Cell<'_> {
            #[inline]
            fn from($value: $source) -> Self {
                $cell
            }
        }

        impl From<&$source> for Cell<'_> {
            fn from(value: &$source) -> Self {
                Self::from(*value)
            }
        }
    )+};
}

from_copy!(i8, i16, i32, u8, u16, u32 => |integer| Self::Integer(integer.into()));
from_copy!(i64 => |integer| Self::Integer(integer));
// Text keeps every digit of an integer that is too long.
from_copy!(u64, usize => |integer| integer.try_into().map_or_else(|_| integer.to_string().into(), Self::Integer));
from_copy!(f64 => |number| if number.is_finite() { Self::Number(number) } else { Self::Missing });
// Widening would turn 0.1 into 0.10000000149.
from_copy!(f32 => |number| number.to_string().parse::<f64>().ok().into());
from_copy!(bool => |truth| if truth { "true" } else { "false" }.into());

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for Cell<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::Text(text)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl<'a, T: Clone + Into<Cell<'a>>> From<&Option<T>> for Cell<'a> {
    fn from(value: &Option<T>) -> Self {
        value.clone().into()
    }
}

/// Arrays and objects become their JSON.
impl<'a> From<&'a Value> for Cell<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Missing,
            Value::Bool(truth) => truth.into(),
            Value::Number(number) if number.is_f64() => number.as_f64().into(),
            Value::Number(number) => number.as_i64().map_or_else(|| number.as_u64().into(), Self::Integer),
            Value::String(text) => text.into(),
            Value::Array(_) | Value::Object(_) => value.to_string().into(),
        }
    }
}

impl From<Value> for Cell<'_> {
    fn from(value: Value) -> Self {
        Cell::from(&value).into_owned()
    }
}
