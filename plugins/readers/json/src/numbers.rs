//! The numbers that programs write into JSON and that serde_json would reject or round.

use std::borrow::Cow;

/// Replaces Python's `NaN` and `Infinity` with `null`, and quotes integers over 64 bits, which are usually IDs.
pub fn normalize_numbers(json: &str) -> Cow<'_, str> {
    let mut output = String::new();
    let (mut offset, mut copied_length, mut is_in_string) = (0, 0, false);
    while let Some(byte) = json.as_bytes().get(offset) {
        match byte {
            b'\\' => offset += 1,
            b'"' => is_in_string = !is_in_string,
            b'-' | b'0'..=b'9' | b'I' | b'N' if !is_in_string => {
                let is_token_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b".-+".contains(byte);
                let token = &json[offset..offset + json[offset..].bytes().take_while(is_token_byte).count()];
                let is_long = || token.len() > 18 && token.bytes().skip(1).all(|byte| byte.is_ascii_digit());
                if matches!(token, "NaN" | "Infinity" | "-Infinity") {
                    output.extend([&json[copied_length..offset], "null"]);
                    copied_length = offset + token.len();
                } else if is_long() && token.parse::<i64>().is_err() {
                    output.extend([&json[copied_length..offset], "\"", token, "\""]);
                    copied_length = offset + token.len();
                }
                offset += token.len() - 1;
            }
            _ => {}
        }
        offset += 1;
    }
    if copied_length == 0 { json.into() } else { (output + &json[copied_length..]).into() }
}
