use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Html, html};
use url::{Position, Url};

use super::{excerpt, parts, qualifier, undrawn, value, web_address, whole};
use crate::plugin::{Found, Part};
use crate::record::{Exchange, Source};
use crate::render::chart::Plot;
use crate::render::html_table;
use crate::render::numbers::short;
use crate::store::{Replies, Tables};

const MOST_ROWS: u64 = 200;
const MOST_IMAGE_BYTES: u64 = 2 << 20;

/// It loads nothing, and has no inline script or style.
pub fn html(source: &Source, tables: &mut Tables, replies: &Replies) -> Result<Html> {
    let (parts, fault) = parts(source, tables);
    Ok(html! {
        div.card {
            @if let Some(fault) = fault { p.note { (fault) } }
            @if parts.is_empty() { p.card-text { (source.output.text) } }
            (Writer { source, tables, replies }.parts(&parts)?)
        }
    })
}

struct Writer<'a> {
    source: &'a Source,
    tables: &'a mut Tables,
    replies: &'a Replies,
}

impl Writer<'_> {
    fn parts(&mut self, parts: &[Part]) -> Result<Html> {
        Ok(html! { @for part in parts { (self.part(part)?) } })
    }

    fn part(&mut self, part: &Part) -> Result<Html> {
        Ok(match part {
            Part::Metrics(items) => html! { dl.card-metrics { (pairs(items, headline)) } },
            Part::KeyValues(items) => html! { dl.card-pairs { (pairs(items, |it| html! { (value(it)) })) } },
            Part::Text(text) => html! { p.card-text { (value(text)) (qualifier(text)) } },
            Part::Badge(text) => html! { span.card-badge { (value(text)) (qualifier(text)) } },
            Part::Link { label, url } => html! {
                p {
                    @if let Some(url) = web_address(url) {
                        // The label is the plugin's, so the reader is told where it leads.
                        a href=(url) target="_blank" rel="noopener noreferrer" { (value(label)) }
                        " " small { (url.host_str().unwrap_or_default()) }
                    } @else { (value(label)) }
                }
            },
            Part::Table { table, columns } => {
                let (table, rows) = excerpt(table, columns, MOST_ROWS, self.tables)?;
                let markup = html_table(&table, &rows, 1);
                html! { div.card-section { @if self.source.tables.len() > 1 { small { (table.title) } } (markup) } }
            }
            Part::Chart { chart, table } => match Plot::new(chart, self.source, table, self.tables) {
                Ok(plot) => html! { figure { (plot.inline()?) } },
                Err(error) => {
                    html! { div.card-section { p.note { (undrawn(&error)) } (self.part(&whole(table))?) } }
                }
            },
            Part::Image { url, alt } => match web_address(url).and_then(|url| self.image(&url)) {
                Some(data) => html! { figure { img src=(data) alt=(value(alt)); } },
                None => html! { p.note { "Image: " (value(alt)) } },
            },
            Part::Section { title, parts } => {
                html! { section.card-section { h4 { (title) } (self.parts(parts)?) } }
            }
            Part::Grid(parts) => html! { div.card-grid { (self.parts(parts)?) } },
        })
    }

    /// As a `data:` address, if this call fetched it and it is a picture.
    fn image(&self, url: &Url) -> Option<String> {
        let fetched =
            || self.source.exchanges.iter().filter(|it| it.status == 200 && it.size <= MOST_IMAGE_BYTES);
        // From a mirror, only the end of the address is the same.
        let is_mirrored = |it: &&Exchange| it.url.ends_with(&url[Position::BeforePath..Position::AfterQuery]);
        let exchange = fetched()
            .find(|it| it.url == url[..Position::AfterQuery])
            .or_else(|| fetched().find(is_mirrored))?;
        let bytes = self.replies.get(exchange.sha256).ok()?;
        let format = match bytes[..] {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "png",
            [0xff, 0xd8, 0xff, ..] => "jpeg",
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ => return None,
        };
        Some(format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes)))
    }
}

/// A long number is rounded, and shown in full on hover.
fn headline(found: &Found) -> Html {
    let full = value(found);
    match found.value.as_number().filter(|_| full.len() > 11) {
        Some(number) => html! { span title=(full) { (short(number)) } },
        None => html! { (full) },
    }
}

fn pairs(items: &[(&str, Found)], show: fn(&Found) -> Html) -> Html {
    html! {
        @for (label, found) in items { div { dt { (label) } dd { (show(found)) small { (qualifier(found)) } } } }
    }
}
