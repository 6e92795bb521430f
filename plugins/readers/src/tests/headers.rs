use super::*;

#[test]
fn a_header_of_two_rows_is_joined_however_it_is_filled() {
    for header in [
        "Land,2023,,2024,\n,Men,Women,Men,Women",
        ",2023,,2024,\nLand,Men,Women,Men,Women",
        "Land,2023,2023,2024,2024\nLand,Men,Women,Men,Women",
        "Title,,,,\n\nLand,2023,2023,2024,2024\n,Men,Women,Men,Women",
    ] {
        let (text, table) = read("a.csv", format!("{header}\nPeru,1,2,3,4\nChad,5,6,7,8\n"));
        assert_eq!(
            list_names(&table),
            ["Land", "2023 Men", "2023 Women", "2024 Men", "2024 Women"],
            "{header}"
        );
        assert_eq!(table.rows, [row!["Peru", 1, 2, 3, 4], row!["Chad", 5, 6, 7, 8]]);
        assert!(text.contains("joined as the header"), "{text}");
    }
    let units = read("a.csv", "Land,Area,People\n,km2,millions\nPeru,1,2\n").1;
    assert_eq!(list_names(&units), ["Land", "Area km2", "People millions"]);
}

#[test]
fn a_row_of_dashes_under_the_header_is_no_data() {
    for rule in ["----,----,----", ",-,-"] {
        let table = read_csv(&format!("Land,a,b\n{rule}\nPeru,１２,2\n"));
        assert_eq!(
            (list_names(&table), &table.rows[..]),
            (vec!["Land", "a", "b"], &[row!["Peru", 12, 2].to_vec()][..])
        );
    }
}

#[test]
fn titles_and_odd_first_rows_are_not_joined() {
    for (text, rows) in [
        ("Updated,2024-01-31,\nLand,a,b\nPeru,1,2\nChad,3,4\n", 2),
        (",Sales,\nLand,a,b\nPeru,1,2\nChad,3,4\n", 2),
        ("Land,a,b\nPeru,secret,secret\nChad,3,4\n", 2),
        ("Land,a,b\n,NA,NA\nChad,3,4\n", 2),
        ("Land,a,b\n,1,2\nChad,3,4\n", 2),
    ] {
        let table = read("a.csv", text).1;
        assert_eq!((list_names(&table), table.rows.len()), (vec!["Land", "a", "b"], rows), "{text}");
    }
}

#[test]
fn a_centred_label_names_its_whole_group() {
    let table = read_csv(",,Men,,,Women,\nLand,2021,2022,2023,2021,2022,2023\nPeru,11,12,13,21,22,23\n");
    assert_eq!(
        list_names(&table)[1..],
        ["Men 2021", "Men 2022", "Men 2023", "Women 2021", "Women 2022", "Women 2023"]
    );
}

#[test]
fn keyed_rows_above_a_header_or_above_dates_are_no_data() {
    let rows = "Geography,Canada,\nItem,October 2023,November 2023\n,Persons (x 1000),\nJobs,20.5,20.6\n\nFootnotes:\n1,Some rows are left out.\n";
    let table = read_csv(rows);
    assert_eq!((list_names(&table)[0], table.rows.len()), ("Item", 1));
    let prices = read_csv("Price,Close,High\nTicker,AAPL,AAPL\nDate,,\n2024-01-02,184.5,187.3\n");
    assert_eq!(prices.rows, [row!["2024-01-02", 184.5, 187.3]]);
}
