//! What a search may cost.

clew_runtime::settings! {
    pub struct SearchSettings in "search" {
        /// Whether Clew indexes past chats and answers `session_search` in place of Hermes.
        enabled: bool = true;
        /// The most characters in one `session_search` result, in every mode.
        max_chars: usize = 6000, clamp(1000, 100_000);
        /// How many chats a call without `limit` returns.
        default_limit: usize = 3, clamp(1, 5), host_key("auxiliary.session_search.default_limit");
        /// Whether the model summarises each chat found, when the call does not say.
        summarize: bool = false, host_key("auxiliary.session_search.summarize");
        /// Seconds for a whole call with summaries. Those not finished by then come as previews.
        deadline: f64 = 30.0, clamp(1, 600), host_key("auxiliary.session_search.deadline");
        /// Seconds for one summary request.
        timeout: f64 = 30.0, clamp(1, 600), host_key("auxiliary.session_search.timeout");
        /// How many summary requests may run at once.
        max_concurrency: usize = 3, clamp(1, 5), host_key("auxiliary.session_search.max_concurrency");
        /// The most characters of a chat that are sent for its summary, cut around the matches.
        max_session_chars: usize = 100_000, clamp(1000, 1_000_000), host_key("auxiliary.session_search.max_session_chars");
        /// The most tokens that the model may spend on one summary, reasoning included.
        max_summary_tokens: u32 = 10_000, clamp(128, 32_000), host_key("auxiliary.session_search.max_summary_tokens");
        /// The most requests for one summary, the first included. 0 gives previews only.
        max_retries: u32 = 3, clamp(0, 5), host_key("auxiliary.session_search.max_retries");
    }
}
