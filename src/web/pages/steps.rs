//! The pieces of a conversation that look the same while they happen and when read from the record.

use maud::{Html, html};

use crate::record::{SecretGrant, ToolCall, ToolResult};
use crate::render::answer::address_html;
use crate::render::steps::{DiffLine, went_wrong};
use crate::render::{call_arguments, table_size};

pub fn asked(text: &str, files: impl Iterator<Item = impl AsRef<str>>) -> Html {
    html! {
        div.asked {
            h2.long[text.len() > 160] { (text.trim()) }
            @for name in files { span.chip { (super::Icon::Clip) (name.as_ref()) } }
        }
    }
}

/// The user's words during a turn.
pub fn aside(text: &str, label: &str) -> Html {
    html! { div.aside { small { (label) } p { (text) } } }
}

pub fn unsent(text: &str, had_files: bool) -> Html {
    html! {
        div.aside {
            small { "Not sent" @if had_files { ", so attach its files again" } }
            p { (text) }
            button data-fill=(text) { "Put it back in the box" }
        }
    }
}

/// A call, which is running until it has a result.
pub fn step(call: &ToolCall, result: Option<&ToolResult>, is_build: bool) -> Html {
    let went_wrong = result.is_some_and(|it| went_wrong(it, is_build));
    html! {
        div.step.running[result.is_none()].failed[went_wrong] {
            p.call { code { (format!("{:.80}", call.name)) } " " (call_arguments(call)) }
            @if let Some(source) = result.and_then(|it| it.source.as_ref()) {
                a.result href={ "#source-" (source.number) } data-source=(source.number) {
                    "[" (source.number) "] " (format!("{:.120}", source.title()))
                    @for table in source.tables.iter().take(3) { " · " (table_size(table)) }
                }
            } @else if let Some(result) = result.filter(|_| is_build || went_wrong) {
                (output(&result.text, false))
            }
        }
    }
}

/// The first line, which opens on the rest.
pub fn output(text: &str, is_open: bool) -> Html {
    match text.trim().split_once('\n') {
        Some((first, rest)) => {
            html! { details.result open[is_open] { summary { (format!("{first:.400}")) } pre { (rest) } } }
        }
        None => html! { p.result { (format!("{text:.400}")) } },
    }
}

pub fn validation(passed: bool, report: &str) -> Html {
    let verdict = if passed { "Validation passed" } else { "Validation failed" };
    html! { div.step.failed[!passed] { (output(&format!("{verdict}\n{report}"), !passed)) } }
}

pub fn remark(text: &str) -> Html {
    html! { p.remark { (text) } }
}

pub fn notice(text: &str) -> Html {
    html! { p.remark.caveat { (text) } }
}

pub fn failure(error: &anyhow::Error, remedies: Option<Html>) -> Html {
    let message = format!("{error:#}");
    // Between the cause and the remedy may stand a compiler's or parser's report, whose columns matter.
    let (cause, rest) = message.split_once('\n').unwrap_or((&message, ""));
    let (report, remedy) = rest.rsplit_once('\n').unwrap_or(("", rest));
    html! {
        div.failure role="alert" {
            b { "That did not work" }
            p { (cause) }
            @if !report.is_empty() { pre { (report) } }
            @if !remedy.is_empty() { p { (remedy) } }
            @if let Some(remedies) = remedies { div.row { (remedies) } }
        }
    }
}

/// None for a new plugin, which has no diff.
pub fn diff(plugin: &str, diff: &str) -> Option<Html> {
    let class = |line: &str| match DiffLine::of(line) {
        DiffLine::File => Some("file"),
        DiffLine::Added => Some("added"),
        DiffLine::Removed => Some("removed"),
        DiffLine::Context => None,
    };
    (!diff.is_empty()).then(|| {
        html! {
            details.fold open {
                summary { "What changed in " (plugin) }
                pre.diff.raw tabindex="0" { @for line in diff.lines() { span class=[class(line)] { (line) "\n" } } }
                p.hint { "You can roll it back on " a href={ "/plugins/" (plugin) } { "its page" } "." }
            }
        }
    })
}

/// Something that a turn cannot go on without.
pub fn question(conversation: &str, id: &str, words: Html, yes: Html) -> Html {
    let path = format!("/c/{conversation}/respond");
    html! {
        form.prompt data-post=(path) {
            input type="hidden" name="question" value=(id);
            (words)
            div.row { (yes) button type="button" data-post=(path) name="question" value=(id) { "No" } }
        }
    }
}

pub fn key_words(grant: &SecretGrant) -> Html {
    html! {
        code { (grant.name) } ", which is sent only to " (grant.origin) "."
        @if let Some(url) = &grant.signup_url { " Get one at " (address_html(url)) }
    }
}

pub fn key_field(name: &str, label: &str) -> Html {
    html! { input type="password" name=(name) required autocomplete="off" placeholder="Paste a key" aria-label=(label); }
}
