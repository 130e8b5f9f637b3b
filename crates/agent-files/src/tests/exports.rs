use std::io::{Cursor, Write};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::records::MAX_RECORD_BYTES;

fn import(agent: Agent, bytes: impl AsRef<[u8]>) -> Result<(Vec<Conversation>, Skipped)> {
    let (folder, mut chats) = (tempfile::tempdir()?, Vec::new());
    fs::write(folder.path().join("download"), bytes)?;
    let skipped = export::read(agent, &folder.path().join("download"), &mut |chat| {
        chats.push(conversation(chat));
        Ok(())
    })?;
    Ok((chats, skipped))
}

fn one(agent: Agent, chat: &Value) -> Conversation {
    import(agent, json!([chat]).to_string()).unwrap().0.remove(0)
}

fn archive(files: &[(&str, Value)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default().large_file(true)).unwrap();
        archive.write_all(content.to_string().as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn item(id: &str) -> Value {
    Chat::new(id).turn("is a } \"quoted\\\" brace", "Yes.").chatgpt()
}

#[test]
fn chatgpt_follows_the_branch_that_the_user_kept() {
    let mut chat = Chat::new("a").turn("name a bird", "Heron.").chatgpt();
    let mut other = chat["mapping"]["a-1"].clone();
    other["message"]["content"]["parts"] = json!(["Wren."]);
    other["message"]["create_time"] = json!(2e9);
    chat["mapping"]["later"] = other;
    assert_eq!(dialogue(&one(Agent::ChatGpt, &chat)), [("name a bird", "Heron.")]);

    chat["current_node"].take();
    assert_eq!(dialogue(&one(Agent::ChatGpt, &chat)), [("name a bird", "Wren.")]);
}

#[test]
fn chatgpts_reasoning_and_citations_are_left_out_and_its_tools_are_calls() {
    let cited = "It is 4\u{e200}cite\u{e202}turn0\u{e201} in \u{e200}entity\u{e202}[\"city\",\"Oslo\",0]\u{e201}.";
    let chat =
        Chat::new("a").user("be terse").turn("add up", "hm").reply("2+2").reply("4").reply(cited);
    let mut chat = chat.chatgpt();
    let nodes = &mut chat["mapping"];
    nodes["a-0"]["message"]["metadata"] = json!({"is_visually_hidden_from_conversation": true});
    nodes["a-2"]["message"]["content"]["content_type"] = json!("thoughts");
    nodes["a-3"]["message"]["recipient"] = json!("python");
    nodes["a-4"]["message"]["author"]["role"] = json!("tool");

    let chat = one(Agent::ChatGpt, &chat);
    assert_eq!(dialogue(&chat), [("add up", "It is 4 in Oslo.")]);
    let call = &chat.turns[0].calls[0];
    assert_eq!((call.argument("code"), call.output.trim()), (Some("2+2"), "4"));
}

#[test]
fn claude_is_read_in_order_of_time_or_along_its_latest_branch() {
    let chat = Chat::new("a").turn("first", "<antThinking>hm</antThinking>one");
    let mut chat = chat.turn("secnod", "what?").turn("second", "two").claude();
    chat["chat_messages"][0]["attachments"] =
        json!([{"file_name": "a.txt", "extracted_content": "Always hum."}]);
    chat["chat_messages"].as_array_mut().unwrap().reverse();
    let read = one(Agent::Claude, &chat);
    assert_eq!(dialogue(&read), [("first", "one"), ("secnod", "what?"), ("second", "two")]);
    assert!(read.messages[1].text == "Always hum." && !read.messages[1].opens_turn());

    for (place, parent) in ["a-4", "a-1", "a-2", "a-1", "a-0", "root"].into_iter().enumerate() {
        chat["chat_messages"][place]["parent_message_uuid"] = parent.into();
    }
    assert_eq!(dialogue(&one(Agent::Claude, &chat)), [("first", "one"), ("second", "two")]);
}

#[test]
fn an_archive_gives_the_chats_of_all_its_parts() {
    let files = [
        ("export/conversations-000.json", json!([item("a"), item("b")])),
        ("export/shared_conversations.json", json!([item("shared")])),
        ("export/conversations-001.json", json!([item("c")])),
    ];
    let (chats, skipped) = import(Agent::ChatGpt, archive(&files)).unwrap();

    let ids: Vec<_> = chats.iter().map(|chat| &*chat.session.id).collect();
    assert_eq!((ids, skipped), (vec!["chatgpt:a", "chatgpt:b", "chatgpt:c"], Skipped::default()));
}

#[test]
fn a_damaged_or_oversized_chat_costs_only_itself() {
    let (whole, large) = (item("c").to_string(), "x".repeat(MAX_RECORD_BYTES));
    let list = format!(
        r#"[{}, {{"a": nul}}, {{"b": 1}}, {{"c": "{large}"}}, {}, {}"#,
        item("a"),
        item("b"),
        &whole[..40]
    );
    let (chats, skipped) = import(Agent::ChatGpt, list).unwrap();

    assert_eq!((chats.len(), skipped.unknown, skipped.damaged), (2, 1, 3));
    assert_eq!(skipped.problem.unwrap(), "chat 2 is not valid JSON");
}

#[test]
fn a_wrong_file_is_refused_with_what_was_expected() {
    let refusal = |agent, bytes: &[u8]| import(agent, bytes).unwrap_err().to_string();
    let good = archive(&[("conversations.json", json!([item("a")]))]);
    let mut bomb = good.clone();
    let size = (json!([item("a")]).to_string().len() as u64).to_le_bytes();
    let declared = bomb.windows(8).rposition(|bytes| bytes == size).unwrap();
    bomb[declared + 5] = 1;

    assert!(refusal(Agent::Claude, &good).contains("clew sources add chatgpt"));
    assert!(refusal(Agent::ChatGpt, &good[..good.len() / 2]).contains("download it again"));
    assert!(refusal(Agent::ChatGpt, &bomb).contains("unpack to over 8 GB"));
    assert!(
        refusal(Agent::ChatGpt, &archive(&[("Conversations-1.zip", json!(0))]))
            .contains("Unpack it")
    );
    for bytes in [&b""[..], b"[]", b"a shopping list", &archive(&[("user.json", json!({}))])] {
        assert!(refusal(Agent::ChatGpt, bytes).starts_with("Expected ChatGPT's export"));
    }
}
