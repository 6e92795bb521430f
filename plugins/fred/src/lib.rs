//! Economic time series from the Federal Reserve Bank of St. Louis.

mod api;
mod data;
mod search;

alala_sdk::plugin!(search::Search, data::Data);
