use alala_types::Column;
use serde_json::{Value, json};

use super::create_record;
use crate::evidence::fixtures::Record;
use crate::evidence::sql::runtime::{Decimal, parse_number};

async fn create_text_record() -> Record {
    let mut record = Record::new().await;
    let columns = vec![
        Column::text("town"),
        Column::text("revenue"),
        Column::text("german"),
        Column::text("active"),
        Column::date("day"),
        Column::date("quarter"),
        Column::date("period"),
    ];
    let rows = json!([
        ["Örebro", "$51M", "1,5", "TRUE", "2023-12-31", "2023-Q4", "2024"],
        ["Évry", "$2,089M", "1,250", "FALSE", "2024-03-01", "2024-Q1", "2024-Q1"],
        ["Alder", "$9M", "2,25", "TRUE", "2024-03-31", "2024-Q2", "2024-Q2"],
    ]);
    record.add(columns, rows, None).await;
    record
}

async fn assert_values(record: &mut Record, cases: &[(&str, Value)]) {
    for (sql, expected) in cases {
        let source = record.query(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
        assert!(source.query.unwrap().analysis.is_some(), "{sql}: {:?}", source.tables[0].warnings);
        assert_eq!(
            json!(record.tables.rows(&source.tables[0], 0..100).unwrap().concat()),
            *expected,
            "{sql}"
        );
    }
}

#[test]
fn formatted_numbers_are_read_whole_or_not_at_all() {
    let numbers = [
        ("4,100", 4100.0),
        (" $1,200.00 ", 1200.0),
        ("$(45.50)", -45.5),
        ("−9.5%", -9.5),
        ("US$51M", 51e6),
        ("1.1 bn EUR", 1.1e9),
        ("1,20,000", 120_000.0),
        ("12-", -12.0),
        ("1e-3", 0.001),
    ];
    for (text, expected) in numbers {
        assert_eq!(parse_number(text, Decimal::Point), Some(expected), "{text}");
    }
    for text in ["NA", "2024-03", "1.2.3", "12,34", "5 to 7", "<5", "5m", "A12", "(5", "--5", "0,125"] {
        assert_eq!(parse_number(text, Decimal::Point), None, "{text}");
    }
}

#[tokio::test]
async fn text_is_summed_ordered_and_compared_as_what_it_says() {
    let mut record = create_text_record().await;
    let cases = [
        ("SELECT town FROM t5 ORDER BY revenue DESC", json!(["Évry", "Örebro", "Alder"])),
        ("SELECT town FROM t5 ORDER BY revenue", json!(["Alder", "Örebro", "Évry"])),
        ("SELECT town FROM t5 ORDER BY revenue COLLATE BINARY DESC LIMIT 1", json!(["Alder"])),
        ("SELECT max(revenue), sum(german), sum(active) FROM t5", json!([2089e6, 5.0, 2])),
        ("SELECT count(*) FROM t5 WHERE revenue > '10000000'", json!([2])),
        (
            "SELECT sum(active = true), sum(active = 'true'), sum(NOT active), sum(active IN (1)) FROM t5",
            json!([2, 2, 1, 2]),
        ),
        ("SELECT lower(town), upper(town) FROM t5 WHERE town LIKE 'é_R%'", json!(["évry", "ÉVRY"])),
        ("SELECT count(*) FROM t5 WHERE town = 'örebro' COLLATE NOCASE", json!([1])),
        (
            r"SELECT '5%' LIKE '5\%' ESCAPE '\', '55' LIKE '5\%' ESCAPE '\', 'a.' LIKE 'A.', 'ab' LIKE 'a.'",
            json!([1, 0, 1, 0]),
        ),
        (r"SELECT row FROM t5 WHERE town REGEXP '^\p{Lu}.*r[oy]$' AND town NOT REGEXP 'v'", json!([1])),
        ("SELECT avg(trim(mixed)) FROM t2 WHERE mixed != 'NA'", json!([10.0])),
        ("SELECT round(1250.0, -2), - -5", json!([1300.0, 5])),
    ];
    assert_values(&mut record, &cases).await;
    for expression in [
        "avg(trim(mixed))",
        "sum(coalesce(mixed, 0))",
        "sum(iif(1, mixed, 0))",
        "max(lower(mixed))",
        "median(mixed || '')",
    ] {
        let error = record.query(&format!("SELECT {expression} FROM t2")).await.unwrap_err();
        assert!(error.to_string().contains("number(mixed)"), "{expression}: {error}");
    }
    let source = record.query("SELECT number(revenue || '?') FROM t5").await.unwrap();
    assert!(source.tables[0].warnings[0].contains("\"$51M?\""));
}

#[tokio::test]
async fn dates_and_periods_are_intervals() {
    let mut record = create_text_record().await;
    let cases = [
        (
            "SELECT sum(day <= 2023), sum(day = '2024-03'), sum(day > '2024-Q1'), sum(day IN ('2023', '2025')) FROM t5",
            json!([1, 2, 0, 1]),
        ),
        (
            "SELECT sum(quarter >= '2024-01-01'), sum(quarter <= '2024-03-31'), sum(day < quarter) FROM t5",
            json!([2, 2, 1]),
        ),
        ("SELECT town FROM t5 WHERE period = '2024'", json!(["Örebro"])),
        ("SELECT max(day) - min(day), max(day) - '2024-03-30' FROM t5", json!([91.0, 1.0])),
        (
            "SELECT strftime('%m', quarter), cast(day AS date) FROM t5 WHERE row = 3",
            json!(["04", "2024-03-31"]),
        ),
        ("SELECT count(*) FROM t5 WHERE strftime('%m', day) = 3", json!([2])),
        ("SELECT count(*) FROM t1 WHERE year >= '2020-01-01'", json!([2])),
    ];
    assert_values(&mut record, &cases).await;
    for (expression, remedy) in [
        ("quarter >= '2024-02-15'", "a period like 2024-Q1"),
        ("day > '03/15/2024'", "no ISO date"),
        ("day + 1", "date(day, '+1 day')"),
        ("cast(day AS integer)", "strftime('%Y', day)"),
        ("max(quarter) - min(quarter)", "julianday"),
        ("strftime('%Y', town)", "no ISO date"),
    ] {
        let error = record.query(&format!("SELECT {expression} FROM t5")).await.unwrap_err();
        assert!(error.to_string().contains(remedy), "{expression}: {error}");
    }
}

#[tokio::test]
async fn row_is_the_cited_row_number_unless_a_column_has_that_name() {
    let mut record = create_record().await;
    record.add(vec![Column::text("Row"), Column::integer("seats")], json!([["K", 20]]), None).await;
    let cases = [
        ("SELECT row, t6.row, * FROM t6 WHERE row = 2", json!([2, 2, "South", null, 1, 2, 3])),
        ("SELECT row FROM t8", json!(["K"])),
        (
            "SELECT * FROM t4 UNPIVOT (people FOR year IN (_2019, _2020))",
            json!(["Kenya", 2019, 52_573, "Kenya", 2020, 53_771]),
        ),
        ("SELECT row, people FROM t11 WHERE row = 2", json!([2, 53_771])),
    ];
    assert_values(&mut record, &cases).await;
    let error = record.query("SELECT row, nation FROM t6").await.unwrap_err().to_string();
    assert!(error.starts_with("no such column: nation. The tables are:\nt6("), "{error}");
}

/// SQLite's own result for the text as written is the reference.
#[tokio::test]
async fn compiling_keeps_the_meaning_of_plain_sql() {
    let mut record = create_record().await;
    for sql in [
        "SELECT * FROM t5 NATURAL JOIN t1",
        "SELECT * FROM t5 FULL JOIN t1 USING (country, year) ORDER BY 1, 2",
        "SELECT t1.*, exports FROM t1 LEFT JOIN t5 ON t5.country = t1.country AND t5.year = t1.year",
        "SELECT DISTINCT country FROM t5 ORDER BY country DESC LIMIT 1, 1",
        "SELECT year FROM t5 EXCEPT SELECT year FROM t1 UNION SELECT 1 ORDER BY year DESC",
        "SELECT year FROM t5 INTERSECT SELECT year FROM t1",
        "SELECT exports AS year FROM t5 WHERE year = 2020 ORDER BY year DESC",
        "SELECT exports * 10 AS e FROM t5 WHERE e > 5000 AND NOT country = 'x' AND year NOT BETWEEN 1 AND 2",
        "SELECT country, group_concat(year, '; ' ORDER BY year DESC) FROM t5 GROUP BY 1 HAVING count(*) > 1",
        "SELECT sum(exports) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t5 WINDOW w AS (ORDER BY rowid)",
        "SELECT year FROM t5 a WHERE NOT EXISTS (SELECT 1 FROM t5 b WHERE b.exports > a.exports)",
        "SELECT year FROM t5 WHERE (country, year) IN (SELECT country, year FROM t1)",
        "SELECT CASE status WHEN 'provisional' THEN 'it''s' END, substr(country, -3), status IS NULL FROM t1",
        "WITH t5 AS (SELECT 2 AS a), b AS (WITH t5 AS (SELECT 3 AS a) SELECT a FROM t5) SELECT * FROM t5, b",
    ] {
        let select_rows = move |db: &mut rusqlite::Connection, _| {
            let mut statement = db.prepare(sql)?;
            let width = statement.column_count();
            let rows = statement.query_map([], |row| {
                (0..width).map(|index| row.get_ref(index).map(crate::store::cell_of)).collect()
            })?;
            Ok(rows.collect::<Result<Vec<Vec<_>>, _>>()?)
        };
        let expected = record.tables.with_connection(select_rows).await.unwrap();
        assert_values(&mut record, &[(sql, json!(expected.concat()))]).await;
    }
}
