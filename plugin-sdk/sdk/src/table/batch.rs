use std::fmt::Write;
use std::ops::Range;

use crate::{Cell, Kind};

const FULL_CELLS: usize = 8192;
const FULL_BYTES: usize = 1 << 20;
/// Up to here, every integer has an exact `f64`.
const EXACT: f64 = (1u64 << 53) as f64;

/// Cells waiting to leave. Their text shares one buffer, so adding a cell allocates nothing.
#[derive(Debug, Default)]
pub struct Batch {
    slots: Vec<Slot>,
    text: String,
}

#[derive(Debug)]
enum Slot {
    Missing,
    Integer(i64),
    Number(f64),
    Text(Range<usize>),
}

impl Batch {
    /// Adds a cell if a column of this kind can hold it.
    #[inline]
    pub fn add(&mut self, cell: &Cell, kind: Kind) -> bool {
        let start = self.text.len();
        let slot = match (cell, kind) {
            (Cell::Missing, _) => Slot::Missing,
            (Cell::Number(number), _) if !number.is_finite() => Slot::Missing,
            (Cell::Integer(integer), Kind::Integer | Kind::Number) => Slot::Integer(*integer),
            (Cell::Number(number), Kind::Number) => Slot::Number(*number),
            (Cell::Number(number), Kind::Integer) if number.fract() == 0.0 && number.abs() <= EXACT => {
                Slot::Integer(*number as i64)
            }
            (Cell::Number(_), _) | (Cell::Text(_), Kind::Integer | Kind::Number) => return false,
            // Years and ids often arrive as integers.
            (Cell::Integer(integer), _) => {
                _ = write!(self.text, "{integer}");
                Slot::Text(start..self.text.len())
            }
            (Cell::Text(text), _) => {
                self.text.push_str(text);
                Slot::Text(start..self.text.len())
            }
        };
        self.slots.push(slot);
        true
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_full(&self) -> bool {
        self.slots.len() >= FULL_CELLS || self.text.len() >= FULL_BYTES
    }

    pub fn truncate(&mut self, len: usize) {
        self.slots.truncate(len);
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.text.clear();
    }

    pub fn cells(&self) -> Vec<Cell<'_>> {
        let cells = self.slots.iter().map(|slot| match slot {
            Slot::Missing => Cell::Missing,
            Slot::Integer(integer) => Cell::Integer(*integer),
            Slot::Number(number) => Cell::Number(*number),
            Slot::Text(range) => self.text[range.clone()].into(),
        });
        cells.collect()
    }
}
