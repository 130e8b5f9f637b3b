//! The crates' public items, and the check that those of every release are still there.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind};

use crate::workspace::{Workspace, run};

const CRATES: [&str; 8] = [
    "text",
    "conversation",
    "retrieval",
    "hermes_files",
    "agent_files",
    "runtime",
    "history",
    "features",
];

/// The lines that each release added to what `cargo xtask api` prints.
const RELEASED: [(&str, &str); 2] = [
    ("0.1.0", include_str!("../released/api-0.1.0.txt")),
    ("0.2.0", include_str!("../released/api-0.2.0.txt")),
];

pub fn check(workspace: &Workspace) -> Result<()> {
    let present = with_old_names(list(workspace)?);
    for (version, released) in RELEASED {
        // No program can tell a private tuple field from private named ones.
        let is_kept = |item: &str| {
            [item, item.trim_end_matches("(_)")].iter().any(|it| present.contains(*it))
        };
        let broken: Vec<_> = released.lines().filter(|item| !is_kept(item)).collect();
        ensure!(
            broken.is_empty(),
            "these items of {version} are gone or changed; restore them and add new ones beside:\n{}",
            broken.join("\n")
        );
    }
    Ok(())
}

/// A type that has been renamed keeps its promises through an alias with the old name.
fn with_old_names(mut lines: BTreeSet<String>) -> BTreeSet<String> {
    let aliases = lines.iter().filter_map(|line| line.strip_prefix("pub type ")?.split_once(" = "));
    let old_names: HashMap<_, _> =
        aliases.filter_map(|(path, new)| Some((new, path.rsplit("::").next()?))).collect();
    let renamed = |line: &String| -> String {
        let pieces = line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let words =
            pieces.map(|it| it.split_at(it.trim_end_matches(|c: char| !c.is_alphanumeric()).len()));
        words
            .flat_map(|(word, rest)| [old_names.get(word).copied().unwrap_or(word), rest])
            .collect()
    };
    let renamed: Vec<_> = lines.iter().map(renamed).collect();
    lines.extend(renamed);
    lines
}

/// A line for each promise, so that a compatible change only adds lines.
pub fn list(workspace: &Workspace) -> Result<BTreeSet<String>> {
    let mut doc = workspace.cargo_on_product("doc");
    run(doc
        .args(["--lib", "--no-deps"])
        .env("RUSTDOC", workspace.root.join("xtask/rustdoc-json.sh")))?;
    let mut lines = BTreeSet::new();
    for name in CRATES {
        let file = workspace.target.join(format!("doc/clew_{name}.json"));
        lines.extend(read(&file).with_context(|| {
            format!("cannot read {}; public-api must match this rustdoc's format", file.display())
        })?);
    }
    Ok(lines)
}

fn read(file: &Path) -> Result<Vec<String>> {
    let api = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
    let signatures = api.items().map(|item| item.to_string());
    // These follow from private fields, and no program depends on them by name.
    let incidental = ["!", "Freeze", "UnwindSafe", "Unpin", "StructuralPartialEq"];
    let is_promised = |line: &String| {
        !(line.starts_with("impl") && incidental.iter().any(|it| line.contains(it)))
    };
    let documented: Crate = serde_json::from_slice(&fs::read(file)?)?;
    let closed = documented.index.values().filter_map(|item| closed_set(&documented, item));
    Ok(signatures.filter(is_promised).map(|line| without_modules(&line)).chain(closed).collect())
}

/// The fields, variants or required methods of an item that cannot gain one without a break.
fn closed_set(documented: &Crate, item: &Item) -> Option<String> {
    let is_required = |id: &&Id| match &documented.index[*id].inner {
        ItemEnum::Function(function) => !function.has_body,
        _ => true,
    };
    let (kind, members): (_, Vec<_>) = match &item.inner {
        _ if item.crate_id != 0 || item.attrs.contains(&Attribute::NonExhaustive) => return None,
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => {
                ("struct", fields.iter().collect())
            }
            _ => return None,
        },
        ItemEnum::Enum(it) => ("enum", it.variants.iter().collect()),
        ItemEnum::Trait(it) => ("trait", it.items.iter().filter(is_required).collect()),
        _ => return None,
    };
    let names: BTreeSet<_> =
        members.iter().filter_map(|id| documented.index[*id].name.as_deref()).collect();
    Some(format!(
        "closed {kind} {} {{ {} }}",
        item.name.as_ref()?,
        Vec::from_iter(names).join(", ")
    ))
}

/// Keeps the item's own path. The types that it names may move behind a re-export.
fn without_modules(line: &str) -> String {
    let mut is_own = !line.starts_with("impl");
    let pieces = line.split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let shortened = pieces.map(|piece| match piece.rsplit_once("::") {
        Some((_, name)) if !std::mem::take(&mut is_own) => name,
        _ => piece,
    });
    shortened.collect()
}
