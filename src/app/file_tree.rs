//! A bounded listing of attached files, in which groups of like files take one line.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::plugin::AttachedFile;

/// Smaller groups are listed file by file.
const MIN_GROUP_SIZE: usize = 4;
const MAX_LINE_COUNT: usize = 30;

/// Each maps a file name to the glob of its group, from the finest grouping to the coarsest.
const GROUPINGS: [fn(&str) -> String; 4] = [str::to_owned, mask_numbers, mask_stem, mask_subdirectories];

/// Returns the lines of the finest grouping that fits `budget` bytes, or else of the coarsest.
/// Names are quoted and escaped, so that none can pass for the host's text.
pub(super) fn format_tree(files: &[&AttachedFile], budget: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for get_glob in GROUPINGS {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &file in files {
            groups.entry(get_glob(&file.name)).or_default().push(file);
        }
        lines = groups.iter().flat_map(|(glob, group)| format_group(glob, group)).collect();
        if lines.len() <= MAX_LINE_COUNT && lines.iter().map(|line| line.len() + 1).sum::<usize>() <= budget {
            break;
        }
    }
    lines
}

fn format_group(glob: &str, files: &[&AttachedFile]) -> Vec<String> {
    match files {
        [first, .., last] if files.len() >= MIN_GROUP_SIZE => {
            let (count, size) = (files.len(), format_size(files.iter().map(|file| file.size).sum()));
            vec![format!("{glob:?}: {count} files, {size} in all, from {:?} to {:?}", first.name, last.name)]
        }
        _ => files.iter().map(|file| format!("{:?}: {}", file.name, format_size(file.size))).collect(),
    }
}

/// `data/2024/sales-01.csv` becomes `data/*/sales-*.csv`.
fn mask_numbers(name: &str) -> String {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9]+([-_.][0-9]+)*").expect("the pattern is valid"));
    NUMBER.replace_all(name, "*").into_owned()
}

/// `data/2024/north.csv` becomes `data/*/*.csv`.
fn mask_stem(name: &str) -> String {
    let directory = name.rsplit_once('/').map_or("", |(directory, _)| directory);
    format!("{}/*{}", mask_numbers(directory), get_suffix(name))
}

/// `data/sales/north/a.csv` becomes `data/**/*.csv`.
fn mask_subdirectories(name: &str) -> String {
    format!("{}/**/*{}", name.split('/').next().unwrap_or_default(), get_suffix(name))
}

fn get_suffix(name: &str) -> String {
    Path::new(name).extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default()
}

fn format_size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
