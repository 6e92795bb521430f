//! A MediaWiki infobox as a table with one row for each value of each property.

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;
use tables::output::{Report, truncate};
use tables::search::{Search, summarize};

use crate::tree::{Element, Role};

const BULLETS: [char; 5] = ['•', '·', '-', '–', '∟'];
const MAX_LABEL_LENGTH: usize = 120;

#[derive(Default)]
struct Infobox {
    title: Option<String>,
    /// The last heading, which qualifies the properties below it.
    section: Option<String>,
    /// The last heading or property, which qualifies the bulleted properties below it.
    bullet_parent: Option<String>,
    /// Each property and one of its values.
    entries: Vec<(String, String)>,
}

/// Writes the table and returns a summary, unless the infobox has no properties.
pub fn write_infobox(
    element: &Element,
    name: &str,
    mut search: Option<Search>,
    report: &mut Report,
) -> Result<Option<String>> {
    let mut infobox = Infobox::default();
    infobox.add_descendants(element);
    let Infobox { title, mut entries, .. } = infobox;
    let total_count = entries.len();
    if total_count == 0 {
        return Ok(None);
    }
    if let Some(search) = &mut search {
        entries.iter().for_each(|(property, value)| search.observe(&format!("{property} {value}")));
        entries.retain(|(property, value)| search.keeps(&format!("{property} {value}")));
    }
    let columns = vec![Column::text("property"), Column::passage("value")];
    let mut table = report.create_table(TableSchema {
        name: name.into(),
        columns,
        caption: title,
        ..TableSchema::default()
    })?;
    entries.iter().try_for_each(|(property, value)| table.push(&row![property, value]))?;
    let summary = summarize(&mut table, entries.len(), total_count, "row", search.as_ref())?;
    Ok(Some(format!("{}: {summary}", table.name)))
}

impl Infobox {
    fn add_descendants(&mut self, element: &Element) {
        for child in element.child_elements() {
            if child.is("caption") {
                self.add_heading(child);
            } else if child.is("tr") {
                self.add_row(child);
            } else {
                self.add_descendants(child);
            }
        }
    }

    fn add_row(&mut self, row: &Element) {
        if row.role == Role::GroupStart {
            (self.section, self.bullet_parent) = (None, None);
        }
        match row.cells().collect::<Vec<_>>()[..] {
            [] => {}
            [cell] if cell.has_descendant(&|inner| inner.is("table")) => self.add_descendants(cell),
            [cell] if cell.is("th") => self.add_heading(cell),
            [cell] => {
                if let Some(section) = self.section.clone() {
                    self.add_values(&section, split_values(cell));
                }
            }
            [label, ref cells @ ..] => self.add_property(
                &format_label(label),
                cells.iter().flat_map(|cell| split_values(cell)).collect(),
            ),
        }
    }

    fn add_heading(&mut self, element: &Element) {
        let heading = Some(format_label(element)).filter(|label| !label.is_empty());
        if self.title.is_none() && self.entries.is_empty() {
            self.title = heading;
        } else {
            (self.section, self.bullet_parent) = (heading.clone(), heading);
        }
    }

    fn add_property(&mut self, label: &str, values: Vec<String>) {
        let property = match label.strip_prefix(BULLETS) {
            Some(label) => {
                // A heading over bulleted properties covers only those.
                self.section.take_if(|section| self.bullet_parent.as_ref() == Some(section));
                qualify_label(self.bullet_parent.as_deref(), label.trim_start())
            }
            None => {
                let property = qualify_label(self.section.as_deref(), label);
                // The value of a group's first row dates the others, as in `GDP | 2024 estimate`.
                let qualifier =
                    values.first().map(|value| format!(" ({})", truncate(value, MAX_LABEL_LENGTH)));
                self.bullet_parent = Some(property.clone() + &qualifier.unwrap_or_default());
                property
            }
        };
        self.add_values(&property, values);
    }

    fn add_values(&mut self, property: &str, values: Vec<String>) {
        self.entries.extend(values.into_iter().map(|value| (property.to_owned(), value)));
    }
}

fn qualify_label(parent: Option<&str>, label: &str) -> String {
    parent.map_or_else(|| label.to_owned(), |parent| format!("{parent} > {label}"))
}

fn format_label(element: &Element) -> String {
    truncate(element.to_text().replace('\u{a0}', " ").trim_end_matches(':'), MAX_LABEL_LENGTH)
}

/// Returns each line of `cell`. A line in brackets or after a colon stays with the line that it qualifies.
fn split_values(cell: &Element) -> Vec<String> {
    let mut values: Vec<String> = Vec::new();
    for line in cell.to_lines() {
        let line = line.replace('\u{a0}', " ");
        match values.last_mut() {
            Some(value) if line.starts_with('(') || value.ends_with(':') => value.extend([" ", &line]),
            _ => values.push(line),
        }
    }
    values
}
