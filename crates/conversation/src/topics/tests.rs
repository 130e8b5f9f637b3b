use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use serde_json::json;

use super::*;
use crate::{Outcome, ToolCall};

const BACKUP: [&str; 4] = [
    "restore last night's database backup",
    "the backup restore fails on the orders table",
    "restore the orders table from an older backup",
    "check that the restored database matches the backup",
];
const BREAD: [&str; 3] = [
    "my sourdough bread is dense",
    "how long should sourdough bread rise?",
    "which flour suits a sourdough starter?",
];

fn chat(requests: &[&str]) -> Vec<Turn> {
    let turn = |(request, number): (&&str, usize)| Turn {
        number,
        key: xxhash_rust::xxh3::xxh3_64(request.as_bytes()),
        request: (*request).into(),
        reply: "Done, anything else?".into(),
        ..Turn::default()
    };
    requests.iter().zip(1..).map(turn).collect()
}

fn topics(turns: &[Turn]) -> Vec<Topic> {
    Outline::default().topics(turns).to_vec()
}

fn starts(parts: &[&[&str]]) -> Vec<usize> {
    topics(&chat(&parts.concat())).iter().map(|topic| topic.first_turn).collect()
}

#[test]
fn a_lasting_change_opens_a_topic_named_in_the_users_words() {
    let found = topics(&chat(&[&["hi"][..], &BACKUP, &["thanks!"], &BREAD].concat()));

    let spans: Vec<_> = found.iter().map(|topic| (topic.first_turn, topic.last_turn)).collect();
    assert_eq!(spans, [(1, 6), (7, 9)]);
    assert!(found[0].label.to_lowercase().contains("backup"), "{found:?}");
    assert!(found[1].label.starts_with("Sourdough bread"), "{found:?}");
}

#[test]
fn a_side_question_opens_none() {
    assert_eq!(starts(&[&BACKUP, &BREAD[..1], &["ok thanks"]]), [1]);
    assert_eq!(starts(&[&BACKUP, &BREAD[..1], &BACKUP]), [1]);
    assert_eq!(starts(&[&BACKUP, &BREAD[..2], &BACKUP]), [1]);
}

#[test]
fn terse_turns_with_nothing_in_common_open_none() {
    assert_eq!(starts(&[&BACKUP, &["run it", "show the log", "commit that", "push"]]), [1]);
}

/// A turn in one project's words, which changes a file and may commit it.
fn work(request: &str, file: &str, commits: bool) -> Turn {
    let call = |name: &str, arguments| ToolCall {
        name: name.into(),
        arguments,
        outcome: Outcome::Succeeded,
        ..ToolCall::default()
    };
    let mut calls = vec![call("patch", json!({"path": file}))];
    calls.extend(commits.then(|| call("terminal", json!({"command": "git commit -am fix"}))));
    let reply = format!("{request}: the shop's order service builds and its checks pass.");
    Turn { calls, reply, ..chat(&[request]).remove(0) }
}

#[test]
fn a_commit_and_other_files_open_a_task_in_the_same_words() {
    let first_turns = |commits, file| {
        let turns = [
            work("fix the rounding of order totals", "totals.rs", false),
            work("totals are still rounding down", "totals.rs", commits),
            work("export each order as an invoice", file, false),
            work("the invoice export needs a date", file, false),
            work("name the invoice export by month", file, false),
        ];
        let turns: Vec<_> =
            turns.into_iter().zip(1..).map(|(it, number)| Turn { number, ..it }).collect();
        topics(&turns).iter().map(|topic| topic.first_turn).collect::<Vec<_>>()
    };

    assert_eq!(first_turns(true, "invoice.rs"), [1, 3]);
    assert_eq!(first_turns(false, "totals.rs"), [1]);
}

#[test]
fn a_request_that_stands_on_its_own_starts_a_task_at_once() {
    let starts = |before: &[&str], request| {
        Outline::default().starts_task(&chat(before), &chat(&[request])[0])
    };

    assert!(starts(&["hi"], BACKUP[0]) && starts(&BACKUP, BREAD[1]));
    for follow_up in ["ok do it", "restore the orders too", "No, wrong server and wrong region"] {
        assert!(!starts(&BACKUP, follow_up), "{follow_up}");
    }
}

#[test]
fn words_alone_serve_other_scripts() {
    let chinese = ["数据库备份失败了", "恢复昨天的数据库备份", "备份文件在哪里"];
    let trip = ["我想去桂林旅游", "桂林旅游住哪个酒店", "桂林的酒店多少钱"];
    assert_eq!(starts(&[&chinese, &trip]), [1, 4]);
    let russian = ["сервер не отвечает", "перезапусти сервер", "проверь логи сервера"];
    assert_eq!(starts(&[&russian, &["рецепт борща", "сколько варить борщ"]]), [1, 4]);
}

#[test]
fn asking_again_reads_only_the_new_turn() {
    let (mut turns, mut outline) = (chat(&BACKUP.repeat(3)), Outline::default());
    outline.topics(&turns[..11]);
    turns[4..8].iter_mut().for_each(|turn| turn.request = BREAD[0].into());

    assert_eq!([outline.topics(&turns).len(), topics(&turns).len()], [1, 3]);
}

#[test]
fn a_short_request_is_its_own_label() {
    for (request, label) in [
        ("Hi! Could you please move DNS to the new registrar?", "Move DNS to the new registrar"),
        ("upgrade to Python 3.11 please", "Upgrade to Python 3.11"),
        ("src/foo_bar.rs panics", "src/foo_bar.rs panics"),
        ("你好，帮我恢复数据库备份吧", "恢复数据库备份"),
        ("hello", "Hello"),
        (
            "see https://ci.example.net/runs/7 why is the nightly job red?",
            "Why is the nightly job red",
        ),
        ("open /srv/app/conf/site.toml", "Open site.toml"),
        ("rename the billing exports in the international warehouse", "Rename the billing exports"),
        ("请帮我排查在线支付的回调", "排查在线支付的回调"),
    ] {
        assert_eq!(key_phrase(&chat(&[request]), 40), label);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..Default::default() })]

    #[test]
    fn updates_and_undos_end_where_a_fresh_reading_does(
        steps in prop::collection::vec((0..10_usize, 1..4_usize), 1..14),
    ) {
        let (mut outline, mut requests) = (Outline::default(), Vec::new());
        for (choice, count) in steps {
            match choice {
                0..4 => requests.extend(&BACKUP[..count]),
                4..7 => requests.extend(&BREAD[..count]),
                7 => requests.push("ok"),
                _ => requests.truncate(requests.len().saturating_sub(count)),
            }
            let turns = chat(&requests);
            prop_assert_eq!(outline.topics(&turns), topics(&turns));
        }
    }

    #[test]
    fn a_label_fits_for_any_text(text in "(\\PC|[a-c ./_-]|漢){0,120}", columns in 0..50_usize) {
        prop_assert!(clew_text::cut::width(&key_phrase(&chat(&[&text]), columns)) <= columns);
    }
}
