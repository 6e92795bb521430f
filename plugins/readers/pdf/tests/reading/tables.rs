use grid::{CellRange, Location};

use crate::support::{draw_rows, draw_text, format_tables, read_pages};

const ROWS: [&str; 4] = ["City|People|Share", "Oslo|709|1.5", "Rome|2,873|6.1", "Bern|134|0.3"];

#[test]
fn captions_and_notes_are_attached_and_stay_in_the_text() {
    let page = draw_text(50, 720, "Table 1. Cities")
        + &draw_rows(50, 700, &ROWS)
        + &draw_text(50, 640, "Source: census");
    let document = read_pages(&[&page]);
    assert_eq!(format_tables(&document), [ROWS]);
    assert_eq!(document.tables[0].caption.as_deref(), Some("Table 1. Cities"));
    assert_eq!(document.tables[0].footnotes, ["Source: census"]);
    assert_eq!(document.pages[0].text, "Table 1. Cities\n\nSource: census");
}

#[test]
fn a_spanning_header_is_a_merge() {
    let rules = "125 696 m 250 696 l 45 682 m 250 682 l S ";
    let document = read_pages(&[&(draw_text(160, 700, "Census") + rules + &draw_rows(50, 686, &ROWS))]);
    assert_eq!(format_tables(&document)[0][..2], ["City|Census|", "|People|Share"]);
    assert!(document.tables[0].merges.contains(&CellRange { rows: 0..1, columns: 1..3 }));
    assert_eq!(document.tables[0].header_row_count, Some(2));
}

#[test]
fn wrapped_labels_leaders_and_superscripts_leave_numbers_intact() {
    let rows = ["Item|Cost", "Roads and|", "bridges|385", "Rail........|.5", "Ports|12"];
    let page = draw_rows(50, 700, &rows) + "BT /F 6 Tf 147 676 Td (2) Tj ET";
    assert_eq!(
        format_tables(&read_pages(&[&page])),
        [["Item|Cost", "Roads and bridges|385^2", "Rail|.5", "Ports|12"]]
    );
}

#[test]
fn tables_side_by_side_are_separate() {
    let page = draw_rows(30, 700, &ROWS) + &draw_rows(330, 700, &ROWS);
    assert_eq!(format_tables(&read_pages(&[&page])), [ROWS, ROWS]);
}

#[test]
fn a_table_continues_only_from_the_bottom_of_a_page_and_without_a_new_title() {
    let (top, bottom) = (draw_rows(50, 740, &ROWS), draw_rows(50, 100, &ROWS));
    let document = read_pages(&[&bottom, &top]);
    assert_eq!(format_tables(&document), [[&ROWS[..], &ROWS[1..]].concat()]);
    assert_eq!(document.tables[0].location, Location::Pages(vec![(0, 1), (4, 2)]));
    assert_eq!(read_pages(&[&top, &top]).tables.len(), 2);
    assert_eq!(read_pages(&[&bottom, &(draw_text(50, 760, "Table 2. Forecast") + &top)]).tables.len(), 2);
}

#[test]
fn lists_and_chart_axes_are_not_tables() {
    let list = draw_rows(50, 700, &["1.|Buy 12 eggs", "2.|Boil them", "3.|Serve 4 people"]);
    let axes = draw_rows(50, 700, &["400||||8", "300||||6", "200||||4", "100||||2", "0||||0"]);
    assert!(read_pages(&[&list, &axes]).tables.is_empty());
}
