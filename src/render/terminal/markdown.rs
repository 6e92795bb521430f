//! Markdown as lines. Links, images and HTML are only ever text.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;
use std::sync::LazyLock;

use console::Style;
use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::marks::Marks;
use super::table::Table;
use super::{BOLD, DIM, PLAIN, Styled};
use crate::record::Answer;
use crate::render::inert;

/// Deeper quotes and lists are not indented further.
const DEEPEST: usize = 8;
/// Longer lines of prose are hard to read.
const WIDEST_PROSE: usize = 100;

/// Only code, or a word that is too long, makes a line wider than `width`.
pub fn markdown(source: &str, width: usize) -> Vec<Styled> {
    Writer { source, width, ..Writer::default() }.write()
}

/// With checked figures in green, and a warning after each of the others.
pub fn answer(answer: &Answer, width: usize) -> Vec<Styled> {
    Writer { source: &answer.text, width, marks: Marks::of(answer), ..Writer::default() }.write()
}

pub(super) fn parse(source: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter()
}

/// A copy of the same length in which `[3]` cannot be taken for a link, or for its definition.
fn mask_citations(source: &str) -> Cow<'_, str> {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[([0-9]+)\]").expect("it is valid"));
    CITATION.replace_all(source, "{$1}")
}

#[derive(Default)]
struct Writer<'a> {
    source: &'a str,
    width: usize,
    marks: Marks,
    lines: Vec<Styled>,
    /// The text of the block that is being read.
    text: Styled,
    styles: Vec<Style>,
    /// What goes before the next line, for each quote and item that it is in.
    margins: Vec<Margin>,
    /// For each list that it is in, the next item's number.
    numbers: Vec<Option<u64>>,
    addresses: Vec<Option<String>>,
    table: Option<Table>,
    wants_gap: bool,
}

enum Margin {
    Bar,
    Bullet(String),
    Indent(usize),
}

impl Writer<'_> {
    fn write(mut self) -> Vec<Styled> {
        let masked = mask_citations(self.source);
        for (event, span) in parse(&masked) {
            match event {
                Event::Start(tag) => self.start(tag),
                Event::End(tag) => self.end(tag, span.end),
                Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => self.add("\n"),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    self.add_source(&self.style(), &text, &masked, span)
                }
                Event::Code(text) => self.add_source(&self.style().magenta(), &text, &masked, span),
                Event::SoftBreak | Event::HardBreak => self.add("\n"),
                Event::Rule => {
                    self.end_text();
                    self.put([Styled::new(&DIM, &"─".repeat(self.room().min(40)))]);
                    self.wants_gap = true;
                }
                _ => {}
            }
        }
        self.marks.pass(&mut self.text, usize::MAX);
        self.end_text();
        self.lines
    }

    fn start(&mut self, tag: Tag) {
        let style = self.style();
        self.styles.push(match tag {
            Tag::Strong | Tag::Heading { .. } | Tag::TableHead => style.bold(),
            Tag::Emphasis => style.italic(),
            _ => style,
        });
        match tag {
            Tag::Strong | Tag::Emphasis | Tag::TableCell => {}
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => self.addresses.push(None),
            Tag::Link { dest_url, .. } => self.addresses.push(Some(dest_url.into_string())),
            Tag::Image { dest_url, .. } => {
                self.text.push(&DIM, "Image: ");
                self.addresses.push(Some(dest_url.into_string()));
            }
            Tag::TableHead | Tag::TableRow => self.table.iter_mut().for_each(|it| it.rows.push(Vec::new())),
            block => self.start_block(block),
        }
    }

    fn start_block(&mut self, block: Tag) {
        self.end_text();
        match block {
            Tag::BlockQuote(_) => {
                self.put([]);
                self.margins.push(Margin::Bar);
            }
            Tag::CodeBlock(_) => self.margins.push(Margin::Indent(4)),
            Tag::List(first) => self.numbers.push(first),
            Tag::Item => {
                let bullet = match self.numbers.last_mut() {
                    Some(Some(number)) => format!("{}. ", mem::replace(number, *number + 1)),
                    _ => "• ".to_owned(),
                };
                self.margins.push(Margin::Bullet(bullet));
            }
            Tag::Table(alignments) => self.table = Some(Table { alignments, rows: Vec::new() }),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, place: usize) {
        self.styles.pop();
        match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::TableHead | TagEnd::TableRow => {}
            TagEnd::Link | TagEnd::Image => {
                if let Some(address) = self.addresses.pop().flatten() {
                    self.text = mem::take(&mut self.text).and(&DIM, &format!(" ({address:.2000})"));
                }
                self.marks.pass(&mut self.text, place);
            }
            TagEnd::TableCell => {
                let row = self.table.as_mut().and_then(|table| table.rows.last_mut());
                row.into_iter().for_each(|row| row.push(mem::take(&mut self.text)));
            }
            TagEnd::Item => {
                self.end_text();
                // An empty item still shows its bullet.
                if matches!(self.margins.last(), Some(Margin::Bullet(_))) {
                    self.put([Styled::default()]);
                }
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.numbers.pop();
                self.wants_gap |= self.numbers.is_empty();
            }
            block => {
                self.end_block(block);
                self.wants_gap = true;
            }
        }
    }

    fn end_block(&mut self, block: TagEnd) {
        match block {
            TagEnd::BlockQuote(_) => drop(self.margins.pop()),
            TagEnd::CodeBlock => {
                let code = self.take_lines(usize::MAX);
                self.put(code);
                self.margins.pop();
            }
            TagEnd::Table => {
                let lines = self.table.take().map(|table| table.lines(self.room()));
                self.put(lines.unwrap_or_default());
            }
            TagEnd::Heading(HeadingLevel::H1 | HeadingLevel::H2) => {
                let rule =
                    Styled::new(&DIM, &"─".repeat(self.text.width().min(self.room()).min(WIDEST_PROSE)));
                self.end_text();
                self.put([rule]);
            }
            _ => self.end_text(),
        }
    }

    fn style(&self) -> Style {
        self.styles.last().cloned().unwrap_or(PLAIN)
    }

    fn add(&mut self, text: &str) {
        self.text.push(&self.style(), &inert(text));
    }

    fn add_source(&mut self, style: &Style, text: &str, masked: &str, span: Range<usize>) {
        match masked[span.clone()].find(text).map(|offset| span.start + offset) {
            Some(start) => {
                self.marks.write(&mut self.text, style, &self.source[start..][..text.len()], start)
            }
            // An entity, or code that runs over a line's end.
            None => self.text.push(style, &inert(text)),
        }
        self.marks.pass(&mut self.text, span.end);
    }

    fn take_lines(&mut self, width: usize) -> Vec<Styled> {
        let mut lines = mem::take(&mut self.text).wrap(width);
        lines.pop_if(|last| last.width() == 0);
        lines
    }

    fn end_text(&mut self) {
        let lines = self.take_lines(self.room().min(WIDEST_PROSE));
        if !lines.is_empty() {
            self.put(lines);
        }
    }

    fn room(&self) -> usize {
        self.width.saturating_sub(self.margin(true).width())
    }

    fn margin(&self, with_text: bool) -> Styled {
        let mut margins = &self.margins[..self.margins.len().min(DEEPEST)];
        if !with_text {
            margins =
                &margins[..margins.iter().rposition(|it| matches!(it, Margin::Bar)).map_or(0, |at| at + 1)];
        }
        margins.iter().fold(Styled::default(), |line, margin| match margin {
            Margin::Bar => line.and(&DIM, "│ "),
            Margin::Bullet(bullet) => line.and(&BOLD, bullet),
            Margin::Indent(width) => line.and(&PLAIN, &" ".repeat(*width)),
        })
    }

    fn put(&mut self, lines: impl IntoIterator<Item = Styled>) {
        if mem::take(&mut self.wants_gap) && !self.lines.is_empty() {
            self.lines.push(self.margin(false));
        }
        for line in lines {
            self.lines.push(self.margin(true).then(line));
            for margin in self.margins.iter_mut().take(DEEPEST) {
                if let Margin::Bullet(bullet) = margin {
                    *margin = Margin::Indent(bullet.chars().count());
                }
            }
        }
    }
}
