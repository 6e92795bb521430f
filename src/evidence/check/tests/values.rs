//! Whether a value rounds to a figure. These sentences rarely name their cells; `claims` tests that.

use alala_types::Column;
use serde_json::json;

use crate::evidence::fixtures::Record;
use crate::evidence::still_holds;
use crate::record::{Cell, Figure, ReasonCode, Status};

const RATE: &str = "unemployment_aged_15_64";

/// Returns the status that the figure would have if its sentence named its cell and its operation.
fn get_value_status(figure: &Figure) -> Status {
    let is_unnamed = figure.reason_code == Some(ReasonCode::AmbiguousCell)
        || figure.status == Status::Unconfirmed
            && matches!(
                figure.reason_code,
                Some(ReasonCode::UnverifiedQuery | ReasonCode::WrongUnit | ReasonCode::NotAChange)
            );
    if is_unnamed || figure.status.is_checked() { Status::Matched } else { figure.status }
}

/// Each line is an answer, `=>`, and its figures with the first letters of their status: m, ? or x.
#[track_caller]
fn assert_figures(record: &mut Record, cases: &str) {
    let mut wrong = Vec::new();
    for (written, expected) in cases.lines().filter_map(|line| line.split_once("=>")) {
        let answer = record.assess(&written.trim().replace("RATE", RATE).replace("\\n", "\n"));
        let letter = |status| ["m", "c", "?", "x"][status as usize];
        let found: Vec<_> = answer
            .figures
            .iter()
            .map(|figure| format!("{} {}", figure.text, letter(get_value_status(figure))))
            .collect();
        if found.join("; ") != expected.trim() {
            wrong.push(format!("{} => {}", written.trim(), found.join("; ")));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[tokio::test]
async fn a_figure_matches_the_cell_that_rounds_to_it() {
    let cases = "
        3.1% [1:1:RATE] and 3.12 percent [1:1:Unemployment, aged 15-64] => 3.1% m; 3.12 m
        It was 3.2% [1:1:RATE], or 3.21% [1:1:RATE] or 31.2% [1:1:RATE] => 3.2% x; 3.21% x; 31.2% x
        83,092,962 [1:1:people], 83.1 million [1:1:people], 83.1M [1:1:people] => 83,092,962 m; 83.1 million m; 83.1M m
        83.1 billion [1:1:people] or 83,092,960 [1:1:people] or 83.1 [1:1:people] => 83.1 billion x; 83,092,960 x; 83.1 x
        about 83,000,000 [1:1:people], over 67 million [1:3:people], 8,30,92,962 [1:1:people] => 83,000,000 m; 67 million m; 8,30,92,962 m
        €3.47 trillion [2:1:value], 1,234 million EUR [2:2:value], €1.2bn [2:2:value] => €3.47 trillion m; 1,234 million m; €1.2bn m
        The output is 1,234 [2:2:value] euros => 1,234 x
        It fell by 3.2% [1:1:growth], which is −3.2% [1:1:growth], not +3.2% [1:1:growth] => 3.2% m; −3.2% m; +3.2% x
        Growth of -1.25% [1:2:growth] => -1.25% x
        A part of 4.2% [1:1:share] but growth of 700% [1:4:growth] => 4.2% m; 700% x
        The rate is 0% [1:4:RATE] => 0% x
        There were 1950 [1:4:people] people, not 1905 [1:4:people] => 1950 m; 1905 x
        It is 412 metres long and cost 1.25 million dollars [3:1:passage], not 421 [3:1] => 412 m; 1.25 million m; 421 x";
    assert_figures(&mut Record::new().await, cases);
}

#[tokio::test]
async fn a_sign_counts_before_a_currency_and_inside_a_range() {
    let cases = "
        -R$3.2 [1:1:growth], +US$3.2 [1:1:growth], R$1.25 [1:2:growth] => -R$3.2 m; +US$3.2 x; $1.25 m
        −€ 1.25 [1:2:growth] or -CHF 1.25 [1:2:growth], but € 1.25 [1:2:growth] => −€ 1.25 x; -CHF 1.25 x; 1.25 m
        From 3.1–-3.9% [1:1:RATE][1:2:RATE] or 3.1--3.9% [1:1:RATE][1:2:RATE] => 3.1 m; -3.9% x; 3.1 m; 3.9% m";
    assert_figures(&mut Record::new().await, cases);
}

#[tokio::test]
async fn a_scale_can_come_from_a_dated_heading_or_an_sdmx_row() {
    let mut record = Record::new().await;
    let columns = vec![Column::number("OBS_VALUE"), Column::integer("UNIT_MULT"), Column::number("growth")];
    record.add(columns, json!([[29_298_013.0, 6, 5.34]]), None).await;
    let cases = r"
        | Country | 2019 (millions) |\n|-|-|\n| Germany | 83.1 [1:1:people] | => 83.1 m
        | Country | Over 50 million |\n|-|-|\n| Germany | 83.1 [1:1:people] | => 50 million x; 83.1 x
        $29.3 trillion [5:1:obs_value], up 5.3% [5:1:growth], not $29.3 million [5:1:obs_value] => $29.3 trillion m; 5.3% m; $29.3 million x";
    assert_figures(&mut record, cases);
}

#[tokio::test]
async fn a_wrong_figure_cannot_pass_for_a_label() {
    let cases = r"
        It was 15% of them [1:1:RATE], then 64.0 [1:1:RATE] => 15% x; 64.0 x
        It grew 1.25-fold [1:2:growth], not 2.15-fold [1:2:growth], on a 10-year view => 1.25 m; 2.15 x
        There were 2,019 [1:1:people] => 2,019 x
        | Per | Rate |\n|-|-|\n| 100 yen | 1.25 [1:2:growth] |\n| 200 yen | 100 yen | => 1.25 m; 200 x; 100 x";
    assert_figures(&mut Record::new().await, cases);
}

#[tokio::test]
async fn german_and_french_styles_are_read_as_meant() {
    let cases = "
        Die Quote lag bei 3,1 % [1:1:RATE], mit 83.092.962 [1:1:people] oder 83,1 Mio. [1:1:people] => 3,1 % m; 83.092.962 m; 83,1 Mio m
        Der Wert ist 1.234 Millionen [2:2:value], und das sind 3,47 Billionen [2:1:value] => 1.234 Millionen m; 3,47 Billionen m
        Der Wert ist 1,234 Millionen [2:2:value] => 1,234 Millionen x
        The value is 1.234 million [2:2:value] => 1.234 million x
        Le pays compte 83 092 962 [1:1:people] habitants et 3 473,3 milliards [2:1:value] => 83 092 962 m; 3 473,3 milliards m";
    assert_figures(&mut Record::new().await, cases);
}

#[tokio::test]
async fn citations_find_their_figures_in_ranges_lists_and_tables() {
    let cases = r"
        From 3.1% to 3.9% [1:1:RATE][1:2:RATE]. => 3.1% m; 3.9% m
        From 3.9% to 3.9% [1:1:RATE, 1:2:RATE]. => 3.9% x; 3.9% m
        3.1–3.9% [1:1:RATE] [1:2:RATE] and 3.1% [1:1:RATE]-3.9% [1:2:RATE] => 3.1 m; 3.9% m; 3.1% m; 3.9% m
        Between 67.4 [1:3:people] and 83.1 million [1:1:people] => 67.4 m; 83.1 million m
        It was 83,092,962 (about 83 million) in 2019. [1:1:people] Next is 5.5. => 83,092,962 m; 83 million m; 5.5 x
        It rose by 67,909 [1:1:people][1:2:people]. => 67,909 m
        | # | Country | People (millions) |\n|-|-|-|\n| 1 | Germany | **83.1** [1:1:people] | => 83.1 m
        In millions:\n\n1. Germany: 83.1 [1:1:people]\n2. France: 67.4 [1:3:people] => 83.1 m; 67.4 m";
    assert_figures(&mut Record::new().await, cases);
}

#[tokio::test]
async fn labels_dates_and_the_users_numbers_are_not_figures() {
    let cases = r"
        The top 5 in 2019–20, on 5 March 2020, March 3, 2021, 2020-03-31 at 10:30, 31.03.2020, the 1990s, 3rd, Q1, CO2, COVID-19 =>
        Per 1,000, 2015 = 100, a 10-year bond, row 12, https://example.org/7/8, the 3 largest, am 5. März, above 3.75 =>
        For those aged 15–64 it was 3.1% in 2019 [1:1:RATE][1:1:year] => 3.1% m
        Germany peaked in 2020 [1:2:RATE] => peaked m
        ```sql\nSELECT 42\n``` =>";
    assert_figures(&mut Record::new().await, cases);
}

#[tokio::test]
async fn a_constant_is_not_checked_however_it_is_dressed() {
    let mut record = Record::new().await;
    record.query("SELECT 42 AS x").await.unwrap();
    for sql in [
        "SELECT 42 AS x",
        "SELECT 40 + 2 AS x",
        "SELECT 42 AS x FROM t1",
        "SELECT (50 - 43) * 6 AS x FROM t1",
        "SELECT people * 0 + 42.0 AS x FROM t1",
        "SELECT '42' AS x FROM t1",
        "SELECT cast('4' || '2' AS integer) AS x FROM t1",
        "SELECT sqrt(1764) AS x FROM t1",
        "SELECT sum(growth) * 6 AS x FROM t1 WHERE country = 'France'",
        "SELECT x FROM t5",
        "SELECT n / 100 AS x FROM t1, (SELECT 4200 AS n)",
        "SELECT x FROM t5, t1",
        "SELECT * FROM (SELECT people AS x FROM t1 UNION ALL SELECT 42) ORDER BY x",
        "WITH c(x) AS (VALUES (42)) SELECT x FROM c, t1",
    ] {
        let number = record.query(sql).await.unwrap().number;
        for citation in [format!("[{number}:1:x]"), format!("[{number}]")] {
            assert_eq!(
                record.assess(&format!("It is 42 {citation}.")).figures[0].status,
                Status::Unsupported,
                "{sql}"
            );
        }
    }
    let number = record.query("SELECT round(share * 1000, 42) AS x FROM t1 LIMIT 42").await.unwrap().number;
    assert_figures(&mut record, &format!("It is 42 [{number}:1:x]. => 42 m"));
    let number = record.query("SELECT growth FROM t1 WHERE growth = 7").await.unwrap().number;
    assert_figures(&mut record, &format!("It is 7% [{number}:1:growth]. => 7% m"));
}

#[tokio::test]
async fn a_figure_carries_its_cell_and_knows_when_a_revision_breaks_it() {
    let answer = Record::new().await.assess(&format!("France had 8.4% [1:3:{RATE}] [7]."));
    let figure = &answer.figures[0];
    assert_eq!(answer.text, "France had 8.4% [1] [7].");
    let cell = figure.cell.as_ref().unwrap();
    assert_eq!(json!(cell.labels), json!([["country", "France"], ["year", 2019]]));
    assert_eq!((cell.unit.as_deref(), cell.flag.as_deref()), (Some("%"), Some("provisional")));
    assert_eq!(answer.citations[1].fault.as_deref(), Some("there is no source 7"));
    let holds = |cell| still_holds(figure, &cell);
    assert!(
        holds(Cell::Number(8.44))
            && !holds(Cell::Number(8.46))
            && !holds(Cell::Number(-8.4))
            && !holds(Cell::Missing)
    );
}

#[tokio::test]
async fn any_rounding_in_any_style_matches_and_a_changed_digit_does_not() {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<f64> = (0..300).map(|_| (random.f64() + 0.1) * 10f64.powi(random.i32(1..10))).collect();
    let mut record = Record::new().await;
    record
        .add(vec![Column::number("v")], json!(values.iter().map(|value| [value]).collect::<Vec<_>>()), None)
        .await;
    for (row, value) in (1..).zip(&values) {
        let (lead, group, mark) = random
            .choice([("It is", ",", "."), ("Der Wert ist", ".", ","), ("Il est de", "\u{202f}", ",")])
            .unwrap();
        let decimals = random.usize(1..4);
        let mut status = |value: f64| {
            let plain = format!("{value:.decimals$}");
            let (whole, fraction) = plain.split_once('.').unwrap();
            let groups: Vec<_> =
                whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
            get_value_status(
                &record
                    .assess(&format!("{lead} {}{mark}{fraction} [5:{row}:v].", groups.join(group)))
                    .figures[0],
            )
        };
        assert_eq!(
            (status(*value), status(value + 10f64.powi(-(decimals as i32)))),
            (Status::Matched, Status::Unsupported),
            "{value}"
        );
    }
}

#[tokio::test]
async fn no_figure_is_checked_both_as_it_is_and_out_by_a_hundred() {
    let (mut random, mut record) = (fastrand::Rng::with_seed(2), Record::new().await);
    let mut checked = 0;
    for _ in 0..60 {
        let name = random.choice(["v", "share", "debt ratio", "rate (%)", "spread bp", "basis"]).unwrap();
        let value = f64::from(random.u8(11..100)) * 10f64.powi(random.i32(-3..1)) + 1e-9;
        record.add(vec![Column::number(name), Column::number("w")], json!([[value, 1.0]]), None).await;
        let table = record.transcript.tables().last().unwrap();
        let expression =
            random.choice(["V", "V / w", "100 * V / w", "V / 100", "avg(V)", "V * w / w"]).unwrap();
        let sql = format!(
            "SELECT {} AS x FROM {}",
            expression.replace('V', &table.columns[0].sql_name),
            table.name
        );
        let number = record.query(&sql).await.unwrap().number;
        for notation in ["%", " bp"] {
            let is_checked = |power: &i32| {
                let figure = format!("{:.1e}", value * 100f64.powi(*power));
                get_value_status(&record.assess(&format!("{figure}{notation} [{number}:1:x]")).figures[0])
                    .is_checked()
            };
            let scales = (-2..=3).filter(is_checked).count();
            assert!(scales <= 1, "{name}: {sql}");
            checked += scales;
        }
    }
    assert!(checked > 20, "{checked}");
}

#[tokio::test]
async fn a_figure_from_a_passage_does_not_hold_in_another_scale() {
    let answer = Record::new().await.assess("It cost $1.25 million [3:1].");
    let holds = |text: &str| still_holds(&answer.figures[0], &Cell::Text(text.to_owned()));
    assert!(holds("The cost was $1.25 million.") && !holds("The cost was $1.25 billion."));
}

#[tokio::test]
async fn a_fetched_proportion_is_checked_in_one_scale_at_most() {
    let mut record = Record::new().await;
    let columns =
        ["net migration", "debt ratio", "share", "vote share", "rate", "spread (bp)", "top 1% income"];
    record
        .add(columns.map(Column::number).to_vec(), json!([[2.5, 2.5, 0.25, 25, 0.25, 25, 0.25]]), None)
        .await;
    let passages = json!([["It rose 25 basis points to 4.5% on a yearly basis."]]);
    record.add(vec![Column::passage("passage")], passages, None).await;
    let cases = r"
        2.5% [5:1:net_migration], 250% [5:1:net_migration], 250 bp [5:1:net_migration] => 2.5% m; 250% x; 250 ?
        2.5% [5:1:debt_ratio], 250% [5:1:debt_ratio], 2.5 [5:1:debt_ratio] => 2.5% ?; 250% ?; 2.5 m
        25% [5:1:share], 0.25% [5:1:share], 0.25 [5:1:share] => 25% m; 0.25% ?; 0.25 m
        25% [5:1:vote_share], 2,500% [5:1:vote_share] => 25% m; 2,500% x
        25% [5:1:rate], 0.25% [5:1:rate], 0.25% [5:1:top 1% income] => 25% ?; 0.25% ?; 0.25% ?
        25 bp [5:1:spread_bp], 0.25% [5:1:spread_bp], 25% [5:1:spread_bp], 2,500 bps [5:1:spread_bp] => 25 m; 0.25% m; 25% x; 2,500 x
        125 bp [1:2:growth], 1.25 bp [1:2:growth], 125 [1:2:growth] on this basis => 125 m; 1.25 x; 125 x
        | Year | Share (%) | Growth (bp) |\n|-|-|-|\n| 2019 | 4.2 [1:1:share] | −320 [1:1:growth] | => 4.2 m; −320 m
        | Year | Share (%) | Growth (bp) |\n|-|-|-|\n| 2019 | 0.042 [1:1:share] | 3.2 [1:1:growth] | => 0.042 ?; 3.2 x
        | Year | BP | PC sales |\n|-|-|-|\n| 2019 | 2.5 [5:1:net_migration] | 25 [5:1:vote_share] | => 2.5 m; 25 m
        By 0.25 percentage points [6:1], not 25% [6:1] or 4.5 bp [6:1] => 0.25 m; 25% x; 4.5 x";
    assert_figures(&mut record, cases);
}

#[tokio::test]
async fn a_computed_proportion_is_in_the_scale_that_its_arithmetic_gives() {
    let mut record = Record::new().await;
    let columns = ["part", "whole", "vote share"].map(Column::number).to_vec();
    record.add(columns, json!([[3.0, 12.0, 0.25], [9.0, 20.0, 60.0]]), None).await;
    record.query("SELECT part / whole AS q FROM t5").await.unwrap();
    record
        .add(
            vec![Column::integer("left"), Column::integer("bp")],
            json!([[1, 9], [0, 1], [0, 1], [0, 1]]),
            None,
        )
        .await;
    // Each gives 0.25 first. The letters are for 25% and for 0.25%.
    for (sql, high, low) in [
        ("SELECT part / whole AS pct FROM t5", "m", "x"),
        ("SELECT part * 1.0 / whole FROM t5", "m", "x"),
        ("WITH c AS (SELECT part / whole r FROM t5) SELECT min(r) AS x FROM c", "m", "x"),
        ("SELECT min(q) AS x FROM t6", "m", "x"),
        ("SELECT avg(people < 2000) AS x FROM t1", "m", "x"),
        (
            "SELECT 100 * part / (whole * (whole - part + part / part) * (whole - part + part / part)) AS share FROM t5 LIMIT 1",
            "x",
            "m",
        ),
        ("SELECT vote_share, part / whole FROM t5 LIMIT 1", "x", "m"),
        ("SELECT sum(vote_share * part) / sum(part) AS x FROM t5 WHERE part < 4", "?", "?"),
        ("SELECT avg(left_) AS pct FROM t7", "m", "x"),
        ("SELECT part / 12.0 AS share FROM t5", "?", "?"),
        ("SELECT round(100 * part / whole) / 100.0 AS x FROM t5", "?", "?"),
        ("SELECT 10000 * part / whole / 10000.0 AS x FROM t5", "?", "?"),
        ("SELECT avg(CASE WHEN bp > 5 THEN left_ ELSE 0 END) AS x FROM t7", "m", "x"),
        ("WITH c(a, b) AS (SELECT part / whole, part FROM t5) SELECT a AS pct FROM c", "m", "x"),
        ("SELECT sum(vote_share) / count(*) AS x FROM t5 WHERE part < 4", "?", "?"),
    ] {
        let source = record.query(sql).await.unwrap();
        let cell = format!("[{}:1:{}]", source.number, source.tables[0].columns[0].sql_name);
        assert_figures(&mut record, &format!("25% {cell} or 0.25% {cell} => 25% {high}; 0.25% {low}"));
    }
}

/// Each of these would take minutes if a number's cost grew with the text around it.
#[tokio::test]
async fn long_runs_of_numbers_are_all_found() {
    let (mut record, count) = (Record::new().await, 2000);
    let heading = format!("# {}\n", "in k or m ".repeat(count));
    for (start, repeated) in
        [("", "7.5 to "), ("It is ", "777-"), ("| a | b |\n|", " 7.5 |"), (&heading, "It is 7.5. ")]
    {
        assert_eq!(record.assess(&format!("{start}{}", repeated.repeat(count))).figures.len(), count);
    }
}
