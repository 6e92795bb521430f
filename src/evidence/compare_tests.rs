use serde_json::json;

use super::*;

fn changes(columns: &[(&str, &str)], old: &[Row], new: &[Row]) -> RowChanges {
    let columns: Vec<_> =
        columns.iter().map(|(name, kind)| json!({"name": name, "sql_name": name, "kind": kind})).collect();
    let table = json!({"name": "t1", "title": "", "columns": columns, "row_count": 0});
    let table = &serde_json::from_value(table).unwrap();
    compare_rows(Version { table, rows: old }, Version { table, rows: new })
}

fn rows(json: serde_json::Value) -> Vec<Row> {
    serde_json::from_value(json).unwrap()
}

const LOANS: [(&str, &str); 3] = [("branch", "text"), ("year", "integer"), ("loans", "integer")];

#[test]
fn any_edits_are_found_in_any_order() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let row = |id: i64, loans| {
            vec![Cell::Text(format!("b{}", id % 3)), Cell::Integer(2000 + id / 3), Cell::Integer(loans)]
        };
        let (mut old, mut new, mut expected) = (Vec::new(), Vec::new(), [0; 3]);
        for id in 0..random.i64(0..30) {
            let (loans, edit) = (random.i64(0..3), random.usize(..5));
            old.extend((edit != 0).then(|| row(id, loans)));
            new.extend((edit != 1).then(|| row(id, loans + i64::from(edit == 2))));
            expected.get_mut(edit).into_iter().for_each(|count| *count += 1);
        }
        random.shuffle(&mut new);
        let found = changes(&LOANS, &old, &new);
        assert_eq!([found.added.len(), found.removed.len(), found.revised.len()], expected);
        assert!(found.revised.iter().all(|Revision { old, new }| old[..2] == new[..2] && old != new));
        assert_eq!(found.ambiguous, 0);
    }
}

#[test]
fn rows_with_the_same_labels_are_never_paired_by_guess() {
    let old = rows(json!([["a", 2020, 1], ["a", 2020, 2], ["a", 2020, 2], ["b", 2020, 5]]));
    let new = rows(json!([["b", 2020, 6], ["a", 2020, 2], ["a", 2020, 3], ["a", 2020, 1]]));
    let found = changes(&LOANS, &old, &new);
    assert_eq!((found.removed, found.added), (rows(json!([["a", 2020, 2]])), rows(json!([["a", 2020, 3]]))));
    assert_eq!((found.ambiguous, found.revised.len()), (2, 1));
}

#[test]
fn missing_is_not_zero_but_five_is_five_point_zero() {
    let total = |old, new| changes(&[("total", "number")], &rows(json!([[old]])), &rows(json!([[new]])));
    assert!(total(json!(5), json!(5.0)).is_empty());
    assert_eq!(total(json!(null), json!(0)).revised.len(), 1);
}
