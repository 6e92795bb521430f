//! Computes "the highest" and "ranked fourth" from the table.

use super::cells::{Cited, Position};
use super::claim::Claim;
use super::findings::{Findings, Severity};
use super::index::TableIndex;
use super::peers::Axis;
use super::scope::Scope;
use super::wording::{Nature, format_number};
use crate::evidence::language::{Cue, Direction, split_ordinal_prefix};
use crate::record::{ReasonCode, Relation};

pub(super) struct Rank<'a> {
    pub word: &'a str,
    /// From 1.
    pub position: u32,
    pub direction: Direction,
    is_over_time: bool,
    /// Whether the sentence narrows the peers, or the claim, in words that the rules cannot apply.
    is_qualified: bool,
}

impl<'a> Claim<'a> {
    /// Returns the rank that the figure's segment claims, ignoring words that are part of the cell's labels.
    pub fn find_rank(&self, scope: &Scope, nature: Nature, value: f64) -> Option<Rank<'a>> {
        let tokens = &self.parse.tokens;
        let get_ordinal = |index: usize| match tokens.get(index)?.cue? {
            Cue::Ordinal(position) => Some(u32::from(position)),
            _ => None,
        };
        let has_word = |words: &[&str]| {
            self.list_tokens(self.segment.clone()).any(|(_, token)| words.contains(&token.word.as_str()))
        };
        let (index, position, direction) =
            self.list_tokens(self.segment.clone()).find_map(|(index, token)| {
                let prefix = split_ordinal_prefix(&token.word).map(|(position, _)| position);
                let before = prefix.or_else(|| get_ordinal(index.checked_sub(1)?));
                let is_compared = self.parse.is_compared[index] && !self.clause.contains(&index);
                match token.cue.filter(|_| {
                    !is_compared && !token.term.as_ref().is_some_and(|term| scope.labels.contains(term))
                })? {
                    Cue::Superlative(direction) | Cue::Peak(direction) => {
                        Some((index, before.unwrap_or(1), direction))
                    }
                    Cue::Rank => {
                        let position = (index + 1..index + 3).find_map(get_ordinal).or(before);
                        let is_last = tokens.get(index + 1).is_some_and(|next| next.word == "last");
                        let is_from_bottom = is_last || has_word(&["lowest", "smallest", "bottom"]);
                        let numeral = || {
                            tokens
                                .get(index + 1)?
                                .word
                                .parse()
                                .ok()
                                .filter(|number| (1..1000).contains(number))
                        };
                        Some((
                            index,
                            position.or_else(numeral).or(is_last.then_some(1))?,
                            if is_from_bottom { Direction::Down } else { Direction::Up },
                        ))
                    }
                    _ => None,
                }
            })?;
        let movement = self.parse.find_movement(index..tokens.len().min(index + 4));
        // The largest fall is the lowest change.
        let is_fall = value < 0.0 && movement.is_some_and(|(_, direction)| direction == Direction::Down);
        Some(Rank {
            word: &self.parse.text[tokens[index].span.clone()],
            position,
            direction: if is_fall { direction.reverse() } else { direction },
            is_over_time: matches!(tokens[index].cue, Some(Cue::Peak(_)))
                || has_word(&["since", "seit", "depuis", "ever", "record", "series", "period", "decade"]),
            is_qualified: has_word(&[
                "among",
                "amongst",
                "one",
                "next",
                "after",
                "except",
                "excluding",
                "parmi",
                "eine",
                "einer",
            ]) || movement.is_some() && !nature.is_change(),
        })
    }
}

/// Returns the peers that the verified rank tells the cell from.
pub(super) fn check_rank(
    claim: &Claim,
    rank: &Rank,
    index: &TableIndex,
    cited: &Cited,
    findings: &mut Findings,
) -> Vec<Position> {
    let position = cited.position;
    let Some(value) = index.get_value(position) else {
        findings.defer_relation(rank.word);
        return Vec::new();
    };
    let since = claim.context.find_compared_year();
    let is_beyond = |cell: &Position| {
        index.get_value(*cell).and_then(|other| Direction::of_sign(other - value)) == Some(rank.direction)
    };
    let list_beyond = |axis: &Axis| -> Vec<Position> {
        let is_recent = |cell: Position| {
            !axis.is_time
                || since.is_none_or(|year| index.get_period(cell).is_some_and(|period| period.0 > year))
        };
        axis.cells
            .iter()
            .copied()
            .filter(|&cell| is_beyond(&cell) && is_recent(cell) && !index.is_aggregate(cell, position))
            .collect()
    };
    let holds = |axis: &Axis| list_beyond(axis).len() + 1 == rank.position as usize;

    let is_pivoted = !index.table.columns[position.column].header_path.is_empty();
    let is_plausible =
        |axis: &Axis| holds(axis) && (axis.is_homogeneous || is_pivoted || axis.cells.len() > 2);

    let axes = index.list_axes(position, &claim.context);
    let select = |is_time: bool| -> Vec<_> {
        axes.iter().filter(|axis| axis.is_homogeneous && axis.is_time == is_time).collect()
    };
    let mut meant = select(rank.is_over_time);
    if meant.is_empty() && !rank.is_over_time {
        meant = select(true);
    }
    if let Some(reason) = find_truncation(index, position, rank) {
        findings.add(Severity::Unverifiable, ReasonCode::UnverifiedWording, reason);
    }
    match meant.iter().find(|axis| !holds(axis)) {
        None if meant.is_empty() && is_sorted_by(index, position, rank) => {}
        None if meant.is_empty() => findings.defer_relation(rank.word),
        None => {
            let plain = meant.iter().filter(|axis| {
                axis.cells.iter().filter(|cell| is_beyond(cell) && !index.total_rows[cell.row]).count() + 1
                    == rank.position as usize
            });
            findings.relations.extend(plain.map(|axis| Relation::Rank {
                cell: cited.cell.clone(),
                position: rank.position,
                is_from_top: rank.direction == Direction::Up,
                peers: axis.peers.clone(),
            }));
            return meant.iter().flat_map(|axis| axis.cells.iter().copied()).collect();
        }
        Some(_)
            if rank.is_qualified
                || axes.iter().any(|axis| is_plausible(axis) && axis.is_time == rank.is_over_time) =>
        {
            findings.defer_relation(rank.word)
        }
        Some(_)
            if !rank.is_over_time
                && axes.iter().any(is_plausible)
                && claim.context.list_years().is_empty() =>
        {
            findings.defer_relation(rank.word)
        }
        Some(axis) => {
            let beyond = list_beyond(axis);
            let (extreme, comparative) = rank.direction.select(("highest", "higher"), ("lowest", "lower"));
            let reason = match beyond.first().filter(|_| rank.position == 1) {
                Some(&cell) => {
                    let value = format_number(index.get_value(cell).unwrap_or_default());
                    format!(
                        "the table has a {comparative} value for {}: {value}",
                        index.format_difference(cell, position)
                    )
                }
                None => format!("the table ranks it {} from the {extreme}", beyond.len() + 1),
            };
            findings.contradict(ReasonCode::WrongRank, reason);
        }
    }
    Vec::new()
}

/// Whether the cell is in a query's result that is sorted so that its row number is its rank.
fn is_sorted_by(index: &TableIndex, position: Position, rank: &Rank) -> bool {
    let order = index.source.get_analysis(position.column).and_then(|analysis| analysis.order.as_ref());
    order.is_some_and(|order| {
        order.column == index.table.columns[position.column].sql_name
            && order.is_descending == (rank.direction == Direction::Up)
            && position.row + 1 == rank.position as usize
    })
}

/// Returns why the table may lack the rows that would outrank the cell.
fn find_truncation(index: &TableIndex, position: Position, rank: &Rank) -> Option<String> {
    let analysis = index.source.get_analysis(position.column);
    let is_truncated =
        index.table.incomplete.is_some() || analysis.is_some_and(|analysis| analysis.is_limited);
    (is_truncated && !is_sorted_by(index, position, rank))
        .then(|| format!("\"{}\" cannot be checked, because the table has only some of the rows", rank.word))
}
