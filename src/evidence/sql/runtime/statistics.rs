//! Maths and statistics, which the bundled SQLite lacks. Whatever is missing or no number is NULL
//! to them, never zero.

use std::collections::VecDeque;

use rusqlite::functions::{Aggregate, Context, WindowAggregate};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

use super::FLAGS;

type OfOne = fn(f64) -> f64;
type OfTwo = fn(f64, f64) -> f64;
type Pairs = VecDeque<(f64, f64)>;
type Summary = fn(&Pairs) -> Option<f64>;

#[rustfmt::skip]
const OF_ONE: &[(&str, OfOne)] = &[
    ("sqrt", f64::sqrt), ("exp", f64::exp), ("ln", f64::ln), ("log", f64::log10),
    ("log10", f64::log10), ("log2", f64::log2), ("floor", f64::floor), ("ceil", f64::ceil), ("ceiling", f64::ceil),
    ("trunc", f64::trunc), ("sin", f64::sin), ("cos", f64::cos), ("tan", f64::tan), ("asin", f64::asin),
    ("acos", f64::acos), ("atan", f64::atan), ("radians", f64::to_radians), ("degrees", f64::to_degrees),
];

#[rustfmt::skip]
const OF_TWO: &[(&str, OfTwo)] = &[
    ("pow", f64::powf), ("power", f64::powf), ("mod", |x, y| x % y), ("atan2", f64::atan2), ("log", |base, x| x.log(base)),
];

/// Each with its number of arguments. They work over windows too.
#[rustfmt::skip]
const STATISTICS: &[(&str, i32, Summary)] = &[
    ("median", 1, |rows| quantile(rows, 0.5)),
    ("percentile", 2, |rows| quantile(rows, rows.front()?.1 / 100.0)),
    ("percentile_cont", 2, |rows| quantile(rows, rows.front()?.1)),
    ("variance", 1, |rows| variance(rows, 1)), ("var_samp", 1, |rows| variance(rows, 1)), ("var_pop", 1, |rows| variance(rows, 0)),
    ("stddev", 1, deviation), ("stdev", 1, deviation), ("stddev_samp", 1, deviation),
    ("stddev_pop", 1, |rows| variance(rows, 0).map(f64::sqrt)),
    ("corr", 2, |rows| moments(rows).map(|[xx, yy, xy]| xy / (xx * yy).sqrt())),
    ("regr_slope", 2, |rows| moments(rows).map(|[_, xx, xy]| xy / xx)),
    // SQLite's own gives 0 when every value is missing.
    ("total", 1, |rows| rows.iter().map(|row| row.0).reduce(|sum, x| sum + x)),
];

pub(super) fn register(db: &Connection, most_bytes: usize) -> Result<()> {
    let finite = |result: Option<f64>| Ok(result.filter(|number| number.is_finite()));
    db.create_scalar_function("pi", 0, FLAGS, |_| Ok(std::f64::consts::PI))?;
    for &(name, function) in OF_ONE {
        db.create_scalar_function(name, 1, FLAGS, move |context| finite(argument(context, 0).map(function)))?;
    }
    for &(name, function) in OF_TWO {
        db.create_scalar_function(name, 2, FLAGS, move |context| {
            finite(pair(context).map(|(x, y)| function(x, y)))
        })?;
    }
    let most_rows = most_bytes / size_of::<(f64, f64)>() / 4;
    STATISTICS.iter().try_for_each(|&(name, arguments, summary)| {
        db.create_window_function(name, arguments, FLAGS, Statistic { summary, most_rows })
    })
}

fn argument(context: &Context<'_>, place: usize) -> Option<f64> {
    match context.get_raw(place) {
        ValueRef::Integer(integer) => Some(integer as f64),
        ValueRef::Real(number) => Some(number),
        ValueRef::Text(text) => {
            str::from_utf8(text).ok()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
        }
        ValueRef::Null | ValueRef::Blob(_) => None,
    }
}

fn pair(context: &Context<'_>) -> Option<(f64, f64)> {
    argument(context, 0).zip(argument(context, context.len() - 1))
}

struct Statistic {
    summary: Summary,
    most_rows: usize,
}

impl Aggregate<Pairs, Option<f64>> for Statistic {
    fn init(&self, _: &mut Context<'_>) -> Result<Pairs> {
        Ok(Pairs::default())
    }

    fn step(&self, context: &mut Context<'_>, frame: &mut Pairs) -> Result<()> {
        frame.extend(pair(context));
        if frame.len() > self.most_rows {
            Err(Error::UserFunctionError("too many rows (limits.sql_memory_mib)".into()))
        } else {
            Ok(())
        }
    }

    fn finalize(&self, _: &mut Context<'_>, mut frame: Option<Pairs>) -> Result<Option<f64>> {
        self.value(frame.as_mut())
    }
}

impl WindowAggregate<Pairs, Option<f64>> for Statistic {
    fn value(&self, frame: Option<&mut Pairs>) -> Result<Option<f64>> {
        Ok(frame.and_then(|frame| (self.summary)(frame)).filter(|number| number.is_finite()))
    }

    /// Rows leave a frame in the order in which they came.
    fn inverse(&self, context: &mut Context<'_>, frame: &mut Pairs) -> Result<()> {
        if pair(context).is_some() {
            frame.pop_front();
        }
        Ok(())
    }
}

/// Interpolates between the two nearest values, as spreadsheets do.
fn quantile(rows: &Pairs, share: f64) -> Option<f64> {
    let mut values: Vec<_> = rows.iter().map(|row| row.0).collect();
    let place =
        (values.len().checked_sub(1)? as f64) * Some(share).filter(|share| (0.0..=1.0).contains(share))?;
    let (_, &mut low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    Some(low + (high - low) * place.fract())
}

fn variance(rows: &Pairs, lost_degrees: usize) -> Option<f64> {
    moments(rows).map(|[xx, ..]| xx / (rows.len() - lost_degrees) as f64)
}

fn deviation(rows: &Pairs) -> Option<f64> {
    variance(rows, 1).map(f64::sqrt)
}

/// Sums of squares and products about the means, which stay accurate for large values.
fn moments(rows: &Pairs) -> Option<[f64; 3]> {
    let (x, y) = rows.iter().copied().reduce(|sum, row| (sum.0 + row.0, sum.1 + row.1))?;
    let centred = rows.iter().map(|row| (row.0 - x / rows.len() as f64, row.1 - y / rows.len() as f64));
    Some(centred.fold([0.0; 3], |[xx, yy, xy], (x, y)| [xx + x * x, yy + y * y, xy + x * y]))
}
