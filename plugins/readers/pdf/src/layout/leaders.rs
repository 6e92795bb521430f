//! Removes dot leaders, and turns typed lines of dashes into rules.

use hayro_font::kurbo::Rect;

use crate::content::Glyph;

const MIN_LEADER_LENGTH: usize = 4;
/// Fewer dashes may stand for a missing value.
const MIN_TYPED_RULE_LENGTH: usize = 6;
const MAX_GLYPH_DISTANCE: f64 = 1.3;

/// Returns the glyphs that are text, and the bounds of the typed rules.
pub fn remove_leaders<'a>(glyphs: &[&'a Glyph]) -> (Vec<&'a Glyph>, Vec<Rect>) {
    let is_repeated = |a: &&Glyph, b: &&Glyph| {
        a.text == b.text && a.origin.distance(b.origin) < MAX_GLYPH_DISTANCE * a.size
    };
    let (mut text, mut rules, mut end) = (Vec::new(), Vec::new(), 0);
    for run in glyphs.chunk_by(is_repeated) {
        end += run.len();
        let (first, last) = (run[0], run[run.len() - 1]);
        // Some fonts have no mapping for their leader, which is as narrow as a full stop.
        let is_dot = matches!(&*first.text, "." | "·")
            || &*first.text == "\u{FFFD}" && first.width < 0.35 * first.size;
        let is_dash = matches!(&*first.text, "-" | "_" | "=" | "─" | "═" | "—" | "–");
        if is_dot && run.len() >= MIN_LEADER_LENGTH || &*first.text == "…" && run.len() > 1 {
            text.extend(ends_in_number(run, glyphs.get(end)).then_some(last));
        } else if is_dash && run.len() >= MIN_TYPED_RULE_LENGTH {
            let lift = first.direction.turn_90() * if &*first.text == "_" { 0.1 } else { -0.3 } * first.size;
            rules.push(Rect::from_points(
                first.origin + lift,
                last.origin + last.direction * last.width + lift,
            ));
            text.extend(ends_in_number(run, glyphs.get(end)).then_some(last));
        } else {
            text.extend(run);
        }
    }
    (text, rules)
}

/// Returns whether the last glyph of `run` is the decimal point or the sign of the digit `next`.
fn ends_in_number(run: &[&Glyph], next: Option<&&Glyph>) -> bool {
    let ([.., previous, last], Some(next)) = (run, next) else { return false };
    let is_adjacent =
        |left: &Glyph, right: &Glyph| left.origin.distance(right.origin) < left.width + 0.05 * left.size;
    next.text.starts_with(char::is_numeric) && is_adjacent(last, next) && !is_adjacent(previous, last)
}
