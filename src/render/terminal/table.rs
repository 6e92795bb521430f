//! A Markdown table, of which no cell is ever cut or left out.

use pulldown_cmark::Alignment;

use super::{DIM, Styled};

const GAP: usize = 2;

pub(super) struct Table {
    pub alignments: Vec<Alignment>,
    /// The heading first.
    pub rows: Vec<Vec<Styled>>,
}

impl Table {
    pub fn lines(&self, width: usize) -> Vec<Styled> {
        let Some(widths) = self.fit(width) else { return self.records(width) };
        let alignments: Vec<_> = (0..widths.len()).map(|column| self.alignment(column)).collect();
        let mut rows = self.rows.iter().map(|row| row_lines(row, &widths, &alignments));
        let rules: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
        let rule = Styled::new(&DIM, &rules.join(&" ".repeat(GAP)));
        rows.next().into_iter().flatten().chain([rule]).chain(rows.flatten()).collect()
    }

    /// Each column gets its longest word, and then those that need least get the room that is left.
    fn fit(&self, width: usize) -> Option<Vec<usize>> {
        let widest = |wrapped_at: usize| -> Vec<usize> {
            let of_column = |column| {
                let lines = self.column(column).flat_map(|cell| cell.wrap(wrapped_at));
                lines.map(|line| line.width()).max().unwrap_or(0)
            };
            (0..self.alignments.len()).map(of_column).collect()
        };
        let (mut widths, wanted) = (widest(0), widest(width));
        let mut room = (width + GAP).checked_sub(widths.iter().map(|width| width + GAP).sum())?;
        let mut columns: Vec<_> = (0..widths.len()).collect();
        columns.sort_by_key(|&column| wanted[column].saturating_sub(widths[column]));
        for (served, &column) in columns.iter().enumerate() {
            let share = wanted[column].saturating_sub(widths[column]).min(room / (columns.len() - served));
            widths[column] += share;
            room -= share;
        }
        Some(widths)
    }

    /// Numbers go to the right unless the table says otherwise.
    fn alignment(&self, column: usize) -> Alignment {
        let is_number = |text: String| {
            let digits = text.trim_start_matches(['+', '-', '−', '–', '$', '€', '£', '¥', '~']);
            digits.chars().next().is_none_or(|first| first.is_ascii_digit())
        };
        match self.alignments[column] {
            Alignment::None
                if column > 0 && self.column(column).skip(1).map(Styled::unstyled).all(is_number) =>
            {
                Alignment::Right
            }
            given => given,
        }
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &Styled> {
        self.rows.iter().filter_map(move |row| row.get(column))
    }

    /// For a window too narrow for the columns: each cell on a line, after its heading.
    fn records(&self, width: usize) -> Vec<Styled> {
        let Some((headings, rows)) = self.rows.split_first() else { return Vec::new() };
        if rows.is_empty() {
            return headings.iter().flat_map(|heading| heading.wrap(width)).collect();
        }
        let labels: Vec<_> = headings.iter().map(|it| it.clone().clip(200).and(&DIM, ": ")).collect();
        let record = |row: &Vec<Styled>| {
            let pairs = labels.iter().zip(row).map(|(label, cell)| label.clone().then(cell.clone()));
            Styled::lines(pairs).hang(width).wrap(usize::MAX)
        };
        rows.iter().map(record).collect::<Vec<_>>().join(&Styled::default())
    }
}

fn row_lines(row: &[Styled], widths: &[usize], alignments: &[Alignment]) -> Vec<Styled> {
    let cells: Vec<_> = row.iter().zip(widths).map(|(cell, &width)| cell.wrap(width)).collect();
    let line = |number: usize| {
        let (mut line, mut owed) = (Styled::default(), 0);
        for ((cell, &width), alignment) in cells.iter().zip(widths).zip(alignments) {
            let text = cell.get(number).cloned().unwrap_or_default();
            let spare = width.saturating_sub(text.width());
            let before = match alignment {
                Alignment::Right => spare,
                Alignment::Center => spare / 2,
                Alignment::Left | Alignment::None => 0,
            };
            owed += before;
            if spare < width {
                line = line.then(Styled::plain(&" ".repeat(std::mem::take(&mut owed)))).then(text);
            }
            owed += spare - before + GAP;
        }
        line
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}
