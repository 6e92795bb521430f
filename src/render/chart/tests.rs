use alala_types::{Column, Kind};
use console::measure_text_width;
use serde_json::{Value, json};

use super::*;
use crate::render::fixture::source;

/// `chart` adds to a line of `y` over `x`.
fn plot(columns: &[Column], rows: impl Into<Value>, chart: Value) -> Result<Plot> {
    let mut all = json!({"table": "t1", "x": "x", "y": ["y"]});
    all.as_object_mut().unwrap().extend(chart.as_object().unwrap().clone());
    let (source, mut tables) = source(columns, rows);
    Plot::new(&serde_json::from_value(all).unwrap(), &source, &source.tables[0], &mut tables)
}

fn over_time(times: &[&str]) -> Result<Plot> {
    let rows: Vec<_> = times.iter().map(|time| json!([time, 1])).collect();
    plot(&[Column::date("x"), Column::number("y")], rows, json!({}))
}

fn runs(plot: &Plot) -> Vec<Vec<&str>> {
    let runs = plot.series[0].points.chunk_by(|a, b| a.run == b.run);
    runs.map(|run| run.iter().map(|point| point.label.as_str()).collect()).collect()
}

#[track_caller]
fn assert_refused(plot: Result<Plot>, message: &str) {
    let error = plot.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn times_are_sorted_and_an_absent_period_breaks_the_line() {
    for [a, b, c, after_a_gap] in [
        ["2019", "2020", "2021", "2023"],
        ["2019-S2", "2020-S1", "2020-S2", "2021-S2"],
        ["2019-Q4", "2020Q1", "2020-Q2", "2020-Q4"],
        ["2019-12", "2020M01", "2020-02", "2020-04"],
        ["2020-W52", "2020-W53", "2021-W01", "2021-W03"],
        ["2020-01-01", "2020-02-01", "2020-03-01", "2020-05-01"],
        ["2020-02-28", "2020-02-29", "2020-03-01", "2020-03-03"],
        ["2020-01-01T12:00:00+02:00", "2020-01-01T11:00:00Z", "2020-01-01 12:00", "2020-01-01T14:00:00Z"],
    ] {
        assert_eq!(runs(&over_time(&[c, after_a_gap, a, b]).unwrap()), [vec![a, b, c], vec![after_a_gap]]);
    }
    let trading_days = ["03", "04", "05", "06", "07", "10", "11"].map(|day| format!("2024-06-{day}"));
    assert_eq!(runs(&over_time(&trading_days.each_ref().map(String::as_str)).unwrap()).len(), 1);
    assert_refused(over_time(&["2020", "2020-Q1"]), "mixes periods");
}

#[test]
fn a_missing_value_is_a_gap_and_flags_units_and_sources_are_shown() {
    let columns = [Column::integer("x"), Column::number("y").unit("%"), Column::new("status", Kind::Flag)];
    let rows = json!([[2019, 5, null], [2020, null, null], [2021, 7.25, "provisional"]]);
    let line = plot(&columns, rows.clone(), json!({})).unwrap();
    assert_eq!(runs(&line), [["2019"], ["2021"]]);
    let (svg, text) = (line.svg().unwrap(), line.text(100).join(" "));
    for part in ["y (%)", "1 missing value", "flagged: provisional", "Source: The Office of Tests"] {
        assert!(svg.contains(part) && text.contains(part), "{part}");
    }
    assert!(svg.contains("<title>2021: 7.25 % (provisional)</title>") && !svg.contains("2,021"));
    let bars = plot(&columns, rows, json!({"kind": "bar"})).unwrap();
    assert!(bars.svg().unwrap().contains("no data") && bars.text(80).contains(&"2020  no data".to_owned()));
}

#[test]
fn what_would_mislead_is_refused_with_a_remedy() {
    let columns = [
        Column::date("x"),
        Column::number("y").unit("%"),
        Column::text("land"),
        Column::number("z").unit("EUR"),
    ];
    let chart = |chart| plot(&columns, json!([["2020", 1, "A", 3], ["2020", 2, "B", 4]]), chart);
    assert_refused(chart(json!({})), "differ in land: name that as `series`");
    assert_refused(chart(json!({"y": ["w"]})), "only: x, y (numeric), land, z (numeric)");
    assert_refused(chart(json!({"y": ["land"]})), "not numeric");
    assert_refused(chart(json!({"series": "land", "y": ["y", "z"]})), "cannot mix units (%, EUR)");
    assert_refused(chart(json!({"series": "land", "highlight": ["C"]})), "the series are A, B");
    assert_refused(chart(json!({"kind": "scatter", "x": "land"})), "use a bar chart");
    let drawn = chart(json!({"series": "land", "y2": ["z"], "highlight": ["z"]})).unwrap();
    assert_eq!(Vec::from_iter(drawn.series.iter().map(|it| it.colour)), [None, Some(0), None, Some(1)]);

    let columns = [Column::date("x"), Column::number("y"), Column::new("unit", Kind::Unit)];
    let in_units = |unit| plot(&columns, json!([["2020", 1, "kg"], ["2021", 2, unit]]), json!({}));
    assert_refused(in_units("t"), "cannot mix units (kg, t)");
    assert_eq!(in_units("kg").unwrap().captions[0], "y (kg)");
    assert_refused(plot(&columns, json!([["2020", null, "kg"]]), json!({})), "no values");
}

#[test]
fn what_cannot_be_read_is_refused() {
    let columns = [Column::integer("x"), Column::number("y"), Column::text("name")];
    let of = |count, chart| {
        plot(&columns, Vec::from_iter((0..count).map(|i| json!([i, i, format!("n{i}")]))), chart)
    };
    assert_refused(of(10_000, json!({"kind": "bar"})), "10,000 bars cannot be read");
    assert!(of(300, json!({"kind": "bar"})).is_ok());
    assert_refused(of(31, json!({"series": "name"})), "too many series");
    assert!(of(30, json!({"series": "name"})).is_ok());
    assert!(of(100, json!({"series": "name", "highlight": ["N7"]})).is_ok());
}

#[test]
fn thinning_keeps_peaks_and_gaps() {
    let y = |x| match x {
        1234 => json!(99),
        7777 => json!(-99),
        5000 => Value::Null,
        _ => json!(x % 7),
    };
    for kind in ["line", "scatter"] {
        let rows: Vec<_> = (0..20_000).map(|x| json!([x, y(x)])).collect();
        let plot = plot(&[Column::integer("x"), Column::number("y")], rows, json!({"kind": kind})).unwrap();
        assert!(plot.points().count() < 4000 && plot.summary().contains("of 19,999 points"));
        assert_eq!(axis::extent(plot.points().map(|point| point.y)), (-99.0, 99.0));
        assert_eq!(runs(&plot).len(), 2);
    }
}

#[test]
fn negative_values_stack_apart() {
    let columns = ["x", "a", "b", "c"].map(Column::number);
    let chart = json!({"kind": "stacked_bar", "y": ["a", "b", "c"]});
    let plot = plot(&columns, json!([[1, 2, -3, 4]]), chart).unwrap();
    assert_eq!(Vec::from_iter(plot.series.iter().map(|it| plot.base(it, &it.points[0]))), [0.0, 0.0, 2.0]);
}

#[test]
fn any_table_is_refused_or_drawn_as_inert_text_that_fits() {
    let long = "word ".repeat(90);
    let texts = ["<script>&\"'", "\x1b[2J\u{202e}\0\u{ffff}", "東京都の人口統計", &long, "", "a"];
    let times = [["1000", "9999", "2020"], ["1999-12-31", "9999-12-31", "2000-01-01T00:00:00.5Z"]];
    let numbers = [0.0, -0.0, 1.0, 1.000_000_000_1, -2.5, 1e-9, 5e-324, 123_456_789.0, 1e99, -1e99, 1e308];
    let (mut random, mut drawn) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..600 {
        let (text, times) = (random.choice(texts).unwrap(), random.choice(times).unwrap());
        let columns = [
            Column::text("x"),
            Column::date("t"),
            Column::number("n"),
            Column::number("y").unit(text),
            Column::number("z"),
        ];
        let row = |_| {
            let [n, y, z] = [(); 3].map(|()| random.choice(numbers).filter(|_| random.u8(..8) > 0));
            json!([random.choice(texts), random.choice(times), n, y, z])
        };
        let rows: Vec<_> = (0..=drawn % 7).map(row).collect();
        let chart = json!({
            "kind": random.choice(["line", "bar", "stacked_bar", "horizontal_bar", "scatter"]),
            "title": text,
            "x": random.choice(["x", "t", "n"]),
            "series": random.choice([None, Some("x")]),
            "y2": random.choice([&[][..], &["z"]]),
        });
        let Ok(plot) = plot(&columns, rows, chart) else { continue };
        drawn += 1;
        let svg = plot.inline().unwrap().into_string();
        for part in ["<script", "style", " id=", "NaN", "inf", "\x1b", "\0", "\u{ffff}"] {
            assert!(!svg.replace("font-style", "").contains(part), "{part:?} in {svg}");
        }
        let width = random.usize(40..100);
        for line in plot.text(width) {
            assert!(measure_text_width(&line) <= width && !line.contains(char::is_control), "{line:?}");
        }
    }
    assert!(drawn > 100, "{drawn}");
}
