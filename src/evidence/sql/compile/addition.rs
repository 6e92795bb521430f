//! What a sum or difference of two operands means.

use super::arithmetic::reject_typed_operands;
use super::{Compiler, Quotient, Value};
use crate::evidence::sql::units::{are_incompatible, is_close, rescale_unit};
use crate::record::{Defect, DefectKind, Notation, Operation};

impl Compiler<'_> {
    /// Describes `value`, which is `left + right` or `left - right`.
    pub(super) fn describe_sum(
        &self,
        mut value: Value,
        left: &Value,
        right: &Value,
        is_subtraction: bool,
    ) -> Value {
        match (&left.constant, &right.constant) {
            (None, Some(_)) => return self.describe_offset(value, left, right, is_subtraction),
            (Some(_), None) => {
                value = self.describe_offset(value, right, left, is_subtraction);
                if is_subtraction {
                    value.meaning.operation = Operation::Other;
                }
                return value;
            }
            _ => {}
        }
        let (first, second) = (&left.meaning, &right.meaning);
        let units = [first, second].map(|term| rescale_unit(term.unit.as_deref()?, term.factor));
        let meaning = &mut value.meaning;
        meaning.operation = if is_subtraction { Operation::Difference } else { Operation::Addition };
        meaning.quotient = first.quotient.max(second.quotient);
        if is_close(first.factor, second.factor) {
            (meaning.factor, meaning.unit) =
                (first.factor, first.unit.clone().filter(|_| first.unit == second.unit));
        } else if units[0].is_some() && units[0] == units[1] {
            meaning.unit.clone_from(&units[0]);
        } else {
            (meaning.operation, meaning.quotient) = (Operation::Other, Quotient::Mixed);
        }
        if is_subtraction {
            value.subtrahend = Some(right.sql.clone());
        } else {
            meaning.term_count = first.term_count + second.term_count;
        }
        if let [Some(first), Some(second)] = &units
            && are_incompatible(first, second)
        {
            let message = format!(
                "the query combines values in {first} with values in {second}; convert them to one unit first"
            );
            value.provenance.defect.get_or_insert(Defect { kind: DefectKind::MixedUnits, message });
        }
        if let Some(total) =
            self.find_total(left, right).or(self.find_total(right, left)).filter(|_| !is_subtraction)
        {
            let message = format!(
                "the query adds {total}, which is a total of other columns, to its parts; use the total or the parts"
            );
            value.provenance.defect.get_or_insert(Defect { kind: DefectKind::TotalWithParts, message });
        }
        value
    }

    /// Returns the name of a total column in `term`, if `other` has a column of that table that is no total.
    fn find_total<'v>(&self, term: &'v Value, other: &Value) -> Option<&'v str> {
        let is_additive = |value: &Value| {
            matches!(value.meaning.operation, Operation::Copy | Operation::Sum | Operation::Addition)
        };
        let is_total = |input| self.catalog.find_column(input).is_some_and(|(_, column)| column.is_total);
        let total = term.provenance.inputs.iter().find(|input| is_total(input))?;
        let has_part =
            other.provenance.inputs.iter().any(|input| input.table == total.table && !is_total(input));
        (has_part && is_additive(term) && is_additive(other)).then_some(&total.column)
    }

    /// Describes the sum or difference of `operand` and the constant `offset`.
    fn describe_offset(&self, value: Value, operand: &Value, offset: &Value, is_subtraction: bool) -> Value {
        let (number, own) = (offset.get_number(), &operand.meaning);
        let mut value = value.inherit_meaning(operand);
        if number == Some(0.0) {
            return value;
        }
        let is_ratio = own.quotient != Quotient::None;
        let is_whole = is_ratio && number.is_some_and(|number| is_close(number, own.factor));
        let is_percentage =
            own.unit.as_deref().and_then(Notation::stated_in) == Some(Notation::Percent)
                || operand.provenance.inputs.iter().any(|input| {
                    input.column.split('_').any(|word| matches!(word, "pct" | "percent" | "index"))
                });
        let is_percent_whole =
            is_percentage && number.is_some_and(|number| is_close(number, 100.0 * own.factor));
        let is_inclusive_span =
            number == Some(1.0) && own.operation == Operation::Difference && self.has_only_labels(operand);
        value.meaning.operation = match own.operation {
            _ if is_whole && is_subtraction && own.is_growth_factor => Operation::GrowthRate,
            Operation::Ratio if is_whole && is_subtraction => Operation::RelativeChange,
            _ => Operation::Other,
        };
        value.meaning.is_growth_factor = false;
        match is_whole || is_percent_whole || is_inclusive_span {
            true => value,
            false => reject_typed_operands(
                value,
                &[offset],
                if is_subtraction { "subtracts with" } else { "adds" },
            ),
        }
    }
}
