use alala_types::Column;
use serde_json::json;

use super::{analyse_last, create_record};
use crate::record::{Arithmetic, ColumnAnalysis, Notation, Operation, Query};

fn list_inputs(analysis: &ColumnAnalysis) -> String {
    analysis.inputs.iter().map(|input| &*input.column).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn operations_and_inputs_resolve_to_fetched_columns() {
    let mut record = create_record().await;
    record.query("SELECT country AS place, exports AS sold FROM t5").await.unwrap();
    for (sql, operation, inputs) in [
        ("SELECT * FROM t8", Operation::Copy, "exports"),
        ("SELECT round(sum(coalesce(sold, 0)) / 1000, 1) FROM t8", Operation::Sum, "exports"),
        (
            "WITH c(a, b) AS (SELECT men, women FROM t6) SELECT abs(b - a) FROM c",
            Operation::Difference,
            "women men",
        ),
        ("SELECT 100 * (_2020 - _2019) / _2019 FROM t4", Operation::RelativeChange, "_2020 _2019"),
        ("SELECT 100 * _2020 / _2019 - 100 FROM t4", Operation::RelativeChange, "_2020 _2019"),
        (
            "SELECT d / a FROM (SELECT _2020 - _2019 AS d, _2019 AS a FROM t4)",
            Operation::RelativeChange,
            "_2020 _2019",
        ),
        ("SELECT (_2020 - _2019) / _2020 FROM t4", Operation::Ratio, "_2020 _2019"),
        ("SELECT pow(max(exports) / min(exports), 1 / 5) - 1 FROM t5", Operation::GrowthRate, "exports"),
        ("SELECT (men + women) / 2 FROM t6", Operation::Mean, "men women"),
        ("SELECT sum(CASE WHEN men > 2 THEN 1 ELSE 0 END) FROM t6", Operation::Count, ""),
        ("SELECT rank() OVER w FROM t5 WINDOW w AS (ORDER BY exports DESC)", Operation::Rank, "exports"),
        ("SELECT lag(exports) OVER (ORDER BY year) FROM t5", Operation::Other, "exports"),
        ("SELECT men FROM t6 UNION ALL SELECT women FROM t6", Operation::Copy, "men women"),
        (
            "SELECT v FROM t4 UNPIVOT (v FOR year IN (_2019 - _2020)) WHERE year = 2020",
            Operation::Copy,
            "_2020",
        ),
        ("SELECT 'France' AS country FROM t5", Operation::Other, ""),
        ("SELECT replace(country, 'Germany', 'France') FROM t5", Operation::Other, ""),
        ("SELECT iif(year = 2015, 'France', country) FROM t5", Operation::Other, ""),
    ] {
        let analysis = analyse_last(&mut record, sql).await;
        assert_eq!((analysis.operation, &*list_inputs(&analysis)), (operation, inputs), "{sql}");
    }
    let sql =
        "SELECT country, 100 * sum(men) / sum(exports) AS x FROM t5, t6 GROUP BY 1 ORDER BY x DESC LIMIT 1";
    let analysis = analyse_last(&mut record, sql).await;
    assert_eq!((analysis.proportion, analysis.factor), (Arithmetic::Scales(Notation::Percent), 1.0));
    assert_eq!((analysis.aggregate, analysis.is_limited), (Some(Operation::Sum), true));
    assert_eq!(
        json!([analysis.tables, analysis.group_by, analysis.order]),
        json!([["t5", "t6"], [{"table": "t5", "column": "country"}], {"column": "x", "is_descending": true}])
    );
}

#[tokio::test]
async fn filters_have_the_labels_that_pass() {
    let mut record = create_record().await;
    record.query("SELECT lower(country) AS place, year, exports FROM t5 WHERE year > 2016").await.unwrap();
    let self_join = "FROM t5 a JOIN t5 b USING (country) WHERE a.year = 2015 AND b.year = 2020";
    for (sql, expected) in [
        (&*format!("SELECT b.exports - a.exports {self_join}"), json!([["year", [2015, 2020]]])),
        (&format!("SELECT b.exports {self_join}"), json!([["year", [2020]]])),
        (
            "SELECT sum(exports) FROM t8 WHERE place LIKE 'f%'",
            json!([["country", ["France"]], ["year", [2020]]]),
        ),
        ("SELECT exports FROM t5 WHERE year = (SELECT max(year) FROM t5)", json!([["year", [2020]]])),
        ("SELECT count(*) FILTER (WHERE country != 'France') FROM t5", json!([["country", ["Germany"]]])),
        ("SELECT sum(iif(year = 2020, exports, 0)) FROM t5 WHERE year > 2000", json!([["year", [2020]]])),
        ("SELECT (SELECT sum(exports) FROM t5 WHERE year BETWEEN 2010 AND 2016)", json!([["year", [2015]]])),
        (
            "SELECT exports FROM t5 WHERE year = 2015 OR country = 'France'",
            json!([["country", null], ["year", null]]),
        ),
        ("SELECT sum(men) FROM t6 WHERE row < 3", json!([["rowid", null]])),
    ] {
        let filters = analyse_last(&mut record, sql).await.filters;
        let actual: Vec<_> = filters.iter().map(|filter| (&filter.column.column, &filter.values)).collect();
        assert_eq!(json!(actual), expected, "{sql}");
    }
    let analysis = analyse_last(&mut record, "SELECT count(*) FROM t5 WHERE exports > 450.5").await;
    assert_eq!(analysis.filters[0].thresholds, [450.5]);
}

#[tokio::test]
async fn a_unit_comes_from_the_inputs_and_never_from_an_alias() {
    let mut record = create_record().await;
    for (sql, expected) in [
        ("SELECT exports - imports_eur_millions FROM t5", Some("million EUR")),
        ("SELECT sum(exports) AS total_billions FROM t5", Some("million EUR")),
        ("SELECT exports / 1000 FROM t5", Some("billion EUR")),
        ("SELECT value * 1e6 FROM t2", Some("EUR")),
        ("SELECT people / 1e6 FROM t1", Some("million")),
        ("SELECT exports / imports_eur_millions FROM t5", None),
        ("SELECT sum(price) FROM t7 WHERE item != 'a'", Some("€")),
        ("SELECT price FROM t7", None),
        ("SELECT sum(mass) FROM t7 WHERE item != 'a'", None),
    ] {
        let source = record.query(sql).await.unwrap();
        assert_eq!(source.tables[0].columns[0].unit.as_deref(), expected, "{sql}");
    }
}

#[tokio::test]
async fn a_query_that_does_not_compile_runs_and_certifies_nothing() {
    let mut record = create_record().await;
    let sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 7) SELECT max(i) / 2 AS x FROM n, t4";
    assert_eq!(record.rows(sql).await, json!([[3.5]]));
    let long_sum = format!("SELECT men{} FROM t6", " + men".repeat(900));
    for sql in [sql, "SELECT x FROM t8", &long_sum] {
        let source = record.query(sql).await.unwrap();
        assert_eq!(source.query.unwrap().analysis, None);
        assert!(source.tables[0].warnings[0].starts_with("This result cannot be checked"));
    }
}

#[tokio::test]
async fn notes_are_on_the_columns_that_a_query_uses() {
    let mut record = create_record().await;
    record.add(vec![Column::number("a"), Column::number("b")], json!([[1.0, null], [null, 2.0]]), None).await;
    let source = record.query("WITH c AS (SELECT * FROM t8) SELECT sum(a) FROM c").await.unwrap();
    assert_eq!(source.output.text, "t8.a is missing in 1 of 2 rows, which sums and averages leave out.");
    let query = source.query.unwrap();
    let mut stored = json!(query);
    assert_eq!(serde_json::from_value::<Query>(stored.clone()).unwrap(), query);
    stored.as_object_mut().unwrap().remove("analysis");
    assert_eq!(serde_json::from_value::<Query>(stored).unwrap().analysis, None);
}
