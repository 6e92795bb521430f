//! Searches and reads Wikipedia, or another MediaWiki that the user granted.

mod article_tables;
mod markup;
mod read;
mod search;
mod wiki;

alala_sdk::plugin!(search::Search, read::Read);

#[cfg(test)]
mod recordings;
