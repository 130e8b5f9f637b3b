"""Shows each of Clew's features in a conversation with real Hermes, in a scratch profile."""
