//! The bundled `files` and `web` plugins, which share their readers.

use std::fs;

use rust_xlsxwriter::Workbook;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Home, Reply, Server, assert_has, call, root, say};

const PDF: &str = "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
    2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
    3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R\
    /Resources<</Font<</F<</Subtype/Type1/BaseFont/Times-Roman>>>>>>>> endobj\n\
    4 0 obj <</Length 37>> stream\nBT /F 9 Tf (It has 42 berths.) Tj ET \nendstream endobj\n\
    trailer <</Root 1 0 R>>";

fn workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "berths").unwrap().write(1, 0, 42).unwrap();
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_document_reads_the_same_attached_or_downloaded() {
    let page = b"<meta charset=koi8-r><nav>Home</nav><h1>Port</h1>\xf0\xcf\xd2\xd4".to_vec();
    for (name, bytes, rows) in [
        ("a.xlsx", workbook(), json!([[42]])),
        ("a.pdf", PDF.into(), json!([["page 1", "It has 42 berths."]])),
        ("a.html", page, json!([["Port", "Порт"]])),
        ("a.csv", "port;depth\nHilo;10,5\n".into(), json!([["Hilo", 10.5]])),
    ] {
        let home = Home::new();
        home.write(name, &bytes);
        let disposition = format!("attachment; filename=\"{name}\"");
        let server =
            Server::start(move |_| Reply::text(bytes.clone()).header("content-disposition", &disposition));
        let attached = home.call_with("files_read", json!({"path": name}), &["--file", name]);
        let downloaded = home.call("web_read", json!({"url": format!("{}/get?id=1", server.url)}));
        for run in [attached, downloaded] {
            assert_eq!(run.succeeds().json()["tables"][0]["rows"], rows, "{name}");
        }
    }
}

#[test]
fn a_figure_in_a_pdf_is_checked_and_cited_by_page() {
    let home = Home::new();
    home.write("port.pdf", PDF);
    let steps = [call("files_read", json!({"path": "port.pdf"})), say("There are 42 [1:1:passage] berths.")];
    let answer = home.ask(&["How many berths?", "--file", "port.pdf"], steps).succeeds().event("answer");
    assert_eq!(answer["figures"][0]["status"], "matched");
    assert_has(answer["figures"][0].to_string(), "page 1");
}

#[derive(Deserialize)]
struct Recording {
    file: String,
    header: Vec<String>,
    rows: usize,
}

#[test]
#[ignore = "needs the shared recordings"]
fn real_tables_give_their_true_header_and_row_count() {
    let (home, folder) = (Home::new(), root().join("../shared/data/tables"));
    let index: Vec<Recording> =
        serde_json::from_slice(&fs::read(folder.join("index.json")).unwrap()).unwrap();
    assert!(!index.is_empty());
    for Recording { file, header, rows } in index {
        let run = home.call_with("files_read", json!({"path": file}), &["--file", folder.to_str().unwrap()]);
        let result = run.succeeds().json();
        let list = |key: &str| -> &Vec<Value> { result["tables"][0][key].as_array().unwrap() };
        // The index counts this file's last line as a row, but it is a note that names the source.
        let miscounted = file == "mexico_budget_cp1252.csv";
        if miscounted {
            assert_has(result["tables"][0]["notes"].to_string(), "Fuente: Presupuesto de Egresos");
        }
        let own = list("columns").iter().filter(|column| column["kind"] != "flag");
        let names =
            own.map(|column| column["name"].as_str().unwrap()).filter(|name| !name.starts_with("column_"));
        let header = header.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        assert_eq!(names.collect::<Vec<_>>(), header.collect::<Vec<_>>(), "{file}");
        assert_eq!(list("rows").len(), rows - usize::from(miscounted), "{file}");
    }
}
