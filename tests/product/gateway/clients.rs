//! Other people's clients, unchanged.

use std::process::Command;

use serde_json::json;

use super::serve;
use super::upstreams::{PROTOCOLS, SIGNATURE, done, reads};
use crate::support::{Reply, Run, Server, assert_has, root};

/// A variable that this function of the scripts sets, once it has installed what it names.
fn installed(function: &str, variable: &str) -> String {
    let line = format!("source scripts/common.sh; {function}; printf %s \"${variable}\"");
    let output = Command::new("bash").args(["-c", &line]).current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn openais_client_streams_a_call_through_a_group_whose_first_member_is_down() {
    let down = Server::start(|_| Reply::text("down").status(503));
    let more = format!("down.base_url = '{}/v1'\n[groups.daily]\nmodels = ['down/d', 'lab/m']", down.url);
    let (home, served) = serve("anthropic", &more);
    home.model.script([reads("anthropic"), done("anthropic")]);
    let (script, url) = (root().join("tests/clients/tool_call.py"), format!("{}/v1", served.url));
    let arguments = [script.to_str().unwrap(), &url, &served.gateway_key, "group/daily"];
    let run = Run::of(home.program(installed("need_openai", "OPENAI_PYTHON"), &arguments).spawn().unwrap());
    assert_eq!(
        run.succeeds().json(),
        json!({
            "model": "lab/m", "arguments": {"path": "a.txt"}, "finish": "tool_calls", "tokens": 12,
            "answer": "Done.", "refusal": "invalid_api_key",
        })
    );
    assert!(!down.seen().is_empty());
    assert_has(home.model.requests()[1].to_string(), SIGNATURE);
}

#[test]
fn pi_completes_a_tool_loop_in_front_of_every_protocol() {
    let [node, pi] = ["NODE", "PI"].map(|variable| installed("need_pi", variable));
    for protocol in PROTOCOLS {
        let (home, served) = serve(protocol, "");
        home.model.script([reads(protocol), done(protocol)]);
        home.write("a.txt", "a hooked twig");
        let provider = json!({
            "baseUrl": format!("{}/v1", served.url), "apiKey": served.gateway_key,
            "api": "openai-completions", "models": [{"id": "lab/m"}],
        });
        home.write("pi/models.json", json!({"providers": {"alala": provider}}).to_string());
        let arguments =
            [&pi, "--offline", "--provider", "alala", "--model", "lab/m", "-p", "What is in a.txt?"];
        let mut command = home.program(&node, &arguments);
        command.env("PI_CODING_AGENT_DIR", home.path("work/pi")).env("PI_TELEMETRY", "0");
        assert_has(Run::of(command.spawn().unwrap()).succeeds().stdout, "Done.");
        let sent = home.model.requests()[1].to_string();
        assert_has(&sent, "a hooked twig");
        assert_has(&sent, SIGNATURE);
    }
}
