//! Whether a number in a passage is the one that the sentence is about.

use std::rc::Rc;

use super::cells::{Agreement, Cited};
use super::claim::{Claim, Parse, Usage};
use super::context::Tier;
use super::findings::{Findings, Severity};
use super::scope::{Scope, check_scope};
use super::wording::{check_bound, check_negation};
use crate::evidence::language::{Cue, Direction, Term, Terms, extract_terms};
use crate::evidence::reading::{Role, Style, Written, read, sentences};
use crate::record::ReasonCode;

/// Returns the numbers of a passage that state quantities.
pub(in crate::evidence) fn list_passage_numbers(passage: &str) -> Vec<Written> {
    let mut numbers = read(passage, Style::of(passage));
    numbers.retain(|number| {
        matches!(number.role, Role::Figure | Role::InWords { is_measured: true }) && number.value.is_finite()
    });
    numbers
}

/// Checks the number at `agreement.span` in the passage. `title` names what the whole source is about.
pub(super) fn check_passage(
    claim: &Claim,
    cited: &Cited,
    agreement: &Agreement,
    title: &str,
    findings: &mut Findings,
) {
    let passage = cited.passage.as_deref().unwrap_or_default();
    let numbers = list_passage_numbers(passage);
    let Some(sentence) =
        sentences(passage).into_iter().find(|sentence| sentence.span.contains(&agreement.span.start))
    else {
        return findings.defer(ReasonCode::AmbiguousCell, "the passage has this number only in code");
    };
    let is_own = |number: &&Written| number.span == agreement.span;
    let mut peers: Vec<_> =
        numbers.iter().filter(|number| sentence.span.contains(&number.span.start)).cloned().collect();
    if !peers.iter().any(|number| is_own(&number)) {
        peers = read(passage, Style::of(passage)).iter().filter(is_own).cloned().collect();
    }
    let Some(own_index) = peers.iter().position(|number| is_own(&number)) else { return };
    let spans: Vec<_> = peers.iter().map(|number| number.span.clone()).collect();
    let parse = Parse::new(passage, sentence.span.clone(), &spans);
    let read_claim = |index: usize| Claim::new(&parse, index, &peers[index], &sentence, &[]);
    let original = read_claim(own_index);

    let labels = cited.cell.labels.iter().map(|(_, label)| format!("{:.200}; ", label.to_string()));
    let title = extract_terms(&labels.chain([title.to_owned()]).collect::<String>());
    let own_terms: Terms = original.context.list_terms(Tier::Implied).cloned().collect();
    let scope = Scope { labels: own_terms, title, vocabulary: vec![Rc::new(extract_terms(passage))] };
    check_scope(claim, &scope, findings);
    check_negation(claim, &scope, findings);
    if original.number.hedge != claim.number.hedge {
        check_bound(claim, agreement.value, agreement.stated, findings);
    }
    check_direction(claim, &original, findings);

    // Most of the clause's words, and all its names, must be in the source's sentence or title.
    let figure = claim.get_figure();
    let words = claim
        .list_tokens(claim.segment.clone())
        .filter(|(index, token)| !figure.contains(index) && token.term.is_some());
    let (shared, missing): (Vec<_>, Vec<_>) = words.partition(|(_, token)| {
        token
            .term
            .as_ref()
            .is_some_and(|term| scope.has_term(term) || original.context.compared.contains(term))
    });
    let is_essential = missing.iter().any(|(_, token)| {
        let is_claim = matches!(
            token.cue,
            Some(Cue::Superlative(_) | Cue::Peak(_) | Cue::Comparative(_) | Cue::Exceeding(_))
        );
        is_claim
            || claim.parse.text[token.span.clone()]
                .starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
    });
    let count_overlap = |other: &Claim| {
        let is_shared =
            |term: &&Term| claim.context.get_tier(term).is_some_and(|tier| tier <= Tier::LaterClause);
        other.context.list_terms(Tier::OwnClause).filter(is_shared).count()
    };
    let is_alike = |index: &usize| {
        *index != own_index
            && (peers[*index].notation, peers[*index].has_own_scale)
                == (original.number.notation, original.number.has_own_scale)
    };
    let has_rival = (0..peers.len())
        .filter(is_alike)
        .take(20)
        .any(|index| count_overlap(&read_claim(index)) >= count_overlap(&original));
    let has_subject =
        shared.iter().any(|(_, token)| token.term.as_ref().is_some_and(|term| scope.labels.contains(term)))
            || numbers.len() == 1;
    if is_essential
        || has_rival
        || !has_subject
        || missing.len() > shared.len() && missing.len() > 1
        || original.is_negated()
    {
        findings.defer(ReasonCode::AmbiguousCell, "the passage has this number, but may not say this of it");
    }
}

fn check_direction(claim: &Claim, original: &Claim, findings: &mut Findings) {
    let find_direction = |claim: &Claim| match claim.usage {
        Usage::Amount(direction) => Some(direction),
        _ => claim.parse.find_movement(claim.segment.clone()).map(|(_, direction)| direction),
    };
    let signed = original
        .number
        .is_negative
        .map(|is_negative| if is_negative { Direction::Down } else { Direction::Up });
    let is_amount = |claim: &Claim| matches!(claim.usage, Usage::Amount(_));
    match (find_direction(claim), find_direction(original).or(signed)) {
        (Some(stated), Some(actual)) if stated != actual => {
            let severity = if is_amount(claim) && is_amount(original) {
                Severity::Contradicted
            } else {
                Severity::Unverifiable
            };
            findings.add(
                severity,
                ReasonCode::WrongDirection,
                format!("the passage speaks of a {}", actual.select("rise", "fall")),
            );
        }
        (None, Some(Direction::Down))
            if signed.is_some() && claim.number.is_negative.is_none() && claim.find_sign().is_none() =>
        {
            findings.contradict(ReasonCode::WrongSign, "the number in the passage is negative");
        }
        (Some(_), None) => {
            findings.defer(ReasonCode::UnverifiedWording, "the passage does not state this rise or fall")
        }
        _ if is_amount(claim) != is_amount(original) || claim.is_in_points() != original.is_in_points() => {
            findings.defer(
                ReasonCode::NotAChange,
                "the passage may give another kind of quantity: a level, a change or points",
            );
        }
        _ => {}
    }
}
