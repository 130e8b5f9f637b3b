//! Whether `session_search` puts the right chat first, and whether its result holds the answer.

use std::time::Instant;

use anyhow::{Result, ensure};
use clew_conversation::Agent;
use serde::Deserialize;
use serde_json::Value;

use super::chat::{self, Chats};
use super::figure::Figure;
use super::literal::Readable;
use super::report::{Miss, Report, Split};
use super::{CODING, Options};
use crate::builtin;
use crate::engine::Clew;
use crate::measure::Timings;
use crate::table::note;

/// Values of `search.max_chars`. The first is the default.
const BUDGETS: [usize; 3] = [6_000, 3_000, 2_000];
const HERMES_DEFAULT_LIMIT: usize = 3;
/// Sets whose questions are about other chats altogether, and about how many are taken of each.
const FOREIGN_SETS: [&str; 2] = ["search-locomo", "search-beam"];
const FOREIGN_QUESTIONS: usize = 60;

#[derive(Deserialize)]
struct ForeignQuestion {
    query: String,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    session: String,
    turn: usize,
    relevant: Vec<String>,
    answers: Vec<String>,
}

/// One search, judged.
struct Outcome {
    is_first: bool,
    has_answer: bool,
    says_no_match: bool,
    chars: usize,
    milliseconds: f64,
    /// Each chat found, with its snippet.
    hits: Vec<String>,
}

pub fn measure(options: &Options, chats: &Chats, clew: &Clew) -> Result<Report> {
    note("Searching");
    let questions: Vec<Question> = options.rows(CODING, "queries.jsonl")?;
    let at_budget = |&budget| ask_clew(clew, &questions, budget);
    let outcomes = BUDGETS.iter().map(at_budget).collect::<Result<Vec<_>>>()?;
    let hermes = ask_hermes(chats, &questions)?;
    let mut report = report(&questions, &outcomes, &hermes);
    let times = |all: &[Outcome]| Timings(all.iter().map(|it| it.milliseconds).collect());
    report.title += &format!("; p50 / p95: {}, Hermes {}", times(&outcomes[0]), times(&hermes));
    clew.run(&["config", "search.max_chars", "--reset"])?;
    for set in FOREIGN_SETS {
        report.figures.push(ask_foreign(options, clew, set)?);
    }
    Ok(report)
}

/// The figures by which two stores of the same chats are compared.
pub fn summary(options: &Options, clew: &Clew, store: &str) -> Result<Vec<Figure>> {
    let questions: Vec<Question> = options.rows(CODING, "queries.jsonl")?;
    let chats = || questions.iter().map(|question| &*question.session);
    let mut figures = Vec::new();
    for budget in BUDGETS {
        let outcomes = ask_clew(clew, &questions, budget)?;
        let share = |name: String, is_hit: fn(&Outcome) -> bool| {
            Figure::share(&format!("{store}: {name}"), chats().zip(outcomes.iter().map(is_hit)))
        };
        if budget == BUDGETS[0] {
            figures.push(share("right chat first".into(), |it| it.is_first));
        }
        figures.push(share(format!("answer in {budget} characters"), |it| it.has_answer));
    }
    Ok(figures)
}

fn ask_foreign(options: &Options, clew: &Clew, set: &str) -> Result<Figure> {
    let questions: Vec<ForeignQuestion> = options.rows(set, "queries.jsonl")?;
    let (mut engine, mut refusals) = (clew.serve(false)?, Vec::new());
    for question in questions.iter().step_by(questions.len().div_ceil(FOREIGN_QUESTIONS).max(1)) {
        let result = engine.session_search(&question.query)?;
        refusals.push((&*question.query, says_no_match(&result)));
    }
    Ok(Figure::share(&format!("No match, rightly, for questions of {set}"), refusals))
}

fn says_no_match(result: &Value) -> bool {
    result["no_match"] == true || result["results"][0].is_null()
}

fn ask_clew(clew: &Clew, questions: &[Question], budget: usize) -> Result<Vec<Outcome>> {
    clew.run(&["config", "search.max_chars", &budget.to_string()])?;
    let mut engine = clew.serve(false)?;
    let ask = |question: &Question| {
        let started = Instant::now();
        let result = engine.session_search(&question.query)?.to_string();
        let outcome = question.judge(&result, started.elapsed().as_secs_f64() * 1e3)?;
        ensure!(outcome.chars <= budget, "{:?} got over {budget} characters", question.query);
        Ok(outcome)
    };
    questions.iter().map(ask).collect()
}

/// In a database of its own, since Hermes adds its index to the one that it opens.
fn ask_hermes(chats: &Chats, questions: &[Question]) -> Result<Vec<Outcome>> {
    let folder = tempfile::tempdir()?;
    let state_db = folder.path().join("state.db");
    chat::store(&state_db, chats.all())?;
    let queries: Vec<_> = questions.iter().map(|it| builtin::any_word(&it.query)).collect();
    let answers = builtin::search(&state_db, &queries, HERMES_DEFAULT_LIMIT)?;
    questions
        .iter()
        .zip(answers)
        .map(|(it, answer)| it.judge(&answer.result, answer.milliseconds))
        .collect()
}

/// `clew` has the outcomes at each budget.
fn report(questions: &[Question], clew: &[Vec<Outcome>], hermes: &[Outcome]) -> Report {
    let chats = || questions.iter().map(|question| &*question.session);
    let share = |name: &str, outcomes: &[Outcome], is_hit: fn(&Outcome) -> bool| {
        Figure::share(name, chats().zip(outcomes.iter().map(is_hit)))
    };
    let size = |name: &str, outcomes: &[Outcome]| {
        Figure::mean(name, chats().zip(outcomes.iter().map(|outcome| outcome.chars)))
    };
    let mut figures = vec![share("Right chat first", &clew[0], |it| it.is_first)];
    for (budget, outcomes) in BUDGETS.iter().zip(clew) {
        figures
            .push(share(&format!("Answer in {budget} characters"), outcomes, |it| it.has_answer));
    }
    figures.extend([
        size(&format!("Characters used of {}", BUDGETS[0]), &clew[0]),
        share("Hermes, words joined by OR: right chat first", hermes, |it| it.is_first),
        share("- answer in the result", hermes, |it| it.has_answer),
        size("- characters", hermes),
        share("No match, wrongly", &clew[0], |it| it.says_no_match),
    ]);
    let misses = questions.iter().enumerate().filter_map(|(index, question)| {
        question.miss(&clew.iter().map(|outcomes| &outcomes[index]).collect::<Vec<_>>())
    });
    let title = format!("Search by session_search, {CODING}");
    Report { title, split: Split::Parts, figures, misses: misses.collect() }
}

impl Question {
    /// `json` is the tool's result as the agent gets it.
    fn judge(&self, json: &str, milliseconds: f64) -> Result<Outcome> {
        let mut result: Value = serde_json::from_str(json)?;
        // The question's echo is no answer.
        if let Some(echo) = result.get_mut("query") {
            echo.take();
        }
        let text = |hit: &Value, key| hit[key].as_str().unwrap_or_default().to_owned();
        let hits = result["results"].as_array().into_iter().flatten();
        let hits = hits.map(|hit| format!("{}  {}", text(hit, "session_id"), text(hit, "snippet")));
        let first = text(&result["results"][0], "session_id");
        let first = Agent::of_session(&first).map_or(&*first, |(_, own_id)| own_id);
        Ok(Outcome {
            milliseconds,
            is_first: self.relevant.iter().any(|id| id == first),
            has_answer: Readable::json(&result).holds_any(&self.answers),
            says_no_match: says_no_match(&result),
            chars: json.chars().count(),
            hits: hits.collect(),
        })
    }

    /// From its outcome at each budget. It shows the largest result that failed.
    fn miss(&self, outcomes: &[&Outcome]) -> Option<Miss> {
        let lacking: Vec<_> =
            BUDGETS.iter().zip(outcomes).filter(|(_, it)| !it.has_answer).collect();
        let budgets: Vec<_> = lacking.iter().map(|(budget, _)| budget.to_string()).collect();
        let unanswered = format!("no answer in {} characters", budgets.join(", "));
        let (fault, shown) = match (outcomes[0].is_first, lacking.first()) {
            (true, None) => return None,
            (true, Some((_, outcome))) => (unanswered, **outcome),
            (false, None) => ("not the first chat".to_owned(), outcomes[0]),
            (false, Some(_)) => (format!("not the first chat, and {unanswered}"), outcomes[0]),
        };
        let miss = Miss::at(&self.session, self.turn, fault).with("query", &self.query);
        Some(miss.with_each("wanted", self.answers.iter()).with_each("given", shown.hits.iter()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn question() -> Question {
        Question {
            query: "is it port 8080 or not".into(),
            session: "a".into(),
            turn: 2,
            relevant: vec!["a".into()],
            answers: vec!["port 8080".into(), "\"listen\": 8080".into()],
        }
    }

    fn outcome(hits: &[(&str, &str)]) -> Outcome {
        let hits: Value =
            hits.iter().map(|(id, text)| json!({"session_id": id, "snippet": text})).collect();
        question()
            .judge(&json!({"query": question().query, "results": hits}).to_string(), 0.0)
            .unwrap()
    }

    #[test]
    fn the_first_chat_and_the_answer_are_judged_apart() {
        let judged = |hits| (outcome(hits).is_first, outcome(hits).has_answer);
        assert_eq!(judged(&[]), (false, false));
        assert_eq!(judged(&[("a", "which port?")]), (true, false));
        assert_eq!(judged(&[("b", "no"), ("a", "{\"listen\":\n8080}")]), (false, true));
    }

    #[test]
    fn each_budget_has_its_figure_and_a_miss_names_those_that_failed() {
        let clew = ["on Port 8080", "on Port", "on"].map(|text| vec![outcome(&[("a", text)])]);
        let report = report(&[question()], &clew, &[outcome(&[("b", "port 8080")])]);
        let totals = report.totals();
        assert_eq!(totals[1], "Answer in 6000 characters: 1.000 (1/1)");
        assert_eq!(totals[2], "Answer in 3000 characters: .000 (0/1)");
        assert_eq!(totals[5], "Hermes, words joined by OR: right chat first: .000 (0/1)");
        assert_eq!(report.faults(), [(2, "no answer in 3000, 2000 characters")]);
    }
}
