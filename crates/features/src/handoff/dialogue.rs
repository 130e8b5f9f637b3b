//! A chat as the model that summarises it reads it: all that was said, and tool traffic as facts.

use clew_conversation::Conversation;
use clew_text::{cut, inert};

use super::note;

/// Of a longer request, the middle is a paste.
const REQUEST_CHARS: usize = 4_000;
/// Longer replies are split, so that a small window can take them a part at a time.
const PIECE_CHARS: usize = 3_000;

pub struct Dialogue(Vec<String>);

impl Dialogue {
    pub fn of(chat: &Conversation) -> Self {
        let compacted = chat.orphaned_summary().map(|it| format!("Earlier turns: {}", it.text));
        let mut pieces = Vec::from_iter(compacted);
        for turn in chat.all_turns() {
            pieces.push(format!("User: {}", cut::head_and_tail(&turn.request, REQUEST_CHARS)));
            let mut reply = String::new();
            for paragraph in turn.reply.split_inclusive("\n\n") {
                if reply.len() > PIECE_CHARS {
                    pieces.push(format!("Agent: {}", std::mem::take(&mut reply)));
                }
                reply.push_str(paragraph);
            }
            pieces.push(format!("Agent: {reply}"));
            let facts = note::tool_facts(turn);
            pieces.extend((!facts.is_empty()).then(|| format!("Tools: {}", facts.join("; "))));
        }
        Self(pieces.iter().map(|piece| inert::for_prompt(piece.trim()).into_owned()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The next part from the piece `start`, in at most `chars` characters, and where it ends.
    /// If the rest is too long for so many `parts`, every piece loses its middle.
    pub fn part(&self, start: usize, chars: usize, parts: usize) -> (String, usize) {
        let rest = &self.0[start..];
        let size = |piece: &str| piece.chars().count() + 2;
        let total: usize = rest.iter().map(|piece| size(piece)).sum();
        let share = (0.9 * (chars * parts) as f64 / total as f64).min(1.0);
        let (mut shown, mut used) = (Vec::new(), 0);
        for piece in rest {
            let piece = cut::head_and_tail(piece, (size(piece) as f64 * share) as usize);
            used += size(&piece);
            if used > chars && parts > 1 && !shown.is_empty() {
                break;
            }
            shown.push(piece);
        }
        (cut::head_and_tail(&shown.join("\n\n"), chars).into_owned(), start + shown.len())
    }
}
