//! How many tokens a text takes, without the model's tokenizer, and making it take fewer.

use std::borrow::Cow;

use crate::model::ToolDescription;
use crate::record::{Message, Part};

/// Weights are in twelfths of a token.
const TOKEN: u64 = 12;
/// What a role, or a call and its id, takes beside the text.
const MESSAGE_FRAME: u64 = 8;
const CALL_FRAME: u64 = 24;
const CUT_MARK: u64 = 24;
/// A line cut shorter than this says nothing.
const SHORTEST_LINE: u64 = 80;

fn weight(byte: u8) -> u8 {
    match byte {
        b'a'..=b'z' | b' ' => 3,
        b'A'..=b'Z' | 0x80.. => 4,
        // Many models spend a token on each digit, and another on the space before a number.
        b'0'..=b'9' => 13,
        _ => 8,
    }
}

pub fn of_text(text: &str) -> u64 {
    // Narrow sums let the compiler weigh many bytes at once.
    let of_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u16::from(weight(byte))).sum::<u16>();
    text.as_bytes().chunks(4096).map(|chunk| u64::from(of_chunk(chunk))).sum::<u64>().div_ceil(TOKEN)
}

pub fn of_tools(tools: &[ToolDescription]) -> u64 {
    let of_tool = |tool| of_text(&serde_json::to_string(tool).unwrap_or_default()) + MESSAGE_FRAME;
    tools.iter().map(of_tool).sum()
}

pub fn of_message(message: Message<'_>) -> u64 {
    let of_part = |part: &Part| match part {
        Part::Text { text, .. } | Part::Reasoning { text, .. } => of_text(text),
        Part::Call(call) => CALL_FRAME + of_text(&call.name) + of_text(&call.arguments),
    };
    MESSAGE_FRAME
        + match message {
            Message::User(user) => of_text(&user.preface) + of_text(&user.text),
            Message::Host(text) => of_text(text),
            Message::Assistant(reply) => reply.parts.iter().map(of_part).sum(),
            Message::Tool(result) => of_text(&result.text),
        }
}

/// Both ends of a text, with the cut announced. It falls between lines or else words where it can,
/// since half a number reads as another number.
pub fn clip(text: &str, tokens: u64) -> Cow<'_, str> {
    if of_text(text) <= tokens {
        return text.into();
    }
    let Some(room) = tokens.checked_sub(CUT_MARK) else { return "".into() };
    let head = &text[..text.floor_char_boundary(fitting(text.bytes(), room - room / 3))];
    let tail = &text[text.ceil_char_boundary(text.len() - fitting(text.bytes().rev(), room / 3))..];
    let end = ['\n', ' '].iter().find_map(|&gap| head.rfind(gap).filter(|&end| end > head.len() / 2));
    let start = ['\n', ' '].iter().find_map(|&gap| tail.find(gap).filter(|&start| start < tail.len() / 2));
    let (head, tail) = (&head[..end.unwrap_or(head.len())], &tail[start.map_or(0, |gap| gap + 1)..]);
    format!("{head}\n(… {} bytes cut for lack of room …)\n{tail}", text.len() - head.len() - tail.len())
        .into()
}

fn fitting(bytes: impl Iterator<Item = u8>, tokens: u64) -> usize {
    let mut left = tokens * TOKEN;
    bytes.take_while(|&byte| left.checked_sub(weight(byte).into()).map(|rest| left = rest).is_some()).count()
}

/// Lines within a number of tokens. The longest are cut first, and then the earliest are left out.
pub fn fit(lines: &[String], tokens: u64) -> String {
    let Some(mut left) = tokens.checked_sub(CUT_MARK) else { return String::new() };
    let mut sizes: Vec<_> = lines.iter().map(|line| of_text(line) + 1).collect();
    sizes.sort_unstable();
    let mut unshared = left;
    let longest = sizes.iter().enumerate().find_map(|(place, &size)| {
        let share = unshared / (sizes.len() - place) as u64;
        unshared = unshared.saturating_sub(size);
        (size > share).then(|| share.max(SHORTEST_LINE).min(left).saturating_sub(1))
    });
    let longest = longest.unwrap_or(left);
    let clipped = lines.iter().rev().map(|line| clip(line, longest));
    let mut kept: Vec<_> = clipped
        .take_while(|line| left.checked_sub(of_text(line) + 1).map(|rest| left = rest).is_some())
        .collect();
    if kept.len() < lines.len() {
        kept.push(format!("({} earlier ones are left out)", lines.len() - kept.len()).into());
    }
    kept.reverse();
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_weigh_more_than_prose() {
        assert_eq!(of_text("the crow made a hook from a twig"), 8);
        assert_eq!(of_text("12 | 2019 | 4.25 | 83166711 | 17"), 26);
    }

    #[test]
    fn a_cut_is_announced_and_splits_no_row() {
        let rows: String = (0..100).map(|row| format!("{row} | 1234567\n")).collect();
        let clipped = clip(&rows, 200);
        let (whole, marks): (Vec<_>, Vec<_>) =
            clipped.lines().partition(|line| rows.lines().any(|it| it == *line));
        assert_eq!((whole[0], whole[whole.len() - 1], marks.len()), ("0 | 1234567", "99 | 1234567", 1));
        assert_eq!(clip(&rows, 2000), rows);
    }

    #[test]
    fn whatever_is_fitted_fits_and_what_fits_is_untouched() {
        let mut random = fastrand::Rng::with_seed(5);
        let signs: Vec<_> = "aZ09 \n|é烏🐦".chars().collect();
        for _ in 0..500 {
            let (count, longest, tokens) = (random.usize(..20), random.usize(1..600), random.u64(..1500));
            let mut line =
                || (0..random.usize(..longest)).map(|_| signs[random.usize(..signs.len())]).collect();
            let lines: Vec<String> = (0..count).map(|_| line()).collect();
            assert!(of_text(&clip(&lines.concat(), tokens)) <= tokens);
            assert!(of_text(&fit(&lines, tokens)) <= tokens);
            assert_eq!(fit(&lines, 20_000), lines.join("\n"));
        }
    }
}
