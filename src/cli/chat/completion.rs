//! What Tab offers.

use std::fs;
use std::sync::Arc;

use anyhow::Result;
use reedline::{Completer, CompletionResult, Span, Suggestion};
use tokio::runtime::Handle;

use super::commands;
use crate::app::App;
use crate::render::inert_line;

/// A value, and what it is.
type Choice = (String, String);

const MOST_CONVERSATIONS: u32 = 50;

/// For one line, since plugins and conversations change between lines.
pub struct Completion {
    app: Arc<App>,
    runtime: Handle,
    /// Listing them asks servers, so it waits until they are wanted.
    models: Option<Vec<Choice>>,
}

impl Completion {
    pub fn new(app: Arc<App>) -> Self {
        Self { app, runtime: Handle::current(), models: None }
    }

    fn choices(&mut self, command: &str, typed: &str) -> Result<Vec<Choice>> {
        let alone = |value: &str| (value.to_owned(), String::new());
        let all = match command {
            "" if typed.is_empty() => self.app.example_questions()?.iter().map(|it| alone(it)).collect(),
            "" => {
                let starting = commands::all().into_iter().filter(|it| it.name.starts_with(typed));
                return Ok(starting.map(|it| (it.name, it.about)).collect());
            }
            "/file" | "/export" => return paths(typed),
            "/model" => self.models().to_vec(),
            "/note" => ["add", "list", "delete"].map(alone).to_vec(),
            "/resume" => {
                let recent = self.app.store()?.conversations(MOST_CONVERSATIONS)?;
                recent.into_iter().map(|it| (it.id, it.title)).collect()
            }
            "/plugins" | "/build" => {
                let plugins = self.app.registry.catalogue()?.plugins;
                plugins.into_iter().map(|it| (it.name, it.listing.description)).collect()
            }
            _ => Vec::new(),
        };
        let typed = typed.to_lowercase();
        let matches = |(value, about): &Choice| {
            value.to_lowercase().contains(&typed)
                || command == "/resume" && about.to_lowercase().contains(&typed)
        };
        Ok(all.into_iter().filter(matches).collect())
    }

    fn models(&mut self) -> &[Choice] {
        self.models.get_or_insert_with(|| {
            let available = self.runtime.block_on(self.app.models());
            available.models.into_iter().map(|model| (model.name, String::new())).collect()
        })
    }
}

impl Completer for Completion {
    fn complete(&mut self, line: &str, cursor: usize) -> CompletionResult {
        let (command, typed) = line[..cursor].split_once(' ').unwrap_or(("", &line[..cursor]));
        let typed = typed.trim_start();
        let suggest = |(value, about): Choice| Suggestion {
            append_whitespace: command.is_empty() && !typed.is_empty() || command == "/note",
            value: inert_line(&value),
            description: (!about.is_empty()).then(|| inert_line(&about)),
            span: Span::new(cursor - typed.len(), cursor),
            ..Suggestion::default()
        };
        let choices = self.choices(command, typed).unwrap_or_default();
        CompletionResult::fresh(choices.into_iter().map(suggest).collect::<Vec<_>>())
    }
}

fn paths(typed: &str) -> Result<Vec<Choice>> {
    let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries = fs::read_dir(commands::path(if folder.is_empty() { "." } else { folder }))?;
    let choice = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.starts_with(start))?;
        let (is_hidden, slash) = (start.is_empty() && name.starts_with('.'), entry.path().is_dir());
        (!is_hidden).then(|| (format!("{folder}{name}{}", if slash { "/" } else { "" }), String::new()))
    };
    let mut found: Vec<_> = entries.flatten().filter_map(choice).collect();
    found.sort();
    Ok(found)
}
