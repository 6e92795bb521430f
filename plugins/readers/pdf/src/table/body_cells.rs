//! Builds the cells of a table's body: joins wrapped lines, and finds the rows that each label spans.

use super::rows::{MAX_WRAP_PITCH, Row, group_rows};
use super::{Cell, Columns, Region};
use crate::layout::starts_as_continuation;

/// Returns the cells of `body`, whose first row is `first_row`.
pub fn build_body_cells(body: Region, columns: &Columns, first_row: usize) -> Vec<Cell> {
    let mut rows = group_rows(body, columns);
    let mut cells_by_column: Vec<Vec<Cell>> = columns.spans.iter().map(|_| Vec::new()).collect();
    for (row_index, row) in (first_row..).zip(&mut rows) {
        // A heading that is centred over the value columns labels the rows below it.
        if let [cell] = &mut row.cells[..]
            && cell.is_words()
            && cell.columns.len() > 1
        {
            cell.columns = 0..1;
        }
        for mut cell in row.cells.drain(..) {
            let column = &mut cells_by_column[cell.columns.start];
            match column.last_mut() {
                Some(above) if above.rows.start == row_index => above.phrases.append(&mut cell.phrases),
                _ => column.push(Cell { rows: row_index..row_index + 1, ..cell }),
            }
        }
    }
    if body.is_lattice {
        for (cells, span) in cells_by_column.iter_mut().zip(&columns.spans) {
            let is_open =
                |row: &Row| row.ruled_gap.is_some_and(|gap| !body.rules.has_horizontal(gap, span.center()));
            let boxes: Vec<usize> = rows.chunk_by(|_, row| is_open(row)).map(<[Row]>::len).collect();
            *cells = span_rows(std::mem::take(cells), &boxes, first_row);
        }
    }
    cells_by_column.into_iter().flatten().collect()
}

/// Extends a label over its ruled box if it is alone in it. `boxes` has the row count of each box of the
/// column.
fn span_rows(cells: Vec<Cell>, boxes: &[usize], first_row: usize) -> Vec<Cell> {
    let (mut remaining, mut spanned, mut start) = (cells.into_iter().peekable(), Vec::new(), first_row);
    for row_count in boxes {
        let rows = start..start + row_count;
        start = rows.end;
        let parts: Vec<Cell> =
            std::iter::from_fn(|| remaining.next_if(|cell| cell.rows.start < rows.end)).collect();
        let is_label = |cell: &Cell| cell.is_words() || cell.columns.start == 0 && parts.len() == 1;
        let is_wrapped = |[upper, lower]: &[Cell; 2]| {
            let (upper, lower) = (upper.get_last_phrase(), lower.get_first_phrase());
            lower.baseline - upper.baseline < MAX_WRAP_PITCH * lower.size
        };
        // A label in every row is one label only if its later lines read as continuations.
        let is_continued = parts.len() < *row_count
            || parts[1..].iter().all(|cell| starts_as_continuation(&cell.get_first_phrase().text));
        if !parts.is_empty()
            && is_continued
            && parts.iter().all(is_label)
            && parts.array_windows().all(is_wrapped)
            && (boxes.len() > 1 || parts.len() == 1)
        {
            let columns = parts[0].columns.clone();
            spanned.push(Cell {
                rows,
                columns,
                phrases: parts.into_iter().flat_map(|cell| cell.phrases).collect(),
            });
        } else {
            spanned.extend(parts);
        }
    }
    spanned
}
