//! Follows `docs/writing-plugins.md`. In a `console` block, each command is run and must print the
//! lines under it. Any other block is the file that the text last named.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::json;

use crate::support::{Home, Reply, Server, assert_has, call, root, say};

#[test]
fn the_guide_leads_from_nothing_to_an_installed_plugin() {
    let days =
        json!({"time": ["2024-03-01", "2024-03-02", "2024-03-03"], "precipitation_sum": [12.5, null, 0]});
    let (home, api) = (Home::new(), Server::start(move |_| Reply::json(json!({"daily": days}))));
    home.configure(&format!("[mirrors]\n'https://archive-api.open-meteo.com' = '{}'", api.url));
    let hilo = json!({"latitude": 19.7, "longitude": -155.1, "start": "2024-03-01", "end": "2024-03-03"});
    home.model.script([call("rainfall_daily", hilo), say("12.5 mm [1:1:rain].")]);

    let guide = fs::read_to_string(root().join("docs/writing-plugins.md")).unwrap();
    let (mut events, mut folder, mut named) = (Parser::new(&guide), ".".to_owned(), String::new());
    while let Some(event) = events.next() {
        match event {
            Event::Code(code) => named = code.to_string(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let Some(Event::Text(block)) = events.next() else { panic!("an empty block") };
                if &*language == "console" {
                    follow(&home, &block, &mut folder);
                } else {
                    home.write(&format!("{folder}/{named}"), block.as_bytes());
                }
            }
            _ => {}
        }
    }
    assert_has(&home.model.messages("tool")[0], "12.5");
    assert_eq!(home.listed("rainfall").unwrap()["tools"], json!(["rainfall_daily"]));
}

fn follow(home: &Home, block: &str, folder: &mut String) {
    let mut printed = String::new();
    for line in block.lines() {
        if let Some(next) = line.strip_prefix("$ cd ") {
            *folder = format!("{folder}/{next}");
        } else if let Some(command) = line.strip_prefix("$ ") {
            let run = home.shell(&format!("cd {folder}; {command}")).succeeds();
            printed = run.stdout + &run.stderr;
        } else {
            assert_has(&printed, line);
        }
    }
}
