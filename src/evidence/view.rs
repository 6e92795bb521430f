//! A source as the model reads it: bounded, with every cut announced.

use std::fmt::Write;

use alala_types::{Kind, OriginKind};
use anyhow::Result;

use crate::record::{Cell, Source, StoredColumn, StoredTable};
use crate::store::Tables;

const MOST_ROWS: u64 = 100;
/// The end of a series is often what was asked for.
const LAST_ROWS: u64 = 3;
const LONGEST_LABEL: usize = 200;
const LONGEST_PASSAGE: usize = 2000;
/// Kept for the lines that announce cuts.
const ANNOUNCEMENT: usize = 120;
/// The smallest budget in which a table's column headings and some rows fit.
const MIN_GRID_BUDGET: usize = 3 * ANNOUNCEMENT;
/// After an index of all tables, a few tables with more rows are more useful than many with few.
const INDEXED_GRID_BUDGET: usize = 8 * ANNOUNCEMENT;
/// The shortest label of a table in the index.
const MIN_INDEX_LABEL_LENGTH: usize = 16;

/// At most about `characters` long.
pub fn view(source: &Source, tables: &mut Tables, characters: usize) -> Result<String> {
    let number = source.number;
    let rule = citing_rule(source, tables)?;
    let mut out = format!("Source [{number}]: {}\n", cut(source.title(), LONGEST_LABEL).replace('\n', " "));
    let room = |out: &str| characters.saturating_sub(out.len() + rule.len());
    if !source.output.text.is_empty() {
        let share = if source.tables.is_empty() { room(&out) } else { room(&out) / 3 };
        writeln!(out, "{}", cut(&source.output.text, share.saturating_sub(ANNOUNCEMENT / 2)))?;
    }
    out += &format_tables(&source.tables, tables, room(&out))?;
    Ok(out + &rule)
}

/// Spends `budget` in this order: the first table's header, an index if not every table fits, the
/// other tables' headers with their rows, and the notes.
fn format_tables(stored: &[StoredTable], tables: &mut Tables, budget: usize) -> Result<String> {
    let headers: Vec<_> = stored.iter().map(|table| format_header(table, budget / 2)).collect();
    let sum_lengths = |headers: &[String]| headers.iter().map(String::len).sum::<usize>();
    let required = sum_lengths(&headers) + stored.len() * MIN_GRID_BUDGET;
    let needs_index = stored.len() > 1 && required > budget;
    let (mut out, min_grid_budget) = match needs_index {
        true => {
            let index_budget = budget.saturating_sub(headers[0].len() + MIN_GRID_BUDGET + ANNOUNCEMENT);
            (format_index(stored, index_budget.min(budget * 2 / 3)), INDEXED_GRID_BUDGET)
        }
        false => (String::new(), MIN_GRID_BUDGET),
    };
    // Notes explain flags and name arguments, so a long table leaves them a small share.
    let notes_length = format_notes(stored, usize::MAX).len();
    let notes_budget = notes_length.min(budget / 8).min(budget.saturating_sub(required));

    let mut shown_count = 0;
    for (table, header) in stored.iter().zip(&headers) {
        let remaining = budget.saturating_sub(out.len() + notes_budget);
        if needs_index && shown_count > 0 && remaining < header.len() + min_grid_budget + ANNOUNCEMENT {
            writeln!(
                out,
                "({} more tables are not shown, from {} on)",
                stored.len() - shown_count,
                table.name
            )?;
            break;
        }
        let share =
            remaining.saturating_sub(sum_lengths(&headers[shown_count..])) / (stored.len() - shown_count);
        let available = remaining.saturating_sub(header.len() + ANNOUNCEMENT);
        out += header;
        out += &format_grid(table, tables, share.max(min_grid_budget.min(available)).max(MIN_GRID_BUDGET))?;
        shown_count += 1;
    }
    out += &format_notes(&stored[..shown_count], budget.saturating_sub(out.len()));
    Ok(out)
}

/// Returns a table's name, size, caption and warnings. Over `budget`, the longest lines are shortened,
/// and none is dropped.
fn format_header(table: &StoredTable, budget: usize) -> String {
    let StoredTable { name, title, row_count, caption, warnings, .. } = table;
    let mut out = format!("Table {name} {:?}, {row_count} rows", cut(title, LONGEST_LABEL));
    out.extend(table.incomplete.iter().map(|reason| format!(", INCOMPLETE: {}", escape_line(reason))));
    let lines: Vec<_> = caption
        .iter()
        .map(|text| ("Caption", text))
        .chain(warnings.iter().map(|text| ("Warning", text)))
        .collect();
    let line_budget = budget.saturating_sub(out.len() + lines.len() * "\nWarning: …".len());
    let max_length = find_max_length(lines.iter().map(|(_, text)| text.len()), line_budget);
    out.extend(lines.iter().map(|(label, text)| format!("\n{label}: {}", shorten_line(text, max_length))));
    out + "\n"
}

/// Returns one line for each table, with labels shortened to fit `budget`.
fn format_index(stored: &[StoredTable], budget: usize) -> String {
    let is_sheet = |table: &StoredTable| {
        table.origin.as_ref().is_some_and(|origin| matches!(origin.kind, OriginKind::Sheet(_)))
    };
    let remedy = if stored.iter().any(is_sheet) { "Call again with `sheet`, or use" } else { "Use" };
    let mut out = format!("{} tables. {remedy} query_tables, to see more of one:\n", stored.len());
    let entries: Vec<_> = stored
        .iter()
        .map(|table| {
            let caption = table.caption.as_ref().map(|caption| format!(": {caption}")).unwrap_or_default();
            (format!("{} ({} rows) ", table.name, table.row_count), format!("{}{caption}", table.title))
        })
        .collect();
    let fixed_length =
        out.len() + entries.iter().map(|(prefix, _)| prefix.len() + "…\n".len()).sum::<usize>();
    let max_length =
        find_max_length(entries.iter().map(|(_, label)| label.len()), budget.saturating_sub(fixed_length));
    let max_length = max_length.clamp(MIN_INDEX_LABEL_LENGTH, LONGEST_LABEL);
    for (index, (prefix, label)) in entries.iter().enumerate() {
        let line = format!("{prefix}{}\n", shorten_line(label, max_length));
        if out.len() + line.len() > budget {
            return out
                + &format!(
                    "({} more tables are not listed, from {} on)\n",
                    stored.len() - index,
                    stored[index].name
                );
        }
        out += &line;
    }
    out
}

/// Returns the whole notes that fit `budget`, and the count of the others.
fn format_notes(stored: &[StoredTable], budget: usize) -> String {
    let format_note =
        |table: &StoredTable, note: &str| format!("Note on {}: {}\n", table.name, escape_line(note));
    let lines: Vec<_> =
        stored.iter().flat_map(|table| table.notes.iter().map(|note| format_note(table, note))).collect();
    let (mut out, mut omitted_count) = (String::new(), 0);
    for line in lines {
        match out.len() + line.len() <= budget {
            true => out += &line,
            false => omitted_count += 1,
        }
    }
    if omitted_count > 0 { out + &format!("({omitted_count} notes are not shown)\n") } else { out }
}

/// Returns the largest length to which `lengths` can be capped so that their sum fits `budget`.
fn find_max_length(lengths: impl Iterator<Item = usize>, mut budget: usize) -> usize {
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort_unstable();
    for (index, length) in lengths.iter().enumerate() {
        let share = budget / (lengths.len() - index);
        if *length > share {
            return share;
        }
        budget -= length;
    }
    usize::MAX
}

fn shorten_line(text: &str, max_bytes: usize) -> String {
    let end = text.floor_char_boundary(max_bytes);
    escape_line(&text[..end]) + if end < text.len() { "…" } else { "" }
}

/// With an example from the source itself, which small models need.
fn citing_rule(source: &Source, tables: &mut Tables) -> Result<String> {
    let number = source.number;
    let example = |table: &StoredTable| {
        let citable = |column: &StoredColumn| {
            column.kind == Kind::Passage || column.kind.is_numeric() && !column.is_label()
        };
        let passage = table.columns.iter().position(|column| column.kind == Kind::Passage);
        passage.or(table.columns.iter().position(citable)).filter(|_| table.row_count > 0)
    };
    let Some((table, place)) = source.tables.iter().find_map(|table| Some((table, example(table)?))) else {
        return Ok(format!("Cite what you take from this source as [{number}]."));
    };
    let value = tables
        .rows(table, 0..1)?
        .first()
        .and_then(|row| row[place].as_number())
        .map_or("42".to_owned(), |it| it.to_string());
    let (name, column) = (&table.name[1..], &table.columns[place].sql_name);
    let others = if source.tables.len() > 1 {
        format!(" Table t{number}_2 is source {number}_2.")
    } else {
        String::new()
    };
    Ok(format!(
        "In your answer, put [source:row:column] straight after every figure, like {value} [{name}:1:{column}]. \
         Cite other facts as [{number}].{others} Get any sum, difference or share from query_tables."
    ))
}

/// Returns the column headings and as many rows as fit.
fn format_grid(table: &StoredTable, tables: &mut Tables, room: usize) -> Result<String> {
    let row_count = &table.row_count;
    let mut out = "row".to_owned();
    let mut width = 0;
    for heading in table.columns.iter().map(heading) {
        if width > 0 && out.len() + heading.len() > room / 2 {
            write!(out, " ({} more columns are not shown)", table.columns.len() - width)?;
            break;
        }
        write!(out, " | {heading}")?;
        width += 1;
    }
    out.push('\n');

    let mut left = room.saturating_sub(out.len() + ANNOUNCEMENT);
    let has_passages = table.columns.iter().any(|column| column.kind == Kind::Passage);
    let longest = left.min(if has_passages { LONGEST_PASSAGE } else { LONGEST_LABEL });
    let mut lines = |start: u64, end: u64| -> Result<Vec<String>> {
        let rows = tables.rows(table, start..end)?;
        Ok((start + 1..).zip(rows).map(|(number, row)| line(number, &row[..width], longest)).collect())
    };
    let mut first = lines(0, MOST_ROWS)?;
    let fits_whole = *row_count <= MOST_ROWS && first.iter().map(String::len).sum::<usize>() <= left;
    let mut last = Vec::new();
    if !fits_whole && !has_passages && *row_count > 2 * LAST_ROWS {
        last = lines(row_count - LAST_ROWS, *row_count)?;
        match last.iter().map(String::len).sum::<usize>() {
            size if size <= left / 3 => left -= size,
            _ => last.clear(),
        }
        first.truncate((*row_count as usize - last.len()).min(first.len()));
    }
    let shown = first
        .iter()
        .take_while(|line| left.checked_sub(line.len()).map(|rest| left = rest).is_some())
        .count();
    out.extend(first.drain(..shown));
    let hidden_end = row_count - last.len() as u64;
    if (shown as u64) < hidden_end {
        writeln!(out, "(rows {} to {hidden_end} are not shown; query_tables reads them)", shown + 1)?;
    }
    out.extend(last);
    Ok(out)
}

fn heading(column: &StoredColumn) -> String {
    let unit = column.unit.as_ref().map(|unit| format!(" ({})", cut(unit, LONGEST_LABEL)));
    let total = if column.is_total { " (total of other columns)" } else { "" };
    format!("{}{}{total}", column.sql_name, unit.unwrap_or_default())
}

fn line(number: u64, cells: &[Cell], longest: usize) -> String {
    let mut line = number.to_string();
    for cell in cells {
        line += " | ";
        match cell {
            Cell::Missing => line += "NULL",
            Cell::Text(text) => line += &escape_line(&cut(text, longest)),
            number => line += &number.to_string(),
        }
    }
    line + "\n"
}

/// Keeps `text` on one line, so that it cannot pass for another row or column.
fn escape_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ").replace('|', "¦")
}

fn cut(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}… ({} more characters cut)", &text[..end], text[end..].chars().count()),
        None => text.to_owned(),
    }
}
