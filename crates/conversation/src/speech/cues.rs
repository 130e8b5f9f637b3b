//! The turns of phrase that tell what a sentence is for, whatever its subject.
//!
//! Each language has a file in `cues/`, with a section for each cue that it knows. A few words
//! never show their language, so all files apply at once, and a cue must not be an everyday word
//! of another language.

use std::ops::Range;

use clew_text::phrases::Token;

const LANGUAGES: [&str; 13] = [
    include_str!("cues/de.txt"),
    include_str!("cues/en.txt"),
    include_str!("cues/es.txt"),
    include_str!("cues/fr.txt"),
    include_str!("cues/it.txt"),
    include_str!("cues/ja.txt"),
    include_str!("cues/ko.txt"),
    include_str!("cues/nl.txt"),
    include_str!("cues/pl.txt"),
    include_str!("cues/pt.txt"),
    include_str!("cues/ru.txt"),
    include_str!("cues/zh.txt"),
    include_str!("cues/other.txt"),
];

clew_text::cues! {
    pub enum Cue in LANGUAGES {
        /// Greetings, thanks, yes and no, and the words of asking.
        SmallTalk = "small talk",
        /// Words that every subject shares.
        Generic = "generic",
        /// The user wants something done: "can you".
        Request = "request",
        /// The same as a verb, which counts where it opens a clause.
        Command = "command",
        /// Opens a question, which people often leave without its mark.
        Question = "question",
        /// A message of nothing else asks the agent to carry on.
        Proceed = "proceed",
        /// May stand before the verb of an order: "and", "please".
        Lead = "lead",
        /// Opens a phrase that says where or when an order holds.
        Setting = "setting",
        /// The words of someone who is talking to another: "I", "you", "hmm".
        Personal = "personal",
        /// "I", with which people open their own messages.
        FirstPerson = "first person",
        /// Says that something holds from here on.
        Lasting = "lasting",
        /// "Always" and "never", which make a rule unless the sentence is a remark.
        Habit = "habit",
        /// The sentence tells how things are, by its subject or by a complaint.
        Remark = "remark",
        /// "Must" and "should", which turn a remark into a demand.
        Duty = "duty",
        /// Forbids or prefers something, and does not say for how long.
        Constraint = "constraint",
        /// Limits a wish to the moment.
        Once = "once",
        /// Picks or orders the steps of the work at hand: "the second option".
        ThisTask = "this task",
        /// Limits a rule to the project at hand.
        ThisProject = "this project",
        /// Extends a rule to every project.
        Everywhere = "everywhere",
        /// Names no occasion in particular: "any task".
        Anytime = "anytime",
        /// The agent's talking, whatever it is about.
        Answering = "answering",
        /// How the agent is to talk.
        Manner = "manner",
        /// Narrows a rule to one subject: "when it comes to".
        Topical = "topical",
        /// What follows must wait for something else.
        Before = "before",
        /// Introduces the way to do something: "use", "with".
        Means = "means",
        /// Makes an order depend on something: "only", "unless".
        Proviso = "proviso",
        /// Changing a file.
        Editing = "editing",
        /// What follows is someone else's saying.
        Reported = "reported",
        /// The agent got something wrong.
        Correction = "correction",
        /// Takes back what the sentence names.
        Retraction = "retraction",
        /// Takes back the last thing said.
        TakeBack = "take back",
        /// Allows something, which lifts a rule against it.
        Permission = "permission",
        /// Puts work off, or says that it is left.
        Later = "later",
        /// Says that work is done.
        Done = "done",
        /// Says what all of the work is for.
        Goal = "goal",
        /// Chooses or rejects a way of doing it.
        Decision = "decision",
        /// Gives a cause or a result.
        Finding = "finding",
        /// The agent announces its next step: "let me look".
        Narration = "narration",
        /// Says that something is not known.
        Unknown = "unknown",
        /// Denies.
        Negation = "negation",
        /// Opens a condition that is about neither the user nor the agent.
        Condition = "condition",
        /// Heads a list of rules.
        Rules = "rules",
        /// A word whose meaning is in the sentence before.
        PointsBack = "points back",
        /// Points at what comes next: "this", "the following".
        Pointer = "pointer",
        /// Names a text that someone wrote.
        Document = "document",
        /// Names a text that a program printed.
        Output = "output",
        /// Asks for work on a given text: "translate".
        Quoting = "quoting",
        /// A heading that a README or an agent's plan has.
        Section = "section",
        /// A line that opens a letter or a review comment.
        Letterhead = "letterhead",
        /// A line that closes a letter.
        SignOff = "sign-off",
    }
}

impl Cue {
    /// For each token, whether it is part of the cue.
    pub fn marks(self, tokens: &[Token]) -> Vec<bool> {
        let mut marks = vec![false; tokens.len()];
        self.find(tokens).for_each(|range| marks[range].fill(true));
        marks
    }

    pub(super) fn find(self, tokens: &[Token]) -> impl Iterator<Item = Range<usize>> + use<> {
        let found = self.phrases().find(tokens).into_iter();
        found.filter_map(|(range, counts)| counts.then_some(range))
    }

    pub(super) fn is_in(self, tokens: &[Token]) -> bool {
        self.find(tokens).next().is_some()
    }
}
