//! A paragraph of DOCX, and its text as prose.

const ORDINAL_SUFFIXES: [&str; 4] = ["st", "nd", "rd", "th"];
const EXPONENT_CHARACTERS: &str = "0123456789-−–+";
const RAISED_CHARACTERS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Body,
    Heading,
    Caption,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunKind {
    Normal,
    Superscript,
    NoteReference,
}

#[derive(Default)]
pub struct Paragraph {
    pub role: Role,
    pub indent_twips: i32,
    pub runs: Vec<(RunKind, String)>,
    /// Whether any of its text is not bold.
    pub has_regular_weight: bool,
    /// The label and text of each footnote or endnote that it refers to.
    pub notes: Vec<(String, String)>,
}

impl Paragraph {
    pub fn push_text(&mut self, kind: RunKind, text: &str) {
        match self.runs.last_mut() {
            Some((last_kind, last_text)) if *last_kind == kind && kind != RunKind::NoteReference => {
                *last_text += text
            }
            _ => self.runs.push((kind, text.to_owned())),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.runs.iter().all(|(_, text)| text.trim().is_empty())
    }

    /// Returns the text, in which no superscript joins the digits before it.
    pub fn format_prose(&self) -> String {
        let mut prose = String::new();
        for (kind, text) in &self.runs {
            let label = text.trim();
            if *kind == RunKind::Normal || label.is_empty() || ORDINAL_SUFFIXES.contains(&label) {
                prose += text;
            } else {
                let raised = raise_digits(label).filter(|_| *kind == RunKind::Superscript);
                prose += &text.replacen(label, &raised.unwrap_or_else(|| format!("[{label}]")), 1);
            }
        }
        prose.trim().to_owned()
    }
}

fn raise_digits(text: &str) -> Option<String> {
    let raise =
        |digit| EXPONENT_CHARACTERS.chars().zip(RAISED_CHARACTERS.chars()).find(|&(plain, _)| plain == digit);
    text.chars().map(|digit| Some(raise(digit)?.1)).collect()
}
