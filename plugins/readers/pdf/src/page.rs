//! Separates the tables of a page from its text.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use hayro_font::kurbo::{Affine, Rect, Vec2};

use crate::content::{Glyph, PageContent};
use crate::layout::{self, Interval, Line, Phrase, Rules};
use crate::table::{self, Table};

/// In radians. Text that deviates more from every axis is diagonal.
const MAX_SKEW: f64 = 0.1;

#[derive(Default)]
pub struct PageLayout {
    pub text: String,
    /// In reading order.
    pub tables: Vec<Table>,
    /// The baseline and text of each line outside the tables, in the main orientation of the page.
    pub text_lines: Vec<(f64, String)>,
    /// The extent of the page in its main orientation.
    pub y_range: Interval,
}

/// The text of one orientation, rotated upright.
struct Layer {
    rotation: Affine,
    rules: Rules,
    phrases: Vec<Phrase>,
}

pub fn analyze_page(content: &PageContent) -> PageLayout {
    let (mut orientations, mut diagonal_glyphs) =
        ([0, 1, 2, 3].map(|turn_count| (turn_count, Vec::new())), Vec::new());
    for glyph in &content.glyphs {
        let turns = glyph.direction.atan2() / FRAC_PI_2;
        if (turns - turns.round()).abs() * FRAC_PI_2 < MAX_SKEW {
            orientations[(turns.round() as i32).rem_euclid(4) as usize].1.push(glyph);
        } else {
            diagonal_glyphs.push(glyph);
        }
    }
    let mut orientations: Vec<_> =
        orientations.into_iter().filter(|(_, glyphs)| !glyphs.is_empty()).collect();
    layout::sort_by_position(&mut orientations, |(_, glyphs)| -(glyphs.len() as f64));
    let mut layers =
        orientations.into_iter().map(|(turn_count, glyphs)| Layer::new(content, turn_count, &glyphs));

    let mut page = PageLayout::default();
    if let Some(mut main_layer) = layers.next() {
        let mut other_layouts = Vec::new();
        for mut layer in layers {
            let mut other_layout = layer.analyze();
            if other_layout.tables.is_empty() {
                main_layer.adopt_rotated_labels(&mut layer);
                other_layout = layer.analyze();
            }
            other_layouts.push(other_layout);
        }
        let bounds = main_layer.rotation.transform_rect_bbox(content.page_bounds);
        page = PageLayout { y_range: Interval::new(bounds.y0, bounds.y1), ..main_layer.analyze() };
        for mut other_layout in other_layouts {
            append_paragraph(&mut page.text, &other_layout.text);
            page.tables.append(&mut other_layout.tables);
        }
    }
    append_paragraph(&mut page.text, &format_diagonal_text(&diagonal_glyphs));
    page
}

impl Layer {
    fn new(content: &PageContent, turn_count: i32, glyphs: &[&Glyph]) -> Self {
        let rotation = Affine::rotate(-f64::from(turn_count) * FRAC_PI_2);
        let (glyphs, typed_rules) = layout::remove_leaders(glyphs);
        let rules = Rules::new(&content.shapes, &typed_rules, rotation);
        let phrases = layout::build_phrases(layout::build_words(&glyphs, rotation), &rules);
        Self { rotation, rules, phrases }
    }

    /// Moves the phrases of `other` that may be rotated cells into this layer: those that start level with
    /// another one, or stand between two rules.
    fn adopt_rotated_labels(&mut self, other: &mut Self) {
        let transform = self.rotation * other.rotation.inverse();
        let is_level =
            |first: &Phrase, phrase: &Phrase| phrase.span.start - first.span.start < 0.3 * first.size;
        for group in layout::cluster_by_position(
            std::mem::take(&mut other.phrases),
            |phrase| phrase.span.start,
            is_level,
        ) {
            let has_siblings = group.len() > 1;
            for phrase in group {
                let Phrase { span, baseline, size, .. } = phrase;
                let bounds = transform.transform_rect_bbox(Rect::new(
                    span.start,
                    baseline - 0.7 * size,
                    span.end,
                    baseline,
                ));
                let sides = [
                    Interval::new(bounds.x0 - 3.0 * size, bounds.x0),
                    Interval::new(bounds.x1, bounds.x1 + 3.0 * size),
                ];
                let is_boxed = sides.iter().all(|&side| self.rules.has_vertical(side, bounds.center().y));
                if !phrase.is_prose && (has_siblings || is_boxed) {
                    let span = Interval::new(bounds.x0, bounds.x1);
                    let word = layout::Word {
                        text: phrase.format_text(),
                        span,
                        baseline: bounds.y1,
                        ..phrase.words[0].clone()
                    };
                    self.phrases.push(Phrase::new(vec![layout::Word { is_superscript: false, ..word }]));
                } else {
                    other.phrases.push(phrase);
                }
            }
        }
    }

    fn analyze(&mut self) -> PageLayout {
        layout::sort_by_position(&mut self.phrases, Phrase::get_middle);
        self.phrases.iter_mut().enumerate().for_each(|(id, phrase)| phrase.id = id);
        layout::mark_prose(&mut self.phrases);

        let mut tables = table::find_ruled_tables(&self.phrases, &self.rules);
        let mut zones = layout::split_zones(exclude_cells(&self.phrases, &tables), &self.rules);
        let ruled_bounds: Vec<_> = tables.iter().map(|table| (table.x_range, table.y_range)).collect();
        tables.extend(
            zones.iter().flat_map(|lines| table::find_aligned_tables(lines, &self.rules, &ruled_bounds)),
        );

        let text_phrases = exclude_cells(&self.phrases, &tables);
        table::attach_captions(&mut tables, &text_phrases, &self.rules);
        let text_ids: HashSet<usize> = text_phrases.iter().map(|phrase| phrase.id).collect();
        let mut page = PageLayout { tables: sort_tables(tables), ..PageLayout::default() };
        for lines in &mut zones {
            lines.retain_mut(|line| {
                line.phrases.retain(|phrase| text_ids.contains(&phrase.id));
                !line.phrases.is_empty()
            });
            append_paragraph(&mut page.text, &layout::format_lines(lines));
            page.text_lines.extend(lines.iter().map(|line: &Line| (line.baseline, line.format_text())));
        }
        page
    }
}

fn exclude_cells<'a>(phrases: &'a [Phrase], tables: &[Table]) -> Vec<&'a Phrase> {
    let cell_ids: HashSet<usize> = tables.iter().flat_map(Table::iterate_phrase_ids).collect();
    phrases.iter().filter(|phrase| !cell_ids.contains(&phrase.id)).collect()
}

/// Sorts from top to bottom, and tables that stand side by side from left to right.
fn sort_tables(tables: Vec<Table>) -> Vec<Table> {
    let is_beside = |first: &Table, table: &Table| table.y_range.start < first.y_range.center();
    let mut rows = layout::cluster_by_position(tables, |table| table.y_range.start, is_beside);
    rows.iter_mut().for_each(|row| layout::sort_by_position(row, |table| table.x_range.start));
    rows.into_iter().flatten().collect()
}

/// Returns the text of `glyphs` in drawing order, with a line for each label.
fn format_diagonal_text(glyphs: &[&Glyph]) -> String {
    let mut text = glyphs.first().map(|glyph| glyph.text.to_string()).unwrap_or_default();
    for [previous, glyph] in glyphs.array_windows() {
        let step: Vec2 = glyph.origin - (previous.origin + previous.direction * previous.width);
        text.push_str(match step.hypot() / glyph.size {
            0.8.. => "\n",
            layout::WORD_GAP.. => " ",
            _ => "",
        });
        text.push_str(&glyph.text);
    }
    text
}

fn append_paragraph(text: &mut String, paragraph: &str) {
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}
