//! Where the part of a conversation that is kept word for word starts.

use super::tokens;
use crate::record::{Message, Transcript};

/// More would be paid for at every step, for little.
const LONGEST_KEPT: u64 = 40_000;

pub fn can_drop(transcript: &Transcript, question: &[usize]) -> bool {
    first_to_drop(transcript, question).is_some()
}

/// Keeps the last step if it fits the room, and earlier ones up to a third of it, so that the next
/// compaction is far off. It drops something if it can, and never starts at a result.
pub fn place(transcript: &Transcript, question: &[usize], room: u64) -> usize {
    let entries = transcript.entries();
    let (mut cut, mut kept, mut allowed) = (entries.len(), 0, room);
    let first = first_to_drop(transcript, question).unwrap_or(cut);
    for place in (first + 1..entries.len()).rev() {
        // The question is kept wherever the cut falls.
        let Some(message) = entries[place].message().filter(|_| !question.contains(&place)) else { continue };
        kept += tokens::of_message(message);
        if kept > allowed {
            break;
        }
        if !matches!(message, Message::Tool(_)) {
            (cut, allowed) = (place, LONGEST_KEPT.min(room / 3));
        }
    }
    // A question that follows all that is dropped reads best after the note.
    while cut > first + 1 && (question.contains(&(cut - 1)) || entries[cut - 1].message().is_none()) {
        cut -= 1;
    }
    cut
}

fn first_to_drop(transcript: &Transcript, question: &[usize]) -> Option<usize> {
    let entries = transcript.entries();
    (transcript.kept_from()..entries.len())
        .find(|place| entries[*place].message().is_some() && !question.contains(place))
}
