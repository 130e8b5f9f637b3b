use clew_runtime::host::{HostError, ModelReply, ModelRequest, SwapOutcome, TitleSwap};
use clew_runtime::ledger::Provenance;
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::*;

/// What `/title` does.
fn type_title(db: &Connection, session: &str, title: &str) {
    let source = db.column_exists(None::<&str>, "sessions", "title_source").unwrap();
    let stamp = if source { ", title_source = 'user'" } else { "" };
    let update = format!("UPDATE sessions SET title = ?{stamp} WHERE id = ?");
    db.execute(&update, [title, session]).unwrap();
}

#[test]
fn a_title_typed_during_a_model_call_wins() {
    for layout in Layout::ALL {
        let world = World::new(layout);
        let path = world.db.state().path().to_owned();
        world.scratch.host.answer_with(move |_| {
            type_title(&Connection::open(&path).unwrap(), CHAT, "Taxes");
            Ok(rename("Backup restore"))
        });
        world.say(&[BACKUP, BREAD].concat());
        world.expect("Taxes", 1);
    }
}

#[test]
fn a_title_of_unknown_origin_is_protected() {
    for (layout, source) in [(Layout::V19, None), (Layout::V22, None), (Layout::V22, Some("sync"))]
    {
        let world = World::new(layout);
        world.store(CHAT, &BACKUP);
        world.db.set_title(CHAT, Some("Old"), source).unwrap();
        world.say(&BREAD);
        world.expect("Old", 0);
    }
}

#[test]
fn a_title_of_clews_that_the_user_types_back_is_the_users() {
    let world = World::titled(Layout::V19);
    type_title(world.db.connection(), CHAT, "Taxes");
    world.say(&BACKUP[..1]);
    type_title(world.db.connection(), CHAT, "Backup restore");
    world.say(&BREAD);
    assert_eq!(world.calls(), 1);
}

#[test]
fn a_derived_title_is_replaced_unseen_and_without_confirmation() {
    let world = World::new(Layout::V22);
    world.say(&BACKUP[..1]);
    assert_eq!((world.title().as_str(), world.calls()), ("", 0), "the first title is Hermes'");

    world.set_title("restore last nigh…", "derived");
    world.play(rename("Backup restore"), &BACKUP[1..2]);
    assert!(!world.prompt().1.contains("current-title"));
    assert_eq!(world.session(CHAT).title_source.unwrap(), "llm");
}

#[test]
fn the_first_title_is_claimed_on_0_19_except_in_threads() {
    let world = World::new(Layout::V19);
    let thread =
        |id, source| Session { chat_type: Some("thread".into()), ..Session::new(id, source) };
    for session in [thread("left", "discord"), thread("claimed", "slack")] {
        world.db.add_session(&session).unwrap();
        world.answer(&session.id, BREAD[0]);
    }
    assert_eq!(world.session("left").title, None);
    assert_eq!(world.session("claimed").title.unwrap(), "Sourdough bread is dense");
}

#[test]
fn chats_that_earn_one_title_all_get_a_distinct_one_within_the_width() {
    let world = World::new(Layout::V19);
    world.set("max_display_width", 20);
    world.model_says(rename("Import error in app"));
    let earn = |id: String| {
        world.store(&id, &["import error in the app"]);
        world.titles.rename_now(&id, false).unwrap().title.unwrap()
    };
    let titles: Vec<_> = (0..11).map(|number| earn(number.to_string())).collect();
    assert_eq!(titles[..2], ["Import error in app", "Import error (2)"]);
    assert!(titles.iter().all(|it| it.len() <= 20 && it.starts_with("Import error")), "{titles:?}");
    assert!(!world.titles.rename_now("1", false).unwrap().changed);
}

/// A Hermes in which the user may type a title before or after any step that Clew takes.
struct Meddler {
    host: Arc<dyn clew_runtime::Host>,
    state: Mutex<Meddling>,
}

struct Meddling {
    db: Connection,
    session: String,
    dice: u64,
    typed: Option<String>,
}

impl Meddler {
    fn roll(&self, sides: u64) -> u64 {
        let mut state = guard(&self.state);
        state.dice = xxh3_64_with_seed(b"dice", state.dice);
        state.dice % sides
    }

    /// Also checks that the last typed title still stands, before another can hide its loss.
    fn meddle(&self) {
        let types = self.roll(12) == 0;
        let state = &mut *guard(&self.state);
        let query = "SELECT title FROM sessions WHERE id = ?";
        let title: Option<String> =
            state.db.query_row(query, [&state.session], |it| it.get(0)).unwrap();
        assert!(state.typed.is_none() || title == state.typed, "lost in {}", state.session);
        if types {
            let typed = state.typed.insert(format!("Mine {}", state.dice));
            type_title(&state.db, &state.session, typed);
        }
    }

    fn around<T>(&self, step: impl FnOnce() -> T) -> T {
        self.meddle();
        let outcome = step();
        self.meddle();
        outcome
    }
}

impl clew_runtime::Host for Meddler {
    fn complete(&self, _: &ModelRequest) -> Result<ModelReply, HostError> {
        let text = rename(&format!("Backup {}", self.roll(1 << 30)));
        self.around(|| Ok(ModelReply { text, ..ModelReply::default() }))
    }

    fn swap_title(&self, swap: &TitleSwap) -> Result<SwapOutcome, HostError> {
        let outcome = self.around(|| self.host.swap_title(swap));
        // Now and then Hermes writes the title, but its answer is lost.
        if self.roll(10) == 0 { Err(HostError::Unavailable("gone".into())) } else { outcome }
    }

    fn skills(&self, platform: &str) -> Result<serde_json::Value, HostError> {
        self.host.skills(platform)
    }

    fn inject(&self, session: &str, messages: &[String]) -> Result<bool, HostError> {
        self.host.inject(session, messages)
    }

    fn notify(&self, session: &str, text: &str) -> Result<bool, HostError> {
        self.host.notify(session, text)
    }
}

#[test]
fn no_user_title_is_lost_in_a_thousand_interleavings() {
    for (layout, seeds) in [(Layout::V19, 0..500), (Layout::V22, 500..1000)] {
        let world = World::new(layout);
        let settings = json!({
            "min_interval_minutes": 0, "every_n_turns": 1, "follow_topics": false,
            "rename_confirmations": 0, "first_title_mode": "plugin",
        });
        world.scratch.set("titles", settings);
        world.scratch.set("budget", json!({"daily_calls": 1_000_000, "daily_tokens": 1 << 30}));
        world.scratch.set("embeddings", false);
        let db = Connection::open(world.db.state().path()).unwrap();
        let state = Mutex::new(Meddling { db, session: String::new(), dice: 0, typed: None });
        let user = Arc::new(Meddler { host: world.scratch.host.clone(), state });
        let profile = Profile::new(world.scratch.profile.home().clone(), user.clone());
        let world = World { titles: Titles::new(profile.clone()), ..world };
        let mut raced = 0;
        for seed in seeds {
            let id = seed.to_string();
            let mut state = guard(&user.state);
            (state.session, state.dice, state.typed) = (id.clone(), seed, None);
            drop(state);
            for request in &BACKUP[..2] {
                world.store(&id, &[request]);
                // Failures are part of the game. What counts is what `meddle` finds.
                let _ = user.around(|| match user.roll(4) {
                    0 => world.titles.claim_first_title(&id),
                    1 => world.titles.rename_now(&id, false).map(drop),
                    _ => {
                        world.tell(&id, &Event::TurnEnded { completed: true, reply: None });
                        world.scratch.run_tasks(&world.titles).into_iter().collect()
                    }
                });
            }
            profile.queue().cancel(NAME, evaluate::EVALUATE, &id).unwrap();
            let history = profile.ledger().history(&id).unwrap();
            let clew_wrote = history.iter().any(|change| change.source != Provenance::User);
            raced += usize::from(clew_wrote && guard(&user.state).typed.is_some());
        }
        assert!(raced > 100, "only {raced} chats were titled by both");
    }
}
