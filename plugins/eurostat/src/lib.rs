//! The European Union's official statistics.

mod api;
mod cube;
mod data;
mod search;

alala_sdk::plugin!(search::Search, data::Data);
