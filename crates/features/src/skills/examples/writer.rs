//! Has the user's model write the examples that skills lack, a few skills at a time.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use clew_history::{ProfileExt, or_no_history};
use clew_runtime::gate::{Call, GateError, Job, json_in, object_schema};
use clew_runtime::queue::{NewTask, Task};
use clew_runtime::template::render;
use clew_text::cut::{clip, one_line};
use clew_text::inert::for_prompt;
use clew_text::language::{Language, language};
use clew_text::secrets::mask;
use serde::Deserialize;
use serde_json::json;

use super::{WANTED, Written, share_held};
use crate::skills::catalog::{Catalog, Item};
use crate::skills::request::Request;
use crate::skills::{LOCAL, Skills};

pub(in crate::skills) static JOB: Job = Job {
    task: "clew_skills",
    label: "Clew skills",
    description: "Writes example requests for the skills that have none",
    borrows: None,
};
pub(in crate::skills) const TASK: &str = "examples";

const SKILLS_PER_CALL: usize = 4;
/// So that a large catalog takes under a fifth of the default day's calls.
const BETWEEN_CALLS: Duration = Duration::from_secs(40 * 60);
/// A new skill is often edited again at once.
const BEFORE_FIRST_CALL: Duration = Duration::from_secs(3 * 60);
const SKILL_CHARS: usize = 1_500;
const REQUEST_CHARS: usize = 160;
const LEAST_REQUESTS: usize = 3;
/// Of the words of a reply, the skill holds at least this share in each language asked for.
const LEAST_SHARED: f32 = 0.15;
const CHATS_READ: usize = 10;
const MOST_LANGUAGES: usize = 3;

clew_runtime::settings! {
    #[non_exhaustive]
    pub struct ExampleSettings in "skills" {
        /// Whether your model writes example requests, once, for each skill that has none.
        write_examples: bool = true;
    }
}

#[derive(Deserialize)]
struct Reply {
    skills: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    name: String,
    requests: Vec<String>,
}

impl Skills {
    /// Queues the task if a skill lacks examples. A hurried one does not pause between calls.
    pub(in crate::skills) fn plan_examples(&self, is_hurried: bool) -> Result<()> {
        let queued = self.profile.queue().list()?;
        if !is_hurried && queued.iter().any(|it| it.feature == "skills" && it.due.is_some()) {
            return Ok(());
        }
        let (catalog, languages) = (self.cache.refresh()?, self.users_languages()?);
        if self.lacking(&catalog, &languages).is_empty() {
            return Ok(());
        }
        self.profile.queue().push(&task(is_hurried, BEFORE_FIRST_CALL))
    }

    pub(in crate::skills) fn write_examples(&self, running: &Task) -> Result<()> {
        let (catalog, languages) = (self.cache.refresh()?, self.users_languages()?);
        let lacking = self.lacking(&catalog, &languages);
        let skills = &lacking[..lacking.len().min(SKILLS_PER_CALL)];
        if skills.is_empty() {
            return Ok(());
        }
        let texts: Vec<_> = skills.iter().map(|item| text_of(item)).collect();
        // A model that cannot do this is not asked again for the same skills.
        let answers = match self.ask(skills, &texts, &languages) {
            Err(error @ (GateError::Unusable { .. } | GateError::OnlyReasoning)) => {
                self.profile.faults().report("example requests for skills", &error.into());
                Vec::new()
            }
            answers => answers?,
        };
        running.commit(|db| {
            for (item, text) in skills.iter().zip(&texts) {
                let answer = answers.iter().find(|it| it.name == item.card.name);
                let requests = answer.map_or(Vec::new(), |it| it.checked(text, languages.len()));
                Written::save(db, item.card.digest, &languages, &requests)?;
            }
            Ok(())
        })?;
        if lacking.len() > skills.len() {
            self.profile.queue().push(&task(running.payload == true, BETWEEN_CALLS))?;
        }
        self.cache.refresh()?;
        self.profile.catch_up_notify().notify();
        Ok(())
    }

    fn ask(
        &self,
        skills: &[&Item],
        texts: &[String],
        languages: &[Language],
    ) -> Result<Vec<Answer>, GateError> {
        let names: Vec<_> = languages.iter().map(|it| it.eng_name()).collect();
        let context = json!({"languages": names, "count": WANTED});
        let input = |chars: usize| {
            let entry = |(item, text): (&&Item, &String)| {
                let text = clip(text, SKILL_CHARS.min(chars / skills.len() / 2));
                json!({"name": item.card.name, "text": for_prompt(&text)}).to_string()
            };
            skills.iter().zip(texts).map(entry).collect::<Vec<_>>().join("\n")
        };
        let requests = json!({"type": "array", "items": {"type": "string"}});
        let answer = object_schema(json!({"name": {"type": "string"}, "requests": requests}));
        let call = Call {
            output_tokens: 1_024 * languages.len() as u32,
            schema: Some(object_schema(json!({"skills": {"type": "array", "items": answer}}))),
            ..Call::new(&JOB, render(include_str!("instructions.jinja"), context)?, &input)
        };
        self.profile.gate().ask(&call, |reply| Ok(json_in::<Reply>(reply)?.skills))
    }

    /// The skills on offer that have no examples in one of `languages`.
    fn lacking<'a>(&self, catalog: &'a Catalog, languages: &[Language]) -> Vec<&'a Item> {
        let offer = catalog.offer(&self.profile, LOCAL);
        let lacks = |item: &&Item| {
            let has = |language: &Language| {
                item.card.example_languages.iter().any(|code| code == language.code())
                    || catalog.written.was_asked_for(item.card.digest, *language)
            };
            !item.card.conditions.is_manual() && !languages.iter().all(has)
        };
        let is_on = self.profile.settings::<ExampleSettings>().write_examples;
        let items = catalog.inventory.items.iter().zip(&offer.withheld);
        let offered = items.filter(|(_, withheld)| is_on && withheld.is_none());
        offered.map(|(item, _)| item).filter(lacks).collect()
    }

    /// English, which the default embedding model reads, and those of the latest chats.
    fn users_languages(&self) -> Result<Vec<Language>> {
        let history = self.profile.hermes_history();
        let mut sessions = or_no_history(history.recent_sessions(4 * CHATS_READ))?;
        sessions.retain(|session| session.is_foreground());
        let ids = sessions.iter().take(CHATS_READ).map(|session| &session.id);
        let mut counts: HashMap<_, usize> = HashMap::new();
        let chats = or_no_history(history.conversations(ids))?;
        for chat in &chats {
            let typed: Vec<_> = chat.turns.iter().take(10).map(|turn| turn.typed()).collect();
            language(&typed.join("\n")).inspect(|&it| *counts.entry(it).or_default() += 1);
        }
        let mut others: Vec<_> = counts.into_iter().collect();
        others.retain(|&(it, count)| it != Language::Eng && count * 5 >= chats.len());
        others.sort_by_key(|&(it, count)| (std::cmp::Reverse(count), it.code()));
        let others = others.into_iter().map(|(language, _)| language);
        Ok([Language::Eng].into_iter().chain(others).take(MOST_LANGUAGES).collect())
    }
}

impl Answer {
    /// None, unless there are several and they speak of the skill.
    fn checked(&self, skill: &str, languages: usize) -> Vec<String> {
        let mut kept = Vec::new();
        for request in self.requests.iter().map(|it| one_line(&mask(it))) {
            let is_new = !kept.contains(&request) && !skill.contains(&request);
            let is_sized =
                request.chars().count() <= REQUEST_CHARS && Request::read(&request).length() >= 2.0;
            kept.extend((is_new && is_sized && kept.len() < WANTED * languages).then_some(request));
        }
        let shared = share_held(kept.iter().map(String::as_str), skill) * languages as f32;
        if kept.len() >= LEAST_REQUESTS && shared >= LEAST_SHARED { kept } else { Vec::new() }
    }
}

fn task(is_hurried: bool, delay: Duration) -> NewTask<'static> {
    let delay = if is_hurried { Duration::ZERO } else { delay };
    NewTask {
        feature: "skills",
        kind: TASK,
        key: "",
        payload: is_hurried.into(),
        priority: -10,
        delay,
    }
}

/// A file that has just gone is known by its description.
fn text_of(item: &Item) -> String {
    let body = item.read().map(|skill| skill.body).unwrap_or_default();
    format!("{}\n{}", item.card.description, mask(&clip(&body, 4 * SKILL_CHARS)))
}
