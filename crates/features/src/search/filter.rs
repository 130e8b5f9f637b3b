//! Which turns a query may find.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use clew_conversation::Session;
use clew_retrieval::{Matches, Snapshot, View};
use clew_runtime::Chat;

use super::documents::{Flags, Label};
use super::files::FileFilter;
use super::query::Plan;
use super::{Part, Request, projects};

/// The turns that the caller may see, that the request covers, and that the model does not
/// have before it. `ancestors` are the earlier parts of the caller's chat.
pub fn candidates<'a>(
    snapshot: &'a Snapshot,
    chat: &Chat,
    ancestors: &[Session],
    request: &Request,
) -> View<'a> {
    let mut view = snapshot.view(|label| {
        Label::parse(label).is_some_and(|Label { scope, source, .. }| {
            chat.may_see(&scope)
                && request.source.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(source))
        })
    });
    let turns_of =
        |id: &String| snapshot.group(id).into_iter().flat_map(|group| snapshot.entries_of(group));
    let live = turns_of(&chat.session).filter(|turn| Flags::of(turn).is_live());
    let in_context: HashSet<_> = live.map(|turn| turn.key).collect();
    let this_chat = ancestors.iter().map(|session| &session.id).chain([&chat.session]);
    for entry in this_chat.flat_map(turns_of) {
        if Flags::of(&entry).is_head() || in_context.contains(&entry.key) {
            view.dismiss(entry.id);
        }
    }

    match request.within.as_ref().map(|id| snapshot.group(id)) {
        Some(chat) => view.retain(|it| Some(it.group_id) == chat && !Flags::of(it).is_head()),
        None if request.source.is_none() => view.retain_by_flags(|it| !Flags(it).is_backstage()),
        None => {}
    }
    if request.after.or(request.before).is_some() {
        let after = request.after.map_or(i64::MIN, |time| time.as_second());
        let before = request.before.map_or(i64::MAX, |time| time.as_second());
        view.retain(|entry| Flags::of(entry).is_prompt() || (after..before).contains(&entry.at));
    }
    view
}

/// Only the projects of chats that the caller may see are known, also to the error.
pub fn keep_project(view: &mut View, chat: &Chat, name: &str, folder: Option<&Path>) -> Result<()> {
    let mut known = BTreeSet::new();
    view.snapshot().view(|label| {
        let label = Label::parse(label).filter(|it| chat.may_see(&it.scope));
        known.extend(label.map(|it| it.project.to_owned()).filter(|it| !it.is_empty()));
        true
    });
    let wanted = projects::named(name, folder, &known)?;
    view.retain(|entry| wanted.contains(Label::project_of(entry.label)));
    Ok(())
}

/// Keeps the chats that name the file in a call, and returns those turns. Whether a call touched
/// the file is seen only when it is read.
pub fn keep_file(view: &mut View, file: &FileFilter, is_list: bool) -> Matches {
    let calls = Part::ALL.map(|part| f32::from(part == Part::ToolCall));
    let naming = view.holding(&file.pattern(), &calls);
    view.retain(|it| if is_list { naming.has(it.id) } else { naming.has_group(it.group_id) });
    naming
}

/// Applies `NOT`, `AND` and quotes. Returns false if it left the last two out, because no chat
/// holds all that they require and the plan allows that.
pub fn apply_operators(view: &mut View, plan: &Plan, is_within_one_chat: bool) -> bool {
    let fields = &plan.words.field_weights;
    // Nearly every word turns up in the tool output of a long chat, so there it costs only the turn.
    let prose: Vec<_> = Part::ALL
        .iter()
        .zip(fields)
        .map(|(part, it)| if part.is_prose() { *it } else { 0.0 })
        .collect();
    for pattern in &plan.excluded {
        let (anywhere, said) = (view.holding(pattern, fields), view.holding(pattern, &prose));
        view.retain(|entry| {
            !anywhere.has(entry.id) && (is_within_one_chat || !said.has_group(entry.group_id))
        });
    }
    if plan.required.is_empty() {
        return true;
    }
    let mut narrowed = view.clone();
    for choice in &plan.required {
        let matches: Vec<_> =
            choice.iter().map(|pattern| narrowed.holding(pattern, fields)).collect();
        narrowed.retain(|entry| {
            matches.iter().any(|it| {
                if is_within_one_chat { it.has(entry.id) } else { it.has_group(entry.group_id) }
            })
        });
    }
    let is_kept = !plan.may_loosen || narrowed.entries().next().is_some();
    if is_kept {
        *view = narrowed;
    }
    is_kept
}
