//! How a chat is laid out in the index: a head for its title and contents, and a document for each turn.

use std::borrow::Cow;

use clew_conversation::{Conversation, Scope, Session, SessionKind};
use clew_history::Revision;
use clew_retrieval::{Document, Entry, Layout};
use clew_runtime::Profile;
use xxhash_rust::xxh3::xxh3_64;

use super::chunks::chunks;
use super::contents::Contents;
use super::turns::TurnText;
use super::{Part, projects};

pub const LAYOUT: Layout =
    Layout { version: 5, fields: &["title", "user", "assistant", "call", "output"] };

/// Opens the name of the group that holds a cron job's prompts. No session id has this character.
const JOB_GROUP: &str = "/job/";

/// A shorter chat is read whole about as quickly, so its contents are not stored.
const LEAST_MESSAGES_FOR_CONTENTS: usize = 5;

/// A document's kind in the low byte and, for a cron run, a hash of its job above that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(pub u64);

impl Flags {
    /// Holds the titles. Its key is the session's [`Revision`].
    const HEAD: u64 = 1;
    /// The model still sees all of the turn.
    const LIVE: u64 = 2;
    /// Of a subagent or another program, and so not among the user's chats.
    const BACKSTAGE: u64 = 4;
    /// A cron job's prompt, indexed once for all its runs, under the key of their turns.
    const PROMPT: u64 = 8;
    const JOB_SHIFT: u32 = 8;

    pub fn of(entry: &Entry) -> Self {
        Self(entry.flags)
    }

    pub fn is_head(self) -> bool {
        self.0 & Self::HEAD != 0
    }

    pub fn is_live(self) -> bool {
        self.0 & Self::LIVE != 0
    }

    pub fn is_backstage(self) -> bool {
        self.0 & Self::BACKSTAGE != 0
    }

    pub fn is_prompt(self) -> bool {
        self.0 & Self::PROMPT != 0
    }

    pub fn job(self) -> Option<u64> {
        Some(self.0 >> Self::JOB_SHIFT).filter(|job| *job != 0)
    }
}

pub fn revision(head: &Entry) -> Revision {
    Revision(head.key.cast_signed())
}

/// What is known of a chat without reading it.
pub struct Label<'a> {
    pub scope: Scope,
    pub source: &'a str,
    /// Empty if it has none.
    pub project: &'a str,
}

impl<'a> Label<'a> {
    pub fn parse(label: &'a str) -> Option<Self> {
        let mut parts = label.rsplitn(3, '\n');
        Some(Self {
            project: parts.next()?,
            source: parts.next()?,
            scope: parts.next()?.parse().ok()?,
        })
    }

    pub fn project_of(label: &str) -> &str {
        label.rsplit('\n').next().unwrap_or_default()
    }
}

pub struct Chat<'a> {
    pub profile: &'a Profile,
    pub conversation: &'a Conversation,
    pub revision: Revision,
    pub scope: Scope,
    /// The present title first, then earlier ones.
    pub titles: Vec<String>,
}

impl Chat<'_> {
    /// What [`Label::parse`] reads.
    pub fn label(&self) -> String {
        let session = &self.conversation.session;
        let project = projects::of(session).unwrap_or_default();
        format!("{}\n{}\n{project}", self.scope, session.source.replace('\n', " "))
    }

    /// The session's own documents, and the prompts that it shares with other runs of its job.
    /// The turns from 1 to before `first_turn` are left out.
    pub fn documents(&self, first_turn: usize) -> (Vec<Document>, Vec<Document>) {
        let session = &self.conversation.session;
        let job = job_name(session);
        let flags = match session.kind() {
            SessionKind::Subagent | SessionKind::Internal => Flags::BACKSTAGE,
            _ => job.map_or(0, |job| (xxh3_64(job.as_bytes()) | 1) << Flags::JOB_SHIFT),
        };
        let blank = Document {
            group: session.id.clone(),
            label: self.label(),
            flags,
            fields: vec![String::new(); Part::ALL.len()],
            ..Document::default()
        };
        let (mut own, mut shared) = (vec![self.head(blank.clone())], Vec::new());
        for passage in
            TurnText::all(self.conversation).filter(|it| !(1..first_turn).contains(&it.turn))
        {
            let mut turn = turn(&passage, session, blank.clone());
            if let Some(job) = job {
                let mut prompt =
                    Document { key: turn.key, flags: flags | Flags::PROMPT, ..blank.clone() };
                prompt.group = format!("{JOB_GROUP}{job}/{}", self.scope);
                std::mem::swap(
                    &mut prompt.fields[Part::User as usize],
                    &mut turn.fields[Part::User as usize],
                );
                shared.push(prompt);
            }
            own.push(turn);
        }
        (own, shared)
    }

    fn head(&self, mut head: Document) -> Document {
        let session = &self.conversation.session;
        head.key = self.revision.0.cast_unsigned();
        head.at = session.last_active.as_second();
        head.flags |= Flags::HEAD;
        head.fields[Part::Title as usize] = self.titles.join("\n");
        head.passages.extend(title_chunk(session));
        if self.conversation.messages.len() >= LEAST_MESSAGES_FOR_CONTENTS {
            let contents = Contents::of(self.conversation, self.profile);
            head.payload = serde_json::to_string(&contents).expect("the contents are plain data");
        }
        head
    }
}

fn turn(passage: &TurnText, session: &Session, mut turn: Document) -> Document {
    let mut is_live = true;
    for piece in passage.pieces() {
        let field = &mut turn.fields[piece.part as usize];
        field.extend([if field.is_empty() { "" } else { "\n" }, &piece.text]);
        is_live &= piece.message.is_live();
    }
    turn.key = passage.key;
    turn.at = passage.at.as_second();
    turn.flags |= if is_live { Flags::LIVE } else { 0 };
    turn.passages = turn_chunks(passage, session);
    turn
}

/// Runs that name no job are folded together.
fn job_name(session: &Session) -> Option<&str> {
    (session.kind() == SessionKind::Cron).then(|| session.cron_job().unwrap_or_default())
}

/// Only what people said gets vectors: a job's thousand reports would all say the same.
pub fn turn_chunks(passage: &TurnText, session: &Session) -> Vec<String> {
    if !session.is_foreground() {
        return Vec::new();
    }
    let text_of =
        |part| passage.pieces().filter(move |piece| piece.part == part).map(|piece| piece.text);
    let [request, reply]: [Cow<str>; 2] =
        [Part::User, Part::Assistant].map(|part| text_of(part).last().unwrap_or_default());
    if request.is_empty() && reply.is_empty() { Vec::new() } else { chunks(&request, &reply) }
}

pub fn title_chunk(session: &Session) -> Option<String> {
    session.masked_title().filter(|_| session.is_foreground())
}
