//! Notes that Session Relay left pending.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use super::short_digest;
use crate::home::Home;
use crate::text_file;

pub const PLUGIN: &str = "session-relay";
const MAX_FILE_BYTES: usize = 1 << 20;

/// A note as Session Relay stored it. The text is not masked.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Note {
    pub text: String,
    session_id: String,
    route: Option<String>,
    created_at: f64,
}

impl Note {
    pub fn created_at(&self) -> Timestamp {
        Timestamp::from_millisecond((self.created_at * 1e3) as i64).unwrap_or_default()
    }
}

/// The note that the agent prepared in this session, before the user started a new one.
pub fn prepared_in(home: &Home, session: &str) -> Option<Note> {
    read(&file(home.plugin_data_dir(PLUGIN), session)).filter(|note| note.session_id == session)
}

/// The note that waits for the first message of this new session, in the chat with this routing key.
pub fn carried_to(home: &Home, route: &str, session: &str) -> Option<Note> {
    read(&file(home.plugin_data_dir(PLUGIN).join("carry"), route))
        .filter(|note| note.session_id == session && note.route.as_deref() == Some(route))
}

fn file(folder: PathBuf, key: &str) -> PathBuf {
    folder.join(short_digest(key, 16) + ".json")
}

fn read(path: &Path) -> Option<Note> {
    let note = text_file::read_if_present(path, MAX_FILE_BYTES)
        .and_then(|text| Ok(text.as_deref().map(serde_json::from_str::<Note>).transpose()?));
    note.inspect_err(|error| tracing::warn!("cannot read {}: {error}", path.display()))
        .ok()?
        .filter(|note| !note.text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::private;

    /// The first 32 digits of the SHA-256 of `abc`.
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223.json";

    #[test]
    fn a_note_is_found_only_for_the_chat_that_it_names() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::new(root.path());
        let write = |name: &str, text: String| {
            private::write(&home.plugin_data_dir(PLUGIN).join(name).join(ABC), text).unwrap();
        };
        let note = |session| json!({"session_id": session, "route": "abc", "text": "hi", "created_at": 1.5});

        write("", format!("\u{feff}{}", note("abc")));
        write("carry", note("new").to_string());
        assert_eq!(prepared_in(&home, "abc").unwrap().created_at().as_millisecond(), 1500);
        assert_eq!(carried_to(&home, "abc", "new").unwrap().text, "hi");
        assert_eq!(carried_to(&home, "abc", "later"), None);

        for wrong in [note("other").to_string(), "{broken".to_owned()] {
            write("", wrong);
            assert_eq!(prepared_in(&home, "abc"), None);
        }
    }
}
