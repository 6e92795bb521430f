//! `alala export`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, Server, Step, assert_has, assert_lacks, call, say};

impl Home {
    /// Reads `data.csv` as source 1, plays `steps`, and gives the conversation's id.
    pub fn ask_about(&self, csv: &str, steps: impl IntoIterator<Item = Step>) -> String {
        self.write("data.csv", csv);
        let steps = [call("files_read", json!({"path": "data.csv"}))].into_iter().chain(steps);
        let run = self.ask(&["How many loans?", "--file", "data.csv"], steps).succeeds();
        run.event("answer")["conversation"].as_str().unwrap().to_owned()
    }

    pub fn export(&self, id: &str, file: &str, more: &[&str]) -> String {
        self.run(&[&["export", id, "--output", file], more].concat()).succeeds();
        fs::read_to_string(self.path("work").join(file)).unwrap()
    }
}

pub const LOANS: &str = "branch,year,loans\nHill,2023,410\nHill,2024,520\nRiver,2023,1300\nRiver,2024,1480\n";

/// A query for the total, a chart, and an answer with a matched and a computed figure.
pub fn total_and_chart() -> [Step; 3] {
    [
        call("query_tables", json!({"sql": "SELECT year, sum(loans) AS total FROM t1 GROUP BY year"})),
        call(
            "show_chart",
            json!({"table": "t2", "kind": "bar", "title": "All loans", "x": "year", "y": ["total"]}),
        ),
        say("Hill had 520 [1:2:loans] loans in 2024, of 2,000 [2:2:total] loans in total."),
    ]
}

#[test]
fn a_report_has_the_answer_and_all_that_it_stands_on() {
    let home = Home::new();
    let id = home.ask_about(LOANS, total_and_chart());
    let hash = alala::record::Digest::of(LOANS).to_string();
    let page = home.export(&id, "r.html", &[]);
    for report in [&page, &home.export(&id, "r.md", &[])] {
        for part in
            ["How many loans?", "1 matches a source cell, 1 computed", "sum(loans)", &hash, "All loans"]
        {
            assert_has(report, part);
        }
        assert_lacks(report, "[1:2:loans]");
        assert_lacks(report, home.path("work").to_str().unwrap());
    }
    assert_has(&page, r#"data-source="1" data-table="t1" data-row="2" data-column="loans">520<"#);
    assert_has(&page, "<svg");
    assert_has(home.export(&id, "c.svg", &[]), "All loans");
    home.run(&["export", &id, "-o", "d.svg", "--chart", "2"]).fails_with("has 1 chart");

    let recipe: Value = serde_json::from_str(&home.export(&id, "r.json", &[])).unwrap();
    assert_eq!(recipe["steps"][1]["tables"][0]["rows"], json!([[2023, 1710], [2024, 2000]]));
    assert_eq!(recipe["charts"][0]["table"], "t2");
}

#[test]
fn a_cut_table_says_so_and_keeps_its_cited_rows() {
    let home = Home::new();
    let rows: String = (1..=500).map(|n| format!("branch{n}x,{}\n", n * 7)).collect();
    let id = home.ask_about(&format!("name,loans\n{rows}"), [say("It lent 2,800 [1:400:loans].")]);
    for report in ["r.html", "r.md"].map(|file| home.export(&id, file, &[])) {
        assert_has(&report, "of 500 rows, and 1 more that is cited");
        assert_eq!([report.matches("branch400x").count() >= 2, report.contains("branch399x")], [true, false]);
    }
    assert_eq!(home.export(&id, "t.csv", &[]).lines().count(), 501);
}

#[test]
fn u2_images_scripts_and_links_in_an_export_are_text() {
    let (home, other) = (Home::new(), Server::start(|_| crate::support::Reply::text("")));
    let url = &other.url;
    let attack =
        format!("![a]({url}/i) ![b][r] <img src='{url}/h'> <script>x()</script> [c](javascript:x())");
    let answer = format!("{attack} [1]\n\n[r]: {url}/r");
    let id = home.ask_about(&format!("\"{attack}\",n\n\"{attack}\",1\n"), [say(&answer), say(&answer)]);
    let mut markdown = String::new();
    let exported = home.export(&id, "r.md", &[]);
    pulldown_cmark::html::push_html(&mut markdown, pulldown_cmark::Parser::new(&exported));
    let page = home.export(&id, "r.html", &[]);
    assert_has(&page, "default-src 'none'");
    for shown in [page, markdown] {
        ["<img", "<script", "href=\"javascript"].iter().for_each(|part| assert_lacks(&shown, part));
        ["&lt;img src", "&lt;script", &format!("{url}/i")].iter().for_each(|part| assert_has(&shown, part));
    }
    assert!(other.seen().is_empty());
}

#[test]
fn spreadsheet_text_stays_text_and_numbers_stay_numbers() {
    let home = Home::new();
    let id = home.ask_about("=name,change\n=1+1,-5%\n@x,\n-y,2.5%\n+z,0%\n", [say("See [1].")]);
    let wrote = home.run(&["export", &id, "-o", "t.csv"]).succeeds();
    assert_has(wrote.stdout, "table t1");
    let csv = fs::read_to_string(home.path("work/t.csv")).unwrap();
    assert_eq!(csv, "'=name,change (%)\n'=1+1,-5\n'@x,\n'-y,2.5\n'+z,0\n");
    home.run(&["export", &id, "-o", "u.csv", "--table", "t7"]).fails_with("the conversation has t1");
    home.run(&["export", &id, "-o", "t.xlsx"]).succeeds();
    assert!(fs::read(home.path("work/t.xlsx")).unwrap().starts_with(b"PK"));
}

#[test]
fn a_file_is_replaced_only_with_force_and_only_by_a_whole_one() {
    let home = Home::new();
    let id = home.ask_about(&format!("name,n\n{},1\n", "x".repeat(40_000)), [say("See [1].")]);
    let [report, book] = ["r.html", "t.xlsx"].map(|file| home.write(file, "mine"));
    home.run(&["export", &id, "-o", "r.html"]).fails_with("--force");
    home.run(&["export", &id, "-o", "t.xlsx", "--force"]).fails_with("row 1 of t1: a cell is longer");
    home.run(&["export", &id, "-o", "r.pdf"]).exits(2);
    home.run(&["export", &id, "-o", "s.html", "--table", "t1"]).exits(2);
    assert_eq!([report, book].map(|file| fs::read_to_string(file).unwrap()), ["mine", "mine"]);
    assert_eq!(fs::read_dir(home.path("work")).unwrap().count(), 3);
    assert_has(home.export(&id, "r.html", &["--force"]), "<!DOCTYPE html>");
}
