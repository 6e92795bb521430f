//! Runs the rules on one figure and one cell.

use std::rc::Rc;

use anyhow::Result;

use super::Check;
use super::address::check_address;
use super::cells::{Agreement, Cited, Position};
use super::claim::Claim;
use super::comparison::Subject;
use super::findings::{Findings, Severity};
use super::index::{MAX_CELL_COUNT, TableIndex};
use super::passage::check_passage;
use super::rank::check_rank;
use super::scope::{Scope, check_scope};
use super::wording::{Nature, check_wording};
use crate::evidence::language::{Term, extract_terms};
use crate::record::{Operation, ReasonCode};

pub(super) fn describe_scope(index: &TableIndex, cited: &Cited) -> Scope {
    let mut labels = extract_terms(cited.cell.unit.as_deref().unwrap_or_default());
    labels.extend(index.list_labels(cited.position).flat_map(|label| label.terms.iter().cloned()));
    if cited.is_prose {
        labels.extend(extract_terms(&cited.cell.value.to_string()));
    }
    Scope { labels, title: index.title_terms.clone(), vocabulary: vec![Rc::clone(&index.vocabulary)] }
}

impl Check<'_> {
    /// Returns `None` if the cell's value does not round to the figure.
    pub(super) fn inspect_cell(
        &mut self,
        claim: &Claim,
        cited: &Cited,
        neighbours: &[Option<Cited>],
    ) -> Result<Option<Findings>> {
        let Some(agreement) = cited.agreement(claim.number) else { return Ok(None) };
        let mut findings = Findings::default();
        if !agreement.is_certain {
            let reason = "the source does not say whether this is a fraction, a percentage or basis points";
            findings.add(Severity::Unverifiable, ReasonCode::AmbiguousScale, reason);
        }
        let source = self.transcript.table(&cited.cell.table).map(|(source, _)| source);
        if cited.passage.is_some()
            && source.is_some_and(|source| {
                source.query.as_ref().is_none_or(|query| query.copied_columns.contains(&cited.cell.column))
            })
        {
            let title = source.map(|source| source.title()).unwrap_or_default();
            let inspect = |agreement: Agreement| {
                let mut findings = findings.clone();
                check_passage(claim, cited, &agreement, title, &mut findings);
                findings
            };
            let all = cited.list_agreements(claim.number).take(8).map(inspect);
            return Ok(all.min_by_key(|findings| findings.get_worst().map(|objection| objection.severity)));
        }
        self.inspect_table_cell(claim, cited, Some(&agreement), neighbours, &[], &mut findings)?;
        Ok(Some(findings))
    }

    /// `agreement` is `None` if the claim does not state the cell's value. `partners` are cells that it also uses.
    pub(super) fn inspect_table_cell(
        &mut self,
        claim: &Claim,
        cited: &Cited,
        agreement: Option<&Agreement>,
        neighbours: &[Option<Cited>],
        partners: &[Position],
        findings: &mut Findings,
    ) -> Result<()> {
        let (index, position) = (self.load_index(&cited.cell.table)?, cited.position);
        if index.get_row_count() == 0 {
            let reason = format!("its table has over {MAX_CELL_COUNT} cells; select the row with a query");
            findings.add(Severity::Unverifiable, ReasonCode::AmbiguousCell, reason);
            return Ok(());
        }
        let mut scope = describe_scope(&index, cited);
        let value = cited.get_quantity().map_or(0.0, |(value, _)| value);
        let computed = self.check_query(claim, &index, (position, value), &mut scope, findings)?;
        let has_negatives = index.get_values(position.column).iter().any(|value| *value < 0.0);
        let nature = computed.unwrap_or_else(|| {
            Nature::infer(&scope, scope.labels.iter().any(Term::is_period), has_negatives)
        });
        if let Some(agreement) = agreement {
            check_wording(claim, agreement, nature, &scope, findings);
            let is_count =
                ["number", "person"].into_iter().any(|word| scope.labels.contains(&Term::from_word(word)))
                    || scope.labels.iter().any(|term| matches!(term, Term::Currency(_)));
            if claim.number.notation.is_some()
                && is_count
                && cited.get_percent_factor().is_none()
                && computed.is_none()
                && !scope.has_word(&["percent", "rate", "share", "change"])
            {
                findings
                    .defer(ReasonCode::WrongUnit, "the source does not say that this value is a percentage");
            }
        }

        let analysis = index.source.get_analysis(position.column);
        let is_extremum = analysis.is_some_and(|analysis| {
            matches!(analysis.operation, Operation::Minimum | Operation::Maximum)
                && index.get_row_count() == 1
        });
        let mut excused = partners.to_vec();
        if let Some(rank) =
            claim.find_rank(&scope, nature, value).filter(|_| !is_extremum && partners.is_empty())
        {
            findings.rank_position = rank.position;
            excused.extend(check_rank(claim, &rank, &index, cited, findings));
        }
        if partners.is_empty() {
            let subject = Subject { claim, cited, index: &index, scope: &scope, nature, neighbours };
            self.check_trend(&subject, findings)?;
            self.check_comparisons(&subject, findings)?;
        }
        check_address(claim, &index, position, &excused, findings);
        self.check_siblings(claim, &index, position, findings)?;
        check_scope(claim, &scope, findings);
        Ok(())
    }
}
