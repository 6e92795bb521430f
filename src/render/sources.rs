use jiff::Timestamp;

use crate::record::{Query, Source, StoredTable};

/// Where a source really came from and when, such as `https://… · fetched 2027-01-02 10:04 UTC`.
pub fn provenance(source: &Source, now: Timestamp) -> String {
    if let Some(query) = &source.query {
        return match &query.tables[..] {
            [] => "computed from no table".to_owned(),
            tables => format!("computed from {}", tables.join(", ")),
        };
    }
    let stamp = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M UTC");
    let (address, when, others) = match (source.main_exchange(), source.files.first()) {
        (Some(main), _) => {
            // A source is as old as its oldest page.
            let oldest = source.exchanges.iter().min_by_key(|exchange| exchange.fetched_at).unwrap_or(main);
            let cached = oldest.cached.then(|| format!(" (cached, {} old)", age(oldest.fetched_at, now)));
            let when = format!("fetched {}{}", stamp(oldest.fetched_at), cached.unwrap_or_default());
            (main.url.clone(), when, source.exchanges.len() - 1)
        }
        (None, Some(file)) => {
            (file.path.display().to_string(), format!("read {}", stamp(file.read_at)), source.files.len() - 1)
        }
        (None, None) => return format!("{} fetched nothing for this", source.tool),
    };
    match others {
        0 => format!("{address} · {when}"),
        _ => format!("{address} and {others} more · {when}"),
    }
}

fn age(then: Timestamp, now: Timestamp) -> String {
    match now.duration_since(then).as_secs().max(0) {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// The numbers that the model put into a query, which are its word and no source's.
pub fn typed_constants(query: &Query) -> Option<String> {
    let constants: Vec<_> = query.constants.iter().map(f64::to_string).collect();
    (!constants.is_empty()).then(|| format!("Typed into it: {}", constants.join(", ")))
}

/// Returns a table's caption, warnings and notes, in that order, each with its label.
pub fn list_annotations(table: &StoredTable) -> impl Iterator<Item = (&'static str, &str)> {
    let groups =
        [("Caption", table.caption.as_slice()), ("Warning", &table.warnings), ("Note", &table.notes)];
    groups.into_iter().flat_map(|(label, texts)| texts.iter().map(move |text| (label, text.as_str())))
}
