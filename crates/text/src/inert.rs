//! Keeps outside text from acting as markup or control codes.
