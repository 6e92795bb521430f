use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::output::{self, DIM, Output, PLAIN, Styled};
use crate::app::App;

#[derive(Subcommand)]
pub enum Command {
    /// Add a note, such as "I work in euros", for every new conversation
    Add {
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
    },
    /// List the notes
    List,
    /// Delete a note by its number
    Delete { number: i64 },
}

pub fn run(app: &App, command: Command, out: Output) -> Result<()> {
    let store = app.store()?;
    match command {
        Command::Add { text } => {
            let note = store.add_note(&text.join(" "))?;
            out.result(&note, || output::say(&format!("Added note {}. New conversations get it.", note.id)))
        }
        Command::List => {
            let notes = store.notes()?;
            out.result(&notes, || match notes.is_empty() {
                true => output::say("No notes."),
                false => notes.iter().try_for_each(|note| {
                    output::line(Styled::new(&DIM, &format!("{}  ", note.id)).and(&PLAIN, &note.text))
                }),
            })
        }
        Command::Delete { number } => {
            store.delete_note(number)?;
            out.result(&json!({"deleted": number}), || {
                output::say(&format!("Deleted note {number}. Conversations that began with it keep it."))
            })
        }
    }
}
