//! `session_search`, answered in place of Hermes' own tool of that name.

mod arguments;
mod budget;
mod discover;
mod read;
mod shape;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use arguments::Arguments;
#[cfg(test)]
pub(super) use budget::size;
use clew_conversation::Conversation;
use clew_history::ProfileExt;
use clew_runtime::{Chat, Profile, Tool, faults};
use discover::Discovery;
use read::Scroll;
use serde_json::{Value, json};
use shape::JsonFormatter;

use super::access::Access;
use super::{Options, Search, SearchSettings, summary};

pub(super) const NAME: &str = "session_search";

/// How long a call indexes what is new before it answers from what it has.
const TIMEOUT: Duration = Duration::from_secs(3);

pub(super) fn definition(offered: bool) -> Tool {
    Tool {
        name: NAME,
        toolset: NAME,
        description: include_str!("description.md").trim().into(),
        parameters: serde_json::from_str(include_str!("parameters.json"))
            .expect("the schema is JSON"),
        replaces_builtin: true,
        offered,
    }
}

/// A failure is a result too, in the shape that the model knows.
pub(super) fn call(search: &Search, folder: Option<&Path>, chat: &Chat, given: &Value) -> Value {
    let settings = search.profile.settings::<SearchSettings>();
    let arguments = Arguments::new(given, &settings, folder);
    let answer = || match arguments.profile() {
        Some(name) if !name.eq_ignore_ascii_case(search.profile.home().profile_name()) => {
            ensure!(chat.scope.is_owner(), "only the owner can use another profile's chats");
            let history = &*search.sibling(&name)?;
            Call { history, caller: search, chat: &Chat::local(""), arguments: &arguments }.answer()
        }
        _ => Call { history: search, caller: search, chat, arguments: &arguments }.answer(),
    };
    answer().unwrap_or_else(|error| json!({"success": false, "error": faults::describe(&error)}))
}

struct Call<'a> {
    /// The profile whose chats are read.
    history: &'a Search,
    /// The profile whose model and settings are used.
    caller: &'a Search,
    chat: &'a Chat,
    arguments: &'a Arguments<'a>,
}

impl Call<'_> {
    fn answer(&self) -> Result<Value> {
        let (formatter, budget) =
            (JsonFormatter::new(&self.history.profile), self.arguments.budget());
        let options = self.arguments.options();
        let (is_search, offset) =
            (self.arguments.query().is_some() || options.has_filter(), options.offset);
        let Some(session) = self.arguments.session() else {
            if is_search {
                return self.discover(&formatter);
            }
            let request = self.arguments.request(&self.caller.profile.now())?;
            let (recent, has_more) = self.access().recent(&request, offset)?;
            let mut listing = read::browse(&recent, offset, has_more, &formatter, budget)?;
            if let Some(note) = self.chat.scope_note().filter(|_| recent.is_empty()) {
                listing["message"] = note.into();
            }
            return Ok(listing);
        };
        let conversation = self.open(&session)?;
        match self.arguments.anchor()? {
            Some(anchor) => self.scroll(conversation, anchor, &formatter),
            None if is_search => self.discover(&formatter),
            None => read::read(&conversation, self.arguments.turn()?, &formatter, budget),
        }
    }

    fn discover(&self, formatter: &JsonFormatter) -> Result<Value> {
        let (profile, budget) = (&self.caller.profile, self.arguments.budget());
        let whole_call = Duration::from_secs_f64(profile.settings::<SearchSettings>().deadline);
        let deadline = Instant::now() + whole_call;
        let request = self.arguments.request(&profile.now())?;
        let (timeout, detail) = (TIMEOUT.min(whole_call / 2), self.arguments.detail());
        let options = Options { reach: discover::reach(detail), ..self.arguments.options() };
        let found = self.history.find_with(self.chat, &request, &options, timeout)?;
        let summaries = if self.arguments.summarize() {
            let history = self.history;
            summary::Batch {
                profile,
                history,
                chat: self.chat,
                request: &request,
                budget,
                deadline,
            }
            .write(&found)?
        } else {
            Vec::new()
        };
        let (query, offset) = (&request.query, options.offset);
        Discovery { query, offset, found: &found, summaries: &summaries, detail, formatter }
            .result(budget)
    }

    fn scroll(
        &self,
        named: Arc<Conversation>,
        anchor: i64,
        formatter: &JsonFormatter,
    ) -> Result<Value> {
        let (access, id) = (self.access(), named.session.id.clone());
        let (conversation, warning) = match access.history.session_of_message(anchor)? {
            // Another agent's chat numbers its messages by itself.
            _ if named.session.agent().is_some() => (named, None),
            Some(holder) if holder == id => (named, None),
            // Models pair the id of a chat with a message of the chat that continues it.
            Some(holder) if access.ancestors(&holder)?.iter().any(|ancestor| ancestor.id == id) => {
                (
                    self.open(&holder)?,
                    Some(format!("That message is in {holder}, which continues {id}.")),
                )
            }
            _ => bail!(
                "around_message_id {anchor} is not in session_id {id}: search again for a current id"
            ),
        };
        let (window, offset) = (self.arguments.window(), self.arguments.offset());
        Scroll { conversation: &conversation, anchor, window, offset, warning }
            .result(formatter, self.arguments.budget())
    }

    /// A chat that the caller may not see fails exactly as one that does not exist.
    fn open(&self, id: &str) -> Result<Arc<Conversation>> {
        self.access().open(id)?.with_context(|| {
            let id = shape::label(id);
            match self.profile_holding(&id) {
                Some(name) => format!(
                    "session_id {id} belongs to the profile {name}: pass profile=\"{name}\""
                ),
                None => format!("session_id not found: {id}"),
            }
        })
    }

    fn access(&self) -> Access<'_> {
        Access::new(&self.history.profile, self.chat)
    }

    fn profile_holding(&self, id: &str) -> Option<String> {
        let homes = self.chat.scope.is_owner().then(|| self.history.profile.home().profiles())?;
        let holder = homes.iter().find(|&home| {
            matches!(Profile::inspect(home.clone()).history().session(id), Ok(Some(_)))
        })?;
        Some(holder.profile_name().to_owned())
    }
}
