//! Whether a sentence names what tells its cell from the other cells of its row and column.

use std::collections::HashSet;

use anyhow::Result;

use super::Check;
use super::cells::Position;
use super::claim::Claim;
use super::context::{Outcome, Tier};
use super::findings::Findings;
use super::index::{Dimension, Label, TableIndex};
use crate::evidence::language::Term;
use crate::record::ReasonCode;

/// How many other tables, of how many rows, can be a cell's rivals.
const MAX_SIBLING_COUNT: usize = 16;
const MAX_SIBLING_ROW_COUNT: u64 = 20_000;

/// How well a cell is told from one rival, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Named,
    /// Only by a default, or by words outside the sentence.
    Assumed,
    Tied,
    Doubted,
    Refuted,
}

impl Standing {
    /// Combines the outcomes of the labels in which two cells differ.
    pub fn of(outcomes: impl Iterator<Item = Outcome>) -> Self {
        let (mut win, mut loss, mut has_default, mut is_decisive) =
            (None::<Tier>, None::<Tier>, false, false);
        for outcome in outcomes {
            match outcome {
                Outcome::Win(tier) => win = Some(win.map_or(tier, |best| best.min(tier))),
                Outcome::Default => has_default = true,
                Outcome::Loss { tier, is_decisive: is_complete } => {
                    loss = Some(loss.map_or(tier, |best| best.min(tier)));
                    is_decisive |= is_complete;
                }
                Outcome::Same | Outcome::NeitherNamed | Outcome::BothNamed { .. } => {}
            }
        }
        match (win, loss) {
            (None, Some(_)) if is_decisive => Self::Refuted,
            (None, Some(_)) => Self::Doubted,
            (Some(win), Some(loss)) if is_decisive && loss <= win || loss < win => Self::Doubted,
            (Some(tier), _) if tier <= Tier::LaterClause => Self::Named,
            (Some(_), _) => Self::Assumed,
            (None, None) if has_default => Self::Assumed,
            (None, None) => Self::Tied,
        }
    }

    /// Adds the objection, if any, to a cell that is labelled `own` and has a rival labelled `rival`.
    pub fn report(self, own: &str, rival: &str, claim: &Claim, index: &TableIndex, findings: &mut Findings) {
        match self {
            Self::Named => {}
            Self::Assumed => {
                if let Some(name) = claim.find_unknown_name(index) {
                    findings.defer(
                        ReasonCode::AmbiguousCell,
                        format!("the cell is for {own}, and the source has no \"{name}\""),
                    );
                }
            }
            Self::Tied => {
                findings.defer(
                    ReasonCode::AmbiguousCell,
                    format!("the sentence does not say that this is for {own} and not {rival}"),
                );
            }
            Self::Doubted => {
                findings.defer(
                    ReasonCode::AmbiguousCell,
                    format!("the cell is for {own}, but the sentence may mean {rival}"),
                );
            }
            Self::Refuted => {
                findings.contradict(
                    ReasonCode::WrongCell,
                    format!("the cell is for {own}, but the sentence says {rival}"),
                );
            }
        }
    }
}

impl Claim<'_> {
    /// Returns a capitalised word in the figure's clause that the table does not have.
    fn find_unknown_name(&self, index: &TableIndex) -> Option<&str> {
        let figure = self.get_figure();
        let names = self.list_tokens(self.clause.clone()).filter(|(position, token)| {
            let is_unknown =
                matches!(&token.term, Some(term @ Term::Word(_)) if !index.vocabulary.contains(term));
            is_unknown
                && token.cue.is_none()
                && *position > 0
                && !figure.contains(position)
                && !self.parse.is_compared[*position]
        });
        names
            .map(|(_, token)| &self.parse.text[token.span.clone()])
            .find(|word| word.starts_with(char::is_uppercase))
    }
}

/// Checks the cell at `position` against its row and column. `excused` cells are told from it by other means.
pub(super) fn check_address(
    claim: &Claim,
    index: &TableIndex,
    position: Position,
    excused: &[Position],
    findings: &mut Findings,
) {
    let own_value = index.get_value(position);
    let is_numeric = own_value.is_some();
    let excused: HashSet<_> = excused.iter().map(|cell| (cell.row, cell.column)).collect();
    let judge = |standing: Standing, rival: Position| match standing {
        Standing::Tied if excused.contains(&(rival.row, rival.column)) => Standing::Assumed,
        // Whichever of the two is meant, the figure is right.
        Standing::Tied if is_numeric && index.get_value(rival) == own_value => Standing::Assumed,
        Standing::Tied if is_numeric && index.get_value(rival).is_none() => Standing::Assumed,
        _ => standing,
    };

    let section = index
        .list_dimensions(position.column)
        .find(|dimension| index.table.columns[dimension.column].sql_name == "section");
    let mut others = index
        .list_dimensions(position.column)
        .filter(|dimension| section.is_none_or(|section| section.column != dimension.column));
    // A section and the label below it are one path, so that a parent row is not a rival of its own name.
    let path = section.map(|section| Dimension::join(section, others.next().unwrap_or(section)));
    let compare_dimension = |dimension: &Dimension| {
        let labels: Vec<_> = dimension.labels.iter().collect();
        claim.context.compare_all(&labels, dimension.get_label_index(position.row))
    };
    let others: Vec<_> = others.collect();
    let dimensions: Vec<_> =
        path.iter().chain(others).map(|dimension| (dimension, compare_dimension(dimension))).collect();
    let rows = (0..index.get_row_count()).filter(|&row| row != position.row).map(|row| {
        let outcomes =
            dimensions.iter().map(|(dimension, outcomes)| outcomes[dimension.get_label_index(row)]);
        let rival = Position { row, ..position };
        (judge(Standing::of(outcomes), rival), rival)
    });

    let columns: Vec<_> = [position.column]
        .into_iter()
        .chain(index.list_measures().filter(|&column| column != position.column))
        .collect();
    let headings: Vec<_> = columns.iter().map(|&column| &index.headings[column]).collect();
    let outcomes = claim.context.compare_all(&headings, 0);
    let columns = columns.iter().zip(outcomes).skip(1).map(|(&column, outcome)| {
        let rival = Position { column, ..position };
        let is_excluded = is_other_notation(claim, &index.headings[position.column], &index.headings[column]);
        let outcome = if is_excluded && !matches!(outcome, Outcome::Loss { is_decisive: true, .. }) {
            Outcome::Win(Tier::OwnClause)
        } else {
            outcome
        };
        (judge(Standing::of([outcome].into_iter()), rival), rival)
    });

    if let Some((standing, rival)) = rows.chain(columns).rev().max_by_key(|(standing, _)| *standing) {
        standing.report(
            &index.format_difference(position, rival),
            &index.format_difference(rival, position),
            claim,
            index,
            findings,
        );
    }
}

/// Whether `own` is in the figure's notation and `rival` is not: a count cannot be what a percentage is about.
fn is_other_notation(claim: &Claim, own: &Label, rival: &Label) -> bool {
    let has_word = |label: &Label, word: &str| label.terms.contains(&Term::from_word(word));
    let is_count = |label: &Label| {
        !has_word(label, "percent")
            && ["number", "000", "thousand", "million"].into_iter().any(|word| has_word(label, word))
    };
    match claim.number.notation {
        Some(_) => has_word(own, "percent") && is_count(rival),
        None => !has_word(own, "percent") && has_word(rival, "percent"),
    }
}

impl<'a> Check<'a> {
    /// Returns the other fetched tables that have a column of the same name, such as another year's sheet.
    pub(in crate::evidence) fn list_siblings(&self, index: &TableIndex, column: usize) -> Vec<&'a str> {
        let fetched = self
            .transcript
            .sources()
            .rev()
            .filter(|source| source.query.is_none() && index.source.query.is_none());
        let siblings = fetched.flat_map(|source| &source.tables).filter(|table| {
            let has_column = table.column(&index.table.columns[column].sql_name).is_some();
            has_column && table.name != index.table.name && table.row_count <= MAX_SIBLING_ROW_COUNT
        });
        siblings.take(MAX_SIBLING_COUNT).map(|table| table.name.as_str()).collect()
    }

    /// Checks the cell against the cells with the same labels in other tables.
    pub(super) fn check_siblings(
        &mut self,
        claim: &Claim,
        index: &TableIndex,
        position: Position,
        findings: &mut Findings,
    ) -> Result<()> {
        let describe = |index: &TableIndex| {
            let title = index.table.caption.as_deref().unwrap_or(index.source.title());
            Label {
                text: format!("{title:.80} ({:.40})", index.table.title),
                terms: index.title_terms.clone(),
                period: None,
            }
        };
        for name in self.list_siblings(index, position.column) {
            let sibling = self.load_index(name)?;
            let Some(column) = sibling.table.column(&index.table.columns[position.column].sql_name) else {
                continue;
            };
            let has_same_labels = |&row: &usize| {
                let labels = sibling.list_labels(Position { row, column }).map(|label| &label.terms);
                labels.eq(index.list_labels(position).map(|label| &label.terms))
            };
            let twin = (0..sibling.get_row_count())
                .find(has_same_labels)
                .and_then(|row| sibling.get_value(Position { row, column }));
            if twin.is_some() && twin != index.get_value(position) && sibling.title_terms != index.title_terms
            {
                let (own, rival) = (describe(index), describe(&sibling));
                let standing = Standing::of([claim.context.compare_labels(&own, &rival)].into_iter());
                standing.min(Standing::Doubted).report(&own.text, &rival.text, claim, index, findings);
            }
        }
        Ok(())
    }
}
