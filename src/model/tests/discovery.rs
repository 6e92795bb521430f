//! Choosing a model. Every local server's address is one of the test's own.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;

use anyhow::Result;
use async_trait::async_trait;
use axum::response::Response;

use super::server::{Received, Server, closed_port, json_response, respond, sse};
use super::*;
use crate::model::Setup;
use crate::model::discovery::Search;
use crate::model::presets::PRESETS;

#[derive(Default)]
struct User {
    agrees: bool,
    told: Mutex<Vec<String>>,
}

#[async_trait]
impl Setup for User {
    fn notice(&self, text: &str) {
        self.told.lock().unwrap().push(text.into());
    }

    async fn may_download(&self, what: &str) -> bool {
        self.notice(what);
        self.agrees
    }

    fn download_progress(&self, done: u64, total: u64) {
        self.notice(&format!("{done}/{total}"));
    }
}

impl User {
    async fn choose(
        &self,
        urls: &[(&str, &str)],
        variables: &[(&str, &str)],
        wanted: Option<&str>,
    ) -> Result<Model> {
        let (_port, closed) = closed_port();
        let mut config = Config::default();
        for (name, url) in
            ["ollama", "llamacpp", "lmstudio", "vllm"].map(|name| (name, &*closed)).iter().chain(urls)
        {
            config.providers.entry((*name).into()).or_default().base_url = Some((*url).into());
        }
        Search { config: &config, cache: "".as_ref(), setup: self, environment: &environment(variables) }
            .choose(wanted)
            .await
    }

    fn told(&self) -> String {
        self.told.lock().unwrap().join("\n")
    }
}

fn environment<'a>(variables: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + Sync + 'a {
    |name| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).into())
}

fn resolve(name: &str, config: &str, variables: &[(&str, &str)]) -> Result<Provider> {
    Provider::resolve(name, &toml::from_str(config).unwrap(), &environment(variables))
}

fn summary(model: Result<Model>) -> String {
    model.map_or_else(
        |error| format!("{error:#}"),
        |model| format!("{} {}", model.name(), model.context_window()),
    )
}

/// An Ollama with these models, whose names say what they can do.
fn ollama(models: &'static [&str], pull: &'static str) -> impl Fn(&Received) -> Response {
    move |request| {
        let listed = |name: &&str| json!({"name": name, "context_length": 4096, "remote_host": name.contains("cloud").then_some("far")});
        let name = request.body["model"].as_str().unwrap_or_default();
        match &*request.path {
            "/api/tags" | "/api/ps" => {
                json_response(200, json!({"models": models.iter().map(listed).collect::<Value>()}))
            }
            "/api/show" if name.contains("plain") => {
                json_response(200, json!({"capabilities": ["completion"]}))
            }
            "/api/show" if name.contains("old") => json_response(200, json!({"template": "{{ if .Tools }}"})),
            "/api/show" if !name.contains("missing") => {
                let info = json!({"general.architecture": "q", "q.context_length": 20_000});
                json_response(
                    200,
                    json!({"capabilities": ["tools"], "parameters": "stop x\nnum_ctx   32768", "model_info": info}),
                )
            }
            "/api/generate" => json_response(200, json!({"done": true})),
            "/api/pull" => respond(200, &[], pull),
            _ => json_response(404, json!({"error": "not found"})),
        }
    }
}

#[tokio::test]
async fn each_vendors_key_is_enough_and_asks_no_server() {
    let server = Server::start(ollama(&["tools"], "")).await;
    for preset in PRESETS.iter().filter(|preset| preset.server.is_none()) {
        let variables = [(preset.key_variable.as_deref().unwrap(), KEY)];
        let model = User::default().choose(&[("ollama", &server.url)], &variables, None).await;
        let id = preset.default_model.as_deref().unwrap();
        assert_eq!(summary(model), format!("{}/{id} {}", preset.name, preset.models[id].window));
    }
    assert!(server.received().is_empty());
}

#[tokio::test]
async fn a_vendors_key_reaches_another_address_only_when_named() {
    let server = Server::start(|_| sse(event(json!({"type": "response.completed"})))).await;
    let variables = [("OPENAI_API_KEY", " sk-1\n")];
    greet(&User::default().choose(&[("openai", &server.url)], &variables, None).await.unwrap())
        .await
        .0
        .unwrap();
    assert_eq!(server.received()[0].authorization, None);

    let named = "[providers.openai]\nbase_url = 'http://127.0.0.1:1'\napi_key_env = 'OPENAI_API_KEY'";
    assert_eq!(resolve("openai", named, &variables).unwrap().key.unwrap().expose(), "sk-1");
}

#[tokio::test]
async fn the_wanted_model_beats_the_configs_and_costs_no_request() {
    let server = Server::friendly().await;
    let config =
        format!("model = 'lab/a'\n[providers.lab]\nbase_url = '{}'\ncontext_window = 999", server.url);
    let config = toml::from_str(&config).unwrap();
    let search =
        Search { config: &config, cache: "".as_ref(), setup: &User::default(), environment: &|_| None };
    assert_eq!(summary(search.choose(None).await), "lab/a 999");
    assert_eq!(summary(search.choose(Some(" lab/org/b:7b ")).await), "lab/org/b:7b 999");
    assert!(summary(search.choose(Some("lab")).await).contains("lab/MODEL"));
    assert!(summary(search.choose(Some("gpt-5")).await).contains("provider/model with one of lab, openai"));
    assert!(
        summary(search.choose(Some("groq/x")).await).contains("set the environment variable GROQ_API_KEY")
    );
    assert!(server.received().is_empty());
}

#[tokio::test]
async fn ollama_offers_a_local_model_that_calls_tools_with_its_real_window() {
    let server = Server::start(ollama(&["plain", "cloud", "tools", "old:latest"], "")).await;
    let user = User::default();
    let choose = async |wanted| summary(user.choose(&[("ollama", &server.url)], &[], wanted).await);
    assert_eq!(choose(None).await, "ollama/tools 20000");
    assert_eq!(user.told(), "");
    assert_eq!(choose(Some("ollama/old")).await, "ollama/old 4096");
    assert!(user.told().contains("OLLAMA_CONTEXT_LENGTH"));
    assert!(choose(Some("ollama/missing")).await.contains("`ollama pull missing`, or use one of plain"));
}

#[tokio::test]
async fn other_local_servers_tell_their_model_and_window() {
    let server = Server::start(|request| {
        let embedder = json!({"id": "e", "type": "embeddings", "state": "loaded"});
        let loaded = json!({"id": "b", "state": "loaded", "capabilities": ["tool_use"], "loaded_context_length": 3000});
        let answer = match &*request.path {
            "/props" => json!({"default_generation_settings": {"n_ctx": 2000}}),
            "/v1/models" => json!({"data": [{"id": "m.gguf"}]}),
            "/api/v0/models" => json!({"data": [embedder, {"id": "a", "capabilities": ["tool_use"]}, loaded]}),
            _ => json!({"data": [{"id": "v", "max_model_len": 5000}]}),
        };
        json_response(200, answer)
    })
    .await;
    let (user, url) = (User::default(), &*server.url);
    assert_eq!(
        summary(user.choose(&[("llamacpp", url), ("lmstudio", url)], &[], None).await),
        "llamacpp/m.gguf 2000"
    );
    assert_eq!(
        summary(user.choose(&[("llamacpp", url)], &[], Some("llamacpp/any")).await),
        "llamacpp/any 2000"
    );
    assert_eq!(summary(user.choose(&[("lmstudio", url)], &[], None).await), "lmstudio/b 3000");
    assert_eq!(
        summary(user.choose(&[("vllm", &format!("{url}/gpu/v1"))], &[], Some("vllm")).await),
        "vllm/v 5000"
    );
}

#[tokio::test]
async fn with_nothing_found_three_lines_say_what_to_do() {
    let website = Server::start(|_| respond(200, &[], "<html>")).await;
    let empty = tempfile::tempdir().unwrap();
    let variables = [("PATH", empty.path().to_str().unwrap())];
    let message = summary(User::default().choose(&[("llamacpp", &website.url)], &variables, None).await);
    assert!(message.starts_with("no model was found") && message.lines().count() == 3, "{message}");
}

#[tokio::test]
async fn a_model_is_downloaded_only_after_a_yes() {
    let statuses = r#"{"status":"pulling manifest"}
        {"digest":"a","total":10}
        {"digest":"a","total":10,"completed":10}
        {"digest":"b","total":2,"completed":2}
        {"status":"success"}"#;
    let server = Server::start(ollama(&["plain"], statuses)).await;
    let refusal = summary(User::default().choose(&[("ollama", &server.url)], &[], None).await);
    assert!(refusal.contains("ollama pull") && refusal.lines().count() == 3, "{refusal}");
    assert!(server.received().iter().all(|request| request.path != "/api/pull"));

    let user = User { agrees: true, ..User::default() };
    assert_eq!(
        summary(user.choose(&[("ollama", &server.url)], &[], None).await),
        "ollama/qwen3:4b-instruct 20000"
    );
    assert!(user.told().ends_with("GB) with Ollama\n0/10\n10/10\n12/12"), "{}", user.told());

    for (statuses, reason) in
        [(r#"{"error":"disk full"}"#, "disk full"), (r#"{"status":"pulling"}"#, "broke off")]
    {
        let server = Server::start(ollama(&[], statuses)).await;
        assert!(summary(user.choose(&[("ollama", &server.url)], &[], None).await).contains(reason));
    }
}

#[tokio::test]
async fn an_installed_ollama_is_started() {
    let folder = tempfile::tempdir().unwrap();
    let [program, note] = ["ollama", "note"].map(|name| folder.path().join(name));
    // It stays until the test's folder goes.
    let script = r#"#!/bin/sh
        echo "$1 $OLLAMA_HOST $OLLAMA_CONTEXT_LENGTH" > "$PATH/note"
        while [ -e "$PATH/note" ]; do /bin/sleep 0.1; done"#;
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
    let (port, url) = closed_port();
    let listen_once_started = async {
        while !fs::read_to_string(&note).is_ok_and(|note| note.ends_with('\n')) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(Server::on(port.listen(8).unwrap(), ollama(&["tools"], "")))
    };
    let (user, urls, variables) =
        (User::default(), [("ollama", &*url)], [("PATH", folder.path().to_str().unwrap())]);
    let (model, _) = tokio::try_join!(user.choose(&urls, &variables, None), listen_once_started).unwrap();
    assert_eq!(model.name(), "ollama/tools");
    assert_eq!(fs::read_to_string(&note).unwrap(), format!("serve {url} 16384\n"));
    assert!(user.told().starts_with("Started Ollama"));

    fs::remove_file(&program).unwrap();
    std::os::unix::fs::symlink("/usr/bin/false", &program).unwrap();
    assert!(summary(user.choose(&[], &variables, None).await).contains("run `ollama serve`"));
}

#[test]
fn ollama_host_is_read_as_ollama_reads_it() {
    for (host, url) in [
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8000", "http://127.0.0.1:8000/v1"),
        (" \"box:bad\" ", "http://box:11434/v1"),
        ("http://box", "http://box/v1"),
        ("https://box/ollama/", "https://box/ollama/v1"),
        ("::1", "http://[::1]:11434/v1"),
        ("[::]:99", "http://[::1]:99/v1"),
    ] {
        assert_eq!(resolve("ollama", "", &[("OLLAMA_HOST", host)]).unwrap().base_url.as_str(), url);
    }
    let config = "providers.ollama.base_url = 'http://mine:1'";
    assert_eq!(
        resolve("ollama", config, &[("OLLAMA_HOST", "box")]).unwrap().base_url.as_str(),
        "http://mine:1/v1"
    );
}

#[test]
fn a_base_url_is_taken_as_people_paste_it_and_errors_quote_no_key() {
    let lab = |settings: &str| resolve("lab", &format!("[providers.lab]\n{settings}"), &[]);
    for pasted in ["http://box/v1", " http://box/v1/ ", "http://box/v1/chat/completions"] {
        let url = lab(&format!("base_url = '{pasted}'")).unwrap().url("chat/completions");
        assert_eq!(url.as_str(), "http://box/v1/chat/completions");
    }
    for (settings, remedy) in [
        ("", "set providers.lab.base_url"),
        ("base_url = 'localhost:8080/v1'", "write it like http://"),
        ("base_url = 'http://box/v1?key=sk-1'", "api_key_env"),
        ("base_url = 'http://me:sk-1@box/v1'", "api_key_env"),
        ("base_url = 'http://box/v1'\napi_key_env = 'sk-1'", "not the key"),
    ] {
        let message = format!("{:#}", lab(settings).err().unwrap());
        assert!(message.contains(remedy) && !message.contains("sk-1"), "{message}");
    }
}

#[test]
fn a_key_that_was_pasted_with_odd_characters_is_refused_without_being_quoted() {
    let openai = |key| resolve("openai", "", &[("OPENAI_API_KEY", key)]);
    for key in ["“sk-1”", "sk-1\u{200b}"] {
        let message = openai(key).err().unwrap().to_string();
        assert!(message.contains("OPENAI_API_KEY") && !message.contains("sk-1"), "{message}");
    }
    assert_eq!(openai("sk-1\u{a0}").unwrap().key.unwrap().expose(), "sk-1");
}
