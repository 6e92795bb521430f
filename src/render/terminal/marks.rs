//! Figures and citations, found again by their place in the Markdown source.

use std::ops::Range;

use console::Style;

use super::{ACCENT, Styled, WARNING};
use crate::record::{Answer, Segment};
use crate::render::{inert, warning_mark};

struct Mark {
    span: Range<usize>,
    tint: fn(Style) -> Style,
    warning: Option<String>,
}

/// Those not yet written, the last first.
#[derive(Default)]
pub(super) struct Marks(Vec<Mark>);

impl Marks {
    pub fn of(answer: &Answer) -> Self {
        let mark = |segment| {
            let warning = warning_mark(segment);
            let (span, tint): (_, fn(Style) -> Style) = match segment {
                Segment::Text(_) => return None,
                Segment::Figure(_, figure) => (&figure.span, Style::green),
                Segment::Citation(citation) => (&citation.span, |_| ACCENT),
            };
            Some(Mark {
                span: span.clone(),
                tint: if warning.is_some() { Style::yellow } else { tint },
                warning,
            })
        };
        Self(answer.segments().into_iter().rev().filter_map(mark).collect())
    }

    /// Writes `text`, which is found at `start` in the source.
    pub fn write(&mut self, out: &mut Styled, style: &Style, text: &str, start: usize) {
        let place = |offset: usize| offset.saturating_sub(start).min(text.len());
        let mut done = 0;
        while let Some(mark) = self.0.last().filter(|mark| mark.span.start < start + text.len()) {
            let (from, to, end) = (place(mark.span.start), place(mark.span.end), mark.span.end);
            out.push(style, &inert(&text[done..from]));
            out.push(&(mark.tint)(style.clone()), &inert(&text[from..to]));
            done = to;
            if end > start + text.len() {
                break;
            }
            self.pass(out, end);
        }
        out.push(style, &inert(&text[done..]));
    }

    /// Writes every warning up to this place, so that none is lost in text that is not shown as written.
    pub fn pass(&mut self, out: &mut Styled, place: usize) {
        while let Some(mark) = self.0.pop_if(|mark| mark.span.end <= place) {
            out.push(&WARNING, &mark.warning.unwrap_or_default());
        }
    }
}
