//! A message without the names that occur all over a project, and so say nothing about its task.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use clew_retrieval::{Query, View};
use clew_text::identifiers::{self, Kind};

use crate::guidelines::conditions::Project;

/// A project's name is left in while it still picks out one or two lessons.
const COMMON_FROM: usize = 3;

pub fn without_names<'a>(
    typed: &'a str,
    project: Option<&Path>,
    lessons: &View,
) -> Result<Cow<'a, str>> {
    let mut text = Cow::from(typed);
    if typed.contains("://") {
        for link in identifiers::find(typed).iter().rev().filter(|it| it.kind == Kind::Url) {
            text.to_mut().replace_range(link.range.clone(), &gist(link.text));
        }
    }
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

/// The site, and what kind of thing a link names by its number: "github pull".
fn gist(link: &str) -> String {
    let parts: Vec<_> = link.split(['/', '#', '?']).skip(2).collect();
    let site = parts.first().map(|host| host.rsplit('.').nth(1).unwrap_or(host));
    let is_number = |part: &str| part.parse::<u64>().is_ok();
    let kind = parts.windows(2).skip(1).find(|pair| is_number(pair[1])).map(|pair| pair[0]);
    site.into_iter().chain(kind).collect::<Vec<_>>().join(" ")
}
