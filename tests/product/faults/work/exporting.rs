use std::fs;

use super::{Attempt, Work};
use crate::faults::{Harbour, latest_conversation};

/// A report over an older file, a new table, and a workbook over an older one.
pub fn exporting() -> Vec<Work> {
    let work = |(file, old): (&'static str, Option<&'static str>)| {
        let start = Harbour::settled();
        let id = latest_conversation(&start.home).unwrap();
        old.inspect(|old| drop(start.home.write(file, old)));

        Work::new(start, &["export", &id.clone(), "--output", file, "--force"], Vec::new(), move |attempt| {
            let Attempt { harbour: Harbour { home, .. }, run, .. } = attempt;
            let read = || fs::read(home.path("work").join(file)).ok();
            let left = read();
            home.run(&["export", &id, "--output", file, "--force"]).succeeds();
            let is_old = left.as_deref() == old.map(str::as_bytes);
            let is_whole = match &left {
                // It holds the time at which it was made, and a zip's directory comes last.
                Some(book) if file.ends_with(".xlsx") => {
                    book.rchunks(22).next().is_some_and(|end| end.starts_with(b"PK\x05\x06"))
                }
                _ => left == read(),
            };
            assert!(
                is_whole || is_old && run.status != Some(0),
                "{:?} bytes were left",
                left.map(|it| it.len())
            );
        })
    };
    [("report.html", Some("old")), ("table.csv", None), ("tables.xlsx", Some("old"))].map(work).into()
}
