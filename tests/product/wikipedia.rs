//! The bundled `wikipedia` plugin, against a real MediaWiki and against what Wikipedia once sent.

use std::collections::HashMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, MediaWiki, Reply, Run, Server, assert_has, call, root, say};

const HARBOUR: &str = "'''Kēōkea Harbour''' is a [[port]] with 42 berths.\n\n\
                       == History ==\nIts lighthouse was lit in 1907.\n\n\
                       == Trade ==\nIt ships copra & salt.";

const ISLAND: &str = r#"{| class="infobox"
! colspan="2" | Alder Island
|-
! Area codes
| 12<br>340<sup>[1]</sup>
|}
{| class="ambox"
| Notice || Outdated
|-
| Since || 2020
|}
'''Alder Island''' has two towns.

== Towns ==
{| class="wikitable sortable"
! Town !! People
|-
| Birch || <span style="display:none">0041</span>41,000<sup>[[#Notes|[2]]]</sup>
|-
| Cedar || 950
|}"#;

fn rows(run: Run) -> Vec<Value> {
    run.succeeds().json()["tables"][0]["rows"].as_array().unwrap().clone()
}

#[test]
fn a_wiki_that_the_user_grants_is_searched_read_and_cited() {
    let wiki = MediaWiki::start(&[
        ("Kēōkea Harbour", HARBOUR),
        ("Old port", "#REDIRECT [[Kēōkea Harbour]]"),
        ("Salt & pepper", "Two seasonings."),
    ]);
    let (home, host) = (Home::new(), &wiki.host);
    let read = |title: &str| home.call("wikipedia_read", json!({"title": title, "wiki": host}));
    read("Old port").fails_with("alala plugin grant");
    home.run(&["plugin", "grant", "wikipedia", &format!("http://{host}")]).succeeds();

    let steps = [
        call("wikipedia_search", json!({"query": "lighthouse", "wiki": host})),
        call("wikipedia_read", json!({"title": "Kēōkea Harbour", "search": "lighthouse", "wiki": host})),
        say("In 1907 [2]."),
    ];
    let source =
        home.ask(&["When was the lighthouse lit?"], steps).succeeds().event("answer")["sources"][0].take();
    let told = home.model.messages("tool");
    assert_has(&told[0], "1 | Kēōkea Harbour | ");
    assert_has(&told[1], "1 | History | Its lighthouse was lit in 1907.");
    assert_has(source["url"].as_str().unwrap(), &format!("http://{host}/w/api.php?"));
    assert_eq!(
        (&source["title"], &source["credit"]),
        (&json!(format!("{host}: Kēōkea Harbour")), &Value::Null)
    );

    let passages: Vec<_> = rows(read("old_port")).into_iter().map(|mut row| row[1].take()).collect();
    assert_eq!(
        passages,
        [
            "Kēōkea Harbour is a port with 42 berths.",
            "Its lighthouse was lit in 1907.",
            "It ships copra & salt."
        ]
    );
    assert_eq!(rows(read("Salt & pepper"))[0][1], "Two seasonings.");
    read("Atlantis").fails_with("has no page \"Atlantis\"; search for the right title");
    for near in ["Lighthouse", "Kēōkea Harbor"] {
        read(near).fails_with("the closest titles are \"Kēōkea Harbour\"");
    }
    read("<b>").fails_with("cannot be a title");
    assert_has(
        home.call("wikipedia_search", json!({"query": "volcano", "wiki": host})).text(),
        "No page matches",
    );
}

#[test]
fn an_article_gives_its_infobox_and_tables() {
    let wiki = MediaWiki::start(&[("Alder Island", ISLAND)]);
    let (home, host) = (Home::new(), &wiki.host);
    home.run(&["plugin", "grant", "wikipedia", &format!("http://{host}")]).succeeds();
    let read_tables = |search: &str| {
        let arguments = json!({"title": "Alder Island", "search": search, "wiki": host});
        home.call("wikipedia_read", arguments).succeeds().json()["tables"].take()
    };

    let tables = read_tables("");
    let titles: Vec<_> = tables.as_array().unwrap().iter().map(|table| &table["title"]).collect();
    assert_eq!(titles, ["passages", "infobox", "Towns"]);
    assert_eq!(tables[1]["rows"], json!([["Area codes", "12"], ["Area codes", "340"]]));
    assert_eq!(tables[2]["rows"], json!([["Birch", 41000], ["Cedar", 950]]));
    assert_eq!(read_tables("Cedar")[2]["rows"], json!([["Cedar", 950]]));
}

#[test]
#[ignore = "needs the shared recordings"]
fn wikipedias_recorded_replies_are_read_through_a_mirror() {
    let mirror = Server::start(|seen| {
        let query = seen.target.strip_prefix("/w/api.php?").unwrap();
        let query: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
        let subject = ["srsearch", "titles", "action"].into_iter().find_map(|name| query.get(name));
        let name = match &**subject.unwrap() {
            "chess set" => "search",
            "chest set" => "search_with_suggestion",
            "gobbilygook" => "search_empty",
            "Area" => "extract_full",
            _ => "error_invalid_coord",
        };
        Reply::text(fs::read(root().join(format!("../shared/data/apis/wikipedia/{name}.json"))).unwrap())
    });
    let home = Home::new();
    home.configure(&format!("[mirrors]\n'https://en.wikipedia.org' = '{}'", mirror.url));
    let search = |query: &str| home.call("wikipedia_search", json!({"query": query, "limit": 10}));
    let hits = rows(search("chess set"));
    assert_eq!((hits.len(), &hits[3][0]), (10, &json!("Lewis chessmen")));
    assert_has(search("chest set").text(), "Did you mean \"chess set\"?");
    assert_has(search("gobbilygook").text(), "No page matches");
    search("anything else").fails_with("Invalid coordinate provided");

    let read = call("wikipedia_read", json!({"title": "Area", "search": "square mile in square yards"}));
    let answer = home.ask(&["How large is a square mile?"], [read, say("3,097,600 square yards [1].")]);
    assert_has(&home.model.messages("tool")[0], "1 square mile = 3,097,600 square yards");
    let source = answer.succeeds().event("answer")["sources"][0].take();
    assert_has(source["url"].as_str().unwrap(), &mirror.url);
    assert_has(source["credit"].as_str().unwrap(), "CC BY-SA");
}
