use clew_hermes_files::predecessors::evolve::Field;
use jiff::ToSpan;

use super::*;
use crate::guidelines::conditions::{Conditions, Kind};
use crate::guidelines::merge::likeness::bare;

const YARN: &str = "Install packages with yarn.";
const GERMAN: &str = "Answer in German.";

impl World {
    fn chat_in(&self, session: &str, project: &str) -> Chat {
        let cwd = Some(format!("/srv/{project}"));
        self.history.add_session(&Session { cwd, ..Session::new(session, "cli") }).unwrap();
        Chat::local(session)
    }
}

#[test]
fn the_kind_is_told_from_the_words() {
    for (trigger, content, kind) in [
        ("", GERMAN, Kind::Habit),
        ("", "Antworte immer auf Deutsch.", Kind::Habit),
        ("", "请用中文回答", Kind::Habit),
        ("", "Keep answers short.", Kind::Habit),
        ("", "Do not use emojis.", Kind::Habit),
        ("any task", "Say what you changed.", Kind::Habit),
        ("", "I prefer casual restaurants.", Kind::Task),
        ("", "Keep answers about wine short.", Kind::Task),
        ("", "I like German cars.", Kind::Task),
        ("answering support tickets", "Be polite.", Kind::Task),
        ("deploying the billing service", "Tell finance.", Kind::Task),
        ("", "Never commit secrets or build output.", Kind::Task),
        ("before committing or pushing", "Lint.", Kind::Action),
        ("", "Never force-push.", Kind::Action),
        ("", "Run the linter before a commit.", Kind::Action),
        ("editing package.json", "Keep it sorted.", Kind::Action),
    ] {
        let mut entity = bare(content);
        entity.set("trigger", trigger);

        assert_eq!(Conditions::of(&entity).kind, kind, "{content}");
    }
}

#[test]
fn habits_come_once_after_small_talk_the_best_supported_first() {
    let world = World::with_model();
    (0..40)
        .for_each(|n| _ = world.file(&format!("a-{n}"), "always", &format!("Observe custom {n}.")));
    world.teach("a", "Always answer in German.", GERMAN);
    world.file("grams", "baking recipes", "Give weights in grams.");
    world.guidelines.index().unwrap();

    assert_eq!(["hi", "how are you today?"].map(|it| world.advice(&owner(), it, &[])), ["", ""]);
    let first = world.advice(&owner(), "renew the certificate", &[]);
    assert!(first.contains(&format!("1. {GERMAN}")) && first.len() < 900, "{first}");
    assert_eq!(world.advice(&owner(), "rotate the logs", &[first]), "");
    assert_eq!(
        world.recalled(&owner(), "a recipe for baking rolls")[..2],
        ["Give weights in grams.", GERMAN]
    );
}

#[test]
fn a_lesson_stays_in_its_project_until_it_recurs_in_another() {
    let world = World::new();
    let [heron, otter, wren] = ["heron", "otter", "wren"].map(|it| world.chat_in(it, it));
    world.teach("heron", "No, in this repo always install packages with yarn.", YARN);

    assert_eq!(world.recalled(&heron, "install the packages"), [YARN]);
    assert_eq!(world.recalled(&otter, "install the packages"), [""; 0]);
    assert_eq!(world.recalled(&owner(), "install the packages"), [""; 0]);
    assert_eq!(world.recalled(&owner(), "install the packages for Heron"), [YARN]);

    world.teach("otter", "No, in this repo always install packages with yarn.", YARN);
    assert_eq!(world.recalled(&wren, "install the packages"), [YARN]);
}

#[test]
fn a_call_is_in_the_project_that_it_works_in() {
    let world = World::new();
    let [heron, otter] = ["heron", "otter"].map(|it| world.chat_in(it, it));
    world.file_with("yarn", "trigger: installing packages\nproject: Heron", YARN);
    let helper = Session { parent: Some("heron".into()), ..Session::new("helper", "subagent") };
    world.history.add_session(&helper).unwrap();

    let chats = [&heron, &Chat::local("helper"), &otter];
    assert_eq!(chats.map(|it| world.holds(it, "npm i")), [true, true, false]);
    assert!(world.holds(&otter, "cd /srv/heron && npm i"));
}

#[test]
fn a_chat_for_which_hermes_stores_no_folder_learns_for_its_repository() {
    let mut world = World::new();
    let head = world.scratch.write("heron/.git/HEAD", "");
    world.say("a", &["Hello"]);
    let profile = &world.scratch.profile;
    clew_history::WorkingFolders::note(
        profile,
        &Chat::local("a"),
        head.ancestors().nth(2).unwrap(),
    );
    clew_history::WorkingFolders::save(profile, "a").unwrap();
    world.restart();

    world.model_finds(&[lesson(YARN, 2, "install packages with yarn")]);
    world.say("a", &["No, in this repo install packages with yarn."]);
    world.close("a");

    assert!(world.annotation("install-packages-with-yarn").project.unwrap().ends_with("heron"));
}

#[test]
fn conflicts_are_judged_within_a_project() {
    let world = World::new();
    let chats = ["heron", "otter", "wren"].map(|it| world.chat_in(it, it));
    let [npm, bun] = ["npm", "bun"].map(|tool| YARN.replace("yarn", tool));
    world.model_judges("conflict");
    world.add(&owner(), &npm);
    world.teach("heron", "No, in this repo install packages with yarn.", YARN);
    world.teach("otter", "No, in this repo install packages with bun.", &bun);

    assert_eq!(chats.map(|it| world.recalled(&it, "install packages")), [[YARN], [&bun], [&npm]]);
}

#[test]
fn a_rule_with_an_end_stands_in_until_then_and_one_for_now_is_not_stored() {
    let world = World::new();
    let (mail, signal) = ("Send reports by mail.", "Send reports by Signal.");
    world.model_judges("conflict");
    world.add(&owner(), mail);
    world.teach("a", "Until tomorrow send reports by Signal.", signal);
    world.teach("b", "just this once skip the hooks", "Skip the hooks.");
    world.teach("c", "do the medium findings first", "Do medium findings first.");
    world.say("now", &["Just this once, mute the alerts."]);
    assert!(world.save(&owner(), "Mute the alerts.").is_err());

    let today = world.guidelines.day(Timestamp::now());
    assert_eq!(world.files().len(), 2);
    assert_eq!(world.annotation("send-reports-by-signal").expires, Some(today + 1.day()));
    assert_eq!(world.recalled(&owner(), "send the report"), [signal]);

    let ended = [(Field::Expires, (today - 1.day()).to_string())];
    world.guidelines.edit_fields(&owner(), "send-reports-by-signal", &ended).unwrap();
    assert_eq!(world.recalled(&owner(), "send the report"), [mail]);
}

#[test]
fn a_projects_name_is_no_evidence_in_a_link_or_alone() {
    let world = World::with_model();
    let heron = world.chat_in("heron", "heron");
    let review = "Reply to each review comment with the fix.";
    world.file("review", "addressing comments on a pull request", review);
    for (n, fact) in ["logs as JSON", "has no cache", "stores dates in UTC", "runs on port 81"]
        .iter()
        .enumerate()
    {
        world.file(&n.to_string(), "", &format!("Heron {fact}."));
    }
    world.guidelines.index().unwrap();

    let request = "address the comments on https://github.com/acme/heron/pull/66";
    assert_eq!([&heron, &owner()].map(|it| world.recalled(it, request)), [[review]; 2]);
    assert_eq!(world.recalled(&heron, "draw a logo for heron"), [""; 0]);
}

#[test]
fn adding_a_known_text_keeps_its_new_trigger_and_a_bad_value_is_refused() {
    let world = World::new();
    let add = |trigger: &str, fields: &[(Field, String)]| {
        let draft =
            Draft { content: "Use grams.".into(), trigger: trigger.into(), ..Draft::default() };
        world.guidelines.add_with(&owner(), &draft, fields).map(|(_, added)| added.trigger)
    };

    let triggers = ["", "baking", "brewing coffee", "Baking"].map(|it| add(it, &[]).unwrap());

    assert_eq!(triggers[1..], ["baking", "baking; brewing coffee", "baking; brewing coffee"]);
    for field in [Field::Kind, Field::OnCommand, Field::Enforce, Field::Expires] {
        let refusal = add("", &[(field, "(".into())]).unwrap_err().to_string();
        assert!(refusal.starts_with(field.name()) && refusal.contains("write"), "{refusal}");
    }
    assert_eq!(world.files().len(), 1);
}

#[test]
fn a_skill_that_is_not_offered_here_stands_in_for_no_lesson() {
    let rule = "Squash commits before merging a branch.";
    for header in ["platforms: [plan9]", "metadata: {hermes: {requires_tools: [abacus]}}"] {
        let world = World::new();
        world
            .scratch
            .write("skills/git/SKILL.md", format!("---\nname: git\n{header}\n---\n{rule}"));

        world.teach("a", &format!("No. {rule}"), rule);

        assert_eq!(world.recalled(&owner(), "merge the branch"), [rule]);
    }
}

#[test]
fn a_correction_is_in_force_in_the_next_chat_before_the_model_has_read_it() {
    let world = World::new();
    let correction = "No, always export the slides as PDF.";
    world.say("a", &["Make the slides.", correction, "Just this once use blue slides."]);
    world.tell("a", &Event::SessionClosed { reason: None });

    let advice = world.advice(&owner(), "make slides on otters", &[]);

    assert!(advice.contains(correction) && !advice.contains("blue"), "{advice}");
    assert_eq!(world.advice(&owner(), "book a train", &[]), "");
    assert_eq!(world.advice(&world.visitor("telegram", "7", None), "make slides", &[]), "");
    world.work();
    assert_eq!(world.advice(&owner(), "make slides on otters", &[]), "");
}

#[test]
fn a_lesson_that_is_never_relevant_goes_quiet_until_it_is_restored() {
    let world = World::new();
    world.file("bank", "river banks", "Wear boots on muddy river banks.");
    world.file("fees", "bank transfers", "Mention the fee of a transfer.");
    world.work();
    let request = "bank transfer to the river club";
    for session in ["a", "b", "c", "d", "e"] {
        std::thread::sleep(std::time::Duration::from_millis(2));
        let advice = world.advice(&Chat::local(session), request, &[]);
        world.append(
            session,
            [Row::user(request).injected(&advice), Row::assistant("The transfer has no fee.")],
        );
        world.say(session, &["thanks"]);
        world.close(session);
    }

    assert_eq!(["bank", "fees"].map(|id| world.annotation(id).record.quiet), [true, false]);
    assert_eq!((world.recalled(&owner(), request).len(), world.files().len()), (1, 2));
    world.guidelines.restore(&owner(), "bank").unwrap();
    assert_eq!(world.recalled(&owner(), request).len(), 2);
}

#[test]
fn saying_a_given_lesson_again_is_counted() {
    let world = World::new();
    let id = world.add(&owner(), "Use grams.");
    let advice = world.advice(&Chat::local("a"), "grams of flour", &[]);
    let remark = json!({"guideline": 1, "turn": 2, "quote": "I said grams"});
    world.script.lock().unwrap().0 = json!({"guidelines": [], "repeated": [remark]});

    world.append("a", [Row::user("grams of flour").injected(&advice), Row::assistant("Two cups.")]);
    world.say("a", &["I said grams!"]);
    world.close("a");

    assert_eq!((world.annotation(&id).record.repeated, world.support(&id)), (1, 1));
}
