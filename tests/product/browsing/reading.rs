use serde_json::json;

use super::read;
use crate::support::{Browser, Home, assert_has, assert_lacks, call, root, say, submit_review};

#[test]
fn a_figure_opens_its_cell_and_the_conversation_is_exported_found_and_deleted() {
    let home = Home::new();
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.url);
    page.see("#unlock", "Open the link");
    page.snap("locked");
    page.enter("#unlock input", &served.link);
    page.see(".model", "lab/m");
    page.see("#conversations", "will be listed");
    page.snap("empty");
    assert_lacks(
        page.run("location.href + document.cookie + JSON.stringify(localStorage)").to_string(),
        &served.token,
    );

    let chart = json!({"table": "t1", "kind": "line", "x": "year", "y": "books_lent", "series": "branch", "title": "Books lent by each branch"});
    let answer = "**Riverside** lent the most in 2024: 58,364 [1:12:books_lent] books, ahead of Harbour's 50,432 [1:3:books_lent].";
    home.model.script([read("library-loans.csv"), call("show_chart", chart), say(answer)]);
    page.drop_file(&root().join("examples/data/library-loans.csv"));
    page.see("#files", "library-loans.csv");
    page.enter("#message", "Which branch lent the most books in 2024?");
    page.see(".verdict", "2 match source cells");
    page.hover("[data-series=Harbour] [data-row='2']", "");
    page.see("#tip", "Harbour · 2023: 51,875");
    page.snap("answer");
    page.click(".series button", "Harbour");
    page.see_no("[data-series=Harbour]", "");
    page.see("[data-series=Riverside]", "");
    page.click(".series button", "Harbour");
    page.click(".figure", "58,364");
    page.see("#panel td[id][data-row='12'][data-column=books_lent]", "58,364");
    page.see("#claim", "Riverside · 2024");
    page.run("document.querySelector('#scroller').scrollTop = 0");
    page.snap("source");
    page.press("Escape");
    page.see_no("#panel", "");

    page.click("#export summary", "");
    page.snap("export");
    page.click("#export button", "Report");
    assert_has(page.downloaded(".html"), "<b>Alala</b>");
    page.click("#star", "");
    page.see("#conversations h2", "Starred");
    page.click("#more summary", "");
    page.snap("menu");
    page.enter("#more input", "Loans");
    page.see(".bar h1", "Loans");
    page.click("#more summary", "");
    page.click("#more button", "Fork");
    page.see("#conversations [aria-current]", "fork");
    page.fill("#search", "nowhere");
    page.see("#conversations", "No question or answer");
    page.fill("#search", "harbo");
    page.see("#conversations small", "ahead of Harbour");
    page.click("#more summary", "");
    page.click("#more button", "Delete");
    page.snap("delete");
    page.click("#confirm button", "Delete");
    page.see(".welcome", "");
    assert_eq!(home.run(&["history", "list", "--json"]).json().as_array().unwrap().len(), 1);
    page.has_clean_console();
}

#[test]
fn the_page_shows_a_correction_a_review_and_why_a_figure_is_not_checked() {
    let home = Home::new();
    let table = home.write("trade.csv", "region,exports,imports\nNorth,7315,6482\nSouth,5291,8647\n");
    let answer = "North sold 7,315 [1:1:exports] abroad. South's imports were 9,999 [1:2:imports].";
    home.model.script([read("trade.csv"), say("North's exports were 7,135 [1:1:exports]."), say(answer)]);
    home.model.script_reviews([submit_review(&["t1:1:exports"])]);
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    page.drop_file(&table);
    page.see("#files", "trade.csv");
    page.enter("#message", "How is trade?");
    page.see(".reply .unchecked", "9,999 is unsupported: ");
    page.see(".reply .correction", "7,135 was refused");
    page.see(".remark", "Figures reviewed by lab/m");
    page.click(".figure", "7,315");
    page.see("#claim", "settled by the review");
    page.snap("review");
}

#[test]
fn a_long_table_opens_at_its_cell_sorts_filters_and_pages_and_a_passage_is_marked() {
    let home = Home::new();
    let rows: String = (1..=300)
        .map(|n| format!("{}-{n},{}\n", if n % 100 == 0 { "Évora" } else { "Oslo" }, n * 7))
        .collect();
    let table = home.write("rain.csv", format!("station,rain\n{rows}dry,\n"));
    let text = home.write("crows.txt", "Of 1,115 birds counted, 115 were young.\n");
    let answer = "It had 1,610 [1:230:rain], and 115 [2:1:passage] were young. That is 99% more [7].";
    home.model.script([read("rain.csv"), read("crows.txt"), say(answer), say(answer)]);
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    page.drop_file(&table);
    page.drop_file(&text);
    page.see("#files", "crows.txt");
    page.enter("#message", "How wet was it?");
    page.see(".reply .warning", "false citation");
    page.click(".figure", "1,610");
    page.see("td[id]", "1610");
    page.see(".pager", "Rows 201 to 250 of 301");
    page.snap("table");
    let first = ".browser tbody tr:first-child";
    page.click(".browser th button", "rain");
    page.see(first, "Oslo-1");
    page.click(".browser th button", "rain ↑");
    page.see(first, "Évora-300");
    page.click("#t1-last", "");
    page.see(first, "dry");
    page.fill("#t1-filter", "évora");
    page.see(".pager", "Rows 1 to 3 of 3 that match");
    page.fill("#t1-filter", "' OR 1 --");
    page.see(".pager", "No row");
    page.click(".browser button", "CSV");
    assert_eq!(page.downloaded("-t1.csv").lines().count(), 302);

    page.run("document.querySelector('.figure[data-source=\"2\"]').focus()");
    page.press("Enter");
    assert_has(
        page.wait("document.querySelector('td[id]:has(mark)')?.innerHTML").to_string(),
        "1,115 birds counted, <mark>115</mark>",
    );
    page.snap("passage");
    page.has_clean_console();
}
