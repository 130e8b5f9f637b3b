//! A result holds the answer, and says so when there is none.

use super::*;

fn tight(history: &History, query: &str) -> String {
    quoted(&history.call(json!({"query": query, "max_chars": 1500})))
}

fn filler(subject: &str, paragraphs: usize) -> String {
    let paragraph = |at| format!("Point {at} on {subject}. {}\n\n", "It was fine. ".repeat(30));
    (0..paragraphs).map(paragraph).collect()
}

fn run(history: &History, chat: &str, command: &str, output: &str, exit_code: i64) {
    history.db.append(chat, Row::command("call", command, output, exit_code)).unwrap();
}

#[test]
fn an_answer_comes_with_the_users_correction_however_little_room_there_is() {
    for objection in ["No, leave that as it is.", "nein, lass das so", "不对，别改"] {
        let history = History::new();
        let advice = format!("Raise the kiln timer to 90.\n\n{}", filler("the kiln timer", 9));
        history.say("kiln", "The glaze cracks", &advice);
        history.say("kiln", objection, "Understood.");

        let quoted = tight(&history, "did we raise the kiln timer");

        assert!(quoted.contains("1 assistant: Raise the kiln timer to 90."), "{quoted}");
        assert!(quoted.contains(&format!("2 user: {objection}")), "{quoted}");
    }
}

#[test]
fn a_change_of_mind_many_turns_later_comes_too() {
    let history = History::new();
    history.say(
        "van",
        "Which van do we rent for the move?",
        &filler("the van rent for the move", 6),
    );
    (0..6).for_each(|at| history.say("van", &format!("Pack box {at}"), "Packed."));
    history.say("van", "Forget the van, my cousin has a trailer", "Cancelled.");

    assert!(tight(&history, "which van rent").contains("8 user: Forget the van"));
}

#[test]
fn the_decision_is_quoted_and_not_the_promise_to_look() {
    let history = History::new();
    history.say(
        "shed",
        "Where should the ladder hang?",
        "I'll look at where the ladder could hang.",
    );
    history.say("shed", "What about paint?", &filler("paint", 8));
    history.say("shed", "So?", "Decided: the ladder will hang behind the shed door, on two hooks.");

    assert!(tight(&history, "where did we decide the ladder should hang").contains("two hooks"));
}

#[test]
fn an_old_question_brings_the_command_that_answered_it_whole() {
    let command = format!("ffmpeg -i in.mov {}-crf 28 out.mp4", "-map_metadata -1 ".repeat(25));
    let question = "how do I shrink the holiday video";
    let (ran, told) = (History::new(), History::new());
    ran.db.append("video", [Row::user(question)]).unwrap();
    run(&ran, "video", "ffmpeg -bad", "Unrecognized option", 1);
    run(&ran, "video", &command, "", 0);
    run(&ran, "video", "ls -l", "out.mp4", 0);
    ran.db.append("video", [Row::assistant("Done.")]).unwrap();
    told.say("video", question, &format!("{}Run:\n```\n{command}\n```", filler("codecs", 5)));

    for history in [ran, told] {
        let quoted = quoted(&history.call(json!({"query": question, "max_chars": 2000})));
        assert!(quoted.contains(&command) && !quoted.contains("-bad"), "{quoted}");
    }
}

#[test]
fn an_error_brings_what_ran_before_it_went_away() {
    let (history, error) = (History::new(), "ImportError: cannot import name 'tidal_table'");
    history.db.append("tide", [Row::user("run the tests")]).unwrap();
    run(&history, "tide", "pytest", &format!("collecting\n{error}\n1 error"), 2);
    run(&history, "tide", "pip install tides==1", "ok", 0);
    run(&history, "tide", "pytest", error, 2);
    history.db.append("tide", [Row::assistant("Stuck."), Row::user("try again")]).unwrap();
    run(&history, "tide", "cat setup.py", "setup()", 0);
    run(&history, "tide", "pip install tides==2", "ok", 0);
    run(&history, "tide", "pytest -q", "3 passed", 0);

    let quoted = tight(&history, error);

    for part in [error, "(failed): pytest", "pip install tides==2", "(passed): pytest -q"] {
        assert!(quoted.contains(part), "{part} is not in {quoted}");
    }
    assert!(!quoted.contains("tides==1") && !quoted.contains("setup.py"), "{quoted}");
}

#[test]
fn a_pasted_line_finds_its_name_ahead_of_chats_full_of_its_other_words() {
    let history = History::new();
    for chat in 0..6 {
        let talk = "The test for an empty basket should fail at checkout. FAIL after 0.00s, so the test failed.";
        history.say(&chat.to_string(), talk, talk);
    }
    history.db.append("seen", [Row::user("run it")]).unwrap();
    let log = format!("{}--- FAIL: TestCheckoutEmptyBasket (0.31s)", "ok other\n".repeat(200));
    run(&history, "seen", "make", &log, 1);

    history.assert_first(&[("--- FAIL: TestCheckoutEmptyBasket (0.00s)", "seen")]);
}

#[test]
fn any_budget_is_used_and_no_passage_is_cut() {
    let history = History::new();
    for chat in ["a", "b", "c"] {
        history.say(chat, "Tell me about the heron", &filler("the heron", 30));
    }
    for budget in [1500, 2000, 3000, 6000] {
        let result = history.call(json!({"query": "heron", "max_chars": budget}));

        assert!((budget - 600..=budget).contains(&tool::size(&result)), "{result}");
        assert!(
            quoted(&result)
                .lines()
                .all(|line| !line.contains("Point") || line.trim_end().ends_with("fine."))
        );
    }
}

#[test]
fn what_no_chat_is_about_finds_nothing_or_is_marked() {
    let history = History::with_vectors().with(&[
        ("go", "go on"),
        ("ok", "ok do it"),
        ("polish", "Proszę sprawdzić fakturę za prąd i gaz"),
        ("turkish", "Yarın sabah toplantıyı erteleyebilir miyiz"),
        ("build", "Which recipe builds the firmware image for the router?"),
    ]);
    history.say_at("old", history.days_ago(400), "continue with the month's figures");

    for query in ["qqxvv", "Jönköping", "Stockholm", "last month"] {
        assert_eq!(history.found(query), NOTHING, "{query}");
    }
    assert_eq!(history.ask("lemon meringue pie recipe")["no_match"], true);
    assert_eq!(history.ask("how is the firmware built?").get("no_match"), None);
}

#[test]
fn a_result_names_the_period_that_it_understood() {
    let history = History::new();
    history.scratch.write("config.yaml", "timezone: UTC");
    for month in ["01", "04", "09"] {
        let at = format!("2024-{month}-10T12:00:00Z").parse().unwrap();
        history.say_at(month, at, "The gutter leaks");
    }
    for (words, first, period) in [
        ("before April 2024", "01", "up to 2024-03-31"),
        ("second week of April 2024", "04", "2024-04-08 to 2024-04-14"),
        ("autumn 2024", "09", "2024-09-01 to 2024-11-30"),
    ] {
        let result = history.ask(&format!("gutter {words}"));
        assert_eq!(
            (&*ids(&result)[0], text(&result["period"])),
            (first, &*format!("{words}: {period}"))
        );
    }
    assert!(text(&history.ask("gutter in 2019")["notes"][0]).starts_with("None of these"));
}

#[test]
fn a_date_is_also_read_as_part_of_a_name() {
    let history = History::new();
    for (id, at, request) in [
        ("band", "2024-06-10T12:00:00Z", "Get tickets for the Early November concert"),
        ("then", "2024-11-05T12:00:00Z", "Print the train tickets"),
    ] {
        history.say_at(id, at.parse().unwrap(), request);
    }

    assert_eq!(history.found("early november concert tickets"), ["band", "then"]);
    assert_eq!(history.found("train tickets early november"), ["then", "band"]);
    assert_eq!(history.found("early november").len(), 2);
}

#[test]
fn a_command_that_was_stopped_is_not_quoted_as_if_it_ran() {
    let history = History::new();
    let push = json!({"command": "git push --force"});
    history.db.append("push", [Row::user("Publish it")]).unwrap();
    history.db.append("push", Row::tool_use("1", "terminal", &push, "BLOCKED: denied")).unwrap();

    let result = history.call(json!({"query": "force push"})).to_string();

    assert!(result.contains("terminal (not completed): git push --force"), "{result}");
}

#[test]
fn a_retraction_after_an_opening_word_is_quoted_too() {
    let history = History::new();
    history.say("csv", "Export the invoices", "The invoice file uses semicolons.");
    history.say("csv", "ok forget that", "Undone.");

    let result = history.call(json!({"query": "semicolons", "detail": "brief"}));

    assert_eq!(result["results"][0]["correction"], "ok forget that");
}
