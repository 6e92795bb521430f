//! Which citation in a sentence belongs to which number.

use super::target::Target;
use crate::evidence::reading::{Role, Written};

/// More numbers than this before one citation are not matched against it, which keeps the work linear.
const LARGEST_CLAUSE: usize = 64;

/// For each number, the citation of a cell that is meant for it, whether or not they agree.
pub(super) fn pair<'a>(text: &str, numbers: &[Written], targets: &'a [Target]) -> Vec<Option<&'a Target>> {
    let mut paired = vec![None; numbers.len()];
    let is_adjacent = |a: &Target, b: &Target| {
        a.span == b.span || text[a.span.end..b.span.start].trim_matches([' ', ',', ';']).is_empty()
    };
    let (mut start, mut spare) = (0, Vec::new());
    for group in targets.chunk_by(is_adjacent) {
        let end = numbers.partition_point(|number| number.span.start < group[0].span.start);
        let clause = start.max(end.saturating_sub(LARGEST_CLAUSE))..end;
        let group: Vec<_> =
            group.iter().filter(|target| target.names_a_cell()).take(LARGEST_CLAUSE).collect();
        spare.extend(pair_clause(text, &numbers[clause.clone()], group, &mut paired[clause]));
        start = end;
    }
    // A citation that came before its figure, or earlier in the sentence.
    for (number, slot) in
        numbers.iter().zip(&mut paired).filter(|(number, slot)| number.role == Role::Figure && slot.is_none())
    {
        *slot = spare.iter().copied().take(LARGEST_CLAUSE).find(|target| agrees(number, target));
    }
    paired
}

/// Pairs the numbers before a run of citations, and gives the citations that are left.
fn pair_clause<'a>(
    text: &str,
    numbers: &[Written],
    group: Vec<&'a Target>,
    paired: &mut [Option<&'a Target>],
) -> Vec<&'a Target> {
    let with_role = |wanted: fn(Role) -> bool| {
        (0..numbers.len()).filter(|&place| wanted(numbers[place].role)).collect::<Vec<_>>()
    };
    let (figures, labels) = (with_role(|role| role == Role::Figure), with_role(|role| role == Role::Label));
    let is_prose = |target: &Target| target.cell.as_ref().is_some_and(|cell| cell.is_prose);
    let is_label = |target: &Target| target.cell.as_ref().is_some_and(|cell| cell.is_label);

    // A year cited for itself is still a label.
    let mut free = group.clone();
    free.retain(|target| !(is_label(target) && labels.iter().any(|&place| agrees(&numbers[place], target))));
    let in_order = free.clone();
    // Each citation serves one number, the nearest first.
    for &place in figures.iter().rev().chain(labels.iter().rev()) {
        let fits = |target: &&Target| {
            agrees(&numbers[place], target) && (numbers[place].role == Role::Figure || !is_prose(target))
        };
        paired[place] = free.iter().rposition(fits).map(|found| free.remove(found));
    }
    let lacking = |paired: &[Option<&Target>]| {
        figures.iter().copied().filter(|&place| paired[place].is_none()).collect::<Vec<_>>()
    };
    // With one citation to a figure, their order says which is meant even where another would fit.
    let labels_took_none = labels.iter().all(|&place| paired[place].is_none());
    if !lacking(paired).is_empty()
        && figures.len() == in_order.len()
        && labels_took_none
        && !group.iter().any(|it| is_prose(it))
    {
        figures.iter().zip(in_order).for_each(|(&place, target)| paired[place] = Some(target));
        return Vec::new();
    }
    for place in lacking(paired).into_iter().rev() {
        // A passage has many figures, and a cell may be restated, as in "43,249 (about 43,000)".
        let shared = group.iter().copied().find(|target| agrees(&numbers[place], target));
        paired[place] =
            shared.or_else(|| free.pop()).or_else(|| group.iter().copied().find(|target| is_prose(target)));
    }
    // What stands straight before a citation of a value that nothing else took is meant as that value.
    if let (Some(last), Some(target)) =
        (numbers.last().filter(|_| paired.iter().all(Option::is_none)), free.first())
    {
        let is_next_to_it = text
            .get(last.span.end..target.span.start)
            .is_some_and(|gap| gap.trim_matches([' ', '*']).is_empty());
        let is_claimed = match last.role {
            Role::InWords { .. } => true,
            _ => is_next_to_it && target.label_numbers.iter().all(|it| it.text != text[last.span.clone()]),
        };
        if is_claimed && !is_prose(target) {
            paired[numbers.len() - 1] = Some(free.remove(0));
        }
    }
    free
}

fn agrees(number: &Written, target: &Target) -> bool {
    target.cell.as_ref().is_some_and(|cell| cell.agreement(number).is_some())
}
