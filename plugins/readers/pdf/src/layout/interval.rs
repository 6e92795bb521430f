//! Ranges of a coordinate.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
}

impl Interval {
    pub fn new(start: f64, end: f64) -> Self {
        Self { start, end }
    }

    /// Returns the smallest interval that covers all `intervals`, or the default if there are none.
    pub fn from_union(intervals: impl IntoIterator<Item = Self>) -> Self {
        intervals.into_iter().reduce(Self::union).unwrap_or_default()
    }

    pub fn length(self) -> f64 {
        self.end - self.start
    }

    pub fn center(self) -> f64 {
        self.start.midpoint(self.end)
    }

    pub fn contains(self, position: f64) -> bool {
        (self.start..=self.end).contains(&position)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn expand(self, margin: f64) -> Self {
        Self::new(self.start - margin, self.end + margin)
    }

    /// Returns the length of the intersection, or the negated distance if there is none.
    pub fn measure_overlap(self, other: Self) -> f64 {
        self.end.min(other.end) - self.start.max(other.start)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.measure_overlap(other) > 0.0
    }

    /// Returns the `items` whose position is in the interval. `items` must be sorted by position.
    pub fn select<T>(self, items: &[T], get_position: impl Fn(&T) -> f64) -> &[T] {
        let items = &items[items.partition_point(|item| get_position(item) < self.start)..];
        &items[..items.partition_point(|item| get_position(item) <= self.end)]
    }
}
