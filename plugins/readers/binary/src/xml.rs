//! A streaming XML reader for recursive descent. It ignores namespaces.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{BufReader, Read};
use std::str::FromStr;

use alala_sdk::prelude::*;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::container::make_damage_error;

/// Bounds the recursion of the callers.
const MAX_DEPTH: usize = 128;

pub struct XmlReader<'a> {
    reader: Reader<BufReader<Box<dyn Read + 'a>>>,
    buffer: Vec<u8>,
    depth: usize,
}

pub struct Element {
    start: BytesStart<'static>,
    depth: usize,
}

pub enum Node {
    Element(Element),
    Text(String),
}

impl<'a> XmlReader<'a> {
    /// Returns the reader and the root element.
    pub fn open(input: Box<dyn Read + 'a>) -> Result<(Self, Element)> {
        let mut reader = Reader::from_reader(BufReader::new(input));
        reader.config_mut().expand_empty_elements = true;
        let mut xml = Self { reader, buffer: Vec::new(), depth: 0 };
        loop {
            if let Some(Node::Element(root)) = xml.read_event(0)? {
                return Ok((xml, root));
            }
        }
    }

    /// Returns the next element or text directly in `parent`, skipping the rest of the previous child.
    pub fn next_node(&mut self, parent: &Element) -> Result<Option<Node>> {
        while self.depth >= parent.depth {
            if let Some(node) = self.read_event(parent.depth)? {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// Returns the next element directly in `parent`, skipping the rest of the previous child.
    pub fn next_child(&mut self, parent: &Element) -> Result<Option<Element>> {
        while let Some(node) = self.next_node(parent)? {
            if let Node::Element(element) = node {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Returns the next element at any depth in `ancestor`.
    pub fn next_descendant(&mut self, ancestor: &Element) -> Result<Option<Element>> {
        while self.depth >= ancestor.depth {
            if let Some(Node::Element(element)) = self.read_event(MAX_DEPTH)? {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Returns the text directly in `element`.
    pub fn read_text(&mut self, element: &Element) -> Result<String> {
        let mut content = String::new();
        while let Some(node) = self.next_node(element)? {
            if let Node::Text(text) = node {
                content += &text;
            }
        }
        Ok(content)
    }

    /// Consumes one event, and returns its node if the parent's depth is at most `max_depth`.
    fn read_event(&mut self, max_depth: usize) -> Result<Option<Node>> {
        self.buffer.clear();
        let is_selected = self.depth <= max_depth;
        let text = match self.reader.read_event_into(&mut self.buffer).map_err(make_xml_error)? {
            Event::Start(start) => {
                self.depth += 1;
                ensure!(self.depth <= MAX_DEPTH, "its XML is nested over {MAX_DEPTH} levels deep");
                return Ok(is_selected
                    .then(|| Node::Element(Element { start: start.into_owned(), depth: self.depth })));
            }
            Event::End(_) => {
                self.depth -= 1;
                return Ok(None);
            }
            Event::Eof => return Err(make_xml_error("an XML part ends early")),
            Event::Text(text) if is_selected => text.xml10_content().into_owned(),
            Event::CData(text) if is_selected => text.xml10_content().into_owned(),
            Event::GeneralRef(entity) if is_selected => {
                match entity.resolve_char_ref().map_err(make_xml_error)? {
                    Some(character) => character.into(),
                    None => resolve_xml_entity(&entity).unwrap_or("\u{fffd}").into(),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(Node::Text(text)))
    }
}

impl Element {
    /// Returns the name without its prefix.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// Returns the first attribute whose name without its prefix is `name`.
    pub fn get_attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut attributes = self.start.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let attribute = attributes.find(|attribute| attribute.key.local_name().into_inner() == name)?;
        attribute.normalized_value(XmlVersion::Implicit1_0).ok()
    }

    pub fn parse_attribute<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get_attribute(name)?.trim().parse().ok()
    }

    pub fn has_attribute_value(&self, name: &str, expected: &str) -> bool {
        self.get_attribute(name).is_some_and(|value| value == expected)
    }

    pub fn parse_flag(&self, name: &str) -> Option<bool> {
        self.get_attribute(name).map(|value| matches!(&*value, "1" | "true" | "on"))
    }

    /// Returns the state of a property such as `<b/>`, which is on unless `val` turns it off.
    pub fn is_enabled(&self) -> bool {
        self.parse_flag("val").unwrap_or(true)
    }
}

fn make_xml_error(cause: impl Display) -> Error {
    make_damage_error("Office file", cause)
}
