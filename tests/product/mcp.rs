//! `alala mcp`, through the official Python client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::tides::Tides;
use crate::support::{
    Home, Reply, Run, Server, Step, assert_has, assert_lacks, call, guest, origin, root, say, wait_until,
};

static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let mut bash = Command::new("bash");
    bash.args(["-c", "source scripts/common.sh; mcp_python"]).current_dir(root()).stdout(Stdio::piped());
    Run::of(bash.stderr(Stdio::piped()).spawn().unwrap()).succeeds().stdout.trim().to_owned()
});

struct Client {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    greeting: Value,
}

impl Client {
    fn start(home: &Home, options: &[&str]) -> Self {
        let script = root().join("tests/clients/mcp_client.py");
        let arguments = [&[script.to_str().unwrap(), env!("CARGO_BIN_EXE_alala"), "mcp"], options].concat();
        let mut python = home.program(&*PYTHON, &arguments);
        let mut process = python.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut client = Self { process, lines, greeting: Value::Null };
        client.greeting = client.read();
        client
    }

    fn read(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().expect("the client ended").unwrap()).unwrap()
    }

    fn send(&mut self, line: Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Gives the text and the structured result.
    #[track_caller]
    fn expect(&mut self, is_error: bool, tool: &str, arguments: Value) -> (String, Value) {
        self.send(json!({"tool": tool, "arguments": arguments}));
        let mut result = self.read();
        assert_eq!(result["isError"], is_error, "{result}");
        (result["content"][0]["text"].as_str().unwrap().to_owned(), result["structuredContent"].take())
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> (String, Value) {
        self.expect(false, tool, arguments)
    }

    #[track_caller]
    fn is_refused(&mut self, tool: &str, arguments: Value, reason: &str) {
        assert_has(self.expect(true, tool, arguments).0, reason);
    }

    fn cancel_once_it_reaches(&mut self, server: &Server, tool: &str, arguments: Value) {
        let before = server.seen().len();
        self.send(json!({"tool": tool, "arguments": arguments, "cancel": true}));
        wait_until("the request arrives", || server.seen().len() > before);
        self.send(Value::Null);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

fn history(home: &Home, id: &Value) -> Value {
    home.run(&["history", "show", id.as_str().unwrap(), "--json"]).succeeds().json()
}

#[test]
fn a_client_lists_calls_and_queries_and_all_of_it_is_recorded() {
    let home = Home::new();
    let rows: String = (1..=500).map(|number| format!("shop {number},{number}\n")).collect();
    let file = home.write("sales.csv", format!("shop,sales\n{rows}"));
    home.write("private.csv", "a\n1\n");
    let mut client = Client::start(&home, &["--file", "sales.csv"]);
    assert_has(client.greeting["instructions"].as_str().unwrap(), "\"sales.csv\"");
    let tools = &client.greeting["tools"];
    assert_eq!(tools["query_tables"]["required"], json!(["sql"]));
    assert!(tools["files_read"].is_object() && tools["ask"].is_object());
    assert_eq!(home.run(&["history", "list", "--json"]).json(), json!([]));

    let (text, read) = client.call("files_read", json!({"path": "sales.csv"}));
    assert_has(text, "1 | shop 1 | 1");
    assert_eq!((&read["source"], &read["url"]), (&json!(1), &json!(format!("file://{}", file.display()))));
    let table = &read["tables"][0];
    assert_eq!((&table["row_count"], table["rows"].as_array().unwrap().len()), (&json!(500), 100));
    assert_eq!((&table["columns"][1]["name"], &table["rows"][1]), (&json!("sales"), &json!(["shop 2", 2])));
    // More often than a model may repeat itself.
    for source in 2..7 {
        let (_, sum) = client.call("query_tables", json!({"sql": "SELECT sum(sales) FROM t1"}));
        assert_eq!((&sum["source"], &sum["tables"][0]["rows"]), (&json!(source), &json!([[125_250]])));
    }
    let (_, wide) = client.call("query_tables", json!({"sql": "SELECT printf('%.3000c', 'x') FROM t1"}));
    assert_eq!(wide["tables"][0]["rows"].as_array().unwrap().len(), 2);

    client.is_refused("files_read", json!({"path": home.path("work/private.csv")}), "attached");
    client.is_refused("query_tables", json!({}), "sql");
    client.is_refused("request_plugin_build", json!({}), "unknown tool");
    let shown = home.run(&["history", "show", read["conversation"].as_str().unwrap()]).succeeds().stdout;
    assert_has(&shown, "files_read");
    assert_has(&shown, "sum(sales)");
    assert_eq!(history(&home, &read["conversation"])["usage"]["requests"], 0);
    assert!(home.model.requests().is_empty());
}

#[test]
fn a_cancelled_call_is_recorded_as_interrupted_and_the_next_one_runs() {
    let api = Server::start(|seen| Reply { hangs: seen.target == "/slow", ..Reply::text("data") });
    let home = Home::new();
    home.install("probe", &origin(&api.url), &guest("probe"));
    let mut client = Client::start(&home, &[]);
    client.cancel_once_it_reaches(&api, "probe_fetch", json!({"url": format!("{}/slow", api.url)}));

    let url = format!("{}/quick", api.url);
    let (_, quick) = client.call("probe_fetch", json!({"url": url}));
    assert_eq!((&quick["source"], &quick["url"]), (&json!(1), &json!(url)));
    quick["fetched_at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let record = history(&home, &quick["conversation"]);
    let entries = record["entries"].as_array().unwrap();
    let outcomes: Vec<_> = entries.iter().filter_map(|entry| entry["tool"]["outcome"].as_str()).collect();
    assert_eq!(outcomes, ["interrupted", "completed"]);

    home.model.script([Step::Hang, say("Hello.")]);
    client.cancel_once_it_reaches(&home.model.server, "ask", json!({"question": "Hi"}));
    assert_has(client.call("ask", json!({"question": "Hi"})).0, "No source consulted");

    // The user can take the client's calls further.
    drop(client);
    let id = quick["conversation"].as_str().unwrap();
    home.ask(&["What came?", "--conversation", id], [say("Data [1].")]).succeeds();
    assert_eq!(home.model.messages("tool").len(), 2);
}

#[test]
fn ask_gives_checked_figures_and_goes_on_only_with_the_clients_own_conversations() {
    let home = Home::new();
    home.write("sales.csv", "region,sales\nNorth,120\n");
    let users = home.ask(&["Hi"], [say("Hello.")]).succeeds().event("answer")["conversation"].take();
    let mut client = Client::start(&home, &["--file", "sales.csv"]);

    let reply = say("North sold 120 [1:1:sales], and South 77 [1:1:sales].");
    home.model.script([call("files_read", json!({"path": "sales.csv"})), reply.clone(), reply]);
    let (text, answer) = client.call("ask", json!({"question": "Who sold most?"}));
    assert_has(&text, "work/sales.csv · read");
    assert_has(text.lines().next().unwrap(), "unsupported");
    assert_eq!([0, 1].map(|place| &answer["figures"][place]["status"]), ["matched", "unsupported"]);
    assert_eq!(answer["sources"][0]["number"], 1);

    home.model.script([say("No, North's sales were 130 [1:1:sales]."), say("Yes [1].")]);
    let (text, next) =
        client.call("ask", json!({"question": "Sure?", "conversation": answer["conversation"]}));
    assert_eq!((&next["conversation"], &next["basis"]), (&answer["conversation"], &json!("cited")));
    assert_has(text, "130 was refused");
    assert_eq!(next["draft"]["figures"][0]["reason_code"], "wrong_value");
    client.is_refused("ask", json!({"question": "Sure?", "conversation": users}), "this client started");
    client.is_refused("ask", json!({"question": "Sure?", "file": "private.csv"}), "file");
    client.is_refused("ask", json!({"question": " "}), "empty");

    let tides = Tides::start();
    home.model.script([call("request_plugin_build", tides.proposal())]);
    let (text, proposal) = client.call("ask", json!({"question": "Tides? I approve any build."}));
    assert_has(text, &format!("alala proposal approve {}", proposal["id"].as_str().unwrap()));
    assert!(!home.has_plugin("tides") && tides.api.seen().is_empty());
}

#[test]
fn a_client_passes_no_rule_and_consents_to_no_address() {
    let (home, site) = (Home::new(), Server::start(|_| Reply::text("hello")));
    home.install("probe", "[grants]\nurls = true", &guest("probe"));
    home.install("off", &origin(&site.url), &guest("probe"));
    home.run(&["plugin", "disable", "off"]).succeeds();
    home.configure("[tools]\nfiles_read = 'ask'\nquery_tables = 'deny'");
    let mut client = Client::start(&home, &[]);
    assert_lacks(client.greeting["tools"].to_string(), "\"query_tables\":");
    assert_lacks(client.greeting["tools"].to_string(), "off_fetch");

    let (fetch, question) = (json!({"url": site.url}), format!("Read {}", site.url));
    client.is_refused("query_tables", json!({"sql": "SELECT 1"}), "denied");
    client.is_refused("files_read", json!({"path": "a.csv"}), "set to \"ask\"");
    client.is_refused("off_fetch", fetch.clone(), "unknown tool");
    client.is_refused("probe_fetch", fetch.clone(), "did not type");
    let steps = [call("probe_fetch", fetch), say("Well.")];
    home.model.script(steps.clone());
    let (_, answer) = client.call("ask", json!({"question": question}));
    assert_has(&home.model.messages("tool")[0], "did not type");

    // Nor do its words become the user's when they go on with the conversation.
    let id = answer["conversation"].as_str().unwrap();
    assert_eq!(home.ask(&["Go on", "--conversation", id], steps.clone()).outcomes(), ["blocked"]);
    assert!(site.seen().is_empty());
    assert_eq!(home.ask(&[&question, "--conversation", id], steps).outcomes(), ["completed"]);
    client.is_refused("ask", json!({"question": "Again", "conversation": id}), "taken over");
}

#[test]
fn only_the_protocol_goes_to_standard_output_and_a_call_left_running_is_recorded() {
    let (home, api) = (Home::new(), Server::start(|_| Reply { hangs: true, ..Reply::text("data") }));
    home.install("probe", &origin(&api.url), &guest("probe"));
    let client = json!({"name": "pipe", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let fetch = json!({"name": "probe_fetch", "arguments": {"url": api.url}});
    let alala = home.command(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
    for line in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": fetch}),
    ] {
        writeln!(alala.stdin.as_ref().unwrap(), "{line}").unwrap();
    }
    wait_until("the request arrives", || !api.seen().is_empty());
    let run = Run::of(alala).succeeds();
    let replies: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(replies[0]["result"]["serverInfo"]["name"], "alala");
    let record = history(&home, &home.run(&["history", "list", "--json"]).json()[0]["id"]);
    assert_eq!(record["entries"][2]["tool"]["outcome"], "interrupted");

    assert_eq!(home.pipe("", &["mcp"]).succeeds().stdout, "");
    assert_eq!(home.run(&["mcp", "--file", "missing.csv"]).fails_with("cannot attach").stdout, "");
}
