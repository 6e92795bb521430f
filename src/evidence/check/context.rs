//! The terms that an answer uses around a figure, and how well they name a label.

use std::collections::HashMap;
use std::rc::Rc;

use super::index::Label;
use crate::evidence::language::{Term, Terms, is_default_term};

/// How close to a figure a term is. A closer term overrides a more distant one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    OwnClause,
    EarlierClause,
    LaterClause,
    Heading,
    Paragraph,
    Question,
    /// Not written, but implied by the figure's notation.
    Implied,
}

#[derive(Clone, Default)]
pub(super) struct Context {
    /// The sentence's terms, each with its closest tier and its offset in the answer.
    mentions: HashMap<Term, (Tier, usize)>,
    /// The terms of the `Heading`, `Paragraph` and `Question` tiers.
    pub surroundings: Vec<(Tier, Rc<Terms>)>,
    /// Terms that name what the figure is compared with.
    pub compared: Terms,
    /// The figure's index and the length of a list such as "3%, 4% and 5% respectively".
    pub list_position: Option<(usize, usize)>,
    /// Whether the period is relative, as in "a year earlier", so that an inferred one may be wrong.
    pub is_period_relative: bool,
}

/// How a label fares against a rival.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Same,
    /// Only the label is named.
    Win(Tier),
    /// Neither is named, and the label is what a reader assumes: the total, or the latest period.
    Default,
    NeitherNamed,
    BothNamed {
        is_rival_first: bool,
    },
    /// `is_decisive` if the figure's clause names the whole rival and nothing of the label.
    Loss {
        tier: Tier,
        is_decisive: bool,
    },
}

impl Context {
    pub fn new(surroundings: Vec<(Tier, Rc<Terms>)>) -> Self {
        Self { surroundings, ..Self::default() }
    }

    pub fn add_term(&mut self, term: Term, tier: Tier, offset: usize) {
        let mention = self.mentions.entry(term).or_insert((tier, offset));
        *mention = (tier, offset).min(*mention);
    }

    /// Makes `term` a compared one, which names nothing of the figure's own.
    pub fn remove_term(&mut self, term: &Term) {
        self.mentions.remove(term);
        self.compared.insert(term.clone());
    }

    /// Makes `year` the figure's year, and every other year a compared one.
    pub fn set_year(&mut self, year: u16) {
        let others = self.list_years().into_iter().filter(|&other| other != year);
        others.for_each(|other| self.remove_term(&Term::Year(other)));
        self.add_term(Term::Year(year), Tier::OwnClause, 0);
    }

    pub fn get_tier(&self, term: &Term) -> Option<Tier> {
        let mention = self.mentions.get(term).map(|(tier, _)| *tier);
        let surrounding =
            || self.surroundings.iter().find(|(_, terms)| terms.contains(term)).map(|(tier, _)| *tier);
        mention.or_else(|| surrounding().filter(|_| !self.compared.contains(term)))
    }

    pub fn is_named(&self, term: &Term) -> bool {
        self.get_tier(term).is_some()
    }

    /// Returns the terms of the tiers up to `last_tier`.
    pub fn list_terms(&self, last_tier: Tier) -> impl Iterator<Item = &Term> {
        let surrounding = self.surroundings.iter().flat_map(|(_, terms)| terms.iter());
        let terms = self.mentions.keys().chain(surrounding);
        terms.filter(move |term| self.get_tier(term).is_some_and(|tier| tier <= last_tier))
    }

    /// Returns the years of the closest tier that has any, in order.
    pub fn list_years(&self) -> Vec<u16> {
        let years = self.list_terms(Tier::Question).filter_map(|term| match term {
            Term::Year(year) => Some((self.get_tier(term)?.max(Tier::LaterClause), *year)),
            _ => None,
        });
        let mut years: Vec<_> = years.collect();
        years.sort_unstable();
        years.dedup();
        years.iter().take_while(|(tier, _)| *tier == years[0].0).map(|(_, year)| *year).collect()
    }

    /// Returns the earliest year that the figure is compared with, as in "since 2015".
    pub fn find_compared_year(&self) -> Option<u16> {
        self.compared.iter().find_map(|term| if let Term::Year(year) = term { Some(*year) } else { None })
    }

    pub fn compare_labels(&self, label: &Label, rival: &Label) -> Outcome {
        let own = self.measure_naming(label, rival);
        let other = self.measure_naming(rival, label);
        // An exchange rate is labelled with one currency and written in another.
        let is_currency = rival.terms.difference(&label.terms).any(|term| matches!(term, Term::Currency(_)));
        let is_decisive = |tier| {
            tier == Tier::OwnClause
                && !is_currency
                && other.is_complete
                && own.closest.is_none_or(|(tier, _)| tier > Tier::LaterClause)
                && !other.is_default
        };
        let loss = |tier| Outcome::Loss { tier, is_decisive: is_decisive(tier) };
        match (own.closest, other.closest) {
            (None, None) if own.is_empty && other.is_empty => Outcome::NeitherNamed,
            (None, None) if own.is_default && !other.is_default => Outcome::Default,
            (None, None) if own.is_period && other.is_period && label.period > rival.period => {
                let has_period =
                    self.is_period_relative || self.list_terms(Tier::Question).any(Term::is_period);
                if has_period { Outcome::NeitherNamed } else { Outcome::Default }
            }
            (None, None) => Outcome::NeitherNamed,
            (Some((tier, _)), None) if own.is_sufficient => Outcome::Win(tier),
            (Some(_), None) => Outcome::NeitherNamed,
            (None, Some(_)) if own.is_default && other.is_incidental => Outcome::Default,
            // The clause names the whole label, and what the rival adds is named only outside the sentence.
            (None, Some((tier, _)))
                if own.is_empty
                    && tier > Tier::Heading
                    && !other.is_complete
                    && !label.terms.is_empty()
                    && label.terms.iter().all(|term| self.get_tier(term) == Some(Tier::OwnClause)) =>
            {
                Outcome::Default
            }
            (None, Some((tier, _))) => loss(tier),
            (Some((tier, offset)), Some((rival_tier, rival_offset))) => {
                let is_closer =
                    |near: Tier, far: Tier| near < far && (own.is_period || far > Tier::LaterClause);
                match (own.is_complete, other.is_complete) {
                    (true, false) if !is_closer(rival_tier, tier) => Outcome::Win(tier),
                    (false, true) => loss(rival_tier),
                    (false, false) if other.is_incidental && !own.is_incidental && tier <= rival_tier => {
                        Outcome::Win(tier)
                    }
                    _ if tier < rival_tier && own.is_sufficient => Outcome::Win(tier),
                    _ if rival_tier < tier => loss(rival_tier),
                    _ => Outcome::BothNamed { is_rival_first: rival_offset < offset },
                }
            }
        }
    }

    /// Compares `labels[own_index]` with each of `labels`.
    pub fn compare_all(&self, labels: &[&Label], own_index: usize) -> Vec<Outcome> {
        let compare = |(index, rival): (usize, &&Label)| match index == own_index {
            true => Outcome::Same,
            false => self.compare_labels(labels[own_index], rival),
        };
        let mut outcomes: Vec<_> = labels.iter().enumerate().map(compare).collect();
        let count_named = |is_rival_first| {
            outcomes.iter().filter(|outcome| **outcome == Outcome::BothNamed { is_rival_first }).count()
        };
        let (earlier_count, later_count) = (count_named(true), count_named(false));
        if self.list_position == Some((earlier_count, earlier_count + later_count + 1)) {
            let named = outcomes.iter_mut().filter(|outcome| matches!(outcome, Outcome::BothNamed { .. }));
            named.for_each(|outcome| *outcome = Outcome::Win(Tier::OwnClause));
        }
        outcomes
    }

    /// Measures how the terms that `label` does not share with `other` are named.
    fn measure_naming(&self, label: &Label, other: &Label) -> Naming {
        let mut naming = Naming { is_empty: true, is_default: true, is_period: true, ..Naming::default() };
        let (mut named_count, mut unnamed_count, mut has_unnamed_key) = (0, 0, false);
        for term in label.terms.difference(&other.terms) {
            naming.is_empty = false;
            naming.is_default &= is_default_term(term);
            naming.is_period &= term.is_period();
            match self.get_tier(term) {
                Some(tier) => {
                    // "A total of" does not name the total.
                    let tier = if is_default_term(term) { tier.max(Tier::Heading) } else { tier };
                    let mention = (tier, self.mentions.get(term).map_or(0, |(_, offset)| *offset));
                    naming.closest = Some(naming.closest.map_or(mention, |closest| closest.min(mention)));
                    named_count += 1;
                }
                None if is_default_term(term) => {}
                None => {
                    has_unnamed_key |= term.is_negation();
                    unnamed_count += 1;
                }
            }
        }
        naming.is_complete = named_count > 0 && unnamed_count == 0;
        naming.is_sufficient = named_count * 4 >= unnamed_count;
        naming.is_incidental = named_count * 2 < unnamed_count && !naming.is_period;
        // A negative label is not named without its negation.
        naming.closest = naming.closest.filter(|_| !has_unnamed_key);
        naming
    }
}

#[derive(Default)]
struct Naming {
    /// The tier and offset of the closest term that is named.
    closest: Option<(Tier, usize)>,
    is_complete: bool,
    /// Whether enough of it is named to rule out a coincidence.
    is_sufficient: bool,
    /// Whether too little of it is named to outweigh a default.
    is_incidental: bool,
    is_empty: bool,
    is_default: bool,
    is_period: bool,
}
