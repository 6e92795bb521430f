//! Computes a stated difference, change, ratio or share from two cited cells.

use super::cells::{Cited, rounds_to};
use super::claim::{Claim, Usage};
use super::findings::Findings;
use super::wording::{check_bound, format_number};
use crate::evidence::language::{Direction, Term};
use crate::record::{Derivation, ReasonCode, Relation};

pub(super) struct Derived<'a> {
    pub cell: &'a Cited,
    pub base: &'a Cited,
    /// The results that round to the figure, if this one does.
    pub range: Option<[f64; 2]>,
    pub findings: Findings,
}

/// Returns the operation that the wording asks for, and what multiplies its result into the figure's unit.
fn choose_operation(claim: &Claim, cell: &Cited) -> Option<(Derivation, f64)> {
    let is_change = matches!(claim.usage, Usage::Amount(_))
        || claim.number.is_negative.is_some()
        || ["change", "gap"].into_iter().any(|word| claim.context.is_named(&Term::from_word(word)))
        || claim.find_sign().is_some() && claim.usage == Usage::Level;
    match claim.number.notation {
        _ if claim.number.is_multiple => Some((Derivation::Ratio, 1.0)),
        Some(notation) if claim.is_in_points() => Some((
            Derivation::Difference,
            cell.get_percent_factor().unwrap_or(1.0) * notation.in_whole() / 100.0,
        )),
        Some(notation) if is_change => Some((Derivation::RelativeChange, notation.in_whole())),
        Some(notation) => {
            let is_share = claim.parse.tokens.get(claim.get_figure().end).is_some_and(|token| {
                matches!(token.word.as_str(), "of" | "der" | "des" | "du" | "de" | "as")
            });
            is_share.then_some((Derivation::Ratio, notation.in_whole()))
        }
        None => is_change.then_some((Derivation::Difference, cell.get_quantity()?.1.unwrap_or(1.0))),
    }
}

/// Computes the figure from `cell` and `base`. Returns `None` if its wording names no arithmetic on them.
pub(super) fn derive_figure<'a>(claim: &Claim, cell: &'a Cited, base: &'a Cited) -> Option<Derived<'a>> {
    let ((value, scale), (base_value, base_scale)) = (cell.get_quantity()?, base.get_quantity()?);
    let (operation, factor) =
        choose_operation(claim, cell).filter(|_| scale == base_scale && cell.cell.unit == base.cell.unit)?;
    let result = Some(operation.compute(value, base_value)).filter(|result| result.is_finite())?;
    // Where the source only mentions a scale, the difference is in whichever scale the cells are given in.
    let open_scales =
        claim.number.scales.iter().filter(|_| scale.is_none() && operation == Derivation::Difference);
    let factors = claim.number.scales.iter().map(|own| factor / own).chain(open_scales.map(|_| 1.0));
    let agreement =
        factors.into_iter().find_map(|factor| Some((rounds_to(result, factor, claim.number)?, factor)));

    let mut findings = Findings::default();
    let shown =
        format_number(result.abs() * agreement.map_or(factor / claim.number.scales[0], |(_, factor)| factor));
    let unit = if claim.number.notation.is_some() && operation != Derivation::Difference { "%" } else { "" };
    let actual = match (operation, Direction::of_sign(result)) {
        (Derivation::Ratio, _) => format!("the cited cells give a ratio of {shown}{unit}"),
        (_, Some(direction)) => {
            format!("the cited cells show a {} of {shown}{unit}", direction.select("rise", "fall"))
        }
        (_, None) => "the cited cells are equal".to_owned(),
    };
    let stated =
        claim.find_sign().filter(|_| operation != Derivation::Ratio && claim.number.is_negative.is_none());
    match agreement {
        None => findings.contradict(ReasonCode::WrongValue, actual),
        Some(_) if stated.is_some() && stated != Direction::of_sign(result) => {
            findings.contradict(ReasonCode::WrongDirection, actual)
        }
        Some(_) if claim.is_negated() => findings.contradict(ReasonCode::Negated, actual),
        Some((_, factor)) => check_bound(claim, result * factor, claim.number.value, &mut findings),
    }
    findings.relations.push(Relation::Derived {
        operation,
        cell: cell.cell.clone(),
        base: base.cell.clone(),
    });
    Some(Derived { cell, base, range: agreement.map(|(range, _)| range), findings })
}
