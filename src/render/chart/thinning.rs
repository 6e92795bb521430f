//! Leaves out points that would be drawn on top of others.

use std::collections::HashSet;

use alala_types::ChartKind;

use super::axis::extent;
use super::{Plot, Point};
use crate::render::numbers::grouped;

const MOST_POINTS: usize = 4000;

impl Plot {
    pub(super) fn thin(&mut self) {
        let before = self.points().count();
        if before <= MOST_POINTS {
            return;
        }
        let xs = extent(self.points().map(|point| point.x));
        let ys = [0, 1].map(|axis| extent(self.on_axis(axis).flat_map(|it| &it.points).map(|it| it.y)));
        let cell = |value: f64, (low, high): (f64, f64), cells: usize| {
            ((value - low) / (high - low) * cells as f64) as usize
        };
        let kept = match self.kind {
            ChartKind::Line => {
                let columns = (MOST_POINTS / 2 / self.series.len()).clamp(100, 600);
                for series in &mut self.series {
                    let stretches =
                        series.points.chunk_by(|a, b| cell(a.x, xs, columns) == cell(b.x, xs, columns));
                    series.points = stretches.flat_map(outline).collect();
                }
                "the highs and lows"
            }
            ChartKind::Scatter => {
                for cells in [256, 128, 64] {
                    if self.points().count() > 2 * MOST_POINTS || cells == 256 {
                        let mut taken = HashSet::new();
                        for series in &mut self.series {
                            let (ys, colour) = (ys[series.axis], series.colour);
                            let spot = |it: &Point| (cell(it.x, xs, cells), cell(it.y, ys, cells), it.muted);
                            series.points.retain(|point| taken.insert((colour, spot(point))));
                        }
                    }
                }
                "one of any that overlap"
            }
            _ => return,
        };
        self.series.retain(|series| !series.points.is_empty());
        let after = self.points().count();
        if after < before {
            self.notes.push(format!(
                "{} of {} points are drawn, keeping {kept}.",
                grouped(after),
                grouped(before)
            ));
        }
    }
}

/// The first, lowest, highest and last points, in order.
fn outline(points: &[Point]) -> Vec<Point> {
    let by_y = |a: &usize, b: &usize| points[*a].y.total_cmp(&points[*b].y);
    let extremes = (0..points.len()).min_by(by_y).into_iter().chain((0..points.len()).max_by(by_y));
    let mut kept: Vec<_> = extremes.chain([0, points.len() - 1]).collect();
    kept.sort_unstable();
    kept.dedup();
    kept.into_iter().map(|place| points[place].clone()).collect()
}
