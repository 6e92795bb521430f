//! `query_tables` on files with the dates, truth values and formatted numbers that SQLite misreads.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, Run, assert_has, assert_lacks, call, root, say};

/// Attaches the field input `file`, reads it, and calls `query_tables` with each of `calls`.
fn run_queries(home: &Home, file: &str, calls: impl IntoIterator<Item = Value>, answer: &str) -> Run {
    home.write(file, fs::read(root().join("tests/fixtures/field").join(file)).unwrap());
    let queries = calls.into_iter().map(|arguments| call("query_tables", arguments));
    let steps = [call("files_read", json!({"path": file}))].into_iter().chain(queries).chain([say(answer)]);
    home.ask(&["What does it say?", "--file", file], steps).succeeds()
}

#[test]
fn field_queries_give_the_right_number() {
    let home = Home::new();
    for (file, sql, expected_rows) in [
        ("grouped-mark.csv", "select sum(number(jobs)) from t1", "1 | 17320"),
        ("acct-dash.csv", "select sum(number(cost)) from t1", "1 | 1154.5"),
        ("stamps.csv", "select sum(amount) from t1 where at between '2024-03-01' and '2024-03-31'", "1 | 70"),
        (
            "stamps.xlsx",
            "select sum(amount) from t1 where at between '2024-03-15 00:00:00' and '2024-03-15 23:59:59'",
            "1 | 60",
        ),
        ("days.csv", "select max(day)-min(day) from t1", "1 | 670"),
        (
            "days.csv",
            "select sum(amount) from t1 where cast(day as date) >= cast('2023-06-01' as date)",
            "1 | 120",
        ),
        ("days.csv", "select sum(amount) from t1 where strftime('%Y',day)=2023", "1 | 60"),
        ("months.csv", "select sum(amount) from t1 where month >= '2024-01-01'", "1 | 120"),
        (
            "months.csv",
            "select strftime('%Y',month) y, sum(amount) from t1 group by 1",
            "1 | 2023 | 30\n2 | 2024 | 120",
        ),
        ("bools.json", "select count(*) from t1 where active = true", "1 | 2"),
        ("towns.csv", "select count(*) from t1 where town like 'örebro'", "1 | 1"),
    ] {
        run_queries(&home, file, [json!({"sql": sql})], "See [2].");
        let result = home.model.messages("tool").pop().unwrap();
        assert_has(&result, &format!("\n{expected_rows}\n"));
        assert_lacks(&result, "cannot be checked");
    }
}

#[test]
fn the_model_gets_the_remedy_for_a_refusal_or_a_defect() {
    let home = Home::new();
    let queries = ["sum(amount) FROM t1 WHERE month > '2024-01-15'", "month, sum(amount) FROM t1"];
    run_queries(&home, "months.csv", queries.map(|sql| json!({"sql": format!("SELECT {sql}")})), "See [1].");
    let [_, refused, defective] = home.model.messages("tool").try_into().unwrap();
    assert_has(refused, "Write the bound as a period like 2024-01");
    assert_has(defective, "cannot be checked: month is neither grouped nor aggregated");
}

#[test]
fn a_named_table_shows_no_rows_and_is_rerun() {
    let home = Home::new();
    let calls = [
        json!({"sql": "SELECT day, amount FROM t1 WHERE row > 1", "name": "recent"}),
        json!({"sql": "SELECT 1", "name": "t9"}),
        json!({"sql": "SELECT sum(recent.amount) AS amount FROM recent"}),
    ];
    let answer = run_queries(&home, "days.csv", calls, "See [3].").event("answer");
    let [_, named, refused, summed] = home.model.messages("tool").try_into().unwrap();
    assert_has(&named, "table recent (t2), 3 rows");
    assert_lacks(&named, "2023-03-15");
    assert_has(refused, "cannot name a table");
    assert_has(summed, "\n1 | 140\n");

    home.export(answer["conversation"].as_str().unwrap(), "recipe.json", &[]);
    let report = home.run(&["rerun", "recipe.json", "--file", "days.csv", "--json"]).succeeds().json();
    assert_eq!((&report["outcome"], report["steps"].as_array().unwrap().len()), (&json!("unchanged"), 3));
}
