//! The list of skills in Hermes' system prompt: the lines between its `<available_skills>` tags.

use serde::Serialize;

/// Hermes cuts a description to this, the dots included.
const DESCRIPTION_CHARS: usize = 60;
/// Hermes 0.22 puts this before the description of a project's skill.
const PROJECT_MARK: &str = "[project] ";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Category {
    pub name: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Row {
    pub name: String,
    pub description: String,
}

impl Row {
    /// As Hermes would list this skill.
    pub fn new(name: &str, description: &str) -> Self {
        let description = match description.chars().nth(DESCRIPTION_CHARS) {
            Some(_) => description.chars().take(DESCRIPTION_CHARS - 3).collect::<String>() + "...",
            None => description.to_owned(),
        };
        Self { name: name.to_owned(), description }
    }

    pub fn line(&self) -> String {
        let separator = if self.description.is_empty() { "" } else { ": " };
        format!("    - {}{separator}{}\n", self.name, self.description)
    }
}

/// `None` unless every line is understood, so that no skill can get lost.
pub fn parse(block: &str) -> Option<Vec<Category>> {
    let mut categories: Vec<Category> = Vec::new();
    for line in block.lines() {
        if let Some(row) = line.strip_prefix("    - ") {
            // A bare colon is part of the name of a plugin's skill.
            let (name, description) = row.split_once(": ").unwrap_or((row, ""));
            let row = Row { name: name.into(), description: description.into() };
            categories.last_mut()?.rows.push(row);
        } else if let Some(category) = category(line) {
            categories.push(category);
        } else if let Some(row) = categories.last_mut()?.rows.last_mut() {
            // Hermes keeps the line breaks of a description.
            row.description.extend([" ", line.trim()]);
            if row.description.chars().count() > DESCRIPTION_CHARS + PROJECT_MARK.len() {
                return None;
            }
        } else if line.starts_with("  ") {
            return None;
        }
    }
    categories.retain(|category| !category.rows.is_empty());
    (!categories.is_empty()).then_some(categories)
}

fn category(line: &str) -> Option<Category> {
    let line = line.strip_prefix("  ").filter(|line| !line.starts_with([' ', '<', '-']))?;
    let (name, rows) = match line.split_once(" [names only]: ") {
        Some((name, names)) => (name, names.split(", ").map(|it| Row::new(it, "")).collect()),
        None => (line.split_once(": ").map(|it| it.0).or(line.strip_suffix(':'))?, Vec::new()),
    };
    Some(Category { name: name.into(), rows })
}
