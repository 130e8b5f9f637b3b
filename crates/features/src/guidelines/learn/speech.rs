//! The user's own words in a turn, and whether they correct the agent or lay down a rule.
//!
//! The cues only order the work and tighten checks. A chat in a language without cues is read too.

use std::sync::LazyLock;

use clew_conversation::Turn;
use clew_text::{pattern, prose};
use regex::Regex;

use crate::guidelines::recall::list::{HEADING, without_number};

static CORRECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^\W*(?: no | nope | wait | stop | actually | nein | non | n[ãa]o | nee | нет )\s*[,.!:;—-]
        | \b(?: wrong | incorrect | mistake | not\ (?:true|right|correct|what\ i|like\ that) | instead
            | i\ (?:said|told\ you|asked|meant) | you\ (?:forgot|missed|should(?:n['’]t|\ not)?\ have)
            | falsch | stattdessen | faux | plutôt | incorrecto | errado | sbagliato | fout
            | неправильно | неверно | не\ так | вместо )\b
        | 不对 | 不對 | 错了 | 錯了 | 不是 | 違う | 違います | じゃなくて | 아니 | 틀렸",
    )
});

static RULE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) \b(?: always | never | from\ now\ on | in\ (?:the\ )?future | going\ forward | next\ time
            | every\ time | whenever | remember | memori[sz]e | by\ default | (?:i|we)\ prefer
            | immer | niemals | nie | ab\ (?:jetzt|sofort) | künftig | merk\ dir
            | toujours | jamais | désormais | siempre | nunca | a\ partir\ de\ (?:ahora|agora) | recuerda
            | sempre | d'ora\ in\ poi | altijd | nooit | всегда | никогда | впредь | запомни )\b
        | (?:^|[.!;,]\s+)(?:please\ )?(?:don['’]t|do\ not|avoid)\b
        | 以后 | 以後 | 总是 | 總是 | 永远 | 每次 | 记住 | 記住 | 不要 | 今後 | 常に | 必ず | 覚えて | 항상 | 앞으로 | 절대",
    )
});

pub fn corrects(words: &str) -> bool {
    CORRECTION.is_match(words)
}

pub fn states_rule(words: &str) -> bool {
    RULE.is_match(words)
}

/// Where a text lays down rules, as byte offsets.
pub fn rules_in(text: &str) -> impl Iterator<Item = usize> {
    RULE.find_iter(text).map(|cue| cue.start())
}

pub fn instructs(words: &str) -> bool {
    corrects(words) || states_rule(words)
}

/// The request without any list of recalled guidelines that was pasted into it.
pub fn request(turn: &Turn) -> String {
    let mut in_list = false;
    let lines = turn.request.lines().filter(|line| {
        in_list = line.contains(HEADING) || in_list && without_number(line).is_some();
        !in_list
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// What the user typed, and what they only passed on: files, code blocks and quotations.
pub fn split(turn: &Turn) -> (String, String) {
    let (mut own, mut passed_on) = (String::new(), String::new());
    for (line, is_quoted) in prose::lines(&request(turn)) {
        let part = if is_quoted || turn.embeds_file { &mut passed_on } else { &mut own };
        part.push_str(line);
        part.push('\n');
    }
    (own, passed_on)
}

pub fn own_words(turn: &Turn) -> String {
    split(turn).0
}
