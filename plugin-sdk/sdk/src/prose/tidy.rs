const LISTED_NAMES: usize = 3;

/// The text of a snippet of HTML, on one line.
pub fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<');
    let start = pieces.next().unwrap_or_default().to_owned();
    let text = pieces.fold(start, |text, piece| match piece.split_once('>') {
        Some(("p" | "br" | "br/" | "li", after)) => text + " " + after,
        Some((_, after)) => text + after,
        None => text + "<" + piece,
    });
    let mut pieces = text.split('&');
    let start = pieces.next().unwrap_or_default().to_owned();
    let text = pieces.fold(start, |text, piece| {
        match piece.split_once(';').and_then(|(name, after)| Some((entity(name)?, after))) {
            Some((character, after)) => text + character.encode_utf8(&mut [0; 4]) + after,
            None => text + "&" + piece,
        }
    });
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "nbsp" => Some(' '),
        _ => {
            let (digits, radix) =
                name.strip_prefix("#x").map(|it| (it, 16)).or(name.strip_prefix('#').map(|it| (it, 10)))?;
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)
        }
    }
}

/// The first few authors, and "et al." for the rest.
pub fn byline<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut names = names.into_iter();
    let listed = names.by_ref().take(LISTED_NAMES).collect::<Vec<_>>().join(", ");
    (!listed.is_empty()).then(|| listed + if names.next().is_some() { " et al." } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_go_and_entities_are_undone_once() {
        let html = "A <span class=\"x\">crow</span>&#039;s\n nest<p>&amp;lt; 5 &#x2F; R&D < 6";
        assert_eq!(without_tags(html), "A crow's nest &lt; 5 / R&D < 6");
    }

    #[test]
    fn a_long_list_of_authors_is_shortened() {
        assert_eq!(byline(["A", "B", "C", "D"]).as_deref(), Some("A, B, C et al."));
        assert_eq!((byline(["A"]).as_deref(), byline([])), (Some("A"), None));
    }
}
