use fastrand::Rng;
use pdf_reader::read_pdf;

use crate::support::{draw_rows, format_tables, read_pages, write_pdf};

/// Returns a header and rows in which a fifth of the values after the first column are missing.
fn generate_rows(random: &mut Rng, column_count: usize) -> Vec<String> {
    let header = ["Name", "Sales", "Costs", "Staff", "Sites", "Debt"][..column_count].join("|");
    let rows = (0..random.usize(3..25)).map(|row| {
        let values = (1..column_count).map(|column| match column > 1 && random.u8(..5) == 0 {
            true => "|".to_owned(),
            false => format!("|{}.{}", random.i32(-999..99_999), random.u8(..10)),
        });
        format!("Unit {row}{}", values.collect::<String>())
    });
    std::iter::once(header).chain(rows).collect()
}

fn draw_lattice(row_count: usize, column_count: usize) -> String {
    let draw_row = |row| {
        (0..column_count).map(move |column| format!("{} {} 80 14 re S\n", 46 + 80 * column, 496 - 14 * row))
    };
    (0..row_count).flat_map(draw_row).collect()
}

#[test]
fn generated_tables_round_trip_in_any_drawing_order_and_rotation() {
    let mut random = Rng::with_seed(1);
    for _ in 0..150 {
        let column_count = random.usize(2..=6);
        let rows = generate_rows(&mut random, column_count);
        let lattice = if random.bool() { draw_lattice(rows.len(), column_count) } else { String::new() };
        let content = draw_rows(50, 500, &rows) + &lattice;
        let mut operations: Vec<&str> = content.lines().collect();
        random.shuffle(&mut operations);
        let rotation = ["", "0 1 -1 0 600 0 cm", "-1 0 0 -1 600 800 cm"][random.usize(..3)];
        assert_eq!(format_tables(&read_pages(&[&format!("{rotation}\n{}", operations.join("\n"))])), [rows]);
    }
}

#[test]
fn mutated_files_give_a_document_or_a_message() {
    let (mut random, mut success_count) = (Rng::with_seed(7), 0);
    for _ in 0..300 {
        let rows = generate_rows(&mut random, 3);
        let table = draw_rows(50, 500, &rows);
        let mut bytes = write_pdf(&[&(draw_lattice(rows.len(), 3) + &table), &table, "/X Do"], "", "");
        for _ in 0..12 {
            let index = random.usize(..bytes.len());
            bytes[index] = random.u8(32..127);
        }
        match read_pdf(bytes, None) {
            Ok(_) => success_count += 1,
            Err(error) => assert!(error.to_string().contains("ask the user"), "{error}"),
        }
    }
    assert!(success_count > 100);
}

#[test]
fn random_layouts_lose_no_text() {
    let mut random = Rng::with_seed(3);
    for _ in 0..400 {
        let mut page = draw_rows(50, 790, &["Z"]);
        for _ in 0..random.usize(4..60) {
            let (x, y) = (50 + 40 * random.usize(..6) + random.usize(..9), 700 - 7 * random.usize(..24));
            page += &match random.u8(..8) {
                0 => format!("{x} {y} {} {} re S\n", random.u8(..), random.u8(..60)),
                _ => draw_rows(
                    x,
                    y,
                    &[["12", "3.5", "Total", "and more words", "-", "2024"][random.usize(..6)]],
                ),
            };
        }
        let document = read_pages(&[&page]);
        let text = format_tables(&document).concat().concat() + &document.pages[0].text;
        assert!(
            ["Z", "Total", "2024"]
                .iter()
                .all(|word| text.contains(word) == page.contains(&format!("({word})"))),
            "{page}"
        );
    }
}
