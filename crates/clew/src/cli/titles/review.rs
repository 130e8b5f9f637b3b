//! `clew titles review`.

use anyhow::{Result, ensure};
use clap::Args;
use clew_conversation::Conversation;
use clew_features::titles::{Replay, Review, Strategy, TitleSettings};
use clew_runtime::faults::describe;
use clew_text::cut::one_line;
use serde_json::{Value, json};

use super::shown;
use crate::cli::{Invocation, Output, Surface, Usage, style};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Chats by id or title; by default a sample of the recent ones
    sessions: Vec<String>,
    /// How many chats to sample
    #[arg(long, short = 'n', visible_alias = "n", value_name = "N", default_value_t = 5)]
    limit: usize,
    /// Another seed gives another sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The lengths to replay, in user turns, besides each chat's full length
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "1,2,4")]
    turns: Vec<usize>,
    /// conservative or aggressive; give both to compare them
    #[arg(long, value_delimiter = ',', value_parser = strategy)]
    strategy: Vec<Strategy>,
    /// The model to try; give several to compare them
    #[arg(long, value_delimiter = ',')]
    model: Vec<String>,
    /// Its provider
    #[arg(long)]
    provider: Option<String>,
    /// A model that grades each title from 1 to 5
    #[arg(long, value_name = "MODEL", visible_alias = "judge-model")]
    judge: Option<String>,
    /// The judge's provider
    #[arg(long, value_name = "PROVIDER", requires = "judge")]
    judge_provider: Option<String>,
}

fn strategy(name: &str) -> Result<Strategy, serde_json::Error> {
    serde_json::from_value(name.to_lowercase().into())
}

impl Arguments {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let why = "A review takes many model calls, so it runs only in a terminal.";
        ensure!(invocation.surface == Surface::Terminal, Usage(why.into()));
        let review = self.review(&invocation.profile().settings());
        let chats = self.chats(invocation)?;
        let progress = invocation.progress("Replaying");
        progress.set_length(chats.len() as u64);
        let (mut replays, mut lines, mut stopped) = (Vec::new(), Vec::new(), None);
        for chat in progress.wrap_iter(chats.iter()) {
            match invocation.engine.features.titles.replay(chat, &review) {
                Ok(of_chat) => {
                    let title = shown(&chat.session.masked_title());
                    lines.push(format!("{}  {}", style::bold(title), style::dim(&chat.session.id)));
                    lines.extend(of_chat.iter().map(|replay| line(replay, &review)));
                    replays.extend(of_chat);
                }
                Err(error) => {
                    stopped = Some(describe(&error));
                    break;
                }
            }
        }
        let totals = (0..review.variants.len()).map(|variant| totals(&review, variant, &replays));
        let (variants, summaries): (Vec<_>, Vec<_>) = totals.unzip();
        lines.extend(summaries.into_iter().chain(stopped.iter().map(style::bad)));
        let json = json!({"variants": variants, "replays": replays, "stopped": stopped});
        Ok(Output::new(json, lines.join("\n")).failing_if(stopped.is_some()))
    }

    fn chats(&self, invocation: &Invocation) -> Result<Vec<Conversation>> {
        if self.sessions.is_empty() {
            return invocation.engine.features.titles.sample_chats(self.limit, self.seed);
        }
        let ids = self.sessions.iter().map(|name| Ok(invocation.session(Some(name))?.id));
        Ok(invocation.profile().state().conversations(ids.collect::<Result<Vec<_>>>()?)?)
    }

    fn review(&self, settings: &TitleSettings) -> Review {
        let routed = |provider: &Option<String>, model: &String| TitleSettings {
            provider: provider.clone().unwrap_or_else(|| settings.provider.clone()),
            title_model: model.clone(),
            ..settings.clone()
        };
        let variants = given_or(&self.model, &settings.title_model).iter().flat_map(|model| {
            let strategies = given_or(&self.strategy, &settings.strategy).iter();
            strategies.map(|&strategy| TitleSettings { strategy, ..routed(&self.provider, model) })
        });
        Review {
            variants: variants.collect(),
            lengths: self.turns.clone(),
            judge: self.judge.as_ref().map(|model| routed(&self.judge_provider, model)),
        }
    }
}

fn given_or<'a, T>(given: &'a [T], setting: &'a T) -> &'a [T] {
    if given.is_empty() { std::slice::from_ref(setting) } else { given }
}

fn name(variant: &TitleSettings) -> String {
    format!("{} {}", variant.title_model, variant.strategy.as_str()).trim().to_owned()
}

fn line(replay: &Replay, review: &Review) -> String {
    let variant = (review.variants.len() > 1).then(|| name(&review.variants[replay.variant]));
    let grade = replay.grade.as_ref().map(|it| format!("{}/5 {}", it.score, one_line(&it.reason)));
    let notes: Vec<_> = [variant, grade, replay.error.clone()].into_iter().flatten().collect();
    format!("  turn {:<3} {}  {}", replay.turns, shown(&replay.title), style::dim(notes.join("; ")))
}

/// One variant's figures, as JSON and as a line.
fn totals(review: &Review, variant: usize, replays: &[Replay]) -> (Value, String) {
    let settings = &review.variants[variant];
    let replays = replays.iter().filter(|replay| replay.variant == variant);
    let evaluations = replays.clone().count();
    let renames = replays.clone().filter(|replay| replay.renamed).count();
    let refused = replays.clone().filter(|replay| replay.error.is_some()).count();
    let scores: Vec<_> =
        replays.filter_map(|it| Some(f64::from(it.grade.as_ref()?.score))).collect();
    let mean = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
    let json = json!({
        "model": settings.title_model, "strategy": settings.strategy, "evaluations": evaluations,
        "renames": renames, "refused": refused, "mean_score": mean,
    });
    let line = format!(
        "{}: {}, {}, {refused} refused{}",
        name(settings),
        style::count(evaluations, "evaluation"),
        style::count(renames, "rename"),
        mean.map(|mean| format!(", mean score {mean:.1}")).unwrap_or_default(),
    );
    (json, line)
}
