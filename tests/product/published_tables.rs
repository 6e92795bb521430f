//! Tables as statistical offices, banks and reports publish them, through the bundled `files` plugin.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Home, assert_has, call, root, say};

/// A small input of one kind, with its model-labelled result.
#[derive(Deserialize)]
struct FieldCase {
    file: String,
    /// Every table but passages.
    tables: Vec<ExpectedTable>,
    /// Text that the result must have.
    #[serde(default)]
    mentions: Vec<String>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct ExpectedTable {
    columns: Vec<String>,
    rows: Vec<Vec<ExpectedCell>>,
}

/// Integers and reals compare by value.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(untagged)]
enum ExpectedCell {
    Number(f64),
    Text(Option<String>),
}

fn read_file(home: &Home, directory: &Path, arguments: Value) -> Value {
    home.call_with("files_read", arguments, &["--file", directory.to_str().unwrap()]).succeeds().json()
}

fn list_tables(result: &Value) -> Vec<ExpectedTable> {
    let tables = result["tables"].as_array().unwrap().iter().filter_map(|table| {
        let columns = table["columns"].as_array().unwrap();
        let names = columns.iter().map(|column| column["name"].as_str().unwrap().to_owned()).collect();
        let rows = serde_json::from_value(table["rows"].clone()).unwrap();
        columns
            .iter()
            .all(|column| column["kind"] != "passage")
            .then_some(ExpectedTable { columns: names, rows })
    });
    tables.collect()
}

#[test]
fn each_field_input_gives_its_expected_tables() {
    let (home, directory) = (Home::new(), root().join("tests/fixtures/field"));
    let cases: Vec<FieldCase> =
        serde_json::from_slice(&fs::read(directory.join("expected.json")).unwrap()).unwrap();
    assert!(cases.len() > 60);
    for FieldCase { file, tables, mentions } in cases {
        let result = read_file(&home, &directory, json!({"path": file}));
        assert_eq!(list_tables(&result), tables, "{file}");
        mentions.iter().for_each(|mention| assert_has(result.to_string(), mention));
    }
}

#[test]
fn a_glob_reads_many_files_as_one_table() {
    let home = Home::new();
    home.write("sales/2023/north.csv", "town,units\nAlder,4\n");
    home.write("sales/2024/north.csv", "town;units\nAlder;6\n");
    home.write("sales/[draft].csv", "town,units\nBirch,1\n");
    let directory = home.path("work/sales");
    let rows = json!([["sales/2023/north.csv", "Alder", 4], ["sales/2024/north.csv", "Alder", 6]]);
    for pattern in ["sales/*/*.csv", "**/north.csv", "20??/*.CSV"] {
        assert_eq!(
            read_file(&home, &directory, json!({"path": pattern}))["tables"][0]["rows"],
            rows,
            "{pattern}"
        );
    }
    assert_eq!(
        read_file(&home, &directory, json!({"path": "[draft].csv"}))["tables"][0]["rows"],
        json!([["Birch", 1]])
    );
    home.call_with("files_read", json!({"path": "*.xlsx"}), &["--file", "sales"])
        .fails_with("no attached file matches");
}

#[test]
fn the_model_gets_a_workbooks_sheets_and_cites_a_cell_by_its_origin() {
    let (home, path) = (Home::new(), root().join("tests/fixtures/field/notes-cap.xlsx"));
    let listing =
        home.call_with("files_list", json!({}), &["--file", path.to_str().unwrap()]).succeeds().json();
    assert_eq!(listing["tables"][0]["rows"][0][2], "Holdings, Spend");
    let steps = [
        call("files_read", json!({"path": "notes-cap.xlsx", "sheet": "Spend"})),
        say("Alder's spending was £410 thousand [1:1:spend]."),
    ];
    let answer = home
        .ask(&["What did Alder spend?", "--file", path.to_str().unwrap()], steps)
        .succeeds()
        .event("answer");
    assert_eq!(
        (&answer["figures"][0]["status"], &answer["figures"][0]["cell"]["origin"]),
        (&json!("matched"), &json!("Spend!B4"))
    );
}

#[test]
fn pages_selects_part_of_a_pdf() {
    let (home, directory) = (Home::new(), root().join("tests/fixtures/field"));
    assert_eq!(
        list_tables(&read_file(&home, &directory, json!({"path": "gaps.pdf", "pages": "1"}))).len(),
        1
    );
    home.call_with(
        "files_read",
        json!({"path": "gaps.pdf", "pages": "2"}),
        &["--file", directory.to_str().unwrap()],
    )
    .fails_with("the last page is 1");
}

#[test]
#[ignore = "needs the shared recordings"]
fn a_workbook_saved_as_xls_and_as_xlsx_gives_the_same_tables() {
    let (home, directory) = (Home::new(), root().join("../shared/data/workbooks"));
    let [xls, xlsx] = ["xls", "xlsx"].map(|extension| {
        let arguments = json!({"path": format!("structure-june-uktimeseries-11oct18.{extension}"), "sheet": "UK timeseries"});
        list_tables(&read_file(&home, &directory, arguments))
    });
    assert_eq!((xls.len(), xlsx.len()), (10, 10));
    for (xls_table, xlsx_table) in xls.iter().zip(&xlsx) {
        assert_eq!((&xls_table.columns, xls_table.rows.len()), (&xlsx_table.columns, xlsx_table.rows.len()));
        for cells in xls_table.rows.iter().flatten().zip(xlsx_table.rows.iter().flatten()) {
            match cells {
                // This XLSX file stores 15 significant digits, and the XLS file stores whole doubles.
                (ExpectedCell::Number(left), ExpectedCell::Number(right)) => {
                    assert!((left - right).abs() <= left.abs() * 1e-13, "{left} != {right}");
                }
                (left, right) => assert_eq!(left, right),
            }
        }
    }
}

#[test]
#[ignore = "needs the shared recordings"]
fn a_published_workbook_has_header_paths_sections_and_totals() {
    let (home, directory) = (Home::new(), root().join("../shared/data/workbooks"));
    let table =
        &read_file(&home, &directory, json!({"path": "ozmarriage.xlsx", "sheet": "Table 2"}))["tables"][0];
    assert_eq!(table["columns"][2]["header_path"], json!(["Response clear", "Yes", "no."]));
    let rows = table["rows"].as_array().unwrap();
    assert_eq!(
        rows[0].as_array().unwrap()[..3],
        [json!("New South Wales Divisions"), json!("Banks"), json!(37736)]
    );
    let divisions = rows.iter().map(|row| row.as_array().unwrap()).filter(|row| row[row.len() - 1].is_null());
    assert_eq!(divisions.map(|row| row[2].as_i64().unwrap()).sum::<i64>(), 7_817_247);
}
