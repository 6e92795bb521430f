//! The tables and infoboxes of an article, which its plain-text extract omits.

use alala_sdk::prelude::*;
use html_reader::{find_language_decimal, read_article_tables};
use tables::ReadOptions;
use tables::output::Report;
use tables::search::Search;

use super::wiki::Wiki;

#[derive(Deserialize)]
struct Reply {
    parse: ParsedPage,
}

#[derive(Deserialize)]
struct ParsedPage {
    text: String,
}

/// Writes the tables of the page with the exact `title`, and returns a summary of each.
pub fn write_tables(
    wiki: &Wiki,
    title: &str,
    query: Option<&str>,
    report: &mut Report,
) -> Result<Vec<String>> {
    let parameters = [("formatversion", "2"), ("prop", "text"), ("disablelimitreport", ""), ("page", title)];
    let Reply { parse } = wiki.send_action("parse", &parameters)?;
    let options = ReadOptions {
        search: query.and_then(Search::new),
        language_decimal: wiki.get_language().and_then(find_language_decimal),
        is_final: true,
        ..ReadOptions::default()
    };
    read_article_tables(&parse.text, &options, report)
}
