//! What OpenAlex, arXiv, Open-Meteo, Hacker News and Open Library once sent.

use serde_json::json;

use super::{Mirrored, recording};
use crate::support::{Reply, assert_has};

fn refusing(status: u16, name: &'static str) -> Mirrored {
    Mirrored::new(move |_| Reply::text(recording(name)).status(status))
}

#[test]
#[ignore = "needs the shared recordings"]
fn openalex() {
    let user = Mirrored::replaying(&[
        ("title.search", "openalex/search_title.json"),
        ("group_by", "openalex/group_by_type.json"),
        ("doi.org/10.1021", "openalex/work_by_doi_select.json"),
        ("cursor=Ils", "openalex/cursor_page2_empty.json"),
        ("cursor", "openalex/cursor_page1.json"),
    ]);
    let filter = "title.search:Augmenting large language models with chemistry tools";
    let rows = user.rows("openalex_works", json!({"filter": filter}));
    assert_eq!(
        json!([rows.len(), rows[0]["id"], rows[0]["citations"], rows[0]["period"]]),
        json!([2, "W4396723768", 236, "2024"])
    );
    user.assert_asked_as("openalex/search_title.json", &["select", "per_page", "cursor"]);

    let filter =
        "doi:https://doi.org/10.1371/journal.pone.0266781|https://doi.org/10.1371/journal.pone.0267149";
    assert_eq!(
        user.rows("openalex_works", json!({"filter": filter}))[0]["doi"],
        "10.1371/journal.pone.0266781"
    );
    user.assert_asked_as("openalex/cursor_page1.json", &["select"]);

    let rows = user.rows("openalex_count", json!({"by": "type"}));
    assert_eq!(
        (rows.len(), &rows[0]),
        (28, &json!({"type": "journal-article", "id": "journal-article", "works": 117_476_463}))
    );
    user.assert_asked_as("openalex/group_by_type.json", &["sort"]);

    assert_eq!(
        user.rows("openalex_work", json!({"id": "10.1021/acs.jctc.5b00178"}))[0]["open_access"],
        "green"
    );
    user.assert_asked_as("openalex/work_by_doi_select.json", &["select"]);
    refusing(404, "openalex/error_404.html")
        .home
        .call("openalex_work", json!({"id": "10.1/x"}))
        .fails_with("has no work");
}

#[test]
#[ignore = "needs the shared recordings"]
fn arxiv() {
    let user =
        Mirrored::replaying(&[("start=10", "arxiv/search_page2.xml"), ("testing", "arxiv/search_page1.xml")]);
    let result = user.home.call("arxiv_search", json!({"query": "testing", "limit": 20})).succeeds().json();
    let (papers, matches) = (&result["tables"][0], &result["tables"][1]);
    assert_eq!(
        json!([papers["rows"][0][0], papers["rows"][10][0], matches["rows"][0][0]]),
        json!(["2202.12139v1", "2403.16981v2", 214_881])
    );
    assert!(papers["incomplete"].is_string());
    user.assert_asked_as("arxiv/search_page1.xml", &["max_results"]);
    user.assert_asked_as("arxiv/search_page2.xml", &["max_results"]);

    let user = Mirrored::replaying(&[("", "arxiv/by_id.xml")]);
    let rows = user.rows("arxiv_search", json!({"ids": ["https://arxiv.org/abs/1707.08567"]}));
    assert_eq!(json!([rows[0]["published"], rows[0]["category"]]), json!(["2017-07-27", "cs.IT"]));
    user.assert_asked_as("arxiv/by_id.xml", &["max_results"]);
    let ids = json!({"ids": ["0000.0000"]});
    assert_has(
        Mirrored::replaying(&[("", "arxiv/empty.xml")]).home.call("arxiv_search", ids.clone()).text(),
        "No paper",
    );
    refusing(400, "arxiv/error_bad_id.xml").home.call("arxiv_search", ids).fails_with("incorrect id format");
}

#[test]
#[ignore = "needs the shared recordings"]
fn openmeteo() {
    let user = Mirrored::replaying(&[
        ("Hollywood", "open-meteo/geocoding.json"),
        ("Nowhere", "open-meteo/geocoding_empty.json"),
        ("archive", "open-meteo/archive_daily.json"),
        ("forecast", "open-meteo/forecast.json"),
    ]);
    let rows = user.rows("openmeteo_places", json!({"name": "Hollywood"}));
    assert_eq!(
        json!([rows.len(), rows[0]["iso3"], rows[0]["latitude"], rows[0]["population"]]),
        json!([10, "USA", 26.0112, 149_728])
    );
    user.assert_asked_as("open-meteo/geocoding.json", &[]);
    assert!(user.rows("openmeteo_places", json!({"name": "Nowhere"})).is_empty());

    let berlin =
        json!({"latitude": 52.52, "longitude": 13.41, "daily": "weather_code", "hourly": "weather_code"});
    let tables = user.home.call("openmeteo_weather", berlin.clone()).succeeds().json()["tables"].take();
    assert_eq!(
        json!([tables[0]["rows"][0], tables[1]["row_count"]]),
        json!([["2023-11-13", 80.0, null], 168])
    );
    let asked = "https://api.open-meteo.com/v1/forecast?latitude=52.52&longitude=13.41&daily=weather_code&hourly=weather_code";
    user.assert_asked(asked, &["current", "timezone"]);

    let past = json!({"latitude": -15.8, "longitude": -47.9, "start": "2022-12-29", "end": "2022-12-31"});
    let table = user.home.call("openmeteo_weather", past).succeeds().json()["tables"][0].take();
    assert_eq!(json!([table["rows"][0][1], table["columns"][1]["unit"]]), json!([26.4, "°C"]));
    let models = Mirrored::replaying(&[("", "open-meteo/forecast_two_models.json")])
        .rows("openmeteo_weather", berlin.clone());
    assert_eq!(models[0]["weather_code_gfs_seamless"], 61.0);
    refusing(400, "open-meteo/error_400.json")
        .home
        .call("openmeteo_weather", berlin)
        .fails_with("Cannot initialize");
}

#[test]
#[ignore = "needs the shared recordings"]
fn hackernews() {
    let user = Mirrored::replaying(&[
        ("1542316220", "hackernews/search_by_date_next.json"),
        ("search_by_date", "hackernews/search_by_date_page1.json"),
        ("items/18562744", "hackernews/item.json"),
        ("users/pg", "hackernews/user.json"),
    ]);
    let rows = user.rows("hackernews_search", json!({"tags": "comment", "newest": true, "limit": 4}));
    assert_eq!(
        rows.iter().map(|row| &row["id"]).collect::<Vec<_>>(),
        ["18463371", "18463370", "18463369", "18463367"]
    );
    assert!(rows[2]["text"].as_str().unwrap().starts_with("It's sooo weird") && rows[2]["points"].is_null());
    let rows = user.rows("hackernews_thread", json!({"id": 18_562_744}));
    assert_eq!(
        json!([rows.len(), rows[0]["points"], rows[0]["posted"]]),
        json!([6, 11, "2018-11-29T18:54:44Z"])
    );
    assert_eq!(user.rows("hackernews_user", json!({"name": "pg"}))[0]["karma"], 155_173);
}

#[test]
#[ignore = "needs the shared recordings"]
fn openlibrary() {
    let user = Mirrored::replaying(&[
        ("capitalism", "openlibrary/search_q.json"),
        ("tolkien", "openlibrary/search_author_title.json"),
        ("authors/OL1A.json", "openlibrary/author.json"),
    ]);
    let rows = user.rows("openlibrary_search", json!({"query": "capitalism and freedom", "limit": 100}));
    assert_eq!(
        json!([rows.len(), rows[0]["authors"], rows[0]["first_published"]]),
        json!([88, "Milton Friedman", 1962])
    );
    let rows = user.rows("openlibrary_search", json!({"author": "tolkien", "title": "lord of the rings"}));
    assert_eq!(json!([rows.len(), rows[0]["editions"]]), json!([20, 120]));
    for name in ["openlibrary/search_q.json", "openlibrary/search_author_title.json"] {
        user.assert_asked_as(name, &["fields", "limit", "page"]);
    }
    assert_eq!(user.rows("openlibrary_author", json!({"id": "OL1A"}))[0]["died"], "2004");
}
