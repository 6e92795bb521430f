//! Observations as a table, a few sentences and a card.

use super::observations::Point;
use super::{AREA, Observations};
use crate::{Block, Cell, Chart, ChartKind, Column, Field, Item, Kind, Output, Result, Table, row};

const TABLE: &str = "data";
const MOST_LINES: usize = 12;

impl Observations {
    /// Writes the table `data`: a column for each dimension that varies, `area` and `iso3` if there are
    /// areas, and then `period`, `value`, `unit` and `flag`.
    pub fn finish(mut self) -> Result<Output> {
        self.series.values_mut().for_each(|points| points.sort_by(|a, b| a.period.cmp(&b.period)));
        let labels = (0..self.dimensions.len()).filter(|&place| self.dimensions[place].name != "unit");
        let (varying, fixed): (Vec<_>, Vec<_>) = labels.partition(|&place| self.codes(place).len() > 1);
        let area = self.dimensions.iter().position(|dimension| dimension.name == AREA);
        let others: Vec<_> = varying.iter().copied().filter(|&place| Some(place) != area).collect();
        self.write(&others, area)?;
        let sentences = [
            Some(self.extent()),
            self.shared(&fixed),
            self.absent(),
            self.outside.as_ref().map(|(first, last)| {
                format!("The source sent other periods than those asked for ({first} to {last}); they are left out.")
            }),
            (area.is_some() && self.series.keys().any(|series| series.iso3.is_none()))
                .then(|| "Rows with no iso3 are aggregates or regions, not countries.".into()),
        ];
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Ok(Output { card: self.card(&varying), ..Output::new(text) })
    }

    fn write(&self, others: &[usize], area: Option<usize>) -> Result<()> {
        let mut columns: Vec<_> =
            others.iter().map(|&place| Column::text(&self.dimensions[place].name)).collect();
        columns.extend(area.iter().flat_map(|_| [AREA, "iso3"].map(Column::text)));
        columns.extend([Column::date("period"), Column::number("value")]);
        columns.extend([Column::new("unit", Kind::Unit), Column::new("flag", Kind::Flag)]);
        let mut table = Table::new(TABLE, columns)?;
        for (series, points) in &self.series {
            let mut labels: Vec<_> =
                others.iter().map(|&place| Cell::from(&series.codes[place].name)).collect();
            labels.extend(area.iter().flat_map(|&place| row![&series.codes[place].name, series.iso3]));
            for Point { period, value, flag } in points {
                let cells = row![&period.text, value, series.unit.name.as_deref(), flag.as_deref()];
                table.push([&labels[..], &cells].concat())?;
            }
        }
        Ok(())
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.values().flatten()
    }

    fn extent(&self) -> String {
        let periods = || self.points().filter(|point| point.value.is_some()).map(|point| &point.period);
        match (periods().min(), periods().max()) {
            (Some(first), Some(last)) => {
                format!("{} series, with values from {first} to {last}.", self.series.len())
            }
            _ if self.series.is_empty() => "No data matches. Try other codes or periods.".into(),
            _ => "Every value is missing. Try other codes or periods.".into(),
        }
    }

    /// What every row has in common, and so has no column.
    fn shared(&self, fixed: &[usize]) -> Option<String> {
        let codes = &self.series.keys().next()?.codes;
        let label = |&place: &usize| format!("{}: {}", self.dimensions[place].name, codes[place].name);
        (!fixed.is_empty()).then(|| fixed.iter().map(label).collect::<Vec<_>>().join("; ") + ".")
    }

    /// Sources drop a code that they do not know without a word.
    fn absent(&self) -> Option<String> {
        let mut absent = Vec::new();
        for (place, dimension) in self.dimensions.iter().enumerate() {
            let sent = self.codes(place);
            let lacking =
                dimension.wanted.iter().filter(|id| !sent.iter().any(|it| it.id.eq_ignore_ascii_case(id)));
            absent.extend(lacking.map(|id| format!("{} {id}", dimension.name)));
        }
        (!absent.is_empty() && !self.series.is_empty())
            .then(|| format!("Nothing came for {}.", absent.join(", ")))
    }

    /// A chart where a few series can share its axes, and the latest value where there is one series.
    fn card(&self, varying: &[usize]) -> Option<Vec<Block>> {
        let (first, points) = self.series.first_key_value()?;
        let is_comparable = varying.len() <= 1
            && self.series.len() <= MOST_LINES
            && self.series.keys().all(|series| series.unit.name == first.unit.name)
            && self.points().all(|point| point.period.text.len() == points[0].period.text.len());
        let latest = points.iter().rposition(|point| point.value.is_some()).filter(|_| is_comparable)?;
        let metric = (self.series.len() == 1).then(|| {
            let value = Field::cell(TABLE, latest as i64 + 1, "value");
            Block::Metrics(vec![Item::new(format!("Latest ({})", points[latest].period), value)])
        });
        let chart = (points.len() > 1).then(|| {
            let series = varying.first().map(|&place| self.dimensions[place].name.clone());
            Block::Chart(Chart { series, ..Chart::new(ChartKind::Line, TABLE, "period", "value") })
        });
        Some(metric.into_iter().chain(chart).chain([Block::table(TABLE)]).collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::stats::{AREA, Code, Dimension, Observations, Series, Span, Unit, split_list};
    use crate::{countries, take_tables};

    fn observations(wanted: &str, from: &str) -> Observations {
        let dimensions = [Dimension::new("crop", []), Dimension::new(AREA, split_list(wanted))];
        Observations::new(dimensions, Span::parse(Some(from), None).unwrap())
    }

    fn oats(area: &str, unit: &str) -> Series {
        let codes = vec![Code::new("O", "Oats"), Code::new(area, area)];
        Series { codes, iso3: countries::find(area).map(|it| it.iso3), unit: Unit::parse(unit) }
    }

    #[test]
    fn rows_are_sorted_scaled_and_held_against_the_request() {
        let mut all = observations("el,EU,FR", "2021");
        all.add(&oats("EU", "tonnes"), "2021Q1", None, None).unwrap();
        for (period, value) in [("2021Q2", 2.5), ("2020Q4", 9.0), ("2021Q1", 1.1)] {
            all.add(&oats("EL", "Thousand tonnes"), period, Some(value), None).unwrap();
        }
        let error = all.add(&oats("DE", "tonnes"), "2021", None, None).unwrap_err();
        assert!(error.to_string().contains("ignored the filter on area: it sent DE"));
        let output = all.finish().unwrap();
        for part in ["crop: Oats.", "Nothing came for area FR.", "(2020-Q4 to 2020-Q4)", "aggregates"] {
            assert!(output.text.contains(part), "{}", output.text);
        }
        assert!(matches!(&output.card.unwrap()[0], Block::Chart(chart) if chart.series == Some(AREA.into())));
        let none = || Cell::Missing;
        let expected = [
            row!["EL", "GRC", "2021-Q1", 1100.0, "tonnes", none()],
            row!["EL", "GRC", "2021-Q2", 2500.0, "tonnes", none()],
            row!["EU", none(), "2021-Q1", none(), "tonnes", none()],
        ];
        assert_eq!(take_tables()[0].rows, expected);
    }

    #[test]
    fn different_units_get_no_chart() {
        let mut all = observations("", "");
        for (area, unit) in [("FR", "euro"), ("JP", "yen")] {
            for year in ["2020", "2021"] {
                all.add(&oats(area, unit), year, Some(1.0), None).unwrap();
            }
        }
        assert!(all.finish().unwrap().card.is_none());
    }
}
