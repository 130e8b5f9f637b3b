//! Titles that follow the subject and never replace the user's.
