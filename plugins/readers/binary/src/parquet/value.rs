//! Converts Parquet values to cells.

use alala_sdk::prelude::*;
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use parquet::data_type::Decimal;
use parquet::record::Field;
use parquet::schema::types::{Type, TypePtr};

use crate::datetime::{format_time, format_timestamp};
use crate::typed_table::{convert_float, describe_bytes, format_hex};

const MAX_INTEGER_DIGIT_COUNT: i32 = 18;

pub fn find_kind(field: &Type) -> Kind {
    let info = field.get_basic_info();
    if field.is_group() || info.repetition() == Repetition::REPEATED {
        return Kind::Text;
    }
    match (info.logical_type_ref(), info.converted_type(), field.get_physical_type()) {
        (Some(LogicalType::Time(_)), ..)
        | (_, ConvertedType::TIME_MILLIS | ConvertedType::TIME_MICROS, _) => Kind::Text,
        (Some(LogicalType::Timestamp(_)), ..)
        | (_, ConvertedType::DATE | ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIMESTAMP_MICROS, _)
        | (.., PhysicalType::INT96) => Kind::Date,
        (_, ConvertedType::DECIMAL, _) if field.get_scale() > 0 => Kind::Number,
        (_, ConvertedType::DECIMAL, _) | (.., PhysicalType::INT32 | PhysicalType::INT64) => Kind::Integer,
        (Some(LogicalType::Float16), ..) | (.., PhysicalType::FLOAT | PhysicalType::DOUBLE) => Kind::Number,
        _ => Kind::Text,
    }
}

pub fn may_exceed_integer_range(field: &Type) -> bool {
    find_kind(field) == Kind::Integer
        && (field.get_basic_info().converted_type() == ConvertedType::UINT_64
            || field.get_precision() > MAX_INTEGER_DIGIT_COUNT)
}

/// An integer outside `i64` becomes text, and a nested value becomes JSON.
pub fn convert_field(value: Field, field: &Type) -> Cell<'static> {
    let logical_type = field.get_basic_info().logical_type_ref();
    let text = match (value, logical_type) {
        (Field::Null, _) => return Cell::Missing,
        (Field::Long(count), Some(LogicalType::Timestamp(timestamp)))
            if timestamp.unit == TimeUnit::NANOS =>
        {
            return convert_timestamp(SignedDuration::from_nanos(count), field);
        }
        (Field::Long(count), Some(LogicalType::Time(_))) => format_time(SignedDuration::from_nanos(count)),
        (Field::Byte(integer), _) => return Cell::Integer(integer.into()),
        (Field::Short(integer), _) => return Cell::Integer(integer.into()),
        (Field::Int(integer), _) => return Cell::Integer(integer.into()),
        (Field::Long(integer), _) => return Cell::Integer(integer),
        (Field::UByte(integer), _) => return Cell::Integer(integer.into()),
        (Field::UShort(integer), _) => return Cell::Integer(integer.into()),
        (Field::UInt(integer), _) => return Cell::Integer(integer.into()),
        (Field::ULong(integer), _) => return convert_integer(integer.into()),
        (Field::Float16(number), _) => return widen_float(number.into()),
        (Field::Float(number), _) => return widen_float(number),
        (Field::Double(number), _) => return convert_float(number),
        (Field::Decimal(decimal), _) => return convert_decimal(&decimal),
        (Field::TimestampMillis(count), _) => {
            return convert_timestamp(SignedDuration::from_millis(count), field);
        }
        (Field::TimestampMicros(count), _) => {
            return convert_timestamp(SignedDuration::from_micros(count), field);
        }
        (Field::Date(days), _) => match add_to_epoch(SignedDuration::from_hours(i64::from(days) * 24)) {
            Some(datetime) => datetime.date().to_string(),
            None => return Cell::Missing,
        },
        (Field::TimeMillis(count), _) => format_time(SignedDuration::from_millis(count.into())),
        (Field::TimeMicros(count), _) => format_time(SignedDuration::from_micros(count)),
        (Field::Bool(is_true), _) => is_true.to_string(),
        (Field::Str(text), _) => text,
        (Field::Bytes(bytes), Some(LogicalType::Uuid)) if bytes.len() == 16 => {
            [0..4, 4..6, 6..8, 8..10, 10..16].map(|range| format_hex(&bytes.data()[range])).join("-")
        }
        (Field::Bytes(bytes), _) => describe_bytes(bytes.data()),
        (nested @ (Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_)), _) => {
            convert_to_json(&nested, field).to_string()
        }
    };
    Cell::Text(text.into())
}

/// `field` is the type of `value`, or a chain of list wrappers that leads to it.
fn convert_to_json(value: &Field, field: &Type) -> Value {
    let mut chain = std::iter::successors(Some(field), |field| match list_children(field) {
        [child] => Some(child),
        _ => None,
    });
    match value {
        Field::ListInternal(list) => {
            list.elements().iter().map(|element| convert_to_json(element, field)).collect()
        }
        Field::Group(row) => {
            let names = || row.get_column_iter().map(|(name, _)| &**name);
            let group = chain.find(|group| list_children(group).iter().map(|child| child.name()).eq(names()));
            let members = row.get_column_iter().zip(list_children(group.unwrap_or(field)));
            members.map(|((name, value), child)| (name.clone(), convert_to_json(value, child))).collect()
        }
        Field::MapInternal(map) => {
            let [key_field, value_field] = list_children(chain.last().unwrap_or(field)) else {
                return Value::Null;
            };
            let convert_entry = |(key, value): &(Field, Field)| match convert_to_json(key, key_field) {
                Value::String(key) => (key, convert_to_json(value, value_field)),
                key => (key.to_string(), convert_to_json(value, value_field)),
            };
            map.entries().iter().map(convert_entry).collect()
        }
        Field::Bool(is_true) => (*is_true).into(),
        _ => match convert_field(value.clone(), chain.last().unwrap_or(field)) {
            Cell::Missing => Value::Null,
            Cell::Integer(integer) => integer.into(),
            Cell::Number(number) => number.into(),
            Cell::Text(text) => text.into(),
        },
    }
}

fn list_children(field: &Type) -> &[TypePtr] {
    if field.is_group() { field.get_fields() } else { &[] }
}

/// Converts through the shortest decimal, so that 0.1 does not become 0.10000000149011612.
fn widen_float(number: f32) -> Cell<'static> {
    number.to_string().parse().map_or(Cell::Missing, convert_float)
}

fn convert_integer(integer: BigInt) -> Cell<'static> {
    i64::try_from(&integer).map_or_else(|_| Cell::Text(integer.to_string().into()), Cell::Integer)
}

fn convert_decimal(decimal: &Decimal) -> Cell<'static> {
    let unscaled = BigInt::from_signed_bytes_be(decimal.data());
    match decimal.scale() {
        ..=0 => convert_integer(unscaled),
        scale => format!("{unscaled}e-{scale}").parse().map_or(Cell::Missing, convert_float),
    }
}

/// Returns `None` outside the years 1 to 9999, as for the infinite dates of databases.
fn add_to_epoch(duration: SignedDuration) -> Option<DateTime> {
    DateTime::from(date(1970, 1, 1)).checked_add(duration).ok().filter(|datetime| datetime.year() > 0)
}

fn convert_timestamp(duration: SignedDuration, field: &Type) -> Cell<'static> {
    let info = field.get_basic_info();
    let is_utc = match info.logical_type_ref() {
        Some(LogicalType::Timestamp(timestamp)) => timestamp.is_adjusted_to_u_t_c,
        // The legacy annotations mean UTC. INT96 has none, and its zone depends on the writer.
        _ => info.converted_type() != ConvertedType::NONE,
    };
    let text =
        add_to_epoch(duration).map(|datetime| format_timestamp(datetime) + if is_utc { "Z" } else { "" });
    text.map_or(Cell::Missing, |text| Cell::Text(text.into()))
}
