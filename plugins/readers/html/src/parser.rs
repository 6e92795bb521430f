//! Builds a page's tree, without its scripts, navigation and hidden parts.

use alala_sdk::prelude::*;
use html5gum::Token;

use crate::style::Style;
use crate::tag::{Tag, get_attribute, has_class, tokenize};
use crate::tree::{Element, Node, Role, is_among};

const MAX_MEGABYTES: usize = 30;
/// Deeper tags are ignored, which bounds recursion and the search for an open element.
const MAX_DEPTH: usize = 200;

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta param source track wbr";
const BLOCKS: &str = "address article aside blockquote caption center dd details div dl dt fieldset figcaption \
                      figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table \
                      tbody td tfoot th thead tr ul";
const TABLE_PARTS: &str = "caption table tbody td tfoot th thead tr";
const NON_TEXT_ELEMENTS: &str = "audio canvas dialog iframe nav noscript script select style svg template textarea \
                                 title video";
/// These belong to the site, unless they are inside its content.
const SITE_ELEMENTS: &str = "aside footer header";
const SITE_ROLES: &str = "banner complementary contentinfo dialog menu menubar navigation search";
const SITE_CLASSES: &str = "breadcrumb breadcrumbs mw-editsection nav navbar navbox skip-link toc";
/// On a block, these often mark content that a script or a wider screen shows.
const HIDDEN_INLINE_CLASSES: &str = "d-none hidden hide sort-key sortkey";
const SCREEN_READER_CLASSES: &str = "sr-only visually-hidden";
const INFOBOX_CLASSES: &str = "infobox infobox_v2 infobox_v3 sinottico";
const WIKI_BOILERPLATE_CLASSES: &str = "ambox avviso bandeau-container cmbox fmbox hatnote imbox infobox-caption \
                                        infobox-image mbox-small metadata mw-message-box navbox-container noprint \
                                        ombox references side-box sidebar tmbox vertical-navbox";

#[derive(Clone, Copy, PartialEq)]
pub enum PageKind {
    WebPage,
    WikiArticle,
}

#[derive(Default)]
pub struct Page {
    pub title: Option<String>,
    /// In lowercase.
    pub language: Option<String>,
    pub body: Element,
}

impl Page {
    pub fn parse(html: &str, kind: PageKind) -> Result<Self> {
        ensure!(
            html.len() <= MAX_MEGABYTES * 1_000_000,
            "it is over {MAX_MEGABYTES} MB of HTML; ask the user for its data as CSV"
        );
        let mut parser = Parser { page: Self::default(), kind, stack: Vec::new() };
        for token in tokenize(html.as_bytes()) {
            match token {
                Token::StartTag(tag) => parser.open_tag(&tag),
                Token::EndTag(tag) => parser.close_tag(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => parser.append_node(Node::Text(String::from_utf8_lossy(&text).into())),
                _ => {}
            }
        }
        parser.close_to_depth(0);
        Ok(parser.page)
    }
}

#[derive(Clone, Copy)]
enum Visibility {
    Visible,
    /// The element stays without its children, so that a cell keeps its column.
    Blank,
    Removed,
}

struct Parser {
    page: Page,
    kind: PageKind,
    /// The open elements, outermost first.
    stack: Vec<(Element, Visibility)>,
}

impl Parser {
    fn open_tag(&mut self, tag: &Tag) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let is_block = is_among(&name, BLOCKS);
        if name == "html" || self.page.language.is_none() && has_class(tag, "mw-parser-output") {
            self.page.language = get_attribute(tag, "lang").map(str::to_ascii_lowercase);
        }
        // Pages may omit these end tags.
        match &*name {
            "html" | "head" | "body" => return,
            "td" | "th" => self.close_in_scope("caption td th", |open| open.is("table")),
            "tr" => self.close_in_scope("caption tr", |open| open.is("table")),
            "tbody" | "tfoot" | "thead" => {
                self.close_in_scope("caption tbody tfoot thead tr", |open| open.is("table"))
            }
            "li" => self.close_in_scope("li", |open| open.is("ol table ul")),
            "dd" | "dt" => self.close_in_scope("dd dt", |open| open.is("dl table")),
            _ if is_block => self.close_in_scope("h1 h2 h3 h4 h5 h6 p", |open| open.is_block),
            _ => {}
        }
        let style = get_attribute(tag, "style").map(Style::parse).unwrap_or_default();
        let parse_span = |name| {
            let span = get_attribute(tag, name).and_then(|span| span.trim().parse::<u64>().ok());
            span.unwrap_or(1).try_into().unwrap_or(u16::MAX)
        };
        let element = Element {
            children: Vec::new(),
            role: self.find_role(&name, tag),
            is_block: is_block || style.is_block,
            is_table_part: is_block && is_among(&name, TABLE_PARTS),
            is_superscript: name == "sup" || style.is_superscript && !is_block,
            is_detached: is_among(&name, "del img s small strike sub")
                || has_class(tag, SCREEN_READER_CLASSES),
            is_bold: style.is_bold.or(is_among(&name, "b strong").then_some(true)),
            indent: style.indent,
            rowspan: parse_span("rowspan"),
            colspan: parse_span("colspan"),
            name: name.into(),
        };
        let visibility = self.find_visibility(&element, tag, &style);
        let depth = self.stack.len();
        let is_empty = element.is(VOID_ELEMENTS) || tag.self_closing && !is_block || depth == MAX_DEPTH;
        self.stack.push((element, visibility));
        if is_empty {
            self.close_to_depth(depth);
        }
    }

    fn find_role(&self, name: &str, tag: &Tag) -> Role {
        match get_attribute(tag, "role").unwrap_or_default() {
            _ if self.kind == PageKind::WikiArticle && has_class(tag, INFOBOX_CLASSES) => Role::Infobox,
            _ if name == "tr" && has_class(tag, "mergedtoprow") => Role::GroupStart,
            role if role == "main" || name == "main" => Role::Main,
            "none" | "presentation" => Role::Presentation,
            _ => Role::Generic,
        }
    }

    fn find_visibility(&self, element: &Element, tag: &Tag, style: &Style) -> Visibility {
        let is_inside = |predicate: fn(&Element) -> bool| self.stack.iter().any(|(open, _)| predicate(open));
        let is_boilerplate = element.is(NON_TEXT_ELEMENTS)
            // A sortable column has its name in a button.
            || element.is("button") && !is_inside(|open| open.is("th"))
            || element.is(SITE_ELEMENTS) && !is_inside(|open| open.role == Role::Main || open.is("article section"))
            || get_attribute(tag, "role").is_some_and(|role| is_among(role, SITE_ROLES))
            || has_class(tag, SITE_CLASSES)
            || self.kind == PageKind::WikiArticle && element.role != Role::Infobox && has_class(tag, WIKI_BOILERPLATE_CLASSES);
        let is_footnote_link =
            element.is("a") && self.stack.last().is_some_and(|(parent, _)| parent.is_superscript);
        let is_invisible = style.is_invisible
            || get_attribute(tag, "aria-hidden") == Some("true")
            || !element.is_block && has_class(tag, HIDDEN_INLINE_CLASSES);
        if style.is_removed || get_attribute(tag, "hidden").is_some_and(|value| value != "until-found") {
            Visibility::Removed
        } else if !(is_boilerplate || is_footnote_link || is_invisible) {
            Visibility::Visible
        } else if element.is("td th") || element.is_superscript {
            Visibility::Blank
        } else {
            Visibility::Removed
        }
    }

    fn close_tag(&mut self, name: &str) {
        // A stray end tag in a cell closes nothing outside it.
        let is_boundary =
            |open: &Element| open.is_table_part && (open.is("table") || !is_among(name, TABLE_PARTS));
        let nearest = self.stack.iter().rposition(|(open, _)| *open.name == *name || is_boundary(open));
        if let Some(depth) = nearest.filter(|&depth| *self.stack[depth].0.name == *name) {
            self.close_to_depth(depth);
        }
    }

    /// Closes every open element among `names` that is inside the innermost boundary.
    fn close_in_scope(&mut self, names: &str, is_boundary: fn(&Element) -> bool) {
        let boundary = self.stack.iter().rposition(|(open, _)| is_boundary(open) && !open.is(names));
        let start = boundary.map_or(0, |depth| depth + 1);
        if let Some(offset) = self.stack[start..].iter().position(|(open, _)| open.is(names)) {
            self.close_to_depth(start + offset);
        }
    }

    fn close_to_depth(&mut self, depth: usize) {
        while self.stack.len() > depth
            && let Some((mut element, visibility)) = self.stack.pop()
        {
            if element.is("title")
                && self.page.title.is_none()
                && !self.stack.iter().any(|(open, _)| open.is("svg"))
            {
                self.page.title = Some(element.to_text()).filter(|title| !title.is_empty());
            }
            let is_reference_mark = || {
                self.kind == PageKind::WikiArticle
                    && element.is_superscript
                    && element.to_text().starts_with('[')
            };
            match visibility {
                Visibility::Removed => continue,
                Visibility::Visible if !is_reference_mark() => {}
                _ => element.children.clear(),
            }
            // Most elements have one child, and a page can have millions of them.
            element.children.shrink_to_fit();
            self.append_node(Node::Element(element));
        }
    }

    fn append_node(&mut self, node: Node) {
        self.stack.last_mut().map_or(&mut self.page.body, |(parent, _)| parent).children.push(node);
    }
}
