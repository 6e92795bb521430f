//! A page's tree as text under headings, with its data tables set aside.

use alala_sdk::prose;

use crate::table::{find_caption, is_data_table};
use crate::text::write_words;
use crate::tree::{Element, HEADINGS, Node, Role};

const MAX_FOOTNOTE_LENGTH: usize = 400;
const MAX_FOOTNOTE_COUNT: usize = 12;

#[derive(Default)]
pub struct Section {
    pub heading: Option<String>,
    pub text: String,
}

/// A data table or an infobox.
pub struct PageTable<'a> {
    /// Its caption, or else its section's heading.
    pub name: String,
    pub element: &'a Element,
    pub footnotes: Vec<String>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub sections: Vec<Section>,
    pub tables: Vec<PageTable<'a>>,
    /// Whether only footnotes have followed the last table.
    accepts_footnotes: bool,
    /// Whether the next digit must not continue a number.
    is_at_boundary: bool,
}

impl<'a> Outline<'a> {
    /// Reads only the parts that the page marks as main, unless they are empty.
    pub fn new(body: &'a Element) -> Self {
        let mut outline = Self { sections: vec![Section::default()], ..Self::default() };
        outline.add_main_elements(body);
        if outline.tables.is_empty() && outline.sections.iter().all(|section| section.text.trim().is_empty())
        {
            outline.sections = vec![Section::default()];
            outline.add_element(body, false);
        }
        outline
    }

    fn add_main_elements(&mut self, element: &'a Element) {
        match element.role {
            Role::Main => self.add_element(element, false),
            _ => element.child_elements().for_each(|child| self.add_main_elements(child)),
        }
    }

    fn get_section(&mut self) -> &mut Section {
        self.sections.last_mut().expect("there is always a section")
    }

    fn add_element(&mut self, element: &'a Element, is_preformatted: bool) {
        if element.role == Role::Infobox {
            self.accepts_footnotes = false;
            self.tables.push(PageTable { name: "infobox".into(), element, footnotes: Vec::new() });
        } else if element.is(HEADINGS)
            && let heading = element.to_text()
            && heading.len() <= prose::MAX_HEADING_BYTES
        {
            self.start_section(heading);
        } else if is_data_table(element) {
            let name = find_caption(element).or_else(|| self.get_section().heading.clone());
            self.tables.push(PageTable {
                name: name.unwrap_or_else(|| "table".into()),
                element,
                footnotes: Vec::new(),
            });
            self.accepts_footnotes = true;
        } else if self.accepts_footnotes
            && element.is("dd div li p small")
            && !element.has_descendant(&|inner| inner.is_block)
        {
            let is_footnote = self.add_footnote(element.to_text());
            self.accepts_footnotes = false;
            self.add_text(element, is_preformatted);
            self.accepts_footnotes = is_footnote;
        } else {
            self.add_text(element, is_preformatted);
        }
    }

    fn start_section(&mut self, heading: String) {
        self.accepts_footnotes = false;
        // A heading with nothing under it, such as a headline, may state a fact itself.
        let Section { heading: previous, text } = self.get_section();
        if text.trim().is_empty()
            && previous.as_ref().is_some_and(|previous| previous.contains(char::is_numeric))
        {
            text.extend(previous.clone());
        }
        self.sections.push(Section {
            heading: Some(heading).filter(|heading| !heading.is_empty()),
            text: String::new(),
        });
    }

    /// Returns `false` if `text` ends the footnotes of the last table.
    fn add_footnote(&mut self, text: String) -> bool {
        let Some(PageTable { footnotes, .. }) = self.tables.last_mut() else { return false };
        let introduces_table = text.starts_with("Table ") || text.ends_with(':') && text.contains(' ');
        let is_footnote =
            !introduces_table && text.len() <= MAX_FOOTNOTE_LENGTH && footnotes.len() < MAX_FOOTNOTE_COUNT;
        if is_footnote && !text.is_empty() {
            footnotes.push(text);
        }
        is_footnote
    }

    fn add_text(&mut self, element: &'a Element, is_preformatted: bool) {
        let line_count =
            if element.is("br dd dt li td th tr") { 1 } else { 2 * usize::from(element.is_block) };
        end_lines(&mut self.get_section().text, line_count);
        if element.is_superscript {
            self.is_at_boundary = true;
            return self.get_section().text.push_str(&element.to_text());
        }
        let is_preformatted = is_preformatted || element.is("pre");
        self.is_at_boundary |= element.is_detached;
        for node in &element.children {
            match node {
                Node::Text(text) if is_preformatted => self.get_section().text.push_str(text),
                Node::Text(text) => {
                    self.accepts_footnotes &= text.trim().is_empty();
                    let is_at_boundary = std::mem::take(&mut self.is_at_boundary);
                    write_words(&mut self.get_section().text, text, is_at_boundary);
                }
                Node::Element(child) => self.add_element(child, is_preformatted),
            }
        }
        self.is_at_boundary |= element.is_detached;
        end_lines(&mut self.get_section().text, line_count);
    }
}

/// Makes `output` end with at least `line_count` line breaks.
fn end_lines(output: &mut String, line_count: usize) {
    if line_count > 0 {
        output.truncate(output.trim_end_matches(' ').len());
        let existing_count = output.bytes().rev().take(line_count).take_while(|&byte| byte == b'\n').count();
        output.extend((existing_count..line_count).map(|_| '\n'));
    }
}
