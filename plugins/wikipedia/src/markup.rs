//! The markup that is left in plain-text extracts.

const OPENING: &str = "\n  \n    ";

/// The title in a line such as `== History ==`.
pub fn heading(line: &str) -> Option<&str> {
    Some(line.strip_prefix("==")?.strip_suffix("==")?.trim_matches(['=', ' ']))
}

/// An extract spells a formula out with a symbol to a line, and then in TeX. This keeps the TeX.
pub fn with_inline_formulas(extract: &str) -> String {
    let mut text = String::new();
    let mut rest = extract;
    while let Some((before, formula)) = rest.split_once(OPENING) {
        text += before;
        rest = match split_formula(formula) {
            Some((tex, after)) => {
                text.extend(["$", tex, "$"]);
                after
            }
            None => {
                text += OPENING;
                formula
            }
        };
    }
    text + rest
}

fn split_formula(formula: &str) -> Option<(&str, &str)> {
    let mut rest = formula;
    loop {
        let (line, after) = rest.split_once("\n  ")?;
        if line.contains('\n') {
            return None;
        }
        if let Some(tex) =
            ["{\\displaystyle ", "{\\textstyle "].iter().find_map(|it| line.trim().strip_prefix(it))
        {
            return Some((tex.strip_suffix('}')?, after));
        }
        // The next formula opens, so this was none.
        if after.starts_with(&OPENING[3..]) {
            return None;
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_keep_only_their_tex() {
        let extract =
            "So \n  \n    \n      y\n    \n    {\\displaystyle y^{2}}\n   grows.\n  \n    code\nEnd";
        assert_eq!(with_inline_formulas(extract), "So $y^{2}$ grows.\n  \n    code\nEnd");
    }

    #[test]
    fn indented_text_is_no_part_of_the_next_formula() {
        let extract = "A\n  \n    code\n  \n    \n    {\\displaystyle y}\n  .";
        assert_eq!(with_inline_formulas(extract), "A\n  \n    code$y$.");
    }
}
