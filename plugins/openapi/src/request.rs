//! Writes arguments into a path, a query and headers, each in its parameter's style.

use alala_sdk::prelude::*;
use alala_types::openapi::{Operation, Parameter, Place, Style};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Debug)]
pub struct Request {
    /// The path and query.
    pub target: String,
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn new(operation: &Operation, arguments: &Value) -> Result<Self> {
        let (mut target, mut query, mut headers) = (operation.path.clone(), Vec::new(), Vec::new());
        for parameter in &operation.parameters {
            let Parameter { name, argument, place, .. } = parameter;
            let written = write(parameter, &arguments[argument]);
            match place {
                Place::Path => {
                    // No encoding stops these from naming another path.
                    let written = written.filter(|text| !matches!(text.as_str(), "" | "." | ".."));
                    let written = written.with_context(|| format!("give {argument} a name or an id"))?;
                    target = target.replace(&format!("{{{name}}}"), &written);
                }
                Place::Query => query.extend(written),
                Place::Header => headers.extend(written.map(|value| (name.clone(), value))),
            }
        }
        for pairs in query {
            target.push(if target.contains('?') { '&' } else { '?' });
            target.push_str(&pairs);
        }
        Ok(Self { target, headers })
    }
}

/// Follows RFC 6570, as OpenAPI does. None if there is nothing to send.
fn write(&Parameter { ref name, place, style, explode, .. }: &Parameter, value: &Value) -> Option<String> {
    let encode = |text: &str| match place {
        Place::Header => text.to_owned(),
        _ => utf8_percent_encode(text, RESERVED).to_string(),
    };
    let text = |value: &Value| value.as_str().map_or_else(|| encode(&value.to_string()), encode);
    let key = |key: &str| match style {
        Style::DeepObject => encode(&format!("{name}[{key}]")),
        _ => encode(key),
    };
    let members: Vec<_> = match value {
        Value::Null => return None,
        _ if style == Style::Json => vec![(None, encode(&value.to_string()))],
        Value::Array(items) => items.iter().map(|item| (None, text(item))).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (Some(key(name)), text(field))).collect(),
        _ => vec![(None, text(value))],
    };
    if members.is_empty() {
        return None;
    }
    let (start, between, named) = match (place, style) {
        (Place::Query, _) => ("", "&", true),
        (_, Style::Matrix) => (";", ";", true),
        (_, Style::Label) => (".", ".", false),
        _ => ("", ",", false),
    };
    let label = if named { encode(name) + "=" } else { String::new() };
    if explode || style == Style::DeepObject {
        let pair =
            |(key, value): (Option<String>, String)| key.map_or(label.clone(), |key| key + "=") + &value;
        return Some(start.to_owned() + &members.into_iter().map(pair).collect::<Vec<_>>().join(between));
    }
    let delimiter = match style {
        Style::Delimited(delimiter) if delimiter != ',' => encode(&delimiter.to_string()),
        _ => ",".to_owned(),
    };
    let flat: Vec<_> = members.into_iter().flat_map(|(key, value)| key.into_iter().chain([value])).collect();
    Some(format!("{start}{label}{}", flat.join(&delimiter)))
}

#[cfg(test)]
mod tests {
    use alala_types::ToolDescription;
    use percent_encoding::percent_decode_str;

    use super::*;

    fn parameter(name: &str, place: Place, style: Style, explode: bool) -> Parameter {
        Parameter { name: name.into(), argument: name.into(), place, style, explode }
    }

    #[test]
    fn each_style_is_written_as_the_specification_has_it() {
        use Place::*;
        use Style::*;
        let values = [json!("a b"), json!([1, 2]), json!({"r": 1, "g": true})];
        for (place, style, explode, expected) in [
            (Path, Delimited(','), false, ["a%20b", "1,2", "r,1,g,true"]),
            (Path, Delimited(','), true, ["a%20b", "1,2", "r=1,g=true"]),
            (Path, Label, false, [".a%20b", ".1,2", ".r,1,g,true"]),
            (Path, Label, true, [".a%20b", ".1.2", ".r=1.g=true"]),
            (Path, Matrix, false, [";c=a%20b", ";c=1,2", ";c=r,1,g,true"]),
            (Path, Matrix, true, [";c=a%20b", ";c=1;c=2", ";r=1;g=true"]),
            (Query, Delimited(','), false, ["c=a%20b", "c=1,2", "c=r,1,g,true"]),
            (Query, Delimited(','), true, ["c=a%20b", "c=1&c=2", "r=1&g=true"]),
            (Query, Delimited('|'), false, ["c=a%20b", "c=1%7C2", "c=r%7C1%7Cg%7Ctrue"]),
            (Query, DeepObject, false, ["c=a%20b", "c=1&c=2", "c%5Br%5D=1&c%5Bg%5D=true"]),
            (Header, Delimited(','), false, ["a b", "1,2", "r,1,g,true"]),
            (Header, Json, false, [r#""a b""#, "[1,2]", r#"{"r":1,"g":true}"#]),
        ] {
            let parameter = parameter("c", place, style, explode);
            assert_eq!(values.each_ref().map(|value| write(&parameter, value).unwrap()), expected);
            assert_eq!(write(&parameter, &Value::Null), None);
        }
    }

    #[test]
    fn any_text_stays_in_its_place() {
        let operation = Operation {
            tool: ToolDescription { name: "get".into(), description: String::new(), parameters: json!({}) },
            path: "/v1/{id}/rows?fixed=1".into(),
            accept: String::new(),
            parameters: [("id", Place::Path), ("q", Place::Query)]
                .map(|(name, place)| parameter(name, place, Style::Delimited(','), false))
                .into(),
        };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let pieces = ["/", ".", "?", "#", "&", "=", "%2e", "+", " ", "{id}", "é", "\\", "\n"];
            let text: String = (0..random.usize(..4)).map(|_| random.choice(pieces).unwrap()).collect();
            let request = Request::new(&operation, &json!({"id": text, "q": text}));
            if matches!(text.as_str(), "" | "." | "..") {
                assert_eq!(request.unwrap_err().to_string(), "give id a name or an id");
                continue;
            }
            let target = request.unwrap().target;
            let parts = target.split(['/', '?', '#', '&', '=', '+', '\\']);
            let parts: Vec<_> = parts.map(|part| percent_decode_str(part).decode_utf8().unwrap()).collect();
            assert_eq!(parts, ["", "v1", &text, "rows", "fixed", "1", "q", &text]);
        }
    }
}
