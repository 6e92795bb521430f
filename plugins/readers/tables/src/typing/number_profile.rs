use super::profile::Example;
use crate::value::{Amount, CURRENCY_SIGNS, Decimal, WrittenNumber, is_annotation};

/// How the cells read with one decimal mark.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    #[default]
    Integers,
    Reals,
    Impossible,
}

/// The numbers of a column.
#[derive(Clone, Default)]
pub struct NumberProfile {
    pub count: usize,
    with_point: Reading,
    with_comma: Reading,
    /// The first number after which neither decimal mark fits all cells.
    pub first_conflict: Option<Example>,
    /// The first number whose value depends on the decimal mark.
    pub first_ambiguous: Option<Example>,
    /// The first unit, and whether there is another.
    pub unit: Option<String>,
    has_other_units: bool,
    has_bare_numbers: bool,
    /// The first power of ten of a suffix such as `M`, and whether there is another.
    pub scale: Option<u8>,
    pub has_other_scales: bool,
    has_ambiguous_scales: bool,
    has_certain_scales: bool,
    /// Such as `465p`, which beside pounds is in pence.
    has_pence: bool,
    pub has_status_marks: bool,
    /// Such as `45 (12%)`.
    pub has_annotations: bool,
    pub bracketed_count: usize,
    pub first_bracketed: Option<Example>,
    pub has_currency: bool,
    pub has_plain_integers: bool,
    has_ungrouped_thousands: bool,
    /// Such as `1.200`.
    has_padded_groups: bool,
    /// Such as `250.10`, and `250.1`.
    has_padded_fractions: bool,
    has_one_digit_fractions: bool,
}

impl NumberProfile {
    pub fn observe_stored(&mut self, amount: Amount, unit: Option<&str>) {
        if matches!(amount, Amount::Real(_)) {
            self.with_point = self.with_point.max(Reading::Reals);
            self.with_comma = self.with_comma.max(Reading::Reals);
        }
        self.observe_unit(amount, unit, 0);
    }

    /// Returns whether the digits of `number` are valid with either decimal mark.
    #[inline]
    pub fn observe_written(&mut self, number: WrittenNumber, text: &str, row_number: u32) -> bool {
        let point = number.to_amount(Decimal::Point);
        // Bare digits read the same with both marks, and a mark that is ruled out need not be tried again.
        let comma = match point {
            Some(Amount::Integer(_)) if number.digits.len() < 5 => point,
            Some(_) if self.with_comma == Reading::Impossible => None,
            _ => number.to_amount(Decimal::Comma),
        };
        let Some(amount) = point.or(comma) else { return false };
        self.with_point = self.with_point.max(classify(point));
        self.with_comma = self.with_comma.max(classify(comma));
        if self.with_point == Reading::Impossible
            && self.with_comma == Reading::Impossible
            && self.first_conflict.is_none()
        {
            Example::record(&mut self.first_conflict, row_number, text);
        }
        match (point, comma) {
            (Some(Amount::Integer(integer)), Some(Amount::Integer(_))) => {
                self.has_plain_integers |= integer != 0;
                self.has_ungrouped_thousands |= integer.unsigned_abs() >= 1000;
            }
            (Some(_), Some(_)) if point != comma => {
                Example::record(&mut self.first_ambiguous, row_number, text);
                self.has_padded_groups |= number.digits.ends_with('0');
            }
            _ => {
                self.has_padded_fractions |= matches!(number.digits.as_bytes(), [.., b'.', _, b'0']);
                self.has_one_digit_fractions |= matches!(number.digits.as_bytes(), [.., b'.', _]);
            }
        }
        if number.has_brackets {
            self.bracketed_count += 1;
            Example::record(&mut self.first_bracketed, row_number, text);
        }
        if !number.mark.is_empty() {
            self.has_status_marks = true;
            self.has_pence |= number.mark == "p" && number.unit.is_none();
            self.has_annotations |= is_annotation(number.mark);
        }
        if number.scale > 0 {
            self.has_ambiguous_scales |= number.is_scale_ambiguous;
            self.has_certain_scales |= !number.is_scale_ambiguous;
        }
        self.has_currency |= number.has_currency();
        self.observe_unit(amount, number.unit, number.scale);
        true
    }

    #[inline]
    fn observe_unit(&mut self, amount: Amount, unit: Option<&str>, scale: u8) {
        self.count += 1;
        let is_zero = matches!(amount, Amount::Integer(0) | Amount::Real(0.0));
        match unit {
            Some(unit) => self.has_other_units |= self.unit.get_or_insert_with(|| unit.to_owned()) != unit,
            None => self.has_bare_numbers |= !is_zero,
        }
        if !is_zero {
            self.has_other_scales |= *self.scale.get_or_insert(scale) != scale;
        }
    }

    /// Accounts put the currency sign only on the first row and on totals. Any other unit applies to its cell alone.
    pub fn has_mixed_units(&self) -> bool {
        self.has_other_units
            || self.has_pence && self.unit.as_deref() == Some("£")
            || self.has_bare_numbers
                && self.unit.as_deref().is_some_and(|unit| !CURRENCY_SIGNS.contains(&unit))
    }

    /// Returns whether the suffixes that look like scales could all be parts of codes.
    pub fn may_be_suffixed_codes(&self) -> bool {
        self.has_ambiguous_scales && !self.has_certain_scales
    }

    pub fn get_reading(&self, decimal: Decimal) -> Reading {
        if decimal == Decimal::Point { self.with_point } else { self.with_comma }
    }

    /// Returns the decimal mark, if the cells leave only one.
    pub fn find_decimal(&self) -> Option<Decimal> {
        match (self.with_point, self.with_comma) {
            (Reading::Impossible, Reading::Impossible) => None,
            (_, Reading::Impossible) => Some(Decimal::Point),
            (Reading::Impossible, _) => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// Whatever pads 1.2 to `1.200` would write 7 as `7.000`, so beside `7` it is likely 1200.
    pub fn looks_grouped(&self) -> bool {
        self.has_plain_integers && self.has_padded_groups
    }

    /// Returns whether the column has cells like `1,200` and `7`, and none like `1200` or `1,2`.
    pub fn groups_with_commas(&self) -> bool {
        let has_commas = self.first_ambiguous.as_ref().is_some_and(|example| example.text.contains(','));
        has_commas && self.looks_grouped() && !self.has_ungrouped_thousands
    }

    /// Returns whether the column has cells like `1.1` and `1.10`, which differ only as codes.
    pub fn has_significant_zeros(&self) -> bool {
        self.has_padded_fractions && self.has_one_digit_fractions
    }
}

#[inline]
fn classify(amount: Option<Amount>) -> Reading {
    match amount {
        Some(Amount::Integer(_)) => Reading::Integers,
        Some(Amount::Real(_)) => Reading::Reals,
        None => Reading::Impossible,
    }
}
