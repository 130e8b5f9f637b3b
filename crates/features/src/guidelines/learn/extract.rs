//! The one model call that reads a stretch.

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::Field;
use clew_runtime::gate::{Call, json_in, object_schema};
use clew_runtime::{Profile, template};
use serde::Deserialize;
use serde_json::{Value, json};

use super::limits::About;
use super::stretch::{MAX_CHARS, Stretch};
use super::transcript;
use crate::guidelines::JOB;
use crate::guidelines::draft::Draft;
use crate::guidelines::literal::letters;
use crate::guidelines::recall::list::numbered;
use crate::guidelines::reply::{Items, list, number, or_default};

const MAX_LESSONS: usize = 5;
const OUTPUT_TOKENS: u32 = 2000;
/// For the lessons that the agent was given.
const CONTEXT_CHARS: usize = 4000;

#[derive(Debug, Default, Deserialize)]
pub struct Findings {
    #[serde(alias = "lessons")]
    pub guidelines: Items<Proposal>,
    #[serde(default, deserialize_with = "or_default")]
    pub disputed: Items<Remark>,
    #[serde(default, deserialize_with = "or_default")]
    pub repeated: Items<Remark>,
}

#[derive(Debug, Deserialize)]
pub struct Proposal {
    content: String,
    #[serde(default, deserialize_with = "or_default")]
    trigger: String,
    #[serde(default, deserialize_with = "or_default")]
    rationale: String,
    #[serde(default, deserialize_with = "or_default")]
    about: String,
    #[serde(default, deserialize_with = "or_default")]
    on_command: String,
    #[serde(default, deserialize_with = "or_default")]
    on_file: String,
    #[serde(default, deserialize_with = "or_default")]
    evidence: Items<Citation>,
    /// Some models put a lone citation beside the content.
    #[serde(flatten)]
    citation: Option<Citation>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Citation {
    #[serde(deserialize_with = "number")]
    pub turn: usize,
    #[serde(deserialize_with = "quote")]
    pub quote: String,
}

/// The user's words on a lesson that the agent was given.
#[derive(Debug, Deserialize)]
pub struct Remark {
    /// Counts the given lessons from 1.
    #[serde(deserialize_with = "number")]
    pub guideline: usize,
    #[serde(flatten)]
    pub citation: Citation,
}

impl Proposal {
    pub fn draft(&self) -> Result<Draft> {
        let (content, trigger) = (unescaped(&self.content), unescaped(&self.trigger));
        Draft { content, trigger, rationale: unescaped(&self.rationale) }.cleaned()
    }

    pub fn about(&self) -> Option<About> {
        match &*letters(&self.about) {
            "project" => Some(About::Project),
            "user" => Some(About::User),
            _ => None,
        }
    }

    pub fn patterns(&self) -> impl Iterator<Item = (Field, &str)> {
        let both =
            [(Field::OnCommand, self.on_command.trim()), (Field::OnFile, self.on_file.trim())];
        both.into_iter().filter(|(_, pattern)| !pattern.is_empty())
    }

    pub fn citations(&self) -> Vec<Citation> {
        self.evidence.0.iter().chain(&self.citation).cloned().collect()
    }
}

/// The model copies the chat as it was shown.
fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<")
}

fn quote<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|quote| unescaped(&quote))
}

/// `given` are the list items that the agent had before it.
pub fn ask(profile: &Profile, stretch: &Stretch, given: &[&str]) -> Result<Findings> {
    let context = json!({"max_lessons": MAX_LESSONS, "recalled": !given.is_empty()});
    let instructions = template::render(include_str!("lessons.md"), context)?;
    let numbered = numbered(given.iter().copied());
    let given =
        if given.is_empty() { String::new() } else { format!("<given>\n{numbered}</given>\n") };
    let input = |max_chars: usize| {
        let room = max_chars.saturating_sub(given.chars().count());
        given.clone() + &transcript::for_model(stretch.chat, &stretch.turns, room)
    };
    let call = Call {
        input_chars: MAX_CHARS + CONTEXT_CHARS,
        output_tokens: OUTPUT_TOKENS,
        schema: Some(schema()),
        session: Some(stretch.chat.session.id.clone()),
        ..Call::new(&JOB, instructions, &input)
    };
    Ok(profile.gate().ask(&call, read)?)
}

/// A model without structured output may give the list alone, or a word for an empty one.
fn read(reply: &str) -> Result<Findings, String> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "an object with a list of guidelines")]
    enum Reply {
        Bare(Items<Proposal>),
        Whole(Findings),
    }
    let says_none =
        || reply == "{}" || ["none", "nothing", "no guidelines"].contains(&&*letters(reply));
    let mut findings = match json_in(reply) {
        Ok(Reply::Bare(guidelines)) => Findings { guidelines, ..Findings::default() },
        Ok(Reply::Whole(findings)) => findings,
        Err(_) if says_none() => Findings::default(),
        Err(why) => return Err(why),
    };
    findings.guidelines.0.truncate(MAX_LESSONS);
    Ok(findings)
}

fn schema() -> Value {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let evidence = list(object_schema(json!({"turn": integer, "quote": text})), 3);
    let about = json!({"type": "string", "enum": ["project", "user"]});
    let guideline = object_schema(json!({
        "content": text, "trigger": text, "about": about, "on_command": text, "on_file": text,
        "rationale": text, "evidence": evidence,
    }));
    let remark = object_schema(json!({"guideline": integer, "turn": integer, "quote": text}));
    let [guidelines, remarks] = [guideline, remark].map(|item| list(item, MAX_LESSONS));
    object_schema(json!({"guidelines": guidelines, "disputed": remarks, "repeated": remarks}))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_bare_list_keeps_all_its_lessons_and_a_word_may_stand_for_none() {
        let count = |reply| read(reply).map(|findings| findings.guidelines.0.len());

        assert_eq!(count(r#"[{"content": "a"}, {"content": "b"}]"#), Ok(2));
        assert_eq!([count("[]"), count("{}"), count("None.")], [Ok(0), Ok(0), Ok(0)]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn any_reply_is_refused_or_gives_a_bounded_list(
            reply in r#"(\{"guidelines":|\{"content":"x"\},|"evidence":|"turn":|[\[\]{},]|null|-1|\PC){0,40}"#,
        ) {
            prop_assert!(read(&reply).map_or(0, |findings| findings.guidelines.0.len()) <= MAX_LESSONS);
        }
    }

    #[test]
    fn fuzz_reply_lessons() {
        let seeds = [
            r#"{"guidelines": [{"content": "a &lt;b\u001b", "trigger": null, "evidence": [{"turn": "turn 2", "quote": "c"}]}, 7], "disputed": {"guideline": 1, "turn": 1, "quote": ""}}"#,
            r#"None. [{"content": "token=x", "rationale": "d", "turn": -1, "quote": "e"}] {"lessons": null}"#,
        ];
        clew_hermes_files::fuzz::text(&seeds, |reply| {
            let proposals = read(reply).unwrap_or_default().guidelines.0;

            assert!(proposals.len() <= MAX_LESSONS);
            for draft in proposals.iter().flat_map(Proposal::draft) {
                assert!(!draft.content.is_empty());
                assert_eq!(clew_text::inert::for_terminal(&draft.text()), draft.text());
            }
        });
    }
}
