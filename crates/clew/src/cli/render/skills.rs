//! Routes, the list of skills, and routing statistics.

use clew_features::skills::{
    Considered, Evidence, Explanation, Reading, Route, SkillList, Spread, Stats, Suggestion,
    Verdict,
};
use clew_text::cut;
use serde::Serialize;
use serde_json::json;

use super::join_lines;
use super::style::{bold, count, dim, good, highlight};

const DESCRIPTION_COLUMNS: usize = 70;
const ROWS_SHOWN: usize = 10;
const FAINT: f64 = 0.05;

pub fn route(route: &Route, explanation: Option<&Explanation>) -> String {
    let mut lines: Vec<_> = route.skills.iter().map(suggestion).collect();
    lines.extend(route.silence.map(|silence| format!("No skill: {}.", silence.describe())));
    if !route.overflow.is_empty() {
        lines.push(highlight(format!("No room for: {}", route.overflow.join(", "))));
    }
    let Some(explanation) = explanation else { return lines.join("\n") };
    let reading = match explanation.reading {
        Reading::Meaning => "by its words and its meaning",
        Reading::Words => "by its words alone",
        Reading::Glossed => "by its names, and by its common words put into English",
    };
    lines.push(format!(
        "\nThe message was compared {reading}. A skill is named from a confidence of {:.2} \
         (skills.threshold).",
        explanation.threshold
    ));
    if !explanation.topics.is_empty() {
        lines.push(format!("Matrix topics: {}", explanation.topics.join(", ")));
    }
    // The long tail of poor matches is in the JSON.
    let is_poor = |it: &Considered| matches!(it.verdict, Verdict::NotWanted | Verdict::Outranked);
    let considered = explanation.considered.iter().enumerate();
    let is_near = |place: usize, it: &Considered| {
        place == 0 || place < ROWS_SHOWN && (it.confidence >= FAINT || !it.words.is_empty())
    };
    let shown = considered.filter(|(place, it)| is_near(*place, it) || !is_poor(it)).map(|it| it.1);
    lines.extend(shown.clone().map(candidate));
    let rest =
        explanation.catalog_size - shown.filter(|it| it.verdict != Verdict::Withheld).count();
    lines.extend((rest > 0).then(|| dim(format!("{} matched less.", count(rest, "other skill")))));
    lines.join("\n")
}

fn suggestion(Suggestion { name, level, confidence, evidence }: &Suggestion) -> String {
    let evidence = dim(format!("({})", kinds(evidence)));
    format!("{}: {} {confidence:.2} {evidence}", bold(name), variant_name(level))
}

fn candidate(considered: &Considered) -> String {
    let Considered { name, verdict, reason, confidence, words, .. } = considered;
    let mark = if *verdict == Verdict::Chosen { good("✓") } else { dim("–") };
    let words: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
    let shared = (!words.is_empty()).then(|| format!("; shares {}", words.join(", ")));
    let details = format!("(confidence {confidence:.2}{})", shared.unwrap_or_default());
    format!("{mark} {name}: {reason} {}", dim(details))
}

pub fn list(list: &SkillList) -> String {
    let offered = list.skills.iter().map(|skill| {
        format!("{}: {}", bold(&skill.name), cut::fit(&skill.description, DESCRIPTION_COLUMNS))
    });
    let withheld = list.withheld.iter().map(|skill| {
        dim(format!("{} is withheld: {}", skill.name, skill.reason.as_deref().unwrap_or_default()))
    });
    let unreadable = list.unreadable.iter();
    let unreadable =
        unreadable.map(|it| highlight(format!("{} cannot be read: {}", it.path, it.cause)));
    let total = match list.skills.len() {
        0 => "No skills are on offer. `hermes skills browse` finds some.".to_owned(),
        number => format!("{} on offer.", count(number, "skill")),
    };
    join_lines(offered.chain(withheld).chain(unreadable).chain([total]))
}

pub fn stats(Stats { skills, latest, performance, learned, diagnostics, .. }: &Stats) -> String {
    let mut lines = vec![match performance.decisions {
        0 => "No turns have been routed yet. Chat with Hermes, or try `clew skills route TEXT`."
            .to_owned(),
        turns => format!(
            "{} in {}: {} named a skill, and the agent loaded one on {} of those.\n\
             It loaded a skill unprompted on {}. Hints cost about {} tokens.",
            count(turns, "turn"),
            count(performance.sessions, "chat"),
            performance.routed,
            performance.followed,
            count(performance.missed, "turn"),
            performance.estimated_tokens,
        ),
    }];
    if let Some(Spread { median, p95, .. }) = performance.milliseconds {
        lines.push(format!("A decision takes {median:.0} ms (p95 {p95:.0} ms)."));
    }
    let silence = |(why, turns)| format!("{} {turns}", variant_name(why));
    let silences: Vec<_> = diagnostics.silences.iter().map(silence).collect();
    lines.extend((!silences.is_empty()).then(|| format!("Silent: {}.", silences.join(", "))));
    let mut section = |title: &str, rows: Vec<String>| {
        lines.extend((!rows.is_empty()).then(|| format!("\n{}", bold(title))));
        lines.extend(rows.into_iter().take(ROWS_SHOWN).map(|row| format!("  {row}")));
    };
    section("Latest", latest.iter().flat_map(|it| &it.decision.skills).map(suggestion).collect());
    let used = skills
        .iter()
        .map(|it| format!("{}: suggested {}, loaded {}", it.name, it.suggested, it.loaded));
    section("Skills", used.collect());
    let lessons = learned.iter().map(|it| {
        format!("\"{}\" and {}: loaded {}, ignored {}", it.word, it.skill, it.loads, it.ignores)
    });
    section("Learned", lessons.collect());
    lines.join("\n")
}

fn kinds(evidence: &[Evidence]) -> String {
    evidence.iter().map(variant_name).collect::<Vec<_>>().join(", ")
}

/// An enum's name in the JSON, with spaces.
fn variant_name(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().replace('_', " ")
}
