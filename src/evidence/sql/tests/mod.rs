mod analysis;
mod conversions;
mod defects;
mod invariance;

use alala_types::{Column, Kind};
use serde_json::json;

use crate::config::Limits;
use crate::evidence::fixtures::Record;
use crate::record::ColumnAnalysis;

/// Adds t5 (trade by country and year), t6 (regions with a total row and a total column) and t7 (prices in two
/// currencies) to the usual tables.
async fn create_record() -> Record {
    let mut record = Record::new().await;
    let columns = vec![
        Column::text("country"),
        Column::integer("year"),
        Column::number("exports").unit("million EUR"),
        Column::number("imports (EUR millions)"),
    ];
    let rows = json!([
        ["France", 2015, 400.0, 420.0],
        ["France", 2020, 500.0, 560.0],
        ["Germany", 2015, 1100.0, 900.0],
        ["Germany", 2020, 1200.0, 1000.0],
    ]);
    record.add(columns, rows, None).await;
    let columns = vec![
        Column::text("region"),
        Column::new("row_type", Kind::Flag),
        Column::integer("men"),
        Column::integer("women"),
        Column { is_total: true, ..Column::integer("both") },
    ];
    let rows = json!([["North", null, 4, 3, 7], ["South", null, 1, 2, 3], ["All", "total", 5, 5, 10]]);
    record.add(columns, rows, None).await;
    let columns = vec![
        Column::text("item"),
        Column::number("price"),
        Column::new("price unit", Kind::Unit),
        Column::number("mass"),
    ];
    record
        .add(columns, json!([["a", 1.0, "$", 5.0], ["b", 2.0, "€", 6.0], ["c", 4.0, "€", 7.0]]), None)
        .await;
    record
}

/// Returns the analysis of the last column of `sql`.
async fn analyse_last(record: &mut Record, sql: &str) -> ColumnAnalysis {
    let source = record.query(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
    let analysis = source.query.unwrap().analysis.and_then(|mut columns| columns.pop());
    analysis.unwrap_or_else(|| panic!("{sql}: {:?}", source.tables[0].warnings))
}

#[tokio::test]
async fn joins_windows_maths_and_statistics_work_and_division_is_exact() {
    let mut record = Record::new().await;
    for (sql, expected) in [
        (
            "SELECT 7 / 2, '7/2', floor(2019 / 10) * 10, pow(2, 3), sqrt(-1), 1 / 0 -- a/b",
            json!([[3.5, "7/2", 2010.0, 8.0, null, null]]),
        ),
        (
            "SELECT median(growth), round(stddev(growth), 4), round(corr(growth, share), 4) FROM t1",
            json!([[0.625, 4.2594, 0.3179]]),
        ),
        (
            "SELECT median(year) OVER (ORDER BY rowid ROWS 1 PRECEDING) FROM t1 LIMIT 3",
            json!([[2019.0], [2019.5], [2019.5]]),
        ),
        (
            "SELECT people - lag(people) OVER (ORDER BY year) FROM t1 WHERE country = 'Germany'",
            json!([[null], [67909]]),
        ),
        (
            "SELECT country, value FROM t1 JOIN t2 ON upper(substr(country, 1, 2)) = geo AND year = 2019",
            json!([["France", 1234.0]]),
        ),
        ("WITH c AS (SELECT * FROM t1 GROUP BY country) SELECT count(*) FROM c;", json!([[2]])),
        (
            "SELECT total(unemployment_aged_15_64), median(unemployment_aged_15_64) FROM t1 WHERE rowid = 4",
            json!([[null, null]]),
        ),
        ("SELECT avg(number(mixed)) FROM t2", json!([[10.0]])),
        ("SELECT max(number(mixed)), max(geo) FROM t2", json!([[10, "FR"]])),
    ] {
        assert_eq!(record.rows(sql).await, expected, "{sql}");
    }
}

#[tokio::test]
async fn nothing_but_reading_the_recorded_tables_is_allowed() {
    let mut record = Record::new().await;
    let outside = tempfile::tempdir().unwrap();
    let file = outside.path().join("x.db");
    for sql in [
        "DELETE FROM t1",
        "WITH c AS (SELECT 1) DELETE FROM t1",
        "SELECT 1; DROP TABLE t1",
        "CREATE TABLE x (a)",
        "PRAGMA writable_schema = 1",
        &format!("ATTACH '{}' AS other", file.display()),
        &format!("VACUUM INTO '{}'", file.display()),
        "SELECT * FROM sqlite_master",
        "SELECT count(*) FROM sqlite_master",
        "SELECT * FROM pragma_database_list",
        "SELECT * FROM dbstat",
        "SELECT count(*) FROM t4 JOIN sqlite_master USING (name)",
        "SELECT * FROM entries",
        "SELECT load_extension('x')",
        "SELECT zeroblob(1000000000)",
    ] {
        assert!(record.query(sql).await.is_err(), "{sql}");
    }
    assert!(!file.exists());
    assert_eq!(record.rows("SELECT count(*) FROM t1").await, json!([[4]]));
}

#[tokio::test]
async fn an_error_lists_the_real_tables_and_text_is_never_summed_as_zero() {
    let mut record = Record::new().await;
    let error = record.query(r#"SELECT "nation" FROM t2"#).await.unwrap_err().to_string();
    assert!(
        error.contains("no such column") && error.contains("The tables are:\nt2(geo, value, unit, mixed)"),
        "{error}"
    );
    for sql in [
        "SELECT avg(mixed) FROM t2",
        "SELECT sum(x) FROM (SELECT mixed AS x FROM t2)",
        "SELECT avg(DISTINCT mixed) FROM t2",
        "SELECT t2.mixed + 1 FROM t2",
        "SELECT cast(mixed AS real) FROM t2",
        "SELECT max(mixed) FROM t2",
        "SELECT geo FROM t2 WHERE mixed >= 9",
        "SELECT geo FROM t2 ORDER BY mixed DESC",
    ] {
        assert!(record.query(sql).await.unwrap_err().to_string().contains("number(mixed)"), "{sql}");
    }
}

#[tokio::test]
async fn a_query_stops_at_its_limits_and_the_next_one_works() {
    let mut record = Record::new().await;
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    for (select, limit) in
        [("count(*)", "sql_seconds"), ("i", "sql_memory_mib"), ("median(i)", "sql_memory_mib")]
    {
        let limits: Limits = toml::from_str(&format!("{limit} = 1")).unwrap();
        let error =
            record.query_within(&format!("{endless} SELECT {select} FROM n"), &limits).await.unwrap_err();
        assert!(error.to_string().contains(limit), "{error}");
    }
    assert_eq!(record.rows("SELECT count(*) FROM t1").await, json!([[4]]));
}

#[tokio::test]
async fn units_missing_values_flags_and_incompleteness_survive_queries() {
    let mut record = Record::new().await;
    let source = record
        .query("SELECT round(avg(unemployment_aged_15_64), 1) AS mean, count(*) AS n FROM t1")
        .await
        .unwrap();
    let units: Vec<_> = source.tables[0].columns.iter().map(|column| column.unit.as_deref()).collect();
    assert_eq!(units, [Some("%"), None]);
    assert!(
        source.output.text.contains("missing in 1 of 4 rows")
            && source.output.text.contains("flagged: provisional")
    );

    let source = record.query("SELECT sum(value) AS all_ FROM t2").await.unwrap();
    assert_eq!(source.tables[0].columns[0].unit.as_deref(), Some("million EUR"));

    let first = record.query("SELECT _2020 FROM t4").await.unwrap();
    assert_eq!(first.tables[0].columns[0].name, "2020");
    let second = record.query(&format!("SELECT mean FROM t5, t{}", first.number)).await.unwrap();
    assert!(
        second.tables[0]
            .incomplete
            .as_ref()
            .unwrap()
            .contains("t4, which is incomplete: it stopped at one page")
    );
    // The reader gets the note again, and the model does not.
    assert!(second.query.as_ref().unwrap().notes.concat().contains("provisional"));
    assert!(!second.output.text.contains("provisional"));
    assert_eq!(
        record.transcript.with_inputs(&[second.number]).iter().map(|it| it.number).collect::<Vec<_>>(),
        [1, 4, 5, 7, 8]
    );
}

#[tokio::test]
async fn a_table_that_only_filters_a_join_is_an_input() {
    let mut record = Record::new().await;
    let sql = "SELECT count(*) FROM (SELECT country AS name FROM t1) JOIN t4 USING (name)";
    let source = record.query(sql).await.unwrap();
    assert!(source.tables[0].incomplete.is_some());
    assert_eq!(source.query.unwrap().tables, ["t1", "t4"]);
}

#[tokio::test]
async fn a_remainder_is_exact_or_refused() {
    let mut record = Record::new().await;
    for sql in [
        "SELECT 5.5 % 2",
        "SELECT 7 % 2.5",
        "SELECT 11 / 2 % 2",
        "SELECT 5.5 * -3 % 2",
        "SELECT growth % 2 FROM t1",
        "SELECT (growth + 1) % 2 FROM t1",
        "SELECT year % 2 FROM (SELECT growth AS year FROM t1 WHERE year > 0)",
    ] {
        assert!(record.query(sql).await.unwrap_err().to_string().contains("mod(a, b)"), "{sql}");
    }
    let sql = "SELECT mod(5.5, 2), 7 % 4, t1.year % 10, rowid % 2 FROM t1 WHERE country LIKE 'G%' LIMIT 1";
    assert_eq!(record.rows(sql).await, json!([[1.5, 3, 9, 1]]));
}

#[tokio::test]
async fn the_note_on_missing_values_says_what_became_of_them() {
    let mut record = Record::new().await;
    for (expression, fate) in [
        ("sum(V)", "which sums and averages leave out."),
        ("sum(V) / count(*)", "but count(*) counts."),
        ("sum(coalesce(V, 0))", "which the query fills in with a number of its own."),
        ("sum(ifnull(t1.V, 0)), avg(V)", "unless the query fills them in."),
        ("avg(CASE WHEN V IS NULL THEN 0 ELSE V END)", "unless the query fills them in."),
    ] {
        let sql = format!("SELECT {} FROM t1", expression.replace('V', "unemployment_aged_15_64"));
        let text = record.query(&sql).await.unwrap().query.unwrap().notes.concat();
        assert!(text.contains(fate), "{sql}: {text}");
    }
}
