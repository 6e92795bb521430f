//! `alala models`. Every local server's address is one of the test's own.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Home, Reply, Run, Server, assert_has, assert_lacks};

fn local_servers_at(url: &str) -> String {
    ["ollama", "llamacpp", "lmstudio", "vllm"]
        .map(|name| format!("[providers.{name}]\nbase_url = '{url}/{name}/v1'\n"))
        .concat()
}

fn servers() -> Server {
    Server::start(|seen| match seen.target.as_str() {
        "/lab/v1/models" => Reply::json(json!({"data": [{"id": "small"}, {"id": "large"}]})),
        "/ollama/api/tags" => Reply::json(json!({"models": [{"name": "crow:4b"}]})),
        "/ollama/api/show" => Reply::json(json!({"capabilities": ["tools"], "parameters": "num_ctx 20000"})),
        _ => Reply::text("").status(404),
    })
}

#[test]
fn it_lists_what_can_be_used_now() {
    let (home, server) = (Home::new(), servers());
    let url = &server.url;
    home.configure_only(&format!(
        "model = 'group/daily'\n{}[providers.lab]\nbase_url = '{url}/lab/v1'\ncontext_window = 9000\n\
         prices.small = {{ input = 0.5, output = 2 }}\n\
         [providers.keyed]\nbase_url = '{url}'\napi_key_env = 'NO_KEY'\n\
         [groups.daily]\nmodels = ['keyed/k', 'lab/small', 'ollama/crow:4b']",
        local_servers_at(url)
    ));
    let run =
        Run::of(home.command(&["models"]).env("GROQ_API_KEY", "gsk-canary").spawn().unwrap()).succeeds();
    let lines: Vec<_> =
        run.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "lab/small 9,000 $0.5 in, $2 out",
        "lab/large 9,000 unknown",
        "ollama/crow:4b 20,000 free",
        "default group/daily 9,000 as lab/small or ollama/crow:4b",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line} is not in {lines:#?}");
    }
    assert_has(&run.stdout, "groq/openai/gpt-oss-120b");
    assert_has(&run.stderr, "keyed needs a key");
    ["anthropic/", "canary"].iter().for_each(|part| assert_lacks(&run.stdout, part));
    let listed = home.run(&["models", "--json"]).succeeds().json();
    assert_eq!(
        [&listed["model"], &listed["models"][0]["price"]["output"]],
        [&json!("group/daily"), &json!(2.0)]
    );
    assert!(server.seen().iter().all(|seen| !seen.target.contains("pull")));
}

#[test]
fn it_fails_when_nothing_can_be_used() {
    let (home, server) = (Home::new(), Server::start(|_| Reply::text("").status(404)));
    home.configure_only(&local_servers_at(&server.url));
    home.run(&["models"]).fails_with("no model was found");
}

#[test]
fn use_sets_the_default_and_keeps_comments_and_a_link() {
    let (home, server) = (Home::new(), servers());
    let rest = format!(
        "\n# Mine\n{}[providers.lab]  # upstairs\nbase_url = '{}/lab/v1'\n",
        local_servers_at(&server.url),
        server.url
    );
    let file = home.write("dotfiles/alala.toml", format!("# Cheap\nmodel   = 'lab/small' # for now\n{rest}"));
    fs::remove_file(home.path("home/config.toml")).unwrap();
    symlink(&file, home.path("home/config.toml")).unwrap();
    let config = || fs::read_to_string(&file).unwrap();

    home.run(&["models", "use", "ollama"]).succeeds();
    let expected = format!("# Cheap\nmodel   = \"ollama/crow:4b\" # for now\n{rest}");
    assert_eq!(config(), expected);
    home.run(&["models", "use", "lba/large"]).fails_with("there is no provider");
    assert_eq!(config(), expected);

    fs::write(&file, &rest).unwrap();
    home.run(&["models", "use", "lab/large"]).succeeds();
    assert_eq!(config(), format!("model = \"lab/large\"\n{rest}"));
    assert_eq!(home.run(&["models", "--json"]).json()["model"], "lab/large");
}
