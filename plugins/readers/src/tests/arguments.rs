use rust_xlsxwriter::Workbook;

use super::*;
use crate::{ReadArguments, read_combined, read_outline};

fn save_two_sheets() -> Vec<u8> {
    let mut workbook = Workbook::new();
    for name in ["North", "South"] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet
            .write_row_matrix(1, 1, [["town", "people", "area"], [name, "410", "7"], ["Birch", "95", "8"]])
            .unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn sheet_and_range_select_cells() {
    let read_with = |mut arguments: Value| {
        arguments["path"] = "a.xlsx".into();
        call(arguments, save_two_sheets()).map(|(_, tables)| tables)
    };
    for arguments in [
        json!({"sheet": "south", "range": "B2:C3"}),
        json!({"sheet": "2", "range": "B2:C3"}),
        json!({"range": "'South'!B2:C3"}),
    ] {
        let tables = read_with(arguments).unwrap();
        assert_eq!((tables.len(), &tables[0].rows[..]), (1, &[row!["South", 410].to_vec()][..]));
    }
    assert_eq!(read_with(json!({"sheet": "", "range": " "})).unwrap().len(), 2);
    assert!(
        read_with(json!({"sheet": "East"}))
            .unwrap_err()
            .contains("set `sheet` to one of \"North\", \"South\"")
    );
    assert!(read_with(json!({"range": "X9:Y9"})).unwrap_err().contains("`range` holds no cells"));
    assert!(read_with(json!({"range": "people"})).unwrap_err().contains("write it like"));
    assert_eq!(read_outline(&save_two_sheets()).unwrap(), "North, South");
}

#[test]
fn header_rows_repairs_a_wrong_guess() {
    let text = "Rates\nSize,10,50\nSmall,3,4\nLarge,5,6\n";
    assert!(read("a.csv", text).0.contains("read again with header_rows=1"));
    for (count, expected) in [
        (0, ["column_1", "column_2", "column_3"]),
        (1, ["Size", "10", "50"]),
        (2, ["Size Small", "10 3", "50 4"]),
    ] {
        let table = &call(json!({"path": "a.csv", "header_rows": count}), text).unwrap().1[0];
        assert_eq!((list_names(table), table.rows.len()), (expected.to_vec(), 3 - count));
    }
}

#[test]
fn encoding_repairs_a_wrong_guess() {
    let bytes: Vec<u8> = "a,b\nx,1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(read_error("a.csv", &bytes).contains("encoding=\"utf-16le\""));
    assert_eq!(
        call(json!({"path": "a.csv", "encoding": "utf-16le"}), &bytes).unwrap().1[0].rows,
        [row!["x", 1]]
    );
    assert!(
        call(json!({"path": "a.csv", "encoding": "klingon"}), &bytes).unwrap_err().contains("is unknown")
    );
}

#[test]
fn an_argument_for_another_format_is_reported() {
    assert!(
        call(json!({"path": "a.csv", "pages": "2"}), "a,b\nx,1\n")
            .unwrap()
            .0
            .contains("`pages` does not apply")
    );
}

fn combine(files: &[(&str, &str)]) -> Result<(String, Vec<KeptTable>), String> {
    let paths: Vec<_> = files.iter().map(|(path, _)| *path).collect();
    let load = |path: &str| Ok(files.iter().find(|(known, _)| *known == path).unwrap().1.into());
    collect_result(read_combined("*.csv", &paths, load, &ReadArguments::default()))
}

#[test]
fn files_are_combined_by_column_name() {
    let files = [
        ("a.csv", "town,n\nAlder,1\n"),
        ("b.csv", "n;Town;area\n2,5;Birch;7\n"),
        ("c.csv", "key,value\nx,y\n"),
    ];
    let (text, tables) = combine(&files).unwrap();
    assert_eq!(list_names(&tables[0]), ["file", "town", "n", "area"]);
    assert_eq!(tables[0].rows, [row!["a.csv", "Alder", 1, MISSING], row!["b.csv", "Birch", 2.5, 7]]);
    assert_eq!(tables[1].rows, [row!["c.csv", "x", "y"]]);
    assert!(text.contains("b.csv: Its columns differ"), "{text}");
}

#[test]
fn combined_files_keep_their_different_units_and_captions() {
    let files =
        [("a.csv", "In tonnes\ntown,n,price\nAlder,1,$5\n"), ("b.csv", "In kg\ntown,n,price\nBirch,2,€6\n")];
    let table = &combine(&files).unwrap().1[0];
    assert_eq!(list_cells(table, "caption"), ["In tonnes", "In kg"]);
    assert_eq!(
        table.columns[4..].iter().map(|column| column.unit.as_deref()).collect::<Vec<_>>(),
        [Some("$"), Some("€")]
    );
}

#[test]
fn one_unreadable_file_fails_the_combination() {
    let error = combine(&[("a.csv", "town,n\nAlder,1\n"), ("b.csv", "town,n\n\"Birch,2\n")]).unwrap_err();
    assert!(error.contains("cannot read b.csv, one of the files that match *.csv"), "{error}");
}
