//! Sources with more rows than the pipeline keeps in memory.

use super::*;

const ROW_COUNT: usize = 90_000;

fn format_rows(format_row: impl Fn(usize) -> String) -> String {
    (0..ROW_COUNT).map(format_row).collect()
}

#[test]
fn late_marks_totals_and_notes_are_found() {
    let rows = format_rows(|index| {
        format!("area {index},{},{index}.5\n", if index == 88_000 { "[c]" } else { "7" })
    });
    let (text, table) = read("a.csv", format!("area,jobs,rate\n{rows}Total,9,1.5\n\nSource: the survey\n"));
    assert_eq!(
        (list_names(&table), table.rows.len()),
        (vec!["area", "jobs", "jobs flag", "rate", "row_type"], ROW_COUNT + 1)
    );
    assert_eq!(table.rows[88_000], row!["area 88000", MISSING, "[c]", 88_000.5, MISSING]);
    assert_eq!(table.rows[ROW_COUNT][4], "total".into());
    assert_eq!(table.origin.unwrap().get_source_number(89_000), Some(89_001));
    assert!(text.contains("Source: the survey"), "{text}");
}

#[test]
fn a_second_large_table_is_typed_by_its_own_rows() {
    let first = format_rows(|index| format!("a{index},{index},1\n"));
    let second = format_rows(|index| format!("b{index},{index}.5,c{index}\n"));
    let tables =
        call(json!({"path": "a.csv"}), format!("area,n,m\n{first}\nitem,price,code\n{second}")).unwrap().1;
    assert_eq!(tables.iter().map(|table| table.rows.len()).collect::<Vec<_>>(), [ROW_COUNT; 2]);
    assert_eq!(tables[0].columns[1..], [Column::integer("n"), Column::integer("m")]);
    assert_eq!(tables[1].columns[1..], [Column::number("price"), Column::text("code")]);
}

#[test]
fn a_late_row_with_too_many_cells_is_named() {
    let rows = format_rows(|index| format!("a,{index},1{}\n", if index == 89_000 { ",2" } else { "" }));
    assert!(read_error("a.csv", format!("a,b,c\n{rows}")).contains("line 89002 has 4 cells"));
}

#[test]
fn short_rows_under_a_wide_header_are_not_padded() {
    let header: Vec<_> = (0..2000).map(|index| format!("c{index}")).collect();
    let text = format!("{}\n{}", header.join(","), "a,1\n".repeat(5000));
    let (summary, table) = read("a.csv", &text);
    assert!(
        summary.contains("1998 columns with no values were left out") && table.rows[0] == row!["a", 1],
        "{summary}"
    );
    let with_full_row = text + &["1"; 2000].join(",");
    assert!(read_error("a.csv", &with_full_row).contains("read fewer columns with `range`"));
    assert_eq!(call(json!({"path": "a.csv", "range": "A:B"}), with_full_row).unwrap().1[0].rows.len(), 5001);
}
