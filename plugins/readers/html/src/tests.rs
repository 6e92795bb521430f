use alala_sdk::prelude::*;
use alala_sdk::{KeptTable, take_tables};
use tables::ReadOptions;
use tables::output::Report;
use tables::search::Search;

use crate::parser::{Page, PageKind};
use crate::table::build_grid;
use crate::{find_meta_charset, read_article_tables, read_html};

const MISSING: Cell = Cell::Missing;

/// Returns the summary with the report's notes, and the tables.
fn read_page(html: &str, query: &str) -> Result<(String, Vec<KeptTable>)> {
    let mut report = Report::default();
    let summary =
        read_html(html, &ReadOptions { search: Search::new(query), ..ReadOptions::default() }, &mut report);
    let tables = take_tables();
    Ok((format!("{}{report}", summary?), tables))
}

fn read_last_table(html: &str) -> KeptTable {
    read_page(html, "").unwrap().1.pop().unwrap()
}

fn read_rows(rows: &str) -> KeptTable {
    read_last_table(&format!("<html lang=en><table>{rows}</table>"))
}

fn read_fixture(name: &str) -> KeptTable {
    let path = format!("{}/../../../tests/fixtures/field/{name}", env!("CARGO_MANIFEST_DIR"));
    read_last_table(&std::fs::read_to_string(path).unwrap())
}

fn read_article(html: &str, query: &str) -> Vec<KeptTable> {
    let options = ReadOptions { search: Search::new(query), ..ReadOptions::default() };
    read_article_tables(html, &options, &mut Report::default()).unwrap();
    take_tables()
}

fn get_names(table: &KeptTable) -> Vec<&str> {
    table.columns.iter().map(|column| &*column.name).collect()
}

fn join_remarks(table: &KeptTable) -> String {
    [&table.warnings[..], &table.notes].concat().join("\n")
}

#[test]
fn the_main_text_is_kept_by_section() {
    let content = "<p>It  is\n<b>4</b>2&nbsp;m&sup2;<sup><a href=#n>[1]</a></sup> &amp; 10<sup>3</sup>.<p hidden>No<p>Yes\
                   <script>let a = '</p><p>No'</script><h2>Trade<span class=mw-editsection>edit</span></h2>\
                   <ul><li>Salt<li>Fish<br>oil</ul><svg><title>No</title><path/></svg>";
    let site =
        "<title>Port</title><style>p {}</style><header>No</header><nav>No</nav><div role=search>No</div>";
    for page in [format!("{site}{content}<footer>No"), format!("{site}<p>No<main>{content}</main>No")] {
        let expected = [row![MISSING, "It is 42\u{a0}m² & 10^3.\n\nYes"], row!["Trade", "Salt\nFish\noil"]];
        assert_eq!(read_last_table(&page).rows, expected);
    }
    let error = read_page("<div id=app></div><script>draw()</script>", "").unwrap_err();
    assert!(error.to_string().contains("drawn by scripts"));
}

#[test]
fn spans_become_names_and_repeated_labels() {
    let table = read_rows(
        "<tr><th colspan=4>Work<tr><th rowspan=2>Land<th colspan=2>2024<th rowspan=2>Note<tr><th>Men<th>Women\
         <tr><th rowspan=2>Peru<td>1.5%<td>2<td>dry<tr><td>3%<td>—<td>wet<tr><td colspan=4>Counted in May",
    );
    assert!(get_names(&table)[1].starts_with("2024") && get_names(&table)[2].ends_with("Women"), "{table:?}");
    assert_eq!(table.rows, [row!["Peru", 1.5, 2, "dry"], row!["Peru", 3, MISSING, "wet"]]);
    assert_eq!(table.caption.as_deref(), Some("Work"));
    assert!(join_remarks(&table).contains("Counted in May"), "{table:?}");
}

#[test]
fn a_header_is_taken_from_the_markup_or_else_detected() {
    assert_eq!(read_rows("<tr><th>Born<td>May<tr><th>Died<td>June").rows.len(), 2);
    assert_eq!(get_names(&read_rows("<tr><td>Land<td>n<tr><td>Peru<td>1")), ["Land", "n"]);
    assert_eq!(get_names(&read_rows("<thead><tr><td>5<td>10<tbody><tr><td>1<td>2")), ["5", "10"]);
    assert_eq!(get_names(&read_rows("<tr><th>Land<th><button>n</button><tr><td>Peru<td>1")), ["Land", "n"]);
    let table = read_rows(
        "<tr><td>Menu<td><h1>Cargo</h1>Words<table><tr><th>a<th>b<tr><td>1<td>2</table><tr><td>x<td>y",
    );
    assert_eq!((&*table.name, &table.rows[..]), ("Cargo", &[row![1, 2].to_vec()][..]));
}

#[test]
fn the_language_gives_the_decimal_mark() {
    for (language, expected) in [("en-GB", row![1234]), ("de", row![1.234])] {
        let table =
            read_last_table(&format!("<html lang={language}><table><tr><th>a<th>b<tr><td>Peru<td>1,234"));
        assert_eq!(table.rows[0][1..], expected);
        assert!(join_remarks(&table).contains("document's language"), "{table:?}");
    }
}

#[test]
fn a_meta_element_names_the_charset() {
    for meta in
        ["<meta charset=shift_jis>", "<meta http-equiv=Content-Type content='text/html; charset=sjis'>"]
    {
        assert_eq!(find_meta_charset(meta.as_bytes()), Some(encoding_rs::SHIFT_JIS));
    }
    assert_eq!(find_meta_charset(b"<meta charset=utf-16>"), Some(encoding_rs::UTF_8));
}

#[test]
fn a_search_reaches_tables_past_the_limit() {
    let page: String =
        (0..25).map(|index| format!("<table><tr><th>a<th>b<tr><td>land{index}<td>{index}</table>")).collect();
    let (summary, tables) = read_page(&page, "land24").unwrap();
    assert!(summary.contains("Left out: 5 more tables"), "{summary}");
    assert_eq!((tables.len(), &tables[0].rows[0][..]), (20, &row!["land24", 24][..]));
}

#[test]
fn separate_digits_are_never_joined() {
    let table = read_fixture("br.html");
    assert_eq!(table.columns[1], Column::text("Trucks"), "{table:?}");
    for cell in [
        "<p>12<p>340",
        "12<sup>a</sup>340",
        "12<sup><a>[1]</a></sup> 340",
        "<s>12</s> 340",
        "12<small>340</small>",
    ] {
        let table = read_rows(&format!("<tr><th>a<th>b<tr><td>Peru<td>{cell}"));
        assert_eq!(table.columns[1], Column::text("b"), "{cell}: {table:?}");
    }
}

#[test]
fn hidden_sort_keys_and_footnote_marks_are_not_digits() {
    for cell in [
        "<span style='DISPLAY: none !important'>0012</span>340",
        "<span class=sortkey>0012</span>340",
        "<span style=visibility:hidden>12</span>340",
        "340<sup>2</sup>",
        "340<span style='vertical-align: super'>2</span>",
    ] {
        assert_eq!(
            read_rows(&format!("<tr><th>a<th>b<tr><td>Peru<td>{cell}")).rows,
            [row!["Peru", 340]],
            "{cell}"
        );
    }
    let table = read_rows("<tr><th>a<th>b<th>c<tr><td>Peru<td aria-hidden=true>1<td>2");
    assert_eq!(table.rows[0].last(), Some(&Cell::Integer(2)));
    assert_eq!(get_names(&table).last(), Some(&"c"));
}

#[test]
fn indents_and_bold_text_become_attributes() {
    let html = "<table><tr><td>\n <b>All</b><tr><td style='padding: 0 0 0 1em'>A<tr><td> &nbsp;&nbsp;<b>B</b> c\
                <tr style=font-weight:700><td><p style='margin-left:18pt;text-indent:-9pt'>D";
    let page = Page::parse(html, PageKind::WebPage).unwrap();
    let grid = build_grid(page.body.child_elements().next().unwrap()).unwrap();
    let attributes: Vec<_> =
        grid.cells().map(|cell| (cell.attributes.indent, cell.attributes.is_bold)).collect();
    assert_eq!(attributes, [(0, true), (4, false), (2, false), (3, true)]);
}

#[test]
fn only_the_short_paragraphs_directly_after_a_table_are_footnotes() {
    let table = "<div><table><tr><th>a<th>b<tr><td>Peru<td>1</table></div><p>First<ul><li>Second</ul>";
    for separator in ["<h2>Next</h2>", "Loose text", "<p>Table 2", &format!("<p>{}", "word ".repeat(100))] {
        let remarks = join_remarks(&read_last_table(&format!("{table}{separator}<p>Third")));
        assert!(
            remarks.contains("First") && remarks.contains("Second") && !remarks.contains("Third"),
            "{remarks}"
        );
    }
}

#[test]
fn bracketed_standard_errors_are_positive() {
    let table = read_fixture("stderr.html");
    assert_eq!(get_names(&table), ["Group", "Mean score", "(SE)"]);
    assert_eq!(table.rows, [row!["Alder", 512.4, 3.1], row!["Birch", 498.0, 2.7], row!["Cedar", 505.6, 4.2]]);
}

#[test]
fn a_footnote_reference_in_brackets_is_not_a_number() {
    let table = read_fixture("footnote-cell.html");
    assert_eq!(table.rows[1][..2], row!["Forestry", MISSING], "{table:?}");
}

#[test]
fn a_merged_value_counts_once() {
    let expected =
        [row!["Bridge", "Alder", 500], row!["Bridge", "Birch", MISSING], row!["Road", "Cedar", 120]];
    assert_eq!(read_fixture("merged-value.html").rows, expected);
}

#[test]
fn currency_signs_and_brackets_in_their_own_cells_join_their_figure() {
    let table = read_fixture("sec.html");
    assert_eq!(get_names(&table), ["column_1", "2024", "2023"]);
    let expected = [
        row!["Revenue", 12400, 11150],
        row!["Operating costs", 13020, 10300],
        row!["Net income (loss)", -620, 850],
    ];
    assert_eq!(table.rows, expected);
}

#[test]
fn a_bare_table_is_read() {
    assert_eq!(read_fixture("html-as.xls").rows, [row!["Alder", 410], row!["Birch", 95]]);
}

#[test]
fn an_infobox_has_a_row_for_each_value() {
    let html = "<table class='infobox vcard'><tr><th colspan=2>Alder<tr><td colspan=2>A map\
        <tr><th>Codes<td>12<br>340<sup class=reference><a>[1]</a></sup>\
        <tr><th colspan=2>Area<tr><th>&nbsp;•&nbsp;Total<td>5&nbsp;km<sup>2</sup><br>(2 sq mi)<sup>[a]</sup>\
        <tr><th>GDP<td>2024<tr><th>• Total<td><ul><li>$7<li>€6</ul></table>";
    let table = read_article(html, "").remove(0);
    assert_eq!((&*table.name, table.caption.as_deref()), ("infobox", Some("Alder")));
    let expected = [
        row!["Codes", "12"],
        row!["Codes", "340"],
        row!["Area > Total", "5 km^2 (2 sq mi)"],
        row!["GDP", "2024"],
        row!["GDP (2024) > Total", "$7"],
        row!["GDP (2024) > Total", "€6"],
    ];
    assert_eq!(table.rows, expected);
    let table = read_article(html, "area").remove(0);
    assert!(table.rows == expected[2..3] && table.incomplete.is_some());
}

#[test]
fn an_article_omits_its_navigation_and_message_boxes() {
    let classes = ["navbox", "sidebar", "box-Update ambox", "wikitable"];
    let html =
        classes.map(|class| format!("<table class='{class}'><tr><th>a<th>b<tr><td>{class}<td>1,234</table>"));
    let tables = read_article(&format!("<div class=mw-parser-output lang=de>{}", html.concat()), "");
    assert_eq!((tables.len(), &tables[0].rows[0][..]), (1, &row!["wikitable", 1.234][..]));
}

#[test]
fn any_markup_gives_tables_or_a_message() {
    let fragments = "<table>|</table>|<tr>|<tr>|<td>|<td>1|<th>é|<td rowspan=0>\"|<th colspan=3>a|<td colspan=4294967295>b c|\
                     <tbody>|<thead>|<sup>|</div>|<p>|<br>|&nbsp;|1,200|<td style=padding:9e9in>(2)|<table class=infobox>";
    let fragments: Vec<_> = fragments.split('|').collect();
    let (mut random, mut table_count) = (fastrand::Rng::with_seed(8), 0);
    for _ in 0..3000 {
        let markup: String = (0..random.usize(..25)).map(|_| *random.choice(&fragments).unwrap()).collect();
        let page = format!("<table><tr><td><td><tr>{markup}");
        if let Err(error) = read_page(&page, "") {
            assert!(error.to_string().contains("it has no text"), "{error}");
        }
        table_count += read_article(&page, "").len();
    }
    assert!(table_count > 100);
    assert_eq!(read_last_table(&("<div>".repeat(5000) + "Deep")).rows, [row![MISSING, "Deep"]]);
}

#[test]
fn repeated_text_is_bounded() {
    let long_text = "word ".repeat(4000);
    let create_page = |row_count| {
        format!("<table><tr><th>a<th>b<tr><td rowspan=0>{long_text}<td>1{}", "<tr><td>1".repeat(row_count))
    };
    assert_eq!(read_last_table(&create_page(5)).rows.len(), 6);
    let (summary, _) = read_page(&create_page(6000), "").unwrap();
    assert!(summary.contains("100 MB of text"), "{summary}");
    assert!(
        read_last_table(&format!("<h1>{long_text}</h1><p>Text")).rows.iter().all(|row| row[0] == MISSING)
    );
}
