//! The topics of the chats in use, kept so that asking again costs only the new turns.

use std::sync::Mutex;

use clew_conversation::topics::{Outline, Topic};
use clew_conversation::{Conversation, Turn};
use clew_retrieval::Embedder;

use crate::{Profile, guard};

const KEPT_CHATS: usize = 16;

/// By words alone, a shorter chat is read again too quickly to take another's place.
const LEAST_KEPT_TURNS: usize = 32;

/// The most turns embedded for one answer. Older ones go by words alone, which is nearly as good.
const EMBEDDED_TURNS: usize = 100;

/// The most recently used last.
#[derive(Default)]
pub(crate) struct Outlines(Mutex<Vec<Kept>>);

#[derive(Default)]
struct Kept {
    session: String,
    outline: Outline,
    /// The turns from this index on were read without the embedding model.
    embedded_to: usize,
}

impl Profile {
    /// Embeds the turns that it has not seen, which can take a second or two: not for a user's turn.
    pub fn topics(&self, chat: &Conversation) -> Vec<Topic> {
        self.outline(chat, self.embedder().as_deref())
    }

    /// As [`Self::topics`], but turns that it has not seen go by words alone.
    pub fn topics_at_hand(&self, chat: &Conversation) -> Vec<Topic> {
        self.outline(chat, None)
    }

    fn outline(&self, chat: &Conversation, embedder: Option<&Embedder>) -> Vec<Topic> {
        // Taken out meanwhile, so that nobody waits for another chat's embeddings.
        let mut kept = self.outlines.take(&chat.session.id);
        let oldest = chat.turns.len().saturating_sub(EMBEDDED_TURNS);
        if embedder.is_some() {
            kept.outline.forget_from(kept.embedded_to.max(oldest));
            kept.embedded_to = chat.turns.len();
        }
        let vector_of = |turn: &Turn| {
            let embedder = embedder.filter(|it| turn.number > oldest && it.can_read(&turn.request));
            let vector = embedder?.embed(&turn.request).map_err(anyhow::Error::from);
            vector.inspect_err(|error| self.faults().report("embedding model", error)).ok()
        };
        let topics = kept.outline.update(&chat.turns, vector_of).to_vec();
        if kept.embedded_to > 0 || chat.turns.len() >= LEAST_KEPT_TURNS {
            self.outlines.put(kept);
        }
        topics
    }
}

impl Outlines {
    fn take(&self, session: &str) -> Kept {
        let mut all = guard(&self.0);
        match all.iter().position(|kept| kept.session == session) {
            Some(index) => all.remove(index),
            None => Kept { session: session.to_owned(), ..Kept::default() },
        }
    }

    fn put(&self, kept: Kept) {
        let mut all = guard(&self.0);
        all.retain(|other| other.session != kept.session);
        all.push(kept);
        if all.len() > KEPT_CHATS {
            all.remove(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use clew_conversation::{Message, Role, Session};

    use super::*;
    use crate::fixtures::Scratch;

    #[test]
    fn turns_first_read_by_words_are_read_again_for_their_meaning() {
        let requests = [
            "my dog barks at night",
            "why does the dog bark so much?",
            "how to calm a barking dog",
            "puppy obedience classes",
            "puppy obedience trainer",
        ];
        let messages = requests.map(|request| Message::new(Role::User, request));
        let chat = Conversation::new(Session::new("chat", "cli"), messages.into());
        let scratch = Scratch::with_embedder(clew_retrieval::default_embedder().unwrap());

        assert_eq!(scratch.profile.topics_at_hand(&chat).len(), 2);
        assert_eq!(scratch.profile.topics(&chat).len(), 1);
        assert_eq!(scratch.profile.topics_at_hand(&chat).len(), 1);
    }
}
