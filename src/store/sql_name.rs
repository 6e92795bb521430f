//! Column names that a model can type into SQL and citations without quotes.

use std::collections::HashSet;

use alala_types::Column;

use crate::record::StoredColumn;

const MAX_LENGTH: usize = 60;
/// How much of its start a longer name keeps. Its end, where a header path is most specific, gets the rest.
const PREFIX_LENGTH: usize = 24;

pub fn name_columns(columns: Vec<Column>) -> Vec<StoredColumn> {
    // These would hide the row number.
    let mut taken = HashSet::from(["rowid", "oid", "_rowid_"].map(String::from));
    let name = |Column { name, kind, unit, header_path, source_column, is_total }| {
        let plain = plain_name(&name);
        let mut candidates = (1..).map(|n| if n == 1 { plain.clone() } else { format!("{plain}_{n}") });
        let sql_name =
            candidates.find(|candidate| taken.insert(candidate.clone())).expect("numbers never run out");
        StoredColumn {
            name,
            sql_name,
            kind,
            unit,
            missing: 0,
            largest: 0.0,
            header_path,
            source_column,
            is_total,
        }
    };
    columns.into_iter().map(name).collect()
}

fn plain_name(name: &str) -> String {
    let lower = name.to_lowercase().replace('%', " pct ");
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined = remove_middle(words.join("_"));
    match joined.chars().next() {
        None => "unnamed".to_owned(),
        Some('0'..='9') => format!("_{joined}"),
        Some(_) if is_reserved(&joined) => format!("{joined}_"),
        Some(_) => joined,
    }
}

/// Shortens `name` to `MAX_LENGTH` characters, at word boundaries where it has them.
fn remove_middle(name: String) -> String {
    let offsets: Vec<_> = name.char_indices().map(|(offset, _)| offset).collect();
    if offsets.len() <= MAX_LENGTH {
        return name;
    }
    let prefix = &name[..offsets[PREFIX_LENGTH]];
    let prefix = prefix.rsplit_once('_').map_or(prefix, |(words, _)| words);
    let suffix = &name[offsets[offsets.len() - (MAX_LENGTH - 1 - prefix.chars().count())]..];
    let suffix = suffix.split_once('_').map_or(suffix, |(_, words)| words);
    format!("{prefix}_{suffix}")
}

fn is_reserved(word: &str) -> bool {
    // SAFETY: SQLite reads exactly `len` bytes from the pointer, and keeps nothing.
    let keyword =
        unsafe { rusqlite::ffi::sqlite3_keyword_check(word.as_ptr().cast(), word.len() as i32) != 0 };
    keyword || matches!(word, "true" | "false")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(originals: impl IntoIterator<Item = String>) -> Vec<String> {
        let columns = name_columns(originals.into_iter().map(Column::text).collect());
        columns.into_iter().map(|column| column.sql_name).collect()
    }

    #[test]
    fn names_stay_recognisable() {
        let originals = ["Country Name", "2019", "Growth (%)", "order", "", "Größe", "rowid", "country-name"];
        let expected = [
            "country_name",
            "_2019",
            "growth_pct",
            "order_",
            "unnamed",
            "größe",
            "rowid_2",
            "country_name_2",
        ];
        assert_eq!(names(originals.map(String::from)), expected);
    }

    #[test]
    fn long_names_keep_their_start_and_end() {
        let start = "Resident population by age group and sex, mid-year estimates in thousands";
        let originals =
            [format!("{start} > Men"), format!("{start} > Women"), format!("{}男", "表".repeat(70))];
        let [men, women, unspaced] = names(originals).try_into().unwrap();
        assert_eq!(men, "resident_population_by_mid_year_estimates_in_thousands_men");
        assert_eq!(women, "resident_population_by_year_estimates_in_thousands_women");
        assert!(unspaced.chars().count() == MAX_LENGTH && unspaced.ends_with('男'));
    }

    #[test]
    fn any_names_work_unquoted() {
        let pieces = ["a", "A", "_2", "2", " ", "\"", "';--", "select", "É", "\0", "%", "rowid", "表"];
        let (mut random, db) = (fastrand::Rng::with_seed(1), rusqlite::Connection::open_in_memory().unwrap());
        for _ in 0..200 {
            let name = |_| (0..random.usize(..4)).map(|_| random.choice(pieces).unwrap()).collect();
            let list = names((0..8).map(name)).join(", ");
            db.execute_batch(&format!(
                "CREATE TABLE t ({list}); INSERT INTO t VALUES (1, 2, 3, 4, 5, 6, 7, 8)"
            ))
            .unwrap();
            let last: u8 = db.query_one(&format!("SELECT {list} FROM t"), [], |row| row.get(7)).unwrap();
            assert_eq!(last, 8, "{list}");
            db.execute_batch("DROP TABLE t").unwrap();
        }
    }
}
