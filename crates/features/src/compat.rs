//! Public items of earlier releases that have a new name. Each is re-exported under its old path.

#[deprecated(note = "renamed to `NoteOptions`")]
pub type Wishes = crate::handoff::NoteOptions;
