//! A conversation as a file that stands without Alala.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::App;
use crate::config::{Readers, Replacement};
use crate::evidence;
use crate::record::{Content, Recipe, Source, StoredTable, Transcript};
use crate::render::{chart, export, list_annotations, plural, report};
use crate::store::{Replies, Tables};

/// A recipe file keeps the rows of a table up to about this size.
const RECIPE_TABLE_BYTES: usize = 2_000_000;

/// What to write. Numbers count from 1, and None is the last.
#[derive(Clone, Debug, PartialEq)]
pub enum Export {
    Html,
    Markdown,
    Csv { table: Option<String> },
    Xlsx,
    Svg { chart: Option<usize> },
    Recipe { answer: Option<usize> },
}

impl Export {
    /// `number` is that of a chart or an answer.
    pub fn by_extension(extension: &str, table: Option<String>, number: Option<usize>) -> Result<Self> {
        Ok(match extension {
            "html" | "htm" => Self::Html,
            "md" | "markdown" => Self::Markdown,
            "csv" => Self::Csv { table },
            "xlsx" => Self::Xlsx,
            "svg" => Self::Svg { chart: number },
            "json" => Self::Recipe { answer: number },
            _ => anyhow::bail!("the file's name must end in .html, .md, .csv, .xlsx, .svg or .json"),
        })
    }
}

#[derive(Debug, serde::Serialize)]
pub struct Exported {
    /// Such as "table t3 (sales), 12 rows".
    pub content: String,
    /// What the file itself has no place to say.
    pub notes: Vec<String>,
}

/// A conversation that is only read.
pub struct Stored {
    id: String,
    pub(super) transcript: Transcript,
    tables: Tables,
    replies: Replies,
}

impl App {
    pub fn read_conversation(&self, prefix: &str) -> Result<Stored> {
        let store = self.store()?;
        let id = store.conversation_id(prefix)?;
        Ok(Stored {
            transcript: store.transcript(&id)?,
            tables: store.tables(&id),
            replies: store.replies(&id),
            id,
        })
    }
}

impl Stored {
    /// The file appears whole or not at all.
    pub fn export_to_file(&mut self, what: &Export, path: &Path, overwrite: bool) -> Result<Exported> {
        let name = path.display();
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "cannot write {name}: there is no folder {}", folder.display());
        let mut replacement = Replacement::begin(path, Readers::Usual)?;
        ensure!(
            overwrite || path.symlink_metadata().is_err(),
            "{name} exists; choose another name, or replace it with --force"
        );
        let exported =
            self.export(what, replacement.file()).with_context(|| format!("cannot export {name}"))?;
        replacement.place_durably()?;
        Ok(exported)
    }

    pub fn export(&mut self, what: &Export, out: impl Write + Send) -> Result<Exported> {
        let (mut out, mut notes) = (BufWriter::new(out), Vec::new());
        let Self { id, transcript, tables, replies } = self;
        let content = match what {
            Export::Html | Export::Markdown => {
                let answers = transcript.answers().count();
                ensure!(answers > 0, "conversation {id} has no answer yet");
                let text = match what {
                    Export::Html => report::html(id, transcript, tables, replies)?,
                    _ => export::markdown(id, transcript, tables)?,
                };
                out.write_all(text.as_bytes())?;
                format!(
                    "{} and {}",
                    plural(answers, "answer"),
                    plural(transcript.sources().count(), "source")
                )
            }
            Export::Csv { table } => {
                let (source, table) = choose_table(transcript, table.as_deref())?;
                export::csv(table, tables, &mut out)?;
                notes.extend(table.incomplete.iter().map(|reason| format!("It is incomplete: {reason}")));
                notes.extend(list_annotations(table).map(|(label, text)| format!("{label}: {text}")));
                notes.extend(source.query.iter().flat_map(|query| query.notes.clone()));
                format!("table {} ({:.80}), {}", table.name, table.title, plural(table.row_count, "row"))
            }
            Export::Xlsx => {
                let count = transcript.tables().count();
                ensure!(count > 0, NO_TABLE);
                notes = export::xlsx(transcript, tables, &mut out)?;
                format!("{} and a sheet of sources", plural(count, "table"))
            }
            Export::Svg { chart } => {
                let all: Vec<_> = transcript.answers().flat_map(|answer| &answer.charts).collect();
                let (number, chart) = choose(&all, *chart, "chart")?;
                out.write_all(chart::Plot::in_conversation(chart, transcript, tables)?.svg()?.as_bytes())?;
                format!("chart {number} of {}", all.len())
            }
            Export::Recipe { answer } => {
                let recipe = self.recipe(*answer, RECIPE_TABLE_BYTES)?;
                export::recipe(&recipe, &mut out)?;
                let kept = recipe.steps.iter().flat_map(|step| &step.tables);
                notes.extend(kept.filter(|it| matches!(it.content, Content::Digest(_))).map(|it| {
                    format!("{} is too large to keep, so a rerun of this file will say whether it changed, but not where", it.table.name)
                }));
                format!("the recipe of \"{:.80}\", {}", recipe.question, plural(recipe.steps.len(), "step"))
            }
        };
        out.flush()?;
        Ok(Exported { content, notes })
    }

    pub(super) fn recipe(&mut self, answer: Option<usize>, table_bytes: usize) -> Result<Recipe> {
        let all = self.transcript.answered();
        let (_, (question, answer)) = choose(&all, answer, "answer")?;
        evidence::recipe(question, answer, &self.transcript, &mut self.tables, table_bytes)
    }
}

const NO_TABLE: &str = "the conversation has no table; export it as .html or .md";

fn choose<'a, T>(all: &'a [T], number: Option<usize>, noun: &str) -> Result<(usize, &'a T)> {
    ensure!(!all.is_empty(), "the conversation has no {noun}");
    let number = number.unwrap_or(all.len());
    let chosen = number.checked_sub(1).and_then(|place| all.get(place)).with_context(|| {
        format!(
            "there is no {noun} {number}; the conversation has {}, counted from 1",
            plural(all.len(), noun)
        )
    })?;
    Ok((number, chosen))
}

/// By default the last table that an answer stands on, or else the last of all.
fn choose_table<'a>(transcript: &'a Transcript, name: Option<&str>) -> Result<(&'a Source, &'a StoredTable)> {
    let cited =
        transcript.answers().flat_map(|answer| &answer.sources).filter_map(|&it| transcript.source(it));
    let last = cited.flat_map(|source| &source.tables).last().or_else(|| transcript.tables().last());
    let name = name.unwrap_or(&last.context(NO_TABLE)?.name);
    transcript.table(name).with_context(|| {
        let known: Vec<_> = transcript.tables().map(|it| format!("{} ({:.40})", it.name, it.title)).collect();
        format!("there is no table {name:?}; the conversation has {}", known.join(", "))
    })
}
