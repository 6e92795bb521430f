//! Tests of `read_pdf` on fixtures and generated files.

mod fixtures;
mod properties;
mod support;
mod tables;
mod text;
