//! One server for all four protocols, which refuses what the real ones refuse. Each reply has
//! reasoning signed with the model's name, a text, and two calls.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::server::{Received, Server, json_response, sse};
use super::{KEY, anthropic, delta, event, finish, fragment, gemini, responses, says};

pub async fn start() -> Server {
    Server::start(|request| match answer(request) {
        Ok(stream) => sse(stream),
        Err(fault) => json_response(400, json!({"error": {"message": fault.to_string()}})),
    })
    .await
}

fn answer(request: &Received) -> Result<String> {
    let (body, number) = (&request.body, request.number);
    let in_path =
        request.path.strip_prefix("/v1/models/").and_then(|rest| rest.strip_suffix(":streamGenerateContent"));
    let model = in_path.or(body["model"].as_str()).unwrap_or_default();
    let signature = format!("signed-by:{model}:{number}");
    for signer in body.to_string().split("signed-by:").skip(1) {
        ensure!(signer.starts_with(&format!("{model}:")), "another model's signature");
    }
    check_tools(body)?;
    let header = |name: &str| request.headers.get(name).map_or("", |value| value.to_str().unwrap());
    let events = match &*request.path {
        "/v1/chat/completions" => {
            check_chat(body, model)?;
            // Like Kimi's: the same in every turn, and in characters that others refuse.
            let id = |n| {
                if model.contains("mistral") {
                    format!("own{number:05}{n}")
                } else {
                    format!("functions.ls:{n}")
                }
            };
            let calls = [0, 1].map(|n| fragment(Some(n), Some(&id(n)), Some("ls"), r#"{"n":1}"#)).concat();
            return Ok(delta(json!({"reasoning_content": signature}))
                + &says("Looking.")
                + &calls
                + &finish("tool_calls"));
        }
        "/v1/messages" => {
            ensure!(header("x-api-key") == KEY && header("anthropic-version") == "2023-06-01", "headers");
            ensure!(
                body["thinking"]["block_binding"].is_null() == header("anthropic-beta").is_empty(),
                "beta"
            );
            check_anthropic(body)?;
            anthropic::turn(&signature, number)
        }
        "/v1/responses" => {
            ensure!(header("authorization") == format!("Bearer {KEY}"), "headers");
            check_responses(body)?;
            responses::turn(&signature, number)
        }
        _ => {
            ensure!(
                header("x-goog-api-key") == KEY && request.query.as_deref() == Some("alt=sse"),
                "headers"
            );
            check_gemini(body)?;
            gemini::turn(&signature)
        }
    };
    Ok(events.into_iter().map(event).collect())
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Holds each protocol to the strictest rules of any.
fn check_tools(body: &Value) -> Result<()> {
    let tools = items(body.pointer("/tools/0/functionDeclarations").unwrap_or(&body["tools"]));
    for tool in tools.iter().map(|tool| tool.get("function").unwrap_or(tool)) {
        ensure!(is_name(text(&tool["name"])), "the name of the tool {}", tool["name"]);
        let schema =
            ["parameters", "input_schema", "parametersJsonSchema"].iter().find_map(|key| tool.get(key));
        let schema = schema.filter(|it| it["type"] == "object" && it["properties"].is_object());
        ensure!(
            schema.is_some_and(|it| jsonschema::meta::is_valid(it) && is_portable(it)),
            "the schema in {tool}"
        );
    }
    Ok(())
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

pub fn is_portable(schema: &Value) -> bool {
    is_portable_with(schema, is_name)
}

/// Simplifying renames no property.
pub fn is_portable_but_for_names(schema: &Value) -> bool {
    is_portable_with(schema, |_| true)
}

fn is_portable_with(schema: &Value, is_name: fn(&str) -> bool) -> bool {
    let is_portable = |schema: &Value| is_portable_with(schema, is_name);
    let fits = |(key, value): (&String, &Value)| match key.as_str() {
        "type" | "description" => value.is_string(),
        "minimum" | "maximum" | "minLength" | "maxLength" | "minItems" | "maxItems" => value.is_number(),
        "default" => !value.is_null(),
        "enum" => items(value).iter().all(Value::is_string),
        "required" => items(value).iter().all(|name| schema["properties"].get(text(name)).is_some()),
        "properties" => {
            value.as_object().is_some_and(|all| all.iter().all(|(name, it)| is_name(name) && is_portable(it)))
        }
        "items" => is_portable(value),
        "anyOf" => schema.get("type").is_none() && items(value).iter().all(is_portable),
        _ => false,
    };
    schema.as_object().is_some_and(|all| all.iter().all(fits))
        && (schema["type"] != "array" || schema.get("items").is_some())
}

fn check_chat(body: &Value, model: &str) -> Result<()> {
    let (mistral, mut open, mut previous) = (model.contains("mistral"), Vec::new(), "");
    for message in items(&body["messages"]) {
        let role = text(&message["role"]);
        match role {
            "tool" => ensure!(open.pop() == Some(text(&message["tool_call_id"])), "a result with no call"),
            _ => ensure!(open.is_empty(), "a call with no result"),
        }
        open.extend(items(&message["tool_calls"]).iter().rev().map(|call| text(&call["id"])));
        ensure!(open.iter().all(|id| (1..=40).contains(&id.len())), "the length of an id");
        if mistral {
            ensure!(open.iter().all(|id| id.len() == 9 && id.chars().all(char::is_alphanumeric)), "an id");
            ensure!(
                (previous, role) != ("tool", "user") && message["reasoning_content"].is_null(),
                "Mistral"
            );
        }
        ensure!(
            !(model.contains("deepseek") && role == "assistant") || message["reasoning_content"].is_string()
        );
        previous = role;
    }
    ensure!(open.is_empty(), "a call with no result");
    Ok(())
}

fn check_anthropic(body: &Value) -> Result<()> {
    let (messages, mut open, mut ids) = (items(&body["messages"]), Vec::new(), HashSet::new());
    for (position, message) in messages.iter().enumerate() {
        ensure!(message["role"] == ["user", "assistant"][position % 2], "roles must alternate");
        ensure!(!items(&message["content"]).is_empty(), "an empty message");
        let mut awaited = std::mem::take(&mut open).into_iter();
        for block in items(&message["content"]) {
            ensure!(awaited.next() == block.get("tool_use_id"), "results must open the next message");
            match text(&block["type"]) {
                "text" => ensure!(!text(&block["text"]).trim().is_empty(), "blank text"),
                "thinking" => ensure!(!text(&block["signature"]).is_empty(), "unsigned thinking"),
                "tool_use" => {
                    let id = text(&block["id"]);
                    ensure!(
                        id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) && ids.insert(id),
                        "an id"
                    );
                    ensure!(block["input"].is_object(), "input must be an object");
                    open.push(&block["id"]);
                }
                _ => {}
            }
        }
        ensure!(awaited.next().is_none(), "a call with no result");
    }
    ensure!(messages.len() % 2 == 1, "the last message must be the user's");
    ensure!(body.to_string().matches("cache_control").count() <= 4, "too many cache marks");
    ensure!(body["temperature"].is_null(), "temperature is deprecated");
    let takes_budget = text(&body["model"]).contains("4-5");
    match text(&body["thinking"]["type"]) {
        "enabled" => {
            let budgets = 1024..body["max_tokens"].as_u64().unwrap();
            ensure!(
                takes_budget && budgets.contains(&body["thinking"]["budget_tokens"].as_u64().unwrap()),
                "budget"
            );
            let replies = messages.iter().rev().skip(1).step_by(2).map(|message| items(&message["content"]));
            let opening =
                replies.take_while(|blocks| blocks.iter().any(|block| block["type"] == "tool_use")).last();
            ensure!(opening.is_none_or(|blocks| blocks[0]["type"] == "thinking"), "expected thinking");
        }
        "adaptive" => ensure!(!takes_budget, "adaptive thinking is not supported"),
        _ => {}
    }
    Ok(())
}

fn check_responses(body: &Value) -> Result<()> {
    ensure!(body["store"] == false, "the conversation would be stored");
    let (input, mut open, mut reasoned) = (items(&body["input"]), Vec::new(), false);
    for (position, item) in input.iter().enumerate() {
        match text(&item["type"]) {
            "reasoning" => {
                ensure!(
                    item["encrypted_content"].is_string() && item["summary"].is_array(),
                    "item not found"
                );
                ensure!(
                    input.get(position + 1).is_some_and(|next| next["id"].is_string()),
                    "no following item"
                );
                reasoned = true;
            }
            "function_call" => {
                ensure!(reasoned || item["id"].is_null(), "a call without its reasoning");
                ensure!((1..=64).contains(&text(&item["call_id"]).len()) && item["arguments"].is_string());
                open.insert(0, &item["call_id"]);
            }
            "function_call_output" => {
                ensure!(open.pop() == Some(&item["call_id"]), "a result with no call");
                reasoned = false;
            }
            "message" => {
                let kind = if item["role"] == "user" { "input_text" } else { "output_text" };
                ensure!(item["content"][0]["type"] == kind, "the type of a text");
            }
            other => bail!("an item of type {other:?}"),
        }
    }
    ensure!(open.is_empty(), "a call with no result");
    Ok(())
}

fn check_gemini(body: &Value) -> Result<()> {
    let (mut open, mut previous) = (Vec::new(), "model");
    for content in items(&body["contents"]) {
        let parts = items(&content["parts"]);
        let named = |kind| -> Vec<_> {
            parts
                .iter()
                .filter_map(|part| part.get(kind))
                .map(|it: &Value| (&it["name"], &it["id"]))
                .collect()
        };
        ensure!(!parts.is_empty() && named("functionResponse") == open, "responses must match calls");
        open = named("functionCall");
        if let Some(first) = parts.iter().find(|part| part["functionCall"].is_object()) {
            ensure!(first["thoughtSignature"].is_string(), "a call is missing a thought signature");
            ensure!(first["functionCall"]["args"].is_object() && previous == "user", "a call out of place");
        }
        ensure!(open.iter().all(|(_, id)| id.is_null()), "an id that Gemini did not give");
        previous = text(&content["role"]);
    }
    ensure!(open.is_empty(), "a call with no result");
    Ok(())
}
