//! Divides a sentence among its figures, and reads what it claims of each.

use std::ops::Range;
use std::rc::Rc;

use super::context::{Context, Tier};
use crate::evidence::language::{
    Cue, Direction, Term, Terms, Token, extract_terms, find_country_code, tokenize,
};
use crate::evidence::reading::{Sentence, Written};

/// How many tokens on each side of a figure can bear on it, which keeps the work linear.
const MAX_DISTANCE: usize = 80;
const MAX_LIST_LENGTH: usize = 12;

/// What a figure is in a statement about change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Usage {
    Level,
    /// "rose by 3%", "3% higher".
    Amount(Direction),
    /// "from 3%".
    Origin,
    /// "to 3%".
    Destination,
}

/// A sentence's tokens, and where its figures are among them.
pub(super) struct Parse<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    /// For each token, whether punctuation that ends a clause precedes it.
    follows_break: Vec<bool>,
    /// For each token, whether it names what something is compared with.
    pub is_compared: Vec<bool>,
    /// For each figure, its tokens with those of its unit.
    pub figures: Vec<Range<usize>>,
}

#[derive(Clone)]
pub(super) struct Claim<'a> {
    pub parse: &'a Parse<'a>,
    pub number: &'a Written,
    /// The figure's index in `parse.figures`.
    pub index: usize,
    /// The tokens that belong to this figure and to no other.
    pub segment: Range<usize>,
    /// The tokens within `MAX_DISTANCE` of it.
    pub window: Range<usize>,
    pub clause: Range<usize>,
    pub usage: Usage,
    pub context: Context,
}

fn is_unit(token: &Token) -> bool {
    let is_proportion = matches!(&token.term, Some(Term::Word(stem)) if stem == "percent" || stem == "point");
    is_proportion || matches!(token.term, Some(Term::Currency(_))) || token.word == "basis"
}

impl<'a> Parse<'a> {
    /// `spans` are the figures of the sentence at `sentence_span`, in order.
    pub fn new(text: &'a str, sentence_span: Range<usize>, spans: &[Range<usize>]) -> Self {
        let tokens = tokenize(&text[sentence_span.clone()], sentence_span.start);
        let is_break = |pair: &[Token]| {
            let gap = text.get(pair[0].span.end..pair[1].span.start).unwrap_or_default();
            gap.contains([';', '|', '—', ':']) || gap.contains(" – ") || gap.contains(',') && gap.len() > 1
        };
        let follows_break: Vec<_> = [true].into_iter().chain(tokens.windows(2).map(is_break)).collect();
        let mut figures = Vec::<Range<usize>>::new();
        for (index, span) in spans.iter().enumerate() {
            let floor = figures.last().map_or(0, |previous| previous.end);
            let mut start = tokens.partition_point(|token| token.span.end <= span.start).max(floor);
            let mut end = tokens.partition_point(|token| token.span.start < span.end).max(start);
            let ceiling = spans.get(index + 1).map_or(usize::MAX, |next| next.start);
            start -= usize::from(start > floor && matches!(tokens[start - 1].term, Some(Term::Currency(_))));
            while tokens
                .get(end)
                .is_some_and(|token| is_unit(token) && token.span.end < ceiling && !follows_break[end])
            {
                end += 1;
            }
            figures.push(start..end);
        }
        let mut is_compared = vec![false; tokens.len()];
        for index in 1..tokens.len() {
            let is_opener = matches!(
                tokens[index - 1].cue,
                Some(Cue::Than | Cue::Contrast | Cue::Since | Cue::Exceeding(_))
            );
            let is_after_figure = figures.binary_search_by_key(&index, |figure| figure.end).is_ok();
            // "more than 5%" and "65 and above" compare nothing.
            let is_bound = tokens[index].word.starts_with(|c: char| c.is_ascii_digit())
                && !tokens[index].term.as_ref().is_some_and(Term::is_period);
            let is_verb = matches!(tokens[index].word.as_str(), "was" | "were" | "is" | "are" | "had" | "to")
                && !is_opener;
            is_compared[index] = !follows_break[index]
                && !is_after_figure
                && (is_opener && !is_bound || is_compared[index - 1] && !is_verb);
        }
        Self { text, tokens, follows_break, is_compared, figures }
    }

    /// Returns the index of the first token that belongs to the figure at `index`.
    fn find_segment_start(&self, index: usize) -> usize {
        let Some(figure) = self.figures.get(index) else { return self.tokens.len() };
        let Some(previous) = index.checked_sub(1).map(|previous| &self.figures[previous]) else { return 0 };
        let between = previous.end..figure.start;
        let closes_bracket = |token: usize| token > 0 && self.get_gap_before(token).contains(')');
        let is_strong = |&token: &usize| {
            self.follows_break[token]
                || closes_bracket(token) && self.tokens[token].term.is_some()
                || matches!(self.tokens[token].cue, Some(Cue::ClauseStart | Cue::Contrast | Cue::Than))
        };
        let is_weak =
            |&token: &usize| matches!(self.tokens[token].cue, Some(Cue::Conjunction | Cue::To | Cue::From));
        let is_parenthesis =
            figure.start < self.tokens.len() && self.get_gap_before(figure.start).contains('(');
        let is_adjacent = between.is_empty() || self.follows_break[figure.start.min(self.tokens.len() - 1)];
        let strong = between.clone().find(is_strong);
        let weak =
            if is_parenthesis { between.clone().find(is_weak) } else { between.clone().rfind(is_weak) };
        let conjunction = between.clone().rfind(|&token| self.tokens[token].cue == Some(Cue::Conjunction));
        strong
            .or(conjunction.filter(|_| !is_parenthesis && !is_adjacent && weak == conjunction))
            .or(weak.filter(|_| !is_adjacent))
            .unwrap_or(if is_adjacent { between.end } else { between.start })
    }

    fn get_gap_before(&self, index: usize) -> &str {
        let start =
            index.checked_sub(1).map_or(self.tokens[0].span.start, |previous| self.tokens[previous].span.end);
        self.text.get(start..self.tokens[index].span.start).unwrap_or_default()
    }

    /// Whether no content word separates the figure at `index` from the one before it.
    pub fn is_run(&self, index: usize) -> bool {
        let is_filler = |token: &Token| token.term.is_none() || token.cue == Some(Cue::Respectively);
        index > 0
            && index < self.figures.len()
            && self.tokens[self.figures[index - 1].end..self.figures[index].start].iter().all(is_filler)
    }

    fn has_cue(&self, mut range: Range<usize>, cue: Cue) -> bool {
        range.any(|index| self.tokens[index].cue == Some(cue))
    }

    /// Returns the token before the figure at `index`, skipping hedges.
    pub fn find_introducer(&self, index: usize) -> Option<usize> {
        const HEDGES: [&str; 24] = [
            "about",
            "around",
            "roughly",
            "approximately",
            "nearly",
            "almost",
            "just",
            "only",
            "some",
            "over",
            "under",
            "more",
            "less",
            "than",
            "an",
            "estimated",
            "further",
            "another",
            "rund",
            "etwa",
            "knapp",
            "gut",
            "environ",
            "minus",
        ];
        let start = self.figures.get(index)?.start;
        let is_article = |token: usize| {
            self.tokens[token].word == "a"
                && self.text[self.tokens[token].span.clone()] == *"a"
                && token > 0
                && self.tokens[token - 1].cue.is_some()
        };
        (start.saturating_sub(5)..start)
            .rfind(|&token| !HEDGES.contains(&self.tokens[token].word.as_str()) && !is_article(token))
    }

    /// Returns the last movement word in `range`, with its index.
    pub fn find_movement(&self, range: Range<usize>) -> Option<(usize, Direction)> {
        range.rev().take(MAX_DISTANCE).find_map(|index| match self.tokens[index].cue {
            Some(Cue::Movement(direction)) => Some((index, direction)),
            _ => None,
        })
    }

    pub fn read_usage(&self, index: usize) -> Usage {
        const NOUNS: [&str; 11] = [
            "increase",
            "rise",
            "gain",
            "jump",
            "growth",
            "drop",
            "fall",
            "decline",
            "decrease",
            "reduction",
            "contraction",
        ];
        let figure = &self.figures[index];
        // In "mit 5 % höher als", the figure is the level that is higher.
        let is_level = self.find_introducer(index).is_some_and(|token| self.tokens[token].word == "mit");
        let next = self.tokens.get(figure.end).filter(|_| !self.follows_break[figure.end] && !is_level);
        match next.map(|token| (token.cue, token.word.as_str())) {
            Some((Some(Cue::Movement(direction)), word)) if NOUNS.contains(&word) => {
                return Usage::Amount(direction);
            }
            Some((Some(Cue::Comparative(direction)), _)) => return Usage::Amount(direction),
            Some((Some(Cue::Exceeding(direction)), "above" | "below")) => return Usage::Amount(direction),
            _ => {}
        }
        let Some(introducer) = self.find_introducer(index) else { return Usage::Level };
        let token = &self.tokens[introducer];
        let is_followed_by_to =
            || self.find_introducer(index + 1).is_some_and(|next| self.tokens[next].cue == Some(Cue::To));
        let is_genitive = matches!(token.word.as_str(), "of" | "de" | "d" | "del" | "di");
        match token.cue {
            Some(Cue::Movement(direction))
                if !self.follows_break[figure.start.min(self.tokens.len() - 1)] =>
            {
                Usage::Amount(direction)
            }
            Some(Cue::By) if is_genitive && token.word != "of" && is_followed_by_to() => Usage::Origin,
            Some(Cue::By) if is_genitive => {
                match self.find_movement(introducer.saturating_sub(2)..introducer) {
                    Some((_, direction)) => Usage::Amount(direction),
                    None => Usage::Level,
                }
            }
            Some(Cue::By) => {
                let comparative = (introducer.saturating_sub(12)..introducer).rev().find_map(|index| {
                    match self.tokens[index].cue {
                        Some(
                            Cue::Movement(direction)
                            | Cue::Comparative(direction)
                            | Cue::Exceeding(direction),
                        ) => Some(direction),
                        _ => None,
                    }
                });
                // German puts the verb last.
                let later =
                    || self.find_movement(figure.end..self.find_segment_start(index + 1).min(figure.end + 8));
                let movement =
                    || later().filter(|_| token.word != "by").or_else(|| self.find_movement(0..introducer));
                comparative.or_else(|| Some(movement()?.1)).map_or(Usage::Level, Usage::Amount)
            }
            Some(Cue::From) => Usage::Origin,
            Some(Cue::To) if introducer > 0 && self.tokens[introducer - 1].cue == Some(Cue::Contrast) => {
                Usage::Level
            }
            Some(Cue::To) if &self.text[token.span.clone()] != "a" || index > 0 && self.is_run(index) => {
                Usage::Destination
            }
            _ => Usage::Level,
        }
    }
}

impl<'a> Claim<'a> {
    pub fn new(
        parse: &'a Parse<'a>,
        index: usize,
        number: &'a Written,
        sentence: &Sentence,
        surroundings: &[(Tier, Rc<Terms>)],
    ) -> Self {
        let figure = parse.figures[index].clone();
        let window =
            figure.start.saturating_sub(MAX_DISTANCE)..parse.tokens.len().min(figure.end + MAX_DISTANCE);
        let segment = parse.find_segment_start(index).max(window.start)
            ..parse.find_segment_start(index + 1).min(window.end);
        let is_boundary =
            |&token: &usize| parse.follows_break[token] || parse.tokens[token].cue == Some(Cue::ClauseStart);
        let clause_start =
            (segment.start..(figure.start + 1).min(segment.end)).rfind(is_boundary).unwrap_or(segment.start);
        let clause = clause_start..(figure.end..segment.end).find(is_boundary).unwrap_or(segment.end);
        let context = Context::new(surroundings.to_vec());
        let mut claim = Self {
            parse,
            number,
            index,
            segment,
            window: window.clone(),
            clause,
            usage: parse.read_usage(index),
            context,
        };
        claim.add_sentence_terms(window);
        for term in extract_terms(sentence.column_heading(number.span.start)) {
            claim.context.add_term(term, Tier::OwnClause, 0);
        }
        claim.add_implied_terms();
        claim.infer_period();
        claim
    }

    pub fn get_figure(&self) -> Range<usize> {
        self.parse.figures[self.index].clone()
    }

    pub fn list_tokens(
        &self,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Token)> + use<'a> {
        range.clone().zip(&self.parse.tokens[range])
    }

    fn add_sentence_terms(&mut self, window: Range<usize>) {
        let (parse, figure) = (self.parse, self.get_figure());
        let first = self.index
            - (0..=self.index).rev().take(MAX_LIST_LENGTH).take_while(|&index| parse.is_run(index)).count();
        let last = self.index
            + (self.index + 1..).take(MAX_LIST_LENGTH).take_while(|&index| parse.is_run(index)).count();
        let link = parse.figures[first].end..parse.figures[last].start.max(parse.figures[first].end);
        // In "higher for X than for Y (5% versus 3%)", the second figure is Y's.
        let is_versus = last == first + 1
            && parse.has_cue(link.clone(), Cue::Contrast)
            && parse.is_compared[window.start..parse.figures[first].start.max(window.start)].contains(&true);
        let is_list = last > first
            && (is_versus
                || !parse.has_cue(link.clone(), Cue::To) && parse.has_cue(link, Cue::Conjunction)
                || parse.has_cue(window.clone(), Cue::Respectively)
                || self.usage == Usage::Level
                    && parse.has_cue(parse.figures[first].end..parse.figures[last].start, Cue::Contrast)
                    && parse.tokens.get(parse.figures[last].end).is_none());
        self.context.list_position = is_list.then_some((self.index - first, last - first + 1));
        for (index, token) in self.list_tokens(window) {
            let nearest = parse.figures.partition_point(|figure| figure.end <= index);
            let is_in_figure = parse.figures.get(nearest).is_some_and(|figure| figure.contains(&index));
            if is_in_figure {
                continue;
            }
            let code = find_country_code(&parse.text[token.span.clone()]).map(Term::Country);
            // What a comparison leads straight to is the label of the figure after it.
            let leads_to_figure = self.clause.contains(&index)
                && index < figure.start
                && !parse.is_compared[index..figure.start].contains(&false)
                && (self.index > 0
                    || parse.figures.len() == 1
                    || parse.tokens[self.clause.start].cue == Some(Cue::Contrast));
            // The same across a comma, as in "higher than Belgium's, at 5%".
            let is_appositive = self.index > 0
                && (self.segment.start..self.clause.start).contains(&index)
                && parse.is_compared[index..self.clause.start].iter().all(|&is_compared| is_compared)
                && parse.tokens[self.clause.start..figure.start.max(self.clause.start)]
                    .iter()
                    .all(|token| token.term.is_none());
            for term in token.term.iter().cloned().chain(code) {
                let tier = match () {
                    _ if is_appositive => Tier::OwnClause,
                    _ if is_list => Tier::OwnClause,
                    _ if parse.is_compared[index] && !leads_to_figure => {
                        self.context.compared.insert(term);
                        continue;
                    }
                    _ if self.clause.contains(&index) => Tier::OwnClause,
                    _ if index < figure.start => Tier::EarlierClause,
                    _ => Tier::LaterClause,
                };
                self.context.add_term(term, tier, token.span.start);
            }
        }
    }

    fn add_implied_terms(&mut self) {
        let units = self.list_tokens(self.get_figure()).filter(|(_, token)| is_unit(token));
        let mut implied: Vec<_> = units.filter_map(|(_, token)| token.term.clone()).collect();
        if self.number.notation.is_some() {
            implied.extend(["percent", "share"].map(Term::from_word));
        }
        implied.into_iter().for_each(|term| self.context.add_term(term, Tier::Implied, 0));
        if matches!(self.usage, Usage::Amount(_)) || self.number.is_negative == Some(false) {
            self.context.add_term(Term::from_word("change"), Tier::OwnClause, 0);
        }
    }

    /// Gives a year to a figure whose own clause implies one: the start or end of a change, or "a year earlier".
    fn infer_period(&mut self) {
        let figure = self.get_figure();
        let mut trailing = self.list_tokens(figure.end..self.clause.end.max(figure.end));
        if trailing.any(|(index, token)| {
            !self.parse.is_compared[index] && token.term.as_ref().is_some_and(Term::is_period)
        }) {
            return;
        }
        let is_earlier = |(index, token): (usize, &Token)| {
            token.cue == Some(Cue::Earlier) && (index < figure.start || !self.parse.is_compared[index])
        };
        let is_earlier =
            self.list_tokens(self.clause.clone()).any(is_earlier) && !matches!(self.usage, Usage::Amount(_));
        let years = self.context.list_years();
        let since = self.context.find_compared_year();
        let is_baseline = is_earlier || self.usage == Usage::Origin;
        self.context.is_period_relative = is_baseline;
        match (&years[..], since) {
            (&[first, .., _], _) if is_baseline => self.context.set_year(first),
            (&[_, .., last], _) if self.usage == Usage::Destination => self.context.set_year(last),
            (_, Some(since)) if is_baseline => self.context.set_year(since),
            (&[year], None) if is_baseline => self.context.set_year(year - 1),
            _ => {}
        }
    }
}
