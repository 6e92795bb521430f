use alala_sdk::prelude::*;
use alala_sdk::{KeptTable, take_tables};
use tables::ReadOptions;
use tables::output::Report;
use tables::search::Search;

use crate::read_json;

const MISSING: Cell = Cell::Missing;

fn read_with_options(json: impl ToString, options: &ReadOptions) -> Vec<KeptTable> {
    read_json(&json.to_string(), false, options, &mut Report::default()).unwrap();
    take_tables()
}

fn read_tables(json: impl ToString) -> Vec<KeptTable> {
    read_with_options(json, &ReadOptions::default())
}

fn read_table(json: impl ToString) -> KeptTable {
    read_tables(json).remove(0)
}

fn get_names(table: &KeptTable) -> Vec<&str> {
    table.columns.iter().map(|column| &*column.name).collect()
}

/// Returns each table's name, row count and column names.
fn describe_tables(json: impl ToString) -> Vec<String> {
    let describe =
        |table: &KeptTable| format!("{}: {} × {}", table.name, table.rows.len(), get_names(table).join(" "));
    read_tables(json).iter().map(describe).collect()
}

#[test]
fn json_records_are_found_however_they_are_wrapped() {
    let expected = [row!["a", 1], row!["b", 2]];
    for text in [
        r#"[{"id": "a", "n": 1}, {"id": "b", "n": 2}]"#,
        r#"[["a", 1], ["b", 2]]"#,
        r#"{"a": {"n": 1}, "b": {"n": 2}}"#,
        r#"{"page": 1, "data": {"items": [{"id": "a", "n": 1}, {"id": "b", "n": 2}]}}"#,
        r#"[{"page": 1, "pages": 1}, [{"id": "a", "n": 1}, {"id": "b", "n": 2}]]"#,
        r#"{"daily": {"id": ["a", "b"], "n": [1, 2]}, "tags": ["x"]}"#,
        "{\"id\": \"a\", \"n\": 1}\n{\"id\": \"b\", \"n\": 2}",
        "{\"id\": \"a\", \"n\": 1}\r\n\r\n{\"id\": \"b\", \"n\": 2}\r\n",
    ] {
        assert_eq!(read_table(text).rows, expected, "{text}");
    }
    let tables = read_tables(r#"{"page": 7, "items": [{"n": 1}]}"#);
    assert_eq!(tables[1].rows, [row![7]]);
    let error = read_json("{}\n{oops}\n", true, &ReadOptions::default(), &mut Report::default()).unwrap_err();
    assert!(error.to_string().contains("line 2 column 2, near \"{oops}\""));
}

#[test]
fn each_list_is_a_table_and_the_rest_is_one_row() {
    assert_eq!(
        describe_tables(json!({"tags": ["x"], "in": {"docs": [{"a": 1}, {"b": {"c": 2}}], "ms": 3}})),
        ["in.docs: 2 × a b.c", "tags: 1 × value", "fields: 1 × in.ms"]
    );
    assert_eq!(describe_tables(json!([{"total": 0}, null])), ["rows: 0 × value", "fields: 1 × total"]);
    assert_eq!(
        describe_tables(json!({"a": {"n": []}, "b": {"n": [{"v": 3}]}})),
        ["b.n: 1 × v", "a.n: 0 × value"]
    );
    assert_eq!(
        describe_tables((0..2000).map(|index| (index.to_string(), index)).collect::<Value>()),
        ["rows: 2000 × key value"]
    );
    let days: Value = (0..30).map(|index| (index.to_string(), json!({"open": index}))).collect();
    assert_eq!(describe_tables(json!({"days": days})), ["days: 30 × key value.open"]);
    assert_eq!(describe_tables(json!(7)), ["fields: 1 × value"]);
    assert_eq!(describe_tables(json!({})), ["fields: 1 × value"]);

    let many = describe_tables(
        (1..=22).map(|index| (format!("l{index}"), json!(vec![0; index]))).collect::<Value>(),
    );
    assert_eq!([&many[0], &many[20]], ["l22: 22 × value", "fields: 1 × l2 l1"]);
}

#[test]
fn keyed_records_may_hold_lists_of_plain_values() {
    let tagged = json!({"A": {"v": 1, "tags": ["x"]}, "B": {"v": 2, "tags": []}});
    assert_eq!(describe_tables(tagged), ["rows: 2 × key value.v value.tags"]);
    let series = json!({"hourly": {"t": [1, 2], "v": [3, 4]}, "daily": {"t": [1], "v": [7]}});
    assert_eq!(describe_tables(series), ["hourly: 2 × t v", "daily: 1 × t v"]);
}

#[test]
fn records_come_before_a_longer_list_of_plain_values() {
    let map = json!({"bbox": [0, 0, 1, 1], "features": [{"id": 1}, {"id": 2}]});
    assert_eq!(describe_tables(map), ["features: 2 × id", "bbox: 4 × value"]);
}

#[test]
fn a_pair_is_an_envelope_only_with_paging_keys() {
    assert_eq!(read_table(r#"[{"a": 1}, null]"#).rows[0][0], Cell::Integer(1));
    assert_eq!(describe_tables(json!([{"page": 0}, null])), ["rows: 0 × value", "fields: 1 × page"]);
}

#[test]
fn objects_keyed_by_the_same_row_numbers_are_columns() {
    let table = read_table(r#"{"country": {"0": "A", "1": "B"}, "pop": {"0": 1, "1": 2}}"#);
    assert_eq!(get_names(&table), ["country", "pop"]);
    assert_eq!(table.rows, [row!["A", 1], row!["B", 2]]);
    let filtered = r#"{"country": {"7": "A", "3": "B"}, "pop": {"7": 1, "3": null}}"#;
    assert_eq!(read_table(filtered).rows, [row!["7", "A", 1], row!["3", "B", MISSING]]);

    let long: Value = (0..1500).map(|index| (index.to_string(), index)).collect();
    assert_eq!(describe_tables(json!({"a": long, "b": long})), ["rows: 1500 × a b"]);
    assert_eq!(describe_tables(json!({"a": long})), ["rows: 1500 × a"]);
    assert_eq!(describe_tables(json!({"DE": {"2020": 1}, "FR": {"2020": 2}})), ["rows: 2 × key value.2020"]);
    assert_eq!(
        describe_tables(json!({"a": {"0": 1}, "b": {"0": 2, "1": 3}})),
        ["rows: 2 × key value.0 value.1"]
    );
}

#[test]
fn marks_for_missing_among_json_numbers_leave_them_numbers() {
    let text = "{\"v\": 1.5, \"s\": \"NaN\"}\n".repeat(200) + r#"{"v": NaN} {"v": -Infinity} {"v": "n/a"}"#;
    let rows = read_table(text).rows;
    assert_eq!(rows[0], row![1.5, "NaN"]);
    assert_eq!(rows[200..], [const { [MISSING; 2] }; 3]);
}

#[test]
fn long_json_integers_keep_their_digits() {
    let text = r#"{"id": 123456789012345678901234, "s": "\" 123456789012345678901234", "n": -1.5e3}"#;
    let expected = row!["123456789012345678901234", "\" 123456789012345678901234", -1500.0];
    assert_eq!(read_table(text).rows, [expected]);
}

#[test]
fn json_strings_are_numbers_only_where_all_of_them_plainly_are() {
    let text = r#"[{"v": "4.50", "at": {"a/b": "7"}, "userId": "1", "paid": "1", "area": "007", "n": "1.200", "m": "1,5"},
                   {"v": ".", "at": {"a/b": 8}, "userId": "2", "paid": "2", "area": "12", "n": "7", "m": "2"}]"#;
    let table = read_table(text);
    assert_eq!(table.notes, ["The strings in v, at.a/b, paid were read as numbers."]);
    assert_eq!(
        table.rows,
        [row![4.5, 7, "1", 1, "007", "1.200", "1,5"], row![MISSING, 8, "2", 2, "12", "7", "2"]]
    );
    let late = "{\"v\": \"1\"}\n".repeat(500) + "{\"v\": \"one\"}";
    assert_eq!(read_table(late).rows[0], row!["1"]);
}

#[test]
fn a_first_row_of_names_is_the_header() {
    let table = read_table(include_str!("../../../../tests/fixtures/field/census.json"));
    assert_eq!(get_names(&table), ["NAME", "POP", "state"]);
    assert_eq!(
        table.rows,
        [row!["Alder", 41000, "01"], row!["Birch", 9500, "02"], row!["Cedar", 12000, "04"]]
    );
    assert_eq!(
        describe_tables(json!([["", "2020", "2020"], ["A", 1, 2]])),
        ["rows: 1 × column_1 2020 2020_3"]
    );
    assert_eq!(describe_tables(json!({"values": [["a", "n"], ["A", "1"]]})), ["values: 1 × a n"]);
}

#[test]
fn an_uncertain_first_row_is_data_until_header_rows_says_otherwise() {
    for json in [
        json!([["town", "mayor"], ["Alder", "Kim"]]),
        json!([["A", "n/a"], ["B", 2]]),
        json!([["A", "1", "x"], ["B", "2", "3"]]),
    ] {
        let table = read_table(&json);
        assert!(table.rows.len() == 2 && table.warnings[0].contains("header_rows=1"), "{json}");
        let options = ReadOptions { header_row_count: Some(1), ..ReadOptions::default() };
        assert_eq!(read_with_options(&json, &options)[0].rows.len(), 1);
    }
    let options = ReadOptions { header_row_count: Some(0), ..ReadOptions::default() };
    assert_eq!(read_with_options(json!([["n"], [1]]), &options)[0].rows.len(), 2);
}

#[test]
fn column_names_are_found_apart_from_the_rows() {
    assert_eq!(
        describe_tables(include_str!("../../../../tests/fixtures/field/split.json")),
        ["data: 3 × town people"]
    );
    let (rows, columns) =
        (json!([["Alder", 410]]), json!([{"id": 7, "name": "town"}, {"id": 8, "name": "people"}]));
    for json in [
        json!({"rows": rows, "columns": ["town", "people"], "truncated": false}),
        json!({"meta": {"view": {"columns": columns}}, "data": rows}),
        json!({"dataset": {"column_names": ["town", "people"], "data": rows}}),
        json!({"fields": [{"id": "town"}, {"id": "people"}], "records": rows}),
        json!({"schema": {"fields": columns}, "rows": [{"f": [{"v": "Alder"}, {"v": "410"}]}]}),
        json!({"cols": [{"id": "A", "label": "town"}, {"label": "people"}], "rows": [{"c": [{"v": "Alder"}, {"v": 410}]}]}),
    ] {
        let table = read_table(&json);
        assert_eq!(get_names(&table), ["town", "people"], "{json}");
        assert_eq!(table.rows, [row!["Alder", 410]], "{json}");
    }
    assert_eq!(read_table(json!({"columns": ["n"], "index": ["A"], "data": [[1]]})).rows, [row!["A", 1]]);
    assert_eq!(describe_tables(json!({"columns": ["a", "b"], "data": []})), ["data: 0 × a b"]);
    assert_eq!(
        describe_tables(json!({"columns": ["a"], "data": [[1, 2]]}))[0],
        "data: 1 × column_1 column_2"
    );
}

#[test]
fn inner_records_repeat_the_labels_of_their_parent() {
    let json = include_str!("../../../../tests/fixtures/field/nested.json");
    let tables = read_tables(json);
    assert_eq!(tables[0].rows, [row!["A1"], row!["B2"]]);
    assert_eq!(get_names(&tables[1]), ["seriesID", "year", "period", "value"]);
    assert_eq!(
        tables[1].rows,
        [row!["A1", 2024, "M01", 3.7], row!["A1", 2024, "M02", 3.9], row!["B2", 2024, "M01", 157.5]]
    );
    let options = ReadOptions { search: Search::new("b2"), ..ReadOptions::default() };
    assert_eq!(read_with_options(json, &options)[1].rows, [row!["B2", 2024, "M01", 157.5]]);
}

#[test]
fn inner_records_never_repeat_a_measure() {
    let orders = json!([
        {"id": 1, "year": 2024, "total": 30, "fee": "$1,200", "cost_per_year": "2", "cart": {"items": [{"id": 8}, {"id": 9}]}},
        {"id": 2, "cart": {"items": {"id": 7}}},
        {"id": 3, "cart": {"items": null}},
    ]);
    assert_eq!(
        describe_tables(orders),
        ["rows: 3 × id year total fee cost_per_year", "rows.cart.items: 3 × rows.id year id"]
    );
}

#[test]
fn sums_are_preserved_at_every_level_of_nesting() {
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..200 {
        let mut expected = [0; 3];
        let json = generate_records(&mut random, &mut expected);
        let tables = read_tables(&json);
        let sum_amounts = |table: &KeptTable| {
            let numeric =
                table.columns.iter().enumerate().filter(|(_, column)| column.name.ends_with("amount"));
            let cells = numeric.flat_map(|(index, _)| table.rows.iter().map(move |row| &row[index]));
            cells.map(|cell| if let Cell::Integer(amount) = cell { *amount } else { 0 }).sum::<i64>()
        };
        let sums: Vec<_> = (0..3).map(|level| tables.get(level).map_or(0, sum_amounts)).collect();
        assert_eq!(sums, expected, "{json}");
    }
}

/// Adds the amounts of each level to the corresponding element of `sums`.
fn generate_records(random: &mut fastrand::Rng, sums: &mut [i64]) -> Value {
    let Some((sum, inner_sums)) = sums.split_first_mut() else { return Value::Null };
    let records = (0..random.usize(..4)).map(|_| {
        let amount = random.i64(1..1000);
        *sum += amount;
        json!({"name": random.choice(["a", "b"]), "amount": amount, "parts": generate_records(random, inner_sums)})
    });
    records.collect()
}

#[test]
fn parents_with_equal_labels_are_numbered() {
    let tables = read_tables(json!([{"total": 5, "parts": [{"n": 1}]}, {"total": 6, "parts": [{"n": 2}]}]));
    assert_eq!(get_names(&tables[1]), ["rows_row_id", "n"]);
    assert_eq!(tables[0].rows, [row![1, 5], row![2, 6]]);
    assert_eq!(tables[1].rows, [row![1, 1], row![2, 2]]);
}

#[test]
fn written_dates_become_iso_unless_they_are_ambiguous() {
    let table = read_table(include_str!("../../../../tests/fixtures/field/json-dates.json"));
    assert_eq!(table.columns[0], Column::date("day"));
    assert_eq!(table.rows, [row!["2024-01-31", 10], row!["2024-02-15", 12], row!["2024-03-01", 9]]);
    assert_eq!(read_table(json!(["Q1 2024", "n/a"])).rows, [row!["2024-Q1"], row![MISSING]]);
    for (dates, expected) in
        [(["01/02/2024", "03/04/2024"], "day or the month first"), (["31/01/2024", "soon"], "\"soon\"")]
    {
        let table = read_table(json!(dates));
        assert_eq!(table.rows, dates.map(|date| row![date]));
        assert!(table.warnings[0].contains(expected), "{:?}", table.warnings);
    }
}

#[test]
fn any_document_gives_a_table() {
    fn generate_value(random: &mut fastrand::Rng, max_depth: usize) -> Value {
        let keys = ["columns", "data", "index", "name", "f", "v", "0", "1", "key", "value", "page", ""];
        let indexes = 0..random.usize(..4);
        match random.u8(..if max_depth == 0 { 2 } else { 6 }) {
            0 => json!(random.choice(["a", "1", "01", "", "31/01/2024", "é"])),
            1 => json!(random.choice([Some(0), Some(1), None])),
            2 | 3 => indexes.map(|_| generate_value(random, max_depth - 1)).collect(),
            _ => indexes
                .map(|_| (random.choice(keys).unwrap(), generate_value(random, max_depth - 1)))
                .collect(),
        }
    }
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..5000 {
        let json = generate_value(&mut random, 6);
        assert!(!read_tables(&json).is_empty(), "{json}");
    }
}
