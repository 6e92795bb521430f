//! Whether a sentence names a period, country, currency or measure that its cell is not about.

use super::claim::Claim;
use super::context::Tier;
use super::findings::{Findings, Severity};
use crate::evidence::language::{CONTRAST_SETS, Term, Terms};
use crate::record::ReasonCode;

/// What a cell's source says about it.
#[derive(Default)]
pub(super) struct Scope {
    /// The terms of its row's labels, its heading and its unit.
    pub labels: Terms,
    /// The terms of its table's title.
    pub title: Terms,
    /// Every term in or around its table.
    pub vocabulary: Vec<std::rc::Rc<Terms>>,
}

impl Scope {
    pub fn has_term(&self, term: &Term) -> bool {
        self.labels.contains(term) || self.title.contains(term)
    }

    pub fn has_word(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has_term(&Term::from_word(word)))
    }

    pub fn is_known(&self, term: &Term) -> bool {
        self.has_term(term) || self.vocabulary.iter().any(|terms| terms.contains(term))
    }

    /// Returns the labels' terms that satisfy `predicate` or, if there are none, the title's.
    fn select_terms(&self, predicate: impl Fn(&Term) -> bool) -> Vec<&Term> {
        let own: Vec<_> = self.labels.iter().filter(|term| predicate(term)).collect();
        if own.is_empty() { self.title.iter().filter(|term| predicate(term)).collect() } else { own }
    }
}

pub(super) fn check_scope(claim: &Claim, scope: &Scope, findings: &mut Findings) {
    check_keys(claim, scope, findings);
    check_currency(claim, scope, findings);
    check_contrasts(claim, scope, findings);
    check_qualifiers(claim, scope, findings);
}

/// Checks for an exclusion, or a rate per unit of time, that the cell's labels do not have.
fn check_qualifiers(claim: &Claim, scope: &Scope, findings: &mut Findings) {
    const EXCLUSIONS: [&str; 9] =
        ["excluding", "except", "outside", "ausser", "ausserhalb", "hors", "sauf", "excepto", "esclusa"];
    const INTERVALS: [&str; 9] = ["hour", "day", "week", "month", "tag", "woche", "monat", "jour", "mois"];
    let qualifier = claim.list_tokens(claim.segment.clone()).find(|(index, token)| {
        let is_rate =
            *index > 0 && matches!(claim.parse.tokens[index - 1].word.as_str(), "per" | "pro" | "par");
        let is_qualifier =
            EXCLUSIONS.contains(&token.word.as_str()) || is_rate && INTERVALS.contains(&token.word.as_str());
        is_qualifier && token.term.as_ref().is_some_and(|term| !scope.has_term(term))
    });
    if let Some((_, token)) = qualifier {
        let reason = format!(
            "the sentence says \"{}\", which the cell's labels do not",
            &claim.parse.text[token.span.clone()]
        );
        findings.defer(ReasonCode::UnverifiedWording, reason);
    }
}

/// Checks the periods and countries of the figure's context.
fn check_keys(claim: &Claim, scope: &Scope, findings: &mut Findings) {
    let context = &claim.context;
    let mut keys: Vec<_> = context
        .list_terms(Tier::Question)
        .filter(|term| term.is_period() || matches!(term, Term::Country(_)))
        .collect();
    keys.sort_by_key(|term| (context.get_tier(term), *term));
    for &term in keys.iter().filter(|term| !scope.has_term(term)) {
        let is_same_kind = |other: &Term| std::mem::discriminant(other) == std::mem::discriminant(term);
        let token = claim
            .list_tokens(claim.window.clone())
            .map(|(_, token)| token)
            .find(|token| token.term.as_ref() == Some(term));
        let (own, tier) = (scope.select_terms(is_same_kind), context.get_tier(term));
        let own_tier = own.iter().filter_map(|own| context.get_tier(own)).min();
        let is_closest = keys.iter().all(|other| !is_same_kind(other) || context.get_tier(other) >= tier);
        // A title such as "2006 to 2016" covers the years between.
        let is_covered = own.len() > 1 && own[0] < term && term < own[own.len() - 1] && term.is_period();
        if !is_closest || is_covered || token.is_some_and(|token| token.is_demonym) && own.is_empty() {
            continue;
        }
        let name =
            token.map_or_else(|| term.to_string(), |token| claim.parse.text[token.span.clone()].to_owned());
        let is_written = token.is_some() && tier <= Some(Tier::LaterClause) || tier == Some(Tier::Heading);
        let is_asked =
            context.surroundings.iter().any(|(tier, terms)| *tier == Tier::Question && terms.contains(term));
        let severity = match (own.is_empty(), own_tier) {
            (true, _) if is_asked || !is_written || scope.is_known(term) => continue,
            (false, Some(own_tier)) if Some(own_tier) < tier || scope.is_known(term) || !is_written => {
                continue;
            }
            (false, None) if !is_written && scope.is_known(term) => continue,
            (false, None)
                if is_written
                    && !scope.is_known(term)
                    && !context.is_period_relative
                    && own.iter().all(|own| scope.labels.contains(own)) =>
            {
                Severity::Contradicted
            }
            _ => Severity::Undecided,
        };
        findings.add(
            severity,
            ReasonCode::OutsideSource,
            format!("the source does not give this value for {name}"),
        );
    }
}

fn check_currency(claim: &Claim, scope: &Scope, findings: &mut Findings) {
    let is_currency = |term: &Term| matches!(term, Term::Currency(_));
    let figure = claim.get_figure();
    let nearby = claim.list_tokens(figure.start..claim.clause.end.clamp(figure.end, figure.end + 3));
    let heading = claim.context.list_terms(Tier::OwnClause).filter(|term| is_currency(term)).min();
    let Some(written) =
        nearby.filter_map(|(_, token)| token.term.as_ref()).find(|term| is_currency(term)).or(heading)
    else {
        return;
    };
    let stated = scope.select_terms(is_currency);
    // A dollar sign can be any dollar.
    let is_dollar = |term: &Term| matches!(term, Term::Currency("USD" | "CAD" | "AUD"));
    let is_compatible = |term: &&Term| {
        *term == written
            || is_dollar(term) && is_dollar(written) && [*term, written].contains(&&Term::Currency("USD"))
    };
    if claim.number.notation.is_none() && !stated.is_empty() && !stated.iter().any(is_compatible) {
        findings.contradict(ReasonCode::WrongUnit, format!("the cell is in {}, not {written}", stated[0]));
    }
}

/// Checks for a word such as "imports" when the cell is for exports and the table has no imports.
fn check_contrasts(claim: &Claim, scope: &Scope, findings: &mut Findings) {
    for set in CONTRAST_SETS.iter() {
        let own = scope.select_terms(|term| set.contains(term));
        let own_tier = own.iter().filter_map(|term| claim.context.get_tier(term)).min();
        let is_rival = |term: &Term| {
            let tier = claim.context.get_tier(term).filter(|tier| *tier <= Tier::LaterClause);
            set.contains(term)
                && !scope.has_term(term)
                && tier.is_some()
                && own_tier.is_none_or(|own| Some(own) > tier)
        };
        let rival = claim.parse.tokens[..claim.segment.end]
            .iter()
            .rev()
            .take(80)
            .find(|token| token.term.as_ref().is_some_and(is_rival));
        if let Some(rival) = rival.filter(|_| !own.is_empty()) {
            let word = &claim.parse.text[rival.span.clone()];
            findings.defer(
                ReasonCode::AmbiguousCell,
                format!("the sentence says \"{word}\", but the cell is labelled otherwise"),
            );
        }
    }
}
