//! Whether a query computed what the sentence says: from the right rows and column, with the right operation.

use std::rc::Rc;

use anyhow::Result;

use super::Check;
use super::address::Standing;
use super::cells::Position;
use super::claim::{Claim, Usage};
use super::context::{Outcome, Tier};
use super::findings::{Findings, Severity};
use super::index::{Dimension, Label, TableIndex};
use super::scope::Scope;
use super::wording::Nature;
use crate::evidence::language::{Cue, Direction, Term, is_default_term};
use crate::evidence::reading::Notation;
use crate::record::{
    ColumnAnalysis, ColumnRef, DefectKind, Operation, Query, ReasonCode, Source, StoredTable, Transcript,
};

/// Returns the word that a sentence uses for `operation`.
fn name_operation(operation: Operation) -> &'static str {
    match operation {
        Operation::Sum | Operation::Addition => "total",
        Operation::Mean => "average",
        Operation::Median => "median",
        Operation::Minimum => "minimum",
        Operation::Maximum => "maximum",
        Operation::Count => "number",
        Operation::Deviation => "deviation",
        Operation::Difference => "change",
        Operation::RelativeChange | Operation::GrowthRate => "percent change",
        Operation::Ratio => "share",
        Operation::Rank => "rank",
        Operation::Copy | Operation::Product | Operation::Other => "",
    }
}

/// Returns a label for each column. For a query's result it describes the inputs, not the alias.
pub(super) fn describe_headings(source: &Source, table: &StoredTable, transcript: &Transcript) -> Vec<Label> {
    let describe_input = |input: &ColumnRef| {
        let (_, table) = transcript.table(&input.table)?;
        Some(table.columns[table.column(&input.column)?].heading())
    };
    let analyses = source.query.as_ref().and_then(|query| query.analysis.as_deref()).unwrap_or_default();
    let describe = |analysis: &ColumnAnalysis| {
        let own_filters = analysis
            .filters
            .iter()
            .filter(|filter| analyses.iter().any(|other| !other.filters.contains(filter)));
        let values =
            own_filters.flat_map(|filter| filter.values.iter().flatten().take(4)).map(ToString::to_string);
        let operations = [analysis.operation]
            .into_iter()
            .chain(analysis.aggregate)
            .map(|operation| name_operation(operation).to_owned());
        operations
            .chain(analysis.inputs.iter().filter_map(describe_input))
            .chain(values)
            .collect::<Vec<_>>()
            .join("; ")
    };
    let columns = table.columns.iter().enumerate();
    columns
        .map(|(index, column)| Label::new(&analyses.get(index).map_or_else(|| column.heading(), describe)))
        .collect()
}

/// Returns why `value` is the model's own number, if it is.
pub(super) fn find_typed_value(
    query: &Query,
    column: Option<&String>,
    value: f64,
    [low, high]: [f64; 2],
) -> Option<&'static str> {
    // 6800 / 1000 is still the model's 6800. Round constants such as 100 are too common to suspect.
    let get_digits = |number: f64| format!("{:.9e}", number.abs()).split('e').next().map(str::to_owned);
    let is_rescaled = |constant: f64| {
        get_digits(constant) == get_digits(value)
            && get_digits(value).is_some_and(|digits| !digits.ends_with(".000000000"))
    };
    let is_typed = |&constant: &f64| {
        constant == value.abs() || constant == ((low + high) / 2.0).abs() || is_rescaled(constant)
    };
    let is_defective = |analysis: &ColumnAnalysis| {
        analysis.defect.as_ref().is_some_and(|defect| defect.kind == DefectKind::TypedValue)
    };
    if !query.has_data {
        Some("its query read no fetched data")
    } else if query.analysis.as_ref().is_some_and(|analyses| analyses.iter().all(is_defective)) {
        Some("it rests on a value that was typed into the query")
    } else if column.is_some_and(|column| query.copied_columns.contains(column)) {
        None
    } else {
        query.constants.iter().any(is_typed).then_some("it is a constant that was typed into the query")
    }
}

impl Check<'_> {
    /// Checks a cell of a query's result against the fetched tables, and adds their terms to `scope`.
    /// Returns the cell's nature if the query's operation determines it.
    pub(super) fn check_query(
        &mut self,
        claim: &Claim,
        result: &TableIndex,
        (position, value): (Position, f64),
        scope: &mut Scope,
        findings: &mut Findings,
    ) -> Result<Option<Nature>> {
        let Some(query) = &result.source.query else { return Ok(None) };
        let Some(analysis) = query.analysis.as_ref().and_then(|analyses| analyses.get(position.column))
        else {
            let name = &result.table.columns[position.column].sql_name;
            match find_typed_value(query, Some(name), value, [value, value]) {
                Some(reason) => findings.contradict(ReasonCode::TypedValue, reason),
                None => findings.add(
                    Severity::Unverifiable,
                    ReasonCode::UnverifiedQuery,
                    "its query could not be analysed",
                ),
            }
            return Ok(Some(Nature::Unknown));
        };
        if let Some(defect) = &analysis.defect {
            let code = if defect.kind == DefectKind::TypedValue {
                ReasonCode::TypedValue
            } else {
                ReasonCode::UnverifiedQuery
            };
            findings.contradict(code, &defect.message);
        } else if !query.has_data {
            findings.contradict(ReasonCode::TypedValue, "its query read no fetched data");
        }
        let mut has_percent_input = false;
        for name in &analysis.tables {
            let fetched = self.load_index(name)?;
            scope.title.extend(fetched.title_terms.iter().cloned());
            scope.vocabulary.push(Rc::clone(&fetched.vocabulary));
            let inputs: Vec<_> = analysis
                .inputs
                .iter()
                .filter(|input| input.table == *name)
                .filter_map(|input| fetched.table.column(&input.column))
                .collect();
            has_percent_input |= inputs
                .iter()
                .any(|&column| Notation::stated_in(&fetched.table.columns[column].heading()).is_some());
            let selection = Selection { claim, analysis, result, position, fetched: &fetched };
            for dimension in fetched.dimensions.iter().filter(|dimension| !inputs.contains(&dimension.column))
            {
                selection.check_dimension(dimension, scope, findings);
            }
            selection.check_inputs(&inputs, findings);
        }
        check_thresholds(claim, analysis, findings);
        check_operation(claim, analysis, scope, findings);
        Ok(match analysis.operation {
            Operation::Difference if has_percent_input => Some(Nature::PointChange),
            Operation::Difference => Some(Nature::Change),
            Operation::RelativeChange | Operation::GrowthRate => Some(Nature::RelativeChange),
            Operation::Ratio | Operation::Count => Some(Nature::Level),
            _ => None,
        })
    }
}

/// The rows and columns of one fetched table that went into a result cell.
struct Selection<'a> {
    claim: &'a Claim<'a>,
    analysis: &'a ColumnAnalysis,
    result: &'a TableIndex<'a>,
    position: Position,
    fetched: &'a TableIndex<'a>,
}

impl Selection<'_> {
    fn check_dimension(&self, dimension: &Dimension, scope: &mut Scope, findings: &mut Findings) {
        let Self { claim, analysis, result, position, fetched } = *self;
        let column = ColumnRef {
            table: fetched.table.name.clone(),
            column: fetched.table.columns[dimension.column].sql_name.clone(),
        };
        let analyses =
            result.source.query.as_ref().and_then(|query| query.analysis.as_deref()).unwrap_or_default();
        let copy = result
            .dimensions
            .iter()
            .find(|copy| analyses[copy.column].inputs.contains(&column) && copy.column != position.column);
        let filter = analysis.filters.iter().find(|filter| filter.column == column);
        let is_exact_copy = copy.is_some_and(|copy| analyses[copy.column].operation == Operation::Copy);
        let is_change = matches!(
            analysis.operation,
            Operation::Difference | Operation::RelativeChange | Operation::GrowthRate | Operation::Ratio
        );
        let mut texts: Vec<_> = filter
            .iter()
            .flat_map(|filter| filter.values.iter().flatten())
            .map(ToString::to_string)
            .collect();
        if let Some(copy) = copy.filter(|_| is_exact_copy && position.row < result.get_row_count()) {
            texts = vec![copy.get_label(position.row).text.clone()];
        } else if copy.is_some()
            || texts.len() > 1 && self.is_determined(dimension, self.list_copied_keys(analyses))
        {
            // The result has a label that stands for this column: the year of a date, or the name of a code.
            return;
        }
        let find_label = |text: &String| {
            dimension
                .labels
                .iter()
                .find(|label| label.text == *text)
                .cloned()
                .unwrap_or_else(|| Label::new(text))
        };
        let is_unrestricted = texts.is_empty();
        let selected: Vec<_> =
            if is_unrestricted { dimension.labels.clone() } else { texts.iter().map(find_label).collect() };
        if !is_unrestricted || selected.len() == 1 || dimension.is_period {
            scope.labels.extend(selected.iter().flat_map(|label| label.terms.iter().cloned()));
        }
        // What all the selected labels have in common, such as the year of some dates, stands for them.
        let mut common = selected.first().cloned().unwrap_or_default();
        selected.iter().for_each(|label| common.terms.retain(|term| label.terms.contains(term)));
        // "In total" sets the figure apart from the rows that other clauses name.
        let is_total = !dimension.is_period
            && claim.context.get_tier(&Term::from_word("total")) == Some(Tier::OwnClause)
            && claim.parse.figures.len() > 1;
        let last_tier = if is_total { Tier::OwnClause } else { Tier::LaterClause };
        let is_named = |label: &&Label| {
            let mut terms =
                label.terms.difference(&common.terms).filter(|term| !is_default_term(term)).peekable();
            terms.peek().is_some()
                && terms.all(|term| {
                    claim.context.get_tier(term).is_some_and(|tier| tier <= last_tier)
                        || is_change && claim.context.compared.contains(term)
                })
        };
        let named: Vec<_> = selected.iter().filter(is_named).collect();
        let name = &fetched.table.columns[dimension.column].name;
        let is_single_row = analysis.aggregate.is_none() && !is_change;
        // A joined table's row goes with the result row that has its label.
        let is_joined = |label: &Label| {
            result
                .list_dimensions(position.column)
                .any(|own| label.terms.is_subset(&own.get_label(position.row).terms))
        };
        if let [only] = named[..]
            && !is_joined(only)
            && (!is_change || is_unrestricted && !dimension.is_period)
            && !self.is_implied(dimension)
        {
            let reason = format!(
                "the query covers {} values of {name:.60}, but the sentence says {:.60}",
                selected.len(),
                only.text
            );
            let is_certain = analysis.aggregate == Some(Operation::Sum)
                && !is_single_row
                && (dimension.is_period || only.is_country())
                && claim.context.compared.is_empty();
            findings.add(
                if is_certain { Severity::Contradicted } else { Severity::Undecided },
                ReasonCode::WrongCell,
                reason,
            );
        }
        if is_unrestricted {
            if filter.is_some_and(|filter| filter.thresholds.is_empty()) {
                findings.defer(
                    ReasonCode::UnverifiedQuery,
                    format!("the query's condition on {name:.60} could not be matched with the sentence"),
                );
            }
            let years: Vec<_> = claim.context.list_years().into_iter().map(Term::Year).collect();
            let is_outside = |label: &Label| {
                label.terms.iter().any(|term| {
                    matches!(term, Term::Year(_)) && (Some(term) < years.first() || Some(term) > years.last())
                })
            };
            if dimension.is_period
                && !years.is_empty()
                && !is_change
                && selected.iter().any(is_outside)
                && !self.is_implied(dimension)
            {
                findings.defer(
                    ReasonCode::WrongCell,
                    format!("the query covers every {name:.60}, but the sentence names only some"),
                );
            }
            return;
        }
        // A row that the query picked, as the largest for example, needs no name. It must not have another's.
        let is_picked = filter.is_none();
        let rivals = dimension.labels.iter().filter(|rival| {
            !texts.contains(&rival.text) && !(rival.is_default() && texts.len() + 1 == dimension.labels.len())
        });
        let standings = rivals.map(|rival| {
            let outcomes = selected.iter().take(50).map(|label| claim.context.compare_labels(label, rival));
            let best = outcomes.map(|outcome| {
                if is_picked && outcome == Outcome::NeitherNamed { Outcome::Default } else { outcome }
            });
            (best.map(|outcome| Standing::of([outcome].into_iter())).min().unwrap_or(Standing::Tied), rival)
        });
        if let Some((standing, rival)) = standings.max_by_key(|(standing, _)| *standing) {
            let standing = if is_picked && standing < Standing::Refuted { Standing::Named } else { standing };
            let own = texts.iter().take(3).map(|text| format!("{text:.60}")).collect::<Vec<_>>().join(", ");
            standing.report(&own, &format!("{:.60}", rival.text), claim, fetched, findings);
        }
    }

    /// Whether another column that the query filters or groups by determines `dimension`, as a code does a name.
    fn is_implied(&self, dimension: &Dimension) -> bool {
        let keys = self.analysis.filters.iter().map(|filter| &filter.column).chain(&self.analysis.group_by);
        self.is_determined(dimension, keys)
    }

    /// Returns the fetched columns that the result's labels copy.
    fn list_copied_keys<'k>(&self, analyses: &'k [ColumnAnalysis]) -> impl Iterator<Item = &'k ColumnRef> {
        let labels = self.result.list_dimensions(self.position.column).map(|label| &analyses[label.column]);
        labels.filter(|label| label.operation == Operation::Copy).flat_map(|label| &label.inputs)
    }

    fn is_determined<'k>(&self, dimension: &Dimension, keys: impl Iterator<Item = &'k ColumnRef>) -> bool {
        let keys: Vec<_> = keys
            .filter(|key| key.table == self.fetched.table.name)
            .filter_map(|key| self.fetched.table.column(&key.column))
            .collect();
        self.fetched
            .dimensions
            .iter()
            .filter(|key| key.column != dimension.column && keys.contains(&key.column))
            .any(|key| {
                let mut images = vec![None; key.labels.len()];
                self.fetched.get_row_count() > 0
                    && (0..self.fetched.get_row_count()).all(|row| {
                        *images[key.get_label_index(row)].get_or_insert(dimension.get_label_index(row))
                            == dimension.get_label_index(row)
                    })
            })
    }

    fn check_inputs(&self, inputs: &[usize], findings: &mut Findings) {
        let fetched = self.fetched;
        let is_filtered = |column: usize| {
            self.analysis
                .filters
                .iter()
                .any(|filter| filter.column.column == fetched.table.columns[column].sql_name)
        };
        let measures = inputs.iter().filter(|&&input| {
            self.analysis.aggregate != Some(Operation::Count)
                && fetched.list_measures().any(|column| column == input)
        });
        let measures: Vec<_> = measures.collect();
        for rival in
            fetched.list_measures().filter(|column| !inputs.contains(column) && !is_filtered(*column))
        {
            let judge = |&&input: &&usize| {
                let outcome =
                    self.claim.context.compare_labels(&fetched.headings[input], &fetched.headings[rival]);
                (Standing::of([outcome].into_iter()), input)
            };
            // Another column of the result may be what the sentence names, so this is never decisive.
            if let Some((standing, input)) = measures.iter().map(judge).min() {
                standing.min(Standing::Doubted).report(
                    &fetched.headings[input].text,
                    &fetched.headings[rival].text,
                    self.claim,
                    fetched,
                    findings,
                );
            }
        }
    }
}

fn check_thresholds(claim: &Claim, analysis: &ColumnAnalysis, findings: &mut Findings) {
    for filter in analysis.filters.iter().filter(|filter| filter.values.is_none()) {
        let is_named = |threshold: &f64| {
            let terms = Label::new(&threshold.abs().to_string()).terms;
            *threshold == 0.0
                || terms
                    .iter()
                    .all(|term| claim.context.is_named(term) || claim.context.compared.contains(term))
        };
        if let Some(threshold) = filter.thresholds.iter().find(|threshold| !is_named(threshold)) {
            let reason = format!(
                "the query compares {} with {threshold}, which the sentence does not say",
                filter.column.column
            );
            findings.defer(ReasonCode::UnverifiedQuery, reason);
        }
    }
}

fn check_operation(claim: &Claim, analysis: &ColumnAnalysis, scope: &Scope, findings: &mut Findings) {
    let get_tier = |word: &str| claim.context.get_tier(&Term::from_word(word));
    let has_superlative = |direction: Direction| {
        claim.parse.tokens[..claim.segment.end].iter().rev().take(80).any(
            |token| matches!(token.cue, Some(Cue::Superlative(own) | Cue::Peak(own)) if own == direction),
        )
    };
    let operations = [Some(analysis.operation), analysis.aggregate];
    for (operation, word) in [(Operation::Mean, "average"), (Operation::Median, "median")] {
        let is_said = get_tier(word).is_some_and(|tier| tier == Tier::OwnClause)
            && !scope.is_known(&Term::from_word(word));
        if is_said
            && !operations.contains(&Some(operation))
            && matches!(
                analysis.operation,
                Operation::Sum
                    | Operation::Mean
                    | Operation::Median
                    | Operation::Minimum
                    | Operation::Maximum
            )
        {
            let reason =
                format!("the query computes the {}, not the {word}", name_operation(analysis.operation));
            findings.contradict(ReasonCode::UnverifiedQuery, reason);
        }
    }
    let is_stated = |operation: Operation| match operation {
        Operation::Copy | Operation::Sum | Operation::Count | Operation::Addition => true,
        Operation::Mean | Operation::Median | Operation::Deviation | Operation::Rank => {
            get_tier(name_operation(operation)).is_some()
        }
        // `max(case when …)` picks one row's value.
        Operation::Minimum | Operation::Maximum if operation != analysis.operation => true,
        Operation::Minimum => has_superlative(Direction::Down) || get_tier("minimum").is_some(),
        Operation::Maximum => has_superlative(Direction::Up) || get_tier("maximum").is_some(),
        Operation::Difference | Operation::RelativeChange | Operation::GrowthRate => {
            matches!(claim.usage, Usage::Amount(_))
                || claim.number.is_negative.is_some()
                || claim.find_sign().is_some()
                || get_tier("change").is_some()
                || get_tier("gap").is_some()
        }
        Operation::Ratio => {
            claim.number.notation.is_some()
                || claim.number.is_multiple
                || ["ratio", "capita", "index"].into_iter().any(|word| get_tier(word).is_some())
        }
        Operation::Product | Operation::Other => false,
    };
    if let Some(operation) = operations.into_iter().flatten().find(|operation| !is_stated(*operation)) {
        let reason = match name_operation(operation) {
            "" => "the query's formula could not be matched with the sentence".to_owned(),
            name => format!("the query computes the {name}, which the sentence does not say"),
        };
        findings.defer(ReasonCode::UnverifiedQuery, reason);
    }
}
