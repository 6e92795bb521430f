use serde_json::Value;

use crate::{Result, Table};

/// How far to follow a paged API.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    max_rows: usize,
    max_pages: usize,
}

impl Paging {
    /// Up to this many rows, from up to 50 pages.
    pub fn rows(max_rows: usize) -> Self {
        Self { max_rows, max_pages: 50 }
    }

    pub fn pages(self, max_pages: usize) -> Self {
        Self { max_pages, ..self }
    }

    /// Calls `page` with each cursor, from `first`. It pushes that page's rows and returns the next cursor,
    /// or `None` after the last page. Stopping any earlier marks the table incomplete.
    pub fn fill<C: PartialEq>(
        self,
        table: &mut Table,
        first: C,
        mut page: impl FnMut(&mut Table, &C) -> Result<Option<C>>,
    ) -> Result<()> {
        table.max_rows = self.max_rows.max(table.len());
        let cut =
            self.follow(table.max_rows, first, |cursor| page(table, cursor).map(|next| (table.pushed, next)));
        table.pushed = table.len();
        table.max_rows = usize::MAX;
        cut?.map_or(Ok(()), |reason| table.mark_incomplete(reason))
    }

    /// Like [`fill`](Self::fill) where the columns are not known. `page` returns its records and the next
    /// cursor, and the table is made as by [`Table::from_records`].
    pub fn records<C: PartialEq>(
        self,
        name: &str,
        first: C,
        mut page: impl FnMut(&C) -> Result<(Vec<Value>, Option<C>)>,
    ) -> Result<Table> {
        let mut all = Vec::new();
        let cut = self.follow(self.max_rows, first, |cursor| {
            let (records, next) = page(cursor)?;
            all.extend(records);
            Ok((all.len(), next))
        })?;
        all.truncate(self.max_rows);
        let mut table = Table::from_records(name, &all)?;
        cut.map_or(Ok(()), |reason| table.mark_incomplete(reason))?;
        Ok(table)
    }

    /// `page` gives the number of rows so far and the next cursor. This gives the reason for stopping early.
    fn follow<C: PartialEq>(
        self,
        max_rows: usize,
        first: C,
        mut page: impl FnMut(&C) -> Result<(usize, Option<C>)>,
    ) -> Result<Option<String>> {
        let mut cursors = vec![first];
        loop {
            let (rows, next) = page(&cursors[cursors.len() - 1])?;
            match next {
                _ if rows + usize::from(next.is_some()) > max_rows => {
                    return Ok(Some(format!("stopped at the limit of {} rows", self.max_rows)));
                }
                None => return Ok(None),
                Some(next) if cursors.contains(&next) => {
                    return Ok(Some("the API pointed back to a page that was already read".into()));
                }
                Some(_) if cursors.len() >= self.max_pages => {
                    return Ok(Some(format!("stopped at the limit of {} pages", self.max_pages)));
                }
                Some(next) => cursors.push(next),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::take_tables;

    #[test]
    fn a_table_is_incomplete_exactly_when_rows_were_left_out() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let [total, size, rows, pages] = [0..20, 1..6, 1..25, 1..8].map(|range| random.usize(range));
            let mut table = Table::new("t", [Column::integer("n")]).unwrap();
            let page = |table: &mut Table, &start: &usize| {
                (start..total.min(start + size)).try_for_each(|n| table.push(row![n]))?;
                Ok((start + size < total).then_some(start + size))
            };
            Paging::rows(rows).pages(pages).fill(&mut table, 0, page).unwrap();
            let expected = total.min(rows).min(pages * size);
            assert_eq!(table.len(), expected);
            drop(table);
            let page = |&start: &usize| {
                let records = (start..total.min(start + size)).map(|n| json!({"n": n}));
                Ok((records.collect(), (start + size < total).then_some(start + size)))
            };
            Paging::rows(rows).pages(pages).records("r", 0, page).unwrap();
            let tables: [_; 2] = take_tables().try_into().unwrap();
            for table in tables {
                assert_eq!(table.rows, (0..expected).map(|n| row![n]).collect::<Vec<_>>());
                assert_eq!(table.incomplete.is_some(), expected < total);
            }
        }
    }

    #[test]
    fn a_cursor_that_comes_round_again_ends_the_paging() {
        let mut table = Table::new("t", [Column::integer("n")]).unwrap();
        Paging::rows(99).fill(&mut table, 0, |table, n| table.push(row![n]).map(|()| Some(1 - n))).unwrap();
        assert_eq!(table.len(), 2);
        drop(table);
        assert!(take_tables()[0].incomplete.as_ref().unwrap().contains("already read"));
    }
}
