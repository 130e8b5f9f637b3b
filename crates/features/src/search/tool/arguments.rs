//! A call's arguments, read as loosely as models write them.

use std::path::Path;

use anyhow::{Result, bail};
use clew_conversation::Role;
use clew_text::cut;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use crate::search::{Options, Order, Request, SearchSettings, TurnRange};

const MAX_LIMIT: i64 = 10;
const MAX_WINDOW: i64 = 20;
const DEFAULT_WINDOW: usize = 5;
const LEAST_BUDGET: i64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Adaptive,
    Full,
}

pub struct Arguments<'a> {
    given: &'a Value,
    settings: &'a SearchSettings,
    folder: Option<&'a Path>,
}

impl<'a> Arguments<'a> {
    pub fn new(given: &'a Value, settings: &'a SearchSettings, folder: Option<&'a Path>) -> Self {
        Self { given, settings, folder }
    }

    pub fn query(&self) -> Option<String> {
        Some(self.list("query", &[]).join(" ")).filter(|query| !query.is_empty())
    }

    /// Without the profile that a link such as `@session:work/20260101_ab12` carries.
    pub fn session(&self) -> Option<String> {
        self.link().map(|(_, session)| session)
    }

    pub fn profile(&self) -> Option<String> {
        self.text("profile").or_else(|| self.link()?.0)
    }

    pub fn anchor(&self) -> Result<Option<i64>> {
        match (self.text("around_message_id"), self.number("around_message_id")) {
            (Some(_), None) => {
                bail!("around_message_id must be a number: take it from an earlier result")
            }
            (_, id) => Ok(id),
        }
    }

    pub fn window(&self) -> usize {
        self.within("window", 1, MAX_WINDOW).unwrap_or(DEFAULT_WINDOW)
    }

    pub fn offset(&self) -> Option<usize> {
        self.within("offset", 0, i64::from(u32::MAX))
    }

    /// A call can lower the user's budget, but not raise it.
    pub fn budget(&self) -> usize {
        let asked = self.within("max_chars", LEAST_BUDGET, i64::from(u32::MAX));
        asked.unwrap_or(usize::MAX).min(self.settings.max_chars)
    }

    pub fn detail(&self) -> Detail {
        match self.word("detail").as_deref() {
            Some("full") => Detail::Full,
            Some("brief") => Detail::Brief,
            _ => Detail::Adaptive,
        }
    }

    pub fn summarize(&self) -> bool {
        match self.word("summarize").as_deref() {
            Some("true" | "yes" | "1") => true,
            Some("false" | "no" | "0") => false,
            _ => self.settings.summarize,
        }
    }

    pub fn request(&self, now: &ZonedDateTime) -> Result<Request> {
        let bound = |name| -> Result<Option<Timestamp>> {
            let since_1970 = self.number(name).filter(|seconds| *seconds > 1_000_000_000);
            match since_1970.and_then(|seconds| Timestamp::from_second(seconds).ok()) {
                Some(time) => Ok(Some(time)),
                None => self.text(name).map(|text| Request::time_bound(&text, now)).transpose(),
            }
        };
        let limit = self.within("limit", 1, MAX_LIMIT).unwrap_or(self.settings.default_limit);
        let excluded = self.list("exclude_session_ids", &[',', '[', ']', '"']);
        Ok(Request {
            order: match self.word("sort").as_deref() {
                Some("newest") => Order::Newest,
                Some("oldest") => Order::Oldest,
                _ => Order::Relevance,
            },
            roles: self.roles()?,
            after: bound("after")?,
            before: bound("before")?,
            source: self.text("source"),
            within: self.session(),
            excluded_sessions: excluded.iter().map(|link| split_link(link).1).collect(),
            ..Request::new(self.query().unwrap_or_default(), limit)
        })
    }

    pub fn options(&self) -> Options {
        Options {
            project: self.text("project"),
            file: self.text("file"),
            offset: self.offset().unwrap_or(0),
            folder: self.folder.map(Path::to_owned),
            ..Options::default()
        }
    }

    /// The turns to read.
    pub fn turn(&self) -> Result<Option<TurnRange>> {
        self.text("turn").map(|text| text.parse()).transpose()
    }

    fn roles(&self) -> Result<Vec<Role>> {
        let names = self.list("role_filter", &[',', ' ', '|']);
        let is_named =
            |role: &Role| names.iter().any(|name| name.eq_ignore_ascii_case(role.as_str()));
        let roles: Vec<_> =
            [Role::User, Role::Assistant, Role::Tool].into_iter().filter(is_named).collect();
        if let (true, Some(name)) = (roles.is_empty(), names.first()) {
            bail!("role_filter takes user, assistant and tool, not {:?}", cut::clip(name, 40));
        }
        Ok(roles)
    }

    fn link(&self) -> Option<(Option<String>, String)> {
        self.text("session_id").map(|link| split_link(&link))
    }

    fn text(&self, name: &str) -> Option<String> {
        text(&self.given[name])
    }

    fn word(&self, name: &str) -> Option<String> {
        self.text(name).map(|text| text.to_lowercase())
    }

    fn number(&self, name: &str) -> Option<i64> {
        let number = self.text(name)?.parse::<f64>().ok().filter(|number| number.is_finite())?;
        Some(number as i64)
    }

    fn within(&self, name: &str, least: i64, most: i64) -> Option<usize> {
        self.number(name)?.clamp(least, most).try_into().ok()
    }

    fn list(&self, name: &str, separators: &[char]) -> Vec<String> {
        let given = &self.given[name];
        let items = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        let texts: Vec<_> = items.iter().filter_map(text).collect();
        let pieces = texts.iter().flat_map(|text| text.split(separators)).map(str::trim);
        pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
    }
}

fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return None,
    };
    (!text.is_empty()).then_some(text)
}

fn split_link(link: &str) -> (Option<String>, String) {
    let link = link.strip_prefix("@session:").unwrap_or(link);
    match link.split_once('/') {
        Some((profile, id)) if !id.is_empty() => {
            (Some(profile.to_owned()).filter(|name| !name.is_empty()), id.to_owned())
        }
        _ => (None, link.to_owned()),
    }
}
