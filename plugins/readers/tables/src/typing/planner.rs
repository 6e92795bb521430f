//! Chooses the conversion of each column from its profile, and says what it assumed.

use alala_sdk::prelude::*;

use super::brackets::{describes_bracketed_statistic, names_bracketed_statistic};
use super::conversion::{Conversion, NumberConversion};
use super::number_profile::{NumberProfile, Reading};
use super::profile::{Example, Profile};
use crate::output::Remarks;
use crate::structure::SourceColumn;
use crate::value::{DateOrder, Decimal, WrittenDate, contains_word, get_scale_name, is_code_name};

const DURATION_WORDS: &str = "duration elapsed runtime lap split pace length spent taken wait finish chip";
/// A column of figures can have one other cell, such as `see note`, for this many numbers.
const NUMBERS_PER_TEXT_CELL: usize = 2;

/// The evidence for the decimal mark of a column whose cells, such as `1,234`, fit both.
#[derive(Clone, Copy, Default)]
pub struct DecimalContext {
    /// The caller's choice.
    pub given: Option<Decimal>,
    pub language: Option<Decimal>,
    /// The delimiter, if the source is delimited text.
    pub delimiter: Option<u8>,
    pub has_english_header: bool,
    /// Whether the caller cannot read the source again with a decimal mark.
    pub is_final: bool,
}

pub struct Planner<'p> {
    context: DecimalContext,
    /// The mark on which the columns that show one agree.
    table_decimal: Option<Decimal>,
    groups_with_commas: bool,
    has_assumed_decimal: bool,
    /// The columns planned so far, without skipped ones.
    column_count: usize,
    /// The table's caption and footnotes.
    notes: &'p [String],
    remarks: &'p mut Remarks,
}

impl<'p> Planner<'p> {
    pub fn new(
        profiles: &[Profile],
        context: DecimalContext,
        notes: &'p [String],
        remarks: &'p mut Remarks,
    ) -> Self {
        let numeric = || {
            profiles
                .iter()
                .filter(|profile| profile.first_code.is_none() && profile.text_count <= profile.numbers.count)
        };
        let mut decimals = numeric().filter_map(|profile| profile.numbers.find_decimal()).peekable();
        let groups_with_commas =
            decimals.peek().is_none() && numeric().any(|profile| profile.numbers.groups_with_commas());
        let table_decimal = decimals.next().filter(|&first| decimals.all(|decimal| decimal == first));
        Self {
            context,
            table_decimal,
            groups_with_commas,
            has_assumed_decimal: false,
            column_count: 0,
            notes,
            remarks,
        }
    }

    /// Returns how to read the column, and the column that its values go in.
    ///
    /// `is_label` says that it is among the leading columns that name the rows. Fails if delimited text has an
    /// ambiguous decimal mark.
    pub fn plan(
        &mut self,
        source: &SourceColumn,
        profile: &Profile,
        is_label: bool,
    ) -> Result<(Conversion, Column)> {
        if source.path.is_empty() && profile.cell_count == 0 {
            return Ok((Conversion::Skip, Column::text("")));
        }
        self.column_count += 1;
        let name =
            if source.path.is_empty() { format!("column_{}", self.column_count) } else { source.get_name() };
        let text = (Conversion::Text(self.context.delimiter.is_some()), Column::text(&name));
        let Profile { numbers, dates, duration_count, text_count, .. } = profile;
        let value_count = numbers.count + dates.count + duration_count;
        self.warn_of_formulas(&name, profile);
        if profile.cell_count == 0 {
            return Ok(text);
        }
        let is_all_missing = value_count + text_count == 0 && !is_label && !profile.has_letter_marks;
        if numbers.count > 0 && is_numeric(&name, profile, is_label, source.span.start == 0) || is_all_missing
        {
            return Ok(self.plan_numbers(&name, source, profile)?.unwrap_or(text));
        }
        if dates.count > 0
            && dates.count == value_count
            && *text_count == profile.total_label_count
            && profile.flag_count == 0
        {
            return Ok(self.plan_dates(&name, profile).unwrap_or(text));
        }
        let is_duration = profile.has_certain_duration || contains_word(&name, DURATION_WORDS);
        if *duration_count > 0 && *duration_count == value_count + text_count && is_duration {
            self.remarks.note(format!("The durations in column {name:?} are in seconds."));
            return Ok((Conversion::Seconds, Column::number(name).unit("seconds")));
        }
        self.explain_text(&name, profile, is_label);
        Ok(text)
    }

    fn describe(&self, Example { row_number, text }: &Example) -> String {
        format!("{text:?} on {}", self.remarks.describe_row(*row_number))
    }

    fn warn_of_formulas(&mut self, name: &str, profile: &Profile) {
        if let Some(example) = &profile.first_uncalculated {
            self.remarks.warn(format!(
                "Column {name:?} has formulas that were never calculated, from {}, so their values are missing; \
                 ask the user to open the workbook and save it.",
                self.remarks.describe_row(example.row_number)
            ));
        }
        if let Some(example) = profile.first_error.as_ref().filter(|_| profile.text_count == 0) {
            self.remarks
                .note(format!("Errors in column {name:?}, such as {}, are missing.", self.describe(example)));
        }
    }

    fn explain_text(&mut self, name: &str, profile: &Profile, is_label: bool) {
        let Profile { numbers, dates, .. } = profile;
        let date_count = dates.count + profile.broken_date_count;
        let has_written_dates = dates.first_written.is_some() || profile.broken_date_count > 0;
        if let Some(example) =
            profile.first_text.as_ref().filter(|_| has_written_dates && date_count * 2 >= profile.cell_count)
        {
            let has_short_year = example
                .text
                .rsplit(['/', '-'])
                .next()
                .is_some_and(|year| matches!(year.parse(), Ok(30..=68)));
            let cause = if has_short_year {
                "has a two-digit year that could be in either century"
            } else {
                "does not fit"
            };
            let example = self.describe(example);
            self.remarks.warn(format!(
                "Column {name:?} is text, so its dates do not sort or compare as dates: {example} {cause}."
            ));
        } else if let Some(example) =
            numbers.first_conflict.as_ref().or(profile.first_code.as_ref()).or(profile.first_text.as_ref())
            && numbers.count * 2 >= profile.cell_count
            && !is_label
            && !is_code_name(name)
        {
            self.remarks.warn(format!(
                "Column {name:?} is text, since {} is unlike the numbers in it.",
                self.describe(example)
            ));
        }
    }

    fn plan_dates(&mut self, name: &str, Profile { dates, .. }: &Profile) -> Option<(Conversion, Column)> {
        if dates.are_fiscal_years() {
            return None;
        }
        if let Some(example) = dates.find_month_or_day() {
            let cell = self.describe(example);
            self.remarks.warn(format!(
                "Column {name:?} is text, since {cell} could be a month or a day; ask the user which."
            ));
            return None;
        }
        let Some(example) = dates.first_ambiguous.as_ref().or(dates.first_written.as_ref()) else {
            return Some((Conversion::Date(DateOrder::DayFirst), Column::date(name)));
        };
        let cell = self.describe(example);
        let Some((order, date)) =
            dates.find_order().and_then(|order| Some((order, WrittenDate::parse(&example.text, order)?)))
        else {
            self.remarks.warn(format!("Column {name:?} is text, since {cell} could have the day or the month first; ask the user which."));
            return None;
        };
        self.remarks.note(format!("Dates in column {name:?} were put in ISO order: {cell} is {date}."));
        Some((Conversion::Date(order), Column::date(name)))
    }

    /// Returns `None` if the column stays text.
    fn plan_numbers(
        &mut self,
        name: &str,
        source: &SourceColumn,
        profile: &Profile,
    ) -> Result<Option<(Conversion, Column)>> {
        let numbers = &profile.numbers;
        let decimal = match (
            numbers.find_decimal().or(self.context.given).or(self.table_decimal),
            &numbers.first_ambiguous,
        ) {
            (Some(decimal), _) => decimal,
            (None, None) => Decimal::Point,
            (None, Some(example)) => match self.assume_decimal(name, example, numbers) {
                Ok(decimal) => decimal,
                Err(error) if self.context.delimiter.is_some() && !self.context.is_final => {
                    return Err(error);
                }
                // One column should not cost the reader a whole workbook or page.
                Err(error) => {
                    self.remarks.warn(format!("A column was left as text: {error}."));
                    return Ok(None);
                }
            },
        };
        let Some(is_bracket_minus) = self.interpret_brackets(name, numbers) else { return Ok(None) };
        if let Some(example) = &profile.first_text {
            let example = self.describe(example);
            self.remarks.warn(format!(
                "Text among the numbers of column {name:?}, such as {example}, is in its flag column."
            ));
        }
        self.remarks.add_marks(&profile.marks);
        let conversion = NumberConversion {
            decimal,
            is_bracket_minus,
            applies_scale: numbers.has_other_scales,
            is_measure: source.is_measure,
            has_unit_column: numbers.has_mixed_units(),
            has_flag_column: numbers.has_status_marks
                || profile.cell_count > numbers.count
                    && profile.flag_count + profile.text_count + profile.dates.count + profile.duration_count
                        > 0,
        };
        let is_integer = numbers.get_reading(decimal) == Reading::Integers && !conversion.applies_scale;
        let scale_name = numbers.scale.filter(|_| !conversion.applies_scale).and_then(get_scale_name);
        let own_unit = numbers.unit.as_deref().filter(|_| !conversion.has_unit_column);
        let unit: Vec<_> = scale_name.into_iter().chain(own_unit.or(source.unit.as_deref())).collect();
        let column = Column::new(name, if is_integer { Kind::Integer } else { Kind::Number });
        Ok(Some((
            Conversion::Number(conversion),
            if unit.is_empty() { column } else { column.unit(unit.join(" ")) },
        )))
    }

    /// Returns whether brackets mean minus, or `None` if that is open.
    fn interpret_brackets(&mut self, name: &str, numbers: &NumberProfile) -> Option<bool> {
        let Some(example) = &numbers.first_bracketed else { return Some(true) };
        let example = self.describe(example);
        let is_all_bracketed = numbers.bracketed_count == numbers.count && !numbers.has_currency;
        let is_described = self.notes.iter().any(|note| describes_bracketed_statistic(note));
        let is_statistic = names_bracketed_statistic(name) || name.ends_with(')') && name.starts_with('(');
        if is_all_bracketed && (is_statistic || is_described) {
            return Some(false);
        }
        if is_described
            || is_all_bracketed
                && numbers.count > 2
                && contains_word(name, "pct percent") | name.contains('%')
        {
            self.remarks.warn(format!(
                "Column {name:?} is text, since the brackets of {example} may not mean minus."
            ));
            return None;
        }
        self.remarks
            .warn_once("brackets", format!("Numbers in brackets, such as {example}, were read as negative."));
        Some(true)
    }

    /// No cell proves whether `1.234` is about one or about a thousand, so weaker evidence gets a note.
    fn assume_decimal(&mut self, name: &str, example: &Example, numbers: &NumberProfile) -> Result<Decimal> {
        let DecimalContext { language, delimiter, has_english_header, is_final, .. } = self.context;
        let cell = format!("{} (column {name:?})", self.describe(example));
        let has_comma = example.text.contains(',');
        let (with_point, with_comma) =
            (example.text.replace(',', ""), example.text.replace('.', "").replace(',', "."));
        let is_csv = delimiter == Some(b',');
        let (decimal, reason) = match language {
            _ if (is_csv || is_final) && !has_comma && !numbers.looks_grouped() => {
                (Decimal::Point, "as is usual in CSV")
            }
            Some(Decimal::Comma) => (Decimal::Comma, "going by the document's language"),
            Some(Decimal::Point) if has_comma || !numbers.has_plain_integers => {
                (Decimal::Point, "going by the document's language")
            }
            _ if has_comma && has_english_header && delimiter != Some(b';') => {
                (Decimal::Point, "since the header is English")
            }
            _ if has_comma && self.groups_with_commas && delimiter != Some(b';') => {
                (Decimal::Point, "since every comma has three digits after it and small numbers have none")
            }
            _ if is_final => bail!("{cell} could mean {with_point} or {with_comma}"),
            _ => bail!(
                "{cell} is ambiguous; read again with decimal=\"point\" if it means {with_point}, \
                 or decimal=\"comma\" if it means {with_comma}, asking the user if unsure"
            ),
        };
        if !std::mem::replace(&mut self.has_assumed_decimal, true) {
            let (value, other) =
                if decimal == Decimal::Point { (with_point, "comma") } else { (with_comma, "point") };
            let remedy = if is_final {
                String::new()
            } else {
                format!(" Otherwise read again with decimal=\"{other}\".")
            };
            self.remarks
                .note(format!("{cell} was read as {value}, {reason}. So were the cells like it.{remedy}"));
        }
        Ok(decimal)
    }
}

fn is_numeric(name: &str, profile: &Profile, is_label: bool, is_first: bool) -> bool {
    let Profile { numbers, dates, duration_count, text_count, flag_count, .. } = profile;
    let other_count = text_count + dates.count + duration_count;
    let is_code = is_code_name(name);
    let has_code_digits = numbers.has_significant_zeros() && (is_code || is_first && name == "column_1");
    // A label or an identifier is kept whole, and is not split into a value and a flag.
    let may_be_label = is_label || is_code || is_first;
    let has_label_text = may_be_label && (other_count > 0 || numbers.has_annotations)
        || (is_label || is_code) && *flag_count > 0
        || is_code && (numbers.has_status_marks || numbers.scale > Some(0));
    profile.first_code.is_none()
        && numbers.first_conflict.is_none()
        && !has_code_digits
        && !numbers.may_be_suffixed_codes()
        && !has_label_text
        && other_count * NUMBERS_PER_TEXT_CELL <= numbers.count
}
