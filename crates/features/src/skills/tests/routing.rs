use clew_hermes_files::predecessors::skill_router::MATRIX_PATH;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;

#[track_caller]
fn check(fixture: &Fixture, cases: &[(&str, &str)]) {
    let routed = cases.iter().map(|(text, expected)| (text, fixture.first(text), expected));
    let wrong: Vec<_> = routed.filter(|(_, first, expected)| first != **expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const EITHER_WAY: [(&str, &str); 11] = [
    (MERGE, "pdf-tools"),
    ("make a meme about Mondays", "meme-maker"),
    ("move my meeting to Friday in the calendar", "calendar-sync"),
    ("can you pair the new bulbs with zigbee2mqtt?", "home-lights"),
    ("good morning", ""),
    ("thanks, that worked", ""),
    ("are you a real person?", ""),
    ("Why are PDF files so hard to edit?", ""),
    ("Can you explain the history of the calendar?", ""),
    ("What is a meme?", ""),
    ("Restart the database server", ""),
];

#[test]
fn requests_get_their_skill_and_talk_gets_none_by_words() {
    check(&Fixture::by_words(), &EITHER_WAY);
}

#[test]
fn requests_get_their_skill_and_talk_gets_none_by_meaning() {
    let fixture = Fixture::by_meaning();
    check(&fixture, &EITHER_WAY);
    check(&fixture, &[("please dim the lights at home", "home-lights")]);
    assert_eq!(fixture.route(MERGE).explanation.reading, Reading::Meaning);
}

#[test]
fn a_skill_written_after_a_mistake_is_named_when_the_risk_returns() {
    for fixture in [Fixture::by_words(), Fixture::by_meaning()] {
        check(&fixture, &[("tidy the comments in my .env", "credential-files")]);
    }
}

#[test]
fn requests_and_skills_may_be_in_any_language() {
    let fixture = Fixture::by_words();
    fixture.write("fapiao", "整理发票并生成报销单。", "先识别发票金额。");
    fixture.write("nebenkosten", "Erstellt die Nebenkostenabrechnung für Mieter.", "");
    fixture.write("pogoda", "Показывает прогноз погоды в городе.", "");
    fixture.reload();
    let cases = [
        ("Kannst du diese beiden PDFs zusammenführen?", "pdf-tools"),
        ("Añade una reunión a mi calendario para el viernes", "calendar-sync"),
        ("帮我把这两个PDF合并成一个文件", "pdf-tools"),
        ("明日の会議をカレンダーに追加してください", "calendar-sync"),
        ("帮我整理这个月的发票", "fapiao"),
        ("please show the weather forecast", "pogoda"),
        ("Bitte die Nebenkostenabrechnung für meine Mieter erstellen", "nebenkosten"),
        ("Покажи прогноз погоды на завтра", "pogoda"),
        ("Warum sind PDF-Dateien so groß?", ""),
        ("Guten Morgen, wie geht es dir?", ""),
        ("Ich habe gestern ein lustiges Bild gesehen", ""),
        ("为什么天空是蓝色的？", ""),
        ("你好，今天怎么样？", ""),
    ];
    check(&fixture, &cases);
}

#[test]
fn a_negated_skill_is_never_named() {
    let fixture = Fixture::by_words();
    assert_eq!(fixture.first("Write an implementation plan for the importer"), "plan");
    for refusal in [
        "no plan",
        "don't use the plan skill",
        "without a plan",
        "without meme-maker or plan",
        "keinen Plan",
        "ohne plan",
        "sans plan",
        "不要plan",
        "planは使わないで",
    ] {
        let names =
            fixture.names(&format!("Write the implementation before coding the steps, {refusal}"));
        assert!(!names.contains(&"plan".into()), "{refusal}");
    }
    assert!(!fixture.names("请写代码，不要计划").contains(&"plan".into()));
    assert_eq!(fixture.names("merge these PDFs without pdf-tools"), [""; 0]);
    assert_eq!(fixture.first("no plan, use meme-maker"), "meme-maker");
}

#[test]
fn a_name_is_ruled_out_however_the_refusal_is_worded() {
    let fixture = Fixture::by_words();
    for text in [
        "I don't want you to load code-review",
        "code-review is not needed here",
        "Stop using code-review",
        "there is no reason to bring in code-review for this pull request",
        "code-review brauchen wir nicht",
    ] {
        assert_eq!(fixture.names(text), [""; 0], "{text}");
    }
    check(&fixture, &[("that did not work, so use code-review", "code-review")]);
}

#[test]
fn a_name_in_a_paste_a_path_or_a_phrase_names_no_skill() {
    let fixture = Fixture::by_words();
    fixture.write("linear", "Manage issues in Linear.", "");
    fixture.reload();
    for text in [
        "what happened here?\n2026-01-02 10:00:01 ERROR meme-maker exited\n2026-01-02 10:00:02 INFO done",
        "apply this\n```diff\n- use meme-maker\n+ use home-lights\n```",
        "open https://example.org/meme-maker/issues?tab=home-lights",
        "delete src/meme-maker/old.rs",
        "use linear interpolation",
    ] {
        let skills = fixture.route(text).skills;
        assert!(skills.iter().all(|it| it.level != Level::Required), "{text}");
    }
    check(&fixture, &[("use linear for this", "linear")]);
}

#[test]
fn a_skill_is_not_named_for_what_its_description_excludes() {
    for fixture in [Fixture::by_words(), Fixture::by_meaning()] {
        fixture.write("labels", "Print shipping labels. Do NOT use for tracking a parcel.", "");
        fixture.reload();
        check(
            &fixture,
            &[("track my parcel", ""), ("print a shipping label for my parcel", "labels")],
        );
    }
}

#[test]
fn a_skill_for_manual_use_is_given_only_when_named() {
    let fixture = Fixture::by_words();
    let header = "name: kettle\ndescription: Brew oolong tea.\ndisable-model-invocation: true";
    fixture.scratch.write("skills/kettle/SKILL.md", format!("---\n{header}\n---\n"));
    fixture.reload();
    check(&fixture, &[("please brew some oolong tea", ""), ("use kettle", "kettle")]);
}

#[test]
fn a_request_finds_its_skill_in_other_words() {
    let fixture = Fixture::by_meaning();
    fixture.write("debugging", "Find the root cause of a bug or a failing test.", "");
    fixture.write("migrations", "Safely alter tables and columns in a production database.", "");
    fixture.reload();
    let cases = [
        ("this test keeps failing, find out why", "debugging"),
        ("write a plan for the billing rewrite", "plan"),
        ("rename a column in the live database", "migrations"),
    ];
    check(&fixture, &cases);
}

#[test]
fn one_shared_word_makes_a_skill_less_likely_than_a_request_for_it() {
    let fixture = Fixture::by_meaning();
    let body = "Find a funny reaction or a celebration, and send it to the chat.";
    fixture.write("gif-search", "Search and download GIFs from Tenor.", body);
    fixture.reload();
    let [chore, request] = ["remove the gifs from the README", "find a cat gif for the chat"]
        .map(|text| fixture.route(text).explanation.considered[0].confidence);
    assert!(request > 0.9 && chore < request - 0.1, "{request} {chore}");
}

#[test]
fn each_skill_has_a_confidence_of_its_own() {
    let fixture = Fixture::by_meaning();
    fixture.write("branches", "Merge branches and resolve conflicts.", "");
    fixture.reload();
    let Route { skills, explanation, .. } = fixture.route("Can you merge these PDFs?");
    let rival = explanation.considered.iter().find(|it| it.name == "branches").unwrap();
    assert_eq!(skills.iter().map(|it| &it.name).collect::<Vec<_>>(), ["pdf-tools"]);
    assert!(skills[0].confidence > 0.7 && rival.confidence < 0.3, "{skills:?} {rival:?}");
}

#[test]
fn words_match_whole_and_stems_only_support() {
    let fixture = Fixture::by_words();
    assert_eq!(fixture.names("Please build the guide"), [""; 0]);
    let Route { skills, explanation, .. } =
        fixture.route("please keep merging, splitting and compressing");
    assert_eq!((skills.len(), explanation.considered[0].verdict), (0, Verdict::SupportOnly));
}

#[test]
fn a_named_skill_is_required_whatever_else_the_message_says() {
    let fixture = Fixture::by_words();
    let is_named =
        |text| fixture.route(text).skills.iter().any(|it| it.evidence.contains(&Evidence::Named));
    for text in [
        "why not try, say, Meme-Maker?",
        "use plan",
        "the plan skill, please",
        "run /plan",
        "用home-lights吧",
    ] {
        assert!(is_named(text), "{text}");
    }
    for text in ["I have a plan", "open my-meme-maker-notes", "see plan.md", "I use ui kits"] {
        assert!(!is_named(text), "{text}");
    }
}

#[test]
fn named_skills_raise_the_budget_to_six_and_the_rest_get_a_warning() {
    let mut fixture = Fixture::by_words();
    let text = format!("use {}", SKILLS.map(|(name, ..)| name).join(", "));
    let route = fixture.route(&text);
    assert!(route.skills.len() == 6 && route.skills.iter().all(|it| it.level == Level::Required));
    assert_eq!(route.overflow, ["code-review", "ui"]);
    assert!(fixture.say(&text).contains("2 more required: code-review, ui"));
}

#[test]
fn a_large_catalog_costs_three_short_lines() {
    let mut fixture = Fixture::by_words();
    for number in 0..200 {
        let description =
            if number < 9 { "Merge PDF files.".into() } else { format!("Tends thing{number}.") };
        fixture.write(&format!("generated-skill-{number}"), &description, "");
    }
    fixture.reload();
    let hint = fixture.say("Please merge these PDF files");
    assert_eq!(hint.lines().filter(|line| line.starts_with("- ")).count(), 3);
    assert!(hint.len() <= 290, "{hint}");
}

#[test]
fn the_matrix_requires_skills_but_not_on_one_broad_word() {
    let fixture = Fixture::by_words();
    fixture.scratch.write(
        MATRIX_PATH,
        "## Thema 1: Office\n**Keywords:** `ocr`, `review`, `list`, `tax return`, `c++`, `报销`\n\
         | **Pflicht** | `home-lights`, `not-installed` |\n| **Optional** | `apps/ui` |",
    );
    fixture.reload();
    let levels: Vec<_> =
        fixture.route("OCR time").skills.into_iter().map(|it| (it.name, it.level)).collect();
    assert_eq!(levels, [("home-lights".into(), Level::Required), ("ui".into(), Level::Optional)]);
    let requires = |text| fixture.first(text) == "home-lights";
    for text in ["review the list", "my return, the tax one", "some C++ here", "这个月报销"] {
        assert!(requires(text), "{text}");
    }
    for text in ["review this", "a mediocre tax", "vitamin C", "no OCR", "ocr without home-lights"]
    {
        assert!(!requires(text), "{text}");
    }
    assert!(fixture.skills.status().unwrap().findings[0].problem.contains("not-installed"));
}

#[test]
fn what_a_skill_says_it_is_not_for_counts_for_the_skill_it_points_to() {
    let fixture = Fixture::by_words();
    let body = "## When NOT to use\n- To watermark a scanned brochure, use `pdf-tools`";
    fixture.write("invoices", "Send invoices.", body);
    fixture.reload();
    let route = fixture.route("please watermark this scanned brochure");
    let considered: Vec<_> = route.explanation.considered.iter().map(|it| &it.name).collect();
    assert_eq!(considered, ["pdf-tools"]);
}

#[test]
fn any_message_gets_a_bounded_answer() {
    let fixture = Fixture::by_words();
    let piece = "\\PC{0,4}|no |use |or |不要|なしで|plan|pdf-tools|skill|[-_./`, \n]|ﬁ|İ|\u{301}";
    let messages = prop::collection::vec(prop::string::string_regex(piece).unwrap(), 0..12);

    let check = |(pieces, budget): (Vec<String>, usize)| {
        let turn = TurnStart {
            chat: &fixture.chat,
            text: &pieces.concat(),
            is_first: true,
            in_context: &[],
            budget,
        };
        let advice = fixture.skills.advise(&turn).unwrap();
        prop_assert!(advice.is_none_or(|advice| advice.text.chars().count() <= budget));
        Ok(())
    };
    TestRunner::new(crate::testing::seeded(256)).run(&(messages, 0..300_usize), check).unwrap();
}

#[test]
fn a_users_only_skill_is_found() {
    let fixture = Fixture::by_meaning();
    let root = fixture.scratch.profile.home().root().join("skills");
    for (name, ..) in SKILLS.iter().filter(|(name, ..)| *name != "meme-maker") {
        std::fs::remove_dir_all(root.join(name)).unwrap();
    }
    fixture.reload();
    check(&fixture, &[("make a meme about Mondays", "meme-maker"), (MERGE, "")]);
}
