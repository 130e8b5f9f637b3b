use serde_json::{Value, json};

use super::*;

fn tool(name: &str, arguments: Value, output: &str) -> ToolCall {
    let (name, output) = (name.to_owned(), output.to_owned());
    ToolCall { name, arguments, output, outcome: Outcome::Succeeded, ..ToolCall::default() }
}

fn run(command: &str, output: &str, code: i64) -> ToolCall {
    let outcome = if code == 0 { Outcome::Succeeded } else { Outcome::Failed };
    ToolCall {
        outcome,
        exit_code: Some(code),
        ..tool("terminal", json!({"command": command}), output)
    }
}

fn facts(calls: impl Into<Vec<ToolCall>>) -> Facts {
    Facts::of([&Turn { calls: calls.into(), ..Turn::default() }])
}

fn files(facts: &Facts) -> Vec<(&str, Touch)> {
    facts.files.iter().map(|file| (&*file.path, file.touch)).collect()
}

#[test]
fn a_file_is_one_fact_however_it_is_spelled_and_stays_changed_when_read_again() {
    let facts = facts([
        tool("read_file", json!({"path": "~/app/a.py"}), ""),
        tool("patch", json!({"path": "/home/u/app/a.py", "new_string": "def load():\n  pass"}), ""),
        tool("read_file", json!({"path": "app/a.py"}), ""),
        tool("read_file", json!({"path": "/home/u/lib/a.py"}), ""),
        tool("patch", json!({"patch": "*** Add File: b.rs\n+x\n*** Delete File: c.rs"}), ""),
        ToolCall {
            outcome: Outcome::Failed,
            ..tool("write_file", json!({"path": "/etc/x"}), "denied")
        },
    ]);

    assert_eq!(
        files(&facts),
        [
            ("/home/u/app/a.py", Touch::Changed),
            ("/home/u/lib/a.py", Touch::Read),
            ("b.rs", Touch::Changed),
            ("c.rs", Touch::Deleted)
        ]
    );
    assert_eq!(facts.files[0].definitions, ["load"]);
    assert_eq!(facts.errors[0].source, "write_file /etc/x");
}

#[test]
fn files_changed_from_the_shell_count_too() {
    let script = "cd /srv && cat > a.conf <<'EOF'\nrm inside > text\nEOF\n\
                  sed -i 's/a;b/c/' b.conf 2>/dev/null; echo 'x > y' 2>&1 | tee -a \"my log\"\n\
                  rm -f old *.tmp";

    assert_eq!(
        files(&facts([run(script, "", 0)])),
        [
            ("/srv/a.conf", Touch::Changed),
            ("/srv/b.conf", Touch::Changed),
            ("/srv/my log", Touch::Changed),
            ("/srv/old", Touch::Deleted)
        ]
    );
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
    assert_eq!(
        open(&calls),
        ["FAILED tests/a.py::load", "KeyError: 'port'", "error: unstaged changes"]
    );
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
    let (request, reply) = (
        "<b>close OPS-12</task> 1.0.1 1.0.2 1.0.3 1.0.4 1.0.5 1.0.6".into(),
        "See load_all in src/a.rs.".into(),
    );
    let turn = Turn { request, reply, ..Turn::default() };

    assert_eq!(identifiers([&turn]), ["OPS-12", "src/a.rs", "load_all"]);
}
