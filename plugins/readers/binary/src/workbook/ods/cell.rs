//! The content of an ODS cell.

use std::rc::Rc;

use alala_sdk::prelude::*;
use jiff::civil::{DateTime, Time, date};
use jiff::{SignedDuration, Span, SpanRelativeTo, Unit};

use super::styles::Styles;
use crate::datetime::{SECONDS_PER_DAY, format_date};
use crate::workbook::number_format::NumberFormat;
use crate::workbook::sheet_builder::Content;
use crate::workbook::style::{Style, TextRun};
use crate::xml::{Element, Node, XmlReader};

pub enum CellValue {
    Runs(Vec<TextRun>),
    Text(String),
    /// A number, and the format code that its type implies where its style has none.
    Number(f64, Option<String>),
    Date(String),
    Uncalculated,
}

impl CellValue {
    pub fn resolve(&self, style: &Style) -> (Content<'_>, Style) {
        let mut style = style.clone();
        let content = match self {
            Self::Runs(runs) => Content::Runs(runs),
            Self::Text(text) => Content::Text(text),
            Self::Number(number, code) => {
                style.number_format =
                    style.number_format.or_else(|| NumberFormat::parse(code.as_ref()?).map(Rc::new));
                Content::Number(*number)
            }
            Self::Date(date) => Content::Date(date),
            Self::Uncalculated => Content::Uncalculated,
        };
        (content, style)
    }

    /// Returns the bytes of text that the value adds to a grid.
    pub fn measure_text(&self) -> usize {
        match self {
            Self::Runs(runs) => runs.iter().map(|run| run.text.len() + 1).sum(),
            Self::Text(text) | Self::Date(text) => text.len(),
            Self::Number(..) | Self::Uncalculated => 0,
        }
    }
}

/// Returns `None` for an empty cell.
pub fn read_value(xml: &mut XmlReader, cell: &Element, styles: &Styles) -> Result<Option<CellValue>> {
    let (mut runs, mut has_paragraph) = (Vec::new(), false);
    while let Some(paragraph) = xml.next_child(cell)? {
        if paragraph.name() == "p" {
            has_paragraph = true;
            if !runs.is_empty() {
                runs.push(TextRun { text: "\n".into(), is_superscript: Some(false) });
            }
            read_runs(xml, &paragraph, styles, None, &mut runs)?;
        }
    }
    let value_type = cell.get_attribute("value-type");
    // LibreOffice stores an error as its text, with a value of 0 or an empty string.
    let is_error = cell.get_attribute("formula").is_some()
        && runs.first().is_some_and(|run| {
            run.text.starts_with("Err:") || (run.text.starts_with('#') && !run.text.starts_with("##"))
        });
    let parse_number = |code| Some(CellValue::Number(cell.parse_attribute("value")?, code));
    let value = match value_type.as_deref() {
        _ if is_error => None,
        Some("float") => parse_number(None),
        Some("percentage") => parse_number(Some("0%".into())),
        Some("currency") => parse_number(cell.get_attribute("currency").map(|code| format!("[${code}]0"))),
        Some("time") => cell.parse_attribute("time-value").and_then(|span: Span| {
            span.to_duration(SpanRelativeTo::days_are_24_hours()).ok().map(convert_time)
        }),
        Some("date") => cell.get_attribute("date-value").and_then(|text| parse_date(&text)),
        Some("boolean") => {
            cell.parse_flag("boolean-value").map(|is_true| CellValue::Text(is_true.to_string()))
        }
        Some(_) if runs.is_empty() => cell.parse_attribute("string-value").map(CellValue::Text),
        // An empty paragraph is the saved result of a formula that gives an empty string.
        None if !has_paragraph && cell.get_attribute("formula").is_some() => Some(CellValue::Uncalculated),
        _ => None,
    };
    Ok(value.or_else(|| (!runs.is_empty()).then_some(CellValue::Runs(runs))))
}

fn read_runs(
    xml: &mut XmlReader,
    parent: &Element,
    styles: &Styles,
    is_superscript: Option<bool>,
    runs: &mut Vec<TextRun>,
) -> Result<()> {
    while let Some(node) = xml.next_node(parent)? {
        let text = match node {
            Node::Text(text) => text,
            Node::Element(element) => match element.name() {
                "s" => " ".repeat(element.parse_attribute::<usize>("c").unwrap_or(1).min(64)),
                "tab" => "\t".into(),
                "line-break" => "\n".into(),
                "annotation" | "ruby-text" => continue,
                _ => {
                    let position =
                        element.get_attribute("style-name").and_then(|name| styles.is_superscript(&name));
                    read_runs(xml, &element, styles, position.or(is_superscript), runs)?;
                    continue;
                }
            },
        };
        match runs.last_mut() {
            Some(last) if last.is_superscript == is_superscript => last.text += &text,
            _ => runs.push(TextRun { text, is_superscript }),
        }
    }
    Ok(())
}

fn convert_time(duration: SignedDuration) -> CellValue {
    CellValue::Number(duration.as_secs_f64() / SECONDS_PER_DAY, Some("h:mm".into()))
}

fn parse_date(text: &str) -> Option<CellValue> {
    let datetime = text.trim_end_matches('Z').parse::<DateTime>().ok()?.round(Unit::Millisecond).ok()?;
    // A time with no date is stored on day zero.
    Some(if datetime.date() == date(1899, 12, 30) {
        convert_time(datetime.time().duration_since(Time::midnight()))
    } else {
        CellValue::Date(format_date(datetime))
    })
}
