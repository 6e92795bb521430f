//! Gives each figure its status: from its cited cell, by arithmetic, or from a cell that the host finds.

use anyhow::Result;

use super::cells::Cited;
use super::claim::{Claim, Usage};
use super::context::Tier;
use super::derivation::{Derived, derive_figure};
use super::findings::{Findings, Objection, Severity};
use super::query::find_typed_value;
use super::target::Target;
use super::{Check, Verdict};
use crate::evidence::language::Term;
use crate::evidence::reading::{Style, read};
use crate::record::{Cell, Entry, Figure, ReasonCode, Settler, Source, Status};

/// A figure with no cell of its own is looked for in at most this many sources.
const MAX_SOURCE_COUNT: usize = 8;
/// A figure is derived from at most this many cells.
const MAX_OPERAND_COUNT: usize = 6;

/// A cell that a figure can be derived from.
#[derive(Clone)]
pub(super) struct Operand {
    pub cited: Cited,
    /// Whether the answer states its value as a checked figure.
    pub is_checked: bool,
    pub usage: Usage,
}

impl Verdict {
    pub fn new(text: &str, span: std::ops::Range<usize>) -> Self {
        let figure = Figure {
            text: text[span.clone()].to_owned(),
            span,
            status: Status::Unconfirmed,
            reason: None,
            source: None,
            cell: None,
            holds_within: None,
            reason_code: None,
            settled_by: Some(Settler::Rules),
            relations: Vec::new(),
        };
        Self { figure, cited: None, findings: Findings::default() }
    }

    fn reject(mut self, severity: Severity, code: ReasonCode, reason: impl Into<String>) -> Self {
        Objection { severity, code, reason: reason.into() }.apply_to(&mut self.figure);
        self
    }
}

impl Objection {
    pub fn apply_to(self, figure: &mut Figure) {
        figure.status =
            if self.severity == Severity::Contradicted { Status::Unsupported } else { Status::Unconfirmed };
        (figure.reason, figure.reason_code) = (Some(self.reason), Some(self.code));
    }
}

impl<'a> Check<'a> {
    /// Records `findings` about `cited`. The figure gets `code` if there is no objection.
    pub(super) fn conclude(
        &self,
        claim: &Claim,
        cited: Cited,
        findings: Findings,
        code: ReasonCode,
    ) -> Verdict {
        let mut figure = Verdict::new(self.text, claim.number.span.clone()).figure;
        let source = self.transcript.table(&cited.cell.table).map(|(source, _)| source);
        let is_computed = code == ReasonCode::Derived || source.is_some_and(|source| source.query.is_some());
        figure.source = source.map(|source| source.number);
        figure.cell = Some(cited.cell.clone());
        figure.holds_within = cited.agreement(claim.number).map(|agreement| agreement.range);
        figure.status = if is_computed { Status::Computed } else { Status::Matched };
        figure.reason_code = Some(code);
        figure.relations.clone_from(&findings.relations);
        if let Some(objection) = findings.get_worst() {
            objection.clone().apply_to(&mut figure);
        }
        Verdict { figure, cited: Some(cited), findings }
    }

    /// Judges a figure by its cited cell. Returns `None` if that cell has another value.
    pub(super) fn judge_cited(
        &mut self,
        claim: &Claim,
        cited: &Cited,
        neighbours: &[Option<Cited>],
    ) -> Result<Option<Verdict>> {
        let Some(findings) = self.inspect_cell(claim, cited, neighbours)? else { return Ok(None) };
        let is_misplaced =
            findings.objections.iter().any(|objection| objection.code == ReasonCode::WrongCell);
        let table = self.transcript.table(&cited.cell.table).map(|(_, table)| table).filter(|_| is_misplaced);
        Ok(Some(match self.link_figure(claim, table.as_slice(), neighbours)? {
            Some((linked, findings)) => self.conclude(claim, linked, findings, ReasonCode::Linked),
            None => self.conclude(claim, cited.clone(), findings, ReasonCode::Confirmed),
        }))
    }

    /// Judges a figure by the only cell that fits it, in the `nearby` citations' sources or else the turn's.
    pub(super) fn judge_linked(
        &mut self,
        claim: &Claim,
        nearby: &[Target],
        neighbours: &[Option<Cited>],
    ) -> Result<Option<Verdict>> {
        let mut sources = self.list_sources(nearby);
        if sources.is_empty() {
            sources = self
                .transcript
                .last_turn()
                .iter()
                .rev()
                .filter_map(Entry::source)
                .take(MAX_SOURCE_COUNT)
                .collect();
        }
        // Another table can hold the same digits for another measure, so a cited table is kept to.
        let cited =
            nearby.first().and_then(|target| self.transcript.table(&target.cell.as_ref()?.cell.table));
        let list_tables = || sources.iter().flat_map(|source| &source.tables).collect();
        let linked =
            self.link_figure(claim, &cited.map_or_else(list_tables, |(_, table)| vec![table]), neighbours)?;
        Ok(linked.map(|(cited, findings)| self.conclude(claim, cited, findings, ReasonCode::Linked)))
    }

    fn list_sources(&self, nearby: &[Target]) -> Vec<&'a Source> {
        let mut sources: Vec<_> = nearby
            .iter()
            .take(MAX_SOURCE_COUNT)
            .filter_map(|target| self.transcript.source(target.source))
            .collect();
        sources.sort_by_key(|source| source.number);
        sources.dedup_by_key(|source| source.number);
        sources
    }

    /// Judges a figure as arithmetic on two of `operands`.
    pub(super) fn judge_derived(&mut self, claim: &Claim, operands: &[Operand]) -> Result<Option<Verdict>> {
        let operands = &operands[..operands.len().min(MAX_OPERAND_COUNT)];
        let mut best: Option<(Derived, [&Operand; 2])> = None;
        for (index, first) in operands.iter().enumerate() {
            for second in &operands[index + 1..] {
                let [cell, base] = self.order_operands(claim, first, second)?;
                let Some(derived) = derive_figure(claim, &cell.cited, &base.cited) else { continue };
                let get_rank =
                    |derived: &Derived| (derived.range.is_none(), derived.findings.objections.len());
                if best.as_ref().is_none_or(|(best, _)| get_rank(&derived) < get_rank(best)) {
                    best = Some((derived, [cell, base]));
                }
            }
        }
        let is_applicable = |(derived, _): &(Derived, _)| {
            derived.range.is_some()
                || operands.len() == 2 && (claim.number.is_multiple || claim.usage != Usage::Level)
        };
        let Some((Derived { cell, base, range, mut findings }, pair)) = best.filter(is_applicable) else {
            return Ok(None);
        };
        // The words of the figure's own clause must not name other cells than these.
        for (operand, partner) in [(pair[0], base), (pair[1], cell)] {
            let mut own = Findings::default();
            let claim = self.focus_claim(claim, &operand.cited, partner)?;
            self.inspect_table_cell(&claim, &operand.cited, None, &[], &[partner.position], &mut own)?;
            own.objections
                .retain(|objection| !operand.is_checked || objection.severity == Severity::Contradicted);
            if let Some(objection) = own.get_worst() {
                findings.add(Severity::Unverifiable, objection.code, &objection.reason);
            }
        }
        let mut verdict = self.conclude(claim, cell.clone(), findings, ReasonCode::Derived);
        verdict.figure.holds_within = range;
        Ok(Some(Verdict { cited: None, ..verdict }))
    }

    /// Returns the cell and its base: the earlier period, the "from" value, or else the one that is named second.
    fn order_operands<'o>(
        &mut self,
        claim: &Claim,
        first: &'o Operand,
        second: &'o Operand,
    ) -> Result<[&'o Operand; 2]> {
        let (first_index, second_index) =
            (self.load_index(&first.cited.cell.table)?, self.load_index(&second.cited.cell.table)?);
        let periods =
            first_index.get_period(first.cited.position).zip(second_index.get_period(second.cited.position));
        let labels = first_index.list_labels(first.cited.position).flat_map(|label| &label.terms);
        let is_compared = labels
            .into_iter()
            .any(|term| claim.context.compared.contains(term) && !claim.context.is_named(term));
        let is_first_base = match periods.filter(|(first, second)| first != second) {
            Some((first, second)) => first < second,
            None => first.usage == Usage::Origin || is_compared,
        };
        Ok(if is_first_base { [second, first] } else { [first, second] })
    }

    /// Returns `claim` as it bears on `cell` alone, without the terms that only `partner` has.
    fn focus_claim<'c>(&mut self, claim: &Claim<'c>, cell: &Cited, partner: &Cited) -> Result<Claim<'c>> {
        let (index, partner_index) =
            (self.load_index(&cell.cell.table)?, self.load_index(&partner.cell.table)?);
        let own: Vec<_> = index.list_labels(cell.position).flat_map(|label| &label.terms).collect();
        let mut claim = claim.clone();
        for term in own.iter().filter(|term| claim.context.compared.contains(term)).collect::<Vec<_>>() {
            claim.context.add_term((*term).clone(), Tier::OwnClause, 0);
        }
        let axes = partner_index.list_axes(partner.position, &claim.context);
        let is_previous = cell.cell.table == partner.cell.table
            && partner_index.list_earlier(partner.position, &axes).first() == Some(&cell.position);
        let others = partner_index.list_labels(partner.position).flat_map(|label| &label.terms);
        for term in others.filter(|term| !own.contains(term)).chain([&Term::from_word("change")]) {
            claim.context.remove_term(term);
        }
        if is_previous && claim.context.list_years().is_empty() {
            own.into_iter()
                .filter(|term| term.is_period())
                .for_each(|term| claim.context.add_term(term.clone(), Tier::OwnClause, 0));
        }
        Ok(claim)
    }

    /// Says why a figure has no cell.
    pub(super) fn judge_unplaced(
        &mut self,
        claim: &Claim,
        target: Option<&Target>,
        nearby: &[Target],
    ) -> Result<Verdict> {
        let mut verdict = Verdict::new(self.text, claim.number.span.clone());
        let is_spelled = !verdict.figure.text.contains(|c: char| c.is_ascii_digit());
        verdict.figure.source = target
            .or(nearby.first())
            .map(|target| target.source)
            .filter(|&number| self.transcript.source(number).is_some());
        verdict.figure.cell = target.and_then(|target| Some(target.cell.as_ref()?.cell.clone()));
        if claim.number.value.is_nan() || is_spelled && (target.is_none() || claim.number.is_multiple) {
            return Ok(verdict.reject(
                Severity::Unverifiable,
                ReasonCode::UnverifiedWording,
                "no cited cells give this value",
            ));
        }
        if let Some(target) = target {
            return Ok(match &target.cell {
                None => verdict.reject(
                    Severity::Contradicted,
                    ReasonCode::FalseCitation,
                    target.fault.clone().unwrap_or_default(),
                ),
                Some(cited) if cited.is_prose => verdict.reject(
                    Severity::Contradicted,
                    ReasonCode::WrongValue,
                    "it is not in the cited text",
                ),
                Some(_) => verdict.reject(
                    Severity::Contradicted,
                    ReasonCode::WrongValue,
                    "it differs from the cited cell",
                ),
            });
        }
        for source in self.list_sources(nearby) {
            if let Some((value, range)) = self.contents.find(source, claim.number, self.tables)? {
                verdict.figure.source = Some(source.number);
                return Ok(
                    match source.query.as_ref().and_then(|query| find_typed_value(query, None, value, range))
                    {
                        Some(reason) => {
                            verdict.reject(Severity::Contradicted, ReasonCode::TypedValue, reason)
                        }
                        None => verdict.reject(
                            Severity::Unverifiable,
                            ReasonCode::NoCitation,
                            "it is in the source, but no cell is named",
                        ),
                    },
                );
            }
        }
        Ok(match nearby.first() {
            None => verdict.reject(Severity::Contradicted, ReasonCode::NoCitation, "it has no citation"),
            Some(Target { fault: Some(fault), .. }) => {
                verdict.reject(Severity::Contradicted, ReasonCode::FalseCitation, fault)
            }
            Some(_) => verdict.reject(
                Severity::Contradicted,
                ReasonCode::WrongValue,
                "it is not in the cited source",
            ),
        })
    }
}

/// Whether a new value of a figure's cell or passage still rounds to the figure.
pub fn still_holds(figure: &Figure, new_value: &Cell) -> bool {
    let Some([low, high]) = figure.holds_within else { return false };
    let list_scales = |text: &str| -> Vec<_> {
        let numbers = read(text, Style::of(text)).into_iter();
        let agreeing = numbers.filter(|number| (low..=high).contains(&number.signed()));
        agreeing.map(|number| (number.scales, number.notation)).collect()
    };
    match new_value {
        // The range is of the digits alone, which 4.2 million and 4.2 billion share.
        Cell::Text(text) => {
            let old =
                figure.cell.as_ref().map(|cell| list_scales(&cell.value.to_string())).unwrap_or_default();
            list_scales(text).iter().any(|scales| old.is_empty() || old.contains(scales))
        }
        other => other.as_number().is_some_and(|value| (low..=high).contains(&value)),
    }
}
