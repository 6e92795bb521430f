//! Changes by whole tokens and JSON values, since few changes of a byte get past a parser's first check.

use fastrand::Rng;
use serde_json::Value;

const ODD_TOKENS: [&str; 16] = [
    "",
    "\0",
    "\n",
    "\\",
    "\"",
    "é",
    "İ",
    "😀",
    "\u{202e}",
    "\u{1b}",
    "-1",
    "0",
    "1e999",
    "4294967296",
    "18446744073709551615",
    "null",
];
const ODD_VALUES: &str =
    r#"[null, true, "", " ", "é\u0000", -1, 0.5, 18446744073709551615, [], {}, [[]], [null]]"#;

pub struct Mutator {
    pub seeds: Vec<String>,
    /// Every value in the seeds' lines of JSON, with its key.
    values: Vec<(String, Value)>,
}

impl Mutator {
    pub fn new(seeds: &[impl AsRef<str>]) -> Self {
        let seeds: Vec<_> = seeds.iter().map(|seed| seed.as_ref().to_owned()).collect();
        let lines = seeds.iter().flat_map(|seed| seed.lines()).chain([ODD_VALUES]);
        let mut values: Vec<(_, Value)> =
            lines.filter_map(|line| Some((String::new(), serde_json::from_str(line).ok()?))).collect();
        let mut next = 0;
        while let Some((_, value)) = values.get(next).cloned() {
            match value {
                Value::Object(fields) => values.extend(fields),
                Value::Array(items) => values.extend(items.into_iter().map(|item| (String::new(), item))),
                _ => {}
            }
            next += 1;
        }
        Self { seeds, values }
    }

    pub fn mutate(&self, input: &str, random: &mut Rng) -> String {
        let mut lines: Vec<_> = input.split('\n').map(str::to_owned).collect();
        let line = random.choice(&mut lines).expect("any text has a line");
        if random.bool()
            && let Ok(mut value @ Value::Object(_)) = serde_json::from_str(line)
        {
            self.graft(&mut value, random);
            *line = value.to_string();
            return lines.join("\n");
        }
        let [before, part, after] = cut(input, random);
        let donor = cut(&self.seeds[random.usize(..self.seeds.len())], random)[1];
        match random.u8(..5) {
            0 => [before, ODD_TOKENS[random.usize(..ODD_TOKENS.len())], after].concat(),
            1 => [before, donor, after].concat(),
            2 => [before, donor, part, after].concat(),
            3 => [before, part, ODD_TOKENS[random.usize(..ODD_TOKENS.len())], after].concat(),
            _ => pumped(input, random)(part.len() * random.usize(2..8)),
        }
    }

    fn graft(&self, value: &mut Value, random: &mut Rng) {
        let (key, donor) = self.values[random.usize(..self.values.len())].clone();
        match (value, random.u8(..8)) {
            (Value::Object(fields), 0) => _ = fields.insert(key, donor),
            (Value::Array(items), 0) => items.push(donor),
            (Value::Object(fields), 2..) if !fields.is_empty() => {
                self.graft(random.choice(fields.values_mut()).expect("there is a field"), random);
            }
            (Value::Array(items), 2..) if !items.is_empty() => {
                self.graft(random.choice(items).expect("there is an item"), random);
            }
            (value, _) => *value = donor,
        }
    }
}

/// Grows an input by about so many bytes, by repeating one part or, to nest it, two.
pub fn pumped<'a>(input: &'a str, random: &mut Rng) -> impl Fn(usize) -> String + use<'a> {
    let [before, opening, rest] = cut(input, random);
    let [inside, closing, after] = if random.bool() { cut(rest, random) } else { [rest, "", ""] };
    move |bytes| {
        let times = 1 + bytes / (opening.len() + closing.len()).max(1);
        [before, &opening.repeat(times), inside, &closing.repeat(times), after].concat()
    }
}

/// A text in three, where the middle is some whole tokens, and more often few than many.
fn cut<'a>(text: &'a str, random: &mut Rng) -> [&'a str; 3] {
    let is_inside_word =
        |at: usize| text[..at].ends_with(char::is_alphabetic) && text[at..].starts_with(char::is_alphabetic);
    let places: Vec<_> =
        (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !is_inside_word(at)).collect();
    let (first, most) = (random.usize(..places.len()), 1 << random.u8(..7));
    let (start, end) = (places[first], places[(first + random.usize(1..=most)).min(places.len() - 1)]);
    [&text[..start], &text[start..end], &text[end..]]
}
