use clew_runtime::host::HostError;

use super::*;

#[test]
fn rename_now_is_blind_and_spares_the_users_title_unless_forced() {
    let world = World::titled(Layout::V22);
    world.model_says(rename("Orders table"));
    assert!(world.titles.rename_now(CHAT, false).unwrap().changed);
    assert!(!world.prompt().1.contains("Backup restore"));

    world.set_title("Mine", "user");
    assert!(world.titles.rename_now(CHAT, false).unwrap_err().to_string().contains("--force"));
    assert_eq!(world.titles.rename_now(CHAT, true).unwrap().title.unwrap(), "Orders table");
    assert_eq!(world.titles.undo(&world.session(CHAT)).unwrap().title.unwrap(), "Mine");
}

#[test]
fn undo_walks_back_and_the_restored_title_stays() {
    for layout in Layout::ALL {
        let world = World::titled(layout);
        for title in ["Orders table", "Database check"] {
            world.rename_to(title);
        }
        let undo = || world.titles.undo(&world.session(CHAT)).map(|_| world.title());
        assert_eq!([undo().unwrap(), undo().unwrap()], ["Orders table", "Backup restore"]);
        assert!(undo().unwrap_err().to_string().contains("no earlier title"));

        world.say(&BREAD);
        world.expect("Backup restore", 3);
        world.set_title("Mine", "user");
        assert!(undo().unwrap_err().to_string().contains("by hand"));
    }
}

#[test]
fn retitle_all_stops_when_the_model_is_down_and_resumes_where_it_stopped() {
    let world = World::new(Layout::V22);
    ["a", "b", "c", "d", "mine"].into_iter().for_each(|id| world.store(id, &BACKUP));
    world.store("short", &BACKUP[..1]);
    world.db.set_title("mine", Some("Mine"), Some("user")).unwrap();
    let selection = Selection { limit: None, min_messages: 3 };
    let plan = |limit| world.titles.plan(Selection { limit, ..selection }).unwrap();
    let planned = |plan: Plan| plan.chats.into_iter().map(|it| it.session_id).collect::<String>();
    let all = plan(None);
    assert_eq!((all.protected, all.too_short, world.calls()), (1, 1, 0));
    assert_eq!(planned(all), "dcba");

    world.model_says("{");
    assert_eq!(world.titles.retitle(&plan(Some(1)), |_| true).unwrap().failed.len(), 1);
    world.scratch.host.answer_with(|_| Err(HostError::Unavailable("gone".into())));
    let pass = world.titles.retitle(&plan(None), |_| true).unwrap();
    assert!(pass.remaining == 3 && pass.stopped.unwrap().contains("gone"));

    world.model_says(rename("Backup"));
    let pass = world.titles.retitle(&plan(None), |done| done < 1).unwrap();
    assert_eq!(planned(plan(None)), "ba");
    world.titles.retitle_later(selection, &pass).unwrap();
    world.work();
    let titles = ["c", "b", "a", "mine"].map(|id| world.session(id).title.unwrap());
    assert_eq!(titles, ["Backup", "Backup (2)", "Backup (3)", "Mine"]);
    assert_eq!(planned(plan(None)), "dcba", "a finished pass leaves the next one all chats");
}

#[test]
fn a_review_replays_several_lengths_and_changes_nothing() {
    let world = World::new(Layout::V22);
    world.store(CHAT, &[BACKUP, BREAD].concat());
    world.set_title("Hidden from the model", "llm");
    world.scratch.host.answer_with(|request| {
        let input = &request.messages[1].content;
        assert!(!input.contains("Hidden") && request.session.is_none());
        Ok(match request.model.as_deref() {
            Some("judge") => r#"{"reason": "apt", "score": 4}"#.into(),
            _ => rename(if input.contains("sourdough") { "Bread" } else { "Backup" }),
        })
    });
    let judge = Some(TitleSettings { title_model: "judge".into(), ..TitleSettings::default() });
    let review =
        Review { variants: vec![TitleSettings::default()], lengths: vec![1, 4, 99], judge };
    let chat = world.titles.sample_chats(5, 0).unwrap().remove(0);

    let replays = world.titles.replay(&chat, &review).unwrap().into_iter();
    let seen: Vec<_> = replays.map(|it| (it.turns, it.renamed, it.grade.unwrap().score)).collect();
    assert_eq!(seen, [(1, false, 4), (4, false, 4), (8, true, 4)]);
    assert_eq!(world.title(), "Hidden from the model");
}

#[test]
fn status_tells_when_nobody_writes_first_titles() {
    let problems = |layout, config: &str| {
        let world = World::new(layout);
        world.scratch.write("config.yaml", config);
        let findings = world.titles.status().unwrap().findings;
        findings.into_iter().map(|finding| finding.problem).collect::<String>()
    };
    let host_off = "auxiliary: {title_generation: {enabled: false}}";
    let builtin = "plugins: {entries: {clew: {settings: {titles: {first_title_mode: builtin}}}}}";
    assert!(problems(Layout::V22, host_off).starts_with("Nobody writes first titles"));
    assert!(problems(Layout::V22, "a: [").contains("unknown"));
    assert!(problems(Layout::V19, builtin).contains("cannot follow"));
    assert_eq!(problems(Layout::V19, host_off) + &problems(Layout::V22, ""), "");
}

#[test]
fn the_predecessors_settings_and_state_are_picked_up() {
    let world = World::new(Layout::V22);
    let file = "model: tiny\nevery_n_turns: 5\nmax_renames_per_session: 2\nmax_title_length: null";
    world.scratch.write("plugins/hermes-auto-titler/config.yaml", file);
    let panel = "plugins: {entries: {hermes-auto-titler: {settings: {every_n_turns: 3}}}}";
    world.scratch.write("config.yaml", panel);
    let settings = world.titles.settings();
    assert_eq!((settings.title_model.as_str(), settings.every_n_turns), ("tiny", 3));

    let record = |id: &str, base: &str, renames: u32| {
        world.store(id, &BREAD);
        world.db.set_title(id, Some(id), Some("llm")).unwrap();
        let review = json!({"candidate": format!("Bread {id}"), "confirmations": 0});
        json!({"kind": "finalize+pending", "base_title": base, "rename_count": renames, "pending_review": review})
    };
    let sessions = json!({"a": record("a", "a", 1), "b": record("b", "outdated", 0), "c": record("c", "c", 2)});
    let state = json!({"version": 1, "sessions": sessions}).to_string();
    world.scratch.write("plugin-data/hermes-auto-titler/state.json", state);
    world.model_says(APPROVE);
    world.titles.catch_up().unwrap();
    world.work();
    assert_eq!(["a", "b", "c"].map(|id| world.session(id).title.unwrap()), ["Bread a", "b", "c"]);
}
