//! Skills on disk.
