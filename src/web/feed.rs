//! A running turn as blocks of HTML. A reader gets only those that changed since it last looked,
//! and streamed text is cut into short blocks, so following an answer costs as much as its length.

use std::collections::BTreeMap;

use maud::{Html, html};

use crate::render::answer::draft_html;

/// Past this many bytes a block of text ends with its line, and past twice as many at once.
const LONG_BLOCK: usize = 2000;
const FENCE: &str = "```";

#[derive(Default)]
pub struct Feed {
    blocks: Vec<Block>,
    /// The place of each block, by the version that last changed it.
    changes: BTreeMap<u64, usize>,
    version: u64,
    /// Where the text that is being streamed starts.
    draft_from: Option<usize>,
    in_fence: bool,
}

struct Block {
    version: u64,
    content: Content,
}

enum Content {
    Shown(Html),
    /// Markdown, which is rendered only when someone reads it.
    Draft(String),
}

impl Feed {
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Gives the block's place.
    pub fn push(&mut self, markup: Html) -> usize {
        (self.draft_from, self.in_fence) = (None, false);
        self.add(Content::Shown(markup))
    }

    /// Adds a block without ending the draft before it, which `void_draft` can still remove.
    pub fn push_after_draft(&mut self, markup: Html) {
        self.add(Content::Shown(markup));
    }

    pub fn replace(&mut self, place: usize, markup: Html) {
        self.blocks[place].content = Content::Shown(markup);
        self.touch(place);
    }

    pub fn stream(&mut self, text: &str) {
        if self.draft_from.is_none() || !self.is_draft(self.blocks.len() - 1) {
            let index = self.add(Content::Draft(String::new()));
            self.draft_from.get_or_insert(index);
        }
        for piece in text.split_inclusive('\n') {
            let place = self.blocks.len() - 1;
            let Content::Draft(open) = &mut self.blocks[place].content else { return };
            open.push_str(piece);
            let ended_line =
                open.strip_suffix('\n').and_then(|lines| lines.rsplit('\n').next()).map(str::trim);
            self.in_fence ^= ended_line.is_some_and(|line| line.starts_with(FENCE));
            let is_whole = match ended_line {
                Some(line) => open.len() > LONG_BLOCK || (line.is_empty() && !self.in_fence),
                None => open.len() > 2 * LONG_BLOCK,
            };
            self.touch(place);
            if is_whole {
                self.add(Content::Draft(if self.in_fence { format!("{FENCE}\n") } else { String::new() }));
            }
        }
    }

    /// Takes back the text that was streamed since the last `push`.
    pub fn void_draft(&mut self) {
        for place in self.draft_from.take().map_or(0..0, |from| from..self.blocks.len()) {
            if self.is_draft(place) {
                self.replace(place, html! {});
            }
        }
        self.in_fence = false;
    }

    /// Each block that changed after `version`, in order, in an element whose id tells its place.
    pub fn since(&self, version: u64) -> Html {
        let mut places: Vec<_> = self.changes.range(version.saturating_add(1)..).map(|it| *it.1).collect();
        places.sort_unstable();
        html! {
            @for place in places {
                div id={ "block-" (place) } {
                    @match &self.blocks[place].content {
                        Content::Shown(markup) => (markup),
                        Content::Draft(text) => (draft_html(text)),
                    }
                }
            }
        }
    }

    fn is_draft(&self, index: usize) -> bool {
        matches!(self.blocks[index].content, Content::Draft(_))
    }

    fn add(&mut self, content: Content) -> usize {
        self.blocks.push(Block { version: 0, content });
        self.touch(self.blocks.len() - 1);
        self.blocks.len() - 1
    }

    fn touch(&mut self, place: usize) {
        self.version += 1;
        self.changes.remove(&std::mem::replace(&mut self.blocks[place].version, self.version));
        self.changes.insert(self.version, place);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_the_text_an_update_is_short_and_no_word_is_lost() {
        let mut random = fastrand::Rng::with_seed(6);
        let shapes: [&[&str]; 4] =
            [&["crow "], &["crow\n"], &["- crow\n", "\n"], &["crow ", "crow\n", "\n```\n", "\n\n"]];
        for pieces in shapes {
            let (mut feed, mut words) = (Feed::default(), 0);
            for step in 0..5000 {
                let (seen, piece) = (feed.version(), random.choice(pieces).unwrap());
                feed.stream(piece);
                words += piece.matches("crow").count();
                assert!(step % 50 > 0 || feed.since(seen).into_string().len() < 5 * LONG_BLOCK);
            }
            assert_eq!(feed.since(0).into_string().matches("crow").count(), words);
        }
    }

    #[test]
    fn a_void_draft_is_emptied_for_those_who_saw_it_and_earlier_text_stays() {
        let mut feed = Feed::default();
        feed.stream("Looking.");
        feed.push(html! { "a call" });
        feed.stream("Wrong.\n\nStill wrong.");
        let seen = feed.version();
        feed.void_draft();
        assert_eq!(feed.since(seen).into_string(), r#"<div id="block-2"></div><div id="block-3"></div>"#);
        assert!(feed.since(0).into_string().contains("Looking."));
    }
}
