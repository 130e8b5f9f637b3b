//! The model call that evaluates a title.

use anyhow::Result;
use clew_runtime::Profile;
use clew_runtime::gate::{Call, GateError, Job, Urgency, object_schema};
use clew_runtime::template::render;
use serde::Serialize;
use serde_json::json;

use super::TitleSettings;
use super::evidence::Evidence;
use super::reply::{ReplyChecker, Verdict};

pub(super) static JOB: Job = Job {
    task: "clew_titles",
    label: "Clew titles",
    description: "Keeps chat titles on their subject",
    borrows: Some("title_generation"),
};

/// The settings bound the input. This only stops "no limit" from meaning it.
const MAX_INPUT_CHARS: usize = 200_000;

/// Ample for a title. A model that spent it on thinking gets the larger cap next time.
const OUTPUT_TOKENS: u32 = 256;
const OUTPUT_TOKENS_TO_THINK: u32 = 2048;

/// Warns a small model off rambling on inside the title.
pub(super) const RUNAWAY_CHARS: usize = 200;

/// What the model is shown.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Question<'a> {
    pub evidence: &'a Evidence,
    /// `None` withholds the title, so that the model is not anchored by it.
    pub current: Option<&'a str>,
    pub proposed: Option<&'a str>,
}

/// How the model is asked.
pub(super) struct TitleModel<'a> {
    pub profile: &'a Profile,
    pub settings: &'a TitleSettings,
    /// The session that Hermes books the usage to.
    pub session: Option<&'a str>,
    pub urgency: Urgency,
    pub room_to_think: bool,
}

impl<'a> TitleModel<'a> {
    /// For a command, whose user would rather wait than ask twice.
    pub fn waited_for(profile: &'a Profile, settings: &'a TitleSettings) -> Self {
        let urgency = Urgency::Waited { concurrency: 1 };
        Self { profile, settings, session: None, urgency, room_to_think: true }
    }

    pub fn verdict(&self, question: Question) -> Result<Verdict, GateError> {
        let settings = self.settings;
        let context = json!({
            "style": settings.title_style,
            "strategy": settings.strategy,
            "columns": settings.columns().min(settings.max_chars()),
            "language": settings.language,
            "custom_instructions": settings.custom_instructions,
            "current": question.current.is_some(),
            "proposed": question.proposed.is_some(),
        });
        let actions: &[&str] = match (question.current, question.proposed) {
            (None, _) => &["rename"],
            (_, None) => &["keep", "rename"],
            _ => &["keep", "approve", "rename"],
        };
        let schema = object_schema(json!({
            "action": {"type": "string", "enum": actions},
            "title": {"type": "string", "maxLength": RUNAWAY_CHARS},
        }));
        let instructions = render(include_str!("prompts/instructions.jinja"), context)?;
        let checker =
            ReplyChecker::new(question, settings).knowing(&instructions, self.profile.embedder());
        self.ask(instructions, question, schema, |reply| checker.verdict(reply))
    }

    pub fn ask<T>(
        &self,
        instructions: String,
        question: Question,
        schema: serde_json::Value,
        check: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, GateError> {
        let inputs = question.renderings()?;
        let input = |chars: usize| {
            let fitting = inputs.iter().find(|input| input.chars().count() <= chars);
            fitting.or(inputs.last()).cloned().unwrap_or_default()
        };
        let given = |setting: &String| Some(setting.clone()).filter(|text| !text.is_empty());
        let call = Call {
            input_chars: MAX_INPUT_CHARS,
            output_tokens: if self.room_to_think { OUTPUT_TOKENS_TO_THINK } else { OUTPUT_TOKENS },
            schema: Some(schema),
            urgency: self.urgency,
            session: self.session.map(str::to_owned),
            provider: given(&self.settings.provider),
            model: given(&self.settings.title_model),
            ..Call::new(&JOB, instructions, &input)
        };
        self.profile.gate().ask(&call, check)
    }
}

impl Question<'_> {
    /// The whole question, then ever shorter forms of it.
    fn renderings(self) -> Result<Vec<String>> {
        let forms = std::iter::successors(Some(self.evidence.clone()), Evidence::thinned);
        let template = include_str!("prompts/chat.jinja");
        forms.map(|form| render(template, Question { evidence: &form, ..self })).collect()
    }
}

/// Whether the model answered, but with nothing that could be used.
pub(super) fn is_bad_reply(error: &GateError) -> bool {
    matches!(error, GateError::Unusable { .. } | GateError::OnlyReasoning)
}
