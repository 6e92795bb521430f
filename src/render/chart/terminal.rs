//! Charts in characters, with no colour to rely on.

use alala_types::ChartKind;
use console::{Alignment, measure_text_width, pad_str};

use super::axis::{Axis, extent};
use super::domain::Scale;
use super::{Plot, Point, Series};
use crate::render::numbers::short;
use crate::render::text_table::{TextTable, fit, wrap_words};

const SYMBOLS: [char; 4] = ['●', '+', '◆', '×'];
const FLAGGED: char = '○';
/// Over time, more than these read better as curves.
const MOST_BARS: usize = 40;

impl Plot {
    /// Lines at most `width` wide, or 40 if that is less.
    pub fn text(&self, width: usize) -> Vec<String> {
        let width = width.clamp(40, 100);
        let mut lines = wrap_words(&self.title, width);
        let slots = self.domain.slots.len();
        for (place, axis) in self.value_axes(4).iter().enumerate() {
            let all: Vec<_> = self.on_axis(place).collect();
            lines.extend(wrap_words(&self.captions[place], width));
            let is_short = slots == 1 || !self.is_line(all[0]) && slots * all.len() <= MOST_BARS;
            if self.domain.scale == Scale::Categories || is_short && self.kind != ChartKind::Scatter {
                lines.extend(self.bar_lines(&all, width));
            } else if all.len() <= SYMBOLS.len() || self.kind == ChartKind::Scatter {
                lines.extend(self.grid(&all, axis, width));
            } else {
                lines.extend(self.sparklines(&all, width));
            }
        }
        lines.extend(wrap_words(&self.notes.join(" "), width));
        lines.extend(wrap_words(&self.credit, width));
        lines
    }

    fn bar_lines(&self, all: &[&Series], width: usize) -> Vec<String> {
        let mut rows = Vec::new();
        for (x, label) in &self.domain.slots {
            for (place, series) in all.iter().enumerate() {
                let name = if all.len() > 1 { series.name.as_str() } else { "" };
                let point = series.at(*x);
                let value = point.map_or("no data".to_owned(), |point| short(point.y));
                rows.push((
                    [if place == 0 { label } else { "" }, name],
                    value,
                    point,
                    series.colour.is_some(),
                ));
            }
        }
        let widest =
            |widths: &mut dyn Iterator<Item = &str>| widths.map(measure_text_width).max().unwrap_or(0);
        let most = if all.len() > 1 { width / 4 } else { width * 2 / 5 };
        let widths = [0, 1].map(|column| widest(&mut rows.iter().map(|row| row.0[column])).min(most));
        let value_width = widest(&mut rows.iter().map(|row| row.1.as_str()));
        let room = width.saturating_sub(widths[0] + widths[1] + value_width + 6) as f64;
        let (low, high) = extent(rows.iter().filter_map(|row| Some(row.2?.y)).chain([0.0]));
        let cells = |value: f64| value.abs() / (high - low) * room;
        let line = |(labels, value, point, coloured): &([&str; 2], String, Option<&Point>, bool)| {
            let labels = labels.iter().zip(widths).filter(|(_, width)| *width > 0);
            let labels: String = labels.map(|(it, width)| fit(it, width, Alignment::Left) + "  ").collect();
            let bar = point.map_or(String::new(), |point| {
                let block = match point.flag {
                    Some(_) => "▯",
                    None if point.muted || !coloured => "░",
                    None => "█",
                };
                let (zero, length) = (cells(low).round() as usize, cells(point.y).round() as usize);
                let bar = if length == 0 && point.y > 0.0 { "▏".to_owned() } else { block.repeat(length) };
                " ".repeat(if point.y < 0.0 { zero - length } else { zero }) + &bar
            });
            format!("{labels}{value:>value_width$} {bar}").trim_end().to_owned()
        };
        rows.iter().map(line).collect()
    }

    /// One series in Braille dots, or a few in a symbol each.
    fn grid(&self, all: &[&Series], up: &Axis, width: usize) -> Vec<String> {
        let steps = up.ticks.len() - 1;
        let rows_per_step = 12usize.div_ceil(steps);
        let gutter = up.ticks.iter().map(|tick| measure_text_width(&tick.1)).max().unwrap_or(0);
        let (columns, rows) = (width - gutter - 2, steps * rows_per_step + 1);
        let across = self.domain_axis(columns as f64 * 7.0);
        let mut grid = vec![vec![' '; columns]; rows];
        // In cells, with each tick in the middle of one.
        let spot = |x: f64, y: f64| {
            (across.share(x) * (columns - 1) as f64 + 0.5, (1.0 - up.share(y)) * (rows - 1) as f64 + 0.5)
        };
        let coloured = all.iter().filter(|series| series.colour.is_some());
        let keyed: Vec<_> = coloured.zip(SYMBOLS).filter(|_| all.len() > 1).collect();
        let others = all.iter().filter(|series| !keyed.iter().any(|(it, _)| std::ptr::eq(**it, **series)));
        for (series, symbol) in others.map(|it| (it, None)).chain(keyed.iter().map(|it| (it.0, Some(it.1)))) {
            let mut put = |(x, y): (f64, f64), symbol: Option<char>| {
                let cell = &mut grid[(y as usize).min(rows - 1)][(x as usize).min(columns - 1)];
                *cell = symbol.unwrap_or_else(|| with_dot(*cell, x.fract(), y.fract()));
            };
            for [a, b] in series.points.array_windows().filter(|_| self.kind != ChartKind::Scatter) {
                let (from, to) = (spot(a.x, a.y), spot(b.x, b.y));
                let dots = ((to.0 - from.0).abs() * 2.0).max((to.1 - from.1).abs() * 4.0).ceil();
                for share in (0..dots as u32).map(|dot| f64::from(dot) / dots).filter(|_| a.run == b.run) {
                    put((from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share), None);
                }
            }
            let (count, is_scatter) = (series.points.len(), self.kind == ChartKind::Scatter);
            let has_picks = series.points.iter().any(|point| point.muted);
            let is_sparse =
                all.len() == 1 && (has_picks || count <= if is_scatter { 200 } else { columns / 3 });
            let symbol = symbol.or(is_sparse.then_some(SYMBOLS[0]));
            // A symbol at each point would hide a dense line.
            let every = if is_scatter { 1 } else { count.div_ceil(columns / 3) };
            for (place, point) in series.points.iter().rev().enumerate() {
                let plain = symbol.filter(|_| !point.muted && place.is_multiple_of(every));
                put(spot(point.x, point.y), point.flag.as_ref().map(|_| FLAGGED).or(plain));
            }
        }
        let line = |(row, cells): (usize, &Vec<char>)| {
            let tick =
                row.is_multiple_of(rows_per_step).then(|| up.ticks[steps - row / rows_per_step].1.as_str());
            let (label, edge) = (tick.unwrap_or_default(), if tick.is_some() { '┤' } else { '│' });
            format!("{label:>gutter$} {edge}{}", String::from_iter(cells)).trim_end().to_owned()
        };
        let mut lines: Vec<_> = grid.iter().enumerate().map(line).collect();
        lines.extend(ruler(&across, gutter + 2, width));
        if self.domain.scale == Scale::Number {
            lines.push(pad_str(&self.domain.name, width, Alignment::Center, Some("…")).trim_end().to_owned());
        }
        let rest = (all.len() > keyed.len().max(1)).then(|| format!("⠒ {} more", all.len() - keyed.len()));
        let key = keyed.iter().map(|(series, symbol)| format!("{symbol} {}", series.name)).chain(rest);
        let picked =
            all.iter().filter(|it| it.points.iter().any(|point| point.muted)).flat_map(|it| &it.points);
        let picked = picked.filter(|point| !point.muted && all.len() == 1);
        let key = key.chain(picked.take(5).map(|it| format!("{} {}: {}", SYMBOLS[0], it.label, short(it.y))));
        lines.extend(key.map(|entry| fit(&entry, width, Alignment::Left).trim_end().to_owned()));
        lines
    }

    /// A line of text to each series, on its own scale.
    fn sparklines(&self, all: &[&Series], width: usize) -> Vec<String> {
        const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let (start, end) = extent(self.points().map(|point| point.x));
        let columns =
            self.domain.slots.iter().filter(|it| (start..=end).contains(&it.0)).count().min(width / 4);
        let mut table = TextTable::new(["", "Trend", "Low", "High", "Last", ""]).with_numbers(2..5);
        let picks = all.iter().any(|series| series.colour.is_none());
        for series in all {
            let (low, high) = extent(series.points.iter().map(|point| point.y));
            let mut cells = vec![' '; columns];
            for point in &series.points {
                let column = ((point.x - start) / (end - start) * (columns - 1) as f64).round() as usize;
                cells[column] =
                    cells[column].max(LEVELS[((point.y - low) / (high - low) * 7.0).round() as usize]);
            }
            let last = &series.points[series.points.len() - 1];
            let name = format!("{}{}", if picks && series.colour.is_some() { "▶ " } else { "" }, series.name);
            let name = fit(&name, width / 4, Alignment::Left).trim_end().to_owned();
            let when = format!(
                "{}{}",
                last.label,
                last.flag.as_ref().map_or(String::new(), |_| format!(" {FLAGGED}"))
            );
            table.push([name, String::from_iter(cells), short(low), short(high), short(last.y), when]);
        }
        table.lines(Some(width))
    }
}

/// Adds a Braille dot at these shares of a cell's width and height, unless a symbol is there.
fn with_dot(cell: char, x: f64, y: f64) -> char {
    const BITS: [[u32; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
    let bit = BITS[(x * 2.0) as usize][(y * 4.0) as usize];
    match cell {
        ' ' => char::from_u32(0x2800 | bit).unwrap_or(cell),
        '\u{2800}'..='\u{28ff}' => char::from_u32(u32::from(cell) | bit).unwrap_or(cell),
        symbol => symbol,
    }
}

/// The axis beneath a grid that starts at column `left`, with the labels that fit.
fn ruler(axis: &Axis, left: usize, width: usize) -> [String; 2] {
    let (mut rule, mut labels) = (vec!['─'; width - left], String::new());
    for (x, label) in &axis.ticks {
        let (column, label) =
            ((axis.share(*x) * (rule.len() - 1) as f64).round() as usize, label.replace('\n', " "));
        let (length, used) = (measure_text_width(&label), measure_text_width(&labels));
        let start = (left + column).saturating_sub(length / 2).min(width.saturating_sub(length));
        if (used == 0 || start > used) && length <= width {
            rule[column] = '┬';
            labels += &format!("{}{label}", " ".repeat(start - used));
        }
    }
    [format!("{:>left$}{}", '└', String::from_iter(rule)), labels]
}
