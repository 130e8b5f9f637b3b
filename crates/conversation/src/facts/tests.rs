use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn tool(name: &str, arguments: Value, output: &str) -> ToolCall {
    let (name, output) = (name.to_owned(), output.to_owned());
    ToolCall { name, arguments, output, outcome: Outcome::Succeeded, ..ToolCall::default() }
}

fn run(command: &str, output: &str, code: i64) -> ToolCall {
    let outcome = if code == 0 { Outcome::Succeeded } else { Outcome::Failed };
    let call = tool("terminal", json!({"command": command}), output);
    ToolCall { outcome, exit_code: Some(code), ..call }
}

fn facts(calls: impl Into<Vec<ToolCall>>) -> Facts {
    Facts::of([&Turn { calls: calls.into(), ..Turn::default() }])
}

/// The files that were touched, with `-` before those deleted and `?` before those only read.
fn files(facts: &Facts) -> String {
    let shown = facts.files.iter().map(|File { path, touch, .. }| match touch {
        Touch::Changed => path.clone(),
        Touch::Deleted => format!("-{path}"),
        Touch::Read => format!("?{path}"),
    });
    shown.collect::<Vec<_>>().join(" ")
}

fn changes(call: ToolCall) -> String {
    let mut facts = facts([call]);
    facts.files.retain(|file| file.touch != Touch::Read);
    files(&facts)
}

#[test]
fn a_file_is_one_fact_however_it_is_spelled_and_stays_changed_when_read_again() {
    let facts = facts([
        tool("read_file", json!({"path": "~/app/a.py"}), ""),
        tool("patch", json!({"path": "/home/u/app/a.py", "new_string": "def load():\n  pass"}), ""),
        tool("read_file", json!({"path": "app/a.py"}), ""),
        tool("read_file", json!({"path": "/home/u/lib/a.py"}), ""),
        tool("patch", json!({"patch": "*** Add File: b.rs\n+x\n*** Delete File: c.rs"}), ""),
        failing(tool("write_file", json!({"path": "/etc/x"}), "denied")),
    ]);

    assert_eq!(files(&facts), "/home/u/app/a.py ?/home/u/lib/a.py b.rs -c.rs");
    assert_eq!(facts.files[0].definitions, ["load"]);
    assert_eq!(facts.errors[0].source, "write_file /etc/x");
}

#[test]
fn files_changed_from_the_shell_count_too() {
    let script = "cd /srv && cat > a.conf <<'EOF'\nrm inside > text\nEOF\n\
                  sed -i 's/a;b/c/' b.conf 2>/dev/null; echo 'x > y' 2>&1 | tee -a \"my log\"\n\
                  rm -f old *.tmp";

    let expected = "/srv/a.conf /srv/b.conf /srv/my log -/srv/old";
    assert_eq!(files(&facts([run(script, "", 0)])), expected);
}

#[test]
fn an_error_stays_open_until_the_same_work_succeeds() {
    let traceback = "Traceback (most recent call last):\n  raise KeyError(k)\nKeyError: 'port'";
    let mut calls = vec![
        run("cd app && pytest tests/a.py -q", "FAILED tests/a.py::load\n1 failed", 1),
        run("python migrate.py", traceback, 1),
        run("git pull | cat", "error: unstaged changes", 0),
        run("ls missing", "ls: cannot access 'missing'", 2),
        run("pytest tests/b.py", "=== 3 passed ===", 0),
    ];
    let open = |calls: &[ToolCall]| -> Vec<String> {
        facts(calls).errors.into_iter().map(|error| error.message).collect()
    };
    let errors = ["FAILED tests/a.py::load", "KeyError: 'port'", "error: unstaged changes"];
    assert_eq!(open(&calls), errors);
    assert_eq!(facts(&*calls).commands[4].ending, "3 passed");
    let verifying: Vec<_> = facts(&*calls).commands.iter().map(|run| run.verifies).collect();
    assert_eq!(verifying, [true, false, false, false, true]);

    calls.extend([run("pytest -x", "9 passed", 0), run("git stash && git pull", "Done", 0)]);
    assert_eq!(open(&calls), ["KeyError: 'port'"]);
}

#[test]
fn searching_for_errors_is_no_failure() {
    assert_eq!(error_line(&run("grep -r error log | head", "error: disk full", 0)), None);
}

#[test]
fn the_task_list_is_replaced_or_merged_as_the_tool_does() {
    let item = |id, text| json!({"id": id, "content": text, "status": "pending"});
    let facts = facts([
        tool("todo", json!({"todos": [item("1", "dropped")]}), ""),
        tool("todo", json!({"todos": [item("1", "build"), item("2", "ship")]}), ""),
        tool("todo", json!({"merge": true, "todos": [{"id": "1", "status": "completed"}]}), ""),
        tool("todo", json!({}), ""),
    ]);

    let todos: Vec<_> = facts.todos.iter().map(|todo| (&*todo.text, todo.open)).collect();
    assert_eq!(todos, [("build", false), ("ship", true)]);
    assert_eq!(facts.actions, []);
}

#[test]
fn other_tools_leave_an_action_unless_they_only_look() {
    let create = json!({"action": "create", "name": "backup", "prompt": "long ".repeat(50)});
    let facts = facts([
        tool("web_search", json!({"query": "cron"}), ""),
        tool("cronjob", json!({"action": "list"}), ""),
        tool("cronjob", create, "job_id: e6bf\nrepeat: forever"),
    ]);

    assert_eq!(facts.actions.len(), 1);
    assert_eq!(facts.actions[0].details, ["action=create", "name=backup", "job_id=e6bf"]);
}

#[test]
fn identifiers_that_the_user_gave_come_first() {
    let request = "<b>close OPS-12</task> 1.0.1 1.0.2 1.0.3 1.0.4 1.0.5 1.0.6".into();
    let turn = Turn { request, reply: "See load_all in src/a.rs.".into(), ..Turn::default() };

    assert_eq!(identifiers([&turn]), ["OPS-12", "src/a.rs", "load_all"]);
}

#[test]
fn the_task_list_is_read_in_every_form_that_the_tool_takes() {
    let list = r#"[{"id": 1, "content": "sand"}, "{\"id\": 2, \"content\": \"paint\"}"]"#;
    let merge = json!({"merge": "true", "todos": {"id": "1", "status": "Completed"}});
    let facts = facts([
        tool("todo_list", json!({"todos": list}), ""),
        tool("todo_list", merge, ""),
        stopped(tool("todo_list", json!({"todos": []}), "")),
        tool("todoist_add", json!({"text": "milk"}), ""),
    ]);

    let todos: Vec<_> = facts.todos.iter().map(|todo| (&*todo.text, todo.open)).collect();
    assert_eq!(todos, [("sand", false), ("paint", true)]);
    assert_eq!(facts.actions[0].tool, "todoist_add");
}

fn stopped(call: ToolCall) -> ToolCall {
    ToolCall { outcome: Outcome::Unanswered, output: "The user said no.".into(), ..call }
}

fn failing(call: ToolCall) -> ToolCall {
    ToolCall { outcome: Outcome::Failed, ..call }
}

#[test]
fn a_failure_counts_though_the_line_exits_with_zero() {
    for (command, output) in [
        ("go test ./... | tail -3", "ok  \tshop/db\t0.2s\nFAIL"),
        ("go vet ./... || true", "cart/sum.go:8:2: unreachable code"),
        ("cargo test 2>&1 | tail", "test result: FAILED. 3 passed; 1 failed"),
        ("cargo build; echo done", "error[E0308]: mismatched types\ndone"),
        ("pytest -q | tee log", "\x1b[31m2 failed\x1b[0m, 5 passed in 0.31s"),
        ("pytest | tail -1", "===== 1 error in 0.12s ====="),
        ("python -m unittest 2>&1 | tail -1", "FAILED (errors=2)"),
        ("npx jest | tail", "Tests:       1 failed, 8 passed, 9 total"),
        ("npx vitest run | tail", "      Tests  2 failed | 4 passed (6)"),
        ("npm test | tail", "  4 passing (9ms)\n  1 failing"),
        ("node --test | tail", "# pass 3\n# fail 1"),
        ("npx tsc | head", "src/a.ts(3,7): error TS2322: Type 'string' is not assignable"),
        ("npm ci 2>&1 | tail", "npm error code ERESOLVE"),
        ("pip install nope | tail -1", "ERROR: No matching distribution found for nope"),
        ("sudo apt-get install nope | cat", "E: Unable to locate package nope"),
        ("mvn -q verify | tail", "[ERROR] Tests run: 4, Failures: 1, Errors: 0"),
        ("mvn package | tail", "[INFO] BUILD FAILURE"),
        ("./gradlew build | tail", "BUILD FAILED in 4s"),
        ("dotnet test | tail", "Failed!  - Failed:     1, Passed:     6"),
        ("bundle exec rspec | tail", "12 examples, 1 failure"),
        ("rake test | tail", "5 runs, 9 assertions, 0 failures, 1 errors, 0 skips"),
        ("vendor/bin/phpunit | tail", "Tests: 7, Assertions: 9, Failures: 2."),
        ("mix test | tail", "1 doctest, 8 tests, 2 failures"),
        ("swift test | tail", "\t Executed 4 tests, with 1 failure (0 unexpected)"),
        ("(cd out && make) 2>&1 | tail", "make[1]: *** [all] Error 2"),
        ("gcc a.c |& head", "a.c:4:1: error: expected ';'"),
        ("./verify.sh | tail", "ERROR: the copy differs"),
        ("ctest | tail", "80% tests passed, 1 tests failed out of 5"),
        ("make test > t.log 2>&1; tail t.log", "not ok 3 - rounds up"),
        ("bash -c 'cargo test | tail'", "error: test failed, to rerun pass `--lib`"),
        ("./sync.sh; echo \"exit: $?\"", "copying\nexit: 3"),
        ("make lint >/dev/null && echo fine || echo broken", "broken"),
        ("curl -s https://example.com/a", r#"{"status":403,"error":"no access"}"#),
        ("curl -s example.com/a | jq .", "{\n  \"error\": {\n    \"type\": \"quota\"\n  }\n}"),
        ("curl -s example.com/a", r#"{"data":null,"errors":[{"message":"no field"}]}"#),
        ("curl -i example.com/a", "HTTP/2 302\n\nHTTP/2 500\nserver: x"),
        ("curl -s -o /dev/null -w '%{http_code}' example.com", "404"),
        ("curl example.com", "<html><head><title>502 Bad Gateway</title>"),
        ("wget -qO- example.com/a", r#"{"detail":"Not Found"}"#),
        ("curl -sS example.com | head", "curl: (6) Could not resolve host"),
    ] {
        let Facts { commands, errors, .. } = facts([run(command, output, 0)]);
        assert_eq!((commands[0].outcome, errors.len()), (Outcome::Failed, 1), "{command}");
    }
}

#[test]
fn output_that_only_shows_words_of_failure_is_none() {
    for (command, output) in [
        ("cat ci.log | tail", "--- FAIL: TestSum (0.00s)\nFAIL"),
        ("git -C app log --format=%s | head", "error: handle empty carts"),
        ("find . -name '*.log' | xargs grep -h FAILED", "FAILED tests/a.py::b"),
        ("docker compose logs web | tail", "Traceback (most recent call last):"),
        ("gh run view 7 --log | tail", "npm ERR! code 1"),
        ("./rotate.sh; cat old.log", "BUILD FAILED in 2s"),
        ("pytest | tail -1; cat old.log", "4 passed in 1s\n1 failed in 2s"),
        ("python -c 'print(open(log).read())' | tail", "FAIL"),
        ("cargo fmt; git diff", "+error: bad input\n-FAIL"),
        ("cargo test | tail", "error: no such user\ntest result: ok. 4 passed; 0 failed"),
        ("pytest -s | tail", "Traceback (most recent call last):\nOSError: gone\n3 passed in 1s"),
        ("npm test | tail", "Tests:       0 failed, 9 passed\nError: logged on exit"),
        ("rspec | tail", "blocks after 3 failed logins\n12 examples, 0 failures"),
        ("gcc a.c | head", "a.c:4:1: warning: unused variable 'error'"),
        ("pnpm test || npm test", "sh: 1: pnpm: not found"),
        ("./check.sh; echo $?", "error: as expected\n0"),
        ("go test ./...", "FAIL"),
        ("curl example.com/ci.log | tail", "FAIL"),
        ("curl example.com/a", r#"{"error":null,"errors":[],"status":200,"last":{"error":"x"}}"#),
        ("curl example.com/a | jq -c '.[]'", "{\"status\":200}\n{\"status\":500}"),
        ("curl -iL example.com", "HTTP/1.1 401 Unauthorized\n\nHTTP/1.1 200 OK"),
        ("curl example.com/a | jq .count", "404"),
        ("curl example.com | head -1", "<html>\ncurl: (23) Failure writing output"),
    ] {
        assert_eq!(error_line(&run(command, output, 0)), None, "{command}");
    }
}

const TEST_FAILED: &str = "--- FAIL: TestSum (0.00s)\nFAIL\tshop/cart\t0.1s\nFAIL";
const CONFLICT: &str = "CONFLICT (content): Merge conflict in a.txt";

fn stays_open(command: &str, output: &str, later: &str) -> bool {
    !facts([run(command, output, 1), run(later, "", 0)]).errors.is_empty()
}

#[test]
fn later_work_resolves_an_error() {
    for (command, output, later) in [
        ("go test ./cart -run TestSum -v", TEST_FAILED, "go test ./... | tail"),
        ("go test ./...", TEST_FAILED, "go test ./cart -run TestSum"),
        ("go test ./...", TEST_FAILED, "go test ./cart/..."),
        ("go test -tags=slow ./cart", TEST_FAILED, "just test:all"),
        ("go build ./cmd/shop", "", "make test"),
        ("go build ./cart", "", "go vet ./..."),
        ("flake8", "sh: 1: flake8: not found", "ruff check"),
        ("gh api repos/a/b/issues/9", "gh: Not Found (HTTP 404)", "gh api repos/a/b/issues/8"),
        ("cargo check", "", "cargo +stable test --workspace"),
        ("cargo clippy && cargo test", "error: could not compile `a`", "cargo clippy"),
        ("pytest tests/a.py::load", "", "uv run python -m pytest tests --tb short"),
        ("pytest", "FAILED tests/a.py::load - KeyError", "pytest tests/a.py"),
        ("npx jest src/a.test.ts", "", "pnpm test"),
        ("npx eslint src", "", "npm run lint"),
        ("./mvnw test -Dtest=CartTest", "", "mvn clean verify"),
        ("task fmt && task lint && task test", "[lint] ERROR task failed", "task lint"),
        ("git add a && git commit -m 'a b' && git push", "! [rejected]", "git push -u origin a"),
        ("git fetch && git merge origin/main", CONFLICT, "git commit --no-edit"),
        ("git pull --rebase", CONFLICT, "GIT_EDITOR=true git rebase --continue"),
        ("pip install lxml==9", "", "uv pip install lxml"),
        ("npm ci", "", "npm install --legacy-peer-deps"),
        ("python tools/load.py", "", ".venv/bin/python3.12 /srv/tools/load.py --force"),
        ("cd nope && make docs", "bash: cd: nope: No such file", "make docs"),
        ("convert --fast a.png", "convert: unknown option --fast", "convert b.png c.jpg"),
        ("curl -f http://localhost:81/up", "", "curl -s localhost:81/up?full=1"),
        ("sed -i s/a/b/ x.go", "sed: 1: bad flag", "perl -pi -e s/a/b/ x.go"),
    ] {
        assert!(!stays_open(command, output, later), "{command}, then {later}");
    }
}

#[test]
fn other_work_leaves_an_error_open() {
    for (command, output, later) in [
        ("go test ./...", TEST_FAILED, "go test ./db"),
        ("go test ./cart", TEST_FAILED, "go test ./cart -run TestOther"),
        ("go build ./... && go test ./...", TEST_FAILED, "go build ./..."),
        ("pytest", "", "npm test"),
        ("pytest", "", "pytest --version"),
        ("pytest", "", "pytest > log &"),
        ("pytest", "", "python tests/test_one.py"),
        ("cd api && npm test", "", "cd web && npm test"),
        ("npm run test:e2e", "", "npm test"),
        ("npm run build", "", "npm test"),
        ("mypy .", "", "ruff check ."),
        ("task lint && task test", "[lint] ERROR task failed", "task test"),
        ("git push origin a", "", "git push origin b"),
        ("git push", "", "git pull && git commit -m x"),
        ("git merge main", CONFLICT, "git status"),
        ("pip install lxml", "", "pip install rich"),
        ("python migrate.py", "", "python -c 'print(1)'"),
        ("./deploy.sh prod", "", "./deploy.sh staging"),
        ("curl -f example.com/a", "", "curl example.com/b"),
        ("echo on > /etc/flag", "bash: /etc/flag: Permission denied", "ls /etc"),
    ] {
        assert!(stays_open(command, output, later), "{command}, then {later}");
    }
}

#[test]
fn a_probe_leaves_no_error() {
    for (command, output) in [
        ("shipit --help", "usage: shipit"),
        ("which rg && command -v fd", ""),
        ("git -C app cat-file -t 1a2b", "fatal: Not a valid object name"),
        ("git config user.name", ""),
        ("test -f a.lock && [ -d b ]", ""),
        ("git add -A && git commit -m x", "nothing to commit, working tree clean"),
        ("python3 -c 'import lxml'", "ModuleNotFoundError: No module named 'lxml'"),
        ("./report | python3 -c 'print(x)'", "NameError: x"),
        ("lint9 --version; make | grep -E '-x'", "grep: invalid option"),
        ("systemctl status cron", "inactive"),
        ("go test ./... | grep FAIL", ""),
        ("make && ls out/a", "ls: out/a: No such file or directory"),
    ] {
        assert_eq!(facts([run(command, output, 1)]).errors, [], "{command}");
    }
}

#[test]
fn a_call_that_was_stopped_neither_fails_nor_resolves_nor_changes() {
    let facts = facts([
        run("make test", "1 failed", 1),
        stopped(run("rm a.txt; make test", "", 1)),
        stopped(tool("write_file", json!({"path": "b.txt"}), "")),
    ]);

    assert_eq!(facts.errors.iter().map(|error| &*error.source).collect::<Vec<_>>(), ["make test"]);
    assert_eq!(facts.files, []);
}

#[test]
fn a_failed_edit_is_resolved_by_any_later_change_of_the_file() {
    let edit = |path, error| failing(tool("patch", json!({"path": path}), error));
    let facts = facts([
        edit("/app/a.rs", "error: no match"),
        edit("/app/b.rs", "error: no match"),
        edit("/ap/c.rs", "error: File not found"),
        edit("/app/x/mod.rs", "error: no match"),
        edit("/app/d.rs", "error: old_string and new_string are identical"),
        tool("write_file", json!({"path": "a.rs"}), ""),
        run("cd /app && sed -i s/a/b/ b.rs c.rs y/mod.rs", "", 0),
        tool("read_file", json!({"path": "/app/x/mod.rs"}), ""),
    ]);

    let open: Vec<_> = facts.errors.iter().map(|error| &*error.source).collect();
    assert_eq!(open, ["patch /app/x/mod.rs"]);
}

#[test]
fn changed_files_are_files() {
    for (command, expected) in [
        ("sed -i '' 's/a/b/g' x.go", "x.go"),
        ("sed -i .bak -E -e 's/a/b/' -e '/c/d' x y", "x y"),
        ("sed -Ei.bak 1d .env", ".env"),
        ("sed --in-place --expression=1d x; sed -i -f fix.sed y", "x y"),
        ("sed -i'' -ne p x; sed -n 1,5p y", "x"),
        ("perl -0777 -pi.orig -e 's/a/b/' x; perl -i -pe 1 y; perl -Mstrict z.pl", "x y"),
        (
            "git -C app mv a.c b.c && git rm -r old '*.o' && git rm --cached k",
            "app/b.c -app/a.c -old",
        ),
        (
            "mv a.txt b.txt docs; cp c.txt out/; cp -t lib d.so",
            "docs/a.txt -a.txt docs/b.txt -b.txt out/c.txt lib/d.so",
        ),
        ("cp -r src/* dist; cp ../e.md .", "e.md"),
        ("touch -d yesterday a; truncate -s 0 b; install -m 755 c bin/c", "a b bin/c"),
        ("make >a 2>>b 3>&1 >&2 2>&- <in &>c >|d >/dev/null", "a b c d"),
        ("cat <<-A >a <<'B'\n\trm x\n\tA\n> y\nB\ntouch b", "a b"),
        ("git commit -m \"$(cat <<'E'\nsay \"a > b\" :)\nE\n)\" && touch a", "a"),
        ("(cd sub && touch a); touch b; cd x/y; cd ..; touch c", "sub/a b x/c"),
        ("for f in a.py b.py; do sed -i s/x/y/ \"$f\"; done > log", "a.py b.py log"),
        ("for f in *.py; do rm $f; done; D=/srv; touch ${D}/a $HOME/b $NONE/c", "/srv/a ~/b"),
        ("if [[ $a > b ]] && (( c > 1 )); then rm x; fi # > y", "-x"),
        ("echo $((1 > 0)) 'a > b' \\> c; grep x <<< y; diff <(ls) >(wc)", ""),
        ("ls | xargs -I % mv % %.old; find . -exec sed -i s/a/b/ {} +; rm a.{c,h}", ""),
        ("sudo -u www A=1 tee 'app/[id].tsx' my\\ file", "app/[id].tsx my file"),
        ("sh -c 'echo a > b' && curl -o c.zip example.com/c", "b c.zip"),
    ] {
        assert_eq!(changes(run(command, "", 0)), expected, "{command}");
    }
    let patch = json!({"patch": "*** Move File: a.rs -> b.rs"});
    assert_eq!(changes(tool("patch", patch, "")), "b.rs -a.rs");
}

#[test]
fn a_line_that_failed_changed_what_came_before_the_failure() {
    let line = "cd app && sed -i 1d a.go && go test && rm b.go";

    assert_eq!(changes(run(line, TEST_FAILED, 1)), "app/a.go");
    assert_eq!(changes(run(line, "bash: cd: app: No such file or directory", 1)), "");
}

#[test]
fn huge_and_deep_lines_are_read_without_growing() {
    let pieces =
        ["(", "$(", "\"`", "cd a;", "a=$a$a$a;", "cat <<E ", "sh -c ", "sudo ", "x/../", "$f"];
    for piece in pieces {
        let line = format!("a=b; for f in {}; do rm {}", "c ".repeat(999), piece.repeat(5000));
        let call = run(&line, &"{\"error\n".repeat(999), 0);
        let script = shell::Script::of(&call).unwrap();
        let words = script.steps.iter().flat_map(|step| &step.words);
        assert!(words.map(|word| word.text.len()).sum::<usize>() <= 40 * line.len(), "{piece}");
        assert_eq!(facts([call]).commands.len(), 1);
    }
}

fn shell_text() -> impl Strategy<Value = String> {
    let piece = r#"[ \n;&|<>()$`'"\\{}#=*/.-]|\PC|(cd|sed -i|mv|git|go test|curl|sh -c|echo|for f in|sudo|\$f|\$\?|<<E|FAIL|python) "#;
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_line_is_read_and_its_success_resolves_it(line in shell_text(), output in shell_text()) {
        let facts = facts([run(&line, &output, 0), run(&line, &output, 1), run(&line, "", 0)]);

        prop_assert_eq!(facts.commands.len(), 1);
        prop_assert!(facts.files.iter().all(|file| !file.path.contains(['*', '\n'])));
        prop_assert!(facts.errors.is_empty() || line.contains('&'));
    }

    #[test]
    fn quoted_text_is_never_a_command(text in shell_text()) {
        let quoted = text.replace('\'', r"'\''");
        let line = format!("echo '{quoted}' > a; cat > b <<'END'\n{text}\nEND\nrm c");

        prop_assert_eq!(changes(run(&line, "", 0)), "a b -c");
    }
}
