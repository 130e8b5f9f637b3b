//! What a skill's text says about when to use it, and when to use another.

use std::sync::LazyLock;

use clew_hermes_files::skills::Skill;
use clew_text::cut::clip;
use clew_text::{pattern, prose};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::skills::examples::Examples;

/// Further on, a body holds reference material that would match by chance.
const BODY_BYTES: usize = 16_000;
const MAX_REFERRALS: usize = 16;
const REFERRAL_CHARS: usize = 300;

static REFUSALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "not to use|not use|n't use|n’t use|never use|not for|not meant for|not intended for|not suitable for|nicht für|ne pas utiliser|no usar|no uses|не использ|не для|不要用|不用于|には使わない|when not|skip this|skip when|out of scope|non-goals|nicht verwenden|不适用",
    )
});
static USES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "when to|when this|trigger|use when|use this|use cases|wann |quand |cuándo |когда |何时|适用|使用场景",
    )
});
static HYPHENATED: LazyLock<Regex> = LazyLock::new(|| pattern("[a-z0-9]+(?:-[a-z0-9]+)+"));

/// A sentence such as "To design the test, use experiment-design", which describes that other skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::skills) struct Referral {
    /// Any of these may be a skill's name.
    pub names: Vec<String>,
    pub text: String,
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// The lines under "When to use".
    pub uses: Vec<String>,
    /// All lines but code, headings and those under "When not to use".
    pub prose: Vec<String>,
    /// Code and headings.
    pub other: Vec<String>,
    pub referrals: Vec<Referral>,
    pub examples: Examples,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Uses,
    Refusals,
    Other,
}

impl Outline {
    pub fn of(skill: &Skill) -> Self {
        let mut outline = Self::default();
        for clause in clauses(&skill.description).skip(1) {
            outline.referrals.extend(Referral::of(clause, &skill.name));
        }
        let (mut section, mut in_code) = (Section::Other, false);
        let body = &skill.body[..skill.body.floor_char_boundary(BODY_BYTES)];
        for written in body.lines().map(str::trim).filter(|line| !line.starts_with("<!--")) {
            let line = written.replace(['*', '`', '|', '>'], "");
            let line = line.trim_matches([' ', '-', '#']);
            if written.starts_with("```") {
                in_code = !in_code;
            } else if in_code {
                outline.other.push(written.to_owned());
            } else if let Some(opened) = Section::opened_by(written, line) {
                section = opened;
                outline.other.push(line.to_owned());
            } else if section == Section::Refusals {
                outline.referrals.extend(Referral::of(line, &skill.name));
            } else if !line.is_empty() {
                outline.uses.extend((section == Section::Uses).then(|| line.to_owned()));
                outline.prose.push(line.to_owned());
            }
        }
        outline.referrals.truncate(MAX_REFERRALS);
        outline
    }
}

impl Section {
    fn opened_by(written: &str, line: &str) -> Option<Self> {
        let is_heading = written.starts_with('#');
        let label = (is_heading || line.ends_with(':')).then(|| line.to_lowercase())?;
        if REFUSALS.is_match(&label) {
            Some(Self::Refusals)
        } else if USES.is_match(&label) {
            Some(Self::Uses)
        } else {
            is_heading.then_some(Self::Other)
        }
    }
}

impl Referral {
    pub fn of(sentence: &str, own_name: &str) -> Option<Self> {
        let text = clip(sentence.trim(), REFERRAL_CHARS).into_owned();
        let names = HYPHENATED.find_iter(&text).map(|name| name.as_str().to_owned());
        let names: Vec<_> = names.filter(|name| name != own_name).collect();
        (!names.is_empty()).then_some(Self { names, text })
    }
}

pub(super) fn is_refusal(clause: &str) -> bool {
    REFUSALS.is_match(&clause.to_lowercase())
}

/// A description often turns to another skill after a semicolon.
pub(super) fn clauses(description: &str) -> impl Iterator<Item = &str> {
    prose::sentences(description).flat_map(|sentence| sentence.split_inclusive("; "))
}
