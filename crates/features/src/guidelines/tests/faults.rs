use clew_hermes_files::failpoint::at_every_step;
use clew_runtime::host::HostError;

use super::*;

impl World {
    /// A closed chat with a correction, whose task is queued.
    fn corrected() -> Self {
        let world = Self::new();
        world.model_finds(&[lesson("Use pnpm.", 2, "use pnpm")]);
        world.say("a", &["Install it.", "No, use pnpm."]);
        world.guidelines.close_session("a").unwrap();
        world
    }

    fn failures(&self) -> usize {
        self.scratch.run_tasks(&self.guidelines).iter().filter(|outcome| outcome.is_err()).count()
    }

    fn retry(&mut self) {
        self.restart();
        self.scratch.profile.queue().retry_failed().unwrap();
        self.work();
    }
}

#[test]
fn a_kill_at_any_step_of_learning_loses_no_lesson_and_applies_none_twice() {
    at_every_step(|breakage| {
        let mut world = World::corrected();
        world.model_judges("conflict");
        let old =
            std::fs::File::options().write(true).open(world.file("no-pnpm", "", "Never use pnpm."));
        old.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let run = || -> anyhow::Result<()> {
            while let Some(task) = world.scratch.profile.queue().claim(&["guidelines"])? {
                let outcome = world.guidelines.run_task(&task);
                task.settle(&outcome)?;
            }
            Ok(())
        };

        _ = breakage.during(run);
        world.retry();

        assert_eq!(world.files(), ["use-pnpm"], "{breakage:?}");
        assert_eq!(world.support("use-pnpm"), 1, "{breakage:?}");
        assert_eq!(world.listed(Standing::Superseded), ["Never use pnpm."], "{breakage:?}");
        assert_eq!(world.read("evolve/trajectories/a.jsonl").lines().count(), 1, "{breakage:?}");
    });
}

#[test]
fn a_kill_at_any_step_of_a_command_leaves_it_done_or_not_begun() {
    at_every_step(|breakage| {
        let mut world = World::new();
        world.file("old", "", "Deploy from main.");
        let draft = Draft { content: "Use pnpm.".into(), ..Draft::default() };

        let finished = breakage.during(|| {
            world.guidelines.add(&owner(), &draft)?;
            world.guidelines.forget(&owner(), "old", false)
        });
        world.retry();

        let steps = [vec!["old"], vec!["old", "use-pnpm"], vec!["use-pnpm"]];
        let reached = steps.iter().position(|files| world.files() == *files);
        assert!(reached == Some(2) || reached.is_some() && finished.is_err(), "{breakage:?}");
        assert_eq!(world.listed(Standing::Active).len(), world.files().len(), "{breakage:?}");
    });
}

#[test]
fn a_lesson_that_cannot_be_written_is_kept_and_reported() {
    let mut world = World::corrected();
    let obstacle = world.scratch.write("evolve/entities", "a file where the folder belongs");
    world.work();
    let findings = world.guidelines.status().unwrap().findings;
    assert!(findings[0].problem.contains("not reached their files"));

    std::fs::remove_file(obstacle).unwrap();
    world.retry();

    assert_eq!((world.files(), world.calls()), (vec!["use-pnpm".into()], 1));
}

#[test]
fn models_without_structured_output_work() {
    let item =
        r#"{"content": "Use pnpm.", "trigger": null, "turn": "turn 2", "quote": "use pnpm"}"#;
    for reply in [
        format!(
            "<think>Hm [1].</think>Here you are:\n```json\n{{\"guidelines\": [{item}, 7], \"disputed\": \"none\"}}\n```"
        ),
        format!("[{item}]"),
        item.to_owned(),
    ] {
        let world = World::corrected();
        let refusal =
            HostError::Failed { status: Some(400), message: "response_format is unknown".into() };
        world.scratch.host.answer_with(move |request| match request.response_format {
            Some(_) => Err(refusal.clone()),
            None => Ok(reply.clone()),
        });

        world.work();

        assert_eq!(world.files(), ["use-pnpm"]);
    }
}

#[test]
fn a_useless_reply_shows_in_status_and_is_retried() {
    for reply in ["I cannot say.", r#"{"guidelines": [{"content": "Use pn"#, r#"{"answer": 42}"#] {
        let mut world = World::corrected();
        world.scratch.host.reply(reply);

        assert_eq!((world.failures(), world.calls()), (1, 1));
        assert_eq!(world.guidelines.status().unwrap().details["tasks_failing"], 1);

        world.follow_script();
        world.retry();
        assert_eq!(world.files(), ["use-pnpm"]);
    }
}

#[test]
fn a_lesson_serves_while_its_comparison_fails() {
    let mut world = World::corrected();
    world.file("old", "", "Install with pnpm.");
    let findings = world.script.lock().unwrap().0.to_string();
    world.scratch.host.reply(findings);

    assert_eq!((world.failures(), world.files().len()), (1, 2));

    world.follow_script();
    world.model_judges("same");
    world.retry();
    assert_eq!((world.files(), world.support("old")), (vec!["old".into()], 1));
}

#[test]
fn learning_waits_for_the_daily_budget_and_for_a_users_turn() {
    let world = World::corrected();
    let profile = &world.scratch.profile;
    let run = || {
        world.guidelines.hurry().unwrap();
        world.failures();
        world.calls()
    };
    world.scratch.set("budget.daily_calls", 0);
    assert_eq!(run(), 0);

    world.scratch.set("budget.daily_calls", 5);
    profile.turns().begin("other").unwrap();
    assert_eq!(run(), 0);

    profile.turns().end("other");
    assert_eq!((run(), world.files().len()), (1, 1));
}
