use alala_sdk::OriginKind;
use rust_xlsxwriter::{Format, Formula, Workbook};

use super::*;

fn read_tables(text: &str) -> Vec<KeptTable> {
    call(json!({"path": "a.csv"}), text).unwrap().1
}

fn save_as_workbook(rows: &[Vec<String>]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn stacked_and_adjacent_tables_are_separated_in_every_format() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..150 {
        let is_stacked = random.bool();
        let (mut rows, mut expected): (Vec<Vec<String>>, Vec<Vec<Vec<Cell>>>) = Default::default();
        let (mut top, mut left) = (random.usize(..3), 0);
        for table_index in 0..random.usize(2..4) {
            let (row_count, value_count) = (random.usize(2..6), random.usize(2..5));
            let has_years = random.bool();
            let name_column = |index: usize| {
                if has_years { (2015 + index).to_string() } else { format!("Measure {table_index}{index}") }
            };
            let mut lines = vec![
                vec![format!("Survey {table_index} results")],
                ["Area".into()].into_iter().chain((0..value_count).map(name_column)).collect(),
            ];
            let mut values = Vec::new();
            for label in ["Alder", "Birch", "Cedar", "Dale", "Elm"].into_iter().take(row_count) {
                let numbers: Vec<_> = (0..value_count).map(|_| random.i64(300_000..500_000)).collect();
                lines.push([label.into()].into_iter().chain(numbers.iter().map(i64::to_string)).collect());
                values.push([label.into()].into_iter().chain(numbers.into_iter().map(Cell::from)).collect());
            }
            lines.extend(random.bool().then(|| vec!["Source: the survey".into()]));
            rows.resize(rows.len().max(top + lines.len()), Vec::new());
            for (row, line) in rows[top..].iter_mut().zip(&lines) {
                row.resize(left, String::new());
                row.extend(line.clone());
            }
            if is_stacked {
                top += lines.len() + random.usize(1..3)
            } else {
                left += value_count + random.usize(2..4)
            }
            expected.push(values);
        }
        let width = rows.iter().map(Vec::len).max().unwrap();
        let csv: String =
            rows.iter().map(|row| row.join(",") + &",".repeat(width - row.len().max(1)) + "\n").collect();
        for (path, bytes) in [("a.csv", csv.clone().into_bytes()), ("a.xlsx", save_as_workbook(&rows))] {
            let tables =
                call(json!({"path": path}), bytes).unwrap_or_else(|error| panic!("{error}\n{csv}")).1;
            assert_eq!(
                tables.iter().map(|table| table.rows.clone()).collect::<Vec<_>>(),
                expected,
                "{path}\n{csv}"
            );
            assert_eq!(tables[1].caption.as_deref(), Some("Survey 1 results"), "{path}\n{csv}");
        }
    }
}

#[test]
fn an_empty_column_or_a_repeated_header_does_not_split_a_table() {
    assert_eq!(read_tables("area,men,,women\nAlder,11,,25\nBirch,37,,41\n").len(), 1);
    assert_eq!(read_tables("area,men,,status,women\nAlder,11,,final,25\nBirch,37,,final,41\n").len(), 1);
    let tables = read_tables("area,men\nAlder,11\n\narea,men\nBirch,37\n");
    assert_eq!(tables.iter().map(|table| table.rows.len()).collect::<Vec<_>>(), [2]);
}

#[test]
fn sections_and_indents_become_parents() {
    let table = read_csv(
        "group,rate\nSex:,\n  Men,4.5\n  Women,5.5\nAge:,\n  Adults,6.5\n    Retired,1.5\nOverall,5.1\n",
    );
    assert_eq!(list_cells(&table, "section"), ["Sex", "Sex", "Age", "Age > Adults", "-"]);
    assert_eq!(list_cells(&table, "row_type"), ["-", "-", "parent", "-", "-"]);
}

#[test]
fn a_row_with_missing_values_is_not_a_section() {
    for text in [
        "area,a,b\nAlder,,\nBirch,1,2\nCedar,3,4\nDale,,\nElm,5,6\nFir,7,8\n",
        "area,a\nAlder,\nBirch,3\nCedar,\nDale,4\n",
    ] {
        let table = read_csv(text);
        assert_eq!((table.rows.len(), &*table.columns[0].name), (text.lines().count() - 1, "area"), "{text}");
    }
}

#[test]
fn a_unit_row_in_the_body_names_only_the_rows_under_it() {
    let table = read_csv(
        ",2023,2024\n,number,\nMen,410,420\nWomen,430,450\n,percent,\nMen,48.8,48.3\nWomen,51.2,51.7\n",
    );
    assert_eq!(list_names(&table), ["section", "column_1", "2023", "2024"]);
    assert_eq!(list_cells(&table, "section"), ["number", "number", "percent", "percent"]);
}

#[test]
fn labels_in_a_staircase_or_written_once_reach_each_row() {
    let outline = read_csv(",,2024\nLand,,900\n,Crops,610\n,Grass,250\n");
    assert_eq!(list_cells(&outline, "section"), ["-", "Land", "Land"]);
    let groups = read_csv("crop,size,farms\nWheat,Small,11\n,Large,25\nOats,Small,7\n,Large,3\n");
    assert_eq!(list_cells(&groups, "crop"), ["Wheat", "Wheat", "Oats", "Oats"]);
    let optional = read_csv("title,name,age\nDr,Ada,41\n,Cy,25\n,Flo,37\n");
    assert_eq!(list_cells(&optional, "title"), ["Dr", "-", "-"]);
}

#[test]
fn totals_are_found_by_arithmetic_but_not_by_coincidence() {
    let table =
        read_csv("area,2023,2024\nAlder,4173,4210\nBirch,1259,1302\nCedar,877,901\nCountry,6309,6413\n");
    assert_eq!(list_cells(&table, "row_type"), ["-", "-", "-", "total"]);
    assert_eq!(
        list_cells(&read_csv("rank,area,n\n1,Alder,7\n2,Birch,5\n,Total,13\n"), "row_type"),
        ["-", "-", "total"]
    );
    for text in [
        "area,n\nAlder,100\nBirch,200\nCedar,300\n",
        "indicator,n\nBirths,52\nTotal fertility rate,2\nDeaths,41\n",
        "area,indicator,n\nAlder,\"Population, total\",52\nBirch,\"Population, total\",41\n",
    ] {
        assert!(!list_names(&read_csv(text)).contains(&"row_type"), "{text}");
    }
    let columns =
        read_csv("area,men,women,everyone\na,4173,4210,8383\nb,1259,1302,2561\nc,877,901,1778\n").columns;
    assert_eq!(columns.iter().map(|column| column.is_total).collect::<Vec<_>>(), [false, false, false, true]);
}

#[test]
fn a_formula_marks_a_total_and_each_cell_keeps_its_origin() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Farms").unwrap();
    sheet.write(2, 1, "area").unwrap().merge_range(2, 2, 2, 3, "2024", &Format::new()).unwrap();
    sheet.write_row(3, 2, ["Dairy", "Beef"]).unwrap().write_column(4, 1, ["Alder", "Birch", "Both"]).unwrap();
    sheet.write_row_matrix(4, 2, [[1, 2], [3, 4]]).unwrap();
    sheet
        .write_row(6, 2, [Formula::new("SUM(C5:C6)").set_result("4"), Formula::new("D5+D6").set_result("6")])
        .unwrap();
    let table = read("a.xlsx", workbook.save_to_buffer().unwrap()).1;
    assert_eq!(list_cells(&table, "row_type"), ["-", "-", "total"]);
    assert_eq!(
        (&table.columns[2].header_path[..], table.columns[2].source_column.as_deref()),
        (&["2024".to_owned(), "Beef".to_owned()][..], Some("D"))
    );
    let origin = table.origin.unwrap();
    assert_eq!((origin.get_source_number(2), origin.kind), (Some(6), OriginKind::Sheet("Farms".into())));
}

#[test]
fn no_arrangement_of_cells_loses_a_number() {
    let mut random = fastrand::Rng::with_seed(10);
    let words =
        ["", "", "", "Total", "Alder", "  Birch", "percent", "2020", "2021", "Source: us", "x", "$", "Men:"];
    for _ in 0..3000 {
        let (width, mut numbers) = (random.usize(2..6), Vec::new());
        let mut make_cell = |random: &mut fastrand::Rng| match random.u8(..3) {
            0 => {
                numbers.push(random.u32(100_000..1_000_000).to_string());
                numbers[numbers.len() - 1].clone()
            }
            _ => random.choice(words).unwrap().to_owned(),
        };
        let row_count = random.usize(1..9);
        let rows: Vec<_> = (0..row_count)
            .map(|_| (0..width).map(|_| make_cell(&mut random)).collect::<Vec<_>>().join(","))
            .collect();
        let text = rows.join("\n");
        match call(json!({"path": "a.csv"}), &text) {
            Ok(result) => {
                let everything = format!("{result:?}");
                assert!(numbers.iter().all(|number| everything.contains(number)), "{text}\n{everything}");
            }
            Err(error) => assert!(error.contains("no rows"), "{text}\n{error}"),
        }
    }
}

#[test]
fn a_total_label_needs_a_total_value() {
    for (rows, expected) in [
        ("Fuel,20\nTolls,5\nTotal for Auto,25\nInk,30\nPaper,7\nTotal Office,37", "- - total - - total"),
        ("Fuel,-20\nTolls,5\n*,-15\nInk,30\nPaper,7\n,37", "- - total - - total"),
        ("Colgate Total,120\nCrest,80\nTotal Cereal,45\nOats,50\nTotal,295", "- - - - total"),
        ("Young,8100\nOld,8200\nof which over 75,2700", "- parent -"),
        ("Services,14\n  Plants,23\nTotal Services,37", "- - total"),
    ] {
        assert_eq!(
            list_cells(&read_csv(&format!("item,amount\n{rows}\n")), "row_type").join(" "),
            expected,
            "{rows}"
        );
    }
    let ledger = read_csv(
        "day,payee,amount\n2024-03-01,TOTAL,-61\n2024-03-02,Total Fitness,-30\n2024-03-03,Pay,2500\n",
    );
    assert_eq!(list_names(&ledger), ["day", "payee", "amount"]);
}

#[test]
fn unmarked_subtotals_are_reported_when_the_rows_exceed_their_total() {
    let rows = "item,sales\nEast,600\nApples,400\nPears,200\nWest,450\nApples,150\nPears,300\n";
    assert!(
        read("a.csv", format!("{rows}Grand Total,1050\n"))
            .0
            .contains("add up to 2100 in column \"sales\", but its total is 1050")
    );
    assert!(!read("a.csv", format!("{rows}Grand Total,2100\n")).0.contains("add up to"));
}

#[test]
fn a_row_without_values_continues_only_a_long_label() {
    let read_last_rows = |label: &str| {
        let csv = format!("Station,Rain\nOslo,7\nBergen,20\nMolde,4\n{label},9\ndry,\n");
        read("a.csv", csv).1.rows.split_off(3)
    };
    assert_eq!(read_last_rows("San Remo"), [row!["San Remo", 9], row!["dry", None::<i64>]]);
    assert_eq!(read_last_rows("Stations that were"), [row!["Stations that were dry", 9]]);
}

#[test]
fn a_row_that_counts_up_is_data_above_a_column_of_figures() {
    assert_eq!(read("a.csv", "a,b,c\n1,2,3\nnone,5,6\n7,8,9\n").1.rows.len(), 3);
    assert_eq!(read("a.csv", "a,b,c\n1,2,3\nPeru,5,6\nChad,8,9\n").1.rows.len(), 2);
}

#[test]
fn a_row_named_by_one_letter_is_not_an_unlabelled_total() {
    assert_eq!(read("a.csv", "grade,n\na,1\nb,2\nc,3\n").1.rows, [row!["a", 1], row!["b", 2], row!["c", 3]]);
}
