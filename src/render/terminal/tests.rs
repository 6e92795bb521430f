use super::*;
use crate::record::{Answer, Basis, Citation, Figure, Status};

fn text(lines: Vec<Styled>) -> String {
    Styled::lines(lines).unstyled()
}

fn shown(source: &str, width: usize) -> String {
    text(markdown(source, width))
}

#[test]
fn blocks_are_laid_out_and_wrapped_inside_their_margins() {
    let source = "# Tides\nThe **sea** rises *twice* a day.\n\n1. Brest has a big range\n   - at `springs`\n1. Nice\n\n\
                  > Said the\n> pilot\n\n```sh\necho  a very long line of code\n```\n### End";
    let expected = "Tides\n─────\n\nThe sea rises twice\na day.\n\n1. Brest has a big\n   range\n   • at springs\n\
                    2. Nice\n\n│ Said the\n│ pilot\n\n    echo  a very long line of code\n\nEnd";
    assert_eq!(shown(source, 20), expected);
}

#[test]
fn a_table_aligns_then_wraps_then_becomes_records() {
    let source = "| Port | Height |\n|---|---|\n| 東京 | 2.1 |\n| Saint Malo | 12.75 |";
    assert_eq!(
        shown(source, 40),
        "Port        Height\n──────────  ──────\n東京           2.1\nSaint Malo   12.75"
    );
    assert_eq!(shown(source, 13), "Port   Height\n─────  ──────\n東京      2.1\nSaint   12.75\nMalo");
    assert_eq!(shown(source, 12), "Port: 東京\nHeight: 2.1\n\nPort:\n  Saint Malo\nHeight:\n  12.75");
}

#[test]
fn a_long_line_hangs_beneath_its_margin_or_its_second_column() {
    let hung =
        Styled::plain("one two three four five\n   one two three four\n Key  one two three four").hang(16);
    assert_eq!(
        hung.unstyled(),
        "one two three\n  four five\n   one two three\n   four\n Key  one two\n      three four"
    );
}

#[test]
fn wide_characters_break_anywhere_but_before_punctuation() {
    assert_eq!(shown("東京の潮位は、高い。", 12), "東京の潮位\nは、高い。");
}

#[test]
fn u2_links_images_and_html_are_text_and_a_citation_is_never_a_link() {
    let source = "![a](http://b/1) [c][d] <img src=x> <http://b/3> [1](http://b/4)\n\n[d]: javascript:e\n\n[2]: http://b/5";
    let expected =
        "Image: a (http://b/1) c (javascript:e) <img src=x> http://b/3 [1](http://b/4)\n\n[2]: http://b/5";
    assert_eq!(shown(source, 100), expected);
}

#[test]
fn a_warning_follows_its_figure_in_any_markup() {
    for (source, expected) in [
        ("Up **4.2** [9].", "Up 4.2 (unsupported) [9] (false citation)."),
        ("&amp; `4.2` [9]", "& 4.2 (unsupported) [9] (false citation)"),
        ("[a](x/4.2) [9]", "a (x/4.2) (unsupported) [9] (false citation)"),
        ("|a|\n|-|\n|4.2 [9]|", "4.2 (unsupported) [9] (false citation)"),
    ] {
        let span = |part: &str| source.find(part).map(|start| start..start + part.len()).unwrap();
        let figure = Figure {
            text: "4.2".into(),
            span: span("4.2"),
            status: Status::Unsupported,
            reason: None,
            source: None,
            cell: None,
            holds_within: None,
            reason_code: None,
            settled_by: None,
            relations: Vec::new(),
        };
        let marked = Answer {
            text: source.into(),
            model: "lab/m".into(),
            basis: Basis::Cited,
            sources: Vec::new(),
            citations: vec![Citation { span: span("[9]"), source: 9, fault: Some("none".into()) }],
            figures: vec![figure],
            charts: Vec::new(),
            wording_checked: true,
        };
        assert_eq!(answer(&marked, 80).pop().unwrap().unstyled(), expected);
    }
}

#[test]
fn u1_any_text_at_any_width_is_inert_keeps_its_words_and_fits_its_rows() {
    let pieces = [
        " word ",
        "東京",
        "\n",
        "\n\n",
        "\n- ",
        "\n> ",
        "\n# ",
        "**",
        "`",
        "\n\n|a|b|\n|-|-|\n|c|d|\n\n",
        "\t",
        "&#27;[2J",
        "\x1b[2J",
        "&#x202e;",
        "\r",
        "\n```\n",
        "[1]",
        "é",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let source: String = (0..20).map(|_| random.choice(pieces).unwrap()).collect();
        let width = random.usize(2..60);
        let lines = Styled::lines(markdown(&source, width));
        let text = lines.unstyled();
        assert!(!text.contains(['\x1b', '\r', '\t', '\u{202e}']), "{source:?}");
        assert_eq!(text.matches("word").count(), source.matches("word").count(), "{source:?}");
        assert!(lines.rows(width).iter().all(|row| row.width() <= width), "{source:?}");
    }
}

#[test]
fn a_long_draft_ends_as_the_whole_does_but_only_its_end_is_laid_out() {
    for (opening, repeated) in
        [("", "Some words.\n\n"), ("", "- item\n"), ("```\n", "# code *a*\n"), ("|a|b|\n|-|-|\n", "|c|1|\n")]
    {
        let mut draft = Draft::default();
        draft.push(opening);
        (0..10_000).for_each(|_| draft.push(repeated));
        let (end, whole) = (draft.last_lines(40), markdown(draft.whole(), 40));
        assert!(end.len() < whole.len() / 3);
        assert_eq!(end[end.len() - 100..], whole[whole.len() - 100..]);
    }
}
