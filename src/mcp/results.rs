//! Results as text for a model to read, and as JSON for a program.

use anyhow::Result;
use jiff::Timestamp;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::agent::Event;
use crate::app::{Settled, json_events};
use crate::record::{Outcome, Source, ToolResult};
use crate::render::{answer_text, proposal_text, source_text};
use crate::store::Conversation;

/// Of each table. `query_tables` reaches the rest.
const MOST_ROWS: u64 = 100;

/// The rows of all its tables together take at most `room` bytes.
pub fn call(result: &ToolResult, conversation: &mut Conversation, mut room: usize) -> Result<CallToolResult> {
    let (mut text, mut data) = (result.text.clone(), json_events::event(Event::ToolResult(result)));
    data["conversation"] = conversation.id().into();
    if let Some(source) = &result.source {
        text += &format!("\n{}", source_text(source));
        data["url"] = json!(source.url());
        data["fetched_at"] = json!(fetched_at(source));
        for (place, table) in source.tables.iter().enumerate().filter(|_| source.get_table_alias().is_none())
        {
            let rows = conversation.tables().rows(table, 0..MOST_ROWS)?.into_iter().map(|row| json!(row));
            let fits =
                |row: &Value| room.checked_sub(row.to_string().len()).map(|left| room = left).is_some();
            data["tables"][place]["rows"] = rows.take_while(fits).collect();
        }
    }
    let mut reply = both(text, data);
    reply.is_error = Some(result.outcome != Outcome::Completed);
    Ok(reply)
}

pub fn settled(settled: &Settled, conversation: &Conversation) -> CallToolResult {
    let (id, transcript) = (conversation.id(), conversation.transcript());
    let (text, data) = match settled {
        Settled::Answered(it) => (answer_text(it, transcript), json_events::answer(id, it, transcript)),
        Settled::AwaitsApproval(it) => (proposal_text(it), json_events::proposal(it)),
        Settled::Installed | Settled::Declined => unreachable!("a client gives no verdict on a proposal"),
    };
    both(format!("{text}\n\nConversation: {id}"), data)
}

pub fn error(error: &anyhow::Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])
}

fn both(text: String, data: Value) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(data);
    result
}

/// A source is as old as its oldest part.
fn fetched_at(source: &Source) -> Option<Timestamp> {
    let read = source.files.iter().map(|file| file.read_at);
    source.exchanges.iter().map(|exchange| exchange.fetched_at).chain(read).min()
}
