//! Model summaries of the chats found, all under one deadline.

mod cache;
mod transcript;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
pub(super) use cache::Cache;
use clew_runtime::gate::{Call, Job, Urgency};
use clew_runtime::{Chat, Profile, faults, guard, template};
use clew_text::cut;
use clew_text::excerpt::Wanted;
use serde_json::json;
use transcript::Transcript;
use xxhash_rust::xxh3::xxh3_64;

use super::access::Access;
use super::found::{Found, Hit};
use super::{Request, Search, SearchSettings};

pub(super) const JOB: Job = Job {
    task: "session_search",
    label: "Search summaries",
    description: "Summarises the past chats that a search found, when asked to",
    borrows: None,
};

const MAX_SUMMARIES: usize = 5;
const MAX_QUERY_CHARS: usize = 300;
/// Turns the characters of the budget into words to ask for, leaving room for the excerpts.
const CHARS_PER_WORD: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Summary {
    Written(String),
    /// The hit's excerpts have to do.
    Preview {
        why: String,
    },
}

pub(super) struct Batch<'a> {
    pub profile: &'a Arc<Profile>,
    /// Where the chats were found.
    pub history: &'a Search,
    pub chat: &'a Chat,
    pub request: &'a Request,
    pub budget: usize,
    pub deadline: Instant,
}

/// What all the summaries of one call share. Owned, since a late request outlives the call.
struct Writer {
    profile: Arc<Profile>,
    settings: Arc<SearchSettings>,
    cache: Cache,
    asking_session: Option<String>,
    query: String,
    instructions: String,
    deadline: Instant,
}

struct Order {
    rank: usize,
    session: String,
    transcript: Transcript,
}

impl Batch<'_> {
    /// One summary or preview for each hit; inside one chat, for the first alone.
    pub fn write(self, found: &Found) -> Result<Vec<Summary>> {
        let settings = self.profile.settings::<SearchSettings>();
        let hits = if self.request.within.is_some() {
            &found.hits[..found.hits.len().min(1)]
        } else {
            &found.hits
        };
        let preview = |why: &str| Summary::Preview { why: why.into() };
        if settings.max_retries == 0 {
            return Ok(vec![preview("max_retries is 0"); hits.len()]);
        }
        let count = hits.len().min(MAX_SUMMARIES);
        let mut summaries = vec![preview("not finished by the deadline"); count];
        summaries.resize(hits.len(), preview(&format!("only the first {count} are summarised")));

        let words = (self.budget / CHARS_PER_WORD / count.max(1))
            .min(settings.max_summary_tokens as usize / 2);
        let writer = Arc::new(Writer {
            profile: self.profile.clone(),
            cache: self.history.summaries.clone(),
            asking_session: Some(self.chat.session.clone()).filter(|session| !session.is_empty()),
            query: cut::clip(&self.request.query, MAX_QUERY_CHARS).into(),
            instructions: template::render(include_str!("prompt.jinja"), json!({"words": words}))?,
            deadline: self.deadline,
            settings,
        });
        let finished = writer.start(self.orders(&hits[..count], &found.wanted)?);
        while let Ok((rank, summary)) =
            finished.recv_timeout(self.deadline.saturating_duration_since(Instant::now()))
        {
            summaries[rank] = summary;
        }
        Ok(summaries)
    }

    fn orders(&self, hits: &[Hit], wanted: &Wanted) -> Result<VecDeque<Order>> {
        let access = Access::new(&self.history.profile, self.chat);
        let mut orders = VecDeque::new();
        for (rank, hit) in hits.iter().enumerate() {
            orders.extend(access.open(&hit.session.id)?.map(|chat| Order {
                rank,
                transcript: Transcript::new(&chat, hit.passages[0].row, wanted),
                session: chat.session.id.clone(),
            }));
        }
        Ok(orders)
    }
}

impl Writer {
    /// Works through the orders best first, so that a slow model spends its time on those.
    fn start(self: Arc<Self>, orders: VecDeque<Order>) -> mpsc::Receiver<(usize, Summary)> {
        let (sender, finished) = mpsc::channel();
        let workers = self.settings.max_concurrency.min(orders.len());
        let orders = Arc::new(Mutex::new(orders));
        for _ in 0..workers {
            let (writer, orders, sender) = (self.clone(), orders.clone(), sender.clone());
            thread::spawn(move || {
                for order in std::iter::from_fn(|| guard(&orders).pop_front()) {
                    let summary = writer.summarise(&order).map_or_else(
                        |error| Summary::Preview { why: faults::describe(&error) },
                        Summary::Written,
                    );
                    if sender.send((order.rank, summary)).is_err() {
                        return;
                    }
                }
            });
        }
        finished
    }

    fn summarise(&self, order: &Order) -> Result<String> {
        let settings = &self.settings;
        let framed = |transcript: &str| {
            template::render(
                include_str!("input.jinja"),
                json!({"query": self.query, "transcript": transcript}),
            )
        };
        let frame_chars = framed("")?.chars().count();
        let input = |chars: usize| {
            let transcript = order.transcript.within(chars.saturating_sub(frame_chars));
            framed(&transcript).expect("the template has just been rendered")
        };
        let digest = self.digest(&input(settings.max_session_chars));
        if let Some(known) = self.cache.get(&order.session, digest) {
            return Ok(known);
        }
        let call = Call {
            input_chars: settings.max_session_chars,
            output_tokens: settings.max_summary_tokens,
            urgency: Urgency::Waited { concurrency: settings.max_concurrency },
            attempts: settings.max_retries,
            timeout: Some(Duration::from_secs_f64(settings.timeout)),
            deadline: Some(self.deadline),
            session: self.asking_session.clone(),
            ..Call::new(&JOB, self.instructions.clone(), &input)
        };
        let summary = self.profile.gate().ask(&call, |reply| Ok(reply.to_owned()))?;
        if let Err(error) = self.cache.put(&order.session, digest, &summary) {
            self.profile.faults().report("summary cache", &error);
        }
        Ok(summary)
    }

    /// Covers all that could change the summary.
    fn digest(&self, input: &str) -> u64 {
        let config = &self.profile.sources().config;
        let route = ["provider", "model", "base_url", "extra_body"]
            .map(|key| config.get(&["auxiliary", JOB.task, key]));
        let main_model = config.get(&["model", "default"]);
        let all =
            json!([input, self.instructions, self.settings.max_summary_tokens, route, main_model]);
        xxh3_64(all.to_string().as_bytes())
    }
}
