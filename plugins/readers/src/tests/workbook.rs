use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet, XlsxError};

use super::*;

fn save(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    sheets.into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
    workbook.save_to_buffer().unwrap()
}

fn shown(code: &str) -> Format {
    Format::new().set_num_format(code)
}

fn with_source(column: Column, letters: &str) -> Column {
    Column { source_column: Some(letters.into()), ..column }
}

#[test]
fn cells_keep_their_meaning() -> Result<(), XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.write_row(0, 0, ["day", "share", "rate", "zip", "ratio", "typed", "said"])?;
    for row in 1..3 {
        sheet.write_with_format(row, 0, &ExcelDateTime::from_ymd(2024, 2, 29)?, &shown("dd/mm/yy"))?;
        sheet.write_with_format(row, 1, 0.07, &shown("0.0%"))?;
        sheet.write_with_format(row, 2, 4.2, &shown("0.0\"%\""))?;
        sheet.write_with_format(row, 3, 501, &shown("00000"))?;
        sheet.write_row(row, 5, ["1.234", "\"Two\"\n\tlines"])?;
    }
    sheet.write(1, 4, 1.234)?.write(2, 4, Formula::new("1/0").set_result("#DIV/0!"))?;
    let bytes = save([sheet]);
    let (text, table) = read("a.xlsx", &bytes);
    assert_eq!(table.rows[0], row!["2024-02-29", 7, 4.2, "00501", 1.234, "1.234", "\"Two\" lines"]);
    assert_eq!(table.rows[1][4], MISSING);
    assert_eq!(
        table.columns[..2],
        [with_source(Column::date("day"), "A"), with_source(Column::integer("share").unit("%"), "B")]
    );
    assert!(
        text.contains("\"#DIV/0!\" on sheet row 3") && text.contains("(column \"typed\") is ambiguous"),
        "{text}"
    );
    let (_, tables) = call(json!({"path": "a.xlsx", "decimal": "comma"}), bytes).unwrap();
    assert_eq!(tables[0].rows[0][4..6], row![1.234, 1234]);
    Ok(())
}

#[test]
fn merged_titles_headers_and_labels_are_read_wherever_the_table_starts() -> Result<(), XlsxError> {
    let (mut random, plain) = (fastrand::Rng::with_seed(6), Format::new());
    for _ in 0..20 {
        let (mut sheet, top, left) = (Worksheet::new(), random.u32(..5), random.u16(..5));
        sheet.merge_range(top, left, top, left + 3, "People at work", &plain)?;
        let top = top + random.u32(1..3);
        sheet.merge_range(top, left, top + 1, left, "Land", &plain)?;
        sheet.merge_range(top, left + 1, top, left + 2, "2024", &plain)?;
        sheet.write_row(top + 1, left + 1, ["Men", "Women", "Rank"])?;
        sheet.merge_range(top + 2, left, top + 3, left, "Peru", &plain)?;
        sheet.write_row_matrix(top + 2, left + 1, [[1, 2, 3], [4, 5, 6]])?;
        sheet.merge_range(top + 4, left, top + 4, left + 3, "All figures are provisional", &plain)?;
        let (text, table) = read("a.xlsx", save([sheet]));
        assert_eq!(list_names(&table), ["Land", "2024 Men", "2024 Women", "Rank"]);
        assert_eq!(table.rows, [row!["Peru", 1, 2, 3], row!["Peru", 4, 5, 6]]);
        assert!(text.contains("People at work") && text.contains("provisional"), "{text}");
    }
    Ok(())
}

#[test]
fn merged_groups_name_the_columns_under_them() -> Result<(), XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.merge_range(0, 0, 0, 1, "Shop", &Format::new())?.merge_range(
        0,
        2,
        0,
        3,
        "Price",
        &Format::new(),
    )?;
    sheet.write_row_matrix(1, 0, [["town", "name", "low", "high"], ["Hilo", "Kai's", "1", "2"]])?;
    assert_eq!(
        list_names(&read("a.xlsx", save([sheet])).1),
        ["Shop town", "Shop name", "Price low", "Price high"]
    );
    Ok(())
}

#[test]
fn every_sheet_with_cells_is_a_table() -> Result<(), XlsxError> {
    let mut sheets = [(); 3].map(|()| Worksheet::new());
    sheets[0].set_name("Near")?.write_row_matrix(0, 0, [["a", "b"], ["x", "y"]])?;
    sheets[2].set_name("Far")?.set_hidden(true).write(0, 16_383, "n")?.write(1_048_575, 16_383, 1)?;
    let (text, tables) = call(json!({"path": "a.xlsx"}), save(sheets)).unwrap();
    assert!(text.starts_with("a.xlsx: Near: 1 row; Far: 1 row (a hidden sheet)."), "{text}");
    assert_eq!(tables.len(), 2);
    let empty = save([Worksheet::new()]);
    assert!(read_error("a.xlsx", &empty).contains("every sheet is empty"));
    assert!(read_error("a.xlsx", &empty[..empty.len() / 2]).contains("damaged"));
    Ok(())
}

#[test]
fn a_search_reaches_sheets_past_the_limit() -> Result<(), XlsxError> {
    let mut sheets: Vec<_> = (0..102).map(|_| Worksheet::new()).collect();
    for sheet in &mut sheets {
        sheet.write_column(0, 0, ["name", "Ada"])?;
    }
    let (text, tables) = call(json!({"path": "a.xlsx", "search": "sheet102"}), save(sheets)).unwrap();
    assert!(text.contains("Left out: 2 more sheets (Sheet100, Sheet101)"), "{text}");
    assert_eq!((tables.len(), &*tables[0].name, tables[0].rows.len()), (100, "Sheet102", 1));
    Ok(())
}
