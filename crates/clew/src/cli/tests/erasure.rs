//! Deleted and excluded chats leave every file.

use clew_features::handoff::NoteOptions;
use clew_runtime::{Chat, Event, Feature};

use super::*;
use crate::engine::TurnRequest;

const WORD: &str = "quokka";
const RULE: &str = "From now on, always lint before a commit, as quokka wants.";
const FEATURES: [&str; 5] = ["search", "guidelines", "titles", "handoff", "skills"];

/// A profile in which every feature has stored the word from the chat "private".
fn planted() -> (Scratch, Fixture, Arc<Engine>) {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V22).unwrap();
    let engine = Engine::new(scratch.profile.clone());
    scratch.write("skills/pdf-tools/SKILL.md", "---\ndescription: Merge PDF files.\n---\n");
    let started_at = jiff::Timestamp::now();
    let session = Session {
        cwd: Some("/srv/Diary/notes".into()),
        started_at,
        ..Session::new("private", "cli")
    };
    db.add_session(&session).unwrap();
    db.add_turn("other", "water the ferns", "Watered.").unwrap();
    let caller = Caller { session: Some("private".into()), ..owner() };
    for text in ["merge the quokka files", RULE, "merge the quokka PDF", "merge quokka again"] {
        let request = TurnRequest {
            caller: caller.clone(),
            text: text.into(),
            can_carry: true,
            ..Default::default()
        };
        engine.start_turn(&request);
        let (name, arguments) = ("skill_view".into(), json!({"name": "pdf-tools"}));
        engine.observe(
            &caller,
            &Event::ToolFinished { name, arguments, result: String::new(), succeeded: true },
        );
        db.add_turn("private", text, "Done.").unwrap();
        engine.observe(&caller, &Event::TurnEnded { completed: true, reply: None });
    }
    let lesson = json!({"content": "Always lint before a commit.", "trigger": "committing"});
    engine.call_tool(&caller, "evolve_save_guideline", &lesson).unwrap();
    scratch.host.reply("Merging quokka files");
    run(&engine, "titles rename-now private");
    run(&engine, "index");
    let handoff = &engine.features.handoff;
    handoff.preview(&Chat::local("private"), &session, &NoteOptions::without_model()).unwrap();
    engine.features.guidelines.catch_up().unwrap();

    let holders = files_with_the_word(&scratch).join(" ");
    assert!(holders.contains("clew.db") && holders.contains("index/search"), "{holders}");
    (scratch, db, engine)
}

fn run(engine: &Engine, typed: &str) -> String {
    reply(engine, &owner(), "clew", typed)
}

fn files_with_the_word(scratch: &Scratch) -> Vec<String> {
    let files = walkdir::WalkDir::new(scratch.profile.home().root()).into_iter().flatten();
    let has_word = |path: &String| {
        let bytes = std::fs::read(path).unwrap_or_default().to_ascii_lowercase();
        !path.contains("state.db") && bytes.windows(WORD.len()).any(|it| it == WORD.as_bytes())
    };
    files.map(|file| file.path().display().to_string()).filter(has_word).collect()
}

#[test]
fn a_deleted_chat_leaves_every_file_with_the_features_on_or_off_and_its_lesson_stays() {
    for enabled in [true, false] {
        let (scratch, db, _running) = planted();
        FEATURES.iter().for_each(|name| scratch.set(&format!("{name}.enabled"), enabled));
        db.delete_session("private").unwrap();

        let engine = Engine::new(scratch.another_engine());
        assert!(engine.hurry(|_| {}).is_empty());

        assert_eq!(files_with_the_word(&scratch), [""; 0], "enabled: {enabled}");
        scratch.set("guidelines.enabled", true);
        assert!(
            run(&Engine::new(scratch.another_engine()), "guidelines list").contains("Always lint")
        );
    }
}

#[test]
fn an_excluded_chat_is_erased_and_stays_out_until_it_is_let_back_in() {
    let (scratch, db, engine) = planted();
    let is_found = |engine: &Engine| run(engine, "search quokka").contains("private");
    assert!(is_found(&engine));

    let answer = run(&engine, "exclude private");
    assert!(
        answer.contains("Hermes' own store still has") && answer.contains("always-lint"),
        "{answer}"
    );
    assert_eq!(files_with_the_word(&scratch), [""; 0]);

    db.add_turn("private", RULE, "Noted.").unwrap();
    std::fs::remove_dir_all(scratch.profile.index_dir("")).unwrap();
    let (engine, calls) = (Engine::new(scratch.another_engine()), scratch.host.requests().len());
    run(&engine, "work");
    assert!(run(&engine, "handoff draft private").contains(WORD));
    assert!(!is_found(&engine) && run(&engine, "topics private").contains("--undo private"));
    assert!(scratch.host.requests()[calls..].iter().all(|it| !format!("{it:?}").contains(WORD)));
    assert_eq!(files_with_the_word(&scratch), [""; 0]);
    assert!(run(&engine, "exclude --list").contains("private"));

    run(&engine, "exclude --undo private");
    assert!(is_found(&engine));
}

#[test]
fn the_setting_keeps_out_a_folder_or_a_project_and_their_subagents() {
    for (written, is_out) in
        [("folders /srv/Diary", true), ("projects NOTES", true), ("folders /srv/Dia", false)]
    {
        let (scratch, db, engine) = planted();
        let helper =
            Session { parent: Some("private".into()), ..Session::new("helper", "subagent") };
        db.add_session(&helper).unwrap();
        db.add_turn("helper", "look up the quokka", "Found.").unwrap();

        run(&engine, &format!("config exclude.{written}"));

        assert_eq!(files_with_the_word(&scratch).is_empty(), is_out, "{written}");
        assert_eq!(run(&engine, "topics helper").contains("kept out"), is_out);
        assert_eq!(run(&engine, "exclude --undo private").contains("stays out"), is_out);
        assert!(run(&engine, "search ferns").contains("other"));
    }
}

#[test]
fn a_guest_excludes_and_lists_only_their_own_chats() {
    let (_scratch, db, engine) = planted();
    let guest = add_guest(&db, "hers", "7");
    run(&engine, "exclude private");

    assert!(reply(&engine, &guest, "clew", "exclude").contains("hers is kept out"));
    assert!(
        reply(&engine, &guest, "clew", "exclude --undo private").starts_with("No chat is called")
    );
    assert!(!reply(&engine, &guest, "clew", "exclude --list").contains("private"));
}

#[test]
fn a_chat_is_known_by_the_folder_that_only_the_adapter_reports() {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    let folder = |file| scratch.write(file, "").ancestors().nth(2).unwrap().to_owned();
    let (repository, diary) = (folder("heron/.git/HEAD"), folder("diary/2026/may.md"));
    scratch.set("exclude.folders", json!([diary]));
    for (session, folder) in [("work", repository), ("private", diary)] {
        let engine = Engine::new(scratch.profile.clone());
        let caller = Caller { session: Some(session.into()), ..owner() };
        let request =
            TurnRequest { caller: caller.clone(), folder: Some(folder), ..Default::default() };
        engine.start_turn(&request);
        db.add_turn(session, "feed the quokka", "Fed.").unwrap();
        engine.observe(&caller, &Event::TurnEnded { completed: true, reply: None });
    }

    let engine = Engine::new(scratch.profile.clone());
    for search in ["search quokka", "search quokka --project heron"] {
        let found = query(&engine, &split(search)).unwrap();
        let found = found["results"].as_array().unwrap().iter().map(|it| &it["session_id"]);
        assert_eq!(Vec::from_iter(found), ["work"], "{search}");
    }
    db.delete_session("work").unwrap();
    engine.forget_deleted().unwrap();
    let kept = "SELECT group_concat(session) FROM working_folders";
    let kept = engine.profile.store().read(|db| Ok(db.query_row(kept, [], |row| row.get(0))?));
    assert_eq!(kept.ok(), Some("private".to_owned()));
}

#[test]
fn the_chats_that_a_chat_was_relayed_to_are_excluded_with_it() {
    let world = world::World::with_skills(&[]);
    let profile = &world.scratch.profile;
    for chat in ["before", "private", "next", "last"] {
        world.db.add_turn(chat, "merge the quokka files", "Done.").unwrap();
    }
    for (from, to) in [("before", "private"), ("private", "next"), ("next", "last")] {
        profile.store().write(|db| profile.chain().link(db, from, to)).unwrap();
    }

    world.run("exclude private");

    let found = world.run("search quokka");
    let found = found["results"].as_array().unwrap().iter().map(|hit| &hit["session_id"]);
    assert_eq!(Vec::from_iter(found), ["before"]);
}
