//! Writing titles: first ones, made without a model, and the model's own.

use anyhow::{Result, bail};
use clew_conversation::topics::{has_subject, key_phrase, share_a_word};
use clew_conversation::{Session, Turn};
use clew_history::ProfileExt;
use clew_runtime::host::SwapOutcome;
use clew_runtime::ledger::{Provenance, Reason};

use super::cleanup::{cleaned, fitted, same, variants};
use super::settings::FirstTitleMode;
use super::{TitleSettings, Titles};

impl Titles {
    /// The mode that `auto` stands for on this Hermes.
    pub(super) fn first_title_mode(&self) -> Result<FirstTitleMode> {
        use FirstTitleMode::{Auto, Builtin, Plugin};
        Ok(match self.settings().first_title_mode {
            Auto if self.profile.hermes_history().has_title_source()? => Builtin,
            Auto => Plugin,
            chosen => chosen,
        })
    }

    pub(super) fn writes_first(&self, session: &Session) -> Result<bool> {
        // Hermes renames such a thread only after a title of its own.
        let is_thread = matches!(session.source.as_str(), "telegram" | "discord")
            && (session.thread_id.is_some() || session.chat_type.as_deref() == Some("thread"));
        let is_left = is_thread && self.settings().first_title_mode == FirstTitleMode::Auto;
        Ok(!is_left && self.first_title_mode()? == FirstTitleMode::Plugin)
    }

    /// Names an untitled chat before Hermes 0.19 does, whose title would pass for the user's.
    pub(super) fn claim_first_title(&self, session: &str) -> Result<()> {
        let Some(chat) = self.profile.hermes_history().conversation(session)? else {
            return Ok(());
        };
        if chat.session.title.is_none() && self.writes_first(&chat.session)? {
            self.derive_title(&chat.session, &chat.turns)?;
        }
        Ok(())
    }

    /// Titles a chat with the user's key words, unless its present title has one of them.
    pub(super) fn derive_title(&self, session: &Session, turns: &[Turn]) -> Result<()> {
        let Some(title) = derived(turns, &self.settings()) else { return Ok(()) };
        let is_better = |old: &String| has_subject(&title) && !share_a_word(old, &title);
        if session.title.as_ref().is_none_or(is_better) {
            self.write(session, &title, Provenance::Derived, Reason::KeyWords)?;
        }
        Ok(())
    }

    /// Whether `session` already has this title, or a form of it that tells it from a duplicate.
    pub(super) fn has_title(&self, session: &Session, title: &str) -> bool {
        let forms = variants(title, &session.id, &self.settings());
        session.title.as_ref().is_some_and(|now| forms.iter().any(|form| same(form, now)))
    }

    /// Returns the title as written, or `None` if somebody has changed it since `session` was read.
    pub(super) fn write(
        &self,
        session: &Session,
        title: &str,
        source: Provenance,
        reason: Reason,
    ) -> Result<Option<String>> {
        let mut forms = variants(title, &session.id, &self.settings());
        if source == Provenance::User {
            // The limits are for titles that Clew makes up.
            forms.insert(0, title.to_owned());
        }
        for form in forms {
            match self.profile.ledger().retitle(session, Some(&form), source, reason)? {
                SwapOutcome::Written => return Ok(Some(form)),
                SwapOutcome::Stale => return Ok(None),
                SwapOutcome::Taken => {}
            }
        }
        bail!("other chats have every form of the title “{title}”; raise titles.max_title_length")
    }
}

fn derived(turns: &[Turn], settings: &TitleSettings) -> Option<String> {
    let mut phrase = key_phrase(turns, settings.columns());
    if let Some(pasted) = turns.first().filter(|_| phrase.is_empty()) {
        // Nothing was typed, and Hermes would write a title that looks like the user's.
        phrase = pasted.request.lines().next().unwrap_or_default().to_owned();
    }
    let name = turns.iter().flat_map(|turn| turn.attachments.iter().chain(&turn.skills)).next();
    let text = name.filter(|_| !has_subject(&phrase)).unwrap_or(&phrase);
    // A title must be claimed even for a lone "!", which cleaning would leave empty.
    let title = Some(cleaned(text, text)).filter(|title| !title.is_empty()).unwrap_or(phrase);
    (!title.is_empty()).then(|| fitted(&title, "", settings))
}
