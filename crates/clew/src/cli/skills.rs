//! `clew skills`.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use clew_features::skills::{
    Considered, Evidence, LOCAL, Route, SkillList, Skills, Stats, Suggestion, Verdict,
};
use clew_runtime::Feature;
use clew_text::cut;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Invocation, Output, Surface, style};

/// How long a command waits for the vectors of new skills. `clew index` has no such limit.
pub const EMBEDDING_PATIENCE: Duration = Duration::from_secs(45);
const EMBEDDING_PATIENCE_IN_CHAT: Duration = Duration::from_secs(5);
const DESCRIPTION_COLUMNS: usize = 70;
const ROWS_SHOWN: usize = 10;

#[derive(Subcommand)]
pub enum Command {
    /// Try skill routing, and see how it has been doing
    #[command(
        after_help = "Examples:\n  clew skills route --explain merge these PDFs\n  clew skills stats"
    )]
    #[command(subcommand)]
    Skills(Action),
}

#[derive(Subcommand)]
pub enum Action {
    /// Show which skills a request would get
    #[command(after_help = "Examples:\n  \
        clew skills route \"merge these PDFs\"\n  \
        clew skills route --explain \"why is this PDF so large?\"\n  \
        echo '{\"query\": \"merge these PDFs\"}' | clew skills route --batch")]
    Route {
        /// The request, as you would type it
        #[arg(required_unless_present = "batch", conflicts_with = "batch")]
        text: Vec<String>,
        /// Show why each skill was or was not chosen
        #[arg(long)]
        explain: bool,
        /// Answer each {"query": …} line of standard input with one line of JSON
        #[arg(long)]
        batch: bool,
        #[command(flatten)]
        platform: Platform,
    },
    /// List the skills on offer, and those that are withheld or unreadable
    List(Platform),
    /// Analyse the audit of past decisions, and show what was learned
    Stats {
        /// How many of the latest decisions to include
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
    /// Forget what was learned from the skills that the agent loaded or ignored
    Reset {
        /// Delete the audit of past decisions too
        #[arg(long)]
        audit: bool,
    },
}

#[derive(Args)]
pub struct Platform {
    /// As on this platform, such as telegram [default: the one you are on]
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let (Self::Skills(action), skills) = (self, &invocation.engine.features.skills);
        match action {
            Action::Route { text, explain, batch, platform } => {
                let platform = platform.name(invocation);
                prepare(invocation, &platform)?;
                let decide = |text: &str| {
                    let decide = if explain { Skills::explain } else { Skills::route };
                    decide(skills, text, &platform, &invocation.chat.scope)
                };
                if batch {
                    return invocation.batch(|text| Ok(route_json(&decide(text)?, explain)));
                }
                let route = decide(&text.join(" "))?;
                Ok(Output::new(route_json(&route, explain), route_text(&route, explain)))
            }
            Action::List(platform) => {
                let list = skills.list(&platform.name(invocation)).with_record(&skills.stats(0)?);
                Ok(Output::new(&list, list_text(&list)))
            }
            Action::Stats { limit } => {
                let stats = skills.stats(limit)?;
                Ok(Output::new(&stats, stats_text(&stats)))
            }
            Action::Reset { audit } => {
                let forgotten = skills.reset(audit)?;
                let also = audit
                    .then(|| format!(", and {}", style::count(forgotten.decisions, "decision")));
                Ok(Output::new(
                    forgotten,
                    format!("Forgot what was learned{}.", also.unwrap_or_default()),
                ))
            }
        }
    }

    /// The list and the audit show paths and other people's activity.
    pub fn is_for_everyone(&self) -> bool {
        matches!(
            self,
            Self::Skills(Action::Route {
                explain: false,
                platform: Platform { platform: None },
                ..
            })
        )
    }
}

impl Platform {
    fn name(self, invocation: &Invocation) -> String {
        let own = Some(&invocation.chat.origin.platform).filter(|own| !own.is_empty());
        self.platform.as_ref().or(own).map_or(LOCAL.to_owned(), |name| name.to_lowercase())
    }
}

/// For `setup` and `index`.
pub fn index(invocation: &Invocation, patience: Duration) -> Result<()> {
    let (skills, _progress) =
        (&invocation.engine.features.skills, invocation.progress("Reading skills"));
    if skills.enabled() {
        skills.prepare(LOCAL, patience)?;
    }
    Ok(())
}

pub fn prepare(invocation: &Invocation, platform: &str) -> Result<()> {
    let _progress = invocation.progress("Reading skills");
    let patience = match invocation.surface {
        Surface::Terminal => EMBEDDING_PATIENCE,
        Surface::Hermes => EMBEDDING_PATIENCE_IN_CHAT,
    };
    if !invocation.engine.features.skills.prepare(platform, patience)? {
        tracing::warn!(
            "some skills are matched by words alone until `clew index` has embedded them"
        );
    }
    Ok(())
}

fn route_json(route: &Route, explain: bool) -> Value {
    let mut json = json!(route);
    if explain {
        json["explanation"] = json!(route.explanation);
    }
    json
}

fn route_text(route: &Route, explain: bool) -> String {
    let mut lines: Vec<_> = route.skills.iter().map(suggestion_text).collect();
    lines.extend(route.silence.map(|silence| format!("No skill: {}.", silence.describe())));
    if !route.overflow.is_empty() {
        lines.push(style::marked(format!("No room for: {}", route.overflow.join(", "))));
    }
    if !explain {
        return lines.join("\n");
    }
    let explanation = &route.explanation;
    lines.push(format!(
        "\nA skill is wanted with probability {:.2}; the threshold is {:.2}. Read by: {}.",
        explanation.wanted,
        explanation.threshold,
        word(explanation.reading)
    ));
    if !explanation.topics.is_empty() {
        lines.push(format!("Matrix topics: {}", explanation.topics.join(", ")));
    }
    // The long tail of poor matches is in the JSON.
    let is_poor = |it: &Considered| matches!(it.verdict, Verdict::NotWanted | Verdict::Outranked);
    let considered = explanation.considered.iter().enumerate();
    let shown: Vec<_> = considered
        .filter(|(place, it)| *place < ROWS_SHOWN || !is_poor(it))
        .map(|(_, it)| it)
        .collect();
    lines.extend(shown.iter().map(|it| considered_text(it)));
    let rest = explanation.catalog_size
        - shown.iter().filter(|it| it.verdict != Verdict::Withheld).count();
    lines.extend(
        (rest > 0)
            .then(|| style::dim(format!("{} matched less.", style::count(rest, "other skill")))),
    );
    lines.join("\n")
}

fn suggestion_text(Suggestion { name, level, confidence, evidence }: &Suggestion) -> String {
    format!(
        "{}: {} {confidence:.2} {}",
        style::bold(name),
        word(level),
        style::dim(format!("({})", kinds(evidence)))
    )
}

fn considered_text(
    Considered { name, verdict, reason, score, evidence, words, .. }: &Considered,
) -> String {
    let mark = if *verdict == Verdict::Chosen { style::good("✓") } else { style::dim("–") };
    let parts = [
        format!("score {score:.1}"),
        kinds(evidence),
        words.iter().map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" "),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    format!("{mark} {name}: {reason} {}", style::dim(format!("({})", parts.join("; "))))
}

fn list_text(list: &SkillList) -> String {
    let offered = list.skills.iter().map(|skill| {
        format!(
            "{}: {}",
            style::bold(&skill.name),
            cut::fit(&skill.description, DESCRIPTION_COLUMNS)
        )
    });
    let withheld = list.withheld.iter().map(|skill| {
        style::dim(format!(
            "{} is withheld: {}",
            skill.name,
            skill.reason.as_deref().unwrap_or_default()
        ))
    });
    let unreadable = list
        .unreadable
        .iter()
        .map(|file| style::marked(format!("{} cannot be read: {}", file.path, file.cause)));
    let total = match list.skills.len() {
        0 => "No skills are on offer. `hermes skills browse` finds some.".to_owned(),
        count => format!("{} on offer.", style::count(count, "skill")),
    };
    offered.chain(withheld).chain(unreadable).chain([total]).collect::<Vec<_>>().join("\n")
}

fn stats_text(Stats { skills, latest, performance, learned, diagnostics, .. }: &Stats) -> String {
    let mut lines = vec![match performance.decisions {
        0 => "No turns have been routed yet. Chat with Hermes, or try `clew skills route TEXT`."
            .to_owned(),
        turns => format!(
            "{} in {}: {} named a skill, and the agent loaded one on {} of those.\n\
             It loaded a skill unprompted on {}. Hints cost about {} tokens.",
            style::count(turns, "turn"),
            style::count(performance.sessions, "chat"),
            performance.routed,
            performance.followed,
            style::count(performance.missed, "turn"),
            performance.estimated_tokens,
        ),
    }];
    lines.extend(
        performance
            .milliseconds
            .map(|it| format!("A decision takes {:.0} ms (p95 {:.0} ms).", it.median, it.p95)),
    );
    let silences: Vec<_> =
        diagnostics.silences.iter().map(|(why, turns)| format!("{} {turns}", word(why))).collect();
    lines.extend((!silences.is_empty()).then(|| format!("Silent: {}.", silences.join(", "))));
    let mut section = |title: &str, rows: Vec<String>| {
        lines.extend((!rows.is_empty()).then(|| format!("\n{}", style::bold(title))));
        lines.extend(rows.into_iter().take(ROWS_SHOWN).map(|row| format!("  {row}")));
    };
    section(
        "Latest",
        latest.iter().flat_map(|it| &it.decision.skills).map(suggestion_text).collect(),
    );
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
    evidence.iter().map(word).collect::<Vec<_>>().join(", ")
}

/// An enum's name in the JSON, with spaces.
fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().replace('_', " ")
}
