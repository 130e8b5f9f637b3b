//! What one message is given: the lessons that match it, and then the habits.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use clew_conversation::speech::{Cue, sentences};
use clew_conversation::topics::has_subject;
use clew_hermes_files::predecessors::evolve::EntityPath;
use clew_runtime::{Chat, TurnContext};
use clew_text::cut;
use jiff::civil::Date;

use super::lessons::{Lesson, Lessons};
use super::rank::{Grounds, Hit, Ranker, Ranking};
use super::{list, message, repeats};
use crate::guidelines::Guidelines;
use crate::guidelines::audience::Audience;
use crate::guidelines::conditions::{Kind, Project, overridden};
use crate::guidelines::wording::Wording;

/// Of a longer message, not even the language is told from more than its two ends.
const MAX_READ_CHARS: usize = 20_000;
/// Every chat pays for the habits, so they get little room.
const HABIT_CHARS: usize = 600;
/// A message within a running task needs a higher score, since that task has had its lessons.
const RUNNING_TASK_MARGIN: f32 = 0.05;
/// A follow-up is embedded only if, by its words alone, some lesson clears the bar by this much.
const FOLLOW_UP_MARGIN: f32 = 0.3;

pub struct Situation<'a> {
    pub chat: &'a Chat,
    pub project: Option<&'a Path>,
    pub today: Date,
    /// The items that the model has in view.
    pub shown: &'a [&'a str],
    pub unlearned: &'a [EntityPath],
    /// The message goes on with the running task.
    pub continues: bool,
    /// `None` where no turn waits for the answer.
    pub turn: Option<&'a TurnContext<'a>>,
    /// The request that began the running task, if compaction has removed it.
    pub lost_opening: Option<&'a str>,
    pub is_asked: bool,
}

pub struct Selector<'a> {
    guidelines: &'a Guidelines,
    lessons: &'a Lessons,
    situation: &'a Situation<'a>,
    audience: Audience,
}

impl<'a> Situation<'a> {
    /// The first turn of a chat.
    pub fn new(chat: &'a Chat, project: Option<&'a Path>, today: Date) -> Self {
        Self {
            chat,
            project,
            today,
            shown: &[],
            unlearned: &[],
            continues: false,
            turn: None,
            lost_opening: None,
            is_asked: false,
        }
    }
}

impl<'a> Selector<'a> {
    pub fn new(guidelines: &'a Guidelines, lessons: &'a Lessons, situation: &'a Situation) -> Self {
        Self { guidelines, lessons, situation, audience: guidelines.audience(situation.chat) }
    }

    pub fn select(&self, typed: &str, limit: usize) -> Result<Vec<Hit>> {
        let typed = &*cut::head_and_tail(typed, MAX_READ_CHARS);
        let (in_force, mut left_out) = self.part(typed);
        let habits = self.habits(&in_force);
        left_out.extend(habits.iter().map(|habit| habit.path.as_str()));

        let Ranking { mut hits, is_small_talk } =
            self.rank(typed, limit, &left_out, self.situation.continues)?;
        self.add_ordered(typed, &in_force, &mut hits);
        let goes_on = || !is_small_talk || sentences(typed).any(|it| it.has(Cue::Proceed));
        if let Some(opening) = self.situation.lost_opening.filter(|_| goes_on()) {
            let opening = cut::head_and_tail(opening, MAX_READ_CHARS);
            hits.retain(|hit| hit.applies);
            hits.extend(self.rank(&opening, limit, &left_out, false)?.hits);
        }
        let mut given = self.fresh(hits, limit)?;
        // Once the agent is at work, even "ok" may set it going.
        let is_at_work = self.situation.turn.is_some_and(TurnContext::is_at_work);
        if !is_small_talk || is_at_work || !given.is_empty() {
            let habits = habits.iter().map(|habit| Hit::of(habit, Grounds::Habit)).collect();
            given.extend(self.fresh(habits, usize::MAX)?);
        }
        Ok(given)
    }

    /// The conditional lessons that hold here and now, and the paths of all that do not.
    fn part(&self, typed: &str) -> (Vec<&'a Arc<Lesson>>, HashSet<&'a str>) {
        let Situation { project, today, unlearned, .. } = *self.situation;
        // A chat without a project, as on a messenger, may speak of one.
        let is_here =
            |own: &Project| project.map_or_else(|| own.is_named_in(typed), |it| own.covers(it));
        let (mut in_force, others): (Vec<_>, Vec<_>) =
            self.lessons.conditional.iter().partition(|it| {
                it.is_in_force(&self.audience, today, is_here) && !unlearned.contains(&it.path)
            });
        let others = others.into_iter().map(|lesson| &lesson.path).chain(unlearned);
        let mut left_out: HashSet<_> = others.map(EntityPath::as_str).collect();
        let snapshot = &*self.lessons.snapshot;
        for lesson in &in_force {
            let paths = overridden(&lesson.entity).map(|id| lesson.path.bucket().guideline(id));
            let groups = paths.filter_map(|path| snapshot.group(path.as_str()));
            left_out.extend(groups.map(|group| snapshot.group_name(group)));
        }
        in_force.retain(|lesson| !left_out.contains(lesson.path.as_str()));
        (in_force, left_out)
    }

    /// The best supported that fit. Those in view keep their places.
    fn habits(&self, in_force: &[&Arc<Lesson>]) -> Vec<Arc<Lesson>> {
        let mut habits = self.current(in_force, |lesson| lesson.conditions.kind == Kind::Habit);
        habits.sort_by_cached_key(|habit| Reverse(self.guidelines.weight(&habit.path).support));
        let mut room = HABIT_CHARS;
        habits.retain(|habit| {
            let left = room.checked_sub(list::item(&habit.entity).chars().count());
            left.map(|left| room = left).is_some()
        });
        habits
    }

    /// "Commit this" brings the lessons on committing, which spares the call its hold.
    fn add_ordered(&self, typed: &str, in_force: &[&Arc<Lesson>], hits: &mut Vec<Hit>) {
        if in_force.iter().all(|lesson| lesson.conditions.activities.is_empty()) {
            return;
        }
        for activity in sentences(typed).flat_map(|sentence| sentence.orders()) {
            for lesson in self.current(in_force, |it| it.conditions.activities.contains(&activity))
            {
                hits.retain(|hit| hit.path != lesson.path || hit.applies);
                if hits.iter().all(|hit| hit.path != lesson.path) {
                    hits.push(Hit::of(&lesson, Grounds::Ordered(activity)));
                }
            }
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    fn current(&self, lessons: &[&Arc<Lesson>], is: impl Fn(&Lesson) -> bool) -> Vec<Arc<Lesson>> {
        let current =
            lessons.iter().filter(|it| is(it)).filter_map(|it| it.current(&self.lessons.files));
        current
            .filter(|it| is(it) && it.is_in_force(&self.audience, self.situation.today, |_| true))
            .collect()
    }

    fn rank(
        &self,
        typed: &str,
        limit: usize,
        left_out: &HashSet<&str>,
        continues: bool,
    ) -> Result<Ranking> {
        let Lessons { files, snapshot, .. } = self.lessons;
        let view = snapshot.view(|label| self.audience.is_given(label));
        let text = message::without_names(typed, self.situation.project, &view)?;
        if !has_subject(&text) {
            return Ok(Ranking { hits: Vec::new(), is_small_talk: !has_subject(typed) });
        }
        let weight = |path: &EntityPath| {
            let weight = self.guidelines.weight(path);
            (self.situation.is_asked || !weight.is_quiet).then_some(weight.repeats)
        };
        let (audience, repeats, turn) = (&self.audience, &weight, self.situation.turn);
        let rank = |embedder, margin| {
            Ranker { snapshot, files, audience, embedder, left_out, margin, repeats }
                .rank(&text, limit)
        };
        if continues && turn.is_some_and(TurnContext::is_follow_up) {
            let by_words = rank(None, FOLLOW_UP_MARGIN)?;
            if by_words.hits.is_empty() {
                return Ok(by_words);
            }
        }
        let embedder = turn.map_or_else(|| self.guidelines.profile.embedder(), |it| it.embedder());
        rank(embedder.as_deref(), if continues { RUNNING_TASK_MARGIN } else { 0.0 })
    }

    /// The best `limit` lessons, each in one wording, less those that the model has before it
    /// already. They keep their places, so that a subject does not draw ever weaker lessons.
    fn fresh(&self, hits: Vec<Hit>, limit: usize) -> Result<Vec<Hit>> {
        let shown = self.situation.shown;
        let items: Vec<_> = hits.iter().map(|hit| list::item(&hit.entity)).collect();
        if hits.iter().zip(&items).all(|(hit, item)| !hit.applies || shown.contains(&&**item)) {
            return Ok(Vec::new());
        }
        let wording = |line| Wording::of(list::without_trigger(line));
        let lines = items.iter().map(String::as_str).chain(shown.iter().copied());
        let firsts = repeats::firsts(&lines.map(wording).collect::<Vec<_>>());
        let (firsts, firsts_of_shown) = firsts.split_at(hits.len());

        let Guidelines { known, profile, .. } = self.guidelines;
        let hermes = known.for_chat(profile, self.situation.chat)?;
        let distinct = hits
            .into_iter()
            .enumerate()
            .filter(|(place, hit)| hit.applies && firsts[*place] == *place);
        let mut fresh = Vec::new();
        for (place, hit) in distinct.take(limit) {
            let is_shown = firsts_of_shown.contains(&place) || shown.contains(&&*items[place]);
            if !is_shown && hermes.saying(&hit.entity.content)?.is_none() {
                fresh.push(hit);
            }
        }
        Ok(fresh)
    }
}
