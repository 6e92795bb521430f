//! `alala rerun`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use alala::record::Digest;
use serde_json::{Value, json};

use crate::exporting::{LOANS, total_and_chart};
use crate::support::{Home, Pty, Reply, Server, Step, assert_has, assert_lacks, call, guest, origin, say};

fn statuses(report: &Value) -> Vec<&str> {
    report["figures"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap()).collect()
}

#[test]
fn rows_that_only_move_are_no_change_and_cells_are_found_by_their_labels() {
    let home = Home::new();
    let id = home.ask_about(LOANS, total_and_chart());
    home.export(&id, "r.json", &[]);
    let asked = home.model.requests().len();
    for rerun in [&["rerun", &id, "--json"][..], &["rerun", "r.json", "--file", "data.csv", "--json"]] {
        home.write(
            "data.csv",
            "year,branch,loans\n2024,River,1480\n2023,River,1300\n2023,Hill,410\n2024,Hill,520\n",
        );
        assert_eq!(statuses(&home.run(rerun).succeeds().json()), ["holds", "holds"]);

        home.write(
            "data.csv",
            "branch,year,loans\nBay,2023,90\nRiver,2024,2500\nRiver,2023,1300\nHill,2024,520\n",
        );
        let report = home.run(rerun).exits(4).json();
        let table = &report["steps"][0]["tables"][0];
        assert_eq!([&table["added"][0][0], &table["removed"][0][0]], ["Bay", "Hill"]);
        assert_eq!([&table["revised"][0]["old"][2], &table["revised"][0]["new"][2]], [1480, 2500]);
        assert_eq!(
            (statuses(&report), &report["figures"][1]["value"]),
            (vec!["holds", "differs"], &json!(3020))
        );
    }
    let text = home.run(&["rerun", &id]).exits(4).stdout;
    assert_has(&text, "~ River · 2024 · loans 1480 → 2500");
    assert_has(&text, "2,000 no longer holds: 2024 · total is now 3020");
    assert_eq!(home.model.requests().len(), asked);
}

#[test]
fn another_file_is_compared_only_if_it_takes_an_attachments_place() {
    let home = Home::new();
    let id = home.ask_about(LOANS, total_and_chart());
    for name in ["later.csv", "later/data.csv"] {
        home.write(name, "branch,year,loans\nRiver,2024,7\n");
    }
    home.run(&["rerun", &id, "--file", "later.csv"]).fails_with("the conversation has data.csv");
    assert_has(home.run(&["rerun", &id, "--file", "later/data.csv"]).exits(4).stdout, "1480 → 7");
}

#[test]
fn a_figure_does_not_hold_if_its_row_is_gone_or_doubled_or_its_unit_changes() {
    let home = Home::new();
    let id = home.ask_about("name,price\nTea,$4.21\nJam,$3\n", [say("Tea costs 4.2 [1:1:price].")]);
    for (rows, status) in [
        ("Tea,$4.24\n", "holds"),
        ("Tea,€4.21\n", "differs"),
        ("Tea,\nJam,$3\n", "differs"),
        ("Jam,$4.21\n", "gone"),
        ("Tea,$4.21\nTea,$9\n", "ambiguous"),
    ] {
        home.write("data.csv", format!("name,price\n{rows}"));
        assert_eq!(statuses(&home.run(&["rerun", &id, "--json"]).exits(4).json()), [status], "{rows}");
    }
    home.write("data.csv", "name,cost\nTea,$4.21\nJam,$3\n");
    assert_has(home.run(&["rerun", &id]).exits(4).stdout, "column price is gone");
}

#[test]
fn a_recipe_keeps_its_source_numbers_and_reaches_into_earlier_turns() {
    let home = Home::new();
    let id = home.ask_about(LOANS, [call("files_read", json!({"path": "./data.csv"})), say("See [2].")]);
    let steps = [
        call("query_tables", json!({"sql": "SELECT sum(loans) AS n FROM t2"})),
        say("There were 3,710 [3:1:n] loans in total."),
    ];
    home.ask(&["And in all?", "--continue"], steps).succeeds();
    let sources = |more: &[&str]| {
        let report = home.run(&[&["rerun", &id, "--json"], more].concat()).succeeds().json();
        Value::from_iter(report["steps"].as_array().unwrap().iter().map(|step| step["source"].clone()))
    };
    assert_eq!((sources(&[]), sources(&["--answer", "1"])), (json!([2, 3]), json!([2])));
}

#[test]
fn a_large_table_is_kept_as_a_digest_and_its_figures_are_still_checked() {
    let home = Home::new();
    let mut rows: Vec<_> = (0..2500).map(|n| format!("n{n},{},{}\n", "x".repeat(900), n * 10 + 5)).collect();
    let id =
        home.ask_about(&format!("name,about,v\n{}", rows.concat()), [say("For n12, v is 125 [1:13:v].")]);
    assert!(home.export(&id, "r.json", &[]).len() < 10_000);
    let rerun = |rows: &[String]| {
        home.write("data.csv", format!("name,about,v\n{}", rows.concat()));
        home.run(&["rerun", "r.json", "--file", "data.csv"])
    };
    rows.reverse();
    rerun(&rows).succeeds();
    rows[0] = rows[0].replace("5\n", "6\n");
    let text = rerun(&rows).exits(4).stdout;
    ["cannot be shown", "still hold: 1 of 1"].iter().for_each(|part| assert_has(&text, part));
    assert_has(home.run(&["rerun", &id]).exits(4).stdout, "1 revised");
}

#[test]
fn a_recipe_file_reads_no_file_and_passes_the_gate_and_the_schema() {
    let home = Home::new();
    let id = home.ask_about(LOANS, total_and_chart());
    let recipe: Value = serde_json::from_str(&home.export(&id, "r.json", &[])).unwrap();
    let unattached = home.run(&["rerun", "r.json"]).fails_with("--file");
    assert_has(unattached.stdout, "source 1, which did not run");
    let rerun = || home.run(&["rerun", "r.json", "--file", "data.csv", "--yes"]);
    for (pointer, value, message) in [
        ("/steps/0/arguments/path", json!(home.write("other.csv", LOANS)), "other.csv"),
        ("/steps/0/arguments/path", json!({}), "path"),
        ("/steps/0/tool", json!("absent_tool"), "there is no tool"),
        ("/steps/1/source", json!(1), "damaged"),
        ("/steps/0/tables/0/rows/0", json!([1]), "damaged"),
        ("/alala_recipe", json!(2), "update Alala"),
        ("", json!({"a": 1}), "not a recipe"),
    ] {
        let mut edited = recipe.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        home.write("r.json", edited.to_string());
        rerun().fails_with(message);
    }
    home.write("r.json", format!("\u{feff}{recipe}"));
    rerun().succeeds();
    for (rule, message) in [("files_read = 'ask'", "no terminal"), ("query_tables = 'deny'", "is denied")] {
        home.configure(&format!("[tools]\n{rule}"));
        rerun().fails_with(message);
    }
}

#[test]
fn a_rerun_skips_the_cache_and_a_recipe_file_needs_a_yes_to_post() {
    let (home, value) = (Home::new(), Arc::new(AtomicU32::new(1)));
    let served = value.clone();
    let api = Server::start(move |_| Reply::text(served.load(Ordering::Relaxed).to_string()));
    home.install("probe", &origin(&api.url), &guest("probe"));
    let run = home.ask(&["Well?"], [call("probe_fetch", json!({"url": api.url})), say("See [1].")]);
    home.export(run.event("answer")["conversation"].as_str().unwrap(), "r.json", &[]);
    assert_lacks(home.run(&["rerun", "r.json"]).succeeds().stdout, "not the version");
    value.store(2, Ordering::Relaxed);
    assert_has(home.run(&["rerun", "r.json"]).exits(4).stdout, "text differs");

    value.store(1, Ordering::Relaxed);
    home.install("probe", &format!("{}methods = ['GET', 'POST']", origin(&api.url)), &guest("probe"));
    home.run(&["rerun", "r.json"]).fails_with("--yes");
    Pty::spawn(home.command(&["rerun", "r.json"])).wait_for("[y/N]").send("n\n").exits(1);
    assert_eq!(api.seen().len(), 3);
    Pty::spawn(home.command(&["rerun", "r.json"])).wait_for("[y/N]").send("y\n").exits(0);
    assert_has(home.run(&["rerun", "r.json", "--yes"]).succeeds().stdout, "not the version");
}

/// Rewrites the recipe of `steps` as if another plugin version had read `old_csv` from the bytes of `LOANS`.
fn export_other_reading(home: &Home, old_csv: &str, steps: impl IntoIterator<Item = Step>) -> Value {
    let id = home.ask_about(old_csv, steps);
    let mut recipe: Value = serde_json::from_str(&home.export(&id, "r.json", &["--force"])).unwrap();
    assert_eq!(recipe["steps"][0]["files"], json!([Digest::of(old_csv)]));
    recipe["steps"][0]["files"] = json!([Digest::of(LOANS)]);
    recipe["steps"][0]["plugin"] = json!(Digest::of("another version"));
    home.write("r.json", recipe.to_string());
    home.write("data.csv", LOANS);
    recipe
}

const RERUN_RECIPE: [&str; 5] = ["rerun", "r.json", "--file", "data.csv", "--json"];

#[test]
fn an_unchanged_file_that_is_read_into_other_columns_is_no_change_in_the_data() {
    let home = Home::new();
    let query = call("query_tables", json!({"sql": "SELECT sum(column_3) AS n FROM t1"}));
    export_other_reading(
        &home,
        &LOANS.replace("loans", "column_3"),
        [query, say("In 2024, Hill had 520 [1:2:column_3]. The total for 2023 and 2024 is 3,710 [2:1:n].")],
    );
    let report = home
        .run(&RERUN_RECIPE)
        .fails_with("are unchanged, but are now read into other tables or columns")
        .json();
    let step = &report["steps"][0];
    assert_eq!(step["outcome"], "read_differently");
    assert_eq!(step["changes"], json!(["t1: column column_3 is gone", "t1: column loans is new"]));
    assert_eq!(statuses(&report), ["read_differently", "unknown"]);
}

#[test]
fn rows_that_shift_in_an_unchanged_file_are_no_change_in_the_data() {
    let home = Home::new();
    let old_csv = LOANS.replace("Hill,2023", "Bay,2023,7\nHill,2023");
    let query = || call("query_tables", json!({"sql": "SELECT sum(loans) AS n FROM t1"}));
    export_other_reading(&home, &old_csv, [query(), say("Hill had 520 [1:3:loans] loans in 2024.")]);
    let text = home.run(&RERUN_RECIPE[..4]).succeeds().stdout;
    for expected in ["The files are unchanged", "the row count was 5 and is now 4", "still hold: 1 of 1"] {
        assert_has(&text, expected);
    }
    assert_lacks(&text, "removed");

    let mut recipe =
        export_other_reading(&home, &old_csv, [query(), say("There were 3,717 [2:1:n] loans in total.")]);
    let report = home.run(&RERUN_RECIPE).fails_with("ask the question again").json();
    assert_eq!([&report["outcome"], &report["steps"][1]["outcome"]], ["read_differently"; 2]);
    assert_eq!((statuses(&report), &report["steps"][1]["tables"]), (vec!["read_differently"], &json!([])));

    home.write("data.csv", LOANS.replace("410", "411"));
    assert_eq!(statuses(&home.run(&RERUN_RECIPE).exits(4).json()), ["differs"]);

    recipe["steps"][0]["files"] = json!([]);
    home.write("r.json", recipe.to_string());
    assert_has(home.run(&RERUN_RECIPE).exits(4).stdout, "the recipe has no SHA-256 of its files");
}

const VISITS: &str =
    "museum,year,visits\nRail,2023,400\nRail,2024,500\nSea,2023,310\nSea,2024,320\nToy,2024,150\n";

/// Asks about `VISITS`, and returns the conversation's ID once the answer has a relation of `kind`.
fn ask_for_relation(home: &Home, kind: &str, steps: impl IntoIterator<Item = Step>) -> String {
    let id = home.ask_about(VISITS, steps);
    assert_has(home.export(&id, "r.json", &[]).replace(' ', ""), &format!(r#""kind":"{kind}""#));
    id
}

fn rerun_with(home: &Home, id: &str, old: &str, new: &str) -> String {
    home.write("data.csv", VISITS.replace(old, new));
    home.run(&["rerun", id]).exits(4).stdout
}

#[test]
fn a_direction_is_checked_again_although_the_figure_is_unchanged() {
    let home = Home::new();
    let id = ask_for_relation(&home, "exceeds", [say("Rail's visits rose to 500 [1:2:visits] in 2024.")]);
    assert_has(rerun_with(&home, &id, "Rail,2023,400", "Toy,2023,1\nRail,2023,499"), "still hold: 1 of 1");
    assert_has(
        rerun_with(&home, &id, "400", "600"),
        "500 no longer holds: Rail · 2024 · visits (500) is no longer above Rail · 2023 · visits (600)",
    );
    assert_eq!(statuses(&home.run(&["rerun", &id, "--json"]).exits(4).json()), ["relation_fails"]);
    assert_has(rerun_with(&home, &id, "Rail,2023,400\n", ""), "Rail · 2023 · visits is gone");
}

#[test]
fn a_comparison_fails_when_only_the_other_source_changes() {
    let home = Home::new();
    let query = |museum: &str| {
        call(
            "query_tables",
            json!({"sql": format!("SELECT * FROM t1 WHERE museum = '{museum}' AND year = 2024")}),
        )
    };
    let text = "In 2024, Rail had 500 [2:1:visits] visits, more than Sea's 320 [3:1:visits].";
    let id = ask_for_relation(&home, "exceeds", [query("Rail"), query("Sea"), say(text)]);
    let shown = rerun_with(&home, &id, "320", "720");
    assert_has(shown, "Rail · 2024 · visits (500) is no longer above Sea · 2024 · visits (720)");
}

#[test]
fn a_rank_is_checked_again_among_its_peers() {
    let home = Home::new();
    let id = ask_for_relation(&home, "rank", [say("Rail had the most visits in 2024, at 500 [1:2:visits].")]);
    assert_lacks(rerun_with(&home, &id, "310", "910"), "no longer holds");
    assert_has(
        rerun_with(&home, &id, "Toy,2024,150", "Toy,2024,150\nArt,2024,501"),
        "no longer holds: Rail · 2024 · visits was number 1 from the top and is now number 2",
    );
}

#[test]
fn a_derived_figure_is_computed_again() {
    let home = Home::new();
    let text = "Rail's visits rose by 25%, from 400 [1:1:visits] in 2023 to 500 [1:2:visits] in 2024.";
    let id = ask_for_relation(&home, "derived", [say(text)]);
    let shown = home.run(&["history", "show", &id]).stdout;
    assert_has(
        shown,
        "the relative change from Rail · 2023 · visits = 400 (line 2) to Rail · 2024 · visits = 500 (line 3); computed by Alala",
    );
    assert_lacks(rerun_with(&home, &id, "400\nRail,2024,500", "800\nRail,2024,1000"), "25% no longer holds");
    assert_has(
        rerun_with(&home, &id, "400", "250"),
        "25% no longer holds: the relative change from Rail · 2023 · visits (250) to Rail · 2024 · visits (500) is now 100%",
    );
}
