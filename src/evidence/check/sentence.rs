//! Finds the figures of one sentence and judges them in an order that lets each use the others' cells.

use std::rc::Rc;

use anyhow::Result;

use super::claim::{Claim, Parse, Usage};
use super::context::Tier;
use super::findings::Findings;
use super::pairing::pair;
use super::target::Target;
use super::verdict::Operand;
use super::{Check, Verdict};
use crate::evidence::language::{Cue, Terms, extract_terms};
use crate::evidence::reading::{Notation, Role, Sentence, Written, add_scales, mentioned_scales, start_of};
use crate::record::ReasonCode;

/// How many citations of a sentence, and cells of earlier ones, are searched for labels and operands.
const MAX_CITATION_COUNT: usize = 50;

impl<'a> Check<'a> {
    /// `ahead` has the citations from this sentence to the end of its paragraph, and `preceding` the text before it.
    pub(super) fn check_sentence(
        &mut self,
        sentence: &Sentence<'a>,
        preceding: &str,
        numbers: &[Written],
        ahead: &[Target],
    ) -> Result<Vec<(Written, Verdict)>> {
        let targets = &ahead[..ahead.partition_point(|target| target.span.start < sentence.span.end)];
        let around = [start_of(&self.text[sentence.span.clone()])].into_iter().chain(sentence.lead_in);
        let scales: Vec<_> = around.flat_map(|text| self.list_scales(text)).collect();
        let numbers: Vec<_> = numbers
            .iter()
            .map(|number| {
                self.interpret_number(number, sentence.column_heading(number.span.start), &scales, targets)
            })
            .collect();
        let paired = pair(self.text, &numbers, targets);
        let figures: Vec<_> = numbers
            .into_iter()
            .zip(paired)
            .filter(|(number, target)| {
                target.is_some() || matches!(number.role, Role::Figure | Role::InWords { is_measured: true })
            })
            .collect();
        let surroundings = [
            (
                Tier::Heading,
                Rc::clone(
                    self.heading_terms
                        .entry(sentence.lead_in)
                        .or_insert_with_key(|lines| Rc::new(extract_terms(&lines.join("\n")))),
                ),
            ),
            (Tier::Paragraph, Rc::new(extract_terms(preceding))),
            (Tier::Question, Rc::clone(&self.question)),
        ];
        if figures.is_empty() {
            return Ok(self.check_wordy_claim(sentence, targets, &surroundings)?.into_iter().collect());
        }
        let spans: Vec<_> = figures.iter().map(|(number, _)| number.span.clone()).collect();
        let parse = Parse::new(self.text, sentence.span.clone(), &spans);
        let claims: Vec<_> = figures
            .iter()
            .enumerate()
            .map(|(index, (number, _))| Claim::new(&parse, index, number, sentence, &surroundings))
            .collect();
        let list_nearby = |number: &Written| {
            let after = &ahead[ahead.partition_point(|target| target.span.start < number.span.end)..];
            if after.is_empty() { targets } else { after }
        };

        let find_agreeing = |(number, target): &(Written, Option<&Target>)| {
            target.and_then(|target| target.cell.clone()).filter(|cited| cited.agreement(number).is_some())
        };
        let mut cells: Vec<_> = figures.iter().map(find_agreeing).collect();
        for (index, claim) in claims.iter().enumerate().take(MAX_CITATION_COUNT) {
            // A comparison needs the cells of both its sides, so those are found before either is judged.
            if cells[index].is_none() && claim.usage == Usage::Origin {
                cells[index] = self
                    .judge_linked(claim, list_nearby(claim.number), &cells)?
                    .and_then(|verdict| verdict.cited);
            }
        }
        let mut verdicts = Vec::new();
        for (claim, figure) in claims.iter().zip(&figures) {
            verdicts.push(match find_agreeing(figure) {
                Some(cited) => self.judge_cited(claim, &cited, &cells)?,
                None if claim.index < MAX_CITATION_COUNT && !claim.number.is_multiple => {
                    self.judge_linked(claim, list_nearby(claim.number), &cells)?
                }
                None => None,
            });
        }

        let stated = claims.iter().zip(&verdicts).filter_map(|(claim, verdict)| {
            let verdict = verdict.as_ref()?;
            Some(Operand {
                cited: verdict.cited.clone()?,
                is_checked: verdict.figure.status.is_checked(),
                usage: claim.usage,
            })
        });
        let cited = targets.iter().filter_map(|target| target.cell.clone()).map(|cited| Operand {
            cited,
            is_checked: false,
            usage: Usage::Level,
        });
        let mut operands = Vec::<Operand>::new();
        for operand in stated.chain(cited).take(MAX_CITATION_COUNT) {
            if !operand.cited.is_label
                && operand.cited.passage.is_none()
                && operands.iter().all(|known| known.cited.cell != operand.cited.cell)
            {
                operands.push(operand);
            }
        }
        let earlier = self.operands.iter().rev().take(2usize.saturating_sub(operands.len())).rev();
        let available: Vec<_> = earlier.cloned().chain(operands.iter().cloned()).collect();
        self.operands.extend(operands);

        let mut judged = Vec::new();
        for ((claim, verdict), (number, target)) in claims.iter().zip(verdicts).zip(&figures) {
            let verdict = match verdict {
                Some(verdict) => verdict,
                // "No, it was not 9.4%" asserts no value.
                None if claim.is_negated() && self.users_numbers.contains(&number.value.to_bits()) => {
                    continue;
                }
                None => match self.judge_derived(claim, &available)? {
                    Some(verdict) => verdict,
                    None => self.judge_unplaced(claim, *target, list_nearby(number))?,
                },
            };
            judged.push((number.clone(), verdict));
        }
        Ok(judged)
    }

    /// Checks a rank, comparison or direction in a sentence with no figure, against the cell that it cites
    /// or one that an earlier sentence does.
    fn check_wordy_claim(
        &mut self,
        sentence: &Sentence<'a>,
        targets: &[Target],
        surroundings: &[(Tier, Rc<Terms>)],
    ) -> Result<Option<(Written, Verdict)>> {
        let cited: Vec<_> = targets
            .iter()
            .filter_map(|target| target.cell.clone())
            .filter(|cited| !cited.is_prose && !cited.is_label)
            .take(2)
            .collect();
        let text = &self.text[sentence.span.clone()];
        if cited.is_empty() && self.operands.is_empty()
            || text.starts_with('#')
            || text.contains('|')
            || text.trim_end().ends_with([':', '?'])
        {
            return Ok(None);
        }
        let mut parse = Parse::new(self.text, sentence.span.clone(), &[]);
        let is_claim = |cue: Option<Cue>| {
            matches!(
                cue,
                Some(
                    Cue::Superlative(_)
                        | Cue::Peak(_)
                        | Cue::Rank
                        | Cue::Comparative(_)
                        | Cue::Exceeding(_)
                        | Cue::Movement(_)
                )
            )
        };
        let Some(token) = parse.tokens.iter().position(|token| is_claim(token.cue) && token.word != "growth")
        else {
            return Ok(None);
        };
        parse.figures.push(token..token);
        let number = Written::from_word(parse.tokens[token].span.clone());
        let claim = Claim { usage: Usage::Level, ..Claim::new(&parse, 0, &number, sentence, surroundings) };
        let is_cited = !cited.is_empty();
        let candidates = if is_cited {
            cited
        } else {
            self.operands.iter().rev().take(MAX_CITATION_COUNT).map(|operand| operand.cited.clone()).collect()
        };
        let mut best: Option<Verdict> = None;
        for cell in candidates {
            let mut findings = Findings::default();
            self.inspect_table_cell(&claim, &cell, None, &[None], &[], &mut findings)?;
            let is_about_wording = |code| {
                matches!(
                    code,
                    ReasonCode::WrongRank | ReasonCode::WrongComparison | ReasonCode::WrongDirection
                )
            };
            let is_addressed = findings.objections.iter().all(|objection| is_about_wording(objection.code));
            let has_claim = !findings.relations.is_empty()
                || findings.objections.iter().any(|objection| is_about_wording(objection.code))
                || findings.needs_relation;
            let has_negation = parse.tokens.iter().any(|token| token.cue == Some(Cue::Negation));
            if has_claim && !has_negation && (is_cited || is_addressed) {
                let verdict = self.conclude(
                    &claim,
                    cell,
                    findings,
                    if is_cited { ReasonCode::Confirmed } else { ReasonCode::Linked },
                );
                if best
                    .as_ref()
                    .is_none_or(|best| verdict.findings.objections.len() < best.findings.objections.len())
                {
                    best = Some(verdict);
                }
            }
        }
        Ok(best.map(|verdict| (number.clone(), verdict)))
    }

    fn list_scales(&mut self, text: &'a str) -> Vec<f64> {
        self.scales.entry(text).or_insert_with(|| mentioned_scales(text, self.style)).clone()
    }

    /// Adds the scales and notation that headings give, and sets apart thresholds and the numbers in labels.
    fn interpret_number(
        &mut self,
        number: &Written,
        heading: &'a str,
        scales: &[f64],
        targets: &[Target],
    ) -> Written {
        let mut number = number.clone();
        let is_in_labels = || {
            targets
                .iter()
                .take(MAX_CITATION_COUNT)
                .flat_map(|target| &target.label_numbers)
                .any(|label| label.could_be(&number))
        };
        if number.role == (Role::InWords { is_measured: true }) && number.value.is_finite() {
            number.role = Role::Figure;
        } else if number.role == Role::Figure && (self.is_threshold(&number) || is_in_labels()) {
            number.role = Role::Label;
        }
        if !number.has_own_scale && number.notation.is_none() && !number.is_multiple {
            add_scales(&mut number.scales, self.list_scales(heading).iter().chain(scales).copied());
            number.notation = Notation::in_heading(heading);
        }
        number
    }

    /// Whether the number states the method: a bound or an assumption from the user, or a query's condition.
    fn is_threshold(&self, number: &Written) -> bool {
        let is_in = |known: &std::collections::HashSet<u64>| {
            [1.0].iter().chain(&number.scales).any(|scale| known.contains(&(number.value * scale).to_bits()))
        };
        if !is_in(&self.users_numbers) && !is_in(&self.thresholds) {
            return false;
        }
        let get_window = |start: usize, end: usize| {
            &self.text[self.text.floor_char_boundary(start)..self.text.floor_char_boundary(end)]
        };
        let (before, after) = (
            get_window(number.span.start.saturating_sub(40), number.span.start),
            get_window(number.span.end, number.span.end + 24),
        );
        let is_cue = |word: &str| {
            const CUES: [&str; 12] = [
                "threshold",
                "cutoff",
                "target",
                "limit",
                "between",
                "if",
                "assuming",
                "your",
                "minimum",
                "maximum",
                "schwelle",
                "seuil",
            ];
            CUES.contains(&word.to_lowercase().as_str())
        };
        let is_bound =
            number.hedge.is_some_and(|hedge| hedge.side != 0) || before.trim_end().ends_with(['≥', '≤', '=']);
        is_bound
            || after.contains(" or ") && after.find(" or ") < Some(12)
            || before
                .split_whitespace()
                .rev()
                .take(4)
                .chain(after.split_whitespace().take(2))
                .any(|word| is_cue(word.trim_matches([',', '.'])))
    }
}
