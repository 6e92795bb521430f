use super::*;

#[test]
fn any_way_of_saving_a_table_gives_the_same_rows() {
    let mut random = fastrand::Rng::with_seed(4);
    let places = ["Zürich", "Paris, TX", "NA", "a;b|c", "the \"Big\" one", "two\nlines", "007"];
    for _ in 0..3000 {
        let delimiter = random.choice([",", ";", "\t", "|"]).unwrap();
        let (mark, groupers) = random.choice([(".", ["", ",", "'"]), (",", ["", ".", "\u{a0}"])]).unwrap();
        let grouper = random.choice(groupers).unwrap();
        let [pad, trail] = [" ", delimiter].map(|extra| if random.bool() { extra } else { "" });
        let quote_all = random.bool();
        let line = |cells: &[&str]| {
            let cells = cells.iter().map(|cell| {
                let is_quoted = quote_all || cell.contains(delimiter) || cell.contains(['"', '\n']);
                let cell =
                    if is_quoted { format!("\"{}\"", cell.replace('"', "\"\"")) } else { (*cell).into() };
                format!("{pad}{cell}{pad}")
            });
            cells.collect::<Vec<_>>().join(delimiter) + trail + "\n"
        };

        let mut text = match random.u8(..5) {
            0 => format!("sep={delimiter}\n"),
            1 => "Sales, by place\n\n".into(),
            2 => line(&["Sales", "", ""]) + &line(&["", "", ""]),
            3 => "Sales\n".into(),
            _ => String::new(),
        };
        text += &line(&["place", "day", "sales"]);
        let mut expected = Vec::new();
        for index in 0..random.usize(2..8) {
            let place = if index == 0 { "Zürich" } else { random.choice(places).unwrap() };
            let (thousands, cents) =
                (random.i32(1..999) * random.choice([1, -1]).unwrap(), random.u32(..100_000));
            let sales = format!("{thousands}{grouper}{:03}{mark}{:02}", cents / 100, cents % 100);
            let value: f64 = format!("{thousands}{:03}.{:02}", cents / 100, cents % 100).parse().unwrap();
            let is_known = index == 0 || random.u8(..4) > 0;
            text += &line(&[place, "2024-01-31", if is_known { &sales } else { "" }]);
            text += if random.u8(..8) == 0 { "\n" } else { "" };
            expected.push(row![place, "2024-01-31", is_known.then_some(value)]);
        }
        text += random.choice(["", "\nMade by us\n", "Source: our shops\n"]).unwrap();
        let text = text.replace('\n', random.choice(["\n", "\r\n", "\r"]).unwrap());
        let bytes: Vec<u8> = match random.u8(..5) {
            0 => format!("\u{feff}{text}").into(),
            1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            3 => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            _ => text.clone().into(),
        };

        let (_, tables) =
            call(json!({"path": "a.csv"}), bytes).unwrap_or_else(|error| panic!("{error}: {text:?}"));
        let columns = [Column::text("place"), Column::date("day"), Column::number("sales")];
        assert_eq!(tables[0].columns, columns, "{text:?}");
        assert_eq!(tables[0].rows, expected, "{text:?}");
    }
}

#[test]
fn any_text_gives_a_table_or_a_message() {
    let mut random = fastrand::Rng::with_seed(5);
    let pieces =
        [",", ";", "\"", "\n", "\r", " ", "1", "0", ".", "é", "−", "%", "(", ")", "e", "\\", "*", "sep="];
    let mut tables = 0;
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..30)).map(|_| random.choice(pieces).unwrap()).collect();
        match call(json!({"path": "a.csv"}), &text) {
            Ok(_) => tables += 1,
            Err(error) => {
                assert!(error.starts_with("cannot read a.csv") && !error.contains("`rows`"), "{error}")
            }
        }
    }
    assert!(tables > 5000);
}

#[test]
fn numbers_are_read_as_written() {
    let cells = ["−3.5", "+2", "(1,200.25)", "1,23,456", "1.5e3", ".5", "0.30000000000000004", "NA", ".."];
    assert_eq!(
        read_column(&cells).1,
        row![-3.5, 2, -1200.25, 123_456, 1500.0, 0.5, 0.1 + 0.2, MISSING, MISSING]
    );
    assert_eq!(read_column(&["1 234", "-9223372036854775808"]).1, row![1234, i64::MIN]);
    assert_eq!(read_column(&["4,5 %", "0"]), (Column::number("value").unit("%"), row![4.5, 0].into()));
    assert_eq!(
        read_column(&["-$5", "$-6", "7"]),
        (Column::integer("value").unit("$"), row![-5, -6, 7].into())
    );
}

#[test]
fn dates_are_put_in_iso_order_where_the_column_settles_it() {
    for cells in [
        ["01/03/2024", "31/01/2024 9:05"],
        ["3/1/2024", "1/31/2024 09:05"],
        ["1.3.2024", "2024-01-31T09:05"],
        ["2024/03/01", "2024/1/31 9:05"],
        ["1-Mar-2024", "January 31, 2024 9:05"],
    ] {
        let expected = row!["2024-03-01", "2024-01-31T09:05", MISSING].into();
        assert_eq!(read_column(&[cells[0], cells[1], "n/a"]), (Column::date("value"), expected));
    }
    for other in ["02/03/2024", "31/02/2024", "31/01/45", "2024.1.2", "30 1 2024", "1 Ma 2024", "1/13/2024/5"]
    {
        assert_eq!(
            read_column(&["01/03/2024", other]),
            (Column::text("value"), row!["01/03/2024", other].into())
        );
    }
    assert_eq!(read_column(&["13/01/2024", "01/13/2024"]).0, Column::text("value"));
    assert!(
        read("a.csv", "a,b\nx,01/03/2024\n").0.contains("on line 2 could have the day or the month first")
    );
    assert!(read("a.csv", "a,b\nx,13/03/2024\n").0.contains("\"13/03/2024\" on line 2 is 2024-03-13"));
}

#[test]
fn times_are_read_on_either_clock() {
    for (cell, iso) in [
        ("3/31/2024 2:05 PM", "2024-03-31T14:05"),
        ("12/30/2024 1:05 AM", "2024-12-30T01:05"),
        ("3/31/2024 12:05am", "2024-03-31T00:05"),
        ("September 30, 2024, 12:05:30\u{202f}PM", "2024-09-30T12:05:30"),
        ("03.04.2024 23:59", "2024-04-03T23:59"),
    ] {
        assert_eq!(read_column(&[cell]), (Column::date("value"), row![iso].into()));
    }
    for time in ["29:05", "24:05", "13:05 PM", "0:05 AM", "2:60", "+2:05", "2:05 EST"] {
        assert_eq!(read_column(&[&format!("31/03/2024 {time}")]).0, Column::text("value"), "{time}");
    }
}

#[test]
fn a_text_column_of_mostly_written_dates_gets_a_note() {
    let said = |cells: &[&str]| read("a.csv", format!("a,d\nx,{}\n", cells.join("\nx,"))).0;
    for stray in ["Soon", "31/12/9999", "31/03/2024 29:05", "31/03/45"] {
        for (cells, line) in
            [([stray, "30 Mar 2024", "31.03.2024"], 2), (["30/03/2024", "31/03/2024", stray], 4)]
        {
            let note = format!("do not sort or compare as dates: {stray:?} on line {line}");
            assert!(said(&cells).contains(&note), "{cells:?}");
        }
    }
    assert!(!said(&["31/03/2024", "soon", "later"]).contains("dates"));
    assert!(!said(&["1.2.3", "1/2", "a/b/c"]).contains("dates"));
}

#[test]
fn codes_and_mixtures_stay_text() {
    let others = ["007", "12345678901234567890", "12E3", "+4930123456", "1.2.3", "1,5", "1.0e999", "85123A"];
    for other in others {
        assert_eq!(read_column(&["$1.5", other]), (Column::text("value"), row!["$1.5", other].into()));
    }
    assert_eq!(read_column(&["NA", "DE"]).1, row!["NA", "DE"]);
    assert!(read("a.csv", "a,b\nx,1\ny,A5\n").0.contains("\"A5\" on line 3"));
    assert!(read("a.csv", "a,b\nx,#DIV/0!\ny,1\n").0.contains("\"#DIV/0!\" on line 2"));
    assert_eq!(read("a.csv", "a,b\nx,one\ny,two\n").0, "a.csv: 2 rows.");
}

#[test]
fn an_ambiguous_mark_is_named_unless_something_settles_it() {
    let text = "a;b\nx;7\ny;1,234\n";
    assert!(read_error("a.csv", text).contains("\"1,234\" on line 3 (column \"b\") is ambiguous"));
    for (decimal, value) in [("point", Cell::Integer(1234)), ("comma", Cell::Number(1.234))] {
        assert_eq!(call(json!({"path": "a.csv", "decimal": decimal}), text).unwrap().1[0].rows[1][1], value);
    }
    assert_eq!(read_csv("a;b\n0,5;1.234\n").rows, [row![0.5, 1234]]);
}

#[test]
fn a_comma_separated_file_with_an_english_header_has_decimal_points() {
    for text in ["Jahr,Wert\nx,\"1,200\"\n", "a\tb\nx\t1.200\n", "b\n1.200\n", "a,b\nx,1.200\ny,7\n"] {
        let message = read_error("a.csv", text);
        assert!(message.contains("if it means 1200") && message.contains("if it means 1.200"), "{message}");
    }
    assert_eq!(read_csv("a,b\nx,\"1,200\"\ny,\"1,200,000\"\n").rows[0], row!["x", 1200]);
    let (text, table) = read("a.csv", "state,jobs\nx,\"1,299\"\n");
    assert!(text.contains("was read as 1299, since the header is English"), "{text}");
    assert_eq!(table.rows, [row!["x", 1299]]);
    assert_eq!(read_csv("a,b\nx,1.125\ny,7\n").rows[0], row!["x", 1.125]);
    let (text, table) = read("a.csv", "a,b\nx,1.200\ny,7.000\n");
    assert!(text.contains("\"1.200\" on line 2 (column \"b\") was read as 1.200"), "{text}");
    assert_eq!(table.rows[0], row!["x", 1.2]);
}

#[test]
fn commas_group_digits_beside_small_whole_numbers() {
    let (text, table) = read("a.csv", "ville,b,c\nx,\"1,370\",\"2,222\"\ny,7,\"1,846\"\n");
    assert!(text.contains("\"1,370\" on line 2 (column \"b\") was read as 1370"), "{text}");
    assert_eq!(table.rows, [row!["x", 1370, 2222], row!["y", 7, 1846]]);
    // Each of these is how a spreadsheet with decimal commas could write fractions.
    for cells in [["1,375", "7", "8"], ["1,370", "7,000", "0"], ["1,370", "7", "1500"]] {
        let rows: String = cells.iter().map(|cell| format!("x,\"{cell}\"\n")).collect();
        assert!(read_error("a.csv", format!("ville,b\n{rows}")).contains("ambiguous"), "{cells:?}");
    }
}

#[test]
fn broken_rows_are_named() {
    assert!(read_error("a.csv", "a,b\nx,1\nParis, TX,2\ny,3\n").contains("line 3 has 3 cells"));
    assert!(read_error("a.csv", "a,b\nParis, TX,2\ny,3\n").contains("line 2 has 3 cells"));
    assert!(read_error("a.csv", "a,b\nx,1\n\"y,2\nz,3\n").contains("quote on line 3"));
    assert!(read_error("a.csv", "a,b\n\"x,1\n\"y\",2\n").contains("quote on line 2"));
    assert_eq!(
        read_csv("a,b\n\"Big\" Jim,5\"\ny\nz,\n").rows,
        [row!["\"Big\" Jim", "5\""], row!["y", MISSING], row!["z", MISSING]]
    );
}

#[test]
fn too_many_columns_are_refused() {
    let wide = |columns| (0..columns).map(|n| format!("c{n},")).collect::<String>();
    assert_eq!(read_csv(&wide(2000)).columns.len(), 2000);
    assert!(read_error("a.csv", wide(2001)).contains("over 2000 columns"));
}

#[test]
fn titles_and_footers_become_the_caption_and_notes() {
    let (text, table) =
        read("a.csv", "Rates, 2024\na,b,c\nx,1,2\nTotal,1,2\n\n* Rounded\nSource: us, them\n");
    assert_eq!((list_names(&table), table.rows.len()), (vec!["a", "b", "c", "row_type"], 2));
    for part in ["Rates, 2024", "* Rounded", "Source: us, them", "Totals: \"Total\" (line 4)"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn headers_may_be_odd_or_absent() {
    assert_eq!(list_names(&read_csv(",a,a,\n0,x,y,\n")), ["column_1", "a", "a_2"]);
    assert_eq!(list_names(&read_csv("place,2023,2024\nx,1,2\n")), ["place", "2023", "2024"]);
    assert_eq!(list_names(&read_csv("a,b\n")), ["a", "b"]);
    assert_eq!(read_csv("x,2023,1.5\ny,2024,2\n").rows, [row!["x", 2023, 1.5], row!["y", 2024, 2]]);
    assert_eq!(read_csv("price\n1,5\n2,25\n").rows, [row![1.5], row![2.25]]);
    assert_eq!(read_csv("name\nAda\nKing, B\nCy\n").rows, [row!["Ada"], row!["King, B"], row!["Cy"]]);
}

#[test]
fn eurostat_flags_get_a_column() {
    let table = read("a.tsv", "unit,geo\\TIME_PERIOD\t2020 \nN,AA\t12 p\nN,BB\t: c\nN,CC\t3 \n").1;
    assert_eq!(table.rows, [row!["N,AA", 12, "p"], row!["N,BB", MISSING, "c"], row!["N,CC", 3, MISSING]]);
}

#[test]
fn a_search_keeps_rows_and_says_so() {
    let search =
        |words| call(json!({"path": "a.csv", "search": words}), "land,people\nÅland,3\nPeru,34\n").unwrap();
    let (text, tables) = search("åland people");
    assert!(text.contains("kept 1 of 2 rows") && tables[0].incomplete.is_some());
    assert_eq!(tables[0].rows, [row!["Åland", 3]]);
    for everything in ["", "*", "people"] {
        let table = &search(everything).1[0];
        assert_eq!((table.rows.len(), &table.incomplete), (2, &None));
    }
}

#[test]
fn backslash_escapes_read_like_doubled_quotes() {
    let expected = [row!["the \"Big\", old one", 1], row!["5\"", 2], row!["a,b", 3]];
    assert_eq!(read_csv("name,n\n\"the \\\"Big\\\", old one\",1\n\"5\\\"\",2\na\\,b,3\n").rows, expected);
    assert_eq!(read_csv("path,n\n\"C:\\\",1\nD:\\data,2\n").rows, [row!["C:\\", 1], row!["D:\\data", 2]]);
}

#[test]
fn stray_quotes_that_join_rows_get_a_warning() {
    let (text, table) = read("a.csv", "title,views\n\"Heroes,10\nPlain,12\nThe 7\",5\n");
    assert!(text.contains("line 2 spans lines that look like rows") && table.rows.len() == 1, "{text}");
    assert!(!read("a.csv", "title,views\n\"two\nlines\",10\n").0.contains("spans lines"));
}

#[test]
fn spaces_delimit_only_regular_rows_with_a_numeric_column() {
    assert_eq!(read_csv("x  y\nAlder   1.5\nBirch  22.5\n").rows, [row!["Alder", 1.5], row!["Birch", 22.5]]);
    assert_eq!(read_csv("full name\nAda King\nCy Young\n").rows, [row!["Ada King"], row!["Cy Young"]]);
}
