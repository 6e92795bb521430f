//! The library, through its example.

#[path = "../../examples/embed.rs"]
#[expect(dead_code, reason = "its `main` only reads the command line")]
mod embed;

use alala::Folders;
use serde_json::json;

use crate::support::{Home, assert_has, assert_lacks, call, say};

#[tokio::test]
async fn the_example_hears_each_call_and_its_gate_comes_after_the_configs() {
    let home = Home::new();
    home.configure("[tools]\nquery_tables = 'deny'");
    let files = [
        home.write("sales.csv", "region,sales\nNorth,120\n"),
        home.write("salaries.csv", "name,pay\nAda,98765\n"),
    ];
    home.model.script([
        call("files_read", json!({"path": "salaries.csv"})),
        call("files_read", json!({"path": "sales.csv"})),
        call("query_tables", json!({"sql": "SELECT * FROM t1"})),
        say("North sold 120 [1:1:sales]."),
    ]);

    let (folders, mut log) = (Folders { home: home.path("home"), cache: home.path("cache") }, Vec::new());
    let answer = embed::answer(folders, "Who sold most?", &files, &mut log).await.unwrap();
    assert_has(&answer, "North sold 120");
    assert_has(&answer, "1 of 1 figures are checked");
    assert_has(
        String::from_utf8(log).unwrap(),
        "\"files_read\": Blocked\n\"files_read\": Completed\n\"query_tables\": Blocked\n",
    );
    let results = home.model.messages("tool").concat();
    assert_has(&results, "salaries are confidential");
    assert_lacks(&results, "98765");
}
