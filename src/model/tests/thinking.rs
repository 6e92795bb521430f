//! What each model is told of the level of thinking.

use super::*;
use crate::config::Thinking::{self, High, Low, Medium, Off};
use crate::model::presets::PRESETS;

async fn told(name: &str, thinking: Option<Thinking>) -> Value {
    let body = body_for(name, Request { thinking, ..request(&[Message::Host("Hello")]) }).await;
    let places = [
        "/thinking",
        "/output_config",
        "/reasoning",
        "/reasoning_effort",
        "/generationConfig/thinkingConfig",
    ];
    places.iter().filter_map(|place| body.pointer(place).cloned()).collect()
}

#[tokio::test]
async fn f35_claudes_options_differ_by_generation() {
    let adaptive = json!({"type": "adaptive", "display": "summarized"});
    let mut bound = adaptive.clone();
    bound["block_binding"] = json!({"prefix_mismatch_behavior": "drop_block"});
    for (model, level, expected) in [
        ("claude-haiku-4-5", None, json!([])),
        ("claude-haiku-4-5", Some(Off), json!([{"type": "disabled"}])),
        ("claude-haiku-4-5-20251001", Some(Low), json!([{"type": "enabled", "budget_tokens": 2048}])),
        ("claude-haiku-4-5", Some(High), json!([{"type": "enabled", "budget_tokens": 3000}])),
        ("claude-sonnet-4-6", Some(Medium), json!([adaptive, {"effort": "medium"}])),
        ("claude-opus-5-5", None, json!([bound])),
        ("claude-opus-5-5", Some(Off), json!([bound, {"effort": "low"}])),
        ("claude-unheard-of", Some(High), json!([adaptive, {"effort": "high"}])),
    ] {
        assert_eq!(told(&format!("anthropic/{model}"), level).await, expected, "{model} {level:?}");
    }
    let cramped = Request { thinking: Some(Low), max_output: 1000, ..request(&[Message::Host("Hello")]) };
    assert_eq!(body_for("anthropic/claude-haiku-4-5", cramped).await.get("thinking"), None);
}

#[tokio::test]
async fn each_model_gets_the_nearest_setting_that_it_has() {
    for (name, level, expected) in [
        ("openai/gpt-5.4", None, json!([])),
        ("openai/gpt-5.4", Some(Off), json!([{"effort": "none"}])),
        ("openai/gpt-5", Some(Off), json!([{"effort": "minimal", "summary": "auto"}])),
        ("openai/gpt-4o", Some(High), json!([])),
        ("gemini/gemini-3.8-flash", None, json!([{"includeThoughts": true}])),
        (
            "gemini/models/gemini-3.8-flash",
            Some(Off),
            json!([{"includeThoughts": true, "thinkingLevel": "low"}]),
        ),
        ("gemini/gemini-2.5-flash", Some(Off), json!([{"includeThoughts": false, "thinkingBudget": 0}])),
        ("gemini/gemini-2.5-pro", Some(Off), json!([{"includeThoughts": true, "thinkingBudget": 128}])),
        ("gemini/gemma", None, json!([])),
        ("deepseek/deepseek-flash", Some(Off), json!([{"type": "disabled"}])),
        ("deepseek/deepseek-flash", Some(Medium), json!(["high"])),
        ("moonshot/kimi-k2.6", Some(Low), json!([{"type": "enabled"}])),
        ("lab/small", Some(Medium), json!(["medium"])),
        ("lab/small", None, json!([])),
    ] {
        assert_eq!(told(name, level).await, expected, "{name} {level:?}");
    }
}

#[test]
fn the_presets_give_all_four_levels_or_none() {
    for preset in PRESETS.iter() {
        let lists = preset.models.values().map(|listed| &listed.thinking).chain([&preset.thinking]);
        assert!(lists.flatten().all(|settings| matches!(settings.len(), 0 | 4)), "{}", preset.name);
    }
}

#[test]
fn a_level_is_read_as_people_type_it() {
    assert_eq!(" High".parse(), Ok(High));
    assert!("max".parse::<Thinking>().unwrap_err().to_string().contains("`off`, `low`, `medium`, `high`"));
}
