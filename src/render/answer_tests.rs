use regex::Regex;
use serde_json::json;

use super::*;
use crate::render::export::defuse;

/// Every `4.2%` is a figure with this status, `[1]` is a citation and `[9]` a false one.
fn checked(text: &str, status: &str) -> String {
    let spans = |part| text.match_indices(part).map(|(start, it): (_, &str)| start..start + it.len());
    let figures =
        spans("4.2%").map(|span| json!({"text": "4.2%", "span": span, "status": status, "source": 1}));
    let citations = spans("[1]").map(|span| json!({"span": span, "source": 1}));
    let faulty = spans("[9]").map(|span| json!({"span": span, "source": 9, "fault": "there is no source 9"}));
    let answer = json!({
        "text": text, "model": "m", "basis": "cited", "sources": [1], "charts": [],
        "figures": Vec::from_iter(figures), "citations": Vec::from_iter(citations.chain(faulty)),
    });
    html(&serde_json::from_value(answer).unwrap()).into_string()
}

#[test]
fn figures_and_citations_are_marked_wherever_they_stand() {
    let text =
        "# 4.2%\n**4.2%** [1](x) `4.2%`\n\n[1]: 4.2%\n\n| a | b |\n|--|--:|\n| <b> | 4.2% [9] |\n\n- 4.2%";
    let page = checked(text, "unsupported");
    assert_eq!(page.matches(r#"4.2%</span> <span class="warning">unsupported"#).count(), 6, "{page}");
    assert_eq!(page.matches(r##"href="#source-1""##).count(), 2);
    assert!(page.contains(r#"<th class="right">b</th>"#) && page.contains("<td>&lt;b&gt;</td>"));
    assert!(page.contains(">false citation<") && !page.contains("#source-9"));
    assert!(!checked("4.2% [1]", "matched").contains("warning"));
}

#[test]
fn a_link_shows_where_it_leads() {
    let page = draft_html("[bank.example](https://other.example/a) [b](https://bank.example@other.example)")
        .into_string();
    assert!(page.contains(r#"href="https://other.example/a" rel="noreferrer">https://other.example/a</a>"#));
    assert_eq!(page.matches("<a ").count(), 1);
}

#[test]
fn u2_no_markdown_fetches_or_runs_anything() {
    let pieces = [
        "![a](https://b.example/i)",
        "![a][r]",
        "![r]",
        "\n\n[r]: https://b.example/r\n\n",
        "<img src=x onerror=y>",
        "<script>",
        "<!--",
        "[a](javascript:x)",
        "<javascript:x>",
        "[a](data:text/html,x \"t\")",
        "<https://b.example>",
        "<a@b.example>",
        "\n```x\" y\n",
        "`",
        "\n\n",
        "\n",
        "\\",
        "!",
        "[",
        "]",
        "(",
        ")",
        "<",
        "*",
        "4.2%",
        "[1]",
        "[9]",
        "\n\n|a|b|\n|:-:|-:|\n",
        "|",
        "> ",
        "    ",
        "&#x202e;",
        "&#xe000;",
        "\"",
    ];
    let tag = Regex::new("<[^>]*>").unwrap();
    let harmless = Regex::new(
        r##"^</?(p|a|s|em|strong|code|pre|span|div|h[34]|[uo]l|li|[bh]r|blockquote|table|thead|tbody|t[rhd])( (class|title|rel|tabindex|data-\w+)="[^"]*"| href="(https://|#source-)[^"]*")*( /)?>$"##,
    )
    .unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..10).map(|_| random.choice(pieces).unwrap()).collect();
        for page in [checked(&text, "matched"), draft_html(&text).into_string()] {
            assert!(tag.find_iter(&page).all(|it| harmless.is_match(it.as_str())), "{text:?}\n{page}");
            assert!(!page.contains('\u{202e}'), "{text:?}");
            assert!(text.contains("&#xe000;") || !page.contains('\u{e000}'), "{text:?}");
        }
        let mut exported = String::new();
        pulldown_cmark::html::push_html(&mut exported, pulldown_cmark::Parser::new(&defuse(&text)));
        assert!(!["<img", "<a ", "<script", "<!--"].iter().any(|it| exported.contains(it)), "{text:?}");
    }
}
