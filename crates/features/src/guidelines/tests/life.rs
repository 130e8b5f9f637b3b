//! Profiles and folders that are copied, moved or missing, and files that people wrote.

use std::fs;
use std::path::{Path, PathBuf};

use clew_runtime::Severity;

use super::*;
use crate::guidelines::Edit;

const KEY: &str = "sk-q7Lm2Xv9Rt4Bn8Kd3Wc6Zp1Hy5Gs0Fj";
const TRAJECTORY: &str = "evolve/trajectories/a.jsonl";

fn copy_tree(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        match entry.path().is_dir() {
            true => copy_tree(&entry.path(), &target),
            false => {
                clew_hermes_files::private::write(&target, fs::read(entry.path()).unwrap()).unwrap()
            }
        }
    }
}

impl World {
    fn taught(dir: &str) -> Self {
        let world = Self::new();
        world.scratch.set("guidelines.dir", dir);
        world.teach("a", "No, use pnpm on the wombat project.", "Use pnpm.");
        world
    }

    fn path(&self, below: &str) -> PathBuf {
        self.scratch.profile.home().root().join(below)
    }

    /// A copy of the profile in which the chat was deleted.
    fn cloned(&self) -> Self {
        let mut copy = Self::new();
        copy_tree(&self.path("plugin-data"), &copy.path("plugin-data"));
        if self.path("evolve").exists() {
            copy_tree(&self.path("evolve"), &copy.path("evolve"));
        }
        copy.scratch.write("config.yaml", self.read("config.yaml"));
        copy.say("b", &["Hello."]);
        copy.restart();
        copy
    }

    fn store_paths_as_0_1_0(&self) {
        let update = "UPDATE guideline_trajectories SET file = ?";
        let file = self.path(TRAJECTORY).display().to_string();
        let store = self.scratch.profile.store();
        store.write(|db| Ok(db.execute("DELETE FROM guideline_writers", [])?)).unwrap();
        store.write(|db| Ok(db.execute(update, [file])?)).unwrap();
    }

    fn restart_and_work(&self) {
        while Guidelines::new(self.scratch.another_engine()).catch_up().unwrap() == Next::Now {}
    }

    fn events(&self, id: &str) -> Vec<String> {
        let history = self.guidelines.show(&owner(), id).unwrap().history;
        history.into_iter().map(|step| step.event).collect()
    }
}

#[test]
fn a_chat_deleted_in_a_copy_leaves_the_copy_alone_also_if_0_1_0_made_it() {
    for is_old in [false, true] {
        let original = World::taught("");
        if is_old {
            original.store_paths_as_0_1_0();
        }
        let copy = original.cloned();

        copy.work();

        assert!(original.read(TRAJECTORY).contains("wombat"), "{is_old}");
        assert!(!copy.path(TRAJECTORY).exists(), "{is_old}");
        assert_eq!(copy.support("use-pnpm"), 1);
    }
}

#[test]
fn an_old_path_into_another_profile_is_dropped_if_the_copy_lacks_the_file() {
    let original = World::taught("");
    original.store_paths_as_0_1_0();
    let copy = original.cloned();
    fs::remove_file(copy.path(TRAJECTORY)).unwrap();

    copy.work();

    assert!(original.read(TRAJECTORY).contains("wombat"));
}

#[test]
fn in_a_shared_folder_only_the_profile_that_wrote_a_trajectory_erases_it() {
    let shared = Scratch::new();
    let folder = shared.profile.home().root();
    let original = World::taught(folder.to_str().unwrap());

    original.cloned().work();
    assert!(folder.join("trajectories/a.jsonl").exists());

    original.history.delete_session("a").unwrap();
    original.restart_and_work();
    assert!(!folder.join("trajectories/a.jsonl").exists());
}

#[test]
fn a_copy_that_still_points_into_its_original_says_how_to_use_its_own_files() {
    let original = World::new();
    original.scratch.set("guidelines.dir", original.path("evolve"));
    original.teach("a", "No, use pnpm.", "Use pnpm.");
    let copy = original.cloned();

    let findings = copy.guidelines.status().unwrap().findings;
    assert!(findings[0].fix.contains("`clew config guidelines.dir evolve`"), "{findings:?}");

    copy.scratch.set("guidelines.dir", "evolve");
    assert_eq!(copy.support("use-pnpm"), 1);
}

#[test]
fn what_0_1_0_left_unmasked_is_masked_and_evolves_lines_stay() {
    let world = World::taught("");
    let evolves = format!("{{\"messages\": [{{\"content\": \"{KEY}\"}}]}}\n");
    world
        .scratch
        .write(TRAJECTORY, evolves.clone() + &world.read(TRAJECTORY).replace("wombat", KEY));
    world.store_paths_as_0_1_0();

    world.restart_and_work();

    let after = world.read(TRAJECTORY);
    let own = after.strip_prefix(&evolves).unwrap();
    assert!(own.contains("use pnpm on the [redacted]"), "{own}");
}

#[test]
fn a_record_that_0_1_0_masked_differently_is_read_again_without_counting_as_edited() {
    let world = World::taught("");
    let old =
        "UPDATE guidelines SET markdown = replace(markdown, 'pnpm.', '[redacted]'), outdated = 1";
    world.scratch.profile.store().write(|db| Ok(db.execute(old, [])?)).unwrap();

    assert_eq!(world.listed(Standing::Active), ["Use pnpm."]);
    assert_eq!(world.events("use-pnpm"), ["learned"]);
}

#[test]
fn a_folder_keeps_its_evidence_under_any_spelling_and_when_it_moves() {
    let world = World::taught("");
    for spelling in ["evolve", "./evolve/", world.path("evolve").to_str().unwrap(), ""] {
        world.scratch.set("guidelines.dir", spelling);
        assert_eq!(world.support("use-pnpm"), 1, "{spelling}");
    }

    fs::rename(world.path("evolve"), world.path("lessons")).unwrap();
    world.scratch.set("guidelines.dir", "lessons");

    assert_eq!(world.support("use-pnpm"), 1);
    assert_eq!(world.events("use-pnpm"), ["learned"]);

    world.history.delete_session("a").unwrap();
    world.restart_and_work();
    assert!(!world.path("lessons/trajectories/a.jsonl").exists());
}

#[test]
fn while_the_folder_is_unmounted_nothing_is_forgotten_or_written_and_all_follows_later() {
    let world = World::taught("mount");
    let (mount, away) = (world.path("mount"), world.path("away"));
    fs::rename(&mount, &away).unwrap();
    fs::create_dir(&mount).unwrap();

    world.history.delete_session("a").unwrap();
    world.teach("b", "No, indent with tabs.", "Indent with tabs.");

    let finding = world.guidelines.status().unwrap().findings.remove(0);
    assert!(finding.severity == Severity::Error && finding.problem.contains("is missing"));
    assert_eq!(world.listed(Standing::Forgotten), [""; 0]);

    fs::remove_dir(&mount).expect("nothing was written to the mount point");
    fs::rename(&away, &mount).unwrap();
    world.restart_and_work();

    assert_eq!(world.files(), ["indent-with-tabs", "use-pnpm"]);
    assert_eq!(world.events("use-pnpm"), ["learned"]);
    assert!(!mount.join("trajectories/a.jsonl").exists());
}

#[test]
fn a_folder_that_is_made_again_empty_means_that_its_guidelines_were_deleted() {
    let world = World::taught("");
    fs::remove_dir_all(world.path("evolve")).unwrap();
    assert_eq!(world.listed(Standing::Active), ["Use pnpm."]);

    fs::create_dir_all(world.path("evolve/entities/guideline")).unwrap();

    assert_eq!(world.listed(Standing::Forgotten), ["Use pnpm."]);
    assert_eq!(world.guidelines.status().unwrap().findings, []);
}

#[test]
fn a_hand_written_file_comes_through_every_change_with_all_its_other_bytes() {
    let world = World::new();
    let path = "evolve/entities/guideline/sign-in.md";
    let text = |trigger: &str, verb: &str| {
        format!("---\r\n# mine\r\ntags:\r\n  - a\r\ntrigger: {trigger}\r\n---\r\n{verb} with {KEY}")
    };
    world.scratch.write(path, text("login", "Sign in"));
    let edit = |trigger: &str, content: &str| {
        let (trigger, content) = (Some(trigger.into()), Some(content.into()));
        let edit = Edit { trigger, content, rationale: Some(String::new()) };
        world.guidelines.edit(&owner(), "sign-in", &edit).unwrap().content
    };

    edit("deploys", "Sign in with [redacted]");
    assert_eq!(world.read(path), text("deploys", "Sign in"));

    world.guidelines.forget(&owner(), "sign-in", false).unwrap();
    assert_eq!(world.files(), [""; 0]);
    assert_eq!(edit("deploys", "Log in with [redacted]"), "Log in with [redacted]");
    world.guidelines.restore(&owner(), "sign-in").unwrap();
    assert_eq!(world.read(path), text("deploys", "Log in"));

    world.guidelines.forget(&owner(), "sign-in", true).unwrap();
    assert_eq!(fs::read_dir(world.path("evolve/entities/guideline")).unwrap().count(), 0);
}

#[test]
fn a_kill_at_any_step_of_editing_forgetting_and_restoring_loses_no_byte() {
    clew_hermes_files::failpoint::at_every_step(|breakage| {
        let mut world = World::new();
        let path = "evolve/entities/guideline/mine.md";
        world.scratch.write(path, format!("---\n# mine\ntrigger: old\n---\nUse {KEY}"));

        _ = breakage.during(|| {
            let edit = Edit { trigger: Some("new".into()), ..Edit::default() };
            world.guidelines.edit(&owner(), "mine", &edit)?;
            world.guidelines.forget(&owner(), "mine", false)?;
            world.guidelines.restore(&owner(), "mine")
        });
        world.restart();
        let trigger = world.guidelines.restore(&owner(), "mine").unwrap().trigger;

        let expected = format!("---\n# mine\ntrigger: {trigger}\n---\nUse {KEY}");
        assert_eq!(world.read(path), expected, "{breakage:?}");
    });
}
