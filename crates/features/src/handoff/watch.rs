//! Notices that a chat is filling up, and offers or makes the relay once it is idle.

use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::{Frame, Scope, Session};
use clew_history::ProfileExt;
use clew_runtime::advice::Proposal;
use clew_runtime::queue::{NewTask, Task};
use clew_runtime::{Chat, Next, guard, template};
use lru::LruCache;
use serde::Serialize;
use serde_json::json;

use super::relay::send_new_prompt;
use super::settings::Mode;
use super::store::{self, PendingNote, Pickup};
use super::{Handoff, NAME, NoteOptions, Usage, summary};

const SUMMARISE: &str = "summarise";

/// Above learning and bulk work: the user may ask for the relay at any moment.
const SUMMARY_PRIORITY: i64 = 10;
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A gateway's sessions may never close, so only this many are remembered.
const MAX_WATCHED: NonZero<usize> = NonZero::new(512).unwrap();

/// What the desktop app should do about a chat.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// `none`, `offer` or `relay`.
    pub action: &'static str,
    pub mode: Mode,
    pub percent: Option<u64>,
    pub threshold_percent: Option<u64>,
    pub relayed: bool,
}

/// The chats of this process. Only the process that runs a chat can speak to its user.
pub struct WatchedChats(LruCache<String, WatchedChat>);

#[derive(Clone)]
struct WatchedChat {
    chat: Chat,
    usage: Usage,
    stage: Stage,
    /// For a chat that a relay opened: the tokens that it started with, or 0 until that is known.
    baseline: Option<u64>,
}

#[derive(Clone, PartialEq)]
enum Stage {
    Filling,
    /// A turn ended above the threshold.
    Full,
    /// The note is prepared; an automatic relay waits for its summary until then.
    Summarising(Instant),
    /// The surface shows no notices, so the agent has to deliver this offer.
    OfferViaAgent(String),
}

impl WatchedChats {
    pub fn new() -> Self {
        Self(LruCache::new(MAX_WATCHED))
    }

    pub fn measure(&mut self, chat: &Chat, usage: Usage) {
        let watched = self.of(chat);
        watched.usage = usage;
        watched.baseline = watched.baseline.map(|it| if it == 0 { usage.used } else { it });
    }

    pub fn reset_baseline(&mut self, chat: &Chat) {
        let watched = self.of(chat);
        (watched.usage, watched.baseline) = (Usage::default(), Some(0));
    }

    fn of(&mut self, chat: &Chat) -> &mut WatchedChat {
        let (usage, stage) = (Usage::default(), Stage::Filling);
        let new = || WatchedChat { chat: chat.clone(), usage, stage, baseline: None };
        self.0.get_or_insert_mut_ref(&chat.session, new)
    }

    pub fn forget(&mut self, session: &str) {
        self.0.pop(session);
    }

    fn set(&mut self, session: &str, stage: Stage) {
        if let Some(watch) = self.0.get_mut(session) {
            watch.stage = stage;
        }
    }
}

impl Handoff {
    pub(super) fn turn_ended(&self, chat: &Chat) -> Result<()> {
        if let Some(WatchedChat { stage: Stage::Filling, usage, .. }) = self.watch(&chat.session)
            && chat.scope != Scope::Nobody
            && self.is_due(&chat.session, usage)?
        {
            guard(&self.watched).set(&chat.session, Stage::Full);
        }
        self.profile.catch_up_notify().notify();
        Ok(())
    }

    fn watch(&self, session: &str) -> Option<WatchedChat> {
        guard(&self.watched).0.get(session).cloned()
    }

    /// Whether the chat was relayed, if it has had its offer or its relay.
    fn was_relayed(&self, session: &str) -> Result<Option<bool>> {
        self.profile.store().read(|db| store::read_mark(db, session))
    }

    fn is_due(&self, session: &str, usage: Usage) -> Result<bool> {
        let settings = self.settings();
        let threshold = usage.threshold(settings.threshold_percent, &self.profile.sources().config);
        // A low threshold may be passed by the system prompt and the note alone. Relaying again at
        // once would never end, so a fresh chat first has to grow.
        let baseline = self.watch(session).and_then(|watch| watch.baseline).unwrap_or(0);
        let is_past =
            |threshold: u64| usage.used >= threshold.max(baseline.saturating_add(threshold / 4));
        let is_full = settings.mode != Mode::Off && threshold.is_some_and(is_past);
        Ok(is_full
            && !self.profile.history().is_excluded(session)?
            && self.was_relayed(session)?.is_none())
    }

    /// Moves each full chat that has no running turn to its next stage.
    pub(super) fn advance_full_chats(&self) -> Result<Next> {
        let is_open =
            |watch: &&WatchedChat| matches!(watch.stage, Stage::Full | Stage::Summarising(_));
        let mut open: Vec<_> = guard(&self.watched)
            .0
            .iter()
            .map(|(_, watch)| watch)
            .filter(is_open)
            .cloned()
            .collect();
        open.retain(|watch| !self.profile.turns().is_running(&watch.chat.session));
        let mut next = Next::Idle;
        for WatchedChat { chat, usage, stage, .. } in open {
            // After a failure the chat's next turn tries again.
            guard(&self.watched).set(&chat.session, Stage::Filling);
            let stage = self.advance(&chat, usage, &stage)?;
            if matches!(stage, Stage::Summarising(_)) {
                next = Next::After(POLL_INTERVAL);
            }
            guard(&self.watched).set(&chat.session, stage);
        }
        Ok(next)
    }

    fn advance(&self, chat: &Chat, usage: Usage, stage: &Stage) -> Result<Stage> {
        if !self.is_due(&chat.session, usage)? {
            return Ok(Stage::Filling);
        }
        let settings = self.settings();
        let is_automatic = settings.mode == Mode::Auto && chat.origin.platform == "cli";
        let session = self.own_session(chat)?;
        let Stage::Summarising(deadline) = stage else {
            self.prepare_offer(chat, &session)?;
            let deadline = Instant::now() + Duration::from_secs(settings.wait_seconds.into());
            return if is_automatic {
                Ok(Stage::Summarising(deadline))
            } else {
                self.offer(chat, usage)
            };
        };
        let queued = self.profile.queue().list()?;
        let is_writing = queued.iter().any(|task| {
            task.feature == NAME && task.key == chat.session && task.last_error.is_none()
        });
        if is_writing && Instant::now() < *deadline {
            return Ok(stage.clone());
        }
        if self.waiting(&chat.session)?.is_none() {
            // The user cancelled it meanwhile.
            return self.mark_offered(&chat.session).map(|()| Stage::Filling);
        }
        if is_automatic {
            let text = format!("{} Continuing in a fresh one.", self.fullness(usage));
            self.profile.host().notify(&chat.session, &text)?;
            if self.relay(chat, &session, &NoteOptions::without_model())?.opened {
                return Ok(Stage::Filling);
            }
        }
        self.offer(chat, usage)
    }

    /// Prepares the note at once, and has its summary written in the background.
    fn prepare_offer(&self, chat: &Chat, session: &Session) -> Result<()> {
        self.prepare(chat, session, &NoteOptions::without_model(), Pickup::Held)?;
        if !self.settings().use_model {
            return Ok(());
        }
        let task =
            NewTask { feature: NAME, kind: SUMMARISE, key: &session.id, ..NewTask::default() };
        self.profile.queue().push(&NewTask { priority: SUMMARY_PRIORITY, ..task })
    }

    fn offer(&self, chat: &Chat, usage: Usage) -> Result<Stage> {
        let how = match &*chat.origin.platform {
            "cli" => "A hand-off note is ready: /relay continues in a fresh chat, and /relay preview shows the note.".into(),
            _ if chat.origin.is_local() => "A hand-off note is ready: send /relay and then /new to continue in a fresh chat.".into(),
            _ => send_new_prompt(),
        };
        let message = format!("{} {how}", self.fullness(usage));
        if !self.profile.host().notify(&chat.session, &message)? {
            return Ok(Stage::OfferViaAgent(message));
        }
        self.mark_offered(&chat.session).map(|()| Stage::Filling)
    }

    fn fullness(&self, usage: Usage) -> String {
        match usage.percent(usage.used, &self.profile.sources().config) {
            Some(percent) => format!("This chat is {percent}% full."),
            None => "This chat is nearly full.".to_owned(),
        }
    }

    /// The offer as text for the agent to pass on, where it could not be shown.
    pub(super) fn offer_via_agent(&self, chat: &Chat) -> Result<Option<Proposal>> {
        let stage = self.watch(&chat.session).map(|watch| watch.stage);
        let Some(Stage::OfferViaAgent(message)) = stage else { return Ok(None) };
        let is_moot = |note: PendingNote| note.pickup == Pickup::NextChat;
        if self.was_relayed(&chat.session)?.is_some()
            || self.waiting(&chat.session)?.is_none_or(is_moot)
        {
            guard(&self.watched).set(&chat.session, Stage::Filling);
            return self.mark_offered(&chat.session).map(|()| None);
        }
        let text =
            template::render(include_str!("templates/tell.md"), json!({"message": message}))?;
        Ok(Some(Proposal::new(Frame::Notice, text, Vec::new())))
    }

    pub(super) fn mark_offered(&self, session: &str) -> Result<()> {
        self.profile.store().write(|db| store::mark(db, session, false)).map(drop)
    }

    /// Tells a client that shows the chat itself what to do. It is told to offer only once.
    pub fn check(&self, chat: &Chat, session: &Session, reported: Option<Usage>) -> Result<Check> {
        let measured = self.watch(&session.id).map(|watch| watch.usage).unwrap_or_default();
        let usage = reported.map_or(measured, |usage| Usage {
            window: usage.window.or(measured.window),
            compacts_at: measured.compacts_at,
            ..usage
        });
        let (settings, sources) = (self.settings(), self.profile.sources());
        let action = match settings.mode {
            _ if !self.is_due(&session.id, usage)? => "none",
            Mode::Auto => "relay",
            _ => {
                self.prepare_offer(chat, session)?;
                self.mark_offered(&session.id).map(|()| "offer")?
            }
        };
        let percent = |tokens| usage.percent(tokens, &sources.config);
        let threshold = usage.threshold(settings.threshold_percent, &sources.config);
        Ok(Check {
            action,
            mode: settings.mode,
            percent: percent(usage.used),
            threshold_percent: threshold.and_then(percent),
            relayed: self.was_relayed(&session.id)? == Some(true),
        })
    }

    /// Adds the model's summary to a note that is still waiting.
    pub(super) fn summarise(&self, task: &Task) -> Result<()> {
        let wanted =
            |note: &PendingNote| note.spec.summary.is_none() && note.spec.replacement.is_none();
        let Some(note) = self.waiting(&task.key)?.filter(wanted) else { return Ok(()) };
        if self.profile.history().is_excluded(&task.key)? {
            return Ok(());
        }
        let source = self.source(&task.key)?;
        let summary = summary::ask(&self.profile, &source, note.spec.goal.as_deref(), None)?;
        // The user may have edited the note while the model wrote.
        task.commit(|db| {
            let Some(mut note) = PendingNote::waiting_in(db, &task.key)?.filter(wanted) else {
                return Ok(());
            };
            note.spec.summary = Some(summary);
            self.render(&source, &note.spec)?.replacing(note).save(db)
        })
    }
}
