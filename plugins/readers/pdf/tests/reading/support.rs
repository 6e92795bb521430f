//! Writes PDF files and formats grids.

use grid::{Grid, Value};
use pdf_reader::{PdfDocument, read_pdf};

/// Returns a PDF with these content streams. Each page is 600 × 800 points and has Helvetica as `/F`, and a
/// form `/X` that shows text and then draws itself.
pub fn write_pdf(pages: &[&str], page_entries: &str, trailer_entries: &str) -> Vec<u8> {
    let write_stream =
        |entries: &str, data: &str| format!("<<{entries}/Length {}>>\nstream\n{data}\nendstream", data.len());
    let kids: String = (0..pages.len()).map(|index| format!("{} 0 R ", 5 + 2 * index)).collect();
    let resources = "/Resources<</Font<</F 3 0 R>>/XObject<</X 4 0 R>>>>/MediaBox[0 0 600 800]";
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}{resources}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
        write_stream("/Subtype/Form", "BT /F 10 Tf (Stamp) Tj ET 1 0 0 1 0 -12 cm /X Do"),
    ];
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R{page_entries}>>", objects.len() + 2));
        objects.push(write_stream("", page));
    }
    let (mut file, mut xref) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (number, object) in (1..).zip(&objects) {
        xref += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, offset) = (objects.len() + 1, file.len());
    let trailer = format!("trailer\n<</Size {size}/Root 1 0 R{trailer_entries}>>");
    format!("{file}xref\n0 {size}\n{xref}{trailer}\nstartxref\n{offset}\n%%EOF").into_bytes()
}

pub fn read_pages(pages: &[&str]) -> PdfDocument {
    read_pdf(write_pdf(pages, "", ""), None).unwrap()
}

pub fn draw_text(x: usize, y: usize, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

/// Draws `rows` downwards from `(left, top)`, 14 points apart. `|` separates cells, which are 80 points apart.
pub fn draw_rows(left: usize, top: usize, rows: &[impl AsRef<str>]) -> String {
    let mut content = String::new();
    for (row, cells) in rows.iter().enumerate() {
        for (column, text) in cells.as_ref().split('|').enumerate() {
            content += &draw_text(left + 80 * column, top - 14 * row, text);
        }
    }
    content
}

/// Returns each row with `|` between its cells, and `^` before a footnote marker.
pub fn format_rows(grid: &Grid) -> Vec<String> {
    let row_count = grid.cells().map(|cell| cell.row + 1).max().unwrap();
    let column_count = grid.cells().map(|cell| cell.column + 1).max().unwrap();
    let format_cell =
        |row, column| match grid.find_cell(row, column).map(|cell| (cell.value, &cell.attributes.marker)) {
            Some((Value::Text(text), Some(marker))) => format!("{text}^{marker}"),
            Some((Value::Text(text), None)) => text.to_owned(),
            _ => String::new(),
        };
    let format_row =
        |row| (0..column_count).map(|column| format_cell(row, column)).collect::<Vec<_>>().join("|");
    (0..row_count).map(format_row).collect()
}

pub fn format_tables(document: &PdfDocument) -> Vec<Vec<String>> {
    document.tables.iter().map(format_rows).collect()
}
