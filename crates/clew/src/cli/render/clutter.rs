//! The findings of `skills audit`.

use clew_features::skills::{Clutter, FlaggedSkill};

use super::join_lines;
use super::style::{bold, count, dim, highlight};

pub fn report(clutter: &Clutter, limit: usize) -> String {
    let kinds = [
        ("Near-duplicates", &clutter.duplicates, true),
        ("Often suggested, never taken", &clutter.never_taken, false),
        ("Too vague to route", &clutter.vague, true),
        ("Files that do not parse", &clutter.broken, true),
        ("Never loaded", &clutter.never_loaded, false),
    ];
    let found = kinds.into_iter().filter(|(_, skills, _)| !skills.is_empty());
    let sections: Vec<_> = found
        .map(|(title, skills, with_paths)| section(title, skills, with_paths, limit))
        .collect();
    let checked = format!(
        "Checked {} against Hermes' counts and {}.",
        count(clutter.skills, "skill"),
        count(clutter.turns, "routed turn")
    );
    let total = match sections.is_empty() {
        true => format!("{checked} Nothing to tidy."),
        false => format!(
            "{checked}\nThose above add about {} to each request. Nothing was changed.",
            count(clutter.tokens, "token")
        ),
    };
    join_lines(sections.into_iter().chain(clutter.warnings.iter().map(highlight)).chain([total]))
}

/// Advice that is the same for all stands once, at the end.
fn section(title: &str, skills: &[FlaggedSkill], with_paths: bool, limit: usize) -> String {
    let tokens = count(skills.iter().map(|it| it.tokens).sum::<u32>(), "token");
    let mut lines = vec![format!("{}: {}, {tokens} a request", bold(title), skills.len())];
    let shares_fix = skills.iter().all(|it| it.fix == skills[0].fix);
    for FlaggedSkill { name, path, tokens, problem, fix, .. } in skills.iter().take(limit) {
        let problem = if problem.eq_ignore_ascii_case(title) {
            String::new()
        } else {
            format!(": {problem}")
        };
        lines.push(format!("  {name} {}{problem}", dim(format!("({})", count(tokens, "token")))));
        let path = path.as_ref().filter(|_| with_paths);
        lines.extend(path.map(|path| dim(format!("    {}", path.display()))));
        lines.extend((!shares_fix).then(|| format!("    → {fix}")));
    }
    if skills.len() > limit {
        let all = skills.len();
        lines.push(dim(format!("  and {} more; --limit {all} shows them", all - limit)));
    }
    lines.extend(shares_fix.then(|| format!("  → {}", skills[0].fix)));
    lines.join("\n") + "\n"
}
