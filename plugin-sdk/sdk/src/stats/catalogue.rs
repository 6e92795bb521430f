//! Finding a dataset, and then the codes to filter it by.

use super::Code;
use crate::{Cell, Column, Result, Table, prose, row};

const MOST_MATCHES: usize = 15;
const MOST_CODES: usize = 15;

/// Writes the rows that match best, and says what they are. The first two cells are an id and a title.
pub fn list_matches(columns: &[&str], rows: &[Vec<String>], search: &str) -> Result<String> {
    let search = search.trim();
    let matches = match rows.iter().find(|row| row[0].eq_ignore_ascii_case(search)) {
        Some(by_id) => vec![by_id],
        None if search.is_empty() => rows.iter().collect(),
        None => prose::best_titles(rows, search, |row| row[1].clone()),
    };
    let mut table = Table::new("matches", columns.iter().copied().map(Column::text).collect::<Vec<_>>())?;
    for row in matches.iter().take(MOST_MATCHES) {
        table.push(row.iter().map(Cell::from).collect::<Vec<_>>())?;
    }
    if matches.len() > MOST_MATCHES {
        table.mark_incomplete("more match; these are the best")?;
    }
    Ok(match matches.len() {
        0 => format!("None of {} titles matches. Try other words.", rows.len()),
        _ => "Best matches first.".into(),
    })
}

/// Writes the codes of each dimension, and says how many there are. A long list is cut to the best matches.
pub fn list_codes(dimensions: &[(&str, Vec<Code>)], search: &str) -> Result<String> {
    let mut table = Table::new("codes", ["dimension", "code", "name"].map(Column::text))?;
    for (dimension, codes) in dimensions {
        let matches = prose::best_titles(codes, search, |code| format!("{} {}", code.name, code.id));
        let is_narrowed = codes.len() > MOST_CODES && !matches.is_empty();
        let shown = if is_narrowed { matches } else { codes.iter().collect() };
        for code in shown.into_iter().take(MOST_CODES) {
            table.push(row![*dimension, &code.id, &code.name])?;
        }
    }
    if dimensions.iter().any(|(_, codes)| codes.len() > MOST_CODES) {
        table.mark_incomplete("long lists are cut; `query` finds other codes")?;
    }
    let counts: Vec<_> = dimensions.iter().map(|(id, codes)| format!("{id} ({})", codes.len())).collect();
    Ok(format!("Dimensions, with their number of codes: {}.", counts.join(", ")))
}

#[test]
fn only_long_code_lists_are_narrowed() {
    let crops =
        (0..40).map(|n| Code::new(format!("C{n}"), if n == 33 { "Barley" } else { "Other" })).collect();
    let text = list_codes(&[("crop", crops), ("freq", vec![Code::new("A", "Annual")])], "barley").unwrap();
    assert!(text.contains("crop (40), freq (1)"));
    let table = crate::take_tables().remove(0);
    assert_eq!(table.rows, [row!["crop", "C33", "Barley"], row!["freq", "A", "Annual"]]);
    assert!(table.incomplete.is_some());
}
