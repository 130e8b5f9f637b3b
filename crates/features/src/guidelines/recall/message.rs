//! A message without the names that occur all over a project, and so say nothing about its task.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use clew_conversation::speech;
use clew_retrieval::{Query, View};

use crate::guidelines::conditions::Project;

/// A project's name is left in while it still picks out one or two lessons.
const COMMON_FROM: usize = 3;

pub fn without_names<'a>(
    typed: &'a str,
    project: Option<&Path>,
    lessons: &View,
) -> Result<Cow<'a, str>> {
    let text = speech::with_short_links(typed);
    let Some(folder) = project else { return Ok(text) };
    let project = Project::Folder(folder.to_owned());
    if let Some(name) = text.split_whitespace().find(|word| project.is_called(word)) {
        let naming = lessons.words(&Query::of(name))?.documents;
        if naming.iter().filter(|(_, score)| *score > 0.0).count() >= COMMON_FROM {
            let others: Vec<_> =
                text.split_whitespace().filter(|it| !project.is_called(it)).collect();
            return Ok(others.join(" ").into());
        }
    }
    Ok(text)
}
