//! `plugin from-openapi`. Every converted plugin is pointed at a server on loopback.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::tides::Tides;
use crate::support::{Home, Prism, Reply, Run, Server, assert_has, assert_lacks, call, root};

const PORTS: &str = "
openapi: 3.0.3
info: {title: Ports, version: '1', description: 'Tides <img src=x> ![by](port)'}
servers: [url: /v1]
security: [key: []]
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Tide: {type: object, properties: {day: {type: string, format: date}, after: {$ref: '#/components/schemas/Tide'}}}
paths:
  /ports/{port}/tides:
    parameters: [{name: port, in: path, required: true, schema: {type: string}}]
    delete: {operationId: forget, responses: {204: {description: Gone}}}
    get:
      operationId: listTides
      summary: High tides at a port
      parameters:
      - {name: 'days[]', in: query, required: true, schema: {type: array, items: {type: integer}}}
      - {name: kinds, in: query, explode: false, schema: {type: array, items: {enum: [spring, neap]}}}
      - {name: above, in: query, style: deepObject, schema: {type: object, properties: {m: {type: number}}}}
      - {name: X-Zone, in: header, schema: {type: string, pattern: '^[A-Z]+$'}}
      responses:
        200:
          description: Tides
          content:
            application/json:
              schema: {type: object, properties: {tides: {type: array, items: {$ref: '#/components/schemas/Tide'}}}}
              example: {total: 9, tides: [{day: '2027-01-02', height: 6.85}]}
";

fn convert(home: &Home, spec: &str, name: &str, more: &[&str]) -> Run {
    home.run(&[&["plugin", "from-openapi", spec, "--name", name], more].concat())
}

/// Installs it with the same value for each of its keys.
fn install(home: &Home, name: &str) {
    home.run(&["plugin", "install", name, "--yes"]).succeeds();
    let manifest = fs::read(home.path(&format!("work/{name}/plugin.toml"))).unwrap();
    for key in alala::plugin::Manifest::parse(&manifest).unwrap().grants.secrets {
        home.pipe("key-0123456789", &["secret", "set", name, &key.name]).succeeds();
    }
}

#[test]
fn a_description_at_an_address_becomes_a_plugin_that_answers_in_tables() {
    let server = Server::start(|request| match request.target.as_str() {
        "/api.yaml" => Reply::text(format!("{PORTS}  /far: {{$ref: /other.yaml}}")),
        _ => Reply::json(json!({"total": 9, "tides": [{"day": "2027-01-02", "height": 6.85}]})),
    });
    let (home, spec) = (Home::new(), format!("{}/api.yaml", server.url));
    let printed = convert(&home, &spec, "ports", &[]).succeeds().stdout;
    assert_has(&printed, "forget: only GET");
    assert_has(&printed, "/far: it needs an outside $ref");
    assert_eq!(server.seen().len(), 1);
    convert(&home, &spec, "ports", &[]).fails_with("already exists");
    convert(&home, &spec, "other", &["--operation", "listTide"]).fails_with("the nearest is \"listTides\"");
    assert!(!home.path("work/other").exists());
    assert_has(home.all_text("work/ports/README.md"), r"Ports: Tides !\[by\](port)");

    install(&home, "ports");
    let arguments = json!({"port": "St/Malo", "days": [1, 2], "kinds": ["spring", "neap"], "X_Zone": "CET"});
    let result = home.call("ports_list_tides", arguments).succeeds().json();
    let request = server.seen().pop().unwrap();
    assert_eq!(request.target, "/v1/ports/St%2FMalo/tides?days%5B%5D=1&days%5B%5D=2&kinds=spring,neap");
    assert_eq!([&request.headers["x-key"], &request.headers["x-zone"]], ["key-0123456789", "CET"]);
    assert_eq!(result["tables"][0]["rows"], json!([["2027-01-02", 6.85]]));
    assert_has(result["tables"][0]["incomplete"].as_str().unwrap(), "its `total` is 9");
    home.call("ports_list_tides", json!({"port": "..", "days": [1]})).fails_with("a name or an id");
}

#[test]
fn a_converted_plugin_is_tested_and_packed_with_no_cases() {
    let (home, server) = (Home::new(), Server::start(|_| Reply::json(json!([{"n": 1}]))));
    let paths = json!({"/ports": {"get": {}}, "/tides/{port}": {"get": {}}});
    home.write("api.json", json!({"openapi": "3.1.0", "paths": paths}).to_string());
    convert(&home, "api.json", "sea", &["--server", &server.url]).succeeds();
    assert_has(home.run(&["plugin", "test", "sea"]).succeeds().stdout, "pass  README");
    let live = home.run(&["plugin", "test", "sea", "--live"]).stdout;
    assert_has(&live, "pass  live call of ports");
    assert_has(&live, "NOT RUN  live call of tides_port: it has no case");

    home.run(&["plugin", "pack", "sea", "--output", "sea.pack"]).succeeds();
    home.run(&["plugin", "install", "sea.pack", "--yes"]).succeeds();
    assert_eq!(home.call("sea_ports", json!({})).text(), "1 row.");
}

#[test]
fn a_validating_server_takes_its_requests() {
    let home = Home::new();
    // Prism finds no parameter with brackets in its name, however they are written.
    let prism = Prism::start(&home.write("ports.yaml", PORTS.replace("days[]", "days")));
    convert(&home, "ports.yaml", "ports", &[]).fails_with("--server");
    convert(&home, "ports.yaml", "ports", &["--server", &prism.url]).succeeds();
    install(&home, "ports");
    let mut arguments = json!({"port": "Le Havre", "days": [1, 2], "kinds": ["neap", "spring"], "above": {"m": 2.5}, "X_Zone": "CET"});
    assert_has(home.call("ports_list_tides", arguments.clone()).text(), "tides: 1 row");
    arguments["X_Zone"] = "cet".into();
    home.call("ports_list_tides", arguments).fails_with("422");
}

#[test]
fn ten_megabytes_with_cycles_give_a_plugin_of_the_first_tools_or_the_chosen() {
    let (home, server) = (Home::new(), Server::start(|_| Reply::json(json!([{"n": 1}]))));
    let (mut paths, mut schemas) = (String::new(), String::new());
    let words = "Counts things. ".repeat(100);
    for n in 0..3200 {
        let next = format!("{{$ref: '#/definitions/T{}'}}", (n + 1) % 3200);
        let parameter = format!("{{name: filter, in: query, schema: {next}}}");
        paths +=
            &format!("  /r{n}:\n    get:\n      description: {words}\n      parameters: [{parameter}]\n");
        schemas += &format!("  T{n}:\n    description: {words}\n    properties: {{a: {next}, b: {next}}}\n");
    }
    let spec =
        format!("openapi: 3.1.0\nservers: [url: '{}']\npaths:\n{paths}definitions:\n{schemas}", server.url);
    assert!(spec.len() > 10_000_000);
    home.write("large.yaml", spec);

    let result = convert(&home, "large.yaml", "large", &["--json", "--operation", "/r3*"]).succeeds().json();
    assert_eq!(result["tools"].as_array().unwrap().len(), 64);
    assert_has(result["left_out"][0]["reason"].as_str().unwrap(), "choose with --operation");
    assert_eq!(result["left_out"][0]["names"].as_array().unwrap().len(), 311 - 64);
    install(&home, "large");
    assert_eq!(home.call("large_r352", json!({})).text(), "1 row.");
}

#[test]
fn build_reads_a_description_as_a_list_of_operations() {
    let api =
        Server::start(
            |request| if request.target == "/docs" { Reply::text(PORTS) } else { Tides::answer(request) },
        );
    let (home, tides) = (Home::new(), Tides { api });
    let read = call("read_docs", json!({"url": format!("{}/docs", tides.api.url)}));
    let ask = call("request_grant", json!({"reason": "It needs a key", "origins": ["https://keys.test"]}));
    let run = home.approve(&tides.propose(&home), [read, ask]);
    let text = run.events("tool_result")[0]["text"].as_str().unwrap().to_owned();
    for line in [
        &format!("Server: {}/v1", tides.api.url),
        "GET /ports/{port}/tides High tides at a port",
        "Key: in the header X-Key",
        "days[] (query, required, repeated): [integer]",
        "kinds (query): [spring|neap]",
        "Reply: {tides: [{day: date, after: …}]}",
    ] {
        assert_has(&text, line);
    }
    assert_lacks(&text, "$ref");
}

/// Installs the description `file` from the field fixtures as the plugin `api`, whose server sends `reply`.
fn install_field_description(file: &str, reply: Reply) -> (Home, Server) {
    let (home, server) = (Home::new(), Server::start(move |_| reply.clone()));
    convert(&home, get_field_path(file).to_str().unwrap(), "api", &["--server", &server.url]).succeeds();
    install(&home, "api");
    (home, server)
}

fn get_field_path(file: &str) -> PathBuf {
    root().join("tests/fixtures/field").join(file)
}

#[test]
fn null_for_a_nullable_parameter_is_left_out_of_the_request() {
    let (home, server) = install_field_description("oa-nullable.yaml", Reply::json(json!([])));
    home.call("api_list", json!({"a": null, "b": null, "c": null})).succeeds();
    home.call("api_list", json!({"a": "5", "b": "x"})).succeeds();
    assert_eq!(
        Vec::from_iter(server.seen().into_iter().map(|request| request.target)),
        ["/tides", "/tides?a=5&b=x"]
    );
    home.call("api_list", json!({"a": "x"})).fails_with("{a?: integer, b?: array, c?: number}");
}

#[test]
fn an_unquoted_choice_of_a_string_parameter_is_sent_as_written() {
    let (home, server) = install_field_description("oa-norway.yaml", Reply::json(json!([])));
    for choice in ["NO", "on", "010", "1.10", "2024-01-01"] {
        home.call("api_list", json!({"c": choice})).succeeds();
        assert_eq!(server.seen().pop().unwrap().target, format!("/tides?c={choice}"));
    }
    home.call("api_list", json!({"c": "1.1"})).fails_with("\"1.10\"");
}

#[test]
fn field_replies_are_decoded_by_their_charset_and_marked_incomplete() {
    let get_table = |file: &str, content_type: &str| {
        let reply = Reply::text(fs::read(get_field_path(file)).unwrap()).header("content-type", content_type);
        let (home, _server) = install_field_description("oa-plain.yaml", reply);
        home.call("api_list", json!({})).succeeds().json()["tables"][0].take()
    };
    let table = get_table("api-latin2.csv", "text/csv; charset=iso-8859-2");
    assert_eq!((&table["rows"], &table["incomplete"]), (&json!([["Łódź", 1]]), &Value::Null));
    for (file, expected) in
        [("api-arcgis.json", "exceededTransferLimit"), ("api-search.json", "is 500, and it has 1")]
    {
        assert_has(get_table(file, "application/json")["incomplete"].to_string(), expected);
    }
}

fn published(file: &str) -> PathBuf {
    root().join("../shared/data/openapi").join(file)
}

#[test]
#[ignore = "needs the shared recordings"]
fn every_published_description_converts_and_installs() {
    let index: Value = serde_json::from_slice(&fs::read(published("index.json")).unwrap()).unwrap();
    let home = Home::new();
    for entry in index.as_array().unwrap() {
        let file = entry["file"].as_str().unwrap();
        let name = file.split(['.', '_']).next().unwrap();
        let result = convert(&home, published(file).to_str().unwrap(), name, &["--json"]).succeeds().json();
        let map_tiles = if name == "openaq" { 3 } else { 0 };
        let expected = entry["operations"]["get"].as_u64().unwrap().min(64) - map_tiles;
        assert_eq!(
            result["tools"].as_array().unwrap().len() as u64,
            expected,
            "{file}: {}",
            result["left_out"]
        );
        install(&home, name);
        assert_eq!(home.listed(name).unwrap()["tools"], result["tools"]);
    }
}

#[test]
#[ignore = "needs the shared recordings"]
fn validating_servers_of_published_descriptions_take_their_requests() {
    let calls = json!({
        "frankfurter_v2.json": [
            ["get_rates", {"base": "USD", "quotes": "EUR,GBP", "from": "2024-01-01", "group": "month"}, " row"],
            ["get_rate", {"base": "EUR", "quote": "USD"}, "fields:"],
        ],
        "canada_holidays.yaml": [["get_api_v1_holidays", {"year": "2021"}, "2 rows"]],
        "nyt_article_search.yaml": [["articlesearch_json", {"q": "tides & moons", "sort": "newest", "page": 2}, "response.docs:"]],
        "polygon.yaml": [["v1_companies", {"sort": "-marketcap", "perpage": 5}, " row"]],
        "openaq.yaml": [["cities_getv1_v1_cities_get", {"limit": 5, "country": ["DE", "FR"]}, "results:"]],
    });
    for (file, calls) in calls.as_object().unwrap() {
        let (home, prism) = (Home::new(), Prism::start(&published(file)));
        convert(&home, published(file).to_str().unwrap(), "api", &["--server", &prism.url]).succeeds();
        install(&home, "api");
        for call in calls.as_array().unwrap() {
            let text = home.call(&format!("api_{}", call[0].as_str().unwrap()), call[1].clone()).text();
            assert_has(text, call[2].as_str().unwrap());
        }
    }
}
