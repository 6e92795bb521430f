use axum::Json;
use axum::extract::{Path, State};
use maud::html;
use serde::Deserialize;

use super::{Icon, sheet};
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;

pub async fn page(State(site): Shared) -> Replied {
    let notes = site.store()?.notes()?;
    let content = html! {
        p.hint { "The model gets these at the start of each new conversation." }
        form.row data-post="/notes" {
            input #note.grows name="text" required autocomplete="off" placeholder="I work in euros" aria-label="A new note";
            button.primary { "Add" }
        }
        @if notes.is_empty() { p.empty { "No notes yet. Good ones say what you always mean: a currency, a country, a unit." } }
        @for note in &notes {
            div.entry.standing {
                p.grows { (note.text) }
                button.quiet data-post={ "/notes/" (note.id) "/delete" } aria-label="Delete the note" title="Delete" { (Icon::Close) }
            }
        }
    };
    Ok(sheet("Notes", html! {}, content))
}

#[derive(Deserialize)]
pub struct Written {
    text: String,
}

pub async fn add(State(site): Shared, Json(Written { text }): Json<Written>) -> Replied {
    site.store()?.add_note(&text)?;
    Ok(Reply::Done)
}

pub async fn delete(State(site): Shared, Path(id): Path<i64>) -> Replied {
    site.store()?.delete_note(id)?;
    Ok(Reply::Done)
}
