//! The World Bank's indicators, by country and year.

mod api;
mod data;
mod search;

alala_sdk::plugin!(search::Search, data::Data);
