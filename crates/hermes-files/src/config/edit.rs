//! The smallest changes to a document's text that make it read as wanted.

use std::ops::Range;

use serde_json::{Map, Value};

use super::layout::{self, Child, Node, Shape};
use super::render;
use crate::yaml;

const MAX_STEPS: usize = 1_000;

/// Returns only a text that parses to `wanted`.
pub(super) fn rewrite(text: &str, wanted: &Value) -> Option<String> {
    let (_, padded) = yaml::parse_padded(text).ok()?;
    if padded == text {
        return mend(padded.into_owned(), wanted);
    }
    let edited = mend(padded.into_owned(), wanted)?.replace(&format!("\n{}", yaml::PADDING), "\n");
    (yaml::parse(&edited).ok()? == *wanted).then_some(edited)
}

/// Removes one difference at a time.
fn mend(mut text: String, wanted: &Value) -> Option<String> {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    for _ in 0..MAX_STEPS {
        let current = Some(yaml::parse(&text).ok()?).filter(|current| !current.is_null());
        let current = current.unwrap_or_else(|| Map::new().into());
        if current == *wanted {
            return Some(text);
        }
        let splice = match layout::locate(&text) {
            Some(root @ Node { shape: Shape::Mapping(_), .. }) => {
                let json = root.bracketed && serde_json::from_str::<Value>(&text).is_ok();
                Editor { text: &text, json }.within(&root, &current, wanted)?
            }
            _ if !current.as_object()?.is_empty() => return None,
            _ => {
                let (key, value) = wanted.as_object()?.iter().next()?;
                let entry = format!("{}:{}\n", render::string(key, false), render::block(value, 0));
                (text.len()..text.len(), entry)
            }
        };
        text.get(splice.0.clone())?;
        text.replace_range(splice.0, &splice.1);
    }
    None
}

type Splice = (Range<usize>, String);

struct Editor<'a> {
    text: &'a str,
    json: bool,
}

impl Editor<'_> {
    /// A change among the node's children, or `None` if it must be replaced whole.
    fn within(&self, node: &Node, current: &Value, wanted: &Value) -> Option<Splice> {
        match (&node.shape, current, wanted) {
            (Shape::Mapping(children), Value::Object(current), Value::Object(wanted)) => {
                let position = |key: &str| children.iter().rposition(|child| child.key == key);
                let differing = wanted.iter().find(|(key, value)| current.get(*key) != Some(value));
                let Some((key, value)) = differing else {
                    let surplus = current.keys().find(|key| !wanted.contains_key(*key))?;
                    return Some(self.delete(node, children, position(surplus)?));
                };
                Some(match position(key).zip(current.get(key)) {
                    Some((at, current)) => self.update(node, &children[at], current, value),
                    None => self.append(node, children, Some(key), value),
                })
            }
            (Shape::Sequence(children), Value::Array(current), Value::Array(wanted)) => {
                let same = current.iter().zip(wanted).take_while(|(old, new)| old == new).count();
                if same == current.len() {
                    return Some(self.append(node, children, None, wanted.get(same)?));
                }
                (same < children.len() && (children.len() > 1 || node.bracketed))
                    .then(|| self.delete(node, children, same))
            }
            _ => None,
        }
    }

    fn update(&self, parent: &Node, child: &Child, current: &Value, wanted: &Value) -> Splice {
        let is_empty = |value: &Value| value.as_object().is_some_and(Map::is_empty);
        let inner = (!is_empty(current) && !is_empty(wanted))
            .then(|| self.within(&child.value, current, wanted));
        if let Some(splice) = inner.flatten() {
            return splice;
        }
        let Range { start, end } = child.value.range;
        if parent.bracketed {
            return (child.introduced..end, format!(" {}", render::inline(wanted, self.json)));
        }
        let rendered = render::block(wanted, self.column(child.start));
        let (head, lines) = rendered.split_at(rendered.find('\n').unwrap_or(rendered.len()));
        let key_line = &self.text[child.introduced..self.line_end(child.introduced)];
        let remark = if self.line_end(child.introduced) >= end {
            &self.text[end..self.line_end(end)]
        } else if self.line_end(child.introduced) < start {
            key_line.find(" #").map_or("", |at| &key_line[at..])
        } else {
            ""
        };
        let range = child.introduced..self.line_end(end);
        let comments: String =
            self.comments(range.clone()).map(|line| format!("\n{line}")).collect();
        (range, format!("{head}{remark}{comments}{lines}"))
    }

    fn append(&self, node: &Node, children: &[Child], key: Option<&str>, value: &Value) -> Splice {
        let key = key.map(|key| render::string(key, self.json));
        let inline = render::inline(value, self.json);
        let Some(last) = children.last().filter(|_| !node.bracketed) else {
            let entry = key.map_or(inline.clone(), |key| format!("{key}: {inline}"));
            let (at, separator) = match children.last() {
                None => (node.range.start + 1, String::new()),
                Some(last) if self.begins_line(last.start) => {
                    (last.value.range.end, format!(",\n{}", " ".repeat(self.column(last.start))))
                }
                Some(last) => (last.value.range.end, ", ".to_owned()),
            };
            return (at..at, separator + &entry);
        };
        let indent = self.column(last.start);
        let entry = match key {
            Some(key) => format!("{key}:{}", render::block(value, indent)),
            None => format!("- {inline}"),
        };
        let at = self.line_end(last.value.range.end);
        (at..at, format!("\n{}{entry}", " ".repeat(indent)))
    }

    fn delete(&self, node: &Node, children: &[Child], at: usize) -> Splice {
        let (start, end) = (children[at].start, children[at].value.range.end);
        if !node.bracketed {
            let lines = start - self.column(start)..self.line_end(end);
            let comments = self.comments(lines.clone()).map(|line| format!("{line}\n")).collect();
            return (lines.start..lines.end + 1, comments);
        }
        let rest = self.text[end..].trim_start().strip_prefix(',');
        let gap = at.checked_sub(1).map(|previous| children[previous].value.range.end..start);
        match (gap, rest) {
            (Some(gap), _) if !self.text[gap.clone()].contains('#') => {
                (gap.start..end, String::new())
            }
            (_, Some(rest)) => {
                (start..self.text.len() - rest.trim_start_matches(' ').len(), String::new())
            }
            _ => (start..end, String::new()),
        }
    }

    /// The lines of the range, after its first, that hold only a comment.
    fn comments(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        let lines = self.text.get(range).unwrap_or_default().lines().skip(1);
        lines.filter(|line| line.trim_start().starts_with('#'))
    }

    fn column(&self, at: usize) -> usize {
        at - self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn begins_line(&self, at: usize) -> bool {
        self.text[at - self.column(at)..at].trim().is_empty()
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |length| at + length)
    }
}
