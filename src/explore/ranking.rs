//! Which plugins best match a question.

use crate::plugin::Registered;

/// Words are compared by their first letters, so that "prices" finds "price".
const STEM: usize = 5;

/// Each plugin with its score, the best first. A rare word counts for more than a common one.
pub(super) fn rank<'a>(question: &str, plugins: &[&'a Registered]) -> Vec<(f32, &'a Registered)> {
    let question = question.to_lowercase();
    let mut wanted: Vec<_> = stems(&question).take(200).collect();
    wanted.sort_unstable();
    wanted.dedup();

    let weights = |plugin: &&Registered| {
        let mut weights = vec![0f32; wanted.len()];
        let fields =
            [(&plugin.name, 3.0), (&plugin.listing.description, 1.5), (&plugin.listing.keywords, 1.0)];
        for (text, weight) in fields {
            for place in stems(&text.to_lowercase()).filter_map(|stem| wanted.binary_search(&stem).ok()) {
                weights[place] = weights[place].max(weight);
            }
        }
        weights
    };
    let weights: Vec<_> = plugins.iter().map(weights).collect();
    let rarity = |word: usize| {
        let holders = weights.iter().filter(|weights| weights[word] > 0.0).count();
        ((plugins.len() as f32 + 1.0) / (holders as f32 + 0.5)).ln()
    };
    let rarities: Vec<_> = (0..wanted.len()).map(rarity).collect();
    let score = |weights: &Vec<f32>| {
        weights.iter().zip(&rarities).map(|(weight, rarity)| weight * rarity).sum::<f32>()
    };
    let mut ranked: Vec<_> = weights.iter().map(score).zip(plugins.iter().copied()).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}

fn stems(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1 && !is_filler(word));
    words
        .map(|word| word.strip_suffix('s').unwrap_or(word))
        .map(|word| &word[..word.floor_char_boundary(STEM)])
}

#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    matches!(word,
        "about" | "an" | "and" | "are" | "as" | "at" | "be" | "by" | "did" | "do" | "does" | "for" | "from" | "has" |
        "have" | "how" | "in" | "is" | "it" | "many" | "me" | "much" | "of" | "on" | "or" | "that" | "the" | "this" |
        "to" | "was" | "were" | "what" | "which" | "with"
    )
}
