//! The script and language of a text.
