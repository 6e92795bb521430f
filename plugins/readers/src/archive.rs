//! The documents inside gzip and ZIP files.

use alala_sdk::prelude::*;
use binary_readers::{ZipArchive, decompress_gzip};
use tables::output::{Report, format_list};

use crate::Document;
use crate::arguments::Settings;

/// Each level can expand to the size limit, so archives inside archives are not opened.
fn check_depth(depth: usize) -> Result<()> {
    ensure!(depth == 0, "it is an archive inside an archive; ask the user to unpack it");
    Ok(())
}

pub fn read_gzip(
    name: &str,
    bytes: Vec<u8>,
    settings: &Settings,
    depth: usize,
    report: &mut Report,
) -> Result<String> {
    check_depth(depth)?;
    let expanded = decompress_gzip(&bytes)?;
    drop(bytes);
    ensure!(
        expanded.get(257..262) != Some(b"ustar"),
        "it is a tar archive; ask the user to unpack it, or for it as ZIP"
    );
    let stem = name
        .rsplit_once('.')
        .filter(|(_, extension)| ["gz", "gzip"].contains(&&*extension.to_ascii_lowercase()));
    Document { name: stem.map_or(name, |(stem, _)| stem), content_type: None, bytes: expanded }.write_tables(
        settings,
        depth + 1,
        report,
    )
}

pub fn read_zip(bytes: &[u8], settings: &Settings, depth: usize, report: &mut Report) -> Result<String> {
    check_depth(depth)?;
    let mut archive = ZipArchive::open(bytes)?;
    let all_names = archive.member_names();
    // In an archive of one file, `sheet` can name a sheet of that file.
    let is_for_member =
        settings.sheet.is_some_and(|sheet| matches!(&all_names[..], [only] if !only.ends_with(sheet)));
    let names = if is_for_member {
        all_names
    } else {
        settings.select_by_name(all_names, "member", String::as_str)?
    };
    let member_settings = Settings { sheet: settings.sheet.filter(|_| is_for_member), ..settings.clone() };
    let (mut summaries, mut failures) = (Vec::new(), Vec::new());
    for (index, name) in names.iter().enumerate() {
        if report.is_full() {
            report.add_note(format!("Left out: {}. `sheet` reads one.", format_list(&names[index..], 30)));
            break;
        }
        report.name_prefix = (names.len() > 1).then(|| name.clone());
        let summary = archive.read_member(name).and_then(|bytes| {
            Document { name, content_type: None, bytes }.write_tables(&member_settings, depth + 1, report)
        });
        match summary {
            Ok(summary) => summaries.push(format!("{name}: {summary}")),
            Err(error) => failures.push(format!("{name} was not read: {error:#}")),
        }
    }
    report.name_prefix = None;
    ensure!(!names.is_empty(), "it is an empty archive");
    ensure!(!summaries.is_empty(), format_list(&failures, 5));
    Ok([failures, summaries].concat().join("; "))
}
