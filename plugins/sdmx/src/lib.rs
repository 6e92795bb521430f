//! Statistics from the OECD, the IMF and the ECB, which all publish in SDMX.

mod csv_data;
mod data;
mod json_data;
mod json_structure;
mod provider;
mod reading;
mod search;
mod structure;
mod xml_structure;

alala_sdk::plugin!(search::Search, data::Data);
