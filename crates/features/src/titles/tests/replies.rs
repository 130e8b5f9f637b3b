use clew_conversation::{Conversation, Message, Role};
use proptest::prelude::*;

use super::*;
use crate::titles::ask::Question;
use crate::titles::evidence::Evidence;
use crate::titles::reply::{ReplyChecker, Verdict};

const ENGLISH: &str = "The Redis worker keeps growing and I think that it is a leak in vLLM";
const GERMAN: &str = "Kannst du mir bitte erklären, warum die Sicherung von Redis seit gestern \
                      nicht mehr läuft und was ich dagegen machen soll?";
const CHINESE: &str = "帮我排查Redis内存泄漏，日志在 文档/报告v2.txt";

fn read(settings: &TitleSettings, request: &str, reply: &str) -> Option<String> {
    let chat = Conversation::new(Session::default(), vec![Message::new(Role::User, request)]);
    let evidence = Evidence::gather(&chat, 1, settings);
    let question = Question { evidence: &evidence, current: Some("Old"), proposed: None };
    match ReplyChecker::new(question, settings).verdict(reply) {
        Ok(Verdict::Rename(title)) => Some(title),
        _ => None,
    }
}

fn titled(request: &str, title: &str) -> Option<String> {
    read(&TitleSettings::default(), request, &rename(title))
}

#[test]
fn tagged_reasoning_is_dropped_and_an_unclosed_block_keeps_the_old_title() {
    let world = World::titled(Layout::V19);
    world.model_says("<think>hmm, maybe Redis leak");
    assert!(world.titles.rename_now(CHAT, false).is_err());
    assert_eq!(world.title(), "Backup restore");

    world.model_says("<think>hmm</think>Orders table");
    world.titles.rename_now(CHAT, false).unwrap();
    assert_eq!(world.title(), "Orders table");
}

#[test]
fn untagged_reasoning_is_refused_and_the_users_words_stand_in() {
    let world = World::new(Layout::V22);
    world.play("1. **Analyze the request:** the user wants a backup restored", &[BACKUP[0], "ok"]);
    assert_eq!(world.title(), "Restore last night's database backup");
}

#[test]
fn fragments_refusals_and_answers_are_no_titles() {
    let texts = [
        "```",
        "```json",
        "{",
        "...",
        "Untitled",
        "I’m sorry, but I can't help with that.",
        "Sure! Redis leak",
        "Here is a title:",
        "The user wants to fix Redis",
        "Redis grows because the pubsub buffer is unbounded.",
        "Restart the worker. Then watch Redis",
        "Redis leak\nWorker memory",
        &"Redis leak and ".repeat(14),
        "抱歉，我无法回答",
    ];
    let bare = [r#"{"action": "rename", "title": "Redis le"#, "{}", "ok", "Noted, Dave.", "[1]"];
    let replies = texts.iter().chain(&bare).map(|text| text.to_string()).chain(texts.map(rename));
    for reply in replies {
        assert_eq!(read(&TitleSettings::default(), ENGLISH, &reply), None, "{reply}");
    }
}

#[test]
fn a_title_is_found_in_fenced_json_after_prose_or_bare() {
    let json = rename("Redis leak");
    let replies = [format!("```json\n{json}\n```"), format!("Let me see [1].\n{json}")];
    let bare = [r#"{"title": "Redis leak"}"#, "Title: \"Redis leak\".", "**Title:** **Redis leak"];
    for reply in replies.iter().map(String::as_str).chain(bare) {
        let title = read(&TitleSettings::default(), ENGLISH, reply);
        assert_eq!(title.unwrap(), "Redis leak", "{reply}");
    }
}

#[test]
fn titles_that_only_resemble_chatter_pass() {
    for title in ["Let's Encrypt renewal", "User table migration", "2FA vs. passkeys", "I/O wait"] {
        assert_eq!(titled(&format!("explain {title}"), title).as_deref(), Some(title));
    }
}

#[test]
fn a_placeholder_an_error_a_tool_call_the_prompt_or_another_subject_keeps_the_old_title() {
    let world = World::titled(Layout::V22);
    for reply in [
        "Untitled chat",
        "Your title here",
        "<chat title>",
        "Error 429: check your quota",
        "[Using tool: restore_backup]",
        "Qwen Self-Introduction",
        "names the subject in two to six words",
        "Weekend hiking routes",
    ] {
        world.model_says(rename(reply));
        assert!(world.titles.rename_now(CHAT, false).is_err(), "{reply}");
    }
    assert_eq!(world.title(), "Backup restore");
    assert!(titled("why do I get rate limit errors?", "Rate limit errors").is_some());

    world.set("language", "German");
    world.rename_to("Sicherung wiederherstellen");
    assert_eq!(world.title(), "Sicherung wiederherstellen");
}

#[test]
fn a_title_in_other_words_passes_by_its_meaning() {
    let chat = Conversation::new(
        Session::default(),
        vec![Message::new(Role::User, "my dog barks all night")],
    );
    let (settings, embedder) = (TitleSettings::default(), clew_retrieval::default_embedder().ok());
    let evidence = Evidence::gather(&chat, 1, &settings);
    let question = Question { evidence: &evidence, current: None, proposed: None };
    let checker = ReplyChecker::new(question, &settings).knowing("", embedder);

    let passes = ["Noisy puppy", "Mortgage rates"].map(|it| checker.verdict(&rename(it)).is_ok());
    assert_eq!(passes, [true, false]);
}

#[test]
fn a_title_in_another_language_is_refused() {
    let cases = [
        (ENGLISH, "Redis 内存泄漏", false),
        (ENGLISH, "Утечка Redis", false),
        (ENGLISH, "Fuga de memoria en Redis", false),
        (ENGLISH, "Debugging of memory growth", true),
        (GERMAN, "Fixing the nightly backup", false),
        (GERMAN, "Troubleshooting failing nightly backups", false),
        (GERMAN, "Fehlersuche bei Redis-Backup", true),
        (CHINESE, "Memory leak in Redis", false),
        (CHINESE, "メモリリーク", false),
        (CHINESE, "Redis", true),
    ];
    for (request, title, passes) in cases {
        assert_eq!(titled(request, title).is_some(), passes, "{title}");
    }
}

#[test]
fn a_pinned_language_is_the_right_one() {
    let pinned = TitleSettings { language: "Chinese".into(), ..TitleSettings::default() };
    assert!(read(&pinned, ENGLISH, &rename("内存泄漏")).is_some());
    assert!(read(&pinned, ENGLISH, &rename("Memory leak")).is_none());

    let custom_instructions = "Always use English for titles".into();
    let instructed = TitleSettings { custom_instructions, ..TitleSettings::default() };
    assert!(read(&instructed, CHINESE, &rename("Memory leak")).is_some());
}

#[test]
fn clean_up_keeps_identifiers_and_spaces_scripts() {
    let cases = [
        (CHINESE, "「排查redis和C++内存」", "排查 redis 和 C++ 内存"),
        (CHINESE, "分析 文档/报告v2.txt", "分析 文档/报告v2.txt"),
        (ENGLISH, "Vllm leak in `__init__.py`.", "vLLM leak in __init__.py"),
        (ENGLISH, "[Ops] leak\u{202e}\u{200b} \x1b[31mhunt", "[Ops] leak hunt"),
        (ENGLISH, "Worker memory leak in the src/redis/buffer_pool.rs", "Worker memory leak"),
    ];
    for (request, written, title) in cases {
        assert_eq!(titled(request, written).as_deref(), Some(title));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn any_reply_gives_a_fitting_title_or_none(
        text in "(\\PC|[a-e ({\"*.]|漢){0,50}",
        max_display_width in 8..60_usize,
        chars in 0..40_usize,
    ) {
        let max_title_length = Some(chars);
        let settings = TitleSettings { max_display_width, max_title_length, ..Default::default() };
        for title in [rename(&text), text.clone()].iter().filter_map(|it| read(&settings, &format!("leak {text}"), it)) {
            prop_assert!(!title.is_empty() && clew_text::cut::width(&title) <= max_display_width);
            prop_assert!(title.chars().count() <= settings.max_chars());
        }
    }
}

#[test]
fn fuzz_reply_title() {
    let seeds = [
        r#"{"action": "rename", "Title": "**Title: “Redis内存 vllm” (leak) in 文档/报告v2.txt.**"}"#,
        "# 标题： 「Redis worker, and a leak that keeps on growing for the whole of the day」 keep",
    ];
    let settings = TitleSettings::default();
    clew_hermes_files::fuzz::text(&seeds, |reply| {
        let request = if reply.is_ascii() { ENGLISH } else { CHINESE };
        let Some(title) = read(&settings, request, reply) else { return };

        assert!(!title.is_empty() && title == clew_text::cut::one_line(&title), "{title:?}");
        assert_eq!(clew_text::inert::for_terminal(&title), title);
        assert!(clew_text::cut::width(&title) <= settings.columns(), "{title:?}");
        assert!(title.chars().count() <= settings.max_chars(), "{title:?}");
    });
}
