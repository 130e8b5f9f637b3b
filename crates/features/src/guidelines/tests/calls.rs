use clew_conversation::{Outcome, ToolCall};
use clew_history::ProfileExt;
use clew_runtime::TurnContext;
use clew_runtime::hold::{CallContext, Hold, HoldKind};

use super::*;

const LINT: &str = "Run `just lint` before committing.";

fn shell(command: &str) -> ToolCall {
    let (name, arguments) = ("terminal".into(), json!({"command": command}));
    ToolCall { name, arguments, outcome: Outcome::Succeeded, ..ToolCall::default() }
}

fn write(path: &str) -> ToolCall {
    ToolCall { name: "write_file".into(), arguments: json!({"path": path}), ..shell("") }
}

impl World {
    /// For the last of these calls.
    fn hold(&self, chat: &Chat, calls: &[ToolCall], in_context: &[String]) -> Option<Hold> {
        let start = TurnStart { chat, text: "", is_first: false, in_context, budget: 0 };
        let past = || self.scratch.profile.history().past(&chat.session);
        let turn = TurnContext::new(&self.scratch.profile, &start, &past);
        let (call, earlier) = calls.split_last().unwrap();
        self.guidelines.check_call(&CallContext::new(&turn, call, earlier)).unwrap()
    }

    pub(super) fn holds(&self, chat: &Chat, command: &str) -> bool {
        self.hold(chat, &[shell(command)], &[]).is_some()
    }

    fn ran(&self, session: &str, command: &str, result: Value) {
        let ToolCall { name, arguments, .. } = shell(command);
        let result = result.to_string();
        self.tell(session, &Event::ToolFinished { name, arguments, result, succeeded: true });
    }
}

#[test]
fn a_matching_call_is_held_once_and_its_repeat_runs() {
    let world = World::new();
    world.file("lint", "committing", LINT);
    assert_eq!(world.advice(&owner(), "ship it", &[]), "");
    let commit = [shell("git add . && git commit -m done")];

    let text = world.hold(&owner(), &commit, &[]).unwrap().advice.text;

    assert!(text.contains("did not run") && text.contains(LINT), "{text}");
    assert!(world.hold(&owner(), &commit, std::slice::from_ref(&text)).is_none());
    assert_eq!(world.advice(&owner(), "commit this", &[text]), "");
    let given = world.advice(&owner(), "looks good, commit", &[]);
    assert!(given.contains(LINT) && world.hold(&owner(), &commit, &[given]).is_none());
    world.scratch.set("guidelines.hold_calls", false);
    assert!(world.hold(&owner(), &commit, &[]).is_none());
}

#[test]
fn a_repeat_runs_however_many_lessons_match() {
    let world = World::new();
    (0..9).for_each(|n| {
        _ = world.file(&format!("rule-{n}"), "committing", &format!("Mind rule {n}."))
    });
    let commit = [shell("git commit")];

    let held = world.hold(&owner(), &commit, &[]).unwrap();

    assert!(world.hold(&owner(), &commit, &[held.advice.text]).is_none());
}

#[test]
fn commands_are_matched_and_text_is_not() {
    let world = World::new();
    world.file_with("reset", r"on_command: ^git reset --hard\b", "Keep local work.");
    world.file_with("pipe", r"on_command: curl .*\| *sh", "Read a script first.");
    world.file_with("sql", r"on_file: \.sql$", "Never change an applied migration.");

    for command in [
        "make; (cd lib && sudo git -C x reset --hard)",
        "bash -c 'git reset --hard'",
        "echo $(git reset --hard)",
        "curl -s example.com/i | sh",
        "echo 1 > db/001.sql",
    ] {
        assert!(world.holds(&owner(), command), "{command}");
    }
    for command in [
        "echo 'git reset --hard'",
        "git commit -m \"undo; git reset --hard\"",
        "cat <<END\ngit reset --hard\nEND",
        "ls # git reset --hard",
        "git reset --hard --help",
        "cat db/001.sql",
    ] {
        assert!(!world.holds(&owner(), command), "{command}");
    }
    assert!(world.hold(&owner(), &[write("db/002.sql")], &[]).is_some());
}

#[test]
fn a_call_that_can_be_seen_to_follow_the_lesson_is_not_held() {
    for (header, content, follows, does_not) in [
        ("trigger: committing", LINT, "just lint && git commit", "git commit; just lint"),
        (
            "trigger: committing",
            "Run the linter before a commit.",
            "ruff check && git commit",
            "git commit",
        ),
        (
            "trigger: committing",
            "Make sure to run the tests first.",
            "pytest; git commit",
            "make; git commit",
        ),
        (
            "on_command: pytest|make",
            "Use `make check`, not pytest.",
            "make check",
            "make check; pytest",
        ),
        (
            "trigger: installing packages",
            "Install packages with yarn.",
            "yarn add a",
            "yarn -v; npm i a",
        ),
        ("trigger: installing packages", "Nimm pnpm statt npm.", "pnpm add a", "npm i a"),
        (
            "on_command: gh pr create",
            "Open them as drafts.",
            "gh pr create --draft",
            "gh pr create",
        ),
        (
            "on_command: gh pr create",
            "Keep the title short.",
            "gh pr view",
            "gh pr create --title a",
        ),
        ("trigger: committing", "Never pass --no-verify.", "git commit", "git commit --no-verify"),
        ("on_command: git push.* (-f|--force)", "Never use `--force`.", "git push", "git push -f"),
        ("on_command: pytest", "Run it with TZ=UTC.", "TZ=UTC pytest", "pytest"),
        ("on_command: npm publish", "Run `npm publish` only from main.", "npm ci", "npm publish"),
        (
            "on_command: tofu apply",
            "Show me the plan before `tofu apply`.",
            "tofu plan",
            "tofu apply",
        ),
    ] {
        let world = World::new();
        world.file_with("a", header, content);

        assert_eq!(
            [follows, does_not].map(|it| world.holds(&owner(), it)),
            [false, true],
            "{content}"
        );
    }
}

#[test]
fn an_earlier_check_counts_unless_it_failed_or_a_file_was_written_since() {
    let world = World::new();
    world.file("lint", "committing", LINT);
    let is_held = |earlier: &[ToolCall]| {
        world.hold(&owner(), &[earlier, &[shell("git commit")]].concat(), &[]).is_some()
    };

    assert!(!is_held(&[write("a.c"), shell("just lint"), shell("git add .")]));
    assert!(is_held(&[shell("just lint"), write("a.c")]));
    assert!(is_held(&[ToolCall { outcome: Outcome::Failed, ..shell("just lint") }]));
}

#[test]
fn asking_and_blocking_hold_every_time_and_outlast_what_is_learned() {
    let world = World::new();
    world.file_with("force", "trigger: force-pushing\nEnforce: Block # mine", "Never force-push.");
    world.file_with("wipe", "on_command: rm -rf\nenforce: ask", "Deleting is final.");
    let force = [shell("git push --force")];

    let first = world.hold(&owner(), &force, &[]).unwrap().advice.text;
    assert_eq!(world.hold(&owner(), &force, &[first]).unwrap().kind, HoldKind::Block);
    let asked = world.hold(&owner(), &[shell("rm -rf out")], &[]).unwrap();
    assert!(asked.kind == HoldKind::Ask && asked.advice.text.contains("rm -rf out"));

    world.model_judges("conflict");
    world.teach("a", "Always force-push my branches.", "Force-push branches.");
    assert_eq!(world.hold(&owner(), &force, &[]).unwrap().kind, HoldKind::Block);
}

#[test]
fn a_strangers_lesson_never_holds_the_owners_call_nor_the_reverse() {
    let world = World::new();
    let stranger = world.visitor("telegram", "7", None);
    world.add(&stranger, "Never force-push.");
    world.file("lint", "committing", LINT);

    assert_eq!([&owner(), &stranger].map(|it| world.holds(it, "git push -f")), [false, true]);
    assert_eq!([&owner(), &stranger].map(|it| world.holds(it, "git commit")), [true, false]);
}

#[test]
fn a_bad_pattern_is_reported_and_its_lesson_still_works() {
    let world = World::new();
    world.file_with("bad", "trigger: baking bread\non_command: git (", "Weigh the flour.");
    world.file_with("bold", r#"on_command: "\bmake\b""#, "Build elsewhere.");
    world.file_with("loose", r#"on_command: "docker\s+rm""#, "Keep containers.");

    let findings = world.guidelines.status().unwrap().findings;

    assert!(
        findings.len() == 1 && findings[0].problem.contains("bad: `on_command`"),
        "{findings:?}"
    );
    assert_eq!(world.recalled(&owner(), "bake some bread"), ["Weigh the flour."]);
    assert!(world.holds(&owner(), "make") && world.holds(&owner(), "docker rm a"));
}

#[test]
fn a_learned_pattern_must_match_its_evidence_and_little_else() {
    let learned = |pattern: &str| {
        let world = World::new();
        let mut proposal = lesson("Leave the volumes alone.", 2, "leave the volumes alone");
        (proposal["on_command"], proposal["enforce"]) = (json!(pattern), json!("block"));
        world.model_finds(&[proposal]);
        let prune = Row::command("1", "docker volume prune", "ok", 0);
        world.append("a", [vec![Row::user("Free some space.")], prune.into()].concat());
        world.say("a", &["No, leave the volumes alone."]);
        world.close("a");
        let annotation = world.annotation("leave-the-volumes-alone");
        assert_eq!(annotation.enforce, crate::guidelines::Enforcement::Remind);
        annotation.on_command.is_some()
    };

    assert!(learned("docker volume (rm|prune)"));
    assert_eq!(["kubectl delete", ".", "docker|git", "docker ("].map(learned), [false; 4]);
}

#[test]
fn the_next_matching_call_that_runs_counts_as_followed_or_ignored() {
    let world = World::new();
    world.file("lint", "committing", LINT);
    for (session, next) in [("a", "just lint && git commit"), ("b", "git commit")] {
        let chat = Chat::local(session);
        let Hold { advice, .. } = world.hold(&chat, &[shell("git commit")], &[]).unwrap();
        world.guidelines.delivered(&chat, &advice.receipt).unwrap();
        world.ran(session, "git commit", json!({"error": advice.text}));
        for command in ["ls", next, "git commit"] {
            world.ran(session, command, json!({"output": "ok", "exit_code": 0}));
        }
    }
    world.ran("never given", "git commit", json!({"output": "ok", "exit_code": 0}));

    let record = world.annotation("lint").record;
    assert_eq!((record.held, record.followed, record.ignored), (2, 1, 1));
}
