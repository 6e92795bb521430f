//! The line that is edited between turns.

use std::borrow::Cow;
use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use anyhow::{Context, Result};
use reedline::{
    Color, ColumnarMenu, EditCommand, Emacs, FileBackedHistory, Highlighter, KeyCode, KeyModifiers,
    MenuBuilder, Prompt, PromptEditMode, PromptHistorySearch, Reedline, ReedlineEvent, ReedlineMenu, Signal,
    StatusLine, StyledText, default_emacs_keybindings,
};
use tokio::task::spawn_blocking;

use super::commands;
use super::completion::Completion;
use crate::app::App;
use crate::cli::output::{DIM, Styled};
use crate::render::{inert, inert_line};

const MENU: &str = "completions";
const REMEMBERED_LINES: usize = 1000;

/// Starts from `begun`, with `status` beneath it. None when the user leaves.
pub async fn read(app: &Arc<App>, begun: &str, status: String) -> Result<Option<String>> {
    let mut editor = editor(app)?.with_status_line(Box::new(Status(status)));
    editor.run_edit_commands(&[EditCommand::InsertString(inert(begun).into_owned())]);
    Ok(match spawn_blocking(move || editor.read_line(&Mark)).await?? {
        Signal::Success(line) => Some(line.trim().to_owned()),
        Signal::CtrlD => None,
        _ => Some(String::new()),
    })
}

fn editor(app: &Arc<App>) -> Result<Reedline> {
    let mut keys = default_emacs_keybindings();
    let complete = ReedlineEvent::UntilFound(vec![ReedlineEvent::Menu(MENU.into()), ReedlineEvent::MenuNext]);
    keys.add_binding(KeyModifiers::NONE, KeyCode::Tab, complete);
    keys.add_binding(KeyModifiers::SHIFT, KeyCode::BackTab, ReedlineEvent::MenuPrevious);
    let menu = ColumnarMenu::default().with_name(MENU).with_marker("> ");
    Ok(Reedline::create()
        .with_history(Box::new(history(app)?))
        .with_history_exclusion_prefix(Some(" ".into()))
        .with_completer(Box::new(Completion::new(app.clone())))
        .with_menu(ReedlineMenu::EngineCompleter(Box::new(menu)))
        .with_quick_completions(true)
        .with_edit_mode(Box::new(Emacs::new(keys)))
        .with_highlighter(Box::new(Inert))
        .with_ansi_colors(console::colors_enabled())
        .use_bracketed_paste(true))
}

fn history(app: &App) -> Result<FileBackedHistory> {
    let path = app.folders.chat_history();
    let open = || {
        fs::create_dir_all(&app.folders.home)?;
        // Left to make the file, the editor would let anyone read it.
        File::options().create(true).append(true).mode(0o600).open(&path)?;
        anyhow::Ok(FileBackedHistory::with_file(REMEMBERED_LINES, path.clone())?)
    };
    open().with_context(|| format!("cannot use {}; it is safe to delete", path.display()))
}

struct Mark;

impl Prompt for Mark {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_indicator(&self, _: PromptEditMode) -> Cow<'_, str> {
        "> ".into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        "  ".into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        format!("(find: {}) > ", inert_line(&search.term)).into()
    }

    fn get_indicator_color(&self) -> Color {
        Color::Cyan
    }
}

/// Pasted text is untrusted too. The editor places its cursor by bytes, so their count is kept.
struct Inert;

impl Highlighter for Inert {
    fn highlight(&self, line: &str, _cursor: usize) -> StyledText {
        let shown = |part: &str| if inert(part) == part { part.to_owned() } else { "?".repeat(part.len()) };
        let text = line.split_inclusive(|_| true).map(shown).collect();
        StyledText { buffer: vec![(Color::Default.bold(), text)] }
    }
}

/// The state of the chat or, while a command is typed, what it may be.
struct Status(String);

impl StatusLine for Status {
    fn status(&mut self, line: &str, _cursor: usize, columns: u16, _: bool) -> String {
        let mut named = Vec::new();
        if commands::is_command(line) {
            let name = line.split_whitespace().next().unwrap_or_default();
            named.extend(commands::all().into_iter().filter(|it| it.name.starts_with(name)));
        }
        let text = match &named[..] {
            [] => self.0.clone(),
            [one] => format!("{} · {}", one.usage, one.about),
            several => several.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(" "),
        };
        Styled::new(&DIM, &format!("  {text}")).clip(usize::from(columns).saturating_sub(1)).to_string()
    }
}
