//! The `pages` argument.

use std::str::FromStr;

use alala_sdk::prelude::*;

/// A set of page numbers, written like `3`, `2-5,9` or `7-`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageSelection {
    ranges: Vec<PageRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PageRange {
    first: u32,
    /// `None` extends the range to the last page.
    last: Option<u32>,
}

impl PageSelection {
    pub(crate) fn contains(&self, number: u32) -> bool {
        self.ranges.iter().any(|range| (range.first..=range.last.unwrap_or(u32::MAX)).contains(&number))
    }

    /// Fails if the selection names a page beyond `page_count`.
    pub(crate) fn validate(&self, page_count: usize) -> Result<()> {
        let max_number = self.ranges.iter().map(|range| range.last.unwrap_or(range.first)).max().unwrap_or(0);
        ensure!(
            max_number as usize <= page_count,
            "pages names page {max_number}, but the last page is {page_count}"
        );
        Ok(())
    }
}

impl FromStr for PageSelection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ranges = text.split(',').map(parse_range).collect::<Option<_>>().with_context(|| {
            format!("pages {text:?} is invalid; count from 1 and write it like \"3\", \"2-5,9\" or \"7-\"")
        })?;
        Ok(Self { ranges })
    }
}

fn parse_range(text: &str) -> Option<PageRange> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let first = first.trim().parse().ok().filter(|&first| first > 0)?;
    let last = match last.trim() {
        "" => None,
        last => Some(last.parse().ok().filter(|&last| last >= first)?),
    };
    Some(PageRange { first, last })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_pages(text: &str) -> Vec<u32> {
        let selection: PageSelection = text.parse().unwrap();
        (1..=10).filter(|&number| selection.contains(number)).collect()
    }

    #[test]
    fn numbers_and_ranges_are_parsed() {
        assert_eq!(list_pages("3"), [3]);
        assert_eq!(list_pages("9, 2 - 4"), [2, 3, 4, 9]);
        assert_eq!(list_pages("8-"), [8, 9, 10]);
    }

    #[test]
    fn invalid_selections_show_the_syntax() {
        for text in ["", "0", "5-2", "-3", "iv", "1,,2", "1-2-3"] {
            assert!(text.parse::<PageSelection>().unwrap_err().to_string().contains("\"2-5,9\""), "{text}");
        }
    }

    #[test]
    fn a_page_past_the_end_is_an_error() {
        let validate = |text: &str| text.parse::<PageSelection>().unwrap().validate(4);
        assert!(validate("1-4").is_ok() && validate("4-").is_ok());
        assert_eq!(validate("2,5-").unwrap_err().to_string(), "pages names page 5, but the last page is 4");
    }
}
