//! Computes "rose from … to" and "higher than" from the table.

use std::ops::Range;

use anyhow::Result;

use super::Check;
use super::cells::{Cited, Position};
use super::claim::{Claim, Usage};
use super::context::Tier;
use super::findings::Findings;
use super::index::TableIndex;
use super::scope::Scope;
use super::wording::{Nature, format_number};
use crate::evidence::language::{Cue, Direction, Terms};
use crate::record::{ReasonCode, Relation};

/// A figure's cell with what is needed to compare it.
pub(super) struct Subject<'a> {
    pub claim: &'a Claim<'a>,
    pub cited: &'a Cited,
    pub index: &'a TableIndex<'a>,
    pub scope: &'a Scope,
    pub nature: Nature,
    /// The cell of each figure in the sentence.
    pub neighbours: &'a [Option<Cited>],
}

/// Returns the direction from `base` to `cell`, or `None` if their units keep them from being compared.
pub(in crate::evidence) fn compare_cells(cell: &Cited, base: &Cited) -> Option<Option<Direction>> {
    let ((value, scale), (base_value, base_scale)) = (cell.get_quantity()?, base.get_quantity()?);
    match scale.zip(base_scale) {
        _ if cell.cell.unit == base.cell.unit && scale == base_scale => {
            Some(Direction::of_sign(value - base_value))
        }
        Some((scale, base_scale)) if cell.get_percent_factor() == base.get_percent_factor() => {
            Some(Direction::of_sign(value * scale - base_value * base_scale))
        }
        _ => None,
    }
}

pub(in crate::evidence) fn relate_cells(cell: &Cited, base: &Cited, direction: Direction) -> Relation {
    let (higher, lower) = direction.select((cell, base), (base, cell));
    Relation::Exceeds { higher: higher.cell.clone(), lower: lower.cell.clone() }
}

impl Subject<'_> {
    fn verify(
        &self,
        base: &Cited,
        direction: Direction,
        word: &str,
        code: ReasonCode,
        findings: &mut Findings,
    ) {
        let format = |cell: &Cited| format_number(cell.get_quantity().map_or(0.0, |(value, _)| value));
        let (value, base_value) = (format(self.cited), format(base));
        let reason = match compare_cells(self.cited, base) {
            None => return findings.defer_relation(word),
            Some(actual) if actual == Some(direction) => {
                return findings.relations.push(relate_cells(self.cited, base, direction));
            }
            Some(None) => format!("the table shows the same value, {value}, for both"),
            Some(Some(actual)) if code == ReasonCode::WrongDirection => {
                format!("the table shows a {} from {base_value} to {value}", actual.select("rise", "fall"))
            }
            Some(Some(actual)) => format!(
                "the table shows {value}, which is {} than {base_value}",
                actual.select("higher", "lower")
            ),
        };
        findings.contradict(code, reason);
    }

    fn get_word(&self, token: usize) -> &str {
        &self.claim.parse.text[self.claim.parse.tokens[token].span.clone()]
    }

    /// Whether the token is part of the cell's labels, as "growth" or "lower" can be.
    fn is_label(&self, token: usize) -> bool {
        self.claim.parse.tokens[token].term.as_ref().is_some_and(|term| self.scope.labels.contains(term))
    }

    fn collect_terms(&self, range: Range<usize>) -> Terms {
        self.claim.list_tokens(range).filter_map(|(_, token)| token.term.clone()).collect()
    }
}

impl Check<'_> {
    fn verify_against(
        &mut self,
        subject: &Subject,
        bases: &[Position],
        direction: Direction,
        token: usize,
        code: ReasonCode,
        findings: &mut Findings,
    ) -> Result<()> {
        for &base in bases.iter().take(20) {
            let base = self.read_cell(subject.index, base)?;
            subject.verify(&base, direction, subject.get_word(token), code, findings);
        }
        if bases.is_empty() {
            findings.defer_relation(subject.get_word(token));
        }
        Ok(())
    }

    /// Checks a rise or fall that ends at the figure.
    pub(super) fn check_trend(&mut self, subject: &Subject, findings: &mut Findings) -> Result<()> {
        let Subject { claim, index, cited, .. } = *subject;
        let parse = claim.parse;
        if matches!(claim.usage, Usage::Amount(_) | Usage::Origin) {
            return Ok(());
        }
        let is_origin =
            |&other: &usize| other < parse.figures.len() && parse.read_usage(other) == Usage::Origin;
        let before =
            claim.index.checked_sub(1).filter(|_| claim.usage == Usage::Destination).filter(is_origin);
        let is_claimed = |&other: &usize| {
            other + 1 >= parse.figures.len() || parse.read_usage(other + 1) != Usage::Destination
        };
        let origin = before.or(Some(claim.index + 1).filter(is_origin).filter(is_claimed));
        let figure = claim.get_figure();
        let movement = match origin {
            Some(origin) if origin > claim.index => {
                parse.find_movement(claim.segment.start..parse.figures[origin].start)
            }
            _ if claim.usage == Usage::Destination => {
                parse.find_movement(0..figure.start).or_else(|| parse.find_movement(claim.segment.clone()))
            }
            _ if subject.nature.is_change() => None,
            _ => parse.find_movement(claim.segment.clone()),
        };
        let Some((token, direction)) = movement.filter(|(token, _)| !subject.is_label(*token)) else {
            return Ok(());
        };
        if let Some(base) = origin.and_then(|origin| subject.neighbours[origin].as_ref()) {
            let is_reversed = base.cell.table == cited.cell.table
                && index.get_period(base.position) > index.get_period(cited.position);
            if is_reversed {
                findings
                    .contradict(ReasonCode::WrongDirection, "the value that it starts from is the later one");
            }
            subject.verify(base, direction, subject.get_word(token), ReasonCode::WrongDirection, findings);
            return Ok(());
        }
        let axes = index.list_axes(cited.position, &claim.context);
        let earlier = index.list_earlier(cited.position, &axes);
        let terms: Terms =
            claim.context.list_terms(Tier::LaterClause).chain(&claim.context.compared).cloned().collect();
        let named = axes
            .iter()
            .filter(|axis| axis.is_time)
            .flat_map(|axis| index.find_named(cited.position, axis, &terms));
        let mut bases: Vec<_> = named.filter(|cell| earlier.contains(cell)).take(1).collect();
        if bases.is_empty() && origin.is_none() && !claim.context.compared.iter().any(|term| term.is_period())
        {
            // With no start named, it is the previous period. A trend that holds only from the first is undecided.
            let holds = |cell: &Position| {
                Direction::of_sign(index.get_value(cited.position)? - index.get_value(*cell)?)
                    .filter(|actual| *actual == direction)
            };
            let is_explicit = claim.usage == Usage::Destination && earlier.last().and_then(holds).is_none();
            bases.extend(earlier.first().filter(|previous| is_explicit || holds(previous).is_some()));
        }
        self.verify_against(subject, &bases, direction, token, ReasonCode::WrongDirection, findings)
    }

    /// Checks each comparison of which the figure is the first side.
    pub(super) fn check_comparisons(&mut self, subject: &Subject, findings: &mut Findings) -> Result<()> {
        let Subject { claim, index, cited, .. } = *subject;
        let (parse, figure) = (claim.parse, claim.get_figure());
        let next = parse.figures.get(claim.index + 1);
        let end = next.map_or(claim.segment.end, |next| next.start.min(figure.end + 80));
        let start = if claim.index == 0 { claim.segment.start } else { figure.end };
        for (token, cue) in
            claim.list_tokens(claim.segment.clone()).filter_map(|(index, token)| Some((index, token.cue?)))
        {
            if cue == Cue::Unverifiable
                && !subject.is_label(token)
                && !matches!(
                    parse.tokens.get(token + 1).map(|next| next.word.as_str()),
                    Some("year" | "period" | "time" | "month" | "quarter")
                )
            {
                findings.defer_relation(subject.get_word(token));
            }
        }
        for (opener, token) in claim.list_tokens(start..end.max(start)) {
            let (word, direction) = match token.cue {
                Some(Cue::Exceeding(direction)) => (opener, direction),
                Some(Cue::Than) => {
                    let before = claim.list_tokens(opener.saturating_sub(30)..opener).rev();
                    let mut comparatives = before
                        .take_while(|(_, token)| token.cue != Some(Cue::Than))
                        .filter_map(|(index, token)| match token.cue {
                            Some(Cue::Comparative(direction)) if !subject.is_label(index) => {
                                Some((index, direction))
                            }
                            _ => None,
                        });
                    let Some(comparative) = comparatives.next() else { continue };
                    comparative
                }
                _ => continue,
            };
            let object_end = (opener + 1..parse.tokens.len())
                .find(|&index| !parse.is_compared[index])
                .unwrap_or(parse.tokens.len());
            let is_bound = object_end == opener + 1
                || parse.figures.iter().any(|figure| figure.start == opener + 1 && word + 1 >= opener);
            let is_amount = matches!(claim.usage, Usage::Amount(_)) || claim.number.is_multiple;
            if is_bound || is_amount || subject.is_label(word) {
                continue;
            }
            let is_next_the_object = next.is_some_and(|next| {
                next.start <= object_end || opener < figure.start && parse.is_run(claim.index + 1)
            });
            match subject
                .neighbours
                .get(claim.index + 1)
                .and_then(Option::as_ref)
                .filter(|_| is_next_the_object)
            {
                Some(base) => subject.verify(
                    base,
                    direction,
                    subject.get_word(word),
                    ReasonCode::WrongComparison,
                    findings,
                ),
                None => {
                    let object = subject.collect_terms(opener + 1..object_end);
                    let axes = index.list_axes(cited.position, &claim.context);
                    let mut bases: Vec<_> = axes
                        .iter()
                        .flat_map(|axis| index.find_named(cited.position, axis, &object))
                        .collect();
                    if bases.is_empty()
                        && claim
                            .list_tokens(opener..object_end)
                            .any(|(_, token)| token.cue == Some(Cue::Earlier))
                    {
                        bases.extend(index.list_earlier(cited.position, &axes).first());
                    }
                    self.verify_against(
                        subject,
                        &bases,
                        direction,
                        word,
                        ReasonCode::WrongComparison,
                        findings,
                    )?;
                }
            }
        }
        Ok(())
    }
}
