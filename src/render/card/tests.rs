use alala_types::{Column, Kind};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::config::Folders;
use crate::record::{Digest, Exchange, Method};
use crate::render::fixture::source;
use crate::store::Store;

/// The card's HTML and text, and what validation says of it.
fn show(card: Value) -> (String, String, Option<String>) {
    let columns =
        [Column::date("year"), Column::number("people").unit("persons"), Column::new("status", Kind::Flag)];
    let rows = json!([["2020", 12000, null], ["2021", null, null], ["2022", 13500, "provisional"]]);
    let (mut source, mut tables) = source(&columns, rows);
    source.output.data = json!({"name": "<b>\u{1b}[2JOslo", "list": []});
    source.output.card = serde_json::from_value(card).unwrap();

    let home = tempfile::tempdir().unwrap();
    let folders = Folders { home: home.path().into(), cache: home.path().into() };
    let replies = Store::open(&folders).unwrap().replies("test");
    for (name, body) in [("a.gif", &b"GIF89a"[..]), ("b.svg", b"<svg/>")] {
        let (sha256, url) = (Digest::of(body), format!("https://example.org/{name}"));
        replies.put(sha256, body).unwrap();
        let (method, fetched_at, content_type) =
            (Method::default(), Timestamp::UNIX_EPOCH, Some("image/png".into()));
        source.exchanges.push(Exchange {
            method,
            url,
            status: 200,
            fetched_at,
            cached: false,
            content_type,
            sha256,
            size: 6,
        });
    }
    let fault =
        resolve_card(&source.output, &source.tables, &mut tables).err().map(|error| format!("{error:#}"));
    let text = text(&source, &mut tables, 200).unwrap().join("\n");
    (html(&source, &mut tables, &replies).unwrap().into_string(), text, fault)
}

fn cell(row: i64, column: &str) -> Value {
    json!({"cell": {"table": "data", "row": row, "column": column}})
}

#[test]
fn values_come_with_units_and_flags_and_stay_text() {
    let metrics = json!([{"label": "Latest", "value": cell(-1, "people")}, {"label": "Gap", "value": cell(2, "people")}]);
    let (html, text, fault) = show(json!([
        {"metrics": metrics},
        {"section": {"title": "<i>", "blocks": [{"grid": [{"badge": {"data": "/name"}}, {"text": {"data": "/name"}}]}]}},
        {"chart": {"table": "data", "x": "year", "y": ["people"]}},
        {"table": {"table": "data", "columns": ["people"]}},
    ]));
    assert_eq!(fault, None);
    assert!(
        text.starts_with("Latest  13,500 persons (provisional)\nGap     –\n") && !text.contains('\x1b'),
        "{text}"
    );
    assert!(
        html.contains(r#"data-row="2" data-column="people">–<"#) && !html.contains(r#"data-column="year""#)
    );
    assert!(html.contains("<svg") && html.contains("&lt;b&gt;"));
    assert!(["<b>", "<i>", "<style", " style="].iter().all(|part| !html.contains(part)));
}

#[test]
fn links_are_only_to_the_web_and_images_only_from_fetched_pictures() {
    let link = |url| show(json!([{"link": {"label": {"text": "More"}, "url": {"text": url}}}])).0;
    assert!(link("https://example.org/a").contains(r#"href="https://example.org/a""#));
    assert!(!link("javascript:void(0)").contains("href"));

    let image = |name| {
        show(json!([{"image": {"url": {"text": format!("https://example.org/{name}")}, "alt": {"text": "Flag"}}}])).0
    };
    assert!(image("a.gif").contains(r#"src="data:image/gif;base64,R0lGODlh""#));
    for html in [image("b.svg"), image("unfetched.gif")] {
        assert!(html.contains("Image: Flag") && !html.contains("<img"));
    }
}

#[test]
fn a_broken_card_fails_validation_and_gives_way_to_the_tables() {
    let deep = (0..4).fold(json!({"text": {"text": "a"}}), |block, _| json!({"grid": [block]}));
    for (block, message) in [
        (json!({"text": {"data": "/nome"}}), "the data has no /nome"),
        (json!({"text": {"data": "/list"}}), "not a single value"),
        (json!({"text": cell(0, "year")}), "no row 0"),
        (json!({"text": cell(-4, "year")}), "no row -4"),
        (json!({"text": cell(1, "age")}), "only: year, people (numeric), status"),
        (json!({"table": {"table": "other"}}), "there is no table"),
        (json!({"chart": {"table": "data", "x": "year", "y": ["status"]}}), "not numeric"),
        (json!({"grid": vec![json!({"badge": {"text": "a"}}); 200]}), "more than 200"),
        (deep, "more than 4 deep"),
    ] {
        let (html, text, fault) = show(json!([block]));
        assert!(fault.as_ref().is_some_and(|fault| fault.contains(message)), "{fault:?}");
        assert!(
            [html, text].iter().all(|it| it.contains("card is left out") && it.contains("people (persons)"))
        );
    }
    let (html, _, fault) = show(Value::Null);
    assert!(fault.is_none() && html.contains("people (persons)") && !html.contains("left out"));
}
