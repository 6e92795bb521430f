use alala_types::Description;
use alala_types::openapi::{Place, Style};
use serde_json::{Value, json};

use super::*;
use crate::plugin::{Schema, description};

fn described(paths: Value) -> Value {
    json!({"openapi": "3.0.3", "info": {"title": "Tides"}, "servers": [{"url": "https://a.test/v1"}], "paths": paths})
}

fn with_parameters(parameters: Value) -> Value {
    described(json!({"/a": {"get": {"parameters": parameters}}}))
}

fn try_convert(text: impl ToString, operations: &[&str]) -> Result<Conversion> {
    let operations = operations.iter().map(|it| it.to_string()).collect();
    let choices = Choices { name: "tides".into(), operations, server: None };
    let conversion = Conversion::new(&Document::parse(text.to_string().as_bytes(), None)?, &choices)?;
    let tools = conversion.api.operations.iter().map(|it| it.tool.clone()).collect();
    description::check("tides", &Description { tools }).unwrap();
    assert_eq!(conversion.manifest.examples.len(), 3);
    Ok(conversion)
}

fn convert(text: impl ToString) -> Conversion {
    try_convert(text, &[]).unwrap()
}

#[track_caller]
fn assert_refused(text: impl ToString, operations: &[&str], part: &str) {
    let error = format!("{:#}", try_convert(text, operations).err().unwrap());
    assert!(error.contains(part), "{error}");
}

impl Conversion {
    fn tools(&self) -> Vec<&str> {
        self.api.operations.iter().map(|it| &*it.tool.name).collect()
    }

    fn properties(&self) -> &Value {
        &self.api.operations[0].tool.parameters["properties"]
    }

    fn reason(&self, name: &str) -> &str {
        &self.left_out.iter().find(|group| group.names.iter().any(|it| it == name)).unwrap().reason
    }
}

#[test]
fn what_is_left_out_is_named_with_its_reason() {
    let mut spec = described(json!({
        "/kept": {"get": {"responses": {"200": {"$ref": "other.yaml#/reply"}}}, "post": {"operationId": "add"}},
        "/outside": {"get": {"parameters": [{"$ref": "other.yaml#/limit"}]}},
        "/whole": {"$ref": "other.yaml"},
        "/oauth": {"get": {"security": [{"login": []}]}},
        "/cookie": {"get": {"parameters": [{"name": "c", "in": "cookie", "required": true}]}},
        "/map": {"get": {"responses": {"200": {"content": {"image/png": {}}}}}},
        "/old": {"get": {"deprecated": true}},
        "/far": {"get": {"servers": [{"url": "https://b.test"}]}},
    }));
    spec["components"] = json!({"securitySchemes": {"login": {"type": "oauth2"}}});
    let conversion = convert(&spec);
    assert_eq!(conversion.tools(), ["kept"]);
    for (name, reason) in [
        ("add", "only GET"),
        ("GET /outside", "never fetched"),
        ("/whole", "never fetched"),
        ("GET /oauth", "signs in by oauth2"),
        ("GET /cookie", "needs a cookie"),
        ("GET /map", "image/png"),
        ("GET /old", "deprecated"),
        ("GET /far", "another server"),
    ] {
        assert!(conversion.reason(name).contains(reason), "{name}");
    }
    assert_eq!(try_convert(&spec, &["/old", "get /k*"]).unwrap().tools(), ["kept", "old"]);
    assert_refused(&spec, &["ad"], r#"the nearest is "add""#);
    assert_refused(&spec, &["add"], "add: only GET");
}

#[test]
fn keys_become_grants_and_never_arguments() {
    let mut spec = described(json!({
        "/a": {"get": {"parameters": [
            {"name": "x-key", "in": "header"},
            {"name": "key", "in": "query", "required": true, "description": "Your API key."},
            {"name": "access_token", "in": "query"},
            {"name": "token", "in": "query", "description": "Of the next page."},
        ]}},
        "/b": {"get": {"security": [{"bearer": []}]}},
        "/c": {"get": {"parameters": [{"name": "key", "in": "query", "description": "A musical key."}]}},
    }));
    spec["security"] = json!([{"basic": []}, {"key": []}]);
    spec["components"] = json!({"securitySchemes": {
        "basic": {"type": "http", "scheme": "basic"},
        "bearer": {"type": "http", "scheme": "Bearer"},
        "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
    }});
    let conversion = convert(spec);
    let origin = "https://a.test/v1";
    assert_eq!(
        json!(conversion.manifest.grants.secrets),
        json!([
            {"name": "x_key", "origin": origin, "header": "X-Key"},
            {"name": "key", "origin": origin, "query": "key"},
            {"name": "authorization", "origin": origin, "header": "Authorization", "prefix": "Bearer "},
        ])
    );
    assert_eq!(conversion.properties().as_object().unwrap().keys().collect::<Vec<_>>(), ["token"]);
    assert!(conversion.reason("the query parameter access_token").contains("no tool requires"));
    assert!(conversion.reason("GET /c").contains("one name for a key and a parameter"));
}

#[test]
fn swagger_in_yaml_as_people_write_it() {
    let conversion = convert(
        "\u{feff}swagger: 2.0\r\nhost: a.test\r\nbasePath: /v2/\r\nschemes: [http, https]\r\npaths:\r\n  /ports/{id}:
    parameters:
    - {name: country, in: query, type: integer}
    get:
      responses: {200: {description: Fine}}
      parameters:
      - {name: country, in: query, type: string, enum: [NO, 007, 12]}
      - &list {name: 'tags[]', in: query, type: array, items: {type: string}, collectionFormat: multi}
      - {<<: *list, name: $ids, collectionFormat: pipes}",
    );
    assert_eq!(conversion.api.server, "https://a.test/v2");
    assert_eq!(conversion.properties()["country"], json!({"type": "string", "enum": ["NO", "007", "12"]}));
    let written = conversion.api.operations[0].parameters[1..].iter();
    assert_eq!(
        written.map(|it| (&*it.name, &*it.argument, it.place, it.style, it.explode)).collect::<Vec<_>>(),
        [
            ("tags[]", "tags", Place::Query, Style::Delimited(','), true),
            ("$ids", "ids", Place::Query, Style::Delimited('|'), false),
            ("id", "id", Place::Path, Style::Delimited(','), false),
        ]
    );
}

#[test]
fn the_server_is_filled_in_resolved_or_asked_for() {
    let mut spec = with_parameters(json!([]));
    let variables = json!({"zone": {"default": "eu"}});
    spec["servers"] =
        json!([{"url": "http://a.test"}, {"url": "https://{zone}.a.test/", "variables": variables}]);
    assert_eq!(convert(&spec).api.server, "https://eu.a.test");
    spec["servers"] = json!([{"url": "/v3"}]);
    assert_refused(&spec, &[], "--server");
    let fetched = Document::parse(spec.to_string().as_bytes(), "https://b.test/d/api.json".parse().ok());
    assert_eq!(servers::main(&fetched.unwrap(), &[]).unwrap().to_string(), "https://b.test/v3");
}

#[test]
fn other_files_are_refused_by_what_they_are() {
    assert_refused("<!doctype html>", &[], "a web page");
    assert_refused("{\"openapi\": ", &[], "not valid JSON");
    assert_refused("a: [", &[], "YAML");
    assert_refused("", &[], "not OpenAPI 3");
    assert_refused(json!({"swagger": "1.2"}), &[], "not OpenAPI 3");
    assert_refused(" ".repeat(LARGEST_DOCUMENT + 1), &[], "over 32 MiB");
}

#[test]
fn schemas_of_each_version_check_arguments() {
    let conversion = convert(with_parameters(json!([
        {"name": "n", "in": "query", "schema": {"allOf": [{"type": "integer", "minimum": 0, "exclusiveMinimum": true}]}},
        {"name": "day", "in": "query", "description": "A <b>day</b>\u{202e}.", "schema": {"type": ["string", "null"], "pattern": "(?=2)"}},
        {"name": "at", "in": "query", "schema": {"oneOf": [{"type": "integer"}, {"type": "number"}]}},
        {"name": "wrong", "in": "query", "schema": {"type": "boolean", "enum": ["true"]}},
    ])));
    assert_eq!(conversion.properties()["day"]["description"], "A day . (pattern: (?=2))");
    let schema = Schema::compile(&conversion.api.operations[0].tool.parameters).unwrap();
    schema.check(json!({"n": 1, "day": "2024", "at": 1, "wrong": true})).unwrap();
    for refused in [json!({"n": 0}), json!({"at": "x"}), json!({"other": 1})] {
        assert!(schema.check(refused).is_err());
    }
}

#[test]
fn references_that_recur_or_multiply_stay_small() {
    let to = |name: usize| json!({"$ref": format!("#/definitions/{name}")});
    let level = |n: usize| {
        let properties: Value = (0..9).map(|field| (format!("f{field}"), to((n + field) % 50))).collect();
        (n.to_string(), json!({"allOf": [to(n), to((n + 1) % 50)], "properties": properties}))
    };
    let mut spec = with_parameters(json!([{"name": "filter", "in": "query", "schema": to(0)}]));
    spec["definitions"] = (0..50).map(level).collect();
    spec["paths"]["/a"]["get"]["responses"] =
        json!({"200": {"content": {"application/json": {"schema": to(0)}}}});
    assert_eq!(convert(&spec).properties()["filter"]["properties"]["f0"], json!({"type": "object"}));
    assert!(outline(&Document::parse(spec.to_string().as_bytes(), None).unwrap()).unwrap().len() < 4000);
}

#[test]
fn unquoted_choices_of_a_string_keep_their_spelling() {
    let conversion = convert(
        "openapi: 3.1.0\nservers: [url: 'https://a.test']\npaths:\n  /a:\n    get:
      responses: {200: {description: ~}}
      parameters:
      - &first {name: a, in: query, schema: {enum: &list [1.10, 1e3, 0x1F], default: 1.10, type: [string, 'null']}}
      - {<<: *first, name: b}
      - {name: c, in: query, schema: {type: number, enum: *list}}",
    );
    let properties = conversion.properties();
    let expected =
        json!({"type": "string", "description": "(default: 1.10)", "enum": ["1.10", "1e3", "0x1F"]});
    assert_eq!([&properties["a"], &properties["b"]], [&expected; 2]);
    assert_eq!(properties["c"]["enum"][0], 1.1);
}

#[test]
fn yaml_aliases_that_multiply_are_refused() {
    let spec = |first: &str, levels: usize| {
        let level = |n: usize| format!("x-{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
        let start = "openapi: 3.1.0\nservers: [url: 'https://a.test']\npaths: {/a: {get: {}}}";
        format!("{start}\nx-0: &a0 {first}\n{}", (1..=levels).map(level).collect::<String>())
    };
    assert_eq!(convert(spec("x", 3)).tools(), ["a"]);
    assert_refused(spec("x", 12), &[], "YAML");
    assert_refused(spec(&"x".repeat(100_000), 4), &[], "YAML");
}

#[test]
fn any_description_is_converted_or_refused() {
    const WORDS: [&str; 30] = [
        "type",
        "items",
        "properties",
        "enum",
        "const",
        "allOf",
        "oneOf",
        "$ref",
        "required",
        "description",
        "schema",
        "content",
        "minimum",
        "exclusiveMinimum",
        "maxItems",
        "default",
        "style",
        "array",
        "object",
        "string",
        "integer",
        "deepObject",
        "#",
        "#/paths",
        "#/x",
        "",
        " ",
        "9 é\u{200b}",
        "$id",
        "a.b",
    ];
    fn noise(random: &mut fastrand::Rng, depth: u32) -> Value {
        let count = random.usize(..5);
        match random.u8(..if depth == 0 { 4 } else { 9 }) {
            0 => [json!(true), json!(-1.5), json!(3), Value::Null][count % 4].clone(),
            1..4 => json!(random.choice(WORDS)),
            4 => (0..count).map(|_| noise(random, depth - 1)).collect(),
            _ => (0..count).map(|_| (random.choice(WORDS).unwrap(), noise(random, depth - 1))).collect(),
        }
    }
    let (mut random, mut converted) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..500 {
        let mut parameter =
            || json!({"name": random.choice(WORDS), "in": "query", "schema": noise(&mut random, 4)});
        let mut spec = with_parameters(json!([parameter(), parameter()]));
        for key in ["operationId", "summary", "responses", "security", "x"] {
            spec["paths"]["/a"]["get"][key] = noise(&mut random, 2);
        }
        spec["x"] = noise(&mut random, 3);
        outline(&Document::parse(spec.to_string().as_bytes(), None).unwrap()).unwrap();
        match try_convert(&spec, &[]) {
            Ok(_) => converted += 1,
            Err(error) => assert!(!error.to_string().contains("its schema"), "{error}\n{spec}"),
        }
    }
    assert!(converted > 100, "{converted}");
}
