//! A reply as tables, so that every value in it can be cited.

use alala_sdk::http::Response;
use alala_sdk::prelude::*;
use json_reader::{Document, List, normalize_numbers};
use tables::ReadOptions;
use tables::output::Report;

use super::charset::{DecodedBody, decode_body};
use super::more;

/// Writes the tables, and says what is in them.
pub fn read(response: &Response) -> Result<String> {
    let kind = response.header("content-type").unwrap_or_default().to_lowercase();
    let DecodedBody { text, warning } = decode_body(&response.body, &kind);
    if text.trim().is_empty() {
        return Ok(format!("The API answered {} with nothing.", response.status));
    }
    let (json, mut report) = (normalize_numbers(&text), Report::default());
    if let Some(warning) = warning {
        report.add_note(warning);
    }
    let is_lines = kind.contains("ndjson") || kind.contains("jsonl");
    let options = ReadOptions { is_final: true, ..ReadOptions::default() };
    let summary = match Document::parse(&json, is_lines, &options) {
        _ if kind.contains("csv") => tables::read_delimited(&text, "rows", &options, &mut report)
            .context("the reply is not the CSV that it claims to be")?,
        Ok(document) => write_tables(response, document, &mut report)?,
        Err(error) if kind.contains("json") => return Err(response.error(&error)),
        _ if text.contains('\0') => bail!("the reply is {kind:?}, not data or text; ask for JSON if you can"),
        _ => write_passages(&text)?,
    };
    Ok(format!("{summary}.{report}"))
}

fn write_tables(response: &Response, document: Document, report: &mut Report) -> Result<String> {
    let rows = document.lists.first().map_or(0, List::row_count);
    let error = match &document.lists[..] {
        _ if rows == 0 => document.fields.as_ref().and_then(error_in).cloned(),
        [list] if list.name.eq_ignore_ascii_case("errors") => list.iter_records().next().transpose()?,
        _ => None,
    };
    if let Some(error) = error {
        bail!("the API answered {} with the error {:.300}", response.status, error.to_string());
    }
    let sign = more::sign(response, document.fields.as_ref(), rows).filter(|_| !document.lists.is_empty());
    if let Some(sign) = &sign {
        report.add_note(format!("This seems to be one page of several: {sign}. Call again for the others."));
    }
    let cut = sign.map(|sign| format!("the reply seems to be one page of several: {sign}"));
    document.write(None, cut.as_deref(), report)
}

/// A number under this name is more likely a margin of error.
fn error_in(fields: &Value) -> Option<&Value> {
    let error = &fields["error"];
    let is_set = error.is_object() || error.as_str().is_some_and(|text| text.contains(' '));
    is_set.then_some(error).or((error == true).then_some(fields))
}

fn write_passages(text: &str) -> Result<String> {
    let mut table = Table::new("text", [Column::passage("text")])?;
    prose::split(text).iter().try_for_each(|passage| table.push(row![passage.text]))?;
    Ok("The reply is not JSON, so it is given as text".into())
}

#[cfg(test)]
mod tests {
    use alala_sdk::take_tables;

    use super::*;

    fn answer(headers: &[(&str, &str)], body: impl ToString) -> Result<String> {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        read(&Response { status: 200, headers, body: body.to_string().into(), ..Response::default() })
    }

    #[test]
    fn a_page_is_told_from_the_whole() {
        let is_page = |headers: &[(&str, &str)], meta: Value| {
            answer(headers, json!({"rows": [1, 2], "meta": meta})).unwrap().contains("one page of several")
        };
        for meta in [
            json!({"found": 3}),
            json!({"nextPageToken": "a"}),
            json!({"has_more": true}),
            json!({"pages": "2"}),
        ] {
            assert!(is_page(&[], meta));
        }
        for meta in
            [json!({"found": 2}), json!({"next": null}), json!({"has_more": false}), json!({"pages": 1})]
        {
            assert!(!is_page(&[], meta));
        }
        assert!(is_page(&[("link", r#"<a>; rel="prev", <b>; rel="next""#)], json!(1)));
        assert!(is_page(&[("x-total-count", "9")], json!(1)));
        assert!(!is_page(&[("link", r#"<a>; rel="prev""#), ("x-total-count", "2")], json!(1)));
    }

    fn read_bytes(content_type: &str, body: &[u8]) -> String {
        let headers = vec![("content-type".into(), content_type.into())];
        read(&Response { status: 200, headers, body: body.into(), ..Response::default() }).unwrap()
    }

    #[test]
    fn the_declared_charset_is_used_and_malformed_bytes_are_reported() {
        let latin2 = include_bytes!("../../../tests/fixtures/field/api-latin2.csv");
        let utf16: Vec<_> = r#"[{"m":"Łódź","n":1}]"#.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (content_type, body) in [
            ("text/csv; charset=iso-8859-2", &latin2[..]),
            ("text/csv;header=present;Charset=\"Latin2\"", latin2),
            ("text/csv; charset=iso-8859-2", "\u{feff}m,n\nŁódź,1".as_bytes()),
            ("text/csv; charset=unknown", "m,n\nŁódź,1".as_bytes()),
            ("application/json; charset=iso-8859-1", r#"[{"m":"Łódź","n":1}]"#.as_bytes()),
            ("application/json; charset=utf-16le", &utf16),
        ] {
            assert!(!read_bytes(content_type, body).contains("U+FFFD"), "{content_type}");
            assert_eq!(take_tables()[0].rows, [row!["Łódź", 1]], "{content_type}");
        }
        for content_type in ["text/csv", "text/plain"] {
            assert!(read_bytes(content_type, latin2).contains("not valid UTF-8"));
        }
    }

    #[test]
    fn a_truncation_flag_or_a_nested_total_marks_the_table_incomplete() {
        let get_reason = |body: &[u8]| {
            read_bytes("application/json", body);
            take_tables().into_iter().find_map(|table| table.incomplete).unwrap_or_default()
        };
        for (body, expected) in [
            (
                &include_bytes!("../../../tests/fixtures/field/api-arcgis.json")[..],
                "`exceededTransferLimit` is true",
            ),
            (include_bytes!("../../../tests/fixtures/field/api-search.json"), "`total` is 500, and it has 1"),
            (br#"{"hits":{"total":{"value":1,"relation":"gte"},"hits":[{"a":1}]}}"#, "lower bound"),
            (br#"{"IsTruncated":true,"Contents":[{"a":1}]}"#, "`IsTruncated` is true"),
            (br#"{"numberMatched":7,"features":[{"a":1}]}"#, "`numberMatched` is 7"),
        ] {
            let reason = get_reason(body);
            assert!(reason.contains(expected), "{reason:?} lacks {expected:?}");
        }
        for complete in [
            r#"{"features":[{"a":1}],"exceededTransferLimit":false}"#,
            r#"{"truncated":"false","rows":[{"a":1}]}"#,
            r#"{"hits":{"total":{"value":1,"relation":"eq"},"hits":[{"a":1}]}}"#,
            r#"{"total":{"value":500,"currency":"EUR"},"items":[{"a":1}]}"#,
        ] {
            assert_eq!(get_reason(complete.as_bytes()), "", "{complete}");
        }
    }

    #[test]
    fn the_pages_of_a_book_are_not_paging() {
        let is_page = |reply: Value| answer(&[], reply).unwrap().contains("one page of several");
        assert!(!is_page(json!({"title": "Emma", "pages": 300, "authors": ["Austen"]})));
        assert!(!is_page(json!({"volumeInfo": {"pageCount": 300, "authors": ["Austen"]}})));
        assert!(is_page(json!({"page": 1, "pages": 300, "books": ["Emma"]})));
        assert!(is_page(json!({"total_pages": 300, "books": ["Emma"]})));
        assert!(is_page(json!([{"page": 1, "pages": 2}, [{"value": 1}]])));
    }

    #[test]
    fn errors_nothing_and_other_formats_are_told_from_data() {
        let error = answer(&[], json!({"error": "No such port", "rows": []})).unwrap_err();
        assert!(error.to_string().contains("No such port"));
        assert!(answer(&[], json!({"errors": [{"message": "No such port"}]})).is_err());
        assert!(answer(&[], json!({"value": 3, "error": "0.2"})).is_ok());
        assert_eq!(answer(&[], json!([])).unwrap(), "0 rows.");
        assert!(answer(&[], "").unwrap().contains("with nothing"));
        assert!(answer(&[("content-type", "application/json")], "<html>").is_err());
        assert!(answer(&[("content-type", "image/png")], "PNG\0").is_err());
        assert!(answer(&[("content-type", "text/xml")], "<a>1</a>").unwrap().contains("as text"));
        assert_eq!(answer(&[("content-type", "application/x-ndjson")], "{}\n{}").unwrap(), "2 rows.");
        answer(&[("content-type", "text/csv")], "id,n\n007,1.5\n2E5,").unwrap();
        assert_eq!(take_tables().pop().unwrap().rows, [row!["007", 1.5], row!["2E5", Cell::Missing]]);
        answer(&[("content-type", "text/csv")], "a;b\n1.234;1,234").unwrap();
        let table = take_tables().pop().unwrap();
        assert!(table.warnings.concat().contains("could mean 1234 or 1.234"), "{table:?}");
        assert_eq!(table.rows, [row![1.234, "1,234"]]);
    }
}
