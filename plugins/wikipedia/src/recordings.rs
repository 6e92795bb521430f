use std::path::Path;

use alala_sdk::prelude::*;
use alala_sdk::take_tables;

use super::read::Read;
use super::search;
use super::wiki::Wiki;

fn recording(name: &str) -> Value {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/apis/wikipedia");
    serde_json::from_slice(&std::fs::read(folder.join(name)).unwrap()).unwrap()
}

fn english() -> Wiki {
    Wiki::find(None, &["https://en.wikipedia.org/w/api.php".into()]).unwrap()
}

#[test]
#[ignore = "needs the shared recordings"]
fn real_searches_are_read() {
    let search = |name| english().read(recording(name)).and_then(search::write);
    assert!(search("search_with_suggestion.json").unwrap().contains("Did you mean \"chess set\"?"));
    assert!(search("search_empty.json").unwrap().contains("No page matches"));
    assert!(search("error_invalid_coord.json").unwrap_err().to_string().contains("(gs_invalid-coord)"));
    search("search.json").unwrap();
    let table = take_tables().pop().unwrap();
    assert_eq!((table.rows.len(), &table.rows[0][0]), (10, &"Chess set".into()));
    assert!(table.incomplete.is_some());
}

#[test]
#[ignore = "needs the shared recordings"]
fn a_real_page_becomes_passages() {
    let read = |arguments| {
        let read: Read = serde_json::from_value(arguments).unwrap();
        read.write(&english(), english().read(recording("extract_full.json")).unwrap()).unwrap();
        take_tables().remove(0)
    };
    let whole = format!("{:?}", read(json!({"title": "Area"})).rows);
    assert!(whole.contains("$(x_{i},y_{i})$") && !whole.contains("displaystyle") && !whole.contains("=="));
    let found = read(json!({"title": "Area", "search": "surveyor's formula"}));
    assert_eq!(found.rows[0][0], "Polygon formulas".into());
    assert!(found.incomplete.is_some());
}
