//! Schemas as they are sent.

use super::server::Server;
use super::vendors::{is_portable, items};
use super::*;
use crate::model::schema::simplify;
use crate::plugin::openapi::{Choices, Conversion, Document};

fn property(schema: Value) -> Value {
    let definitions = json!({"A": {"type": "string", "description": "An A."}});
    simplify(&json!({"type": "object", "properties": {"p": schema}, "$defs": definitions}))["properties"]["p"]
        .take()
}

#[test]
fn f46_a_union_at_the_root() {
    let properties = json!({"a": {"type": "string"}, "b": {"type": "integer"}});
    let either = json!({"type": "object", "properties": properties, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]});
    assert_eq!(simplify(&either), json!({"type": "object", "properties": properties}));

    let variant = |tag: &str, field: &str| json!({"properties": {"kind": {"const": tag}, field: {}}, "required": ["kind", field]});
    let kind = json!({"type": "string", "enum": ["x", "y"]});
    assert_eq!(
        simplify(&json!({"oneOf": [variant("x", "a"), variant("y", "b")]})),
        json!({"type": "object", "properties": {"kind": kind, "a": {}, "b": {}}, "required": ["kind"]})
    );
    let both = json!({"allOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}}, {"required": ["a", "ghost"]}]});
    assert_eq!(
        simplify(&both),
        json!({"type": "object", "properties": {"a": {}, "b": {}}, "required": ["a"]})
    );
}

#[test]
fn f47_missing_items_or_properties() {
    assert_eq!(property(json!({"type": "array"})), json!({"type": "array", "items": {}}));
    for root in [json!({}), json!(true), Value::Null] {
        assert_eq!(simplify(&root), json!({"type": "object", "properties": {}}));
    }
}

#[test]
fn f49_boolean_schemas_and_lists_of_types() {
    assert_eq!(property(json!(true)), json!({}));
    assert_eq!(property(json!({"type": ["string", "null"], "default": null})), json!({"type": "string"}));
    assert_eq!(
        property(json!({"type": ["string", "array"], "items": {"type": "string"}})),
        json!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})
    );
}

#[test]
fn f50_references_tuples_and_types_beside_unions() {
    let described = json!({"$ref": "#/$defs/A", "description": "Mine."});
    assert_eq!(property(described), json!({"type": "string", "description": "Mine. An A."}));
    assert_eq!(property(json!({"anyOf": [{"$ref": "#/$defs/A"}, {"type": "null"}]}))["type"], "string");
    assert_eq!(
        property(json!({"type": "integer", "anyOf": [{"minimum": 5}, {"maximum": 0}]})),
        json!({"anyOf": [{"type": "integer", "minimum": 5}, {"type": "integer", "maximum": 0}]})
    );
    let pair = json!({"type": "array", "prefixItems": [{"type": "number"}, {"type": "number"}]});
    assert_eq!(property(pair), json!({"type": "array", "items": {"type": "number"}}));
}

#[test]
fn f51_patterns_and_large_bounds_move_into_the_description() {
    assert_eq!(
        property(json!({"type": "string", "minLength": 1, "maxLength": 50000, "pattern": "\\S"})),
        json!({"type": "string", "minLength": 1, "description": "(maxLength: 50000; pattern: \\S)"})
    );
}

#[test]
fn properties_may_be_named_like_keywords() {
    let properties = json!({"pattern": {"type": "string"}, "type": {"type": "string"}, "$ref": {}});
    let schema = json!({"type": "object", "properties": properties, "required": ["pattern"]});
    assert_eq!(simplify(&schema), schema);
}

#[test]
fn a_documented_rust_enum_becomes_a_plain_one() {
    let variants =
        [json!({"type": "string", "const": "up", "description": "Rising."}), json!({"enum": ["a", "b"]})];
    assert_eq!(
        property(json!({"oneOf": variants})),
        json!({"type": "string", "enum": ["up", "a", "b"], "description": "(\"up\": Rising.)"})
    );
}

#[test]
fn references_that_recur_or_multiply_stay_small() {
    let tree = simplify(&json!({"type": "object", "properties": {"child": {"$ref": "#"}}}));
    assert_eq!(tree["properties"]["child"], json!({"type": "object"}));

    let level = |number: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", number + 1)});
        (
            number.to_string(),
            json!({"type": "object", "properties": {"a": next, "b": next, "c": next, "d": next}}),
        )
    };
    let bomb = json!({"$ref": "#/$defs/0", "$defs": (0..100).map(level).collect::<Value>()});
    assert!(simplify(&bomb).to_string().len() < 100_000);
}

#[test]
fn nesting_doubles_nothing() {
    let in_map: fn(Value) -> Value = |inner| json!({"type": "object", "additionalProperties": inner});
    let in_lists =
        |inner| json!({"type": "array", "items": inner, "anyOf": [{"minItems": 2}, {"maxItems": 0}]});
    for nest in [in_map, in_lists] {
        let nested = (0..30).fold(json!({"type": "string"}), |inner, _| nest(inner));
        assert!(property(nested).to_string().len() < 10_000);
    }
}

/// A schema as a Rust type would give it, and a value of that type.
fn any_type(random: &mut fastrand::Rng, depth: u8, definitions: &mut Vec<Value>) -> (Value, Value) {
    let kind = random.u8(..if depth == 0 { 4 } else { 11 });
    let mut inner = || any_type(random, depth.saturating_sub(1), definitions);
    let object = |tag: &str, schema: Value| {
        let properties = json!({"kind": {"const": tag}, "value": schema, tag: {"type": "string"}});
        json!({"type": "object", "properties": properties, "required": ["kind", "value", tag]})
    };
    let ((a, of_a), (b, of_b)) = match kind {
        0 => return (json!({"type": ["string", "null"], "pattern": "^a", "maxLength": 500}), json!("ab")),
        1 => return (json!({"type": "integer", "format": "uint32", "minimum": 0}), json!(7)),
        2 => return (json!({"type": "string", "enum": ["up", "down"]}), json!("down")),
        3 => {
            return (
                json!({"oneOf": [{"type": "string", "const": "x"}, {"type": "string", "const": "y"}]}),
                json!("y"),
            );
        }
        _ => (inner(), inner()),
    };
    match kind {
        4 => (json!({"type": "array", "items": a}), json!([of_a])),
        5 => (
            json!({"type": "array", "prefixItems": [a, b], "minItems": 2, "maxItems": 2}),
            json!([of_a, of_b]),
        ),
        6 => (json!({"type": "object", "additionalProperties": a}), json!({"any": of_a})),
        7 => (json!({"anyOf": [a, b, {"type": "null"}]}), if random.bool() { of_a } else { of_b }),
        8 => {
            (json!({"oneOf": [object("a", a), object("b", b)]}), json!({"kind": "b", "value": of_b, "b": ""}))
        }
        9 => (
            json!({"allOf": [object("a", a)], "description": "Mine."}),
            json!({"kind": "a", "value": of_a, "a": ""}),
        ),
        _ => {
            definitions.push(a);
            (json!({"$ref": format!("#/$defs/{}", definitions.len() - 1)}), of_a)
        }
    }
}

#[test]
fn a_simplified_schema_takes_what_the_original_takes_and_still_refuses_a_wrong_type() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let mut definitions = Vec::new();
        let (schema, value) = any_type(&mut random, 3, &mut definitions);
        let definitions: Value =
            definitions.into_iter().enumerate().map(|(n, it)| (n.to_string(), it)).collect();
        let original =
            json!({"type": "object", "properties": {"p": schema}, "required": ["p"], "$defs": definitions});
        for schema in [&original, &simplify(&original)] {
            let validator = jsonschema::validator_for(schema).unwrap();
            let verdicts =
                [json!({"p": value}), json!({"p": true}), json!({})].map(|it| validator.is_valid(&it));
            assert_eq!(verdicts, [true, false, false], "{value}\n{original}\n{schema}");
        }
    }
}

#[test]
fn any_schema_becomes_a_portable_one() {
    fn generate(random: &mut fastrand::Rng, depth: u32) -> Value {
        let keyword = |random: &mut fastrand::Rng| match random.u8(..if depth == 0 { 6 } else { 11 }) {
            0 => ("type", json!(random.choice(["array", "object", "string", "null"]))),
            1 => ("type", json!(["array", "null", "integer"][..random.usize(1..=3)])),
            2 => ("$ref", json!(random.choice(["#", "#/properties/a", "#/nowhere", "other.json"]))),
            3 => ("required", json!(["a", "b"])),
            4 => ("const", [json!("x"), json!(1)][random.usize(..2)].clone()),
            5 => ("enum", json!([])),
            6 => ("properties", json!({"a": generate(random, depth - 1), "c": true})),
            7 => (
                random.choice(["items", "additionalProperties", "not"]).unwrap(),
                generate(random, depth - 1),
            ),
            _ => {
                let list = (0..random.usize(..4)).map(|_| generate(random, depth - 1)).collect();
                (random.choice(["anyOf", "oneOf", "allOf", "prefixItems"]).unwrap(), list)
            }
        };
        (0..random.usize(..4)).map(|_| keyword(random)).collect()
    }
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..3000 {
        let schema = generate(&mut random, 3);
        let simple = simplify(&schema);
        assert!(simple["type"] == "object" && is_portable(&simple), "{schema}\n{simple}");
    }
}

#[tokio::test]
async fn a_changed_tool_list_is_sent() {
    let server = Server::friendly().await;
    let model = model_at(&server.url, "lab/small", "");
    for name in ["a", "a", "b"] {
        let tools = [tool("ls", json!({"properties": {name: true}}))];
        complete(&model, Request { tools: &tools, ..request(&[]) }).await.0.unwrap();
        assert_eq!(server.last_body()["tools"][0]["function"]["parameters"]["properties"], json!({name: {}}));
    }
}

#[tokio::test]
#[ignore = "needs the shared recordings"]
async fn every_protocol_takes_the_tools_of_published_openapi_descriptions() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/openapi");
    let read = |file: &str| std::fs::read(folder.join(file)).unwrap();
    let index: Value = serde_json::from_slice(&read("index.json")).unwrap();
    let server = vendors::start().await;
    for entry in items(&index) {
        let document = Document::parse(&read(entry["file"].as_str().unwrap()), None).unwrap();
        let conversion = Conversion::new(&document, &Choices { name: "api".into(), ..Choices::default() });
        let mut tools: Vec<_> = conversion.unwrap().api.operations.into_iter().map(|it| it.tool).collect();
        for protocol in ["openai-chat", "openai-responses", "anthropic", "gemini"] {
            let model = model_at(&server.url, "lab/small", &format!("protocol = '{protocol}'"));
            let messages = [Message::Host("Hello")];
            complete(&model, Request { tools: &tools, ..request(&messages) }).await.0.unwrap();
            tools.push(tool("refused", json!({"properties": {"ids[]": {}}})));
            complete(&model, Request { tools: &tools, ..request(&messages) }).await.0.unwrap_err();
            tools.pop();
        }
    }
}
