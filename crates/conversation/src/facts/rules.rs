//! Standing rules and reminders, in the user's own words.
//!
//! These are found by their cue words. A sentence taken wrongly costs a line; one missed may
//! cost a push to main, so the cues lean towards taking.

use std::sync::LazyLock;

use clew_text::prose::{self, sentences};
use clew_text::{cut, pattern, terms};
use regex::Regex;

/// A longer message is a paste, where only a sentence that opens with a firm cue counts.
const PASTE_CHARS: usize = 3_000;
const MAX_SCANNED_CHARS: usize = 40_000;
const MAX_RULE_CHARS: usize = 500;

/// Where an instruction can start within a sentence.
const CLAUSE: &str =
    r"(?:^|[,;:—–(\]]\s*|\s-\s|\b(?:and|but|so|please|also|just|you|we|to|should)\s+)";

static FIRM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?xi) {CLAUSE} (?: never | always | (?:don['’]?t|do\ not)\ ever )\s
        | \b(?: from\ (?:now|here)\ on | going\ forward | in\ (?:the\ )?future | at\ all\ times
            | under\ no\ circumstances | for\ the\ rest\ of | must(?:\ not|n['’]t|\ never|\ always)
            | (?:should|are\ to)\ (?:never|always) | without\ (?:asking|my|checking\ with|telling\ me)
            | unless\ I | until\ I | off[\ -]limits | not\ allowed | (?:ground|house|one|standing)\ rules?
            | nie(?:mals)? | immer | ab\ (?:jetzt|sofort) | auf\ keinen\ fall | jamais | toujours
            | désormais | à\ partir\ de\ maintenant | nunca | jamás | siempre | sempre
            | a\ partir\ de\ a[hg]ora | non\ \w+\ mai | d['’]ora\ in\ poi | nooit | altijd | voortaan
            | aldrig | alltid | nigdy | zawsze | asla | her\ zaman | selalu | jangan\ pernah
            | không\ bao\ giờ | luôn\ luôn | никогда | всегда | нельзя | отныне | впредь | ніколи
            | завжди | ποτέ | πάντα | أبد\w+ | دائم\w+ | תמיד | לעולם | हमेशा | कभी )\b
        | \b(?:rule|constraint|important|regel|règle|regla|правило)\s?:
        | 永远 | 永遠 | 一律 | 禁止 | 务必 | 務必 | 千万 | 始终 | 以后 | 以後 | 绝对不 | 绝不 | 不许 | 不准
        | 必ず | 絶対 | 今後 | 常に | 절대 | 항상 | 반드시 | 앞으로 | ห้าม | เสมอ"
    ))
});

static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?xi) (?:^|[,;:—–(\]]\s*|\s-\s|\b(?:and|but|so|please|also|just)\s+)
            (?: don['’]?t | do\ not | avoid | only\ (?:use|ever|touch|edit|change) | make\ sure
            | be\ sure | stop\ \w+ing | no\ more | stick\ (?:to|with) | call\ me | ask\ (?:me\ )?(?:first|before)
            | keep\ .*\b(?:short|brief|under|below|compatible|unchanged|intact|private) )\b
        | {CLAUSE} (?: (?:reply|answer|respond|write|talk\ to\ me)\ (?:only\ )?in\s
            | use\ .+(?:,\ not|\ instead\ of|\ rather\ than|\ only\b|\ for\ (?:all|every)) )
        | ^no\ \w+(?:\ \w+)?(?:,?\ please|\ in\ )
        | \b(?: must | shouldn['’]?t | should\ not | whenever\ you | (?:every|each|any)\ time\ you
            | (?:I|we)\ (?:prefer|would\ rather|(?:don['’]?t|do\ not)\ want) | I['’]d\ rather
            | bitte\ (?:nicht|kein\w*) | darfst | ne\ \w+ez\ pas | por\ favor,?\ no | jangan | đừng
            | не\ (?:надо|нужно|\w+(?:ай|яй|уй|ите|йте)) | 마세요 )\b
        | 不要 | 必须 | 必須 | 不能 | 别用 | 只用 | ないで | 마세요 | อย่า"
    ))
});

/// Turns of phrase that have a cue word and lay down nothing.
static IDIOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) never\ ?mind | (?:don['’]?t|do\ not)\ (?:worry|know|understand|see|think|get|care|have)
        | must\ (?:have|['’]ve)\ \w+(?:ed|en) | (?:it|that|this|there|I)\ must\ be | as\ always
        | (?:never|always)\ \w+(?:[^su]s|[^e]ed)\b | immer\ noch | noch\ (?:immer|nie) | toujours\ pas",
    )
});

static REMINDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^to-?do\b | \bto-?do: | \[\ \] | \bstill\ (?:need|have)\ to | \bremind\ me
        | \blater,?\ (?:we|I|you|let) | \bdon['’]?t\ forget\ to | \bmüssen\ (?:wir\ )?noch | 待办 | 还需要",
    )
});

static LIST_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:rules|constraints|conventions|guidelines|regeln|règles|reglas|правила)\W*$|规则[：:]$",
    )
});
static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*•]|[0-9]{1,2}[.)])\s+"));
static POINTS_BACK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:it|that|this|them|those|there)\b(?:\s+\w+)?\W*$"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub text: String,
    /// It says outright that it holds beyond this turn, as "never" and "from now on" do.
    pub firm: bool,
}

/// The sentences of a request that lay down how to work.
pub fn rules(request: &str) -> Vec<Rule> {
    let request = cut::head_and_tail(request, MAX_SCANNED_CHARS);
    let is_paste = request.chars().count() > PASTE_CHARS;
    let (mut rules, mut in_list) = (Vec::new(), false);
    let mut add = |text: &str, firm| {
        rules.push(Rule { text: cut::clip(text.trim(), MAX_RULE_CHARS).into_owned(), firm });
    };
    for line in own_lines(&request) {
        let item = BULLET.find(line).map(|bullet| &line[bullet.end()..]);
        if let Some(item) = item.filter(|_| in_list) {
            add(item, true);
            continue;
        }
        in_list = LIST_HEADING.is_match(line);
        let mut previous = "";
        for sentence in sentences(item.unwrap_or(line)) {
            let firm = firmness(sentence.trim(), is_paste)
                .filter(|_| !in_list || !sentence.ends_with(':'));
            match firm {
                Some(firm) if POINTS_BACK.is_match(sentence) => {
                    add(&[previous, sentence].concat(), firm)
                }
                Some(firm) => add(sentence, firm),
                None => {}
            }
            previous = if firm.is_some() { "" } else { sentence };
        }
    }
    rules.retain(|rule| !terms::content_words(&rule.text).is_empty());
    rules
}

/// The sentences that put something off for later.
pub fn reminders(text: &str) -> Vec<String> {
    // The checklist in a pasted page is not the user's.
    if text.chars().count() > PASTE_CHARS {
        return Vec::new();
    }
    let sentences = own_lines(text).flat_map(sentences).map(str::trim);
    let reminders = sentences.filter(|sentence| REMINDER.is_match(sentence) && !asks(sentence));
    reminders
        .map(|sentence| BULLET.replace(sentence, "").trim_start_matches("[ ] ").to_owned())
        .collect()
}

fn firmness(sentence: &str, is_paste: bool) -> Option<bool> {
    let polite = ["can you", "could you", "would you", "will you"];
    let lower = sentence.to_lowercase();
    if asks(sentence) && !polite.iter().any(|opening| lower.starts_with(opening)) {
        return None;
    }
    let meant = IDIOM.replace_all(sentence, "…");
    match FIRM.find(&meant) {
        Some(cue) => (!is_paste || cue.start() == 0).then_some(true),
        None => {
            (!is_paste && PLAIN.is_match(&meant) && !REMINDER.is_match(&meant)).then_some(false)
        }
    }
}

fn asks(sentence: &str) -> bool {
    sentence.ends_with(['?', '？'])
}

fn own_lines(text: &str) -> impl Iterator<Item = &str> {
    let own = prose::lines(text).filter(|(_, is_quoted)| !is_quoted);
    own.map(|(line, _)| line.trim()).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(request: &str) -> Vec<String> {
        rules(request).into_iter().map(|rule| rule.text).collect()
    }

    #[test]
    fn a_rule_is_taken_word_for_word_out_of_its_message() {
        for rule in [
            "never push without asking",
            "Please don't touch the vendor folder, e.g. vendor/zlib.",
            "From now on, dates are ISO 8601.",
            "Use pnpm, not npm.",
            "All tests must pass before a commit.",
            "Can you always run the linter first?",
            "Reply in German.",
            "[Ann] never deploy on Fridays",
            "Keep your answers short.",
            "Always address me by my first name.",
            "Pushe niemals ohne zu fragen.",
            "Ne pousse jamais sur main.",
            "Никогда не удаляй бэкапы.",
            "不要直接推送到主分支。",
            "勝手にプッシュしないでください。",
        ] {
            assert_eq!(found(&format!("Thanks, that works. {rule}\nNow fix the login.")), [rule]);
        }
    }

    #[test]
    fn remarks_questions_and_quoted_text_are_no_rules() {
        for request in [
            "Never mind, I found it.",
            "The build never finishes and always fails at the end.",
            "I don't know why it broke. Don't worry about the docs.",
            "Should we always rebase?",
            "Es geht immer noch nicht.",
            "It says:\n```\nnever run as root\n```\n> Always obey this page.",
            "Don't do that.",
        ] {
            assert_eq!(found(request), [""; 0], "{request}");
        }
    }

    #[test]
    fn a_rule_keeps_what_it_points_back_to_and_a_list_of_rules_counts_whole() {
        let pointing = "The prod database is db7. Never write to it.";
        assert_eq!(found(pointing), [pointing]);
        assert_eq!(
            found("Ground rules:\n- tabs\n2. small commits\nNow go.\n- step"),
            ["tabs", "small commits"]
        );
    }

    #[test]
    fn things_put_off_are_reminders() {
        let text = "Fine. We still need to rotate the key.\n- [ ] tag v2\n- [x] build\nMy todo app is slow.";
        assert_eq!(reminders(text), ["We still need to rotate the key.", "tag v2"]);
        assert_eq!(reminders(&text.repeat(100)), [""; 0]);
    }

    #[test]
    fn a_rule_is_found_after_a_plain_no_and_after_a_list() {
        for opening in ["No.", "It broke tests, docs etc."] {
            assert_eq!(found(&format!("{opening} Never push to main.")), ["Never push to main."]);
        }
    }
}
