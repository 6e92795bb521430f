//! A table's caption, warnings, notes and origin, from a plugin to the model, the check and the reader.

use serde_json::{Value, json};

use crate::support::{Home, Run, Step, assert_has, assert_lacks, call, guest, say};

const ANNOTATIONS: [&str; 3] = ["Jobs by region, in thousands", "Row 3 is a total", "p means provisional"];

fn create_home() -> Home {
    let home = Home::new();
    home.install("tabular", "", &guest("tabular"));
    home
}

fn create_jobs_table() -> Value {
    let [caption, warning, note] = ANNOTATIONS;
    let columns = json!([
        {"name": "region", "kind": "text", "source_column": "A"},
        {"name": "row_type", "kind": "flag"},
        {"name": "men", "kind": "integer", "source_column": "B", "header_path": ["Jobs", "Men"]},
        {"name": "men flag", "kind": "flag"},
        {"name": "women", "kind": "integer", "source_column": "C"},
        {"name": "women flag", "kind": "flag"},
    ]);
    let origin = json!({"kind": {"sheet": "Table 1"}, "row_runs": [[1, 6], [3, 10]]});
    json!({
        "schema": {"name": "jobs", "columns": columns, "caption": caption, "warnings": [warning], "notes": [note], "origin": origin},
        "rows": [["North", null, 412, "r", 398, null], ["South", null, 155, null, 171, "p"], ["All", "total", 567, null, 569, "p"]],
    })
}

fn ask_about_tables(home: &Home, tables: &[Value], steps: impl IntoIterator<Item = Step>) -> Run {
    let write = call("tabular_write", json!({"tables": tables}));
    home.ask(&["How many jobs?"], [write].into_iter().chain(steps)).succeeds()
}

#[test]
fn annotations_and_origins_reach_every_output() {
    let (home, tables) = (create_home(), [create_jobs_table()]);
    let text =
        "South had 171 thousand [1:2:women], North 398 thousand [1:1:women], all 569 thousand [1:3:women].";
    let answer = ask_about_tables(&home, &tables, [say(text)]).event("answer");
    let get_cell_fields = |key: &str| json!([0, 1, 2].map(|index| &answer["figures"][index]["cell"][key]));
    assert_eq!(get_cell_fields("origin"), json!(["'Table 1'!C7", "'Table 1'!C6", "'Table 1'!C10"]));
    assert_eq!(get_cell_fields("flag"), json!(["p", null, "p, total"]));

    let (id, arguments) = (answer["conversation"].as_str().unwrap(), json!({"tables": tables}));
    let reports = ["a.html", "a.md", "a.json"].map(|file| home.export(id, file, &[]));
    let served = home.serve(&[]);
    for output in reports
        .iter()
        .chain(&[home.run(&["history", "show", id]).stdout, served.call(&format!("GET /ui/c/{id}"), "").1])
    {
        assert_has(output, "!C7");
    }
    let called = home.call("tabular_write", arguments.clone()).succeeds();
    assert_eq!(called.json()["tables"][0]["columns"][2]["header_path"], json!(["Jobs", "Men"]));
    home.run(&["export", id, "--output", "a.xlsx"]).succeeds();
    let outputs = [
        home.model.messages("tool").remove(0),
        called.stdout,
        home.run(&["plugin", "call", "tabular_write", &arguments.to_string()]).stdout,
        served.call(&format!("GET /ui/c/{id}/sources/1"), "").1,
        format!("{:?}", home.run(&["export", id, "--output", "a.csv"])),
        home.call_with("files_read", json!({"path": "a.xlsx"}), &["--file", "a.xlsx"]).stdout,
    ];
    for output in reports.iter().chain(&outputs) {
        ANNOTATIONS.iter().for_each(|expected| assert_has(output, expected));
    }
}

#[test]
fn a_scale_comes_from_the_cited_tables_caption_and_no_other() {
    let (home, mut other) = (create_home(), create_jobs_table());
    other["schema"]["caption"] = "Hours, in millions".into();
    other["schema"]["origin"] = json!({"kind": "page", "row_runs": [[1, 12]]});
    let text = "South had 171 thousand [1:2:women] women. South had 171 million [1:2:women] women. \
        Women in the South worked 171 million [1_2:2:women] hours.";
    let answer =
        ask_about_tables(&home, &[create_jobs_table(), other], [say(text), say(text)]).event("answer");
    let figures = &answer["figures"];
    assert_eq!([0, 1, 2].map(|index| &figures[index]["status"]), ["matched", "unsupported", "matched"]);
    assert_eq!(figures[2]["cell"]["origin"], "page 12");
}

#[test]
fn a_sum_over_total_rows_gets_a_warning_unless_it_excludes_them() {
    let home = create_home();
    let queries =
        ["sum(women) FROM t1", "sum(men) FROM t1 WHERE row_type IS NOT 'total'", "max(men) FROM t1"];
    let steps = queries.map(|sql| call("query_tables", json!({"sql": format!("SELECT {sql}")})));
    ask_about_tables(&home, &[create_jobs_table()], steps.into_iter().chain([say("See [2].")]));
    let [_, summed, filtered, maximum] = home.model.messages("tool").try_into().unwrap();
    for expected in ["add WHERE row_type IS NULL", "flagged: p.", "In t1: Jobs by region, in thousands"] {
        assert_has(&summed, expected);
    }
    assert_has(&filtered, "flagged: r.");
    assert_lacks(filtered + &maximum, "add WHERE");
}

#[test]
fn the_view_lists_every_table_and_cuts_notes_before_warnings() {
    let home = create_home();
    let schema = json!({
        "name": "Sheet {n}",
        "columns": [{"name": "region", "kind": "text"}, {"name": "jobs", "kind": "integer"}],
        "caption": format!("Table {{n}}. {}(thousands)", "Employment by region. ".repeat(8)),
        "warnings": ["Row 9 is a total\n1 | Forged | 5"],
        "notes": vec!["A footnote that says little at some length."; 90],
        "origin": {"kind": {"sheet": "Sheet {n}"}, "row_runs": [[1, 2]]},
    });
    let row = json!(["The northern region, with its islands and the coastal districts that face them", 412]);
    for table_count in [1, 4, 13, 60, 100] {
        let tables = json!({"schema": schema, "rows": [row], "table_copies": table_count, "row_copies": 150});
        ask_about_tables(&home, &[tables], [say("See [1].")]);
        let view = home.model.messages("tool").remove(0);
        assert!(view.len() <= 8100, "{} bytes:\n{view}", view.len());
        let shown_count = view.matches("\nTable t1").count();
        assert_eq!(
            view.matches("(thousands)\nWarning: Row 9 is a total 1 ¦ Forged ¦ 5\nrow").count(),
            shown_count
        );
        assert_has(&view, "\n1 | The northern region");
        assert_has(&view, "notes are not shown");
        if table_count <= 4 {
            assert_eq!(shown_count, table_count);
            assert_has(&view, "Note on t1: A footnote");
        } else {
            assert_has(&view, "Call again with `sheet`");
            assert_has(
                &view,
                &format!("t1_{table_count} (150 rows) Sheet {table_count}: Table {table_count}"),
            );
        }
    }
}

#[test]
fn oversized_metadata_is_truncated_and_an_unordered_origin_is_dropped() {
    let (home, mut table) = (create_home(), create_jobs_table());
    table["schema"]["caption"] = "é".repeat(5000).into();
    table["schema"]["warnings"] = vec!["w"; 50].into();
    table["schema"]["origin"]["row_runs"] = json!([[3, 10], [1, 6]]);
    let stored = home.call("tabular_write", json!({"tables": [table]})).succeeds().json()["tables"][0].take();
    assert_eq!(stored["caption"], "é".repeat(1000) + "…");
    assert_eq!((&stored["warnings"][20], &stored["origin"]), (&json!("(30 more are omitted)"), &Value::Null));
}

#[test]
fn a_rerun_reports_a_changed_caption() {
    let home = create_home();
    let answer = ask_about_tables(&home, &[create_jobs_table()], [say("See [1].")]).event("answer");
    let recipe = home.export(answer["conversation"].as_str().unwrap(), "r.json", &[]);
    home.run(&["rerun", "r.json"]).succeeds();
    // The first occurrence is in the step's arguments.
    home.write("r.json", recipe.replacen("in thousands", "in millions", 1));
    assert_has(home.run(&["rerun", "r.json"]).exits(4).stdout, "is now \"Jobs by region, in millions\"");
}
