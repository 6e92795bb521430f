use alala_types::Column;
use serde_json::json;

use super::{analyse_last, create_record};
use crate::evidence::fixtures::Record;
use crate::record::DefectKind;

/// Asserts that the last column of each of `defective` has a defect of `kind`, and that of `sound` has none.
async fn assert_defects(record: &mut Record, kind: DefectKind, defective: &[&str], sound: &[&str]) {
    let cases = defective.iter().map(|sql| (sql, Some(kind))).chain(sound.iter().map(|sql| (sql, None)));
    for (sql, expected) in cases {
        let defect = analyse_last(record, sql).await.defect;
        assert_eq!(defect.as_ref().map(|defect| defect.kind), expected, "{sql}: {defect:?}");
    }
}

#[tokio::test]
async fn a_typed_number_is_a_defect_unless_it_converts_selects_or_counts_periods() {
    let mut record = create_record().await;
    let source = record.query("SELECT exports + 5 AS x, exports FROM t5").await.unwrap();
    assert!(
        source.tables[0].warnings[0].starts_with("x cannot be checked: the query adds the typed number 5")
    );
    let years = "FROM t5 a JOIN t5 b USING (country) WHERE a.year = 2015 AND b.year = 2020";
    let defective = [
        "SELECT max(x) FROM t8",
        "SELECT 40 + 2",
        "SELECT count(*) FROM (SELECT 1)",
        "SELECT (50 - 43) * 6 FROM t1",
        "SELECT people * 0 + 42.0 FROM t1",
        "SELECT '42' FROM t1",
        "SELECT cast('4' || '2' AS integer) FROM t1",
        "SELECT sqrt(1764) FROM t1",
        "SELECT n / 100 FROM t1, (SELECT 4200 AS n)",
        "SELECT * FROM (SELECT people AS x FROM t1 UNION ALL SELECT 42) ORDER BY x",
        "WITH c(x) AS (VALUES (1000)) SELECT x * people FROM c, t1",
        "SELECT exports * 1.08 FROM t5",
        "SELECT exports / 83 FROM t5",
        "SELECT exports - 1 FROM t5",
        "SELECT exports + 100 FROM t5",
        "SELECT coalesce(growth, 4.5) FROM t1",
        "SELECT sum(CASE WHEN year = 2020 THEN 7 ELSE exports END) FROM t5",
        "SELECT max(exports, 450) FROM t5",
        "SELECT number(men || '5') FROM t6",
        "SELECT sum(exports) / 3 FROM t5 WHERE year > 2000",
        &format!("SELECT pow(b.exports / a.exports, 1 / 6) - 1 {years}"),
        &format!("SELECT (b.exports - a.exports) / 6 {years}"),
    ];
    let sound = [
        "SELECT exports FROM t8",
        "SELECT round(exports / 1e3 * 12 / 1024, 42) FROM t5 LIMIT 42",
        "SELECT 100 * (1 - men / women) FROM t6",
        "SELECT 100 - growth FROM t1",
        "SELECT avg(CASE WHEN growth > 3.75 THEN 1 ELSE 0 END) FROM t1",
        "SELECT sum(coalesce(growth, 0)) FROM t1",
        "SELECT printf('%.1f%%', growth) FROM t1",
        "WITH c(x) AS (VALUES ('France')) SELECT exports FROM c JOIN t5 ON x = country",
        "SELECT sum(exports) / 2 FROM t5 WHERE year > 2000 AND country = 'France'",
        &format!("SELECT pow(b.exports / a.exports, 1 / 5) - 1 {years}"),
        &format!("SELECT (b.exports - a.exports) / 5 {years}"),
    ];
    assert_defects(&mut record, DefectKind::TypedValue, &defective, &sound).await;
}

#[tokio::test]
async fn an_aggregate_over_a_join_is_a_defect_if_rows_repeat() {
    let mut record = create_record().await;
    record.query("SELECT exports FROM t5 JOIN t1 USING (country)").await.unwrap();
    let defective = [
        "SELECT sum(exports) FROM t5 JOIN t1 USING (country)",
        "SELECT count(*) FROM t5 JOIN t1 USING (country)",
        "SELECT count(*) FROM t4, (VALUES (1), (2), (3))",
        "SELECT sum(exports) OVER () FROM t5 JOIN t1 USING (country)",
        "WITH c AS (SELECT * FROM t5 JOIN t1 USING (country)) SELECT avg(exports) FROM c",
        "SELECT sum(s) FROM t1 JOIN (SELECT country, sum(exports) s FROM t5 GROUP BY 1) USING (country)",
        "SELECT (SELECT sum(exports) FROM t5, t6 WHERE t5.country = t1.country) FROM t1",
        "SELECT sum(exports) FROM t8",
    ];
    let sound = [
        "SELECT sum(exports) FROM t5 JOIN t1 USING (country, year)",
        "SELECT t1.year, sum(exports) FROM t5 JOIN t1 USING (country) GROUP BY 1",
        "SELECT max(exports) + count(DISTINCT t5.year) FROM t5 JOIN t1 USING (country)",
        "SELECT count(*) FROM t5, t4",
        "SELECT sum(exports * _2020) FROM t5, t4",
        "SELECT sum(exports) FROM (SELECT DISTINCT exports FROM t8)",
    ];
    assert_defects(&mut record, DefectKind::RepeatedRows, &defective, &sound).await;
}

#[tokio::test]
async fn a_total_with_its_parts_is_a_defect() {
    let mut record = create_record().await;
    record.query("SELECT region, men FROM t6").await.unwrap();
    let columns = vec![Column::text("area"), Column::text("iso3"), Column::number("value")];
    record
        .add(columns, json!([["World", null, 9.0], ["Chad", "TCD", 1.0], ["Peru", "PER", 2.0]]), None)
        .await;
    let defective = [
        "SELECT sum(men) FROM t6",
        "SELECT avg(men) FROM t8",
        "SELECT sum(men) FROM t6 WHERE row_type IS NOT 'parent'",
        "SELECT men / sum(men) OVER () FROM t6",
        "SELECT sum(s) FROM (SELECT region, sum(men) s FROM t6 GROUP BY 1)",
        "SELECT men + both FROM t6",
        "SELECT sum(v) FROM t6 UNPIVOT (v FOR sex IN (men - both)) WHERE region = 'North'",
        "SELECT sum(value) FROM t9",
    ];
    let sound = [
        "SELECT sum(men) FROM t8 WHERE region != 'All'",
        "SELECT sum(both) FROM t6 WHERE row_type IS NULL",
        "SELECT region, sum(men) FROM t6 GROUP BY 1",
        "SELECT sum(iif(region = 'North', men, 0)) / max(men) FROM t6",
        "SELECT both - men FROM t6",
        "SELECT sum(v) FROM t6 UNPIVOT (v FOR sex IN (men, women)) WHERE region = 'North'",
        "SELECT sum(value) FROM t9 WHERE iso3 IS NOT NULL",
    ];
    assert_defects(&mut record, DefectKind::TotalWithParts, &defective, &sound).await;
}

#[tokio::test]
async fn a_bare_column_is_a_defect_unless_the_group_determines_it() {
    let defective = [
        "SELECT country, sum(exports) FROM t5",
        "SELECT country, year, sum(exports) FROM t5 GROUP BY country",
        "SELECT country, min(exports), max(exports) FROM t5",
        "SELECT country, max(exports), count(*) FROM t5",
        "SELECT exports / sum(exports) FROM t5",
    ];
    let sound = [
        "SELECT country, max(exports) FROM t5",
        "SELECT country, sum(exports) FROM t5 WHERE country = 'France'",
        "SELECT upper(country), sum(exports) FROM t5 GROUP BY country",
        "SELECT year % 2 AS parity, sum(sum(exports)) OVER () FROM t5 GROUP BY parity",
    ];
    assert_defects(&mut create_record().await, DefectKind::UngroupedLabel, &defective, &sound).await;
}

#[tokio::test]
async fn values_in_different_units_do_not_add_up() {
    let defective = [
        "SELECT sum(price) FROM t7",
        "SELECT avg(p) FROM (SELECT price AS p FROM t7)",
        "SELECT exports / 1000 - imports_eur_millions FROM t5",
    ];
    let sound = [
        "SELECT price_unit, sum(price) FROM t7 GROUP BY 1",
        "SELECT sum(price) FROM t7 WHERE item > 'a'",
        "SELECT sum(mass) FROM t7",
    ];
    assert_defects(&mut create_record().await, DefectKind::MixedUnits, &defective, &sound).await;
}
