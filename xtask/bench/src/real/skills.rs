//! Whether the right skill is named, and none where none is wanted.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Deserialize;

use super::figure::Figure;
use super::replay::{Advice, Replays};
use super::report::{Miss, Report, Split};
use super::{Options, SHORT_REQUESTS};
use crate::engine::Clew;
use crate::skills::{BANDS, Band};

const ENGLISH: &str = "en";
/// Before a skill's name, it hides the examples that ship for that name and changes none of its words.
pub const DISGUISE: &str = "_";

/// With neither kind of skill, silence is wanted.
#[derive(Default, Deserialize)]
struct Wanted {
    /// One of these should be named.
    relevant: Vec<String>,
    /// These may be.
    acceptable: Vec<String>,
}

#[derive(Deserialize)]
struct Label {
    session: String,
    turn: usize,
    #[serde(flatten)]
    wanted: Wanted,
}

#[derive(Deserialize)]
struct ShortRequest {
    query: String,
    lang: String,
    #[serde(flatten)]
    wanted: Wanted,
}

#[derive(Deserialize)]
struct Route {
    skills: Vec<Suggestion>,
}

#[derive(Deserialize)]
struct Suggestion {
    name: String,
    confidence: f64,
}

/// One turn or request, judged.
struct Outcome<'a> {
    /// The chat, or the request that stands alone.
    source: &'a str,
    language: Option<&'a str>,
    /// Where a skill is relevant: whether one was named, here or earlier in the chat.
    hit: Option<bool>,
    /// Where silence is wanted: whether it was kept.
    silent: Option<bool>,
    /// For each skill named here: whether it is relevant or acceptable here.
    apt: Vec<bool>,
    confidences: Vec<f64>,
}

pub fn in_chats(options: &Options, replays: &Replays) -> Result<Report> {
    score_chats(&options.rows(replays.set, "skills.jsonl")?, replays)
}

pub fn on_short_requests(options: &Options, clew: &Clew) -> Result<Report> {
    let requests: Vec<ShortRequest> = options.rows(SHORT_REQUESTS, "queries.jsonl")?;
    let queries: Vec<_> = requests.iter().map(|request| &*request.query).collect();
    Ok(score_requests(&requests, &clew.batch(&["skills", "route"], &queries)?))
}

fn score_chats(labels: &[Label], replays: &Replays) -> Result<Report> {
    labels.iter().try_for_each(|label| replays.turn(&label.session, label.turn).map(drop))?;
    let (silence, mut outcomes, mut misses) = (Wanted::default(), Vec::new(), Vec::new());
    for turn in &replays.turns {
        let label = labels.iter().find(|it| it.session == turn.chat && it.turn == turn.number);
        let wanted = label.map_or(&silence, |label| &label.wanted);
        let before = replays.in_chat(turn.chat).take_while(|it| it.number < turn.number);
        let earlier: Vec<_> = before.flat_map(|it| &it.skills).map(|skill| &*skill.name).collect();
        let named: Vec<_> = turn.skills.iter().map(|it| (&*it.name, it.confidence)).collect();
        let outcome = wanted.judge(turn.chat, turn.language, &named, &earlier);
        misses.extend(outcome.fault().map(|fault| {
            let miss = Miss::at(turn.chat, turn.number, fault).with("user", turn.request);
            wanted.explain(miss).with_each("given", turn.skills.iter().map(Advice::described))
        }));
        outcomes.push(outcome);
    }
    let mut figures = Vec::from(figures("", &outcomes, |_| true));
    figures.extend(calibration(&outcomes));
    for language in outcomes.iter().filter_map(|it| it.language).collect::<BTreeSet<_>>() {
        let suffix = format!(", {language}");
        figures.extend(self::figures(&suffix, &outcomes, |other| other == Some(language)));
    }
    let title = format!("Skills by replay, {}", replays.set);
    Ok(Report { title, split: Split::Parts, figures, misses })
}

fn score_requests(requests: &[ShortRequest], routes: &[Route]) -> Report {
    let (mut outcomes, mut misses) = (Vec::new(), Vec::new());
    for (ShortRequest { query, lang, wanted }, Route { skills }) in requests.iter().zip(routes) {
        let named: Vec<_> = skills.iter().map(|it| (&*it.name, it.confidence)).collect();
        let outcome = wanted.judge(query, Some(lang), &named, &[]);
        misses.extend(outcome.fault().map(|fault| {
            let given = skills.iter().map(|it| format!("{} ({:.2})", it.name, it.confidence));
            wanted.explain(Miss::of_request(query, fault)).with_each("given", given)
        }));
        outcomes.push(outcome);
    }
    let figures = [
        figures("", &outcomes, |_| true),
        figures(", English", &outcomes, |language| language == Some(ENGLISH)),
        figures(", other languages", &outcomes, |language| language != Some(ENGLISH)),
    ];
    let title = format!("Skills by `skills route`, {SHORT_REQUESTS}; silence is on near misses");
    let figures = figures.into_iter().flatten().chain(calibration(&outcomes)).collect();
    Report { title, split: Split::Parts, figures, misses }
}

/// How many hints are apt in each band of confidence that has any.
fn calibration(outcomes: &[Outcome]) -> Vec<Figure> {
    let hints = || {
        outcomes.iter().flat_map(|it| {
            it.apt.iter().zip(&it.confidences).map(|(&is_apt, at)| (it.source, is_apt, at))
        })
    };
    let figure = |band: &Band| {
        let within = hints().filter(|(.., confidence)| band.confidences.contains(confidence));
        Figure::share(&format!("Apt at {}", band.name), within.map(|it| (it.0, it.1)))
    };
    BANDS.iter().map(figure).filter(|figure| !figure.chats().is_empty()).collect()
}

fn figures(
    suffix: &str,
    outcomes: &[Outcome],
    is_chosen: impl Fn(Option<&str>) -> bool,
) -> [Figure; 3] {
    let chosen = || outcomes.iter().filter(|outcome| is_chosen(outcome.language));
    let hit = chosen().filter_map(|it| Some((it.source, it.hit?)));
    let silent = chosen().filter_map(|it| Some((it.source, it.silent?)));
    let apt = chosen().flat_map(|it| it.apt.iter().map(|&is_apt| (it.source, is_apt)));
    [
        Figure::share(&format!("Hit{suffix}"), hit),
        Figure::share(&format!("Silent{suffix}"), silent),
        Figure::share(&format!("Apt{suffix}"), apt),
    ]
}

impl Wanted {
    fn judge<'a>(
        &self,
        source: &'a str,
        language: Option<&'a str>,
        named: &[(&str, f64)],
        earlier: &[&str],
    ) -> Outcome<'a> {
        let is_same = |name: &str, skill: &String| name.trim_start_matches(DISGUISE) == skill;
        let known = || named.iter().map(|it| it.0).chain(earlier.iter().copied());
        let is_known = |skill: &String| known().any(|name| is_same(name, skill));
        Outcome {
            source,
            language,
            hit: (!self.relevant.is_empty()).then(|| self.relevant.iter().any(is_known)),
            silent: self.allowed().next().is_none().then_some(named.is_empty()),
            apt: named.iter().map(|it| self.allowed().any(|skill| is_same(it.0, skill))).collect(),
            confidences: named.iter().map(|it| it.1).collect(),
        }
    }

    fn allowed(&self) -> impl Iterator<Item = &String> {
        self.relevant.iter().chain(&self.acceptable)
    }

    fn explain(&self, miss: Miss) -> Miss {
        miss.with("wanted", &self.relevant.join(", ")).with("allowed", &self.acceptable.join(", "))
    }
}

impl Outcome<'_> {
    fn fault(&self) -> Option<&'static str> {
        match (self.hit, self.silent) {
            (Some(false), _) => Some("no relevant skill was named"),
            (_, Some(false)) => Some("no skill was wanted"),
            _ => self.apt.contains(&false).then_some("a skill is not apt"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted(relevant: &[&str], acceptable: &[&str]) -> Wanted {
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        Wanted { relevant: owned(relevant), acceptable: owned(acceptable) }
    }

    fn label(session: &str, turn: usize, relevant: &[&str], acceptable: &[&str]) -> Label {
        Label { session: session.into(), turn, wanted: wanted(relevant, acceptable) }
    }

    #[test]
    fn a_hit_is_a_skill_named_by_then_in_the_same_chat() {
        let replays = Replays::giving(&[("a", &[&["pdf"], &[], &[]]), ("b", &[&[], &["pdf"]])]);
        let labels = [label("a", 2, &["pdf"], &[]), label("b", 1, &["pdf"], &[])];
        let report = score_chats(&labels, &replays).unwrap();
        assert_eq!(report.totals(), ["Hit: .500 (1/2)", "Silent: .333 (1/3)", "Apt: .000 (0/2)"]);
    }

    #[test]
    fn an_acceptable_skill_is_apt_but_no_hit_and_need_not_be_named() {
        let replays = Replays::giving(&[("a", &[&["ocr"], &[], &["maps", "gifs"]])]);
        let labels = [
            label("a", 1, &["pdf"], &["ocr"]),
            label("a", 2, &[], &["maps"]),
            label("a", 3, &[], &["maps"]),
        ];
        let report = score_chats(&labels, &replays).unwrap();
        assert_eq!(report.totals(), ["Hit: .000 (0/1)", "Silent: - (0)", "Apt: .667 (2/3)"]);
        let faults = [(1, "no relevant skill was named"), (3, "a skill is not apt")];
        assert_eq!(report.faults(), faults);
    }

    #[test]
    fn a_label_without_its_turn_is_an_error() {
        let replays = Replays::giving(&[("a", &[&[]])]);
        assert!(score_chats(&[label("a", 2, &["pdf"], &[])], &replays).is_err());
    }

    #[test]
    fn short_requests_are_scored_by_language() {
        let request = |lang: &str, relevant| ShortRequest {
            query: lang.into(),
            lang: lang.into(),
            wanted: wanted(relevant, &[]),
        };
        let pdf = || Route { skills: vec![Suggestion { name: "pdf".into(), confidence: 0.9 }] };
        let requests = [request("en", &["pdf"]), request("de", &["maps"]), request("ja", &[])];
        let totals = score_requests(&requests, &[pdf(), pdf(), pdf()]).totals();
        assert_eq!(totals[3..5], ["Hit, English: 1.000 (1/1)", "Silent, English: - (0)"]);
        assert_eq!(totals[6], "Hit, other languages: .000 (0/1)");
        assert_eq!(totals[7], "Silent, other languages: .000 (0/1)");
        assert_eq!(totals[9..], ["Apt at .90 to .99: .333 (1/3)"]);
    }
}
