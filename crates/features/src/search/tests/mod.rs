//! Search as the model meets it: calls of the tool against a sample `state.db`.

mod answers;
mod catching_up;
mod finding;
mod lists;
mod modes;
mod privacy;
mod properties;
mod summaries;
mod third_parties;
mod words;

use clew_conversation::{Origin, Session};
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_runtime::fixtures::Scratch;
use clew_runtime::{Chat, Feature};
use jiff::{Span, Timestamp};
use serde_json::{Value, json};

use super::{Search, tool};

struct History {
    search: Search,
    db: Fixture,
    scratch: Scratch,
}

impl History {
    fn new() -> Self {
        Self::in_scratch(Scratch::new(), Layout::V19)
    }

    fn with_vectors() -> Self {
        Self::in_scratch(
            Scratch::with_embedder(clew_retrieval::default_embedder().unwrap()),
            Layout::V19,
        )
    }

    fn in_scratch(scratch: Scratch, layout: Layout) -> Self {
        let db = Fixture::create(scratch.profile.home().state_db(), layout).unwrap();
        Self { search: Search::new(scratch.profile.clone()), db, scratch }
    }

    /// A chat of one turn for each pair of id and request.
    fn of(chats: &[(&str, &str)]) -> Self {
        Self::new().with(chats)
    }

    fn with(self, chats: &[(&str, &str)]) -> Self {
        chats.iter().for_each(|(id, request)| self.say(id, request, "Noted."));
        self
    }

    fn say(&self, session: &str, request: &str, reply: &str) {
        self.db.add_turn(session, request, reply).unwrap();
    }

    fn say_at(&self, session: &str, at: Timestamp, request: &str) {
        self.db
            .append(session, [Row::user(request).at(at), Row::assistant("Noted.").at(at)])
            .unwrap();
    }

    fn days_ago(&self, days: i64) -> Timestamp {
        self.scratch.profile.now().checked_sub(Span::new().days(days)).unwrap().timestamp()
    }

    fn cron_run(&self, job: &str, run: usize, prompt: &str, report: &str) -> String {
        let id = format!("cron_{job}_20260101_{run:06}");
        self.db.add_session(&Session::new(&id, "cron")).unwrap();
        self.say(&id, prompt, report);
        id
    }

    /// Opens a messenger chat, and returns it as a caller who is in a later chat of the same place.
    fn on_telegram(&self, id: &str, user: &str, group: Option<&str>) -> Chat {
        let session = Session {
            user_id: Some(user.into()),
            chat_id: Some(group.unwrap_or(user).into()),
            chat_type: Some(if group.is_some() { "group" } else { "dm" }.into()),
            ..Session::new(id, "telegram")
        };
        self.db.add_session(&session).unwrap();
        let origin: Origin = session.origin();
        Chat {
            scope: self.scratch.profile.owners().scope_of(&origin),
            origin,
            ..Chat::local("later")
        }
    }

    fn call_as(&self, chat: &Chat, arguments: Value) -> Value {
        self.search.call_tool(chat, tool::NAME, &arguments).unwrap()
    }

    fn call(&self, arguments: Value) -> Value {
        self.call_as(&Chat::local("current"), arguments)
    }

    fn ask(&self, query: &str) -> Value {
        self.call(json!({"query": query, "limit": 5}))
    }

    fn found(&self, query: &str) -> Vec<String> {
        ids(&self.ask(query))
    }

    #[track_caller]
    fn assert_first(&self, cases: &[(&str, &str)]) {
        for (query, id) in cases {
            assert_eq!(self.found(query).first().map(String::as_str), Some(*id), "{query}");
        }
    }

    /// Whether any of Clew's files holds these bytes.
    fn has_on_disk(&self, text: &str) -> bool {
        let files =
            walkdir::WalkDir::new(self.scratch.profile.data_dir()).into_iter().map(Result::unwrap);
        files.filter(|file| file.file_type().is_file()).any(|file| {
            std::fs::read(file.path())
                .unwrap()
                .windows(text.len())
                .any(|bytes| bytes == text.as_bytes())
        })
    }
}

#[track_caller]
fn ids(result: &Value) -> Vec<String> {
    assert_eq!(result["success"], true, "{result}");
    let results = result["results"].as_array().unwrap();
    results.iter().map(|hit| hit["session_id"].as_str().unwrap().to_owned()).collect()
}

/// What the hits quote, each message as `turn role: content`.
fn quoted(result: &Value) -> String {
    let hits = result["results"].as_array().unwrap().iter();
    let messages = hits.flat_map(|hit| hit["messages"].as_array().unwrap());
    let line =
        |it: &Value| format!("{} {}: {}\n", it["turn"], text(&it["role"]), text(&it["content"]));
    messages.map(line).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

const NOTHING: [&str; 0] = [];
