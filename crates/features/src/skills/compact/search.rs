//! The agent's search for a skill by need: Hermes' own `skills_list`, with a query.

use anyhow::{Context, Result};
use clew_runtime::{Chat, Tool};
use clew_text::cut::clip;
use clew_text::inert::for_prompt;
use serde_json::{Value, json};

use crate::skills::{Evidence, Skills, Verdict};

/// About what the tool's description and schema take beyond Hermes' own.
pub(super) const ADDED_TOKENS: u32 = 30;
const DESCRIPTION: &str = "Search the skills by need, or list them (name + description). \
    Load one with skill_view(name).";
const FOUND: &str = "The closest first. Load one with skill_view(name) only if it fits.";
const NOT_FOUND: &str = "Nothing matches. Try other words, or leave out the query to list all.";
const RESULTS: usize = 8;
const DESCRIPTION_CHARS: usize = 240;

impl Skills {
    pub(in crate::skills) fn search_tool(&self) -> Tool {
        Tool {
            name: "skills_list",
            toolset: "skills",
            description: DESCRIPTION.into(),
            parameters: serde_json::from_str(include_str!("search.json")).unwrap_or_default(),
            replaces_builtin: true,
            offered: self.is_compact(),
        }
    }

    /// The agent has asked, so it gets the closest skills even where no hint would be given.
    pub(in crate::skills) fn search(&self, chat: &Chat, arguments: &Value) -> Result<Value> {
        let query = arguments["query"].as_str().context("`query` must be text")?;
        let platform = &chat.origin.platform;
        let mut matches = self.route(query, platform, &chat.scope)?.explanation.considered;
        matches.retain(|it| !matches!(it.verdict, Verdict::Negated | Verdict::Withheld));
        matches.sort_by(|a, b| {
            let [a_named, b_named] = [a, b].map(|it| it.evidence.contains(&Evidence::Named));
            b_named.cmp(&a_named).then(b.score.total_cmp(&a.score))
        });
        let catalog = self.cache.at_hand().context("the skills cannot be read")?;
        let offer = catalog.offer(&self.profile, platform);
        let found = matches.iter().filter_map(|it| {
            let description =
                clip(&catalog.card(offer.find(&it.name)?).description, DESCRIPTION_CHARS);
            Some(json!({"name": it.name, "description": for_prompt(&description)}))
        });
        let skills: Vec<_> = found.take(RESULTS).collect();
        let hint = if skills.is_empty() { NOT_FOUND } else { FOUND };
        Ok(json!({"success": true, "count": skills.len(), "skills": skills, "hint": hint}))
    }
}
