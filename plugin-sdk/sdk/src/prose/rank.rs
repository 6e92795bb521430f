use super::Passage;

const MAX_TERMS: usize = 32;
/// From here on, scripts such as Chinese put no space between words.
const UNSPACED: char = '\u{2e80}';

/// Up to `limit` passages that have words of `search` in their text or heading, best first.
/// Rare words count most, and repeats less and less, as in BM25.
pub fn best<'a>(passages: &[Passage<'a>], search: &str, limit: usize) -> Vec<Passage<'a>> {
    let text = |passage: &Passage| format!("{} {}", passage.section.unwrap_or_default(), passage.text);
    let weight = |count: u8| f32::from(count) / (f32::from(count) + 1.2);
    rank(passages.iter().collect(), search, text, weight).take(limit).copied().collect()
}

/// The items with words of `search` in their title, best first. Repeats count for nothing, and among equals
/// a title that begins with a word of the search comes first, and then the shorter.
pub fn best_titles<'a, T>(items: &'a [T], search: &str, title: impl Fn(&T) -> String) -> Vec<&'a T> {
    let terms = terms(search);
    let mut items: Vec<_> = items.iter().collect();
    items.sort_by_cached_key(|item| {
        let title = title(item).to_lowercase();
        (!terms.iter().any(|term| title.starts_with(term)), title.len())
    });
    rank(items, search, title, |count| count.min(1).into()).collect()
}

/// Equals keep their order.
fn rank<'a, T>(
    items: Vec<&'a T>,
    search: &str,
    text: impl Fn(&T) -> String,
    weight: fn(u8) -> f32,
) -> impl Iterator<Item = &'a T> {
    let terms = terms(search);
    let mut counts = Vec::with_capacity(items.len() * terms.len());
    for item in &items {
        let text = text(item).to_lowercase();
        counts.extend(terms.iter().map(|term| u8::try_from(count(&text, term)).unwrap_or(u8::MAX)));
    }
    let by_item = || counts.chunks(terms.len().max(1));
    let rarity = |term| {
        let holders = by_item().filter(|counts| counts[term] > 0).count() as f32;
        ((items.len() as f32 + 1.0) / (holders + 0.5)).ln()
    };
    let rarities: Vec<f32> = (0..terms.len()).map(rarity).collect();
    let scores = by_item().map(|counts| {
        counts.iter().zip(&rarities).map(|(&count, rarity)| weight(count) * rarity).sum::<f32>()
    });

    let mut ranked: Vec<_> = scores.zip(items).filter(|(score, _)| *score > 0.0).collect();
    ranked.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    ranked.into_iter().map(|(_, item)| item)
}

fn terms(search: &str) -> Vec<String> {
    let search = search.to_lowercase();
    let words = search.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(|word| stem(word).to_owned()).take(MAX_TERMS).collect()
}

/// Drops a common ending, so that "prices" finds "price" and "pricing".
fn stem(word: &str) -> &str {
    let mut stems =
        ["ing", "ies", "ed", "es", "s", "e", "y"].into_iter().filter_map(|it| word.strip_suffix(it));
    stems.find(|stem| stem.len() >= 4).unwrap_or(word)
}

/// How many words of `text` begin with `term`.
fn count(text: &str, term: &str) -> usize {
    let is_unspaced = term.starts_with(|first| first >= UNSPACED);
    let in_word = |before: char| before.is_alphanumeric() && before < UNSPACED;
    text.match_indices(term).filter(|&(at, _)| is_unspaced || !text[..at].ends_with(in_word)).count()
}

#[test]
fn rare_words_rank_first_and_other_passages_are_left_out() {
    let texts =
        ["The cat and the dog and the bird.", "Pricing is hard.", "Caprices.", "The end.", "東京の人口"];
    let passages = texts.map(|text| Passage { section: None, line: 1, text });
    let found = |search, limit| best(&passages, search, limit).iter().map(|it| it.text).collect::<Vec<_>>();
    assert_eq!(found("the PRICES", 9), [texts[1], texts[0], texts[3]]);
    assert_eq!(found("the prices", 1), [texts[1]]);
    assert_eq!(found("人口", 9), [texts[4]]);
    assert!(found("zebra", 9).is_empty() && found("?", 9).is_empty());
}

#[test]
fn the_plainest_title_ranks_first() {
    let titles = ["Population aged 0-14 (% of population)", "Rural population", "Population, total", "Land"];
    let found = |search| best_titles(&titles, search, |title| title.to_string());
    assert_eq!(found("population"), [&titles[2], &titles[0], &titles[1]]);
    assert_eq!(found("population rural")[0], &titles[1]);
}
