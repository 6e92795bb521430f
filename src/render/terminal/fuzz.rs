//! Any Markdown is inert and fits its rows.

use super::{Draft, Styled};
use crate::fuzz;

#[test]
fn fuzz_markdown() {
    let seeds = [
        "# Tides\nThe **sea** *rises* `twice` [1].\n\n1. Brest\n   - at ![a](http://b/1) [c][d]\n\n> Said<br>the\n> pilot\n\n[d]: e\n\n---",
        "| Port | Height |\n|:--|--:|\n| 東京、 | 2.1&#27; |\n\n```sh\necho\ta\r\n```\n<div>\n&#x202e;e\u{301}</div>",
    ];
    fuzz::run(&seeds, |input| {
        let (mut draft, width) = (Draft::default(), 2 + input.len() % 60);
        fuzz::text(input).split_inclusive(' ').for_each(|piece| draft.push(piece));
        let lines = Styled::lines(draft.last_lines(width));
        assert!(!lines.unstyled().contains(['\x1b', '\r', '\t', '\u{202e}']));
        assert!(lines.rows(width).iter().all(|row| row.width() <= width));
        assert!(super::markdown(draft.whole(), width).len() <= 4 * input.len() + 4);
        true
    });
}
