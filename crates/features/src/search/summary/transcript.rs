//! A chat as text for the model, cut around its matches.

use clew_conversation::{Conversation, Kind};
use clew_text::excerpt::Wanted;

use crate::search::Part;
use crate::search::turns::TurnText;

const GAP: &str = "[…]";
/// No one message takes more than this share of a transcript that has to be cut.
const LARGEST_SHARE: usize = 3;
const MAX_TOOL_CHARS: usize = 1500;
/// What a match lends to the next message, and that one to the next.
const NEIGHBOUR_SHARE: f32 = 0.5;
const LEAST_LINE: usize = 60;

pub struct Transcript {
    lines: Vec<Line>,
    wanted: Wanted,
}

struct Line {
    speaker: &'static str,
    text: String,
    worth: f32,
}

impl Transcript {
    /// `best` is the row that search ranked first, which may have matched by meaning alone.
    pub fn new(conversation: &Conversation, best: i64, wanted: &Wanted) -> Self {
        let pieces = TurnText::all(conversation).flat_map(|passage| passage.pieces());
        let mut best_line = 0;
        let lines = pieces.enumerate().map(|(index, piece)| {
            best_line = if piece.message.id == best { index } else { best_line };
            let text = if piece.part.is_prose() {
                piece.text.into_owned()
            } else {
                wanted.cut(&piece.text, MAX_TOOL_CHARS)
            };
            let speaker = match piece.part {
                Part::Title | Part::User => "User: ",
                Part::Assistant => "Assistant: ",
                Part::ToolCall => "Tool call: ",
                Part::ToolOutput if piece.message.kind == Kind::Delegation => "Third party: ",
                Part::ToolOutput => "Tool output: ",
            };
            Line { speaker, worth: wanted.weight_in(&text) * piece.part.weight(), text }
        });
        let mut lines: Vec<_> = lines.collect();
        let most = lines.iter().map(|line| line.worth).fold(0.0, f32::max);
        if let Some(line) = lines.get_mut(best_line) {
            line.worth = most + 1.0;
        }
        spread(lines.iter_mut());
        spread(lines.iter_mut().rev());
        Self { lines, wanted: wanted.clone() }
    }

    /// The lines of most worth, in their own order, in at most `max_chars` characters.
    pub fn within(&self, max_chars: usize) -> String {
        let frame = |line: &Line| line.speaker.len() + GAP.chars().count() + 2;
        let whole: usize =
            self.lines.iter().map(|line| frame(line) + line.text.chars().count()).sum();
        let longest = if whole <= max_chars { max_chars } else { max_chars / LARGEST_SHARE };
        let mut by_worth: Vec<_> = self.lines.iter().enumerate().collect();
        by_worth.sort_by(|(_, left), (_, right)| right.worth.total_cmp(&left.worth));

        let mut kept = vec![None; self.lines.len()];
        let mut room = max_chars;
        for (index, line) in by_worth {
            let Some(left) = room.checked_sub(frame(line)) else { break };
            if left < LEAST_LINE.min(line.text.chars().count()) {
                break;
            }
            let text = self.wanted.cut(&line.text, left.min(longest));
            room = left - text.chars().count();
            kept[index] = Some(format!("{}{text}", line.speaker));
        }
        kept.dedup_by(|line, previous| line.is_none() && previous.is_none());
        kept.iter().map(|line| line.as_deref().unwrap_or(GAP)).collect::<Vec<_>>().join("\n")
    }
}

fn spread<'a>(lines: impl Iterator<Item = &'a mut Line>) {
    let mut lent = 0.0;
    for line in lines {
        line.worth = line.worth.max(lent);
        lent = line.worth * NEIGHBOUR_SHARE;
    }
}
