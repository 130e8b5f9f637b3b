//! Projects, files, and chats listed without a query.

use super::*;

fn in_folder(history: &History, id: &str, folder: &str, request: &str) {
    let session = Session { cwd: Some(folder.into()), ..Session::new(id, "cli") };
    history.db.add_session(&session).unwrap();
    history.say(id, request, "Noted.");
}

#[test]
fn the_present_project_is_preferred_and_any_can_be_named() {
    let history = History::new();
    in_folder(&history, "mill", "/srv/code/mill", "bump the version");
    in_folder(&history, "barn", "/srv/code/Barn", "bump the version");
    assert_eq!(history.found("bump version"), ["barn", "mill"]);
    in_folder(&history, "current", "/srv/code/mill", "hello");
    let of = |project| history.call(json!({"query": "bump", "project": project}));

    assert_eq!(history.found("bump version"), ["mill", "barn"]);
    for (project, id) in [("barn", "barn"), ("/srv/code/Barn/", "barn"), (".", "mill")] {
        assert_eq!(ids(&of(project)), [id]);
    }
    assert!(text(&of("silo")["error"]).ends_with("one of Barn, mill"));
    let guest = history.on_telegram("dm", "bob", None);
    for project in ["silo", "mill"] {
        let refusal = history.call_as(&guest, json!({"project": project}));
        assert!(text(&refusal["error"]).contains("or in any other"), "{refusal}");
    }
}

#[test]
fn a_file_lists_the_chats_that_touched_it_with_request_and_conclusion() {
    let history = History::new();
    for (id, tool, arguments) in [
        ("read", "read_file", json!({"path": "/srv/mill/src/gear.rs"})),
        ("changed", "patch", json!({"path": "src/gear.rs", "new_string": "x"})),
        ("shell", "terminal", json!({"command": "sed -i s/a/b/ src/gear.rs"})),
        ("namesake", "patch", json!({"path": "tests/gear.rs", "new_string": "x"})),
        ("mention", "write_file", json!({"path": "notes.md", "content": "see src/gear.rs"})),
    ] {
        in_folder(&history, id, "/srv/mill", "hello");
        history.db.append(id, [Row::user(format!("task {id}"))]).unwrap();
        history.db.append(id, Row::tool_use("1", tool, &arguments, "ok")).unwrap();
        history.db.append(id, [Row::assistant(format!("finished {id}"))]).unwrap();
    }

    for path in ["src/gear.rs", "./src/gear.rs", "/srv/mill/src/gear.rs"] {
        let result = history.call(json!({"file": path, "limit": 5}));
        assert_eq!(ids(&result), ["shell", "changed", "read"]);
        let quoted = quoted(&result);
        for part in ["2 user: task changed", "changed src/gear.rs", "2 assistant: finished read"] {
            assert!(quoted.contains(part), "{part} is not in {quoted}");
        }
    }
    assert_eq!(ids(&history.call(json!({"file": "gear.rs", "query": "namesake"}))), ["namesake"]);
    let guest = history.on_telegram("dm", "bob", None);
    assert_eq!(ids(&history.call_as(&guest, json!({"file": "gear.rs"}))), NOTHING);
}

#[test]
fn pages_list_every_chat_once_whatever_the_budget() {
    let history = History::new();
    let all: Vec<_> = (0..9).map(|at| format!("chat-{at}")).collect();
    all.iter().for_each(|id| in_folder(&history, id, "/srv/mill", &"Oil the gears. ".repeat(20)));

    for filter in [json!({"project": "mill"}), json!({"after": "2001-01-01"})] {
        for (limit, budget) in [(2, 6000), (5, 1000), (10, 1000)] {
            let (mut listed, mut arguments) = (Vec::new(), filter.clone());
            (arguments["limit"], arguments["max_chars"]) = (limit.into(), budget.into());
            arguments["offset"] = 0.into();
            while !arguments["offset"].is_null() {
                let page = history.call(arguments.clone());
                assert!(tool::size(&page) <= budget);
                listed.extend(ids(&page));
                arguments["offset"] = page["next_offset"].clone();
            }
            listed.reverse();
            assert_eq!(listed, all, "{arguments}");
        }
    }
}

#[test]
fn a_list_and_a_brief_hit_give_the_correction_of_what_they_quote() {
    let history = History::new();
    let session = Session { cwd: Some("/srv/shop".into()), ..Session::new("csv", "cli") };
    history.db.add_session(&session).unwrap();
    history.say("csv", "Export the invoices", "The invoice file uses semicolons.");
    history.say("csv", "No, use commas", "Changed.");

    for arguments in [json!({"project": "shop"}), json!({"query": "semicolons", "detail": "brief"})]
    {
        let result = history.call(arguments).to_string();
        assert!(result.contains("semicolons") && result.contains("No, use commas"), "{result}");
    }
}

#[test]
fn a_page_past_the_end_is_no_failure_to_match() {
    let history = History::new();
    history.say("csv", "Export the invoices", "Done.");

    let result = history.call(json!({"query": "invoices", "offset": 5}));

    assert_eq!(
        (&result["no_match"], text(&result["message"])),
        (&Value::Null, "There are no more results.")
    );
}
