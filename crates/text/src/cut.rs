//! Shortening text by characters or display columns.
