use rust_xlsxwriter::{Format, Worksheet};

use super::xlsx::save_sheet;
use super::*;

fn format_numbers<'a>(cases: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<String> {
    let mut sheet = Worksheet::new();
    for (row, (code, number)) in (0..).zip(cases) {
        sheet.write_with_format(row, 0, number, &Format::new().set_num_format(code)).unwrap();
    }
    describe_cells(&read_first_sheet(&save_sheet(sheet)).unwrap())
}

#[test]
fn formats_keep_their_meaning() {
    let accounting = r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)"#;
    let conditional = r#"[>=1000000]0.0,,"M";[>=1000]0.0,"K";0"#;
    let cases = [
        ("0.0%", 0.07, "Number(7.0) %"),
        (r#"0.0"%""#, 4.2, "Number(4.2) %"),
        ("0.0_%", 4.2, "Number(4.2)"),
        (r#"0%;-0%;"-""#, 0.0, "Number(0.0) %"),
        ("#,##0.0,,", 412_540_000.0, "Number(412.54) million"),
        (r#"$0.0,,"M""#, 2e6, "Number(2.0) million $"),
        ("#,##0, [$€-407]", 5500.0, "Number(5.5) thousand €"),
        (r#"£0.0"bn""#, 1.5, "Number(1.5) billion £"),
        (r#"0.0,"km""#, 1500.0, "Number(1.5) km"),
        (r#"0 "m""#, 3.0, "Number(3.0) m"),
        ("[$USD] 0", 3.0, "Number(3.0) USD"),
        (accounting, -3.0, "Number(-3.0) $"),
        (accounting, 0.0, "Number(0.0) $"),
        (conditional, 2500.0, "Number(2.5) thousand"),
        (conditional, 25.0, "Number(25.0)"),
        (r#"0" up";0" down""#, -2.0, "Number(-2.0) down"),
        (r#"0"*""#, 3.0, "Number(3.0) ^*"),
        (r#"0 "(p)""#, 3.0, "Number(3.0) ^(p)"),
        ("0.00E+00", 1500.0, "Number(1500.0)"),
        ("00000", 501.0, r#"Code("00501")"#),
        ("00000-0000", 5_011_234.0, r#"Code("00501-1234")"#),
        ("mmm-yy", 45_351.0, r#"Date("2024-02-29")"#),
        ("dd.mm.yyyy", 59.0, r#"Date("1900-02-28")"#),
        ("yyyy-mm-dd hh:mm:ss.000", 45_351.5 + 0.35 / 86_400.0, r#"Date("2024-02-29T12:00:00.350")"#),
        ("h:mm AM/PM", 845.0 / 1440.0, r#"Text("14:05:00")"#),
        ("[h]:mm", 1.5, "Number(129600.0) seconds"),
        ("mm:ss.00", 59.62 / 86_400.0, "Number(59.62) seconds"),
    ];
    let expected: Vec<_> = (1..).zip(cases).map(|(row, (.., cell))| format!("A{row} {cell}")).collect();
    assert_eq!(format_numbers(cases.map(|(code, number, _)| (code, number))), expected);
}

#[test]
fn no_format_loses_a_cell() {
    let mut random = fastrand::Rng::with_seed(3);
    let alphabet: Vec<_> = r#"00##?,,.%;"\[]_*$€<=()-/ Eymdhsk@"#.chars().collect();
    let codes: Vec<String> = (0..2000)
        .map(|_| (0..random.usize(1..12)).filter_map(|_| random.choice(&alphabet)).collect())
        .collect();
    let numbers = [0.0, -1.5, 45_351.0, 1e200].into_iter().cycle();
    assert_eq!(format_numbers(codes.iter().map(String::as_str).zip(numbers)).len(), codes.len());
}
