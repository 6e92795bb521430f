//! Which plugins the model is shown. All are while they fit a share of its window; past that, the
//! best matches are, and `load_plugin` finds the others.

use super::ranking::rank;
use crate::plugin::Registered;

/// Of the window, at about four bytes to a token.
const WINDOW_SHARE: f32 = 0.1;
/// Some providers refuse more than 128, and models choose badly long before that.
const MOST_TOOLS: usize = 64;

/// It can answer questions that share no word with its description.
const GENERALIST: &str = "wikipedia";

pub(super) struct Room {
    bytes: usize,
}

impl Room {
    pub fn in_window(tokens: u32) -> Self {
        Self { bytes: (tokens as f32 * 4.0 * WINDOW_SHARE) as usize }
    }

    /// The plugins for a new question. An earlier offer stands while it has the best match, since
    /// changing it costs the provider's cache.
    pub fn choose<'a>(
        &self,
        enabled: &[&'a Registered],
        question: &str,
        earlier: Option<&[String]>,
        needed: &[&'a Registered],
    ) -> Vec<&'a Registered> {
        let all = self.fill(&[], enabled.iter().copied());
        if all.len() == enabled.len() {
            return all;
        }
        let ranked = rank(question, enabled);
        let best = ranked.first().filter(|(score, _)| *score > 0.0).map(|&(_, plugin)| plugin);
        let first: Vec<_> = needed.iter().copied().chain(best).collect();
        let was_offered = |plugin: &&Registered| earlier.is_some_and(|names| names.contains(&plugin.name));
        if earlier.is_some() && first.iter().all(was_offered) {
            return self.fill(&first, enabled.iter().copied().filter(was_offered));
        }
        let generalist = enabled.iter().copied().find(|plugin| plugin.name == GENERALIST);
        self.fill(&first, generalist.into_iter().chain(ranked.into_iter().map(|(_, plugin)| plugin)))
    }

    /// All of `first`, and then as many of `others` as fit, by name.
    pub fn fill<'a>(
        &self,
        first: &[&'a Registered],
        others: impl Iterator<Item = &'a Registered>,
    ) -> Vec<&'a Registered> {
        let (mut chosen, mut bytes, mut tools) = (Vec::<&Registered>::new(), 0, 0);
        for (place, plugin) in first.iter().copied().chain(others).enumerate() {
            let (more_bytes, more_tools) = (bytes + plugin.listing.bytes, tools + plugin.listing.tools.len());
            let fits = place < first.len() || (more_bytes <= self.bytes && more_tools <= MOST_TOOLS);
            if fits && !chosen.iter().any(|other| other.name == plugin.name) {
                (bytes, tools) = (more_bytes, more_tools);
                chosen.push(plugin);
            }
        }
        chosen.sort_by_key(|plugin| &plugin.name);
        chosen
    }
}
