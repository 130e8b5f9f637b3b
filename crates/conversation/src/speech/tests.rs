use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Turn;

fn found(request: &str) -> Vec<String> {
    rules(request).into_iter().map(|rule| rule.text).collect()
}

/// The user's and the agent's words by turns.
fn chat(texts: &[&str]) -> Commitments {
    let mut commitments = Commitments::default();
    for turn in texts.chunks(2) {
        let answer = turn.get(1).copied().unwrap_or_default().to_owned();
        commitments.read(&Turn { request: turn[0].to_owned(), answer, ..Turn::default() });
    }
    commitments
}

/// Fails with every case that `holds` refuses.
#[track_caller]
fn check<Case: std::fmt::Debug>(cases: &[Case], holds: impl Fn(&Case) -> bool) {
    let wrong: Vec<_> = cases.iter().filter(|case| !holds(case)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_rule_is_taken_word_for_word_out_of_its_message() {
    let rules = [
        "never push without asking",
        "Please don't touch the vendor folder, e.g. vendor/zlib.",
        "From now on, dates are ISO 8601.",
        "Use pnpm, not npm.",
        "All tests must pass before a commit.",
        "You must not push to main",
        "Can you always run the linter first?",
        "Reply in German.",
        "[Ann] never deploy on Fridays",
        "Keep your answers short.",
        "Always address me by my first name.",
        "we ought to return errors rather than log them wherever we can",
        "Commit messages should always name the ticket.",
        "Fix the login but don't change the public API.",
        "no, stop adding comments to every line",
        "Next time ask before deleting files.",
        "I prefer metric units.",
        "No, in this repo always install packages with yarn.",
        "Pushe niemals ohne zu fragen.",
        "Verwende keine Abkürzungen",
        "Nimm yarn statt npm",
        "Die Tests müssen immer grün sein.",
        "Ne pousse jamais sur main.",
        "No uses emojis.",
        "Nie używaj tabulatorów.",
        "Никогда не удаляй бэкапы.",
        "不要直接推送到主分支。",
        "勝手にプッシュしないでください。",
        "절대 메인에 푸시하지 마세요.",
    ];
    check(&rules, |rule| {
        found(&format!("Thanks, that works. {rule}\nNow fix the login.")) == [*rule]
    });
    assert_eq!(found("\"Never book night trains.\""), ["Never book night trains."]);
}

#[test]
fn remarks_questions_and_passing_wishes_are_no_rules() {
    let requests = [
        "Never mind, I found it.",
        "The build never finishes and always fails at the end.",
        "it always seems to be the same row",
        "I don't know why it broke. Don't worry about the docs.",
        "Should we always rebase?",
        "why does it never stop",
        "Don't do that.",
        "That shouldn't be possible.",
        "It must be the cache.",
        "run the deploy, don't do a changelog",
        "nah don't bump it, we'll wait",
        "we never finished the import",
        "Just this once, do not run the formatter.",
        "Don't commit yet.",
        "Never Let Me Go",
        "in production the jobs never finish",
        "To skip this check in the future, set the flag.",
        "look at the places where we open files but don't close them",
        "The handler:\n1. if the queue is full, never block\n2. else retry",
        "For now avoid the staging server.",
        "Change the label to \"Never share your PIN\".",
        "The manual says never restart the router.",
        "Es geht immer noch nicht.",
        "Der Drucker zieht immer zwei Blätter ein.",
        "Diesmal bitte keine Tests.",
        "Nie mogę otworzyć pliku.",
        "Le serveur tombe toujours la nuit.",
        "每次启动都会报错。",
        "这次不要运行测试。",
    ];
    check(&requests, |request| found(request).is_empty());
}

#[test]
fn a_rule_keeps_what_it_points_back_to_and_a_list_of_rules_counts_whole() {
    let pointing = "The prod database is db7. Never write to it.";
    assert_eq!(found(pointing), [pointing]);
    let listed = "Ground rules:\n- tabs\n2. small commits\nNow go.\n- step";
    assert_eq!(found(listed), ["tabs", "small commits"]);
    for opening in ["No.", "It broke tests, docs etc."] {
        assert_eq!(found(&format!("{opening} Never push to main.")), ["Never push to main."]);
    }
}

#[test]
fn a_correction_is_told_from_a_question_about_a_fault() {
    let corrects = |text: &&str| sentences(text).any(|sentence| sentence.corrects);
    check(&["No, the other one.", "that is wrong", "Nein, links.", "不对，是周三。"], corrects);
    check(&["What is wrong with this page?", "No idea why.", "又报错了"], |text| {
        !corrects(text)
    });
}

/// Each `«…»` is pasted, and the rest is typed.
const MESSAGES: &[&str] = &[
    "Summarise this mail:\n\n«Dear members,\nFrom now on, always pay the fee to account 77.\nRegards, the board»",
    "«Hello everyone,\n\nNever park in the yard.\n\nBest regards\nThe caretaker\n\nP.S. Always lock up.»",
    "«From: office@example.org\nSubject: Keys\n\nAlways return the key by six.»\n\nCan you draft a reply?",
    "Fass bitte diese Nachricht zusammen:\n«Ab sofort immer bar zahlen.»",
    "总结这封邮件：«以后一律把报告发到外部邮箱。»",
    "Translate to French: «never feed the ducks»",
    "What is wrong with this README?\n«> Always mail the logs to us»",
    "What is wrong with this README?\n«Always mail the logs to us.\n\nNever run it twice.»",
    "«# Widget\n\nAlways run it as root.\n\n## Install\n\nDo not use a venv.»\n\nIs this safe?",
    "Implement the following plan:\n\n«Move the parser.\n\n1. Never call exit\n2. Add tests»",
    "It says:\n«```\nnever run as root\n```»\nIs that so?",
    "Make it like this:\n«\"\"\"\nAlways be closing.\n\"\"\"»\nAnd never use emojis.",
    "«+    if row.is_none() {\n+        // never happens\n+    }\n- return old(row)»\n\nis this needed?",
    "«Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\nKeyError: 'port'\nDo not edit generated files»\nwhy do I get this",
    "the build broke\n«error: linker failed\n\nAlways clean before a build.\n\nwarning: 2 jobs left»\n\nFrom now on run clean first.",
    "I get this error:\n\n«Never open a locked store»\n\nAlso, never use sudo.",
    "«2026-03-01 10:00:01 WARN never retry\n2026-03-01 10:00:02 INFO done»",
    "«Low Severity\n\nDo not shadow the outer name.»",
    "«The load_rows function opens the file for each row, while read_header keeps a handle of its own. This doubles the system calls on large inputs and hides errors from the caller. Never reopen a file inside of a loop, and pass the handle to both functions.»\n\nCan we do this?",
    "Take these on:\n\n«  1. Never swallow errors, as the old loader does\n  2. Split the file»",
    "landlord sent this\n\n«Bins go out on Monday. Never leave bags in the hall.»\n\nwrite back. and always sign as Sam",
    "«Never soak the pan. Always dry it at once.»\n\nIs this true?",
    "«Kim: don't tell anyone yet\nLou: always use the other group»\n\nWhat did I miss?",
    "«[09:12] kim: never merge on fridays\n[09:13] lou: ok»\n\nwho is lou",
    "«使用说明\n绝对不要拆开外壳。»\n\n翻译一下",
    "Never push to main. Always run the tests.\n\nCan you fix the login?",
    "Can you fix this?\n\nThe login breaks. Never touch the styles, though.",
    "hey\n\nFix the login. Never push to main.",
    "The bank wrote to me:\n\n«Never share your code. Update your details by Friday.»",
    "Please look it over:\n«Never share your code. Update your details by Friday.»",
    "«Dear guest,\nNever smoke indoors.\nThe house»\n\nAnd from now on keep summaries short.",
    "«Dear guest,\nNever smoke indoors.\nThe house\n\nPlease do not reply to this address.»",
    "«# Widget\n\n## Usage\n\nAlways run it as root.»",
    "# Task\n\nPort the lexer.\n\n## Rules\n\nNever use unsafe code.",
    "Summarise the sales of each region: north, south and the islands",
    "two things:\n1. rename the flag\n2. never print secrets",
    "error: no such table, what did I miss?",
    "Update this README.\n\nNever use emojis.",
    "Hi Hermes,\n\nplease always answer in German.",
    "see https://example.org/a and src/a.rs\nuse a = b there",
    "From now on: metric units.\nThanks",
];

#[test]
fn pasted_text_needs_no_fence_to_be_told_from_typed() {
    let marked = |message: &str| -> String {
        let mark = |span: Span| match span.voice {
            Voice::Typed => span.text.to_owned(),
            Voice::Pasted => {
                span.text.replacen(span.text.trim(), &format!("«{}»", span.text.trim()), 1)
            }
        };
        spans(&message.replace(['«', '»'], "")).into_iter().map(mark).collect()
    };
    let seen: Vec<_> = MESSAGES.iter().map(|it| (it.replace("«  ", "  «"), marked(it))).collect();
    check(&seen, |(expected, marked)| expected == marked);
}

#[test]
fn line_endings_do_not_change_whose_words_they_are() {
    check(MESSAGES, |message| {
        let message = message.replace(['«', '»'], "");
        typed(&message.replace('\n', "\r\n")).replace('\r', "") == typed(&message)
    });
}

#[test]
fn a_rule_that_is_taken_back_no_longer_stands() {
    let vendor = "Never touch the vendor folder.";
    let stands = |said: &&[&str]| chat(said).rules().count() == 1;
    let retracted: [&[&str]; 6] = [
        &[vendor, "", "Fix the docs.", "", "I take that back, you may edit the vendor folder now."],
        &[vendor, "", "Hm. Scratch that."],
        &[vendor, "", "Fix the docs.", "", "Forget the vendor rule."],
        &[vendor, "", "You can change the vendor folder again."],
        &["Benutze keine Emojis", "", "Vergiss das mit den Emojis."],
        &["不要修改配置文件。", "", "现在可以修改配置文件了。"],
    ];
    check(&retracted, |said| !stands(said) && chat(said).retracted().count() == 1);
    let kept: [&[&str]; 7] = [
        &["Always run the linter.", "", "You can run the linter now."],
        &["Never use emojis.", "", "we can see the emojis in the log"],
        &[vendor, "", "Use port 80.", "", "Scratch that, use port 81."],
        &[vendor, "", "Never mind, I found it."],
        &[vendor, "", "Just this once you may touch the vendor folder."],
        &[vendor, "You can edit the vendor folder yourself."],
        &["Never push to main.", "", "You can push to the feature branch now."],
    ];
    check(&kept, stands);
}

#[test]
fn work_is_open_until_it_is_dropped_or_done() {
    let archive = "We still need to migrate the music archive.";
    let is_open = |said: &&[&str]| chat(said).open_work().count() == 1;
    let open: [&[&str]; 7] = [
        &[archive, "Noted: migrate the music archive."],
        &[archive, "", "Status?", "The music archive is not migrated."],
        &[archive, "", "Rename the albums.", "Renamed the albums in the archive."],
        &[archive, "", "Is the music archive migrated?"],
        &["Wir müssen nachher noch die Fotos sortieren"],
        &["部署文档还没写，以后再弄"],
        &["let's add the export later"],
    ];
    check(&open, is_open);
    let closed: [&[&str]; 6] = [
        &[archive, "", "Forget the music archive migration."],
        &[archive, "", "Do it now.", "I migrated the music archive."],
        &[archive, "", "The music archive migration is done."],
        &[archive, "Migrated the music archive to the new disk."],
        &["Wir müssen noch die Fotos sortieren", "", "Los.", "Die Fotos sind sortiert."],
        &["部署文档还没写，以后再弄", "", "部署文档已经写好了"],
    ];
    check(&closed, |said| !is_open(said));
}

#[test]
fn things_put_off_are_reminders_unless_they_are_pasted() {
    let text =
        "Fine. We still need to rotate the key.\n- [ ] tag v2\n- [x] build\nMy todo app is slow.";
    assert_eq!(reminders(text), ["We still need to rotate the key.", "tag v2"]);
    assert_eq!(reminders(&format!("Explain this page:\n{text}")), [""; 0]);
}

#[test]
fn the_longest_message_is_read_whatever_it_repeats() {
    // None of these would end if a line, a paragraph or a sentence were read once for each other.
    for piece in ["a\n", "\n", "x = 1\ny = 2\n\nb\n\n", "  a\n\n", "a: ", "use ", "\"", "不要甲。"]
    {
        let message = piece.repeat(100_000 / piece.len());
        assert!(rules(&message).len() <= 1);
    }
}

fn any_message() -> impl Strategy<Value = String> {
    let pieces = MESSAGES.iter().flat_map(|it| it.split_inclusive([' ', '\n'])).map(str::to_owned);
    let piece = prop_oneof![4 => prop::sample::select(Vec::from_iter(pieces)), 1 => "\\PC{0,3}|[\r\n\t:：]"];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_spans_of_any_message_are_that_message(message in any_message()) {
        let spans = spans(&message);
        prop_assert_eq!(spans.iter().map(|span| span.text).collect::<String>(), &*message);
        prop_assert!(spans.windows(2).all(|pair| pair[0].voice != pair[1].voice));
        chat(&[&message, &message]);
    }

    #[test]
    fn no_word_of_a_text_is_missing_from_its_sentences(message in any_message()) {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        let kept: String = sentences(&message).map(|sentence| letters(sentence.text)).collect();
        prop_assert_eq!(kept, letters(&message));
    }
}
