//! Fitting styled text to a width.

use std::{iter, mem};

use console::Style;
use unicode_width::UnicodeWidthChar;

use super::{DIM, PLAIN, Styled};

type Glyph<'a> = (&'a Style, char);

impl Styled {
    /// Breaks between words. A word that is too wide stays whole, so that an address can be clicked.
    pub fn wrap(&self, width: usize) -> Vec<Self> {
        self.glyph_lines().iter().flat_map(|line| between_words(line, width)).map(join).collect()
    }

    /// The same, with each line's remainder indented: beneath its second column, if it has one.
    pub fn hang(&self, width: usize) -> Self {
        let hang = |line: &Vec<Glyph>| {
            if columns(line) <= width {
                return join(line);
            }
            let (head, text) = line.split_at(head_length(line, width / 2));
            let indent = Self::plain(&" ".repeat(columns(head).max(2)));
            let rows = between_words(text, width.saturating_sub(indent.width()));
            let starts = iter::once(join(head)).chain(iter::repeat(indent));
            Self::lines(starts.zip(rows).map(|(start, row)| start.then(join(row))))
        };
        Self::lines(self.glyph_lines().iter().map(hang))
    }

    /// The rows that it takes up on a screen this wide.
    pub fn rows(&self, width: usize) -> Vec<Self> {
        let mut rows = Vec::new();
        for line in self.glyph_lines() {
            let (mut start, mut used) = (0, 0);
            for (place, glyph) in line.iter().enumerate() {
                let needed = columns(&[*glyph]);
                if used + needed > width && used > 0 {
                    rows.push(join(&line[start..place]));
                    (start, used) = (place, 0);
                }
                used += needed;
            }
            rows.push(join(&line[start..]));
        }
        rows
    }

    /// What fits of one line.
    pub fn clip(self, width: usize) -> Self {
        if self.width() <= width {
            self
        } else {
            self.rows(width.saturating_sub(1)).remove(0).and(&DIM, "…")
        }
    }

    fn glyph_lines(&self) -> Vec<Vec<Glyph<'_>>> {
        let (mut lines, mut line) = (Vec::new(), Vec::new());
        for (style, text) in &self.0 {
            for c in text.chars() {
                match c {
                    '\n' => lines.push(mem::take(&mut line)),
                    '\t' => line.extend([(&PLAIN, ' '); 4]),
                    _ => line.push((style, c)),
                }
            }
        }
        lines.push(line);
        lines
    }
}

/// A line's margin, with its label if two spaces set that apart within `most` glyphs.
fn head_length(line: &[Glyph], most: usize) -> usize {
    let spaces = |from: usize| line[from..].iter().take_while(|glyph| glyph.1 == ' ').count();
    let margin = spaces(0);
    let gap = (margin..line.len().min(most)).find(|&place| spaces(place) > 1);
    gap.map(|place| place + spaces(place)).filter(|&end| end <= most).unwrap_or(margin)
}

fn between_words<'a, 'g>(line: &'a [Glyph<'g>], width: usize) -> Vec<&'a [Glyph<'g>]> {
    let (mut rows, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
    for word in line.chunk_by(|before, after| !can_break(before.1, after.1)) {
        if used + columns(trim_end(word)) > width && end > start {
            rows.push(trim_end(&line[start..end]));
            (start, used) = (end, 0);
        }
        (end, used) = (end + word.len(), used + columns(word));
    }
    rows.push(trim_end(&line[start..]));
    rows
}

/// Chinese and Japanese have no spaces, and break anywhere but on the wrong side of punctuation.
fn can_break(before: char, after: char) -> bool {
    let is_wide = |c: char| c.width() == Some(2);
    let clings = || {
        after.width() == Some(0)
            || "、。，．：；！？）」』】》”’ー.,:;!?)]%".contains(after)
            || "（「『【《“‘([\u{200d}".contains(before)
    };
    after != ' ' && (before == ' ' || (is_wide(before) || is_wide(after)) && !clings())
}

fn trim_end<'a, 'g>(glyphs: &'a [Glyph<'g>]) -> &'a [Glyph<'g>] {
    &glyphs[..glyphs.iter().rposition(|glyph| glyph.1 != ' ').map_or(0, |last| last + 1)]
}

/// The emoji selector widens the character before it.
fn columns(glyphs: &[Glyph]) -> usize {
    glyphs.iter().map(|&(_, c)| if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) }).sum()
}

fn join(glyphs: &[Glyph]) -> Styled {
    let runs = glyphs.chunk_by(|one, next| one.0 == next.0);
    Styled(runs.map(|run| (run[0].0.clone(), run.iter().map(|glyph| glyph.1).collect())).collect())
}
