//! What Hermes' own memory files and skills say, which needs no guideline.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::Result;
use clew_hermes_files::memory;
use clew_hermes_files::skills::{self, Skill, Toolbox};
use clew_retrieval::{Document, Layout, Query, Snapshot};
use clew_runtime::settings::Sources;
use clew_runtime::{Chat, Profile};
use clew_text::terms::fold;
use clew_text::{pattern, secrets};
use regex::Regex;

use super::literal::{essence, statements};
use super::mirror::FileIndex;
use super::wording::Wording;

const LAYOUT: Layout = Layout { version: 2, fields: &["prose"] };
/// More new or changed skills than this are left to the background.
const INDEXED_AT_ONCE: usize = 30;
const SKILLS_READ: usize = 3;
/// The share of a lesson's words that a skill, and then one of its sentences, must have to be looked at.
const NEAR: f32 = 0.6;
/// A skill is about its own subject, so only a sentence of some length that is mostly the lesson counts.
const MIN_SKILL_WORDS: usize = 3;
const SKILL_SENTENCE_SHARE: f32 = 0.6;
/// Memory entries are terse, and one sentence often holds several facts.
const MEMORY_SENTENCE_SHARE: f32 = 0.25;

static CODE_BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*?```"));

pub struct HostKnowledge(FileIndex);

/// What one chat's agent has from Hermes.
pub struct Hermes {
    memory: Vec<String>,
    skills: Option<Arc<Snapshot>>,
    disabled: HashSet<String>,
    platform: String,
    sources: Arc<Sources>,
}

impl HostKnowledge {
    pub fn new(folder: PathBuf) -> Self {
        Self(FileIndex::new(folder, LAYOUT))
    }

    pub fn refresh(&self, profile: &Profile) -> Result<()> {
        self.index_up_to(profile, usize::MAX, Duration::from_secs(2))
    }

    pub fn refresh_quickly(&self, profile: &Profile) -> Result<()> {
        self.index_up_to(profile, INDEXED_AT_ONCE, Duration::ZERO)
    }

    fn index_up_to(&self, profile: &Profile, most: usize, timeout: Duration) -> Result<()> {
        let sources = profile.sources();
        let scan =
            skills::scan(&skills::roots(profile.home(), &sources.config, &sources.environment));
        let files: Vec<_> =
            scan.files.iter().filter_map(|file| Some((file.path.to_str()?, file.stamp))).collect();
        if (self.0.exists() || !files.is_empty()) && self.0.outdated(&files)?.len() <= most {
            // The skills feature names the files that cannot be read.
            let document = |path: &str| {
                let skill = Skill::read(Path::new(path)).ok()?;
                let (fields, label) = (vec![prose(&skill)], skill.name);
                Some(Document { fields, label, ..Document::default() })
            };
            self.0.update(&files, document, timeout)?;
        }
        Ok(())
    }

    pub fn for_chat(&self, profile: &Profile, chat: &Chat) -> Result<Hermes> {
        // Hermes gives its memory to no subagent or cron job.
        self.on_platform(profile, &chat.origin.platform, chat.is_foreground())
    }

    pub fn on_platform(
        &self,
        profile: &Profile,
        platform: &str,
        with_memory: bool,
    ) -> Result<Hermes> {
        let sources = profile.sources();
        let config = &sources.config;
        let mut memory = Vec::new();
        for file in memory::files(profile.home(), config).into_iter().filter(|_| with_memory) {
            let entries = memory::entries(&file)
                .inspect_err(|error| tracing::warn!("{}: {error}", file.display()));
            for entry in entries.unwrap_or_default() {
                memory.extend(statements(&secrets::mask(&entry)).map(str::to_owned));
            }
        }
        let skills = self.0.exists().then(|| self.0.snapshot()).transpose()?;
        let disabled = skills::disabled(config, platform);
        Ok(Hermes { memory, skills, disabled, platform: platform.to_owned(), sources })
    }
}

impl Hermes {
    /// The sentence that says what the lesson says, if rules can tell.
    pub fn saying(&self, content: &str) -> Result<Option<String>> {
        if let Some(sentence) = self.in_memory(content) {
            return Ok(Some(sentence.clone()));
        }
        let lesson = Wording::of(content);
        Ok(self.near_in_skills(content)?.into_iter().find(|sentence| {
            essence(sentence) == essence(content)
                || lesson.len() >= MIN_SKILL_WORDS && says(sentence, &lesson, SKILL_SENTENCE_SHARE)
        }))
    }

    /// The same in the memory files alone, which the model always sees.
    pub fn in_memory(&self, content: &str) -> Option<&String> {
        let lesson = Wording::of(content);
        self.memory
            .iter()
            .find(|it| is_near(&lesson, it) && says(it, &lesson, MEMORY_SENTENCE_SHARE))
    }

    /// Sentences that may say it in other words, for the model to judge.
    pub fn candidates(&self, content: &str) -> Result<Vec<String>> {
        let mut candidates = self.near_in_skills(content)?;
        candidates.truncate(SKILLS_READ);
        candidates.extend_from_slice(&self.memory);
        Ok(candidates)
    }

    fn near_in_skills(&self, content: &str) -> Result<Vec<String>> {
        let Some(snapshot) = &self.skills else { return Ok(Vec::new()) };
        let scores =
            snapshot.view(|name| !self.disabled.contains(name)).words(&Query::of(content))?;
        let holds_most = |id| scores.coverage.get(id).is_some_and(|share| share >= NEAR);
        let scores = scores.documents.filter_map(|id, score| holds_most(id).then_some(score));
        let (lesson, mut near) = (Wording::of(content), Vec::new());
        for (id, _) in scores.top(SKILLS_READ) {
            let skill = Skill::read(Path::new(snapshot.entry(id).group)).ok();
            let Some(skill) = skill.filter(|skill| self.is_offered(skill)) else { continue };
            let text = prose(&skill);
            near.extend(statements(&text).filter(|it| is_near(&lesson, it)).map(str::to_owned));
        }
        Ok(near)
    }

    /// A skill that needs some tool may be hidden, and so stands in for no lesson.
    fn is_offered(&self, Skill { conditions, .. }: &Skill) -> bool {
        let no_tools = Toolbox { tools: Some(Vec::new()), toolsets: Some(Vec::new()) };
        conditions.against_machine(&self.sources.environment).is_none()
            && conditions.against_agent(&self.platform, &no_tools).is_none()
    }
}

fn says(sentence: &str, lesson: &Wording, share: f32) -> bool {
    let said = Wording::of(sentence);
    lesson.is_part_of(&said) && said.share_in(lesson) >= share
}

fn prose(skill: &Skill) -> String {
    let text = format!("{}\n{}", skill.description, CODE_BLOCK.replace_all(&skill.body, ""));
    secrets::mask(&text).into_owned()
}

/// A quick test that spares most sentences the full reading.
fn is_near(lesson: &Wording, sentence: &str) -> bool {
    let folded = fold(sentence);
    // The stem of "copy" is "copi".
    let found =
        lesson.subjects().filter(|stem| folded.contains(stem.trim_end_matches('i'))).count();
    found > 0 && found as f32 >= NEAR * lesson.len() as f32
}
