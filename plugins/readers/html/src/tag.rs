//! Tokens, and the attributes of start tags.

use encoding_rs::Encoding;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use tables::decode::find_charset;

use crate::tree::is_among;

const CHARSET_SCAN_LENGTH: usize = 4096;

pub type Tag = StartTag<()>;

pub fn tokenize(html: &[u8]) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

pub fn get_attribute<'a>(tag: &'a Tag, name: &str) -> Option<&'a str> {
    str::from_utf8(tag.attributes.get(name.as_bytes())?).ok()
}

/// Returns whether the tag has any of the space-separated `classes`.
pub fn has_class(tag: &Tag, classes: &str) -> bool {
    get_attribute(tag, "class")
        .is_some_and(|list| list.split_whitespace().any(|class| is_among(class, classes)))
}

/// Returns the encoding that a `<meta>` element names.
pub fn find_meta_charset(html: &[u8]) -> Option<&'static Encoding> {
    let declared = tokenize(&html[..html.len().min(CHARSET_SCAN_LENGTH)]).find_map(|token| match token {
        Token::StartTag(tag) if *tag.name == b"meta" => match get_attribute(&tag, "charset") {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes()),
            None => find_charset(get_attribute(&tag, "content")?),
        },
        _ => None,
    });
    // A page whose tags could be read as ASCII is not UTF-16, whatever it declares.
    declared.map(Encoding::output_encoding)
}
