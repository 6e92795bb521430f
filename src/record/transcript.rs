use std::collections::BTreeSet;
use std::path::PathBuf;
use std::ptr;

use super::{Answer, Compaction, Entry, Message, Reply, Source, StoredTable, Tally, ToolCall, UserMessage};

/// A conversation's entries in order, and what follows from them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    entries: Vec<Entry>,
    /// Where each source is among the entries.
    sources: Vec<usize>,
    /// Where the last compaction is.
    compaction: Option<usize>,
    tally: Tally,
}

impl Transcript {
    pub fn push(&mut self, entry: Entry) {
        if entry.source().is_some() {
            self.sources.push(self.entries.len());
        }
        if matches!(entry, Entry::Compaction(_)) {
            self.compaction = Some(self.entries.len());
        }
        self.tally.count(&entry);
        self.entries.push(entry);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// What a model is sent. It depends on the record alone, so it only grows until a compaction.
    pub fn messages(&self) -> Vec<Message<'_>> {
        let head = self.compaction().into_iter().flat_map(|compaction| {
            let pinned = compaction.pinned.iter().filter_map(|&place| self.entries.get(place)?.message());
            pinned.chain([Message::Host(&compaction.note)])
        });
        head.chain(self.entries.iter().skip(self.kept_from()).filter_map(Entry::message)).collect()
    }

    /// The last one.
    pub fn compaction(&self) -> Option<&Compaction> {
        match &self.entries[self.compaction?] {
            Entry::Compaction(compaction) => Some(compaction),
            _ => None,
        }
    }

    /// The place of the first entry that no summary covers.
    pub fn kept_from(&self) -> usize {
        self.compaction().map_or(0, |compaction| compaction.kept_from)
    }

    /// The places of what the user has said in the last turn, and of the host's last word in it.
    pub fn question(&self) -> Vec<usize> {
        let turn = self.last_turn();
        let host = turn.iter().rposition(|entry| matches!(entry, Entry::Host(_)));
        let places =
            (0..turn.len()).filter(|&place| matches!(turn[place], Entry::User(_)) || Some(place) == host);
        places.map(|place| self.entries.len() - turn.len() + place).collect()
    }

    pub fn last_reply(&self) -> Option<&Reply> {
        self.entries.iter().rev().find_map(Entry::reply)
    }

    /// The last reply, unless the tools were changed or the messages compacted since.
    pub fn last_reply_on_this_prefix(&self) -> Option<&Reply> {
        let same_prefix = |entry: &&Entry| !matches!(entry, Entry::Offered(_) | Entry::Compaction(_));
        self.entries.iter().rev().take_while(same_prefix).find_map(Entry::reply)
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The entries from the user's last message on.
    pub fn last_turn(&self) -> &[Entry] {
        &self.entries[self
            .entries
            .iter()
            .rposition(|entry| matches!(entry, Entry::User(message) if !message.steers))
            .unwrap_or(0)..]
    }

    pub fn user_messages(&self) -> impl DoubleEndedIterator<Item = &UserMessage> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::User(message) => Some(message),
            _ => None,
        })
    }

    pub fn attachments(&self) -> impl Iterator<Item = &PathBuf> {
        self.user_messages().flat_map(|message| &message.attachments)
    }

    pub fn sources(&self) -> impl DoubleEndedIterator<Item = &Source> {
        self.sources.iter().filter_map(|&place| self.entries[place].source())
    }

    pub fn source(&self, number: u32) -> Option<&Source> {
        self.entries[*self.sources.get((number as usize).checked_sub(1)?)?].source()
    }

    pub fn next_source_number(&self) -> u32 {
        self.sources.len() as u32 + 1
    }

    pub fn tables(&self) -> impl Iterator<Item = &StoredTable> {
        self.sources().flat_map(|source| &source.tables)
    }

    /// A table by its SQL name, with its source.
    pub fn table(&self, name: &str) -> Option<(&Source, &StoredTable)> {
        let name = name.to_ascii_lowercase();
        let source = self.source(name.strip_prefix('t')?.split('_').next()?.parse().ok()?)?;
        Some((source, source.tables.iter().find(|table| table.name == name)?))
    }

    /// These sources and all that they were computed from, in order.
    pub fn with_inputs(&self, numbers: &[u32]) -> Vec<&Source> {
        let mut wanted: BTreeSet<_> = numbers.iter().copied().collect();
        let mut found = Vec::new();
        while let Some(number) = wanted.pop_last() {
            let source = self.source(number);
            wanted.extend(source.iter().flat_map(|it| &it.query).flat_map(|query| &query.sources));
            found.extend(source);
        }
        found.reverse();
        found
    }

    pub fn answers(&self) -> impl DoubleEndedIterator<Item = &Answer> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Answer(answer) => Some(answer),
            _ => None,
        })
    }

    /// Returns the draft that a correction replaced with `answer`, which is borrowed from this
    /// transcript or else is a copy of its last answer.
    pub fn find_draft(&self, answer: &Answer) -> Option<&Answer> {
        let is_borrowed = |entry: &Entry| matches!(entry, Entry::Answer(stored) if ptr::eq(stored, answer));
        let is_equal = |entry: &Entry| matches!(entry, Entry::Answer(stored) if stored == answer);
        let index =
            self.entries.iter().rposition(is_borrowed).or_else(|| self.entries.iter().rposition(is_equal))?;
        match self.entries[..index].last()? {
            Entry::Draft(draft) => Some(draft),
            _ => None,
        }
    }

    /// Each answer with the question that opened its turn.
    pub fn answered(&self) -> Vec<(&str, &Answer)> {
        let (mut all, mut question) = (Vec::new(), "");
        for entry in &self.entries {
            match entry {
                Entry::User(message) if !message.steers => question = &message.text,
                Entry::Answer(answer) => all.push((question, answer)),
                _ => {}
            }
        }
        all
    }

    /// The plugins on offer as of the last entry.
    pub fn offered(&self) -> Option<&[String]> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Offered(plugins) => Some(plugins.as_slice()),
            _ => None,
        })
    }

    /// Calls of the last reply that have no result. Calls run in order, so they are its last ones.
    pub fn open_calls(&self) -> Vec<&ToolCall> {
        let mut answered = 0;
        for entry in self.entries.iter().rev() {
            match entry {
                Entry::Tool(_) => answered += 1,
                Entry::Assistant(reply) => return reply.calls().skip(answered).collect(),
                _ => {}
            }
        }
        Vec::new()
    }
}

impl FromIterator<Entry> for Transcript {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut transcript = Self::default();
        entries.into_iter().for_each(|entry| transcript.push(entry));
        transcript
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Basis;

    #[test]
    fn an_answer_belongs_to_the_question_and_not_to_what_steered_it() {
        let said =
            |text: &str, steers| Entry::User(UserMessage { text: text.into(), steers, ..Default::default() });
        let answer = Answer {
            text: "Five.".into(),
            model: "lab/m".into(),
            basis: Basis::NoSourceConsulted,
            sources: Vec::new(),
            citations: Vec::new(),
            figures: Vec::new(),
            charts: Vec::new(),
            wording_checked: true,
        };
        let entries = [said("How much?", false), said("In euros", true), Entry::Answer(answer.clone())];
        assert_eq!(Transcript::from_iter(entries).answered(), [("How much?", &answer)]);
    }
}
