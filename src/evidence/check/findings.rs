//! What the rules found about one figure.

use crate::record::{ReasonCode, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::evidence) enum Severity {
    /// A review can settle it.
    Undecided,
    /// Nothing in the record can settle it.
    Unverifiable,
    Contradicted,
}

#[derive(Clone, Debug)]
pub(in crate::evidence) struct Objection {
    pub severity: Severity,
    pub code: ReasonCode,
    /// A phrase for a reader.
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    pub objections: Vec<Objection>,
    pub relations: Vec<Relation>,
    /// Whether a review must also list the cells that the sentence compares the figure with.
    pub needs_relation: bool,
    /// The rank that the sentence claims, or 0.
    pub rank_position: u32,
}

impl Findings {
    pub fn add(&mut self, severity: Severity, code: ReasonCode, reason: impl Into<String>) {
        self.objections.push(Objection { severity, code, reason: reason.into() });
    }

    pub fn contradict(&mut self, code: ReasonCode, reason: impl Into<String>) {
        self.add(Severity::Contradicted, code, reason);
    }

    pub fn defer(&mut self, code: ReasonCode, reason: impl Into<String>) {
        self.add(Severity::Undecided, code, reason);
    }

    /// Records that the rules cannot compute the comparison that `word` states.
    pub fn defer_relation(&mut self, word: &str) {
        self.needs_relation = true;
        self.defer(
            ReasonCode::UnverifiedWording,
            format!("\"{word}\" could not be checked against the table"),
        );
    }

    /// Returns the first of the most severe objections.
    pub fn get_worst(&self) -> Option<&Objection> {
        self.objections.iter().rev().max_by_key(|objection| objection.severity)
    }
}
