use anyhow::{Context, Result};

/// One page of a long text under a heading, which says if there are others. Pages count from 1,
/// have at most `size` bytes, and end with a line where they can.
pub(super) fn page(heading: &str, text: &str, number: Option<usize>, size: usize) -> Result<String> {
    let (mut pages, mut rest) = (Vec::new(), text);
    while rest.len() > size {
        let most = rest.ceil_char_boundary(size.max(1));
        let end = rest[..most].rfind('\n').map(|end| end + 1).filter(|&end| end > size / 2).unwrap_or(most);
        pages.push(&rest[..end]);
        rest = &rest[end..];
    }
    pages.push(rest);
    let (number, count) = (number.unwrap_or(1).max(1), pages.len());
    let shown = pages.get(number - 1).with_context(|| format!("there are only {count} pages"))?;
    Ok(match count {
        1 => format!("{heading}\n{shown}"),
        _ => format!("{heading}, page {number} of {count}\n{shown}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_make_up_the_whole_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let text: String =
                (0..random.usize(..300)).map(|_| random.choice(['a', 'é', '表', '\n']).unwrap()).collect();
            let size = random.usize(1..50);
            let pages = (1..).map_while(|number| page("", &text, Some(number), size).ok());
            let pages: Vec<_> = pages.map(|page| page.split_once('\n').unwrap().1.to_owned()).collect();
            assert!(pages.iter().all(|page| page.len() <= size + 2));
            assert_eq!(pages.concat(), text);
        }
    }
}
