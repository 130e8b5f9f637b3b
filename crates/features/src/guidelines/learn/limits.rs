//! The project and the last day of a lesson, from the words that taught it.

use std::path::Path;

use clew_conversation::Conversation;
use clew_conversation::speech::{Cue, Sentence, sentences};
use clew_hermes_files::predecessors::evolve::{Entity, Field};
use clew_text::dates::deadline;
use clew_text::identifiers::{self, Kind as IdentifierKind};

use super::{grounding, speech};
use crate::guidelines::Guidelines;
use crate::guidelines::conditions::{Conditions, Kind, Project};
use crate::guidelines::draft::Draft;
use crate::guidelines::store::{Evidence, EvidenceKind};

/// What the model takes a lesson to be about. The user's own words count for more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum About {
    Project,
    User,
}

impl Guidelines {
    pub(in crate::guidelines) fn limits(
        &self,
        chat: &Conversation,
        draft: &Draft,
        evidence: &[Evidence],
        about: Option<About>,
    ) -> anyhow::Result<Vec<(Field, String)>> {
        let said = evidence.iter().filter(|it| it.kind == EvidenceKind::Said).filter_map(|it| {
            let turn = chat.turns.iter().find(|turn| turn.number == it.turn as usize)?;
            Some((speech::own_words(turn), it.quote.as_deref()?))
        });
        let said: Vec<_> = said.collect();
        let quoted = said.iter().flat_map(|(typed, quote)| grounding::quoted(typed, quote));
        let words: Vec<_> = quoted.chain(sentences(&draft.content)).collect();

        let mut fields = Vec::new();
        let said_on = evidence.iter().map(|it| self.day(it.at)).max();
        let last_day = said_on.and_then(|day| words.iter().find_map(|it| deadline(it.text, day)));
        fields.extend(last_day.map(|day| (Field::Expires, day.to_string())));
        let is_fix = evidence.iter().any(|it| it.kind == EvidenceKind::Fixed);
        let project = self.project_of(&chat.session.id)?;
        let project = project.filter(|it| speaks_of(it, draft, &words, about, is_fix));
        fields
            .extend(project.map(|folder| (Field::Project, folder.to_string_lossy().into_owned())));
        Ok(fields)
    }
}

fn speaks_of(
    project: &Path,
    draft: &Draft,
    words: &[Sentence],
    about: Option<About>,
    is_fix: bool,
) -> bool {
    let has = |cue| words.iter().any(|sentence| sentence.has(cue));
    let project = Project::Folder(project.to_owned());
    if has(Cue::ThisProject) || words.iter().any(|sentence| project.is_named_in(sentence.text)) {
        return true;
    }
    let mut entity = Entity::default();
    draft.write_into(&mut entity);
    if has(Cue::Everywhere) || Conditions::of(&entity).kind == Kind::Habit {
        return false;
    }
    about.map_or_else(|| is_fix || names_code(&draft.content), |about| about == About::Project)
}

/// A symbol, or a file by its place within a project.
fn names_code(text: &str) -> bool {
    identifiers::find(text).iter().any(|found| match found.kind {
        IdentifierKind::Symbol => found.text.contains(['_', '.', ':']),
        IdentifierKind::Path => !found.text.starts_with(['/', '~']),
        _ => false,
    })
}
