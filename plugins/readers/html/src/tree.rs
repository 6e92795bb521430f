//! The element tree of a page.

pub const HEADINGS: &str = "h1 h2 h3 h4 h5 h6";

pub enum Node {
    Text(Box<str>),
    Element(Element),
}

#[derive(Default)]
pub struct Element {
    pub name: Box<str>,
    pub children: Vec<Node>,
    pub role: Role,
    pub is_block: bool,
    pub is_table_part: bool,
    pub is_superscript: bool,
    /// Whether it is inline, but its digits are no part of an adjacent number, as with a subscript.
    pub is_detached: bool,
    /// `None` inherits the parent's weight.
    pub is_bold: Option<bool>,
    /// The offset of its first line from its parent's, in CSS pixels.
    pub indent: i16,
    pub rowspan: u16,
    pub colspan: u16,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Generic,
    Main,
    Presentation,
    Infobox,
    /// An infobox row that ends the group above it.
    GroupStart,
}

impl Element {
    /// Returns whether its name is among the space-separated `names`.
    pub fn is(&self, names: &str) -> bool {
        is_among(&self.name, names)
    }

    pub fn child_elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = &Self> {
        self.child_elements().filter(|child| child.is("td th"))
    }

    pub fn has_descendant(&self, predicate: &impl Fn(&Self) -> bool) -> bool {
        self.child_elements().any(|child| predicate(child) || child.has_descendant(predicate))
    }
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|candidate| candidate == word.as_bytes())
}
