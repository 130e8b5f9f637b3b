use std::fs;
use std::path::{Path, PathBuf};

use clew_agent_files::fixture::{Chat, write_lines};
use clew_conversation::{Agent, Conversation, Lineage, Owners, Scope};
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use serde_json::{Value, json};

use super::*;
use crate::{Freshness, ProfileExt, Subscription};

const KEY: &str = "sk-ant-api03-Zq8vN2kLp4Xw7Rt1Ym5Bc9Hd3Fg6Js0A";

#[derive(Default)]
struct World(Scratch);

impl World {
    fn outside(&self) -> Outside {
        Outside::of(&self.0.profile)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.profile.home().root().join(name)
    }

    fn write(&self, chat: &Chat) -> PathBuf {
        chat.write_claude_code(&self.path("projects"))
    }

    fn follow(&self, keep: bool) -> SourceStatus {
        self.outside()
            .add(Agent::ClaudeCode, Some(&self.path("projects")), keep, &mut || ())
            .unwrap()
    }

    fn import(&self, name: &str, chats: &[&Chat]) -> PathBuf {
        let file =
            self.0.write(name, chats.iter().map(|it| it.chatgpt()).collect::<Value>().to_string());
        self.outside().add(Agent::ChatGpt, Some(&file), false, &mut || ()).unwrap();
        file
    }

    fn ids(&self) -> Vec<String> {
        let changes =
            self.0.profile.history().pending(&mut Subscription::default(), Freshness::EXACT);
        let mut ids: Vec<_> = changes.unwrap().changed.into_iter().map(|(id, _)| id).collect();
        ids.sort();
        ids
    }

    fn chat(&self, name: &str) -> Arc<Conversation> {
        let history = self.0.profile.history();
        history.conversation(&history.sessions_named(name).unwrap()[0].id).unwrap().unwrap()
    }

    fn replies(&self, name: &str) -> Vec<String> {
        self.chat(name).turns.iter().map(|turn| turn.reply.clone()).collect()
    }

    fn has_stored(&self, text: &str) -> bool {
        let holds = |file: &Path| {
            fs::read(file).unwrap().windows(text.len()).any(|it| it == text.as_bytes())
        };
        fs::read_dir(self.0.profile.data_dir().join("sources"))
            .unwrap()
            .any(|it| holds(&it.unwrap().path()))
    }
}

fn kiln() -> Chat {
    Chat { cwd: Some("/shed/kiln".into()), ..Chat::new("kiln") }.turn("how hot", "Cone six.")
}

fn loom() -> Chat {
    Chat::new("loom").turn("how wide", "Ninety threads.")
}

#[test]
fn a_growing_file_reads_as_it_would_whole() {
    let mut chat =
        kiln().user("check").call("terminal", json!({"command": "ls"}), "glaze", 0).reply("Fine.");
    chat = chat.turn("and now", "Cooling.").turn("open it", "Not yet.");
    // Only a chat in use is read from its last turn on.
    chat.steps.iter_mut().for_each(|(at, _)| *at = jiff::Timestamp::now());
    let followed = World::default();
    followed.write(&loom());
    followed.follow(false);
    for steps in (1..=chat.steps.len()).chain([8, 3, 10]) {
        let (part, fresh) =
            (Chat { steps: chat.steps[..steps].to_vec(), ..chat.clone() }, World::default());
        followed.write(&part);
        fresh.write(&part);
        fresh.follow(false);

        assert_eq!(followed.chat("kiln"), fresh.chat("kiln"), "{steps}");
    }
}

#[test]
fn a_deleted_file_leaves_unless_it_is_kept_and_a_missing_folder_erases_nothing() {
    for keep in [false, true] {
        let world = World::default();
        let (file, _) = (world.write(&kiln()), world.write(&loom()));
        world.follow(keep);

        fs::rename(world.path("projects"), world.path("away")).unwrap();
        assert_eq!((world.ids().len(), world.replies("kiln")), (2, vec!["Cone six.".into()]));
        fs::create_dir(world.path("projects")).unwrap();
        assert!(world.ids().len() == 2 && world.outside().list().unwrap()[0].missing);
        fs::rename(world.path("away"), world.path("projects")).unwrap();
        assert!(
            Outside::resume(&world.chat("kiln").session).unwrap().ends_with("claude --resume kiln")
        );

        fs::remove_file(file).unwrap();
        assert_eq!(
            (world.ids().len(), world.has_stored("Cone six")),
            (1 + usize::from(keep), keep)
        );
        assert!(!keep || Outside::resume(&world.chat("kiln").session).is_none());
    }
}

#[test]
fn a_moved_or_doubled_file_is_one_chat() {
    let world = World::default();
    let file = world.write(&kiln().turn("later", "Still hot."));
    write_lines(world.path("projects/backup/kiln.jsonl"), &kiln().claude_code());
    world.follow(false);
    assert_eq!((world.follow(false).sessions, world.outside().list().unwrap().len()), (1, 1));

    fs::rename(file, world.path("projects/moved.jsonl")).unwrap();
    assert_eq!(world.replies("kiln"), ["Cone six.", "Still hot."]);
    fs::remove_file(world.path("projects/moved.jsonl")).unwrap();
    assert_eq!(world.replies("kiln"), ["Cone six."]);
}

#[test]
fn a_resumed_chat_takes_the_place_of_its_beginning_and_a_fork_is_a_branch() {
    let world = World::default();
    world.write(&kiln());
    world.follow(false);

    let resumed = world.write(&Chat { id: "resumed".into(), ..kiln() }.turn("and now", "Cooling."));
    assert_eq!(world.ids(), ["claude-code:resumed"]);
    assert_eq!(world.replies("kiln"), ["Cone six.", "Cooling."]);

    world.write(&kiln().turn("hotter", "Cone ten."));
    let fork = &world.chat("resumed").session;
    assert_eq!(
        (fork.parent.as_deref(), fork.lineage),
        (Some("claude-code:kiln"), Some(Lineage::Branch))
    );

    world.write(&kiln());
    assert_eq!(world.ids(), ["claude-code:resumed"]);
    fs::remove_file(resumed).unwrap();
    assert_eq!(world.ids(), ["claude-code:kiln"]);
}

#[test]
fn exports_merge_to_the_latest_of_each_chat_and_outlive_their_files() {
    let world = World::default();
    let first = world.import("first.json", &[&kiln(), &loom()]);
    let second = world.import("second.json", &[&kiln().turn("and now", "Cooling.")]);
    world.import("first.json", &[&kiln(), &loom()]);
    [&first, &second].into_iter().try_for_each(fs::remove_file).unwrap();

    assert_eq!(world.ids(), ["chatgpt:kiln", "chatgpt:loom"]);
    assert_eq!(world.replies("chatgpt:ki"), ["Cone six.", "Cooling."]);
    assert!(world.outside().remove(Agent::ChatGpt, Some(&first)).is_err());
    assert_eq!(world.outside().remove(Agent::ChatGpt, None).unwrap()[0].sessions, 2);
    assert!(world.ids().is_empty() && !world.has_stored("Cooling") && !world.has_stored("loom"));
}

#[test]
fn secrets_are_never_stored() {
    let world = World::default();
    let chat =
        Chat { title: Some(format!("Key {KEY}")), ..Chat::new("a") }.user(&format!("use {KEY}"));
    world.write(
        &chat.call("login", json!({"password": "Tr0ub4dor&3x"}), KEY, 0).reply("Signed in."),
    );
    world.follow(false);

    assert!(
        world.has_stored("Signed in") && !world.has_stored(KEY) && !world.has_stored("Tr0ub4dor")
    );
}

#[test]
fn an_excluded_chat_is_erased_and_comes_back_from_its_file() {
    let world = World::default();
    world.write(&kiln());
    world.follow(true);
    world.import("export.json", &[&loom()]);
    let exclude = |id: &str, is_excluded| {
        Exclusions::set(&world.0.profile, &[id.into()], is_excluded).unwrap()
    };

    exclude("claude-code:kiln", true);
    exclude("chatgpt:loom", true);
    world.write(&Chat { id: "resumed".into(), ..kiln() }.turn("and now", "Cooling."));
    assert!(world.ids().is_empty());
    assert!(!["Cone six", "Cooling", "Ninety"].iter().any(|text| world.has_stored(text)));

    exclude("claude-code:kiln", false);
    exclude("chatgpt:loom", false);
    world.outside().refresh(&mut || ()).unwrap();
    assert_eq!(world.ids(), ["chatgpt:loom", "claude-code:resumed"]);

    world.0.set("exclude.projects", ["kiln"]);
    assert!(world.ids() == ["chatgpt:loom"] && !world.has_stored("Cooling"));
}

#[test]
fn a_damaged_file_is_named_and_keeps_its_chat() {
    let world = World::default();
    let (file, _) = (world.write(&kiln()), world.write(&loom()));
    world.follow(false);

    fs::write(&file, b"\0\x01 not a chat\n").unwrap();
    let status = world.follow(false);

    assert_eq!((status.sessions, status.damaged_records), (2, 1));
    assert_eq!(status.problems[0].path, file.canonicalize().unwrap());
}

#[test]
fn hermes_may_come_and_go_beside_other_sources() {
    let (world, mut subscription) = (World::default(), Subscription::default());
    world.import("export.json", &[&loom()]);
    let profile = &world.0.profile;
    let mut look = || {
        let changes = profile.history().pending(&mut subscription, Freshness::EXACT).unwrap();
        changes.changed.iter().for_each(|(id, it)| subscription.acknowledge(id.clone(), Some(*it)));
        (changes.changed.len(), changes.deleted, changes.absent)
    };
    assert_eq!(look(), (1, vec![], vec![]));

    let db = Fixture::create(profile.home().state_db(), Layout::V22).unwrap();
    db.add_session(&clew_conversation::Session::new("own", "cli")).unwrap();
    db.add_turn("own", "hello", "Hello.").unwrap();
    assert_eq!(look(), (1, vec![], vec![]));
    assert_eq!(
        (
            profile.history().sessions().unwrap().len(),
            profile.hermes_history().sessions().unwrap().len()
        ),
        (2, 1)
    );
    assert_eq!(
        profile.history().scopes(&Owners::default())(&world.chat("loom").session).unwrap(),
        Scope::Owner
    );

    drop(db);
    fs::remove_file(profile.home().state_db()).unwrap();
    assert_eq!(look(), (0, vec![], vec!["own".to_owned()]));
}
