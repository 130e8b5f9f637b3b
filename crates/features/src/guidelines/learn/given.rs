//! The lessons that the agent had before it in a chat, and whether its work touched them.

use std::collections::HashMap;

use anyhow::Result;
use clew_conversation::{Frame, Turn};
use clew_text::cut;

use super::recovery;
use super::stretch::Stretch;
use crate::guidelines::Guidelines;
use crate::guidelines::audience::{self, Audience};
use crate::guidelines::conditions::{Conditions, Kind};
use crate::guidelines::recall::list;
use crate::guidelines::store::{Record, Standing};
use crate::guidelines::wording::Wording;

/// The turn that got a lesson, and those right after it.
const TURNS_OF_WORK: usize = 3;
const MAX_CALL_CHARS: usize = 300;
const MAX_REPLY_CHARS: usize = 6000;
/// Work that has this share of a lesson's words had to do with it.
const TOUCHED: f32 = 0.25;

/// A lesson that is still in force, and the turn from which the agent had it.
pub struct Given {
    pub record: Record,
    pub item: String,
    pub turn: usize,
}

impl Guidelines {
    /// Up to the end of the stretch, the oldest first.
    pub(super) fn given(&self, stretch: &Stretch, audience: &Audience) -> Result<Vec<Given>> {
        let last = stretch.turns.last().map_or(0, |turn| turn.number);
        let (session, turns) = (&stretch.chat.session.id, &stretch.chat.turns[..last]);
        let mut listed = Vec::new();
        for turn in turns {
            let lists = turn.injected.iter().filter(|it| it.frame == Frame::Guidelines);
            let items = lists.flat_map(|injection| list::items(&injection.body));
            listed.extend(items.map(|item| (item, turn.number)));
        }
        let held = self.read_store(|store| store.held_in(session))?;
        if listed.is_empty() && held.is_empty() {
            return Ok(Vec::new());
        }
        // Of an item that was listed twice, the first turn counts.
        let listed: HashMap<_, _> = listed.into_iter().rev().collect();
        let mut records = self.change(|store, _| store.all())?;
        records.retain(|it| it.standing == Standing::Active);
        records.retain(|it| audience.is_given(&audience::label(&it.path, &it.entity)));
        let given = records.into_iter().filter_map(|record| {
            let item = list::item(&record.entity);
            let held_in =
                || Some(turns.iter().rfind(|it| Some(&it.at) <= held.get(&record.path))?.number);
            Some(Given { turn: listed.get(&*item).copied().or_else(held_in)?, record, item })
        });
        let mut given: Vec<_> = given.collect();
        given.sort_by_key(|given| given.turn);
        Ok(given)
    }
}

impl Given {
    /// Whether what the agent did and said next touched a task lesson that came in this stretch.
    pub fn was_relevant(&self, stretch: &Stretch) -> Option<bool> {
        let entity = &self.record.entity;
        let is_new = stretch.turns.iter().any(|turn| turn.number == self.turn);
        if !is_new || Conditions::of(entity).kind != Kind::Task {
            return None;
        }
        let next = stretch.chat.turns.iter().skip(self.turn - 1).take(TURNS_OF_WORK);
        let work = Wording::of(&next.map(work).collect::<String>());
        let touches = |text: &str| Wording::of(text).share_in(&work) >= TOUCHED;
        (work.len() > 0).then(|| touches(&entity.content) || touches(entity.trigger()))
    }
}

fn work(turn: &Turn) -> String {
    let calls = recovery::steps([turn]).map(|step| recovery::words(step.call));
    let calls = calls.map(|words| format!("{}\n", cut::clip(&words, MAX_CALL_CHARS)));
    calls.chain([format!("{}\n", cut::head_and_tail(&turn.reply, MAX_REPLY_CHARS))]).collect()
}
