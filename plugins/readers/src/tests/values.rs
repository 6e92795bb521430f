use super::*;

#[test]
fn a_mark_gives_a_missing_value_or_a_flag() {
    let table =
        read_csv("area;rate\na;4.1*\nb;x\nc;<5\nd;3.8 p\ne;..\nf;7.5 (a)\ng;2.5²\nh;45 (12%)\ni;see note\n");
    assert_eq!(list_cells(&table, "rate"), ["4.1", "-", "-", "3.8", "-", "7.5", "2.5", "45", "-"]);
    assert_eq!(list_cells(&table, "rate flag"), ["*", "x", "<5", "p", "-", "(a)", "²", "(12%)", "see note"]);
}

#[test]
fn ten_with_a_superscript_is_not_read_as_ten() {
    assert_eq!(list_cells(&read_csv("a,b\nx,10³\ny,12³\n"), "b"), ["-", "12"]);
}

#[test]
fn identifiers_are_never_split_into_a_value_and_a_flag() {
    for (name, cell) in [("InvoiceNo", "12 e"), ("seat", "12A"), ("order", "C536379"), ("zip", "02134")] {
        let table = read_csv(&format!("who,{name}\na,10\nb,11\nc,14\nd,{cell}\n"));
        assert_eq!(table.columns[1], Column::text(name));
    }
    assert_eq!(list_cells(&read_csv("Section,n\n1.1,4\n1.10,7\n"), "Section"), ["1.1", "1.10"]);
    assert_eq!(list_cells(&read_csv("item,price\na,1.1\nb,1.10\n"), "price"), ["1.1", "1.1"]);
}

#[test]
fn a_scale_suffix_is_the_unit_or_multiplies_the_value() {
    assert_eq!(
        read_column(&["$2,089.5M", "$51M"]),
        (Column::number("value").unit("million $"), row![2089.5, 51].into())
    );
    assert_eq!(
        read_column(&["$2.3bn", "$51m", "$900"]),
        (Column::number("value").unit("$"), row![2.3e9, 51e6, 900].into())
    );
    assert_eq!(read_column(&["5 m", "12m"]).0, Column::integer("value").unit("m"));
}

#[test]
fn mixed_units_are_kept_for_each_value() {
    let shared = read_csv("line,2023,2024\nSales,510,540\nMargin,8%,9.5%\n");
    assert_eq!(list_cells(&shared, "unit"), ["-", "%"]);
    let own = read_csv("item,count,price\na,3,$5\nb,4,€7\n");
    assert_eq!(list_names(&own), ["item", "count", "price", "price unit"]);
    assert_eq!(list_cells(&own, "price unit"), ["$", "€"]);
}

#[test]
fn brackets_mean_minus_only_where_they_do() {
    let (text, table) = read("a.csv", "line,amount\nSales,900\nRefunds,(45)\nFees,(2)\n");
    assert_eq!(list_cells(&table, "amount"), ["900", "-45", "-2"]);
    assert!(text.contains("were read as negative"), "{text}");
    assert_eq!(list_cells(&read_csv("group,mean,s.e.\na,5.5,(0.3)\nb,6.5,(0.4)\n"), "s.e."), ["0.3", "0.4"]);
    assert_eq!(
        list_cells(&read_csv("crop,acres\na,41\nb,(2)\nc,9\n\n(2) Withheld.\n"), "acres"),
        ["41", "-", "9"]
    );
    let (text, table) =
        read("a.csv", "group,share\na,5.5\nb,(6.5)\n\nNote: figures in parentheses have few cases.\n");
    assert!(text.contains("may not mean minus") && table.columns[1] == Column::text("share"), "{text}");
}

#[test]
fn periods_and_short_years_become_iso_dates() {
    for (cell, expected) in [
        ("Q1 2024", "2024-Q1"),
        ("2024 Q3", "2024-Q3"),
        ("2024Q4", "2024-Q4"),
        ("2024M02", "2024-02"),
        ("January 2024", "2024-01"),
        ("Sep-99", "1999-09"),
        ("03/2024", "2024-03"),
        ("29-DEC-23", "2023-12-29"),
        ("31.01.24", "2024-01-31"),
    ] {
        assert_eq!(read_column(&[cell]), (Column::date("value"), row![expected].into()), "{cell}");
    }
    for cell in ["2010/11", "10-11-12", "Mar 15", "1.2.3"] {
        assert_eq!(read_column(&[cell]).0, Column::text("value"), "{cell}");
    }
    assert!(read("a.csv", "a,born\nx,29-DEC-45\n").0.contains("could be in either century"));
}

#[test]
fn durations_become_seconds_unless_they_could_be_times_of_day() {
    let seconds = Column::number("value").unit("seconds");
    assert_eq!(
        read_column(&["1:02.35", "1h 30m", "26:00:00", "PT2M5S"]),
        (seconds, row![62.35, 5400.0, 93_600.0, 125.0].into())
    );
    assert_eq!(list_cells(&read_csv("a,duration,start\nx,1:00:05,1:00:05\n"), "duration"), ["3605"]);
    assert_eq!(read_column(&["14:05:00", "12:34"]).0, Column::text("value"));
}

#[test]
fn any_written_number_reads_back() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..2000 {
        let (thousands, rest, is_negative) = (random.u32(1..1000), random.u32(..100_000), random.bool());
        let (separator, decimal) =
            random.choice([(",", "."), (".", ","), ("\u{202f}", ","), ("", ".")]).unwrap();
        let digits = format!("{thousands}{separator}{:03}{decimal}{:02}", rest / 100, rest % 100);
        let amount = random
            .choice([format!("${digits}"), format!("{digits} €"), format!("{digits}%"), digits])
            .unwrap();
        let negatives =
            [format!("-{amount}"), format!("−{amount}"), format!("{amount}-"), format!("'-{amount}")];
        let cell = if is_negative {
            random.choice(negatives).unwrap()
        } else {
            amount + random.choice(["", "*", " p", " [a]"]).unwrap()
        };
        let magnitude: f64 = format!("{thousands}{:03}.{:02}", rest / 100, rest % 100).parse().unwrap();
        assert_eq!(read_column(&[&cell]).1, row![if is_negative { -magnitude } else { magnitude }], "{cell}");
    }
}

#[test]
fn a_letter_is_a_scale_only_where_the_column_shows_it() {
    assert_eq!(read_column(&["12B", "3K"]).0, Column::text("value"));
    assert_eq!(read_column(&["12M", "1.5M"]).0, Column::number("value").unit("million"));
    assert_eq!(list_cells(&read_csv("share,price\na,465p\nb,£26.10\n"), "unit"), ["-", "£"]);
}

#[test]
fn days_and_fiscal_years_are_not_taken_for_months() {
    assert!(read("a.csv", "day,n\nMar-01,7\nMar-02,8\n").0.contains("could be a month or a day"));
    assert_eq!(read_column(&["Mar-24", "Apr-24"]).1, row!["2024-03", "2024-04"]);
    assert_eq!(read_column(&["2009-10", "2010-11"]).0, Column::text("value"));
    assert_eq!(read_column(&["2010-11", "2010-12"]).0, Column::date("value"));
}
