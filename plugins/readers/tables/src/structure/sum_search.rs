//! Finds totals by arithmetic alone.

/// In a larger table, only the first and the last row are compared with sums.
const MAX_SEARCHED_ROW_COUNT: usize = 1000;
pub const MAX_PART_COUNT: usize = 300;
/// The significant digits that must agree, so that a match by chance is unlikely.
const MIN_MATCHING_DIGITS: f64 = 2.5;

/// The values of a row or of a column.
pub type Vector = Vec<Option<f64>>;

/// Finds the vectors that equal the sum of an adjacent run of others.
pub struct SumSearch<'v> {
    vectors: &'v [Vector],
    /// Totals and parents, which a sum of parts leaves out.
    is_aggregate: Vec<bool>,
    /// For each component, the power of ten to which its values are rounded.
    precisions: Vec<f64>,
}

impl<'v> SumSearch<'v> {
    pub fn new(vectors: &'v [Vector], is_aggregate: Vec<bool>) -> Self {
        let find_precision = |component: usize| {
            let values = vectors.iter().take(MAX_SEARCHED_ROW_COUNT).filter_map(|vector| vector[component]);
            let is_multiple = |step: &f64| {
                values.clone().all(|value| ((value / step) - (value / step).round()).abs() < 1e-6)
            };
            (-4..=6).rev().map(|exponent| 10f64.powi(exponent)).find(is_multiple).unwrap_or(1e-4)
        };
        let precisions = (0..vectors.first().map_or(0, Vec::len)).map(find_precision).collect();
        Self { vectors, is_aggregate, precisions }
    }

    pub fn find_totals(mut self) -> Vec<usize> {
        let count = self.vectors.len();
        let is_candidate =
            |index: &usize| count <= MAX_SEARCHED_ROW_COUNT || *index == 0 || index + 1 == count;
        let mut totals = Vec::new();
        // A subtotal is found before the total that includes it.
        let below_parts = (0..count).filter(is_candidate).map(|index| (index, true));
        let above_parts = (0..count).rev().filter(is_candidate).map(|index| (index, false));
        for (index, is_below_parts) in below_parts.chain(above_parts) {
            let is_total = if is_below_parts {
                self.is_sum(index, (0..index).rev())
            } else {
                self.is_sum(index, index + 1..count)
            };
            if is_total {
                self.is_aggregate[index] = true;
                totals.push(index);
            }
        }
        totals
    }

    /// Returns whether the vector at `index` is the sum of the first few of `neighbours`.
    fn is_sum(&self, index: usize, neighbours: impl Iterator<Item = usize>) -> bool {
        let (total, count) = (&self.vectors[index], self.vectors.len());
        let is_edge = index == 0 || index + 1 == count;
        // Each further candidate is another chance of a coincidence.
        let min_digits = MIN_MATCHING_DIGITS + if is_edge { 0.0 } else { 1.0 + (count as f64).log10() };
        let mut sums = vec![Some((0.0, 0u32)); total.len()];
        let parts = neighbours.filter(|&part| !self.is_aggregate[part]).take(if is_edge {
            count
        } else {
            MAX_PART_COUNT
        });
        let mut parts = parts.peekable();
        while let Some(part) = parts.next() {
            for ((sum, value), (total, precision)) in
                sums.iter_mut().zip(&self.vectors[part]).zip(total.iter().zip(&self.precisions))
            {
                let value = value.unwrap_or(0.0);
                *sum = sum.map(|(sum, part_count)| (sum + value, part_count + u32::from(value != 0.0)));
                // Parts are not negative, so a sum that has passed the total cannot return to it.
                *sum = sum.filter(|&(sum, part_count)| {
                    value >= 0.0
                        && total.is_some_and(|total| sum <= total + precision * f64::from(part_count))
                });
            }
            if sums.iter().all(Option::is_none) {
                return false;
            }
            let penalty = if parts.peek().is_some() { 1.0 } else { 0.0 };
            if self.count_matching_digits(total, &sums) >= min_digits + penalty {
                return true;
            }
        }
        false
    }

    /// Percentages and averages beside the counts do not add up, so a third of the components is enough.
    fn count_matching_digits(&self, total: &Vector, sums: &[Option<(f64, u32)>]) -> f64 {
        let mut matches: Vec<(f64, f64)> = Vec::new();
        for ((total, sum), precision) in total.iter().zip(sums).zip(&self.precisions) {
            let (&Some(total), &Some((sum, part_count @ 2..))) = (total, sum) else { continue };
            let error = (total - sum).abs();
            let width = if error < precision * 0.01 { *precision } else { precision * f64::from(part_count) };
            // With two parts, any of three related rows is a sum or a difference.
            let digits = (total / width).log10() - if part_count == 2 { 1.0 } else { 0.0 };
            if error <= width / 2.0 && matches.iter().all(|&(known, _)| known != total) {
                matches.push((total, digits.max(0.0)));
            }
        }
        let compared_count = total.iter().flatten().filter(|&&value| value != 0.0).count();
        let mismatch_count = compared_count.saturating_sub(matches.len());
        let digits: f64 = matches.iter().map(|(_, digits)| digits).sum();
        if matches.len() * 3 >= compared_count { digits - 0.5 * mismatch_count as f64 } else { 0.0 }
    }
}
