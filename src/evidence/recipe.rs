//! Writing down what an answer depends on.

use anyhow::{Result, ensure};

use super::compare_rows::table_digest;
use crate::record::{
    Answer, Cell, Content, Digest, KeptTable, Recipe, Source, Step, StoredTable, Transcript,
};
use crate::store::Tables;

/// Keeps the rows of each table that comes to about `table_bytes` or less, and a digest of the others.
pub fn recipe(
    question: &str,
    answer: &Answer,
    transcript: &Transcript,
    tables: &mut Tables,
    table_bytes: usize,
) -> Result<Recipe> {
    let sources = transcript.with_inputs(&answer.sources);
    ensure!(
        !sources.is_empty(),
        "that answer stands on no source, so it has no recipe; choose another with --answer"
    );
    let step = |source: &Source| {
        let kept = source.tables.iter().map(|table| keep(table, tables, table_bytes));
        Ok(Step {
            source: source.number,
            tool: source.tool.clone(),
            arguments: source.arguments.clone(),
            plugin: source.plugin,
            inputs: source.query.iter().flat_map(|query| query.sources.clone()).collect(),
            text: text_digest(source),
            files: list_file_digests(source),
            tables: kept.collect::<Result<_>>()?,
        })
    };
    Ok(Recipe {
        alala_recipe: Recipe::VERSION,
        question: question.to_owned(),
        answer: answer.text.clone(),
        model: answer.model.clone(),
        steps: sources.into_iter().map(step).collect::<Result<_>>()?,
        charts: answer.charts.clone(),
        figures: answer.figures.clone(),
    })
}

/// Beside tables, the text is only a caption, which may hold the time of day.
pub(super) fn text_digest(Source { tables, output, .. }: &Source) -> Option<Digest> {
    tables.is_empty().then(|| Digest::of_parts([&output.text, &output.data.to_string()]))
}

/// Returns the digests of the files that `source` read, or none if it also made a request.
pub(super) fn list_file_digests(source: &Source) -> Vec<Digest> {
    source.files.iter().filter(|_| source.exchanges.is_empty()).map(|file| file.sha256).collect()
}

fn keep(table: &StoredTable, tables: &mut Tables, most_bytes: usize) -> Result<KeptTable> {
    let size = |cell: &Cell| if let Cell::Text(text) = cell { text.len() + 3 } else { 8 };
    let (mut rows, mut bytes) = (Vec::new(), 0);
    tables.each_row(table, |row| {
        bytes += row.iter().map(size).sum::<usize>();
        rows.extend((bytes <= most_bytes).then_some(row));
        Ok(())
    })?;
    let content = match bytes <= most_bytes {
        true => Content::Rows(rows),
        false => Content::Digest(table_digest(table, tables)?),
    };
    Ok(KeptTable { table: table.clone(), content })
}
