//! Each reply of each of the plugins' test cases, changed while the case's other replies stay.

use std::fs;
use std::path::Path;

use alala_sdk::Toolbox;
use alala_sdk::http::Response;
use alala_sdk::prelude::*;

use crate::Target;

// A plugin is a `cdylib`, which no crate can depend on.
#[path = "../../../plugins/arxiv/src/lib.rs"]
mod arxiv;
#[path = "../../../plugins/openapi/src/charset.rs"]
mod charset;
#[path = "../../../plugins/eurostat/src/lib.rs"]
mod eurostat;
#[path = "../../../plugins/fred/src/lib.rs"]
mod fred;
#[path = "../../../plugins/hackernews/src/lib.rs"]
mod hackernews;
#[path = "../../../plugins/openapi/src/more.rs"]
mod more;
#[path = "../../../plugins/openalex/src/lib.rs"]
mod openalex;
#[path = "../../../plugins/openapi/src/reply.rs"]
mod openapi;
#[path = "../../../plugins/openlibrary/src/lib.rs"]
mod openlibrary;
#[path = "../../../plugins/openmeteo/src/lib.rs"]
mod openmeteo;
#[path = "../../../plugins/sdmx/src/lib.rs"]
mod sdmx;
#[path = "../../../plugins/wikipedia/src/lib.rs"]
mod wikipedia;
#[path = "../../../plugins/worldbank/src/lib.rs"]
mod worldbank;

const WIKIS: [&str; 2] = ["https://en.wikipedia.org/w/api.php", "https://de.wikipedia.org/w/api.php"];

macro_rules! cases_of {
    ($($plugin:ident),+) => {
        [$(cases(stringify!($plugin), $plugin::alala_plugin_needs_the_plugin_macro)),+]
    };
}

pub fn targets() -> Vec<Target> {
    let converted = Target {
        seed: br#"{"meta": {"page": 1, "pages": "2", "next": null}, "error": false, "rows": [{"a": 1}]}"#
            .into(),
        run: Box::new(|body| drop(openapi::read(&Response { body: body.into(), ..Response::default() }))),
    };
    let cases = cases_of!(
        arxiv,
        eurostat,
        fred,
        hackernews,
        openalex,
        openlibrary,
        openmeteo,
        sdmx,
        wikipedia,
        worldbank
    );
    cases.into_iter().flatten().chain([converted]).collect()
}

fn cases(plugin: &str, toolbox: fn() -> &'static dyn Toolbox) -> Vec<Target> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugins").join(plugin).join("tests");
    let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let mut targets = Vec::new();
    for file in files.iter().filter(|file| file.is_file()) {
        let case: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let replies: Vec<_> =
            case["http"].as_array().into_iter().flatten().map(|it| reply(it, &folder)).collect();
        for (place, Response { body, .. }) in replies.iter().enumerate() {
            let (case, replies) = (case.clone(), replies.clone());
            let succeeds = case["expect"]["error"].is_null();
            let run = move |body: &[u8]| {
                let mut replies = replies.clone();
                replies[place].body = body.into();
                alala_sdk::set_network(&WIKIS, replies);
                toolbox().run(case["tool"].as_str().unwrap(), &case["arguments"].to_string()).unwrap()
            };
            assert_eq!(run(body).is_ok(), succeeds, "{file:?}");
            targets.push(Target { seed: body.clone(), run: Box::new(move |body| drop(run(body))) });
        }
    }
    targets
}

fn reply(recording: &Value, folder: &Path) -> Response {
    let body = match (recording["file"].as_str(), recording["text"].as_str()) {
        (Some(file), _) => fs::read(folder.join(file)).unwrap(),
        (_, Some(text)) => text.into(),
        _ => recording["json"].to_string().into(),
    };
    Response { status: recording["status"].as_u64().unwrap_or(200) as u16, body, ..Response::default() }
}
