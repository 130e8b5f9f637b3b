//! What a few sentences affirm and what they deny.
//!
//! Embeddings put "use X" right next to "do not use X", so no rule about sameness rests on them alone.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use clew_text::terms::{Kind, stem, terms};
use clew_text::{identifiers, pattern};
use regex::Regex;

/// Words that deny what follows them in a clause, or all of it if they stand last.
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) \b(?: not | no | never | none | nobody | nothing | neither | nor | cannot | without
            | \w+n['’]t | dont | avoid\w* | stop | refuse\w* | dislikes? | hates? | except
            | instead\ of | rather\ than | in\ place\ of
            | nicht | kein\w* | nie | niemals | ohne | (?:an)?statt | vermeide\w*
            | ne | pas | jamais | sans | [ée]vit\w+ | au\ lieu\ de | plutôt\ que
            | nunca | jamás | n[ãa]o | em\ vez\ de | en\ (?:vez|lugar)\ de | senza | invece\ di
            | niet | nooit | geen | zonder | inte | aldrig | ikke | asla | değil | jangan | tidak
            | không | đừng | не | нет | ні | никогда | ніколи | без | вместо | избега\w+
            | لا | ليس | بدون | לא | नहीं | मत )\b
        | \bnon\s | 而不是 | 不要 | 不能 | 不 | 没 | 沒 | 勿 | 别用 | 別用 | 禁止 | 避免
        | ない | ません | 않 | 말고 | 마세요 | 금지 | ไม่ | อย่า | ห้าม",
    )
});

static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)[,;:.!?](?:\s|$)|[\n()—–。，、；：！？]|\s-\s|\b(?:but|because|so|make sure|sondern|mais|sino)\b",
    )
});

/// "Prefer X over Y" denies Y.
static PREFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b((?:prefer|favou?r|choose)\w*\b[^.;]{1,80}?) over "));

/// Function words on which the meaning of an instruction turns.
const DIRECTIONS: [&str; 28] = [
    "before",
    "after",
    "first",
    "last",
    "then",
    "over",
    "under",
    "above",
    "below",
    "than",
    "from",
    "into",
    "on",
    "off",
    "up",
    "down",
    "only",
    "all",
    "more",
    "less",
    "vor",
    "nach",
    "avant",
    "apres",
    "antes",
    "despues",
    "до",
    "после",
];
/// Words that any guideline may be phrased with.
const PHRASING: [&str; 15] = [
    "use", "always", "prefer", "sure", "ensure", "please", "user", "want", "like", "need",
    "remember", "instead", "rather", "now", "ever",
];
const EXEMPTIONS: [&str; 5] = ["without", "except", "ohne", "sans", "без"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stance {
    Affirmed,
    Denied,
    Both,
}

#[derive(Clone, Debug, Default)]
pub struct Wording {
    /// The stems that carry meaning.
    subjects: BTreeMap<String, Stance>,
    /// Subjects and directions in the order of the text.
    sequence: Vec<String>,
    directions: Vec<String>,
    /// Numbers, paths, flags and the like, as written.
    specifics: HashSet<String>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut wording = Self::default();
        for clause in CLAUSE_END.split(&PREFERENCE.replace_all(text, "$1 not ")) {
            wording.read_clause(clause);
        }
        let named = identifiers::find(text).into_iter().map(|identifier| identifier.text);
        let numbers = text.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty());
        wording.specifics = named.chain(numbers).map(str::to_owned).collect();
        wording
    }

    fn read_clause(&mut self, clause: &str) {
        let parts: Vec<_> = DENIAL.split(clause).map(|part| self.read_part(part)).collect();
        let denial_stands_last = parts.len() > 1 && parts[1..].iter().all(Vec::is_empty);
        let mut denials = DENIAL.find_iter(clause);
        let mut denied = denial_stands_last;
        for part in parts {
            let stance = if denied { Stance::Denied } else { Stance::Affirmed };
            for subject in part {
                let known = self.subjects.entry(subject).or_insert(stance);
                if *known != stance {
                    *known = Stance::Both;
                }
            }
            // "Never push without asking" asks for asking.
            let denial = denials.next().map_or(String::new(), |word| word.as_str().to_lowercase());
            denied = !(denied && EXEMPTIONS.contains(&&*denial));
        }
    }

    fn read_part(&mut self, part: &str) -> Vec<String> {
        let mut words = terms(part);
        words.retain(|term| matches!(term.kind, Kind::Word | Kind::Gram));
        words.dedup_by_key(|term| term.position);
        let mut subjects = Vec::new();
        for word in words {
            if DIRECTIONS.contains(&&*word.text) {
                self.directions.push(word.text.clone());
                self.sequence.push(word.text);
            } else if !word.stop && !PHRASING.contains(&&*word.text) {
                let stem = stem(&word.text);
                if !PHRASING.contains(&&*stem) {
                    self.sequence.push(stem.clone());
                    subjects.push(stem);
                }
            }
        }
        subjects
    }

    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        self.subjects.keys().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.subjects.len()
    }

    pub fn mentions(&self, subject: &str) -> bool {
        self.subjects.contains_key(subject)
    }

    pub fn denies(&self, subject: &str) -> bool {
        self.subjects.get(subject) == Some(&Stance::Denied)
    }

    pub fn shared(&self, other: &Self) -> usize {
        self.subjects().filter(|subject| other.mentions(subject)).count()
    }

    /// The share of these subjects that the other text has too.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.shared(other) as f32 / self.len().max(1) as f32
    }

    /// The cosine of the two sets of subjects.
    pub fn overlap(&self, other: &Self) -> f32 {
        self.shared(other) as f32 / ((self.len() * other.len()).max(1) as f32).sqrt()
    }

    /// Whether one affirms something that the other denies.
    pub fn opposes(&self, other: &Self) -> bool {
        self.clashes(other) > 0
    }

    /// Whether they are at odds about everything that both mention.
    pub fn reverses(&self, other: &Self) -> bool {
        self.opposes(other) && self.clashes(other) == self.shared(other)
    }

    /// Whether no reading makes the two the same: one denies the other, or they name other numbers or files.
    pub fn excludes(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.specifics, &other.specifics);
        self.reverses(other) || !own.is_subset(theirs) && !theirs.is_subset(own)
    }

    fn clashes(&self, other: &Self) -> usize {
        let clashes = |(subject, own): &(&String, &Stance)| {
            let theirs = other.subjects.get(*subject);
            theirs.is_some_and(|theirs| theirs != *own && ![**own, *theirs].contains(&Stance::Both))
        };
        self.subjects.iter().filter(clashes).count()
    }

    /// Whether nothing but extra words sets the two apart: no denial, order or number.
    pub fn agrees_with(&self, other: &Self) -> bool {
        !self.opposes(other) && self.specifics == other.specifics && self.runs_like(other)
    }

    /// Whether the other text says all that this one does.
    pub fn is_part_of(&self, other: &Self) -> bool {
        self.len() > 0
            && self.shared(other) == self.len()
            && self.specifics.is_subset(&other.specifics)
            && !self.opposes(other)
            && self.runs_like(other)
    }

    /// "Lint before testing" has the words of "test before linting" and of "lint after testing".
    fn runs_like(&self, other: &Self) -> bool {
        if self.directions.is_empty() || other.directions.is_empty() {
            return true;
        }
        let path = |one: &Self, two: &Self| -> Vec<String> {
            let counts = |word: &&String| two.mentions(word) || one.directions.contains(word);
            one.sequence.iter().filter(counts).cloned().collect()
        };
        path(self, other) == path(other, self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denial_opposes_the_plain_statement_in_any_script() {
        for (plain, denial) in [
            ("Use pnpm.", "Do not use pnpm."),
            ("Use npm.", "Use pnpm instead of npm."),
            ("Squash commits.", "Don’t squash commits"),
            ("Verwende npm.", "Verwende npm nicht."),
            ("Используй npm.", "Никогда не используй npm."),
            ("使用缓存", "不要使用缓存"),
            ("キャッシュを使う", "キャッシュを使わない"),
        ] {
            assert!(Wording::of(plain).opposes(&Wording::of(denial)), "{denial}");
        }
    }

    #[test]
    fn a_denial_ends_with_its_clause() {
        let both = Wording::of("Don't use npm; use pnpm.");

        assert!(Wording::of("Always use pnpm").is_part_of(&both));
        assert!(Wording::of("Avoid npm").is_part_of(&both));
    }

    #[test]
    fn a_double_denial_is_no_reversal() {
        let rule = Wording::of("Never push without asking.");

        assert!(!rule.reverses(&Wording::of("Ask before pushing.")));
        assert!(rule.reverses(&Wording::of("Push without asking.")));
    }

    #[test]
    fn order_direction_and_numbers_keep_lessons_apart() {
        for (one, other) in [
            ("Lint before testing.", "Test before linting."),
            ("Lint before testing.", "Lint after testing."),
            ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
            ("Turn the cache on.", "Turn the cache off."),
            ("Indent by 2.", "Indent by 4."),
        ] {
            let (a, b) = (Wording::of(one), Wording::of(other));
            assert!(!a.agrees_with(&b) && !a.is_part_of(&b), "{one}");
        }
    }
}
