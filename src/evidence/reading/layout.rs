//! Sentences, and the lines that a reader takes their meaning from.

use std::ops::Range;

use super::words::{is_abbreviation, is_month, words};
use super::written::first_word;

/// How much of a heading or lead-in is read, as it bears on every number below it.
const LONGEST_HEADING: usize = 2000;

/// A sentence, or a whole row of a table.
pub struct Sentence<'a> {
    pub span: Range<usize>,
    /// Where its paragraph, list or table ends.
    pub block_end: usize,
    /// The heading above it and, in a list or table, the line that leads into that.
    pub lead_in: [&'a str; 2],
    /// In a table, each cell's end and its column's heading.
    cells: Vec<(usize, &'a str)>,
}

impl<'a> Sentence<'a> {
    /// The heading of the table column that a place in the text is in.
    pub fn column_heading(&self, place: usize) -> &'a str {
        self.cells.get(self.cells.partition_point(|&(end, _)| end < place)).map_or("", |cell| cell.1)
    }
}

/// All of a Markdown text but its program code.
pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let (mut all, mut block_start, mut offset) = (Vec::<Sentence>::new(), 0, 0);
    let (mut heading, mut lead, mut header, mut in_program) = ("", "", Vec::new(), false);
    for line in text.split_inclusive('\n').chain([""]) {
        let (start, content) = (offset, line.trim());
        offset += line.len();
        let is_row = content.matches('|').count() >= 2;
        if !is_row {
            header.clear();
        } else if header.is_empty() {
            header = line.split('|').map(start_of).collect();
        }
        if let Some(language) = content.strip_prefix("```") {
            in_program = !matches!(language, "" | "text" | "csv" | "markdown" | "json");
        } else if content.is_empty() {
            all[block_start..].iter_mut().for_each(|sentence| sentence.block_end = start);
            block_start = all.len();
        } else if !in_program {
            let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_item = is_row
                || ["- ", "* ", "• "].iter().any(|it| content.starts_with(it))
                || after_number.starts_with(". ");
            let lead_in = [heading, if is_item { lead } else { "" }];
            let ends = line
                .match_indices(' ')
                .map(|(place, _)| place + 1)
                .filter(|&place| !is_row && starts_sentence(line, place));
            let mut from = start;
            for end in ends.chain([line.len()]) {
                let bars = line[from - start..end].match_indices('|').map(|(place, _)| from + place);
                let cells = bars.chain([offset]).zip(header.iter().copied()).collect();
                all.push(Sentence { span: from..start + end, block_end: 0, lead_in, cells });
                from = start + end;
            }
            if content.starts_with('#') {
                heading = start_of(content);
            } else if !is_item || content.trim_end_matches('*').ends_with(':') {
                lead = start_of(content);
            }
        }
    }
    all
}

pub fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_HEADING)]
}

fn starts_sentence(line: &str, place: usize) -> bool {
    let next = line[place..].trim_start_matches(['*', '_', '"', '“', '„', '«']);
    if !next.starts_with(char::is_uppercase) {
        return false;
    }
    // A citation after the full stop belongs to the sentence before it.
    let mut before = line[..place].trim_end();
    while let Some(open) = before
        .strip_suffix(']')
        .and_then(|it| it.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('['))
    {
        before = open.trim_end();
    }
    let Some(ended) = before.trim_end_matches(['*', '_', '"', '”', '»']).strip_suffix(['.', '!', '?'])
    else {
        return false;
    };
    let word =
        words(ended).next_back().filter(|word| ended.ends_with(word)).unwrap_or_default().to_lowercase();
    let next_word = first_word(next).to_lowercase();
    let is_ordinal = word.len() <= 2
        && word.parse::<u8>().is_ok()
        && (is_month(&next_word) || next_word == "quartal" || ended.trim() == word);
    !is_abbreviation(&word) && !is_ordinal
}
