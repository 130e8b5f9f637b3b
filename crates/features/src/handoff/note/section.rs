//! The parts of a note, and the room that each may take.

/// In the order of the note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    Goal,
    FromUser,
    Rules,
    Task,
    Summary,
    Next,
    Todos,
    Errors,
    Changed,
    Read,
    Compacted,
    Done,
    Actions,
    Commands,
    Identifiers,
}

use Section::*;

impl Section {
    /// In the order in which they get room: what cannot be found again by searching comes first.
    pub const BY_PRIORITY: [Self; 15] = [
        Goal,
        FromUser,
        Rules,
        Next,
        Todos,
        Task,
        Errors,
        Changed,
        Summary,
        Compacted,
        Actions,
        Done,
        Identifiers,
        Commands,
        Read,
    ];

    /// A note that exists only as text is imported by these, so they never change.
    pub fn heading(self) -> &'static str {
        match self {
            Goal => "Goal for this chat",
            FromUser => "Added by the user",
            Rules => "The user's standing rules, oldest first",
            Task => "Current task",
            Summary => "Summary",
            Next => "Next step, if the user wants to go on",
            Todos => "Open to-dos",
            Errors => "Errors not seen fixed",
            Changed => "Files changed",
            Read => "Files read",
            Compacted => "Older turns, as Hermes summarised them",
            Done => "Finished earlier (do not redo)",
            Actions => "Actions already taken",
            Commands => "Commands already run",
            Identifiers => "Identifiers",
        }
    }

    /// In thousandths of the note: its share in the first round of filling, and its maximum.
    pub fn shares(self) -> [usize; 2] {
        match self {
            Goal | FromUser => [300, 300],
            Rules => [200, 450],
            Task => [110, 330],
            Summary => [200, 520],
            Next => [50, 50],
            Todos => [90, 300],
            Errors => [50, 110],
            Changed => [110, 450],
            Read => [25, 80],
            Compacted => [80, 250],
            Done => [110, 520],
            Actions => [50, 220],
            Commands => [50, 140],
            Identifiers => [35, 70],
        }
    }

    /// What stands before the first item, and between two.
    pub fn punctuation(self) -> [&'static str; 2] {
        match self {
            Read | Identifiers => ["", ", "],
            Goal | Summary | Next | Compacted => ["", "\n"],
            _ => ["- ", "\n- "],
        }
    }
}
