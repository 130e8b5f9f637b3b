//! Whether a title is in the language that it should be in.
//!
//! A few words seldom tell a language for sure, so a title is refused only on clear signs.

use std::collections::HashSet;

use clew_text::language::{Language, Script, language, named_in, reads_as, script, scripts};
use clew_text::phrases::tokens;
use clew_text::terms::{Tongue, is_stop_word};

use super::TitleSettings;

pub(super) enum Expectation {
    TheChats,
    Pinned(Language),
    /// The user has asked for something that cannot be checked.
    Any,
}

impl Expectation {
    pub fn of(settings: &TitleSettings) -> Self {
        let instructions = &settings.custom_instructions;
        // Instructions may name a language in any language, or only to forbid it.
        let is_english = language(instructions).is_none_or(|it| it == Language::Eng)
            && scripts(instructions).iter().all(|(script, _)| *script == Script::Latin);
        if named_in(instructions).is_some() || !is_english {
            Self::Any
        } else if settings.language.is_empty() {
            Self::TheChats
        } else {
            named_in(&settings.language).map_or(Self::Any, Self::Pinned)
        }
    }

    /// Whether a good title can be expected to use words of this text.
    pub fn is_the_language_of(&self, typed: &str) -> bool {
        match self {
            Self::TheChats => true,
            Self::Pinned(pinned) => language(typed) == Some(*pinned),
            Self::Any => false,
        }
    }

    /// `all_text` includes `user_text`.
    pub fn allows(&self, title: &str, user_text: &str, all_text: &str) -> bool {
        let own_words = words_not_in(title, all_text);
        let own = own_words.join(" ");
        // Names and commands taken from the chat are right in every language.
        let is_borrowed = own_words.len() * 2 < words(title).len().max(1);
        match self {
            Self::Any => true,
            // Only the script is checked. A language's own name shows which that is.
            Self::Pinned(pinned) => match script(pinned.name()).map(family) {
                Some(Script::Latin) => families(&own).is_subset(&[Script::Latin].into()),
                wanted => wanted.is_none_or(|wanted| families(title).contains(&wanted)),
            },
            Self::TheChats => match script(user_text).map(family) {
                None => true,
                Some(_) if has_foreign_script(title, user_text) => false,
                Some(main) if !families(title).contains(&main) => is_borrowed,
                Some(Script::Latin) => is_borrowed || !is_other_language(&own_words, user_text),
                Some(_) => true,
            },
        }
    }
}

/// Japanese mixes two scripts freely.
fn family(script: Script) -> Script {
    if script == Script::Kana { Script::Han } else { script }
}

fn families(text: &str) -> HashSet<Script> {
    text.chars().filter_map(Script::of).map(family).collect()
}

fn has_foreign_script(title: &str, user_text: &str) -> bool {
    let mut used: HashSet<_> = user_text.chars().filter_map(Script::of).collect();
    used.extend(families(user_text).into_iter().chain([Script::Latin]));
    title.chars().filter_map(Script::of).any(|script| !used.contains(&script))
}

/// By function words, or by reading as English, which is where models drift most.
fn is_other_language(own_words: &[String], user_text: &str) -> bool {
    let tongue = |words: &[String]| Tongue::of(words.iter().map(String::as_str));
    let chat = language(user_text);
    let has_function_word = own_words.iter().any(|word| word.len() > 1 && is_stop_word(word));
    has_function_word && !tongue(own_words).may_be(tongue(&words(user_text)))
        || chat.is_some_and(|chat| reads_as(&own_words.join(" "), Language::Eng, chat))
}

/// Folded, one for each position.
fn words(text: &str) -> Vec<String> {
    tokens(text).into_iter().map(|token| token.text).collect()
}

fn words_not_in(title: &str, text: &str) -> Vec<String> {
    let known: HashSet<_> = words(text).into_iter().collect();
    words(title).into_iter().filter(|word| !known.contains(word)).collect()
}
