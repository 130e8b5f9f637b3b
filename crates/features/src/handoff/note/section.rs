//! The parts of a note, and the room that each may take.

/// In the order of the note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    Goal,
    FromUser,
    Rules,
    Task,
    Progress,
    Summary,
    Next,
    Decisions,
    Findings,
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
    pub const BY_PRIORITY: [Self; 18] = [
        Goal,
        FromUser,
        Rules,
        Next,
        Todos,
        Task,
        Errors,
        Summary,
        Changed,
        Progress,
        Decisions,
        Compacted,
        Actions,
        Commands,
        Done,
        Findings,
        Identifiers,
        Read,
    ];

    /// A note that exists only as text is imported by these, so they never change.
    /// See also [`Self::is_headed`].
    pub fn heading(self) -> &'static str {
        match self {
            Goal => "Goal for this chat",
            FromUser => "Added by the user",
            Rules => "The user's standing rules, oldest first",
            Task => "Current task",
            Progress => "What the agent found and did in the last turn",
            Decisions => "Decisions, oldest first",
            Findings => "Said earlier, oldest first",
            Summary => "Summary",
            Next => "Next step, if the user wants to go on",
            Todos => "Open to-dos",
            Errors => "Errors not seen fixed",
            Changed => "Files changed",
            Read => "Files read",
            Compacted => "Older turns, as Hermes summarised them",
            Done => "Earlier tasks, and how each ended",
            Actions => "Actions already taken",
            Commands => "Commands already run",
            Identifiers => "Identifiers",
        }
    }

    pub fn is_headed(self, heading: &str) -> bool {
        let in_first_release = (self == Done).then_some("Finished earlier (do not redo)");
        in_first_release
            .into_iter()
            .chain([self.heading()])
            .any(|it| it.eq_ignore_ascii_case(heading))
    }

    /// In thousandths of the note: its share in the first round of filling, and its maximum.
    pub fn shares(self) -> [usize; 2] {
        match self {
            Goal | FromUser => [300, 300],
            Rules => [200, 450],
            Task => [140, 250],
            Progress => [160, 330],
            Decisions => [90, 170],
            Findings => [100, 650],
            Summary => [560, 620],
            Next => [50, 50],
            Todos => [90, 300],
            Errors => [50, 110],
            Changed => [110, 450],
            Read => [15, 50],
            Compacted => [80, 250],
            Done => [70, 300],
            Actions => [30, 220],
            Commands => [45, 90],
            Identifiers => [25, 70],
        }
    }

    /// Its items are chosen from many, so a count of those left out would say nothing.
    pub fn is_a_selection(self) -> bool {
        matches!(self, Progress | Decisions | Findings)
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
