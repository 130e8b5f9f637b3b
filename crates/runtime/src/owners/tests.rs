use clew_hermes_files::state::fixture::{Fixture, Layout};
use serde_json::json;

use super::*;
use crate::fixtures::Scratch;

type Files<'a> = &'a [(&'a str, &'a str)];

/// `platform`, `platform/user` in a direct message, or `platform/user/chat/kind`.
fn caller(who: &str) -> Caller {
    let parts: Vec<_> = who.split('/').collect();
    let (user, chat, kind) = match parts[1..] {
        [user] => (user, user, "dm"),
        [user, chat, kind] => (user, chat, kind),
        _ => ("", "", ""),
    };
    let [platform, user_id, chat_id, chat_type] =
        [parts[0], user, chat, kind].map(|part| Some(part.to_owned()).filter(|it| !it.is_empty()));
    Caller { platform, user_id, chat_id, chat_type, ..Caller::default() }
}

struct Household {
    scratch: Scratch,
    history: Fixture,
}

impl Household {
    fn with(files: Files) -> Self {
        let scratch = Scratch::new();
        let history = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
        for (path, text) in files {
            scratch.write(path, text);
        }
        Self { scratch, history }
    }

    /// Stores a session for the caller, and returns them with it.
    fn visit(&self, who: &str) -> Caller {
        let caller = caller(who);
        let id = format!("s{}", self.history.state().sessions().unwrap().len());
        let Origin { platform, user_id, chat_id, chat_type } = passed(&caller).unwrap();
        let session = Session { user_id, chat_id, chat_type, ..Session::new(&id, platform) };
        self.history.add_session(&session).unwrap();
        Caller { session: Some(id), ..caller }
    }

    /// The scope of a live caller, which that of their stored session must equal.
    fn scope(&self, caller: &Caller) -> String {
        let profile = &self.scratch.profile;
        let live = profile.chat(caller).scope;
        let stored = profile.stored_session(caller.session.as_ref().unwrap()).unwrap();
        assert_eq!(profile.scope_of(&stored).unwrap(), live, "{caller:?}");
        live.to_string()
    }

    fn is_owner(&self, who: &str) -> bool {
        self.scope(&self.visit(who)) == "owner"
    }

    fn findings(&self) -> String {
        let findings = self.scratch.profile.owner_findings();
        findings.iter().map(|it| format!("{} {}\n", it.problem, it.fix)).collect()
    }
}

const PAIRED: &str = "platforms/pairing/telegram-approved.json";
const ONE_PAIRED: &str = r#"{"7": {"approved_at": 100.5}}"#;
const TWO_PAIRED: &str = r#"{"3": {"approved_at": 200}, "7": {"approved_at": 100.5}}"#;

fn env(text: &str) -> (&str, &str) {
    (".env", text)
}

fn config(text: &str) -> (&str, &str) {
    ("config.yaml", text)
}

fn setting(owners: &str) -> String {
    format!("plugins: {{entries: {{clew: {{settings: {{owners: [{owners}]}}}}}}}}")
}

#[test]
fn every_surface_knows_its_owner_from_a_stranger() {
    let number = env("WHATSAPP_ALLOWED_USERS=+4917700001");
    let (api, web, named) = (setting("api_server"), setting("WebUI"), setting("'discord:7'"));
    // The files of a profile, its owners, and strangers.
    let table: &[(Files, &str, &str)] = &[
        (&[], "cli tui desktop dashboard acp oneshot", "api_server webui telegram/7 myapp"),
        (&[config(&api)], "api_server api_server//run-1/", "webui api_server/guest"),
        (&[config(&web)], "webui", "api_server"),
        (
            &[env("TELEGRAM_ALLOWED_USERS=7")],
            "telegram/7",
            "telegram/8 telegram/7/-5/group slack/7",
        ),
        (&[env(r#"TELEGRAM_ALLOWED_USERS='["7"]'"#)], "telegram/7", "telegram/8"),
        (&[env("TELEGRAM_ALLOWED_USERS=7\nQQ_ALLOWED_USERS=a")], "telegram/7 qqbot/a", "qqbot/7"),
        (&[env("TELEGRAM_ALLOWED_USERS=7,8")], "", "telegram/7 telegram/8"),
        (&[env("SLACK_ALLOWED_USERS=*\nSMS_ALLOWED_USERS=7,*")], "", "slack/* slack/7 sms/7"),
        (&[env("TELEGRAM_GROUP_ALLOWED_USERS=7")], "", "telegram/7"),
        (&[env("TELEGRAM_ALLOWED_USERS=7"), config(&named)], "discord/7", "telegram/7"),
        (&[env("DISCORD_ALLOWED_USERS=<@!7>")], "discord/7", "discord/8 discord/7/9/thread"),
        (&[env("GATEWAY_ALLOWED_USERS=7")], "telegram/7 whatsapp/7@lid", "telegram/8 api_server"),
        (&[env("GATEWAY_ALLOWED_USERS=7,8")], "", "telegram/7"),
        (&[env("GATEWAY_ALLOWED_USERS=8\nTELEGRAM_ALLOWED_USERS=7")], "telegram/7", "telegram/8"),
        (&[env("GATEWAY_ALLOWED_USERS=@me:a.org")], "matrix/@me:a.org", "whatsapp/@lid"),
        (&[config("telegram: {allow_from: [7]}")], "telegram/7", "telegram/8"),
        (&[config("telegram: {allow_from: '7, 8'}")], "", "telegram/7"),
        (&[config("platforms: {wecom: {extra: {allowFrom: a}}}")], "wecom/a", "wecom/b"),
        (&[config("gateway: {platforms: {line: {allowed_users: [a]}}}")], "line/a", "line/b"),
        (&[config("sms: {allow_from: 7}\nplatforms: {sms: {allow_from: 8}}")], "", "sms/7 sms/8"),
        (&[config("sms: {allow_from: 8}"), env("SMS_ALLOWED_USERS=7")], "sms/7", "sms/8"),
        (&[config("sms: ["), env("SMS_ALLOWED_USERS=7")], "", "sms/7"),
        (&[env("EMAIL_ALLOWED_USERS=Me@Mail.org")], "email/me@mail.org", "email/me@mail.com"),
        (&[env("EMAIL_ALLOWED_USERS=me")], "", "email/me@mail.org"),
        (&[env("EMAIL_ALLOWED_USERS=me@a.org\nEMAIL_ALLOW_ALL_USERS=1")], "", "email/me@a.org"),
        (
            &[number],
            "whatsapp/4917700001@s.whatsapp.net whatsapp/4917700001:12@s.whatsapp.net",
            "whatsapp/4917700002@s.whatsapp.net whatsapp/88@lid whatsapp/4917700001/1@g.us/group",
        ),
        (
            &[number, ("whatsapp/session/lid-mapping-4917700001.json", r#""88""#)],
            "whatsapp/88@lid",
            "whatsapp/89@lid signal/88",
        ),
        (
            &[
                number,
                ("platforms/whatsapp/session/lid-mapping-88_reverse.json", r#""4917700001""#),
            ],
            "whatsapp/88@lid",
            "whatsapp/89@lid",
        ),
        (&[(PAIRED, ONE_PAIRED)], "telegram/7", "telegram/8 discord/7"),
        (&[("pairing/slack-approved.json", "\u{feff}{\"U1\": {}}")], "slack/U1", "slack/U2"),
        (&[(PAIRED, TWO_PAIRED)], "", "telegram/7 telegram/3"),
        (&[(PAIRED, "{")], "", "telegram/7"),
        (&[(PAIRED, ONE_PAIRED), config("allow_all_users: true")], "", "telegram/7"),
        (&[(PAIRED, ONE_PAIRED), env("SLACK_ALLOWED_USERS=U1")], "slack/U1", "telegram/7"),
        (&[(PAIRED, ONE_PAIRED), env("TELEGRAM_ALLOWED_USERS=5,7")], "telegram/5", "telegram/7"),
        (&[(PAIRED, ONE_PAIRED), env("TELEGRAM_ALLOWED_USERS=7,5")], "", "telegram/5 telegram/7"),
    ];
    for (files, owners, strangers) in table {
        let household = Household::with(files);
        for who in owners.split_whitespace() {
            assert!(household.is_owner(who), "{who} with {files:?}");
        }
        for who in strangers.split_whitespace() {
            assert!(!household.is_owner(who), "{who} with {files:?}");
        }
    }
}

#[test]
fn nobody_who_is_let_in_later_joins_or_replaces_the_owner() {
    let later = [
        (PAIRED, TWO_PAIRED, "telegram/3"),
        (PAIRED, r#"{"3": {"approved_at": 200}}"#, "telegram/3"),
        ("pairing/slack-approved.json", r#"{"U1": {"approved_at": 1}}"#, "slack/U1"),
        (".env", "TELEGRAM_ALLOWED_USERS=3", "telegram/3"),
        (".env", "TELEGRAM_ALLOWED_USERS=7,3", "telegram/3"),
        (".env", "TELEGRAM_ALLOWED_USERS=7\nDISCORD_ALLOWED_USERS=3", "discord/3"),
        (".env", "GATEWAY_ALLOWED_USERS=3", "telegram/3"),
        ("config.yaml", "slack: {allow_from: U1}", "slack/U1"),
    ];
    for first in [(PAIRED, ONE_PAIRED), (".env", "TELEGRAM_ALLOWED_USERS=7")] {
        for (path, text, newcomer) in later {
            let household = Household::with(&[first]);
            assert!(household.is_owner("cli"));

            household.scratch.write(path, text);

            assert!(!household.is_owner(newcomer), "{text} after {first:?}");
            let is_still_let_in = path != first.0 || text.contains('7');
            assert_eq!(household.is_owner("telegram/7"), is_still_let_in, "{text} after {first:?}");
        }
    }
}

#[test]
fn each_lock_out_has_its_cause_and_a_command_that_ends_it() {
    let (named, bare) = (setting("'slack:U1'"), setting("telegram"));
    let one = (".env", "TELEGRAM_ALLOWED_USERS=7");
    let record = |text| ("plugin-data/clew/owners.json", text);
    let table: &[(Files, &str, &str, &str)] = &[
        (&[one], "api_server", "does not say who", "telegram:7,api_server"),
        (&[], "my app", "does not say who", "'my app'"),
        (&[], "telegram/7", "no allow-list or pairing", "telegram:7"),
        (&[(PAIRED, TWO_PAIRED)], "telegram/7", "more than one", "telegram:ID"),
        (&[(".env", "SMS_ALLOW_ALL_USERS=yes")], "sms/7", "everyone", "sms:7"),
        (&[("config.yaml", &named)], "telegram/7", "names no account", "slack:U1,telegram:7"),
        (&[("config.yaml", &bare)], "telegram/7", "without a sender", "telegram,telegram:7"),
        (&[one, record(r#"["telegram:5"]"#)], "telegram/7", "telegram:5 became", "telegram:7"),
        (&[one, record("[")], "telegram/7", "owners.json cannot be read", "telegram:7"),
        (
            &[(".env", "DISCORD_ALLOWED_USERS=me")],
            "discord/7",
            "the id me",
            "discord:me,discord:ID",
        ),
    ];
    for (files, who, cause, value) in table {
        let household = Household::with(files);
        assert!(!household.is_owner(who));

        let findings = household.findings();
        assert!(findings.contains(cause), "{findings}");
        assert!(findings.contains(&format!("`clew config owners {value}`")), "{findings}");

        household.scratch.set("owners", value.replace("ID", "7").trim_matches('\''));
        assert!(household.is_owner(who), "{value}");
        assert_eq!(household.findings(), "");
    }
}

#[test]
fn guests_beside_the_owner_are_no_finding_and_looking_records_nothing() {
    let household =
        Household::with(&[(".env", "TELEGRAM_ALLOWED_USERS=5,7"), (PAIRED, ONE_PAIRED)]);
    for who in ["cli", "cron", "tool", "telegram", "telegram/7", "webhook/hook/w:1/webhook"] {
        household.visit(who);
    }
    let inspector = Profile::inspect(household.scratch.profile.home().clone());

    assert!(inspector.chat(&caller("telegram/5")).scope.is_owner());
    assert_eq!(household.findings(), "");
    household.scratch.profile.chat(&Caller { session: Some("s0".into()), ..Caller::default() });
    assert!(!inspector.data_dir().exists());
}

#[test]
fn a_limited_caller_is_told_why_and_learns_no_other_account() {
    let household = Household::with(&[(".env", "TELEGRAM_ALLOWED_USERS=4711")]);
    let note = |who| household.scratch.profile.chat(&caller(who)).scope_note();

    assert_eq!(note("telegram/4711"), None);
    for (who, words) in [
        ("api_server//run-1/", "`api_server`"),
        ("whatsapp/49177@s.whatsapp.net", "`whatsapp:49177`"),
        ("telegram/4711/-5/group", "this group's"),
        ("", "cannot tell"),
    ] {
        let note = note(who).unwrap();
        assert!(note.contains(words) && !note.contains("4711"), "{note}");
    }
}

#[test]
fn a_thread_shares_its_channels_scope_only_when_it_is_known_to_be_public() {
    let household = Household::with(&[]);
    let profile = &household.scratch.profile;
    let in_thread = |thread: &str| household.visit(&format!("discord/7/{thread}/thread"));
    let record = |caller: &Caller, source: serde_json::Value| {
        let update = "UPDATE sessions SET origin_json = ? WHERE id = ?";
        household
            .history
            .connection()
            .execute(update, (source.to_string(), &caller.session))
            .unwrap();
    };

    for (thread, is_automatic, is_private, expected) in [
        ("a", true, None, "hall"),
        ("b", false, Some(false), "hall"),
        ("c", false, Some(true), "c"),
        ("d", true, Some(true), "d"),
        ("e", false, None, "e"),
    ] {
        let (earlier, caller) = (in_thread(thread), in_thread(thread));
        profile.note_thread(
            &caller,
            &Thread { channel: Some("hall".into()), is_automatic, is_private },
        );
        for caller in [earlier, caller] {
            assert_eq!(household.scope(&caller), format!("group:discord:{expected}"));
        }
    }
    for (thread, source, expected) in [
        (
            "f",
            json!({"chat_id": "f", "parent_chat_id": "hall", "auto_thread_created": true}),
            "hall",
        ),
        ("g", json!({"chat_id": "g", "parent_chat_id": "hall"}), "g"),
        ("h", json!({"chat_id": "f", "parent_chat_id": "hall", "auto_thread_created": true}), "h"),
    ] {
        record(&in_thread(thread), source);
        assert_eq!(household.scope(&in_thread(thread)), format!("group:discord:{expected}"));
    }

    let group = |id: &str| Scope::Group { platform: "discord".into(), chat_id: id.into() };
    let seen_from = |thread| {
        let chat = profile.chat(&in_thread(thread));
        ["hall", "b", "c"].map(|id| chat.may_see(&group(id)))
    };
    assert_eq!([seen_from("b"), seen_from("c")], [[true, true, false], [false, false, true]]);
}

#[test]
fn resume_is_offered_only_where_hermes_takes_it() {
    let household = Household::with(&[(".env", "GATEWAY_ALLOWED_USERS=7")]);
    let profile = &household.scratch.profile;
    for (asker, past, expected) in [
        ("tui", "telegram/7", Some("/resume")),
        ("telegram/7", "telegram/7", Some("/resume")),
        ("telegram/8/-5/group", "telegram/8/-5/group", Some("/resume")),
        ("telegram/7", "cli", Some("hermes --resume")),
        ("telegram/7", "telegram/8", Some("hermes --resume")),
        ("matrix/7", "matrix/7", Some("hermes --resume")),
        ("acp", "acp", Some("hermes --resume")),
        ("telegram/7/-5/group", "telegram/8/-5/group", None),
        ("signal/8/club/group", "signal/8/club/group", None),
        ("discord/8/a/thread", "discord/8/b/thread", None),
    ] {
        let past = household.visit(past).session.unwrap();
        let offered = profile.resume_command(&profile.chat(&household.visit(asker)), &past, false);
        assert_eq!(offered, expected.map(|command| format!("{command} {past}")), "{asker}");
    }
    let in_terminal = profile.resume_command(&Chat::local(""), "it's; mine", true);
    assert_eq!(in_terminal.unwrap(), r"hermes --resume 'it'\''s; mine'");
}

#[test]
fn a_caller_that_cannot_be_placed_sees_nothing() {
    let scratch = Scratch::new();
    let orphan = Caller {
        platform: Some("subagent".into()),
        parent_session: Some("gone".into()),
        ..Caller::default()
    };

    assert_eq!(scratch.profile.chat(&orphan).scope, Scope::Nobody);
    assert_eq!(scratch.profile.chat(&Caller::default()).scope, Scope::Nobody);
}

#[test]
fn a_running_cron_job_sees_what_all_its_targets_see() {
    let scratch = Scratch::new();
    scratch.set("owners", ["telegram:7"]);
    let history = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    let (id, chat_type) = (Some("7".to_owned()), Some("dm".into()));
    let direct =
        Session { user_id: id.clone(), chat_id: id, chat_type, ..Session::new("dm", "telegram") };
    history.add_session(&direct).unwrap();

    for (job, first, targets, expected) in [
        ("mine", "7", "telegram:7", "owner"),
        ("group", "-5", "telegram:-5", "group:telegram:-5"),
        ("both", "-5", "telegram:-5,telegram:-6", "nobody"),
    ] {
        scratch.write("cron/jobs.json", json!([{"id": job, "deliver": targets}]).to_string());
        let run = Session::new(format!("cron_{job}_20260101_000000"), "cron");
        history.add_session(&run).unwrap();
        let caller = Caller {
            session: Some(run.id),
            platform: Some(run.source),
            delivery: Some(Origin { chat_id: Some(first.into()), ..Origin::new("telegram") }),
            ..Caller::default()
        };

        assert_eq!(scratch.profile.chat(&caller).scope.to_string(), expected);
    }
}
