//! The horizontal and vertical lines of a page.

use hayro_font::kurbo::{Affine, Rect};

use super::{Interval, cluster_by_position, sort_by_position};
use crate::content::Shapes;

/// In points. Closer parallel segments are one rule.
const POSITION_TOLERANCE: f64 = 1.2;
/// In points. Collinear segments with a smaller gap are one rule.
const MAX_DASH_GAP: f64 = 2.5;
/// In points.
const MIN_RULE_LENGTH: f64 = 5.0;
/// Bounds the cost of each query. The longest rules of each axis and the largest curves are retained.
const MAX_RULE_COUNT: usize = 2_000;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// The y of a horizontal rule, or the x of a vertical one.
    pub position: f64,
    pub span: Interval,
}

/// Each list is sorted by position.
pub struct Rules {
    /// Drawn lines, and the top and bottom edges of backgrounds.
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
    curves: Vec<Rect>,
}

impl Rules {
    pub fn new(shapes: &Shapes, typed_rules: &[Rect], rotation: Affine) -> Self {
        let (mut horizontal, mut vertical) = (find_background_edges(shapes, rotation), Vec::new());
        for line in shapes.lines.iter().chain(typed_rules).map(|&line| rotation.transform_rect_bbox(line)) {
            if line.width() >= line.height() {
                horizontal.push(Rule { position: line.center().y, span: Interval::new(line.x0, line.x1) });
            }
            if line.height() >= line.width() {
                vertical.push(Rule { position: line.center().x, span: Interval::new(line.y0, line.y1) });
            }
        }
        let mut curves: Vec<Rect> =
            shapes.curves.iter().map(|&curve| rotation.transform_rect_bbox(curve)).collect();
        retain_largest(&mut curves, Rect::area, |curve| curve.center().y);
        let [horizontal, vertical] = [horizontal, vertical].map(|segments| {
            let mut rules = merge_segments(segments);
            rules.retain(|rule| rule.span.length() >= MIN_RULE_LENGTH);
            retain_largest(&mut rules, |rule| rule.span.length(), |rule| rule.position);
            rules
        });
        Self { horizontal, vertical, curves }
    }

    pub fn select_horizontal(&self, y_range: Interval) -> &[Rule] {
        y_range.select(&self.horizontal, |rule| rule.position)
    }

    pub fn select_vertical(&self, x_range: Interval) -> &[Rule] {
        x_range.select(&self.vertical, |rule| rule.position)
    }

    pub fn has_horizontal(&self, y_range: Interval, x: f64) -> bool {
        self.select_horizontal(y_range).iter().any(|rule| rule.span.contains(x))
    }

    pub fn has_vertical(&self, x_range: Interval, y: f64) -> bool {
        self.select_vertical(x_range).iter().any(|rule| rule.span.contains(y))
    }

    /// Returns the share of `x_range` that the horizontal rules in `y_range` cover.
    pub fn measure_coverage(&self, y_range: Interval, x_range: Interval) -> f64 {
        let projections = self.select_horizontal(y_range).iter().map(|&rule| Rule { position: 0.0, ..rule });
        let rules = merge_segments(projections.collect());
        rules.iter().map(|rule| rule.span.measure_overlap(x_range).max(0.0)).sum::<f64>() / x_range.length()
    }

    /// Returns the total extent in points of the curves and diagonals that are centred in an area.
    pub fn measure_curves(&self, x_range: Interval, y_range: Interval) -> f64 {
        let curves = y_range.select(&self.curves, |curve| curve.center().y).iter();
        curves.filter(|curve| x_range.contains(curve.center().x)).map(|curve| curve.size().max_side()).sum()
    }
}

fn retain_largest<T>(items: &mut Vec<T>, get_size: impl Fn(&T) -> f64, get_position: impl Fn(&T) -> f64) {
    sort_by_position(items, |item| -get_size(item));
    items.truncate(MAX_RULE_COUNT);
    sort_by_position(items, get_position);
}

fn cluster_collinear<T>(items: Vec<T>, get_position: impl Fn(&T) -> f64) -> Vec<Vec<T>> {
    cluster_by_position(items, &get_position, |first, item| {
        get_position(item) - get_position(first) < POSITION_TOLERANCE
    })
}

fn merge_segments(segments: Vec<Rule>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for mut cluster in cluster_collinear(segments, |segment| segment.position) {
        sort_by_position(&mut cluster, |segment| segment.span.start);
        cluster.dedup_by(|segment, rule| {
            let is_joined = segment.span.start - rule.span.end < MAX_DASH_GAP;
            if is_joined {
                rule.span = rule.span.union(segment.span);
            }
            is_joined
        });
        rules.append(&mut cluster);
    }
    rules
}

/// Returns the horizontal edges of backgrounds, except where the same colour continues on the other side.
fn find_background_edges(shapes: &Shapes, rotation: Affine) -> Vec<Rule> {
    /// A word processor paints a cell and then each of its lines, so the cell is among the last backgrounds.
    const LOOKBACK_COUNT: usize = 16;
    let mut edges = Vec::new();
    for (index, &(bounds, color)) in shapes.backgrounds.iter().enumerate() {
        let mut recent = shapes.backgrounds[..index].iter().rev().take(LOOKBACK_COUNT);
        if !recent.any(|(outer, outer_color)| {
            *outer_color == color && outer.inflate(0.5, 0.5).contains_rect(bounds)
        }) {
            let Rect { x0, y0, x1, y1 } = rotation.transform_rect_bbox(bounds);
            let span = Interval::new(x0, x1);
            edges.extend([
                (Rule { position: y0, span }, color, true),
                (Rule { position: y1, span }, color, false),
            ]);
        }
    }
    let mut visible_edges = Vec::new();
    for cluster in cluster_collinear(edges, |(edge, ..)| edge.position) {
        for same_color in
            cluster_by_position(cluster, |&(_, color, _)| color as f64, |first, edge| first.1 == edge.1)
        {
            let [tops, bottoms] = [true, false].map(|side| {
                merge_segments(
                    same_color
                        .iter()
                        .filter(|&&(.., is_top)| is_top == side)
                        .map(|&(edge, ..)| edge)
                        .collect(),
                )
            });
            for (edges, opposites) in [(&tops, &bottoms), (&bottoms, &tops)] {
                visible_edges.extend(edges.iter().filter(|edge| {
                    let index = opposites.partition_point(|opposite| opposite.span.end < edge.span.center());
                    opposites.get(index).is_none_or(|opposite| !opposite.span.contains(edge.span.center()))
                }));
            }
        }
    }
    visible_edges
}
