//! Ranks documents by words and by meaning.
