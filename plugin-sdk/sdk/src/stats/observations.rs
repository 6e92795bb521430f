//! Gathering a reply's values, and holding them against what was asked for.

use std::collections::BTreeMap;

use super::{Code, Period, Span, Unit};
use crate::{Context, Result, ensure};

/// The name of the dimension that holds countries, regions and aggregates.
pub const AREA: &str = "area";
const MOST_ROWS: usize = 200_000;

#[derive(Clone, Debug)]
pub struct Dimension {
    /// Its column's name. One named `unit` needs no column beside the series' own unit.
    pub name: String,
    /// The ids that it was filtered by, if any.
    pub wanted: Vec<String>,
}

impl Dimension {
    pub fn new(name: impl Into<String>, wanted: impl Into<Vec<String>>) -> Self {
        Self { name: name.into(), wanted: wanted.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Series {
    /// One for each dimension.
    pub codes: Vec<Code>,
    /// `None` for an aggregate or a region, so that it is never joined or summed as a country.
    pub iso3: Option<&'static str>,
    pub unit: Unit,
}

pub(super) struct Point {
    pub period: Period,
    pub value: Option<f64>,
    pub flag: Option<String>,
}

/// Values in any order, to be written as one sorted table by [`Observations::finish`].
pub struct Observations {
    pub(super) dimensions: Vec<Dimension>,
    pub(super) series: BTreeMap<Series, Vec<Point>>,
    /// The first and last period of what was sent although it lies outside the span.
    pub(super) outside: Option<(Period, Period)>,
    span: Span,
    rows: usize,
}

impl Observations {
    pub fn new(dimensions: impl Into<Vec<Dimension>>, span: Span) -> Self {
        Self { dimensions: dimensions.into(), series: BTreeMap::new(), outside: None, span, rows: 0 }
    }

    /// Takes a value as the source states it, and applies the unit's scale. `flag` is a status in words.
    pub fn add(
        &mut self,
        series: &Series,
        period: &str,
        value: Option<f64>,
        flag: Option<String>,
    ) -> Result<()> {
        let period = Period::parse(period)
            .with_context(|| format!("the source sent {period:?} where a period belongs"))?;
        if !self.span.overlaps(&period) {
            let (first, last) = self.outside.take().unwrap_or_else(|| (period.clone(), period.clone()));
            self.outside = Some((first.min(period.clone()), last.max(period)));
            return Ok(());
        }
        self.rows += 1;
        ensure!(
            self.rows <= MOST_ROWS,
            "the result has over {MOST_ROWS} rows; ask for fewer series or periods"
        );
        let point = Point { period, value: value.map(|value| series.unit.apply(value)), flag };
        if let Some(points) = self.series.get_mut(series) {
            points.push(point);
        } else {
            self.check_was_wanted(series)?;
            self.series.insert(series.clone(), vec![point]);
        }
        Ok(())
    }

    fn check_was_wanted(&self, series: &Series) -> Result<()> {
        ensure!(series.codes.len() == self.dimensions.len(), "a series needs one code for each dimension");
        for (Dimension { name, wanted }, Code { id, .. }) in self.dimensions.iter().zip(&series.codes) {
            ensure!(
                wanted.is_empty() || wanted.iter().any(|it| it.eq_ignore_ascii_case(id)),
                "the source ignored the filter on {name}: it sent {id} for {}; check the codes",
                wanted.join(", ")
            );
        }
        Ok(())
    }

    /// The distinct codes in the dimension at this place.
    pub(super) fn codes(&self, place: usize) -> Vec<&Code> {
        let mut codes: Vec<_> = self.series.keys().map(|series| &series.codes[place]).collect();
        codes.sort();
        codes.dedup();
        codes
    }

    /// The name of a dimension's code, if every row has the same.
    pub fn only(&self, dimension: &str) -> Option<&str> {
        let codes = self.codes(self.dimensions.iter().position(|it| it.name == dimension)?);
        (codes.len() == 1).then(|| &*codes[0].name)
    }
}
