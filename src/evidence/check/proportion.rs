//! Whether a cell's 0.5 is 0.5%, 50% or half a basis point. At most one reading is ever checked.

use alala_types::Kind;

use crate::evidence::reading::Notation;
use crate::record::{Arithmetic, ColumnRef, Source, StoredColumn, Transcript};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Proportion {
    Stated(Notation),
    Fraction,
    /// Named as a share, with no value above 1.
    LikelyFraction,
    /// As likely a fraction as a percentage.
    Ambiguous,
    /// Nothing speaks against taking it as it stands.
    Unstated,
}

/// A cell, and the words that bear on it.
pub(super) struct Setting<'a> {
    pub source: &'a Source,
    pub column: &'a StoredColumn,
    pub unit: &'a str,
    pub labels: &'a str,
    /// Its magnitude, which a column of text does not keep.
    pub size: f64,
}

impl Proportion {
    pub fn of(cell: &Setting<'_>, transcript: &Transcript) -> Self {
        let Setting { source, column, unit, labels, size } = *cell;
        if let Some(notation) = Notation::stated_in(unit) {
            return Self::Stated(notation);
        }
        let largest = column.largest.max(size);
        let own = Self::of_column(source, column, largest, labels);
        let (arithmetic, inputs) = trace_column(source, column, transcript);
        let is_untraced = inputs.is_empty();
        let measures: Vec<_> =
            inputs.iter().filter(|(_, it)| it.kind.is_numeric() && !it.is_label()).collect();
        let is_yes_or_no = |it: &StoredColumn| it.kind == Kind::Integer && it.largest <= 1.0;
        let counts_yeses = !measures.is_empty() && measures.iter().all(|(_, it)| is_yes_or_no(it));
        let inputs: Vec<_> =
            measures.iter().map(|(source, it)| Self::of_column(source, it, it.largest, labels)).collect();
        let has_stated_input = inputs.iter().any(|it| matches!(it, Self::Stated(_)));
        // The model chose a result's names, so its arithmetic comes first.
        match (arithmetic, &inputs[..]) {
            (Arithmetic::Scales(_), _) if own == Self::Stated(Notation::BasisPoints) => own,
            (Arithmetic::Scales(Notation::Percent), _) if matches!(own, Self::Stated(_)) => own,
            (Arithmetic::Scales(Notation::Percent), _) if !has_stated_input => Self::Unstated,
            (Arithmetic::Divides, _) if largest <= 1.0 && !has_stated_input => Self::Fraction,
            (Arithmetic::Scales(_) | Arithmetic::Divides | Arithmetic::Mixes, _) => Self::Ambiguous,
            (Arithmetic::Keeps, _) if counts_yeses && !has_stated_input && !is_yes_or_no(column) => {
                if largest <= 1.0 { Self::Fraction } else { Self::Ambiguous }
            }
            (Arithmetic::Keeps, [first, rest @ ..]) if rest.iter().all(|it| it == first) => *first,
            (Arithmetic::Keeps, _) if is_untraced => Self::Ambiguous,
            (Arithmetic::Keeps, _) => own,
        }
    }

    fn of_column(source: &Source, column: &StoredColumn, largest: f64, labels: &str) -> Self {
        let is_named = |endings: &[&str]| {
            column.sql_name.split('_').any(|word| endings.iter().any(|ending| word.ends_with(ending)))
        };
        let is_small = largest <= 1.0 && column.kind != Kind::Integer;
        let mentions_percent = |text| Notation::stated_in(text) == Some(Notation::Percent);
        match Notation::stated_in(&column.heading()) {
            Some(notation) => Self::Stated(notation),
            None if is_small && is_named(&["share", "ratio", "fraction", "proportion"]) => {
                Self::LikelyFraction
            }
            None if mentions_percent(source.title()) || mentions_percent(labels) => Self::Unstated,
            None if is_small || is_named(&["ratio"]) => Self::Ambiguous,
            None => Self::Unstated,
        }
    }

    /// What turns the cell's value into a figure in this notation, each with whether that is certain.
    pub fn factors(self, figure: Notation) -> Vec<(f64, bool)> {
        let (percent, fraction) = (figure.in_whole() / 100.0, figure.in_whole());
        let mut factors = match self {
            Self::Stated(cell) => return vec![(figure.in_whole() / cell.in_whole(), true)],
            Self::Fraction => return vec![(fraction, true)],
            Self::LikelyFraction => vec![(fraction, true), (percent, false)],
            Self::Ambiguous => vec![(fraction, false), (percent, false)],
            Self::Unstated => vec![(percent, figure == Notation::Percent)],
        };
        factors.extend((figure == Notation::BasisPoints).then_some((1.0, false)));
        factors
    }
}

/// Returns the arithmetic of `column` and the fetched columns behind it. A fetched column is its own input.
fn trace_column<'a>(
    source: &'a Source,
    column: &'a StoredColumn,
    transcript: &'a Transcript,
) -> (Arithmetic, Vec<(&'a Source, &'a StoredColumn)>) {
    if source.query.is_none() {
        return (Arithmetic::Keeps, vec![(source, column)]);
    }
    let index = source.tables.first().and_then(|table| table.column(&column.sql_name));
    let Some(analysis) = index.and_then(|index| source.get_analysis(index)) else {
        return (Arithmetic::Keeps, Vec::new());
    };
    let find_input = |input: &ColumnRef| {
        let (source, table) = transcript.table(&input.table)?;
        Some((source, &table.columns[table.column(&input.column)?]))
    };
    (analysis.proportion, analysis.inputs.iter().filter_map(find_input).collect())
}
