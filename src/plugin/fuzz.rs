//! What holds for any OpenAPI description, pack and test case.

use std::io::Write;

use alala_types::Description;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::openapi::{Choices, Conversion, Document, outline};
use super::{Case, Manifest, Package, Snapshot, description};
use crate::fuzz;

#[test]
fn fuzz_openapi() {
    let list = json!({"type": "array", "items": {"$ref": "#/components/schemas/Port"}, "default": ["a"]});
    let parameters = json!([
        {"name": "port", "in": "path", "required": true, "schema": {"type": "integer", "minimum": 0, "enum": [1, 2]}},
        {"name": "ids[]", "in": "query", "style": "form", "explode": false, "schema": list, "example": "a"},
    ]);
    let responses = json!({"200": {"content": {"application/json": {"schema": list}}}});
    let operation = json!({"operationId": "getTides", "summary": "Tides.", "parameters": parameters, "responses": responses, "security": [{"key": []}]});
    let version_3 = json!({
        "openapi": "3.0.3", "info": {"title": "Tides", "description": "Of <b>ports</b>.", "license": {"name": "CC0"}},
        "servers": [{"url": "https://{host}/v1", "variables": {"host": {"default": "a.test"}}}],
        "paths": {"/ports/{port}": {"get": operation, "post": {"deprecated": true}}},
        "components": {
            "schemas": {"Port": {"allOf": [{"type": "string", "pattern": "^a", "nullable": true}], "oneOf": [{"properties": {"a": list}}]}},
            "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key", "scheme": "bearer"}},
        },
    });
    let version_2 = "swagger: '2.0'\nhost: a.test\nbasePath: /v1\nschemes: [https]\npaths:\n  /a: &a\n    get:\n      \
                     parameters: [{name: q, in: query, type: array, collectionFormat: pipes, items: {type: string}}]\n  /b: *a\n";
    fuzz::run(&[version_3.to_string(), version_2.to_owned()], |input| {
        let Ok(document) = Document::parse(input, None) else { return false };
        let is_outlined = outline(&document).is_ok();
        let Ok(conversion) =
            Conversion::new(&document, &Choices { name: "tides".into(), ..Choices::default() })
        else {
            return false;
        };
        assert_eq!(
            Manifest::parse(toml::to_string(&conversion.manifest).unwrap().as_bytes()).unwrap(),
            conversion.manifest
        );
        let tools = conversion.api.operations.into_iter().map(|operation| operation.tool).collect();
        description::check("tides", &Description { tools }).unwrap();
        is_outlined
    });
}

/// An input is entries with a `|` between them: a tar type, a raw path, a line break and the content.
/// Checksums are then made right, or no mutation would get past them.
#[test]
fn fuzz_packs() {
    let manifest = "name = 'tides'\nversion = '1'\ndescription = 'Tides.'\n[[grants.origins]]\nurl = 'https://a.test'\nmethods = ['GET']\n\
                    [[grants.secrets]]\nname = 'key'\norigin = 'https://a.test'\nheader = 'X-Key'";
    let seeds = [format!(
        "0plugin.toml\n{manifest}|5./src/\n|0./src/lib.rs\n../|L\ntests/a.json|0x\n{{}}|x\n15 path=a.wasm\n|0Cargo.toml\n"
    )];
    fuzz::run(&seeds, |input| {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
        for (kind, entry) in input.split(|&byte| byte == b'|').filter_map(<[u8]>::split_first) {
            let mut parts = entry.splitn(2, |&byte| byte == b'\n');
            let (path, content) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            let mut header = tar::Header::new_gnu();
            (&mut header.as_old_mut().name[..]).write_all(&path[..path.len().min(100)]).unwrap();
            header.set_entry_type(tar::EntryType::new(*kind));
            header.set_size(content.len() as u64);
            header.set_cksum();
            archive.append(&header, content).unwrap();
        }
        let pack = archive.into_inner().unwrap().finish().unwrap();
        let Ok(snapshot) = Snapshot::unpack(&pack[..]) else { return false };
        assert!(
            snapshot.files().all(|(path, _)| path.split('/').all(|part| !matches!(part, "" | "." | "..")))
        );
        assert_eq!(Snapshot::unpack(&snapshot.pack().unwrap()[..]).unwrap(), snapshot);
        Package::manifest_of(&snapshot).is_ok()
    });
}

#[test]
fn fuzz_cases() {
    let tables = json!([{"name": "a", "row_count": 1, "complete": true, "rows": [{"height": 2.5, "port": "Brest", "note": null}]}]);
    let case = json!({
        "tool": "tides", "arguments": {"port": 1}, "now": "2026-01-01T00:00:00Z", "files": {"a.csv": "a\n1"},
        "http": [{"url": "https://a.test/v1?a=1", "status": 200, "json": {"a": [1]}}],
        "expect": {"text": ["high"], "data": {"/a": 1}, "tables": tables, "error": "no"},
    });
    fuzz::run(&[case.to_string()], |input| {
        let mut source = Snapshot::default();
        source.insert("tests/a.json", input).unwrap();
        let Some((_, Ok(case))) = Case::all(&source).next() else { return false };
        assert_eq!(serde_json::from_str::<Case>(&serde_json::to_string(&case).unwrap()).unwrap(), case);
        true
    });
}
