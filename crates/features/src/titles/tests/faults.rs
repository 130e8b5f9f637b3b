use clew_hermes_files::failpoint::at_every_step;
use clew_runtime::ledger::Provenance;

use super::*;

fn titles_so_far(world: &World) -> Vec<String> {
    let changes = world.scratch.profile.ledger().changes(&world.session(CHAT)).unwrap();
    changes.into_iter().filter_map(|change| change.title).collect()
}

#[test]
fn a_rename_broken_at_any_step_is_made_once_and_stays_automatic() {
    at_every_step(|breakage| {
        let world = World::titled(Layout::V19);
        let (queue, ledger) = (world.scratch.profile.queue(), world.scratch.profile.ledger());
        world.set("rename_confirmations", 0);
        world.model_says(rename("Sourdough"));
        BREAD.iter().for_each(|request| world.answer(CHAT, request));

        _ = breakage.during(|| match queue.claim(&[NAME])? {
            Some(task) => {
                let outcome = world.titles.run_task(&task);
                task.settle(&outcome)
            }
            None => Ok(()),
        });
        queue.retry_failed().unwrap();
        world.work();

        assert_eq!(titles_so_far(&world), ["Backup restore", "Sourdough"], "{breakage:?}");
        assert_eq!(ledger.provenance(&world.session(CHAT)).unwrap(), Some(Provenance::Llm));
    });
}

#[test]
fn an_undo_broken_at_any_step_can_be_repeated_and_then_stays() {
    at_every_step(|breakage| {
        let world = World::titled(Layout::V19);
        world.rename_to("Orders table");

        _ = breakage.during(|| world.titles.undo(&world.session(CHAT)));
        _ = world.titles.undo(&world.session(CHAT));

        let expected = ["Backup restore", "Orders table", "Backup restore"];
        assert_eq!(titles_so_far(&world), expected, "{breakage:?}");
        assert!(!world.titles.is_open(&world.session(CHAT)).unwrap());
    });
}

#[test]
fn a_pass_broken_at_any_step_leaves_no_chat_out_when_it_is_run_again() {
    at_every_step(|breakage| {
        let world = World::new(Layout::V19);
        world.store(CHAT, &BACKUP[..1]);
        world.model_says(rename("Backup restore"));
        let run = || world.titles.retitle(&world.titles.plan(Selection::default())?, |_| true);

        _ = breakage.during(run);
        run().unwrap();

        let titles = titles_so_far(&world);
        assert_eq!(titles.iter().filter(|it| *it == "Backup restore").count(), 1, "{breakage:?}");
    });
}
