use alala_sdk::is_date;

use super::profile::Example;
use crate::value::{DateOrder, WrittenDate};

/// The dates of a column.
#[derive(Clone, Default)]
pub struct DateProfile {
    pub count: usize,
    /// The first date that is not in ISO order.
    pub first_written: Option<Example>,
    /// The first date that depends on whether the day or the month comes first.
    pub first_ambiguous: Option<Example>,
    /// Cells such as `2010-11`, which could be a fiscal year.
    year_span_count: usize,
    /// The first cell such as `Mar-15`, which could be a month or a day.
    first_month_or_day: Option<Example>,
    /// The year and month of the last such cell.
    previous_month: Option<(u16, u8)>,
    /// Whether such cells are months: the number stays while the month changes, or is past 31.
    has_months: bool,
    is_not_day_first: bool,
    is_not_month_first: bool,
}

impl DateProfile {
    /// Returns whether `text` is a date in ISO order.
    #[inline]
    pub fn observe_iso(&mut self, text: &str) -> bool {
        let is_iso = text.as_bytes().get(4) == Some(&b'-') && is_date(text);
        self.count += usize::from(is_iso);
        if is_iso && text.len() == 7 {
            let (year, next) = (text[2..4].parse::<u8>(), text[5..].parse());
            self.year_span_count += usize::from(year.is_ok_and(|year| next == Ok(year + 1)));
        }
        is_iso
    }

    /// Returns whether `text` is a date in either order.
    pub fn observe_written(&mut self, text: &str, row_number: u32) -> bool {
        let day_first = WrittenDate::parse(text, DateOrder::DayFirst);
        let month_first = WrittenDate::parse(text, DateOrder::MonthFirst);
        if day_first.or(month_first).is_none() {
            return false;
        }
        self.count += 1;
        if let Some(WrittenDate::Month(year, month)) =
            day_first.filter(|_| matches!(text.as_bytes(), [.., b'-', _, _]))
        {
            Example::record(&mut self.first_month_or_day, row_number, text);
            let previous = self.previous_month.replace((year, month));
            self.has_months |=
                year < 2000 || previous.is_some_and(|previous| previous.0 == year && previous.1 != month);
        }
        self.is_not_day_first |= day_first.is_none();
        self.is_not_month_first |= month_first.is_none();
        Example::record(&mut self.first_written, row_number, text);
        if day_first != month_first {
            Example::record(&mut self.first_ambiguous, row_number, text);
        }
        true
    }

    pub fn are_fiscal_years(&self) -> bool {
        self.year_span_count == self.count
    }

    /// Returns a cell such as `Mar-15`, unless the column shows that it is a month.
    pub fn find_month_or_day(&self) -> Option<&Example> {
        self.first_month_or_day.as_ref().filter(|_| !self.has_months)
    }

    /// Returns the order of the dates, unless the cells leave it open or contradict each other.
    pub fn find_order(&self) -> Option<DateOrder> {
        match (self.is_not_day_first, self.is_not_month_first) {
            (true, true) => None,
            (true, false) => Some(DateOrder::MonthFirst),
            (false, true) => Some(DateOrder::DayFirst),
            (false, false) => self.first_ambiguous.is_none().then_some(DateOrder::DayFirst),
        }
    }
}
