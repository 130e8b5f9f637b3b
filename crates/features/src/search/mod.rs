//! Past chats found by words, meaning or date.
