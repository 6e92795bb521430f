use binary_readers::read_sqlite;

use super::*;

fn write_database(sql: &str) -> Vec<u8> {
    let mut connection = rusqlite::Connection::open_in_memory().unwrap();
    connection.execute_batch(&format!("PRAGMA page_size = 512; {sql}")).unwrap();
    connection.serialize("main").unwrap().to_vec()
}

#[test]
fn keys_defaults_and_mixed_columns_are_read() -> Result<()> {
    let mut bytes = write_database(
        r#"PRAGMA encoding = 'UTF-16be';
        CREATE TABLE t ("row ""id""" INTEGER PRIMARY KEY, -- a, (b
            twice AS (size * 2), size REAL CHECK (size IN (2, 3)), mixed, day TEXT);
        INSERT INTO t VALUES (-5, 2, 1, '2024-02-29 10:00:00'), (9, NULL, 'é', '');
        ALTER TABLE t ADD rate DEFAULT -1e-1;
        CREATE VIEW v AS SELECT 1;"#,
    );
    bytes[19] = 2;
    let table = &read_sqlite(bytes)?[0];
    assert_eq!(table.columns[0], Column::integer(r#"row "id""#));
    let expected =
        [row![-5, 2.0, "1", "2024-02-29T10:00:00", -0.1], row![9, None::<f64>, "é", None::<f64>, -0.1]];
    assert_eq!(collect_rows(table)?, expected);
    for expected in ["mixes numbers", "\"twice\" is left out", "WAL mode", "Views"] {
        assert!(table.notes.iter().any(|note| note.contains(expected)), "{:?}", table.notes);
    }
    Ok(())
}

#[test]
fn deep_trees_and_overflow_pages_are_read_in_key_order() -> Result<()> {
    for options in ["", "WITHOUT ROWID"] {
        let bytes = write_database(&format!(
            "CREATE TABLE t (body TEXT, id INTEGER, PRIMARY KEY (id)) {options};
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150)
            INSERT INTO t SELECT printf('%.*c', i * 9, 'x'), i * 1000000007 FROM n;"
        ));
        let expected: Vec<_> =
            (1..=150).map(|index: i64| row!["x".repeat(index as usize * 9), index * 1_000_000_007]).collect();
        assert_eq!(collect_rows(&read_sqlite(bytes.clone())?[0])?, expected);
        assert_error(read_sqlite(bytes[..bytes.len() / 2].into()), "a page is missing");
        let mut cyclic = bytes.clone();
        cyclic[520..524].copy_from_slice(&2_u32.to_be_bytes());
        assert_error(read_sqlite(cyclic), "referenced twice");
    }
    Ok(())
}

#[test]
fn mutated_databases_never_panic() {
    let bytes = write_database(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, [b] TEXT DEFAULT 'x', c REAL DEFAULT (1));
        INSERT INTO t VALUES (1, printf('%.600c', 'x'), 1.5), (2, x'00ff', 70000);",
    );
    assert_survives_mutation(&bytes, |bytes| {
        read_sqlite(bytes.into())?.iter().map(collect_rows).collect::<Result<Vec<_>>>()
    });
}
