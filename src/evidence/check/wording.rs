//! Checks the words next to a figure: its sign, bound, negation, and percent or percentage points.

use super::cells::Agreement;
use super::claim::{Claim, Usage};
use super::findings::{Findings, Severity};
use super::scope::Scope;
use crate::evidence::language::{Cue, Direction, Term};
use crate::record::{Notation, ReasonCode};

/// What kind of quantity a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Nature {
    /// A value in a series, with nothing to suggest a change.
    Level,
    /// A change in percent.
    RelativeChange,
    /// A difference of two percentages.
    PointChange,
    /// Any other change.
    Change,
    Unknown,
}

impl Nature {
    pub fn is_change(self) -> bool {
        matches!(self, Self::RelativeChange | Self::PointChange | Self::Change)
    }

    /// Reads a fetched cell's labels. `is_series` if it has a period, and `has_negatives` if its column does.
    pub fn infer(scope: &Scope, is_series: bool, has_negatives: bool) -> Self {
        const CHANGES: [&str; 9] =
            ["change", "increase", "decrease", "decline", "gain", "inflation", "return", "reduction", "gap"];
        let has_label = |word: &str| scope.labels.contains(&Term::from_word(word));
        if CHANGES.into_iter().any(has_label) {
            match (has_label("point"), has_label("percent")) {
                (true, _) => Self::PointChange,
                (false, true) if !scope.has_word(&["point"]) => Self::RelativeChange,
                _ => Self::Change,
            }
        } else if scope.has_word(&CHANGES) || has_negatives {
            Self::Change
        } else if is_series && !scope.is_known(&Term::from_word("change")) {
            Self::Level
        } else {
            Self::Unknown
        }
    }
}

impl Claim<'_> {
    pub fn is_in_points(&self) -> bool {
        self.list_tokens(self.get_figure())
            .any(|(_, token)| token.term == Some(Term::from_word("point")) || token.word.starts_with("bp"))
    }

    /// Whether the figure itself is denied, as in "was not 5%".
    pub fn is_negated(&self) -> bool {
        let start = self.get_figure().start;
        let before = self.list_tokens(self.clause.start.max(start.saturating_sub(4)).min(start)..start).rev();
        let mut content = before.filter(|(_, token)| {
            token.cue == Some(Cue::Negation)
                || token.term.is_some() && token.cue.is_none() && token.word != "reach"
        });
        content.next().is_some_and(|(_, token)| token.cue == Some(Cue::Negation))
            && self.number.hedge.is_none_or(|hedge| hedge.is_strict || hedge.side == 0)
    }

    /// Returns the direction that the wording gives an unsigned figure.
    pub fn find_sign(&self) -> Option<Direction> {
        if let Usage::Amount(direction) = self.usage {
            return Some(direction);
        }
        let figure = self.get_figure();
        let read_cue = |(_, token): (usize, &crate::evidence::language::Token)| match token.cue? {
            Cue::Negative => Some(Direction::Down),
            Cue::Movement(direction) if self.usage == Usage::Level => Some(direction),
            _ => None,
        };
        let before = self.list_tokens(figure.start.saturating_sub(60)..figure.start).rev();
        let (own, earlier): (Vec<_>, Vec<_>) = before.partition(|(index, _)| *index >= self.clause.start);
        own.into_iter()
            .chain(self.list_tokens(figure.end..self.clause.end.max(figure.end)))
            .chain(earlier)
            .find_map(read_cue)
    }
}

fn describe_change(value: f64) -> String {
    match Direction::of_sign(value) {
        Some(direction) => format!(
            "the table shows a {} of {}",
            direction.select("rise", "fall"),
            format_number(value.abs())
        ),
        None => "the table shows no change".to_owned(),
    }
}

/// Formats a value with at most six significant decimals.
pub(super) fn format_number(value: f64) -> String {
    let decimals = (5.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{value:.decimals$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

pub(super) fn check_wording(
    claim: &Claim,
    agreement: &Agreement,
    nature: Nature,
    scope: &Scope,
    findings: &mut Findings,
) {
    check_sign(claim, agreement, nature, scope, findings);
    check_change(claim, nature, scope, findings);
    check_bound(claim, agreement.value, agreement.stated, findings);
    check_negation(claim, scope, findings);
}

fn check_sign(claim: &Claim, agreement: &Agreement, nature: Nature, scope: &Scope, findings: &mut Findings) {
    // A column named "decrease" holds a fall as a positive value.
    let is_inverted = ["decrease", "decline", "reduction", "loss", "deficit", "drop", "fall"]
        .into_iter()
        .any(|word| scope.labels.contains(&Term::from_word(word)));
    let is_amount = matches!(claim.usage, Usage::Amount(_));
    let in_figure_scale = agreement.value * claim.number.value / agreement.stated;
    let change = describe_change(in_figure_scale)
        + if claim.number.notation.is_some() && !claim.is_in_points() { "%" } else { "" };
    match (claim.number.is_negative, claim.find_sign(), Direction::of_sign(agreement.value)) {
        (None, Some(Direction::Up), Some(Direction::Down)) => {
            findings.contradict(ReasonCode::WrongDirection, change)
        }
        (None, None, Some(Direction::Down)) => {
            findings.contradict(
                ReasonCode::WrongSign,
                format!("the cell is negative: {}", format_number(agreement.value)),
            );
        }
        (_, Some(Direction::Down), Some(Direction::Up)) if is_inverted => {}
        (_, Some(Direction::Down), Some(Direction::Up)) if is_amount && nature.is_change() => {
            findings.contradict(ReasonCode::WrongDirection, change);
        }
        (_, Some(Direction::Down), Some(Direction::Up)) if is_amount || nature.is_change() => {
            let severity = if is_amount { Severity::Unverifiable } else { Severity::Undecided };
            findings.add(
                severity,
                ReasonCode::UnverifiedWording,
                "the sentence speaks of a fall or a loss, but the cell is positive",
            );
        }
        (_, Some(Direction::Up), Some(Direction::Up))
            if is_amount && is_inverted && !scope.has_word(&["increase", "gain", "profit", "surplus"]) =>
        {
            findings.contradict(ReasonCode::WrongDirection, "the cell is labelled as a fall");
        }
        _ => {}
    }
}

fn check_change(claim: &Claim, nature: Nature, scope: &Scope, findings: &mut Findings) {
    let is_amount = matches!(claim.usage, Usage::Amount(_));
    let is_in_points = claim.is_in_points() && claim.number.notation == Some(Notation::Percent);
    let is_in_percent = !claim.is_in_points() && claim.number.notation == Some(Notation::Percent);
    match nature {
        Nature::Level if is_amount => {
            findings.contradict(ReasonCode::NotAChange, "the cell is a level, not a change")
        }
        Nature::Level | Nature::Unknown
            if is_amount || is_in_points && !scope.has_word(&["point", "bp", "spread"]) =>
        {
            findings.defer(ReasonCode::NotAChange, "the source does not say that this value is a change");
        }
        Nature::RelativeChange if is_in_points => {
            findings.contradict(
                ReasonCode::WrongUnit,
                "the cell is a change in percent, not in percentage points",
            );
        }
        Nature::PointChange if is_in_percent => {
            findings.contradict(ReasonCode::WrongUnit, "the cell is in percentage points, not percent");
        }
        _ => {}
    }
}

/// `stated` is the figure's magnitude in the scale of `value`.
pub(super) fn check_bound(claim: &Claim, value: f64, stated: f64, findings: &mut Findings) {
    let Some(hedge) = claim.number.hedge.filter(|hedge| hedge.is_strict) else { return };
    let excess = (value.abs() - stated) * if claim.number.is_negative == Some(true) { -1.0 } else { 1.0 };
    if excess * f64::from(hedge.side) <= stated * 1e-12 {
        let side = if hedge.side > 0 { "above" } else { "below" };
        findings.contradict(
            ReasonCode::WrongBound,
            format!("the value is {}, which is not {side} it", format_number(value)),
        );
    }
}

pub(super) fn check_negation(claim: &Claim, scope: &Scope, findings: &mut Findings) {
    let mut tokens = claim.list_tokens(claim.clause.clone());
    let has_negation = tokens.any(|(_, token)| token.cue == Some(Cue::Negation)) || claim.is_negated();
    let is_in_label = scope.labels.iter().any(Term::is_negation);
    if claim.is_negated() && !is_in_label {
        findings.contradict(ReasonCode::Negated, "the sentence denies the value that the source gives");
    } else if has_negation && !is_in_label {
        findings
            .defer(ReasonCode::UnverifiedWording, "the sentence has a negation that could not be checked");
    }
}
