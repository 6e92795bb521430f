//! The JSON that `--json` prints and MCP clients get. Scripts rely on them, so fields are only ever added.

use serde_json::{Value, json};

use crate::agent::Event;
use crate::record::{Answer, Proposal, Source, Spend, Transcript};

pub fn event(event: Event<'_>) -> Value {
    match event {
        Event::Started { conversation, model } => {
            json!({"type": "start", "conversation": conversation, "model": model})
        }
        Event::Routed(model) => json!({"type": "route", "model": model}),
        Event::Text(text) => json!({"type": "text", "text": text}),
        Event::Reasoning(text) => json!({"type": "reasoning", "text": text}),
        Event::Retrying { reason, wait } => {
            json!({"type": "retry", "reason": reason, "seconds": wait.as_secs_f64()})
        }
        Event::Notice(message) => json!({"type": "notice", "message": message}),
        Event::ToolCall(call) => {
            let arguments = serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!(call.arguments));
            json!({"type": "tool_call", "tool": call.name, "arguments": arguments})
        }
        Event::ToolResult(result) => json!({
            "type": "tool_result",
            "tool": result.tool,
            "outcome": result.outcome,
            "source": result.source.as_ref().map(|source| source.number),
            "tables": result.source.as_ref().map_or(&[][..], |source| &source.tables),
            "text": result.text,
        }),
        Event::Building { proposal, model } => {
            json!({"type": "build", "proposal": proposal.id, "plugin": proposal.request.plugin, "model": model})
        }
        Event::Revising(draft) => json!({"type": "revising", "text": draft.text, "figures": draft.figures}),
        Event::Steered(text) => json!({"type": "steered", "text": text}),
        Event::Stage(message) => json!({"type": "stage", "message": message}),
        Event::Validated { passed, report } => {
            json!({"type": "validation", "passed": passed, "report": report})
        }
        Event::Installed { plugin, tools, diff } => {
            json!({"type": "installed", "plugin": plugin, "tools": tools, "diff": diff})
        }
        Event::Compacted(it) => {
            json!({"type": "compaction", "summary": it.summary, "model": it.model, "usage": spend(it.spend)})
        }
        Event::Spent { tally, window } => json!({
            "type": "usage",
            "turn": spend(tally.turn),
            "total": spend(tally.conversation),
            "context_tokens": tally.context,
            "context_window": window,
        }),
        Event::Proposal(it) => proposal(it),
        Event::Answer { conversation, answer: it, transcript, .. } => answer(conversation, it, transcript),
    }
}

pub fn spend(spend: Spend) -> Value {
    json!({
        "requests": spend.requests,
        "input": spend.input,
        "cache_read": spend.cache_read,
        "cache_write": spend.cache_write,
        "output": spend.output,
        "cost": spend.cost(),
    })
}

pub fn proposal(proposal: &Proposal) -> Value {
    let request = &proposal.request;
    json!({
        "type": "proposal",
        "id": proposal.id,
        "state": proposal.state,
        "conversation": proposal.conversation,
        "plugin": request.plugin,
        "edit": request.is_edit(),
        "capability": request.capability,
        "reason": request.reason,
        "docs_urls": request.docs_urls,
        "origins": request.grants.origins.iter().map(|grant| &grant.url).collect::<Vec<_>>(),
        "grants": request.grants,
        "added_origins": request.replaces.iter().flat_map(|it| &it.added_origins).collect::<Vec<_>>(),
        "approved_before": proposal.baseline.as_ref().map(|baseline| &baseline.grants),
        "passes": proposal.passes,
        "failure": proposal.failure,
    })
}

pub fn answer(conversation: &str, answer: &Answer, transcript: &Transcript) -> Value {
    json!({
        "type": "answer",
        "text": answer.text,
        "conversation": conversation,
        "model": answer.model,
        "basis": answer.basis,
        "sources": transcript.with_inputs(&answer.sources).into_iter().map(source).collect::<Vec<_>>(),
        "charts": answer.charts,
        "false_citations": answer.citations.iter().filter_map(|citation| citation.fault.as_ref()).collect::<Vec<_>>(),
        "figures": answer.figures,
        "wording_checked": answer.wording_checked,
        "draft": transcript.find_draft(answer).map(|draft| json!({"text": draft.text, "figures": draft.figures})),
    })
}

pub fn source(source: &Source) -> Value {
    json!({
        "number": source.number,
        "url": source.url(),
        "title": source.title(),
        "credit": source.output.credit,
        "tool": source.tool,
        "arguments": source.arguments,
        "exchanges": source.exchanges,
        "files": source.files,
        "query": source.query,
    })
}
