use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::error::ErrorKind;
use serde_json::json;

use super::output::{self, Output, PLAIN, Styled, WARNING};
use crate::app::{App, Export};

#[derive(Args)]
pub struct Arguments {
    /// The conversation
    id: String,
    /// A report (.html, .md), a table (.csv), all tables (.xlsx), a chart (.svg) or a recipe (.json)
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Options {
    /// The table for .csv, such as t3 [default: the last one cited]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// The chart for .svg, from 1 [default: the last]
    #[arg(long, value_name = "N")]
    chart: Option<usize>,
    /// The answer for .json, from 1 [default: the last]
    #[arg(long, value_name = "N")]
    answer: Option<usize>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

impl Options {
    pub fn export(&self, path: &Path) -> Result<Export> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let export = Export::by_extension(&extension, self.table.clone(), self.chart.or(self.answer))?;
        let options = [
            ("table", self.table.is_some(), "csv"),
            ("chart", self.chart.is_some(), "svg"),
            ("answer", self.answer.is_some(), "json"),
        ];
        match options.into_iter().find(|&(_, is_given, format)| is_given && format != extension) {
            Some((option, _, format)) => {
                bail!("--{option} is only for a file whose name ends in .{format}")
            }
            None => Ok(export),
        }
    }
}

pub fn run(app: &App, arguments: Arguments, out: Output) -> Result<()> {
    let Arguments { id, output, options } = arguments;
    let export = match options.export(&output) {
        Ok(export) => export,
        Err(error) => clap::Error::raw(ErrorKind::InvalidValue, format!("{error}\n")).exit(),
    };
    write(app, &id, &export, &output, options.force, out)
}

pub fn write(app: &App, id: &str, export: &Export, path: &Path, force: bool, out: Output) -> Result<()> {
    let written = app.read_conversation(id)?.export_to_file(export, path, force)?;
    let path = path.to_string_lossy();
    out.result(&json!({"path": path, "content": written.content, "notes": written.notes}), || {
        output::line(Styled::new(&PLAIN, &format!("Wrote {path}: {}.", written.content)))?;
        written.notes.iter().try_for_each(|note| output::line(Styled::new(&WARNING, note)))
    })
}
