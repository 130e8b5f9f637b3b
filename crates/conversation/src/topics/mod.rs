//! Groups turns by subject.
