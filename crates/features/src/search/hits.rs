//! Turns ranked documents into hits by reading their messages again.
//!
//! Whatever is shown comes from history as it is now, and is checked against the caller's scope
//! as it is now. So an index that lags can miss a chat, but cannot show one that is gone.

use std::collections::HashSet;

use anyhow::Result;
use clew_retrieval::{Embedder, Matches, View, in_parallel};

use super::access::Access;
use super::contents::Chapter;
use super::documents::Flags;
use super::files::FileFilter;
use super::found::{Hit, Passage, Relay, Surroundings};
use super::jobs::fold_jobs;
use super::pages::Pages;
use super::passages::{PassageReader, Prior};
use super::query::{Plan, Times};
use super::rank::{self, Ranked, Ranking};
use super::{Options, Part, Search, turns};

/// This many chats compete for first place by their best passages, of which this much counts.
const RIVALS: usize = 4;
const PASSAGE: f32 = 0.1;
const CLEAR_LEAD: f32 = 0.005;
/// Beyond each chat's best turn, this many are read, unless they score this far behind the best.
const FURTHER_TURNS: usize = 7;
const REACH: f32 = 1.2;
/// Later turns of the first chat whose requests are checked for a change of mind.
const MOST_REVERSALS: usize = 8;
/// The turns of a chat that are checked for work on a file, and those of them that are shown.
const FILE_TURNS: [usize; 2] = [12, 2];

pub struct HitBuilder<'a> {
    pub search: &'a Search,
    pub access: &'a Access<'a>,
    pub view: &'a View<'a>,
    pub options: &'a Options,
    pub plan: &'a Plan,
    pub ranking: &'a Ranking<'a>,
    pub reader: PassageReader<'a>,
    /// With the turns that name it in a call.
    pub file: Option<(&'a FileFilter, &'a Matches)>,
    pub embedder: Option<&'a Embedder>,
}

/// A chat on its way to becoming a hit.
struct Draft<'a> {
    ranked: Ranked<'a>,
    pages: Pages<'a>,
    /// Its matching turns that have not been read, best first, with the chat's score in theirs.
    unread: Vec<Ranked<'a>>,
    passages: Vec<Passage>,
    /// False for one outside the page that was asked for.
    is_read: bool,
}

impl<'a> HitBuilder<'a> {
    /// One hit for each chat, with cron jobs after the user's own chats, and whether more follow.
    pub fn chats(&self) -> Result<(Vec<Hit>, bool)> {
        let (request, ranking) = (self.reader.request, self.ranking);
        let excluded = request.excluded_sessions.iter().map(|id| self.access.root(id));
        let mut seen: HashSet<_> = excluded.collect::<Result<_>>()?;
        let end = self.page_end().saturating_add(self.plan.is_list().into());
        // Jobs are folded only if one of their runs may rank above a chat that is shown.
        let mut may_trail_a_run = !ranking.is_by_score();
        let own = ranking.best_first().filter(|chat| {
            may_trail_a_run |= chat.job().is_some();
            chat.job().is_none()
        });
        let mut drafts = self.drafts(own, 0, end, &mut seen)?;
        self.compare(&mut drafts)?;
        drafts.truncate(end);

        // A job that matches better than the last chat takes its place, though never the first's.
        let is_full = drafts.len() == end;
        let last = drafts.last().filter(|_| is_full && end > 1).map(|last| last.ranked.score);
        if !is_full || may_trail_a_run && last.is_some() {
            let jobs = fold_jobs(ranking.chats(), self.view);
            let displaces = |run: &Ranked| last.is_some_and(|last| run.score > last);
            let spare = usize::from(jobs.first().is_some_and(displaces) && !self.plan.is_list());
            let first = drafts.len() - spare;
            let mut jobs = self.drafts(jobs, first, end, &mut seen)?;
            jobs.truncate(end - first);
            drafts.truncate(end - jobs.len());
            drafts.extend(jobs);
        }
        let has_more = drafts.len() > self.page_end();
        let page = drafts.into_iter().take(self.page_end()).skip(self.options.offset);
        let hits = page.enumerate().map(|(rank, Draft { ranked, pages, passages, .. })| {
            let hit = self.hit(&pages, &ranked, passages, rank)?;
            Ok(hit.map(|hit| Hit { relay: self.relay(&hit.session.id), ..hit }))
        });
        Ok((hits.filter_map(Result::transpose).collect::<Result<_>>()?, has_more))
    }

    /// A hit for each of the best turns of one chat, and whether more follow.
    pub fn turns_of(&self, session: &str) -> Result<(Vec<Hit>, bool)> {
        let (mut hits, snapshot) = (Vec::new(), self.view.snapshot());
        let Some(chat) = snapshot.group(session) else { return Ok((hits, false)) };
        let Some(pages) = Pages::open(self.access, snapshot, chat)? else {
            return Ok((hits, false));
        };
        let mut turns = self.ranking.turns(chat);
        rank::order_by_date(&mut turns, self.ranking.order(), &self.plan.times);
        turns.sort_unstable();
        for turn in turns.iter().skip(self.options.offset) {
            let passages = match self.file {
                _ if hits.len() == self.reader.request.limit => return Ok((hits, true)),
                Some(_) => self.work_on_file(&pages, std::slice::from_ref(turn))?,
                None => self.read(&pages, turn, hits.is_empty())?,
            };
            hits.extend(self.hit(&pages, turn, passages, hits.len())?);
        }
        Ok((hits, false))
    }

    fn page_end(&self) -> usize {
        self.options.offset.saturating_add(self.reader.request.limit)
    }

    /// The chats for the ranks from `first` to `end`, and any rivals of the first of all.
    fn drafts(
        &self,
        ranked: impl IntoIterator<Item = Ranked<'a>>,
        first: usize,
        end: usize,
        seen: &mut HashSet<String>,
    ) -> Result<Vec<Draft<'a>>> {
        let rivals = if first == 0 && self.ranking.is_by_score() { RIVALS } else { 0 };
        let (mut drafts, mut ranked) = (Vec::<Draft>::new(), ranked.into_iter().peekable());
        let is_needed =
            |rank| rank < rivals || (self.options.offset..self.page_end()).contains(&rank);
        // A chat may turn out to hold nothing that was asked for, and the next ones then move up.
        loop {
            while first + drafts.len() < end.max(rivals)
                && let Some(chat) = ranked.next_if(|chat| {
                    let is_near = |best: &Draft| chat.score >= best.ranked.score - REACH;
                    first + drafts.len() < end || drafts.first().is_some_and(is_near)
                })
            {
                let root = self.access.root(chat.entry.group)?;
                if !seen.contains(&root)
                    && let Some(draft) = self.open(chat)?
                {
                    seen.insert(root);
                    drafts.push(draft);
                }
            }
            let due =
                drafts.iter_mut().zip(first..).filter(|(it, rank)| !it.is_read && is_needed(*rank));
            let read = in_parallel(due.collect(), |(draft, rank)| self.read_best(draft, rank == 0));
            read.into_iter().collect::<Result<()>>()?;
            let opened = drafts.len();
            drafts.retain(|draft| !(draft.is_read && draft.passages.is_empty()));
            if drafts.len() == opened {
                return Ok(drafts);
            }
        }
    }

    /// `None` if the chat is gone, or did no work on the file that was asked for.
    fn open(&self, ranked: Ranked<'a>) -> Result<Option<Draft<'a>>> {
        let (snapshot, chat) = (self.view.snapshot(), ranked.entry.group_id);
        let Some(pages) = Pages::open(self.access, snapshot, chat)? else { return Ok(None) };
        let mut unread = self.ranking.turns(chat);
        let of_the_chat = ranked.score - unread.first().map_or(0.0, |best| best.score);
        unread.iter_mut().for_each(|turn| turn.score += of_the_chat);
        let mut passages = Vec::new();
        if let Some((_, naming)) = self.file {
            let turns = snapshot.entries_of(chat).filter(|turn| naming.has(turn.id));
            let mut turns: Vec<_> = turns.map(|turn| ranked.standing_for(turn, 0)).collect();
            turns.sort_unstable();
            passages = self.work_on_file(&pages, &turns)?;
            if passages.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(Draft { ranked, pages, unread, passages, is_read: false }))
    }

    /// Reads the chat's best turn.
    fn read_best(&self, draft: &mut Draft<'a>, is_first: bool) -> Result<()> {
        let Draft { ranked, pages, unread, passages, is_read } = draft;
        *is_read = true;
        if !self.plan.is_list() {
            unread.retain(|turn| turn.entry.id != ranked.entry.id);
            passages.iter_mut().for_each(|it| it.score -= REACH);
            let mut read = self.read(pages, ranked, is_first)?;
            // The index may still hold a turn that was undone.
            if read.is_empty() && !unread.is_empty() {
                read = self.read(pages, &unread.remove(0), is_first)?;
            }
            passages.extend(read);
        } else if self.file.is_none() {
            // How a chat began says more about it than how it ended.
            let inside = unread.iter().filter(|turn| self.is_in_the_period(turn));
            let first = inside.min_by_key(|turn| turn.entry.at);
            *passages = self.read(pages, first.unwrap_or(ranked), false)?;
        }
        Ok(())
    }

    /// Reads the most promising of the other turns, and lets the best passages settle the order.
    fn compare(&self, drafts: &mut [Draft<'a>]) -> Result<()> {
        let best = drafts.iter().map(|it| it.ranked.score).reduce(f32::max);
        let Some(best) = best.filter(|_| !self.plan.is_list()) else { return Ok(()) };
        let read = drafts.iter().enumerate().filter(|(_, draft)| !draft.passages.is_empty());
        let mut further: Vec<_> =
            read.flat_map(|(at, it)| it.unread.iter().map(move |turn| (*turn, at))).collect();
        further.retain(|(turn, _)| turn.score > best - REACH);
        further.sort_unstable();
        further.truncate(FURTHER_TURNS);
        let read =
            in_parallel(further, |(turn, at)| (at, self.read(&drafts[at].pages, &turn, false)));
        for (at, passages) in read {
            drafts[at].passages.extend(passages?);
        }
        if self.ranking.is_by_score() {
            promote(drafts);
        }
        drafts.first_mut().map_or(Ok(()), |first| self.add_reversals(first))
    }

    fn add_reversals(&self, Draft { pages, unread, passages, .. }: &mut Draft) -> Result<()> {
        let Some(stale) = best_of(passages).cloned() else { return Ok(()) };
        let keys: HashSet<_> = unread.iter().map(|turn| turn.entry.key).collect();
        let is_later = |it: &Chapter| it.turn > stale.turn + 1 && keys.contains(&it.key);
        for later in Vec::from_iter(pages.contents.chapters().filter(is_later).take(MOST_REVERSALS))
        {
            passages.extend(self.reader.reversal(pages, &later, &stale)?);
        }
        Ok(())
    }

    /// The passages of one document. A chat's head stands for its titles and its first turn.
    fn read(&self, pages: &Pages, turn: &Ranked, is_best: bool) -> Result<Vec<Passage>> {
        let is_head = Flags::of(&turn.entry).is_head();
        let is_meant = |it: &Chapter| match is_head {
            true => it.key != turns::SUMMARY_KEY,
            false => it.key == turn.entry.key,
        };
        let Some(chapter) = pages.contents.chapters().find(is_meant) else { return Ok(Vec::new()) };
        if self.plan.is_list() && self.is_in_the_period(turn) {
            let gist = self.reader.gist(pages, &chapter, turn.score)?;
            // A delivery that nobody answered has none.
            if !gist.is_empty() {
                return Ok(gist);
            }
        }
        let held = if is_head { 0.0 } else { self.ranking.held(turn.entry.id) };
        let prior = Prior { score: turn.score, held };
        let mut passages = self.reader.turn(pages, &chapter, prior, is_best)?;
        let Some(first) = passages.first().cloned() else { return Ok(passages) };
        if is_head {
            passages.extend(self.search.titles(&pages.session).into_iter().filter_map(|text| {
                let (words, at) = (self.reader.wanted.score(&text), pages.session.last_active);
                let (part, score) = (Part::Title, turn.score + words - REACH);
                (words > 0.0).then(|| Passage { text, part, words, score, at, ..first.clone() })
            }));
        } else if self.ranking.is_by_meaning_alone(&turn.entry)
            && self.embedder.is_some_and(|model| !model.knows_words_of(&first.text))
        {
            passages.clear();
        }
        Ok(passages)
    }

    fn is_in_the_period(&self, turn: &Ranked) -> bool {
        self.plan.times.is_empty() || self.plan.times.fit(turn.entry.at) >= Times::INSIDE
    }

    /// What was asked, done to the file and concluded, in the first of these turns that changed it,
    /// or else read it.
    fn work_on_file(&self, pages: &Pages, turns: &[Ranked]) -> Result<Vec<Passage>> {
        let (Some((file, _)), [checked, shown]) = (self.file, FILE_TURNS) else {
            return Ok(Vec::new());
        };
        let mut touches = Vec::new();
        for turn in turns.iter().take(checked) {
            let chapter = pages.contents.chapters().find(|it| it.key == turn.entry.key);
            if let Some(chapter) = chapter {
                touches.extend(
                    self.reader.touch(pages, &chapter, file)?.map(|it| (it, chapter, turn)),
                );
            }
        }
        touches.sort_by_key(|((is_change, _), ..)| !is_change);
        let mut passages = Vec::new();
        for (((_, touch), chapter, turn), order) in touches.into_iter().take(shown).zip(0_u8..) {
            let score = turn.score - f32::from(order);
            passages.extend(self.reader.gist(pages, &chapter, score)?);
            passages.push(Passage { score, ..touch });
        }
        Ok(passages)
    }

    fn hit(
        &self,
        pages: &Pages,
        ranked: &Ranked,
        passages: Vec<Passage>,
        rank: usize,
    ) -> Result<Option<Hit>> {
        let mut passages = distinct(passages);
        // The title is shown anyway, so it is a passage only when nothing else matched.
        let title = pages.session.masked_title();
        let is_title = |it: &Passage| it.part == Part::Title && title.as_ref() == Some(&it.text);
        if passages.iter().any(|it| it.words > 0.0 && !is_title(it)) {
            passages.retain(|it| !is_title(it));
        }
        let reason = match self.plan.is_list() {
            true => {
                passages.iter().position(|it| it.part == Part::User && it.turn == passages[0].turn)
            }
            false => passages.iter().position(|it| it.words > 0.0),
        };
        let Some(first) = passages.get_mut(..=reason.unwrap_or(0)) else { return Ok(None) };
        first.rotate_right(1);
        let (first, window) = (&passages[0], self.options.reach.window(rank));
        let listed_at = jiff::Timestamp::from_second(ranked.entry.at).ok();
        Ok(Some(Hit {
            at: listed_at.filter(|_| self.plan.is_list()).unwrap_or(first.at),
            topic: pages.contents.topic(first.turn).map(str::to_owned),
            surroundings: surroundings(pages, first.place, window)?,
            session: pages.session.clone(),
            score: ranked.score,
            cosine: self.ranking.cosine(ranked.entry.id),
            runs: Some(ranked.runs).filter(|runs| *runs > 1),
            relay: Relay::default(),
            passages,
        }))
    }

    fn relay(&self, session: &str) -> Relay {
        self.access.relay(session).unwrap_or_else(|error| {
            tracing::warn!("hand-offs are not shown: {error:#}");
            Relay::default()
        })
    }
}

/// Moves the rival with a clearly better passage to the front. The scores stay in order.
fn promote(drafts: &mut [Draft]) {
    let blend = |draft: &Draft| {
        let passage = best_of(&draft.passages).map_or(0.0, |it| it.score);
        draft.ranked.score + PASSAGE * (passage - draft.ranked.score)
    };
    let rivals = drafts.iter().map(blend).enumerate().take(RIVALS);
    let Some((winner, best)) = rivals.max_by(|left, right| left.1.total_cmp(&right.1)) else {
        return;
    };
    if best > blend(&drafts[0]) + CLEAR_LEAD {
        drafts[winner].ranked.score = drafts[0].ranked.score;
        drafts[..=winner].rotate_right(1);
    }
}

fn best_of(passages: &[Passage]) -> Option<&Passage> {
    passages.iter().max_by(|left, right| left.score.total_cmp(&right.score))
}

/// Best first. A passage that was found twice keeps its fuller text and its higher score, and what an
/// agent repeats is quoted once.
fn distinct(mut passages: Vec<Passage>) -> Vec<Passage> {
    passages.sort_by_key(Passage::position);
    passages.dedup_by(|later, kept| {
        let is_same = later.position() == kept.position() && kept.part != Part::Title;
        if is_same {
            (kept.score, kept.words) = (kept.score.max(later.score), kept.words.max(later.words));
            kept.corrects = kept.corrects.or(later.corrects);
            if later.text.len() > kept.text.len() {
                std::mem::swap(&mut kept.text, &mut later.text);
            }
        }
        is_same
    });
    passages.sort_by(|left, right| right.score.total_cmp(&left.score));
    let mut texts = HashSet::new();
    passages.retain(|it| texts.insert((it.part, it.text.clone())) || it.corrects.is_some());
    passages
}

fn surroundings(pages: &Pages, place: usize, window: usize) -> Result<Surroundings> {
    let (lines, ends) = (&pages.contents.lines, Surroundings::bookends(window));
    let (total, talk) = (lines.len(), (0..lines.len()).filter(|&place| lines[place].is_talk()));
    let (opening, closing): (Vec<_>, Vec<_>) =
        (talk.clone().take(ends).collect(), talk.rev().take(ends).collect());
    let around = place.saturating_sub(window)..total.min(place + window + 1);
    Ok(Surroundings {
        around: pages.read(&Vec::from_iter(around))?,
        opening: pages.read(&opening)?,
        closing: pages.read(&Vec::from_iter(closing.into_iter().rev()))?,
        total,
    })
}
