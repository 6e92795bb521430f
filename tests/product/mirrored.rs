//! The bundled API plugins, through mirrors on loopback.

mod recorded;
mod recorded_research;
mod recorded_sdmx;

use std::fs;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use crate::support::{Home, Reply, Run, Seen, Server, assert_has, assert_lacks, call, root, say};

const ORIGINS: [&str; 13] = [
    "https://api.worldbank.org",
    "https://ec.europa.eu",
    "https://sdmx.oecd.org",
    "https://api.imf.org",
    "https://data-api.ecb.europa.eu",
    "https://api.stlouisfed.org",
    "https://api.openalex.org",
    "https://export.arxiv.org",
    "https://api.open-meteo.com",
    "https://archive-api.open-meteo.com",
    "https://geocoding-api.open-meteo.com",
    "https://hn.algolia.com",
    "https://openlibrary.org",
];

/// A user for whom one server stands in for every publisher.
struct Mirrored {
    home: Home,
    mirror: Server,
}

impl Mirrored {
    fn new(answer: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        let (home, mirror) = (Home::new(), Server::start(move |seen: &Seen| answer(&seen.target)));
        let lines =
            ORIGINS.map(|origin| format!("'{origin}' = {{ url = '{}', secrets = true }}", mirror.url));
        home.configure(&format!("[mirrors]\n{}", lines.join("\n")));
        Self { home, mirror }
    }

    /// Answers with the recording for the first of these parts that is in the request.
    fn replaying(recordings: &'static [(&str, &str)]) -> Self {
        Self::new(|target| {
            Reply::text(recording(recordings.iter().find(|it| target.contains(it.0)).unwrap().1))
        })
    }

    fn rows(&self, tool: &str, arguments: Value) -> Vec<Value> {
        rows_of(self.home.call(tool, arguments))
    }

    /// Asserts that a request meant the same as this recording's, apart from the named parameters.
    #[track_caller]
    fn assert_asked_as(&self, recording_name: &str, ignored: &[&str]) {
        let (folder, file) = recording_name.split_once('/').unwrap();
        let index: Vec<Value> = serde_json::from_str(&recording(&format!("{folder}/index.json"))).unwrap();
        let entry = index.iter().find(|entry| entry["file"] == file).unwrap();
        self.assert_asked(entry["url"].as_str().unwrap(), ignored);
    }

    #[track_caller]
    fn assert_asked(&self, url: &str, ignored: &[&str]) {
        let sent = self.mirror.seen().into_iter().map(|seen| format!("{}{}", self.mirror.url, seen.target));
        let (sent, wanted): (Vec<_>, _) =
            (sent.map(|url| meaning(&url, ignored)).collect(), meaning(url, ignored));
        assert!(sent.contains(&wanted), "{wanted:?} is not among {sent:#?}");
    }
}

/// A path and query apart from escapes, order and case, and the World Bank's other spellings of its paths.
fn meaning(url: &str, ignored: &[&str]) -> (String, Vec<(String, String)>) {
    let url = Url::parse(url).unwrap();
    let path = percent_decode_str(url.path()).decode_utf8_lossy().to_lowercase();
    let path = path
        .replace("/v2/en/", "/v2/")
        .replace("/countries/", "/country/")
        .replace("/indicators/", "/indicator/");
    let mut query: Vec<_> =
        url.query_pairs().into_owned().filter(|(name, _)| !ignored.contains(&&**name)).collect();
    query.sort();
    (path, query)
}

fn recording(name: &str) -> String {
    fs::read_to_string(root().join("../shared/data/apis").join(name)).unwrap()
}

/// The first table's rows, each as an object.
fn rows_of(run: Run) -> Vec<Value> {
    let table = run.succeeds().json()["tables"][0].take();
    let names = || table["columns"].as_array().unwrap().iter().map(|column| column["name"].as_str().unwrap());
    let object = |row: &Value| names().zip(row.as_array().unwrap().clone()).collect();
    table["rows"].as_array().unwrap().iter().map(object).collect()
}

#[track_caller]
fn assert_row(row: &Value, expected: Value) {
    for (column, cell) in expected.as_object().unwrap() {
        let found = row.get(column).unwrap_or_else(|| panic!("no {column} in {row}"));
        assert!(
            found == cell || cell.is_number() && found.as_f64() == cell.as_f64(),
            "{column} is not {cell} in {row}"
        );
    }
}

fn invented_population() -> Value {
    let areas = [("Greece", "GRC", 10), ("United Kingdom", "GBR", 64), ("European Union", "EUU", 440)];
    let rows = areas.into_iter().flat_map(|(name, code, millions)| {
        ["2019", "2018"].map(|year| {
            json!({"indicator": {"id": "SP.POP.TOTL", "value": "Population, total"}, "date": year,
                   "country": {"id": "", "value": name}, "countryiso3code": code, "value": millions * 1_000_000})
        })
    });
    json!([{"page": 1, "pages": 1}, rows.collect::<Vec<_>>()])
}

fn invented_output() -> Value {
    let dimension = |codes: &[(&str, &str)]| {
        let index: Value = codes.iter().zip(0..).map(|(code, place)| (code.0, place)).collect();
        json!({"category": {"index": index, "label": codes.iter().copied().collect::<Value>()}})
    };
    json!({
        "label": "Gross domestic product", "id": ["unit", "geo", "time"], "size": [1, 3, 2],
        "dimension": {
            "unit": dimension(&[("CP_MEUR", "Current prices, million euro")]),
            "geo": dimension(&[("EU27_2020", "European Union"), ("EL", "Greece"), ("UK", "United Kingdom")]),
            "time": dimension(&[("2018", "2018"), ("2019", "2019")]),
        },
        "value": {"0": 13e6, "1": 14e6, "2": 180_000, "3": 185_300, "4": 2_400_000, "5": 2_528_000},
        "status": {"3": "p"}, "extension": {"status": {"label": {"p": "provisional"}}},
    })
}

#[test]
fn a_world_bank_table_is_joined_with_a_eurostat_one_and_charted() {
    let Mirrored { home, mirror } = Mirrored::new(|target| {
        Reply::json(if target.starts_with("/v2/") { invented_population() } else { invented_output() })
    });
    let sql = "SELECT t1.area, t1.period, t2.value / t1.value AS euro_per_person \
               FROM t1 JOIN t2 USING (iso3, period) ORDER BY 1, 2";
    let filters = "geo=GRC,GBR,EU27_2020; unit=CP_MEUR";
    let steps = [
        call(
            "worldbank_data",
            json!({"indicator": "SP.POP.TOTL", "countries": "Greece,UK,EUU", "from": 2018}),
        ),
        call("eurostat_data", json!({"dataset": "nama_10_gdp", "filters": filters, "from": "2018"})),
        call("query_tables", json!({"sql": sql})),
        call("show_chart", json!({"table": "t3", "x": "period", "y": "euro_per_person", "series": "area"})),
        say("In 2019 Greece had 10 million [1:4:value] people and a GDP of €185.3 billion [2:4:value], \
             or €18,530 [3:2:euro_per_person] each. The United Kingdom had €39,500 [3:4:euro_per_person]."),
    ];
    let run = home.ask(&["Chart GDP per person in Greece and the UK"], steps).succeeds();
    assert_eq!(run.outcomes(), ["completed"; 4]);
    assert_has(&mirror.seen()[1].target, "geo=EL&geo=UK");
    // Aggregates have no iso3, so the join drops them.
    assert_lacks(&home.model.messages("tool")[2], "European Union");

    let answer = run.event("answer");
    let statuses: Vec<_> = answer["figures"].as_array().unwrap().iter().map(|it| &it["status"]).collect();
    assert_eq!(statuses, ["matched", "matched", "computed", "computed"], "{}", answer["figures"]);
    assert_row(&answer["figures"][1]["cell"], json!({"unit": "Current prices, euro", "flag": "provisional"}));
    assert_row(&answer["charts"][0], json!({"table": "t3", "series": "area"}));
    assert_has(answer["sources"][0]["credit"].as_str().unwrap(), "World Bank, CC BY 4.0");
    assert_has(answer["sources"][1]["credit"].as_str().unwrap(), "Eurostat");
}

#[test]
fn fred_says_where_to_get_its_key_and_then_sends_it() {
    let Mirrored { home, mirror } = Mirrored::new(|_| Reply::json(json!({"count": 0, "seriess": []})));
    let search = || home.call("fred_search", json!({"query": "jobs"}));
    search().fails_with("https://fredaccount.stlouisfed.org/apikeys");
    home.pipe("an-invented-key\n", &["secret", "set", "fred"]).succeeds();
    assert_has(search().text(), "No series matches");
    assert_has(&mirror.seen()[0].target, "api_key=an-invented-key");
}
