//! What a sentence says of its figures. Each false sentence stands beside a true one.

use alala_types::Column;
use serde_json::json;

use crate::evidence::fixtures::Record;
use crate::record::{ReasonCode, Settler, Status};

/// Source 5 is trade in millions of euros, and 6 is a passage about two towns.
async fn create_record() -> Record {
    let mut record = Record::new().await;
    let columns = vec![
        Column::text("country"),
        Column::integer("year"),
        Column::number("exports").unit("million EUR"),
        Column::number("imports").unit("million EUR"),
        Column::number("jobless rate").unit("%"),
    ];
    let rows = json!([
        ["Spain", 2021, 500, 410, 5.1],
        ["Spain", 2022, 532, 450, 5.8],
        ["Italy", 2021, 210, 330, 9.2],
        ["Italy", 2022, 640, 370, 8.3],
        ["Malta", 2022, 75, 95, 51.5],
    ]);
    record.add(columns, rows, None).await;
    let passage = "Ashby has 4,200 residents. Corby has 7,900 residents, and its rents fell by 3%.";
    record.add(vec![Column::passage("passage")], json!([[passage]]), None).await;
    record
}

/// Each line is an answer, `=>`, and the reason code of each of its figures.
#[track_caller]
fn assert_reason_codes(record: &mut Record, cases: &str) {
    let mut failures = Vec::new();
    for (written, expected) in cases.lines().filter_map(|line| line.split_once("=>")) {
        let figures = record.assess(written.trim()).figures;
        let codes: Vec<_> =
            figures.iter().map(|figure| format!("{:?}", figure.reason_code.unwrap())).collect();
        if codes.join(" ") != expected.trim() {
            let reasons: Vec<_> = figures.iter().flat_map(|figure| &figure.reason).collect();
            failures.push(format!("{} => {} {reasons:?}", written.trim(), codes.join(" ")));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[tokio::test]
async fn a_sentence_must_name_its_row_column_and_currency() {
    let cases = "
        Spain's exports were €532 million [5:2:exports] in 2022. => Confirmed
        Spain's imports were €532 million [5:2:exports] in 2022. => WrongCell
        Italy's exports were €532 million [5:2:exports] in 2022. => WrongCell
        Spain's exports were €532 million [5:2:exports] in 2021. => WrongCell
        Spain's exports were €532 million [5:2:exports] in 2015. => OutsideSource
        Portugal's exports were €532 million [5:2:exports] in 2022. => OutsideSource
        Spain's exports were $532 million [5:2:exports] in 2022. => WrongUnit
        Spain exported 532 million pounds [5:2:exports] in 2022. => WrongUnit
        Exports outside Spain were €532 million [5:2:exports] in 2022. => UnverifiedWording
        Spain's exports were €532 million [5:2:exports] per month in 2022. => UnverifiedWording
        It was €532 million [5:2:exports]. => AmbiguousCell
        Die Ausfuhren von Spanien lagen 2022 bei 532 Mio. Euro [5:2:exports]. => Confirmed
        Die Ausfuhren von Italien lagen 2022 bei 532 Mio. Euro [5:2:exports]. => WrongCell
        In 2022 Spain and Italy exported €532 million [5:2:exports] and €640 million [5:4:exports] respectively. => Confirmed Confirmed
        In 2022 Italy and Spain exported €532 million [5:2:exports] and €640 million [5:4:exports] respectively. => AmbiguousCell AmbiguousCell";
    assert_reason_codes(&mut create_record().await, cases);
}

#[tokio::test]
async fn direction_bounds_and_negation_must_agree() {
    let cases = "
        Germany shrank by 3.2% [1:1:growth] in 2019. => Confirmed
        Germany grew by 3.2% [1:1:growth] in 2019. => WrongDirection
        Deutschland ist 2019 um 3,2 % [1:1:growth] gewachsen. => WrongDirection
        Spain's jobless rate rose from 5.1% [5:1:jobless_rate] to 5.8% [5:2:jobless_rate] in 2022. => Confirmed Confirmed
        Spain's jobless rate fell from 5.1% [5:1:jobless_rate] to 5.8% [5:2:jobless_rate] in 2022. => Confirmed WrongDirection
        Spain's jobless rate fell to 5.8% [5:2:jobless_rate] in 2022. => WrongDirection
        Spain's jobless rate rose by 5.8% [5:2:jobless_rate] in 2022. => NotAChange
        Spain's jobless rate was not 5.8% [5:2:jobless_rate] in 2022. => Negated
        Spain's jobless rate was below 5.8% [5:2:jobless_rate] in 2022. => WrongBound
        Spain's jobless rate for fall 2022 was 5.8% [5:2:jobless_rate]. => Confirmed
        Spain's jobless rate was below 6% [5:2:jobless_rate] in 2022. => Confirmed
        Malta's jobless rate was just over half [5:5:jobless_rate] in 2022. => Confirmed
        Malta's jobless rate was just under half [5:5:jobless_rate] in 2022. => WrongValue";
    assert_reason_codes(&mut create_record().await, cases);
}

#[tokio::test]
async fn ranks_and_comparisons_are_computed() {
    let cases = "
        Italy had the highest exports in 2022, at €640 million [5:4:exports]. => Confirmed
        Spain had the highest exports in 2022, at €532 million [5:2:exports]. => WrongRank
        Spain ranked second for exports in 2022, at €532 million [5:2:exports]. => Confirmed
        Spain ranked fourth for exports in 2022, at €532 million [5:2:exports]. => WrongRank
        Spain had the highest exports in 2022 [5:2:exports]. => WrongRank
        Spanien hatte 2022 mit 532 Mio. Euro [5:2:exports] die zweithöchsten Ausfuhren. => Confirmed
        Italien hatte 2022 mit 640 Mio. Euro [5:4:exports] die zweithöchsten Ausfuhren. => WrongRank
        In 2022 Italy's exports, at €640 million [5:4:exports], were higher than Spain's, at €532 million [5:2:exports]. => Confirmed Confirmed
        In 2022 Spain's exports were €532 million [5:2:exports], higher than Malta's. => Confirmed
        In 2022 Spain's exports were €532 million [5:2:exports], higher than Italy's. => WrongComparison
        In 2022 Spain's exports of €532 million [5:2:exports] were higher than Italy's €640 million [5:4:exports]. => WrongComparison Confirmed";
    assert_reason_codes(&mut create_record().await, cases);
}

#[tokio::test]
async fn the_host_does_arithmetic_and_links_citations() {
    let cases = "
        Spain's exports rose by 6.4% in 2022, from €500 million [5:1:exports] to €532 million [5:2:exports]. => Derived Confirmed Confirmed
        Spain's exports rose by 7.4% in 2022, from €500 million [5:1:exports] to €532 million [5:2:exports]. => WrongValue Confirmed Confirmed
        Italy's exports tripled in 2022, from €210 million [5:3:exports] to €640 million [5:4:exports]. => Derived Confirmed Confirmed
        Spain's exports tripled in 2022, from €500 million [5:1:exports] to €532 million [5:2:exports]. => WrongValue Confirmed Confirmed
        Spain's jobless rate rose by 0.7 percentage points [5:1:jobless_rate][5:2:jobless_rate] in 2022. => Derived
        Spain's jobless rate rose by 0.7% [5:1:jobless_rate][5:2:jobless_rate] in 2022. => WrongValue
        Spain's exports were €532 million [5:3:exports] in 2022. => Linked
        Spain's exports were €532 million [5] in 2022. => Linked
        Italy's exports were €532 million [5] in 2022. => NoCitation
        Yes, it was 3.75% [5]. => WrongValue
        Above 3.75%, Spain's jobless rate was 5.8% [5:2:jobless_rate] in 2022. => Confirmed
        3.1% [9:1:share], 7.7% [1:9:share], 7.7% [1:1:absent] => FalseCitation FalseCitation FalseCitation";
    assert_reason_codes(&mut create_record().await, cases);
}

#[tokio::test]
async fn a_number_in_a_passage_must_be_about_the_same_subject() {
    let cases = "
        Ashby has 4,200 residents [6:1]. => Confirmed
        Corby has 4,200 residents [6:1]. => AmbiguousCell
        Rents in Corby fell by 3% [6:1]. => Confirmed
        Rents in Corby rose by 3% [6:1]. => WrongDirection";
    assert_reason_codes(&mut create_record().await, cases);
}

#[tokio::test]
async fn a_query_must_compute_what_the_sentence_says() {
    let mut record = create_record().await;
    for (selection, sentence, expected) in [
        (
            "sum(exports) AS x FROM t5 WHERE year = 2022",
            "Exports totalled €1,247 million X in 2022.",
            "Confirmed",
        ),
        ("sum(exports) AS x FROM t5", "Exports totalled €1,957 million X in 2022.", "WrongCell"),
        ("exports AS x FROM t5 WHERE country = 'Malta'", "Malta's exports were €75 million X.", "Confirmed"),
        ("exports AS x FROM t5 WHERE country = 'Malta'", "Spain's exports were €75 million X.", "WrongCell"),
        ("exports + 5 AS x FROM t5 WHERE country = 'Malta'", "Malta's exports were 80 X.", "TypedValue"),
        (
            "imports - exports AS x FROM t5 WHERE country = 'Malta'",
            "Malta's gap between imports and exports was €20 million X.",
            "Confirmed",
        ),
    ] {
        let number = record.query(&format!("SELECT {selection}")).await.unwrap().number;
        let sentence = sentence.replace('X', &format!("[{number}:1:x]"));
        assert_reason_codes(&mut record, &format!("{sentence} => {expected}"));
    }
    let number =
        record.query("SELECT sum(people) AS billions FROM t1 WHERE year = 2020").await.unwrap().number;
    assert_reason_codes(
        &mut record,
        &format!("83,162,821 billion [{number}:1:billions] people in 2020. => WrongValue"),
    );
}

#[tokio::test]
async fn a_review_is_blind_and_settles_only_undecided_figures() {
    let mut record = create_record().await;
    let written =
        "Spain shipped €532 million [5:2:exports] abroad in 2022. Germany grew by 3.2% [1:1:growth] in 2019.";
    for (cells, status) in [
        (json!(["t5:2:exports"]), Status::Matched),
        (json!(["t5:2:imports"]), Status::Unsupported),
        (json!(["t5:2:exports", "t5:2:imports"]), Status::Unconfirmed),
        (json!(["t5:99:exports"]), Status::Unconfirmed),
    ] {
        let Record { transcript, tables } = &mut record;
        let mut assessment = crate::evidence::assess(written, "lab/m", transcript, tables).unwrap();
        let request = assessment.review.format_request(10_000, transcript, tables).unwrap().unwrap();
        assert!(
            request.contains("€<FIGURE> million") && !request.contains("532") && !request.contains("450"),
            "{request}"
        );
        let arguments = json!({"figures": [{"id": 1, "cells": cells}, {"id": 2, "cells": ["t1:1:growth"]}]});
        assessment.review.apply(&arguments.to_string(), &mut assessment.answer, transcript, tables).unwrap();
        let [reviewed, contradicted] = &assessment.answer.figures[..] else { panic!("expected two figures") };
        assert_eq!(reviewed.status, status);
        assert_eq!(
            (contradicted.reason_code, contradicted.settled_by),
            (Some(ReasonCode::WrongDirection), Some(Settler::Rules))
        );
    }
}
