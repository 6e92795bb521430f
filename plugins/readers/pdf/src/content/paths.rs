//! Reduces painted paths to the shapes that delimit tables or identify charts.

use hayro_font::kurbo::{Point, Rect};

/// In points. A thicker filled rectangle is a background.
const MAX_RULE_THICKNESS: f64 = 3.2;
/// In points. A segment that deviates more from both axes is diagonal.
const MAX_AXIS_DEVIATION: f64 = 0.8;
/// Bounds the points of a path and each list of [`Shapes`].
const MAX_SHAPE_COUNT: usize = 200_000;

/// A hash of the operands that set a colour.
pub type ColorId = u64;

#[derive(Default)]
pub struct Shapes {
    /// Horizontal and vertical strokes, and thin filled rectangles.
    pub lines: Vec<Rect>,
    /// Filled rectangles that are not white.
    pub backgrounds: Vec<(Rect, ColorId)>,
    /// The bounds of curves and diagonal segments.
    pub curves: Vec<Rect>,
}

/// The current path, in page coordinates.
#[derive(Default)]
pub struct Path {
    /// Each point, and whether it starts a subpath.
    points: Vec<(Point, bool)>,
    subpath_start: Point,
}

impl Path {
    pub fn move_to(&mut self, point: Point) {
        self.subpath_start = point;
        self.add_point(point, true);
    }

    pub fn line_to(&mut self, point: Point) {
        self.add_point(point, false);
    }

    pub fn close(&mut self) {
        self.line_to(self.subpath_start);
    }

    pub fn clear(&mut self) {
        self.points.clear();
    }

    pub fn stroke(&self, shapes: &mut Shapes) {
        for segment in self.iterate_subpaths().flat_map(iterate_segments) {
            push_bounded(if is_diagonal(segment) { &mut shapes.curves } else { &mut shapes.lines }, segment);
        }
    }

    /// `color` is `None` for white.
    pub fn fill(&self, color: Option<ColorId>, shapes: &mut Shapes) {
        for subpath in self.iterate_subpaths() {
            let Some(bounds) = iterate_segments(subpath).reduce(|bounds, segment| bounds.union(segment))
            else {
                continue;
            };
            if bounds.size().min_side() <= MAX_RULE_THICKNESS {
                push_bounded(&mut shapes.lines, bounds);
            } else if let Some(color) = color {
                let diagonals = iterate_segments(subpath).filter(|&segment| is_diagonal(segment));
                match diagonals.max_by(|a, b| a.area().total_cmp(&b.area())) {
                    Some(diagonal) => push_bounded(&mut shapes.curves, diagonal),
                    None => push_bounded(&mut shapes.backgrounds, (bounds, color)),
                }
            }
        }
    }

    fn add_point(&mut self, point: Point, starts_subpath: bool) {
        if point.is_finite() {
            push_bounded(&mut self.points, (point, starts_subpath));
        }
    }

    fn iterate_subpaths(&self) -> impl Iterator<Item = &[(Point, bool)]> {
        self.points.chunk_by(|_, &(_, starts_subpath)| !starts_subpath)
    }
}

fn iterate_segments(subpath: &[(Point, bool)]) -> impl Iterator<Item = Rect> {
    subpath.array_windows().map(|[(start, _), (end, _)]| Rect::from_points(*start, *end))
}

fn is_diagonal(segment: Rect) -> bool {
    segment.size().min_side() > MAX_AXIS_DEVIATION
}

fn push_bounded<T>(items: &mut Vec<T>, item: T) {
    if items.len() < MAX_SHAPE_COUNT {
        items.push(item);
    }
}
