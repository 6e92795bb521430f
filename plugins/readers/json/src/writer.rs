//! Writes a document's lists as tables.

use alala_sdk::prelude::*;
use alala_sdk::{RecordLayout, TableSchema};
use tables::output::{Report, format_list};
use tables::search::{Search, summarize};

use crate::Document;
use crate::list::{List, Rows, Stream};
use crate::nesting::Nesting;
use crate::strings::StringProfiles;

const FIELDS_TABLE: &str = "fields";
/// Each inner list takes several passes over its ancestors, so these two bound the time.
const MAX_INNER_LIST_COUNT: usize = 12;
const MAX_NESTING_DEPTH: usize = 3;

impl Document<'_> {
    /// Writes a table for each list and one for the fields, and returns a summary.
    ///
    /// `incomplete_reason` says why the first list lacks rows.
    pub fn write(
        self,
        search: Option<&Search>,
        incomplete_reason: Option<&str>,
        report: &mut Report,
    ) -> Result<String> {
        let mut writer = Writer {
            report,
            search,
            inner_list_budget: MAX_INNER_LIST_COUNT,
            summaries: Vec::new(),
            omitted_names: Vec::new(),
        };
        for (index, list) in self.lists.iter().enumerate() {
            // A longer list of scalars may be the one that was paged.
            let reason =
                incomplete_reason.filter(|_| index == 0 || list.row_count() > self.lists[0].row_count());
            writer.write_list(list, reason, MAX_NESTING_DEPTH)?;
        }
        let Writer { mut summaries, mut omitted_names, .. } = writer;
        match &self.fields {
            Some(_) if report.is_full() => omitted_names.push(FIELDS_TABLE.into()),
            Some(fields) => {
                let schema = TableSchema { name: FIELDS_TABLE.into(), ..TableSchema::default() };
                let (name, _) = write_table(
                    schema,
                    &[],
                    &|| Box::new([Ok(fields.clone())].into_iter()),
                    None,
                    None,
                    report,
                )?;
                summaries.push((name, "the values that are in no list".into()));
            }
            None => {}
        }
        if !omitted_names.is_empty() {
            report.add_note(format!(
                "Left out, since the result has too many tables: {}.",
                format_list(omitted_names, 5)
            ));
        }
        Ok(match &summaries[..] {
            [(_, summary)] if self.fields.is_none() => summary.clone(),
            _ => summaries
                .iter()
                .map(|(name, summary)| format!("{name}: {summary}"))
                .collect::<Vec<_>>()
                .join("; "),
        })
    }
}

struct Writer<'w> {
    report: &'w mut Report,
    search: Option<&'w Search<'w>>,
    inner_list_budget: usize,
    /// The name and summary of each table.
    summaries: Vec<(String, String)>,
    omitted_names: Vec<String>,
}

impl Writer<'_> {
    /// Writes `list`, and then the lists inside its records down to `max_depth`.
    fn write_list(&mut self, list: &List, incomplete_reason: Option<&str>, max_depth: usize) -> Result<()> {
        if self.report.is_full() {
            self.omitted_names.push(list.name.clone());
            return Ok(());
        }
        let nesting = Nesting::new(list, if max_depth == 0 { 0 } else { self.inner_list_budget })?;
        self.inner_list_budget -= nesting.inner_list_count();
        let schema = TableSchema {
            name: list.name.clone(),
            notes: list.notes.clone(),
            warnings: list.warnings.clone(),
            ..TableSchema::default()
        };
        let default_names = match &list.rows {
            Rows::Named { names, arrays, .. } if arrays.is_empty() => &names[..],
            _ => &[],
        };
        let iter_records = || nesting.iter_parent_records();
        self.summaries.push(write_table(
            schema,
            default_names,
            &iter_records,
            self.search.cloned(),
            incomplete_reason,
            self.report,
        )?);
        nesting
            .iter_inner_lists()
            .try_for_each(|inner| self.write_list(&inner?, incomplete_reason, max_depth - 1))
    }
}

/// Returns the table's name and summary. `default_names` are columns even if no record has them.
fn write_table<'a>(
    mut schema: TableSchema,
    default_names: &[String],
    iter_records: &dyn Fn() -> Stream<'a, Value>,
    mut search: Option<Search>,
    incomplete_reason: Option<&str>,
    report: &mut Report,
) -> Result<(String, String)> {
    let (mut profiles, mut layout, mut total_count) = (StringProfiles::default(), RecordLayout::default(), 0);
    layout.observe(&default_names.iter().map(|name| (name, Value::Null)).collect())?;
    for record in iter_records() {
        let mut record = record?;
        if let Some(search) = &mut search {
            search.observe(&record.to_string());
        }
        profiles.observe(&mut record);
        layout.observe(&record)?;
        total_count += 1;
    }
    let conversions = profiles.resolve(&mut schema);
    if !conversions.is_empty() {
        layout = RecordLayout::default();
        iter_records().try_for_each(|record| layout.observe(&conversions.apply(record?)))?;
    }
    schema.columns = layout.resolve_columns();

    let (mut table, mut kept_count) = (report.create_table(schema)?, 0);
    for record in iter_records() {
        let record = record?;
        if search.as_ref().is_none_or(|search| search.keeps(&record.to_string())) {
            table.push(&layout.flatten(&conversions.apply(record)))?;
            kept_count += 1;
        }
    }
    let summary = summarize(&mut table, kept_count, total_count, "row", search.as_ref())?;
    if let Some(reason) = incomplete_reason {
        table.mark_incomplete(reason)?;
    }
    Ok((table.name, summary))
}
