//! From a table's rows to series.

use std::collections::{BTreeSet, HashMap};

use alala_types::{Chart, ChartKind, Kind};
use anyhow::{Result, bail, ensure};

use super::domain::Domain;
use super::labels::{clean, listed};
use super::{MOST_SERIES_IF_HIGHLIGHTED, Point, Series, too_many_series};
use crate::plugin::ChartColumns;
use crate::record::{Cell, StoredTable};
use crate::render::numbers::grouped;
use crate::store::Tables;

const MOST_VALUES: u64 = 2_000_000;
/// Leaves room to stack values and to round an axis.
pub(super) const LARGEST: f64 = 1e100;

pub(super) struct Reading {
    pub domain: Domain,
    pub series: Vec<Series>,
    pub captions: [String; 2],
    pub notes: Vec<String>,
}

pub(super) fn read(chart: &Chart, table: &StoredTable, tables: &mut Tables) -> Result<Reading> {
    let columns = ChartColumns::find(chart, table)?;
    ensure!(
        table.row_count * columns.y.len() as u64 <= MOST_VALUES,
        "a chart takes at most {} values; aggregate {} with query_tables",
        grouped(MOST_VALUES),
        table.name,
    );
    let (mut series, xs, units) = gather(chart.kind, &columns, table, tables)?;
    let captions = [caption(0, &columns, table, &units[0])?, caption(1, &columns, table, &units[1])?];
    let has_values = |series: &Series| series.points.iter().any(|point| !point.y.is_nan());
    ensure!(series.iter().any(has_values), "{} has no values to draw in these columns", table.name);
    let (domain, places) = Domain::of(chart.kind, &table.columns[columns.x], &xs)?;

    let mut missing = (table.row_count as usize - xs.len()) * columns.y.len();
    for series in &mut series {
        series.points.iter_mut().for_each(|point| point.x = places[point.x as usize]);
        series.points.sort_by(|a, b| a.x.total_cmp(&b.x));
        if chart.kind != ChartKind::Scatter {
            refuse_repeats(series, &columns, table, tables)?;
        }
        missing += series.points.iter().filter(|point| point.y.is_nan()).count();
    }
    domain.mark_gaps(&mut series);
    series.iter_mut().for_each(|series| series.points.retain(|point| !point.y.is_nan()));
    let empty: Vec<_> = series.extract_if(.., |it| it.points.is_empty()).map(|it| it.name).collect();
    ensure!(series.iter().any(|it| it.axis == 0), "{} has no values in the columns of `y`", table.name);
    let flags: BTreeSet<_> = series.iter().flat_map(|it| &it.points).flat_map(|it| &it.flag).collect();
    let notes = [
        (missing == 1).then(|| "1 missing value is not drawn.".to_owned()),
        (missing > 1).then(|| format!("{} missing values are not drawn.", grouped(missing))),
        domain.is_in_utc().then(|| "Times are in UTC.".to_owned()),
        (!empty.is_empty()).then(|| format!("No data for {}.", listed(empty, 6))),
        (!flags.is_empty()).then(|| format!("Hollow marks are flagged: {}.", listed(flags, 6))),
    ];
    Ok(Reading { domain, series, captions, notes: notes.into_iter().flatten().collect() })
}

/// The series, the x of each row that has one, and the units on each axis. Until the domain is known,
/// a point's x is its place among those rows, and a missing y is NaN.
fn gather(
    kind: ChartKind,
    columns: &ChartColumns,
    table: &StoredTable,
    tables: &mut Tables,
) -> Result<(Vec<Series>, Vec<Cell>, [Units; 2])> {
    let of_kind = |kind| (0..table.columns.len()).filter(move |&place| table.columns[place].kind == kind);
    let name_column = of_kind(Kind::Text).chain(of_kind(Kind::Date)).find(|&it| Some(it) != columns.series);
    let label_column = name_column.filter(|_| kind == ChartKind::Scatter).unwrap_or(columns.x);
    let companions: Vec<_> =
        columns.y.iter().map(|&(y, _)| (table.flag_column(y), table.unit_column(y))).collect();

    let (mut all, mut xs, mut units) = (Vec::<Series>::new(), Vec::new(), [Units::new(), Units::new()]);
    let (mut groups, mut number) = (HashMap::new(), 0);
    tables.each_row(table, |mut row| {
        number += 1;
        if row[columns.x] == Cell::Missing {
            return Ok(());
        }
        let text = |place: Option<usize>| Some(clean(&row[place?].to_string())).filter(|it| !it.is_empty());
        let group = columns.series.map(|place| row[place].to_string());
        let first = *groups.entry(group).or_insert_with(|| {
            all.extend(new_series(columns, table, text(columns.series)));
            all.len() - columns.y.len()
        });
        ensure!(all.len() <= MOST_SERIES_IF_HIGHLIGHTED, too_many_series());
        for ((series, &(y, axis)), &(flag, unit)) in all[first..].iter_mut().zip(&columns.y).zip(&companions)
        {
            let value = row[y].as_number();
            if let Some(value) = value {
                ensure!(value.abs() <= LARGEST, "{value:e} is too large to draw; scale it with query_tables");
                series.unit = table.columns[y].unit.as_deref().map(clean).or_else(|| text(unit));
                units[axis].insert(series.unit.clone());
            }
            let (x, y) = (xs.len() as f64, value.unwrap_or(f64::NAN));
            let label = text(Some(label_column)).unwrap_or_default();
            series.points.push(Point { x, y, row: number, label, flag: text(flag), ..Point::default() });
        }
        xs.push(row.swap_remove(columns.x));
        Ok(())
    })?;
    Ok((all, xs, units))
}

type Units = BTreeSet<Option<String>>;

fn new_series(columns: &ChartColumns, table: &StoredTable, group: Option<String>) -> Vec<Series> {
    let group = columns.series.map(|_| group.unwrap_or_else(|| "(blank)".to_owned()));
    let series = |&(y, axis): &(usize, usize)| {
        let column = &table.columns[y];
        let name = match &group {
            Some(group) if columns.y.len() == 1 => group.clone(),
            Some(group) => format!("{group} · {}", clean(&column.name)),
            None => clean(&column.name),
        };
        Series { name, column: column.sql_name.clone(), axis, ..Series::default() }
    };
    columns.y.iter().map(series).collect()
}

fn caption(axis: usize, columns: &ChartColumns, table: &StoredTable, units: &Units) -> Result<String> {
    let known: Vec<_> = units.iter().flatten().collect();
    ensure!(
        known.len() < 2,
        "one axis cannot mix units ({}); put one in `y2`, or filter or convert with query_tables",
        listed(known, 6),
    );
    let ys: Vec<_> =
        columns.y.iter().filter(|(_, on)| *on == axis).map(|&(y, _)| &table.columns[y]).collect();
    Ok(match (&ys[..], &known[..]) {
        ([only], [unit]) if !only.name.contains(unit.as_str()) => clean(&format!("{} ({unit})", only.name)),
        ([only], _) => clean(&only.name),
        (_, [unit]) if units.len() == 1 => (*unit).clone(),
        // The unit holds for only some of them.
        (_, [_]) => listed(ys.iter().map(|column| column.heading()), 4),
        _ => String::new(),
    })
}

fn refuse_repeats(
    series: &Series,
    columns: &ChartColumns,
    table: &StoredTable,
    tables: &mut Tables,
) -> Result<()> {
    let Some([one, other]) = series.points.array_windows().find(|[one, other]| one.x == other.x) else {
        return Ok(());
    };
    let mut row =
        |point: &Point| Ok::<_, anyhow::Error>(tables.rows(table, point.row - 1..point.row)?.concat());
    let cells = table.columns.iter().zip(row(one)?).zip(row(other)?);
    let differing: Vec<_> = cells
        .filter(|((it, a), b)| a != b && !it.kind.is_numeric())
        .map(|((it, _), _)| &it.sql_name)
        .collect();
    let remedy = match (differing.is_empty(), columns.series) {
        (true, _) => "Aggregate".to_owned(),
        (false, None) => {
            format!("They differ in {}: name that as `series`, or aggregate", listed(differing, 4))
        }
        (false, Some(_)) => format!("They differ in {}: filter or aggregate", listed(differing, 4)),
    };
    let x = &table.columns[columns.x].sql_name;
    bail!("rows {} and {} both have {x} = {}. {remedy} with query_tables", one.row, other.row, one.label)
}
