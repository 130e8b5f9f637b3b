//! Public items of earlier releases that have a new name.

use clew_conversation::Conversation;
use clew_conversation::topics::Topic;

use crate::{Notify, Profile};

#[deprecated(note = "renamed to `Notify`")]
pub type Bell = Notify;

impl Notify {
    #[deprecated(note = "renamed to `notify`")]
    pub fn ring(&self) {
        self.notify();
    }
}

impl Profile {
    #[deprecated(note = "use `topics`, which is as quick")]
    pub fn topics_at_hand(&self, chat: &Conversation) -> Vec<Topic> {
        self.topics(chat)
    }

    #[deprecated(note = "renamed to `task_notify`")]
    pub fn task_bell(&self) -> &Notify {
        self.task_notify()
    }

    #[deprecated(note = "renamed to `catch_up_notify`")]
    pub fn catch_up_bell(&self) -> &Notify {
        self.catch_up_notify()
    }
}
