//! How a caller can go back to a stored chat.

use clew_conversation::Session;
use clew_text::inert::shell_word;

use crate::{Chat, Profile};

/// In their groups Hermes knows a speaker by a second id, which it does not store.
const SECOND_IDS: [&str; 4] = ["signal", "feishu", "dingtalk", "google_chat"];

impl Profile {
    /// The command that Hermes will accept from this caller, if there is one. The owner can always
    /// use a terminal. `in_terminal` is for a caller that is in one, and not in a chat.
    pub fn resume_command(&self, chat: &Chat, session: &str, in_terminal: bool) -> Option<String> {
        let id = shell_word(session);
        if !in_terminal && self.takes_resume(chat, session) {
            return Some(format!("/resume {id}"));
        }
        chat.scope.is_owner().then(|| match self.home().profile_name() {
            "default" => format!("hermes --resume {id}"),
            profile => format!("hermes -p {} --resume {id}", shell_word(profile)),
        })
    }

    /// A messenger resumes only what the same speaker began in the same chat and thread.
    fn takes_resume(&self, chat: &Chat, session: &str) -> bool {
        let here = &chat.origin;
        match &*here.platform {
            // Matrix resumes only a session that is still open in the room.
            "acp" | "oneshot" | "matrix" => return false,
            _ if here.is_local() => return true,
            _ => {}
        }
        let Some(target) = self.stored_session(session) else { return false };
        let thread_here = match self.stored_session(&chat.session) {
            Some(Session { thread_id, .. }) => thread_id,
            None => here.thread().map(str::to_owned),
        };
        let is_same_place = target.source == here.platform
            && target.chat_id == here.chat_id
            && target.thread_id == thread_here;
        let is_provable = here.direct_sender().is_some() || !SECOND_IDS.contains(&&*here.platform);
        is_same_place && is_provable && here.user_id.is_some() && target.user_id == here.user_id
    }
}
