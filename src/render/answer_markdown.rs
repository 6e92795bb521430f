//! A model's Markdown as HTML that can fetch nothing, run nothing and hide no address. It has no
//! inline style, so it works under a strict content security policy.

use maud::{Html, html};
use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream,
};
use url::Url;

use super::inert;
use crate::record::http_url;

/// Markdown with stretches that are rendered already. While it is parsed each is one word that no
/// text can spell, so that a citation never becomes a link and a figure is never split.
pub(super) struct Markdown {
    text: String,
    fence: String,
    /// Each as written and as shown.
    marks: Vec<(String, Html)>,
}

impl Markdown {
    pub fn new() -> Self {
        Self { text: String::new(), fence: format!("\u{e000}{:x}z", fastrand::u128(..)), marks: Vec::new() }
    }

    pub fn push_text(&mut self, text: &str) {
        self.text += text;
    }

    pub fn push_mark(&mut self, written: &str, shown: Html) {
        self.text += &format!("{0}{1}{0}", self.fence, self.marks.len());
        self.marks.push((written.to_owned(), shown));
    }

    /// After a mark and a space, keeps what comes next on the same line.
    pub fn bind(&mut self) {
        if self.text.strip_suffix(' ').is_some_and(|text| text.ends_with(&self.fence)) {
            self.text.pop();
            self.text.push('\u{a0}');
        }
    }

    pub fn html(&self) -> Html {
        let parser = Parser::new_ext(&self.text, Options::ENABLE_TABLES);
        let mut writer = Writer { markdown: self, after: Vec::new(), alignments: Vec::new(), cells: 0 };
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, TextMergeStream::new(parser).map(|it| writer.tame(it)));
        Html::from_already_escaped(html)
    }

    /// Plain text, each piece with the mark that it stands for, if any.
    fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Option<&'a Html>)> {
        text.split(&self.fence).enumerate().map(|(place, piece)| {
            let mark = piece.parse().ok().filter(|_| place % 2 == 1).and_then(|it: usize| self.marks.get(it));
            mark.map_or((piece, None), |(written, shown)| (written.as_str(), Some(shown)))
        })
    }

    fn shown(&self, text: &str) -> Html {
        html! { @for (written, mark) in self.pieces(text) { @if let Some(mark) = mark { (mark) } @else { (inert(written)) } } }
    }

    fn written(&self, text: &str) -> String {
        self.pieces(text).map(|(written, _)| written).collect()
    }
}

struct Writer<'a> {
    markdown: &'a Markdown,
    /// What follows the words of each open link or image.
    after: Vec<Html>,
    alignments: Vec<Alignment>,
    /// How many cells of the open table have been written.
    cells: usize,
}

impl Writer<'_> {
    fn tame<'a>(&mut self, event: Event<'a>) -> Event<'a> {
        let raw = |html: &str| Html::from_already_escaped(html.to_owned());
        let markup = match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.markdown.shown(&text),
            Event::Code(text) => html! { code { (self.markdown.shown(&text)) } },
            Event::Start(Tag::HtmlBlock) => return Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => return Event::End(TagEnd::Paragraph),
            Event::Start(Tag::CodeBlock(_)) => return Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            // The page around it has the larger headings.
            Event::Start(Tag::Heading { level, .. }) => {
                raw(if level <= HeadingLevel::H2 { "<h3>" } else { "<h4>" })
            }
            Event::End(TagEnd::Heading(level)) => {
                raw(if level <= HeadingLevel::H2 { "</h3>" } else { "</h4>" })
            }
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, dest_url, .. }) => {
                let address = self.markdown.written(&dest_url);
                let link = web_address(&address).map(
                    |url| html! { " " a href=(url) rel="noreferrer" { "(open " (url.authority()) ")" } },
                );
                self.open("", link.unwrap_or_default())
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.open("", html! { " (" (address_html(&self.markdown.written(&dest_url))) ")" })
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.open("[image: ", html! { "] (" (inert(&self.markdown.written(&dest_url))) ")" })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.after.pop().unwrap_or_default(),
            Event::Start(Tag::Table(alignments)) => {
                (self.alignments, self.cells) = (alignments, 0);
                raw(r#"<div class="wide" tabindex="0"><table>"#)
            }
            Event::End(TagEnd::Table) => raw("</tbody></table></div>"),
            Event::Start(Tag::TableCell) => {
                let class = match self.alignments[self.cells % self.alignments.len()] {
                    Alignment::Right => r#" class="right""#,
                    Alignment::Center => r#" class="center""#,
                    Alignment::Left | Alignment::None => "",
                };
                raw(&format!("<{}{class}>", self.cell_tag()))
            }
            Event::End(TagEnd::TableCell) => {
                let end = format!("</{}>", self.cell_tag());
                self.cells += 1;
                raw(&end)
            }
            other => return other,
        };
        Event::Html(markup.into_string().into())
    }

    fn open(&mut self, before: &str, after: Html) -> Html {
        self.after.push(after);
        html! { (before) }
    }

    fn cell_tag(&self) -> &'static str {
        if self.cells < self.alignments.len() { "th" } else { "td" }
    }
}

/// A link that reads as where it leads or, if it is not a plain web address, only text.
pub fn address_html(address: &str) -> Html {
    match web_address(address) {
        Some(url) => html! { a.address href=(url) rel="noreferrer" { (url) } },
        None => html! { (inert(address)) },
    }
}

/// A name before `@` can pass for the host, so an address with one is not taken.
fn web_address(text: &str) -> Option<Url> {
    http_url(text).filter(|url| !url.authority().contains('@'))
}
