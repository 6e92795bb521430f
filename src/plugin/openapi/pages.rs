//! What a converted plugin says of itself.

use alala_types::openapi::{Api, Operation};

use super::Conversion;
use super::document::Document;
use super::text::{clean, text_of};

pub fn about(document: &Document) -> String {
    match text_of(&document.root["info"]["description"], 300).as_str() {
        "" => document.title(),
        words => clean(&format!("{}: {words}", document.title()), 300),
    }
}

/// The licence in a description may be that of the API's code, so it is given as a claim.
pub fn credit(document: &Document) -> String {
    match text_of(&document.root["info"]["license"]["name"], 100).as_str() {
        "" => document.title(),
        licence => format!("{} (its description names the licence {licence})", document.title()),
    }
}

pub fn examples(api: &Api) -> Vec<String> {
    let Api { title, operations, .. } = api;
    let spread = operations.iter().step_by((operations.len() / 3).max(1));
    let asked = spread.map(|operation| format!("From {title}: {}", headline(operation)));
    let general = [format!("What data does {title} have?"), format!("Show me a table from {title}")];
    asked.chain(general).take(3).collect()
}

fn headline(operation: &Operation) -> String {
    let description = &operation.tool.description;
    let words = description.rsplit_once(" (GET ").map_or(&**description, |(words, _)| words);
    clean(words.split(". ").next().unwrap_or(words), 150)
}

pub fn readme(Conversion { manifest, api, left_out }: &Conversion) -> String {
    let name = &manifest.name;
    let list = |line: &dyn Fn(&Operation) -> String| -> String {
        api.operations
            .iter()
            .map(|it| format!("- `{name}_{}`: {}\n", it.tool.name, escape(&line(it))))
            .collect()
    };
    let keys = manifest
        .grants
        .secrets
        .iter()
        .map(|key| format!("It needs a key: `alala secret set {name} {}`.\n", key.name));
    let mut text = format!(
        "# {name}\n\n{}\n\n## Tools\n\n{}\n## Source\n\n{}, at {}. Made from its description by `alala plugin from-openapi`.\n{}\n## Endpoints\n\n{}",
        escape(&manifest.description),
        list(&headline),
        escape(&api.credit),
        escape(&api.server),
        keys.collect::<String>(),
        list(&|operation| format!("GET {}", operation.path)),
    );
    text.extend((!left_out.is_empty()).then_some("\n## Left out\n"));
    for group in left_out {
        text += &format!("\n{}:\n\n", escape(&group.reason));
        text.extend(group.names.iter().map(|name| format!("- {}\n", escape(name))));
    }
    text
}

/// Keeps a description's words from becoming links, images or HTML.
fn escape(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*[]<>#".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
