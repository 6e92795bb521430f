//! Splits rows into blocks, each with the titles, header, body and notes of one table.

use super::RowView;
use super::bands::find_bands;
use super::header::{count_labels_over_figures, extend_downward, find_data_row, find_header, get_stub_width};
use crate::source::CellClass;
use crate::value::{contains_word, is_unit_phrase};

const MAX_PREAMBLE_ROW_COUNT: usize = 20;
/// Each level splits columns and then rows.
const MAX_DEPTH: usize = 3;

/// What is known of the structure before the rows are read.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub is_single_table: bool,
    /// Whether the first row is the table's own, and not a title.
    pub has_no_titles: bool,
    /// The caller's count of header rows.
    pub header_row_count: Option<usize>,
    /// The number of the last row that the format marks as a title or a header.
    pub last_header_row: Option<u32>,
}

#[derive(Default)]
pub struct Block<'s, 'a> {
    /// The index in the source row of the views' first cell.
    pub first_column: usize,
    pub titles: Vec<RowView<'s, 'a>>,
    pub header: Vec<RowView<'s, 'a>>,
    pub body: Vec<RowView<'s, 'a>>,
    pub notes: Vec<RowView<'s, 'a>>,
}

impl Block<'_, '_> {
    /// Returns whether it is a few keys with their values, as above a bank statement, or only a title.
    fn is_preamble(&self) -> bool {
        let rows = || self.header.iter().chain(&self.body);
        let is_value = |row: &RowView| {
            row.filled_cells()
                .skip(1)
                .all(|(_, cell)| matches!(cell.class, CellClass::Figure | CellClass::Mark | CellClass::Year))
        };
        let is_table = !self.header.is_empty() && self.body.iter().all(is_value);
        self.body.is_empty()
            || !is_table
                && rows().count() <= MAX_PREAMBLE_ROW_COUNT
                && rows().all(|row| row.filled_count() <= 2)
    }
}

/// `rows` must not be empty.
pub fn find_blocks<'s, 'a>(rows: &[RowView<'s, 'a>], hints: Hints) -> Vec<Block<'s, 'a>> {
    split_columns(rows, hints, 0, 0)
}

fn split_columns<'s, 'a>(
    rows: &[RowView<'s, 'a>],
    hints: Hints,
    first_column: usize,
    depth: usize,
) -> Vec<Block<'s, 'a>> {
    let bands = find_bands(if hints.is_single_table { &[] } else { rows });
    let mut blocks: Vec<Block> = Vec::new();
    for band in &bands {
        let mut band_blocks =
            split_rows(&RowView::restrict(rows, band), hints, first_column + band.start, depth);
        // One title can stand over all the tables beside it.
        for block in band_blocks.iter_mut().filter(|block| block.titles.is_empty()) {
            let get_first_number = |block: &Block| block.header.first().map(|row| row.number);
            let neighbour =
                blocks.iter().rev().find(|left| get_first_number(left) == get_first_number(block));
            block.titles = neighbour.map(|left| left.titles.clone()).unwrap_or_default();
        }
        blocks.extend(band_blocks);
    }
    blocks
}

fn split_rows<'s, 'a>(
    mut rows: &[RowView<'s, 'a>],
    hints: Hints,
    first_column: usize,
    depth: usize,
) -> Vec<Block<'s, 'a>> {
    let mut blocks: Vec<Block> = Vec::new();
    while !rows.is_empty() {
        let (mut block, row_count) = read_block(rows, hints, blocks.is_empty());
        block.first_column = first_column;
        let block_rows;
        (block_rows, rows) = rows.split_at(row_count);
        let is_whole_band = blocks.is_empty() && rows.is_empty();
        if !hints.is_single_table && !is_whole_band && depth < MAX_DEPTH && find_bands(block_rows).len() > 1 {
            blocks.extend(split_columns(block_rows, hints, first_column, depth + 1));
            continue;
        }
        if let Some(previous) = blocks.last().filter(|previous| previous.first_column == first_column) {
            inherit_header(&mut block, previous);
        }
        let is_first_table = blocks.len() == 1;
        if let Some(preamble) =
            blocks.pop_if(|previous| previous.body.is_empty() || is_first_table && previous.is_preamble())
            && block.titles.first().map(|row| row.number)
                != preamble.titles.first().map(|row| row.number).or(Some(0))
        {
            block.titles =
                [preamble.titles, preamble.header, preamble.body, preamble.notes, block.titles].concat();
        }
        blocks.push(block);
    }
    blocks
}

/// Returns the first block of `rows`, and how many rows it takes.
fn read_block<'s, 'a>(rows: &[RowView<'s, 'a>], hints: Hints, is_first: bool) -> (Block<'s, 'a>, usize) {
    let marked_count =
        hints.last_header_row.filter(|_| is_first).map(|last| rows.partition_point(|row| row.number <= last));
    let header_range = match (hints.header_row_count, marked_count) {
        (Some(count), _) if hints.has_no_titles => 0..count.min(rows.len()),
        (None, Some(count)) if count < rows.len() => {
            let is_title = |row: &&RowView| row.is_lone() && row.is_filled(0) && !rows[count].is_lone();
            let start = rows[..count].iter().take_while(is_title).count();
            let end = count - rows[start..count].iter().rev().take_while(is_title).count();
            start..if start < end { extend_downward(rows, start..end) } else { start }
        }
        (count, _) => find_header(rows, count),
    };
    let mut block = Block {
        titles: rows[..header_range.start].to_vec(),
        header: rows[header_range.clone()].to_vec(),
        ..Block::default()
    };
    let mut index = header_range.end;
    let mut next_start = rows.len();
    while index < rows.len() {
        let title_count = || block.body.iter().rev().take_while(|row| is_title_or_note(**row)).count();
        let is_set_apart =
            rows[index].follows_blank || block.body.last().is_some_and(|row| is_title_or_note(*row));
        let repeat_count = count_repeated_header_rows(&block.header, &rows[index..]);
        if repeat_count > 0
            && block.body[block.body.len() - title_count()..].iter().all(|row| is_continuation(*row, &block))
        {
            // A header that is repeated on each page of one table.
            block.body.truncate(block.body.len() - title_count());
            block.body.extend(
                rows[index..index + repeat_count]
                    .iter()
                    .filter(|row| row.run_index.is_some())
                    .map(|row| RowView { cells: &[], ..*row }),
            );
            index += repeat_count;
            continue;
        }
        let may_split = !hints.has_no_titles
            && (!hints.is_single_table || rows[index].has_empty_stub(1) || repeat_count > 0);
        if may_split && (repeat_count > 0 || starts_header(&rows[index..], &block, is_set_apart)) {
            let between = &block.body[block.body.len() - title_count()..];
            let next_title_count = count_titles(between);
            block.body.truncate(block.body.len() - next_title_count);
            next_start = index - next_title_count;
            break;
        }
        block.body.push(rows[index]);
        index += 1;
    }
    block.notes = block.body.split_off(find_first_note(&block, next_start < rows.len()));
    (block, next_start.max(1))
}

fn is_title_or_note(row: RowView) -> bool {
    row.run_index.is_none()
        && (row.is_lone() && !row.has_figures() || row.starts_note() && !row.has_figures())
}

fn is_continuation(row: RowView, block: &Block) -> bool {
    let sentence = row.to_sentence();
    contains_word(&sentence, "continued cont contd")
        || block.titles.iter().any(|title| title.to_sentence() == sentence)
}

/// Returns the length of `header` if `rows` begin with the same cells, and otherwise 0.
fn count_repeated_header_rows(header: &[RowView], rows: &[RowView]) -> usize {
    let is_same = |(left, right): (&RowView, &RowView)| {
        left.filled_cells()
            .map(|(index, cell)| (index, &cell.content))
            .eq(right.filled_cells().map(|(index, cell)| (index, &cell.content)))
    };
    let is_repeated = rows.len() > header.len()
        && header.iter().zip(rows).all(is_same)
        && header.iter().any(|row| !row.is_lone());
    if is_repeated { header.len() } else { 0 }
}

/// Of the lone rows between two tables, counts the last ones that are the second table's titles.
fn count_titles(between: &[RowView]) -> usize {
    let candidates = between.iter().rev().take_while(|row| !row.starts_note()).count();
    let candidates = &between[between.len() - candidates..];
    // Unmarked lines that directly follow a note continue it.
    let first = candidates.iter().position(|row| row.follows_blank).unwrap_or(0);
    let numbered = candidates.iter().rposition(|row| row.is_numbered_title());
    candidates.len() - numbered.unwrap_or(first)
}

/// Returns whether the first of `rows`, which is under the body of `block`, begins another table's header.
fn starts_header(rows: &[RowView], block: &Block, is_set_apart: bool) -> bool {
    let row = rows[0];
    if row.has_figures() || row.starts_note() || row.run_index.is_some() {
        return false;
    }
    let Some(data_row) = find_data_row(&rows[1..]) else {
        // Two tables of text differ in width.
        let width = block.header.iter().map(|row| row.extent()).max().unwrap_or(usize::MAX);
        let has_title = block.body.last().is_some_and(|title| title.is_lone() && title.follows_blank);
        let is_other_width = row.extent() != width
            && rows.get(1).is_some_and(|next| next.extent() == row.extent() && !next.follows_blank);
        return !row.is_lone() && is_other_width && (has_title || row.follows_blank && row.extent() > width);
    };
    let stub_width = get_stub_width(data_row);
    let has_empty_stub = row.has_empty_stub(stub_width);
    let label_count = count_labels_over_figures(row, data_row);
    let values = || row.filled_cells().filter(|(index, _)| *index >= stub_width);
    if row.is_lone() || has_empty_stub && values().count() == 1 {
        // One label over the figures is a section, unless it replaces a row of several units.
        let replaces_units = block.header.last().is_some_and(|last| {
            last.is_unit_row(stub_width)
                && last.filled_cells().filter(|(index, _)| *index >= stub_width).count() > 1
        });
        return has_empty_stub && label_count > 0 && replaces_units && is_unit_phrase(&row.to_sentence());
    }
    let has_words = values().any(|(_, cell)| cell.class == CellClass::Text);
    let precedes_words = rows
        .get(1)
        .is_some_and(|next| !next.is_lone() && !next.has_figures() && next.has_empty_stub(stub_width));
    let is_header_like =
        has_words || row.is_year_sequence() || precedes_words || has_empty_stub && is_set_apart;
    let is_bold = row.filled_cells().all(|(_, cell)| cell.attributes.is_bold) && has_words;
    let repeats_stub =
        block.header.iter().any(|upper| upper.is_filled(0) && upper.get_label(0) == row.get_label(0));
    let repeats_years = block.header.iter().any(|upper| {
        values()
            .all(|(index, cell)| upper.cells.get(index).is_some_and(|above| above.content == cell.content))
    });
    let figure_column_count =
        values().filter(|(index, _)| data_row.get_class(*index) == CellClass::Figure).count();
    label_count > 0
        && label_count * 2 >= figure_column_count
        && (repeats_years || is_header_like && (is_set_apart || has_empty_stub || is_bold || repeats_stub))
}

/// A header with no title and no stub, such as a second row of units, replaces one row of the header above it.
fn inherit_header<'s, 'a>(block: &mut Block<'s, 'a>, previous: &Block<'s, 'a>) {
    let Some(stub_width) = find_data_row(&block.body).map(get_stub_width) else { return };
    let ([row], []) = (&block.header[..], &previous.notes[..]) else { return };
    let has_same_width = previous.header.iter().any(|upper| upper.extent() >= row.extent());
    let is_unit_row = row.is_unit_row(stub_width);
    if !row.has_empty_stub(stub_width) || !has_same_width || !is_unit_row && !block.titles.is_empty() {
        return;
    }
    let list_indexes = |row: &RowView| -> Vec<_> {
        row.filled_cells().map(|(index, _)| index).filter(|&index| index >= stub_width).collect()
    };
    let replaced = previous.header.iter().rposition(|upper| {
        if is_unit_row {
            upper.is_unit_row(stub_width) && upper.has_empty_stub(stub_width)
        } else {
            list_indexes(upper) == list_indexes(row)
        }
    });
    let mut header = previous.header.clone();
    match replaced {
        Some(index) if header.len() > 1 => header[index] = *row,
        None if is_unit_row || previous.body.is_empty() => header.push(*row),
        _ => return,
    }
    // The lone rows above the new header row are sections of the table that it continues.
    let sections = std::mem::replace(&mut block.titles, previous.titles.clone());
    let open_sections = previous
        .body
        .iter()
        .copied()
        .take_while(|row| row.is_lone())
        .filter(|_| previous.body.iter().all(|row| row.is_lone()));
    block.body.splice(0..0, open_sections.chain(sections));
    block.header = header;
}

/// Returns the index of the body's first footnote, or the body's length.
fn find_first_note(block: &Block, precedes_table: bool) -> usize {
    let Block { header, body, .. } = block;
    let width = header.iter().chain(body.first()).map(|row| row.extent()).max().unwrap_or(0);
    let is_one_column = header.iter().chain(body.first()).all(|row| row.is_lone())
        && header.iter().all(|row| row.is_filled(0));
    let may_be_note = |row: &&RowView| {
        let is_narrow =
            row.extent() * 2 <= width || row.filled_count() <= 2 && !row.has_figures() && width > 2;
        // A footnote's number can have a cell of its own.
        let is_numbered = row.extent() == 2
            && width > 2
            && row.get_label(0).len() <= 3
            && row.get_label(1).split(' ').count() > 3;
        row.run_index.is_none() && (row.is_lone() || is_numbered || is_narrow || row.starts_note())
    };
    let first_candidate = (body.len() - body.iter().rev().take_while(may_be_note).count()).max(1);
    let starts_notes = |row: &RowView| {
        let index = row.first_filled_index();
        let text = row.get_label(index);
        // A lone first cell could be a row whose values are missing, so it must be words that stand apart.
        let stands_apart = row.follows_blank
            || row.has_spans()
            || text.ends_with([':', '.'])
            || text.len() > 50
            || precedes_table;
        let is_sentence = text.contains(' ')
            && (stands_apart || row.cells.len() == 1 && row.cells[0].attributes.marker.is_some());
        let is_lone_note =
            !is_one_column && row.is_lone() && row.get_class(index) == CellClass::Text && is_sentence;
        is_lone_note
            || row.starts_note()
                && !row.has_figures()
                && (row.extent() != width || row.follows_blank || text.contains(':'))
    };
    (first_candidate..body.len()).find(|&index| starts_notes(&body[index])).unwrap_or(body.len())
}
