//! What a key's name says about its values.

const IDENTIFIER_WORDS: [&str; 10] =
    ["id", "code", "key", "zip", "postcode", "zipcode", "fips", "isbn", "phone", "version"];
/// These end the names of identifiers, but also of counts.
const NUMBER_WORDS: [&str; 2] = ["number", "no"];
const PERIOD_KEYS: [&str; 7] = ["year", "quarter", "month", "period", "date", "timestamp", "index"];

/// Returns whether the strings under `key` stay text even if they look like numbers or dates.
pub fn is_text_key(key: &str) -> bool {
    let word = find_last_word(key);
    is_among(word, &IDENTIFIER_WORDS) || is_among(word, &NUMBER_WORDS)
}

/// Returns whether the numbers under `key` identify a record, and do not measure it.
pub fn is_label_key(key: &str) -> bool {
    // A period must be the whole key, since `cost_per_year` is a measure.
    is_among(find_last_word(key), &IDENTIFIER_WORDS) || is_among(key, &PERIOD_KEYS)
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|candidate| word.eq_ignore_ascii_case(candidate))
}

/// Returns the last word of `user_id`, `userId` or `USER ID`.
fn find_last_word(key: &str) -> &str {
    let mut words = key.rsplit(|character: char| !character.is_ascii_alphabetic());
    let word = words.find(|word| !word.is_empty()).unwrap_or_default();
    let is_boundary = |&[left, right]: &[u8; 2]| left.is_ascii_lowercase() && right.is_ascii_uppercase();
    &word[word.as_bytes().array_windows().rposition(is_boundary).map_or(0, |index| index + 1)..]
}
