//! Digits with their separators.

use super::words::writes_decimal_commas;

/// How a text writes decimals, which settles what `1,234` and `1.234` mean in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Digits {
    /// In bytes.
    pub length: usize,
    /// NaN for a date, version or address such as `1.2.3`.
    pub value: f64,
    /// What the last digit is worth.
    pub place: f64,
    /// The style that it can only be in.
    proves: Option<Style>,
}

impl Style {
    /// By the text's own unambiguous numbers, or else by its language.
    pub fn of(text: &str) -> Self {
        let (mut lead, mut rest) = (0, text);
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let digits = Digits::read(&rest[start..], Self::Point);
            lead += digits.proves.map_or(0, |style| if style == Self::Comma { 1 } else { -1 });
            rest = &rest[start + digits.length..];
        }
        if lead > 0 || lead == 0 && writes_decimal_commas(text) { Self::Comma } else { Self::Point }
    }

    fn of_decimal_mark(mark: char) -> Self {
        if mark == ',' { Self::Comma } else { Self::Point }
    }
}

impl Digits {
    /// Reads the number that `text` starts with.
    pub fn read(text: &str, style: Style) -> Self {
        let (groups, marks) = split(text);
        let whole = |count: usize| Self::new(text, &groups[..count], &marks[..count - 1], None, None);
        let Some(&last) = marks.last() else { return whole(1) };
        let (count, tail) = (groups.len(), groups[groups.len() - 1]);
        let is_punctuation = matches!(last, '.' | ',');
        let is_grouped = |count: usize| {
            // Pairs before the last three are the Indian way.
            let middle = |group: &&str| group.len() == 3 || group.len() == 2 && marks[0] == ',';
            count == 1
                || groups[0].len() <= 3
                    && !groups[0].starts_with('0')
                    && groups[1..count - 1].iter().all(middle)
                    && groups[count - 1].len() == 3
                    && marks[..count - 1].iter().all(|&mark| mark == marks[0] || !matches!(mark, '.' | ','))
        };
        let can_be_decimal = is_punctuation && is_grouped(count - 1) && !marks[..count - 2].contains(&last);
        let is_list_of_years = last == ',' && count == 2 && groups[0].len() == 4 && tail.len() == 4;
        let decimal = |proves| Self::new(text, &groups[..count - 1], &marks, Some(tail), proves);
        match (
            can_be_decimal && !is_list_of_years,
            is_grouped(count) && (!is_punctuation || last == marks[0]),
        ) {
            (true, true) if Style::of_decimal_mark(last) == style => decimal(None),
            (true, true) => whole(count),
            (true, false) => decimal(Some(Style::of_decimal_mark(last))),
            (false, true) => {
                let proves = is_punctuation.then_some(if last == ',' { Style::Point } else { Style::Comma });
                Self { proves, ..whole(count) }
            }
            (false, false) if marks.iter().all(|&mark| mark == '.') => {
                Self { value: f64::NAN, ..whole(count) }
            }
            // A list with no spaces: the rest is read next.
            (false, false) => match marks.iter().position(|&mark| mark == ',') {
                Some(1) if marks[0] == '.' => {
                    Self::new(text, &groups[..1], &marks[..1], Some(groups[1]), None)
                }
                _ => whole(1),
            },
        }
    }

    fn new(
        text: &str,
        whole: &[&str],
        marks: &[char],
        fraction: Option<&str>,
        proves: Option<Style>,
    ) -> Self {
        let (whole, fraction) = (whole.concat(), fraction.unwrap_or_default());
        let length = whole.len() + fraction.len() + marks.iter().map(|mark| mark.len_utf8()).sum::<usize>();
        let (exponent, exponent_length) = exponent(&text[length..]).unwrap_or((0, 0));
        let value = format!("{whole}.{fraction}0e{exponent}").parse().unwrap_or(f64::NAN);
        Self {
            length: length + exponent_length,
            value,
            place: 10f64.powi(exponent - fraction.len() as i32),
            proves,
        }
    }
}

/// Runs of digits and the single marks between them. A space or apostrophe only ever groups thousands.
fn split(text: &str) -> (Vec<&str>, Vec<char>) {
    const MOST_GROUPS: usize = 12;
    let run = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (first, mut rest) = text.split_at(run(text));
    let (mut groups, mut marks) = (vec![first], Vec::new());
    while let Some(mark) = rest.chars().next().filter(|_| groups.len() < MOST_GROUPS) {
        let (group, after) = rest[mark.len_utf8()..].split_at(run(&rest[mark.len_utf8()..]));
        let continues = match mark {
            '.' | ',' => !group.is_empty(),
            ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '’' => {
                group.len() == 3
                    && first.len() <= 3
                    && !first.starts_with('0')
                    && !marks.iter().any(|it| matches!(it, '.' | ','))
            }
            _ => false,
        };
        if !continues {
            break;
        }
        groups.push(group);
        marks.push(mark);
        rest = after;
    }
    (groups, marks)
}

fn exponent(text: &str) -> Option<(i32, usize)> {
    let signed = text.strip_prefix(['e', 'E'])?;
    let unsigned = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    let rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    let length = text.len() - rest.len();
    let exponent: i8 = text[1..length].parse().ok().filter(|_| !rest.starts_with(char::is_alphabetic))?;
    Some((exponent.into(), length))
}
