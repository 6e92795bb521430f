//! The tables of a workbook's sheets.

use std::cmp::Reverse;

use alala_sdk::prelude::*;
use binary_readers::{SheetInfo, Workbook};
use tables::output::{MAX_TABLE_COUNT, Report, format_count, format_list};

use crate::arguments::Settings;

pub fn read(bytes: &[u8], settings: &Settings, report: &mut Report) -> Result<String> {
    let mut workbook = Workbook::open(bytes)?;
    let mut sheets = settings.select_by_name(workbook.sheets(), "sheet", |sheet| &sheet.name)?;
    if let Some(search) = settings.options.search.as_ref().filter(|_| sheets.len() > MAX_TABLE_COUNT) {
        sheets.sort_by_cached_key(|sheet| Reverse(search.grade(&sheet.name)));
    }
    let (mut summaries, mut failures) = (Vec::new(), Vec::new());
    for (index, SheetInfo { name, is_hidden }) in sheets.iter().enumerate() {
        if report.is_full() {
            let names = format_list(sheets[index..].iter().map(|sheet| &sheet.name), 30);
            report.add_note(format!(
                "Left out: {} ({names}). `sheet` reads one.",
                format_count(sheets.len() - index, "more sheet")
            ));
            break;
        }
        let summary = workbook.read_sheet(name).and_then(|grid| {
            (!grid.is_empty()).then(|| tables::read_grid(grid, name, &settings.options, report)).transpose()
        });
        match summary {
            Ok(Some(summary)) if *is_hidden => summaries.push(summary + " (a hidden sheet)"),
            Ok(summary) => summaries.extend(summary),
            Err(error) => failures.push(format!("sheet {name:?} was not read: {error}")),
        }
    }
    ensure!(!summaries.is_empty() || !failures.is_empty(), "every sheet is empty");
    ensure!(!summaries.is_empty(), failures.join("; "));
    Ok([failures, summaries].concat().join("; "))
}
