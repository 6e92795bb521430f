//! A small API, and the steps with which a scripted model writes the tour's plugin for it.

use serde_json::{Value, json};

use super::{Home, Reply, Seen, Server, Step, call, say};

const SOURCE: &str = include_str!("../../../examples/tour/plugin/src/lib.rs");

pub struct Tides {
    pub api: Server,
}

impl Tides {
    pub fn start() -> Self {
        Self { api: Server::start(Self::answer) }
    }

    pub fn answer(request: &Seen) -> Reply {
        match request.target.as_str() {
            "/docs" => {
                let page =
                    "<html><script>ignored()</script><h1>Tides</h1><p>GET <code>/v1/tides?port=</code></p>";
                Reply::text(page).header("content-type", "text/html")
            }
            "/v1/tides?port=Brest" => Reply::json(json!([{"day": "2027-01-02", "height": 6.85}])),
            _ => Reply::text("no such port, says the server").status(404),
        }
    }

    pub fn proposal(&self) -> Value {
        let url = &self.api.url;
        json!({"plugin": "tides", "capability": "Tide heights", "reason": "No tool has them", "origins": [url], "docs_urls": [format!("{url}/docs")]})
    }

    /// Asks a question that ends in a proposal, and gives its id.
    pub fn propose(&self, home: &Home) -> String {
        home.propose(self.proposal())
    }

    pub fn source(&self) -> String {
        SOURCE.replace("https://tides.example", &self.api.url)
    }

    /// Everything but `src/lib.rs`.
    pub fn write_the_rest(&self) -> Vec<Step> {
        let url = format!("{}/v1/tides?port=Brest", self.api.url);
        let case = json!({
            "tool": "heights",
            "arguments": {"port": "Brest"},
            "http": [{"url": url, "file": "fixtures/brest.json"}],
            "expect": {"tables": [{"rows": [{"height": 6.85}]}]},
        });
        vec![
            call("probe", json!({"url": url, "save_as": "brest.json"})),
            write("tests/brest.json", &case.to_string()),
            write("README.md", include_str!("../../../examples/tour/plugin/README.md")),
            edit(
                "plugin.toml",
                "examples = []",
                "examples = ['Tide at Brest?', 'Highest tide?', 'Tides today?']",
            ),
        ]
    }

    pub fn write_it_all(&self) -> Vec<Step> {
        [self.write_the_rest(), vec![write("src/lib.rs", &self.source())]].concat()
    }

    pub fn answer_with_it() -> Vec<Step> {
        vec![call("tides_heights", json!({"port": "Brest"})), say("It is high [1].")]
    }

    pub fn install(&self, home: &Home) {
        let id = self.propose(home);
        home.approve(&id, [self.write_it_all(), vec![say("Done.")], Self::answer_with_it()].concat())
            .succeeds();
    }
}

pub fn write(path: &str, content: &str) -> Step {
    call("write", json!({"path": path, "content": content}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Step {
    call("edit", json!({"path": path, "old": old, "new": new}))
}

impl Home {
    pub fn propose(&self, arguments: Value) -> String {
        let run = self.ask(&["How high is the tide at Brest?"], [call("request_plugin_build", arguments)]);
        run.exits(3).event("proposal")["id"].as_str().unwrap().to_owned()
    }

    pub fn approve(&self, id: &str, steps: impl IntoIterator<Item = Step>) -> super::Run {
        self.model.script(steps);
        self.run(&["proposal", "approve", id, "--yes", "--json"])
    }

    pub fn has_plugin(&self, name: &str) -> bool {
        self.run(&["plugin", "list", "--json"])
            .succeeds()
            .json()
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == name)
    }
}
