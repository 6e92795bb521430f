use super::Passage;

/// A longer heading is read as text, since each passage below it would repeat it.
pub const MAX_HEADING_BYTES: usize = 600;
const MAX_CHARS: usize = 600;
/// No break is good enough to leave a passage shorter than this.
const MIN_BYTES: usize = 150;

/// Cuts text into passages of up to 600 characters, between paragraphs or sentences where it can.
pub fn split(text: &str) -> Vec<Passage<'_>> {
    split_sections(text, |_| None)
}

/// The same, for text with headings. `heading` sees each line and returns its title if it is one.
pub fn split_sections<'a>(
    text: &'a str,
    mut heading: impl FnMut(&'a str) -> Option<&'a str>,
) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    let mut open = Passage { section: None, line: 1, text };
    let mut length = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let Some(title) = heading(line.trim_end()).filter(|title| title.len() <= MAX_HEADING_BYTES) else {
            length += line.len();
            continue;
        };
        cut(Passage { text: &open.text[..length], ..open }, &mut passages);
        open = Passage { section: Some(title), line: number + 1, text: &open.text[length + line.len()..] };
        length = 0;
    }
    cut(open, &mut passages);
    passages
}

fn cut<'a>(Passage { section, mut line, mut text }: Passage<'a>, passages: &mut Vec<Passage<'a>>) {
    let newlines = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count();
    loop {
        let (space, rest) = text.split_at(text.len() - text.trim_start().len());
        if rest.is_empty() {
            return;
        }
        line += newlines(space);
        let end = rest.char_indices().nth(MAX_CHARS).map_or(rest.len(), |(end, _)| best_break(&rest[..end]));
        passages.push(Passage { section, line, text: rest[..end].trim_end() });
        line += newlines(&rest[..end]);
        text = &rest[end..];
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    Word,
    Line,
    Sentence,
    SentenceAndLine,
    Paragraph,
}

/// The last of the strongest breaks.
fn best_break(window: &str) -> usize {
    let breaks = window.char_indices().filter(|&(at, _)| at >= MIN_BYTES).filter_map(|(at, character)| {
        let (before, after) = (&window[..at], &window[at + character.len_utf8()..]);
        let ends_sentence = || before.trim_end_matches(['"', '”', ')', '\r']).ends_with(['.', '!', '?']);
        let strength = match character {
            '\n' if before.trim_end_matches([' ', '\t', '\r']).ends_with('\n') => Break::Paragraph,
            '\n' if ends_sentence() => Break::SentenceAndLine,
            '\n' => Break::Line,
            // "approx. 5" and "e.g. this" go on.
            ' ' if after.starts_with(char::is_uppercase) && ends_sentence() => Break::Sentence,
            '。' | '！' | '？' => Break::Sentence,
            ' ' => Break::Word,
            _ => return None,
        };
        Some((strength, window.len() - after.len()))
    });
    breaks.max().map_or(window.len(), |(_, end)| end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_end_with_paragraphs_or_sentences() {
        let paragraph = "It rose by approx. 4.5 points in May. ".repeat(10);
        let text = format!("{paragraph}\n\n{paragraph}{paragraph}");
        let passages = split(&text);
        assert_eq!(passages[0].text, paragraph.trim());
        assert_eq!(passages.iter().map(|passage| passage.line).collect::<Vec<_>>(), [1, 3, 3]);
        assert!(passages.iter().all(|passage| passage.text.ends_with("May.")));
    }

    #[test]
    fn headings_name_the_passages_below_them() {
        let passages = split_sections("Intro\n# A\n\nOne\n# B\r\nTwo", |line| line.strip_prefix("# "));
        let found: Vec<_> = passages.iter().map(|it| (it.section, it.line, it.text)).collect();
        assert_eq!(found, [(None, 1, "Intro"), (Some("A"), 4, "One"), (Some("B"), 6, "Two")]);
    }

    #[test]
    fn a_very_long_heading_is_text() {
        let text = format!("# {}\nOne", "word ".repeat(200));
        let passages = split_sections(&text, |line| line.strip_prefix("# "));
        assert_eq!(passages.iter().map(|passage| passage.section).collect::<Vec<_>>(), [None, None]);
    }

    #[test]
    fn nothing_is_lost_and_lines_are_right() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["word", "É", "語", "。", ". ", " ", "\n", "\r\n\r\n"];
        for _ in 0..200 {
            let used = random.usize(1..=pieces.len());
            let text: String = (0..random.usize(..1500)).map(|_| pieces[random.usize(..used)]).collect();
            let passages = split(&text);
            let kept: String = passages.iter().flat_map(|passage| passage.text.split_whitespace()).collect();
            assert_eq!(kept, text.split_whitespace().collect::<String>());
            for passage in passages {
                assert!((1..=MAX_CHARS).contains(&passage.text.chars().count()));
                let start = passage.text.as_ptr().addr() - text.as_ptr().addr();
                assert_eq!(passage.line, text[..start].split('\n').count());
            }
        }
    }
}
