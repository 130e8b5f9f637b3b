//! The settings that belong to no single feature.

crate::settings! {
    pub struct GeneralSettings in "" {
        /// Accounts whose direct messages may see and administer everything, each as `platform:user_id`,
        /// and platforms without senders that only you use, such as `api_server`.
        /// When empty, the owner is the account that Hermes first let in alone.
        owners: Vec<String> = Vec::new();
        /// The model that compares texts by meaning: a Hugging Face name or a folder.
        /// Run `clew setup` after a change.
        embedding_model: String = clew_retrieval::DEFAULT_MODEL.into();
        /// Whether to use the embedding model. Without it everything works by words alone.
        embeddings: bool = true;
        /// The most characters that skills and guidelines together add to a turn.
        inject_chars: usize = 1500, range(200, 9000);
    }
}

crate::settings! {
    // Hermes reserves the key `model` in a plugin's settings.
    pub struct ModelSettings in "budget" {
        /// The most model calls a day, for all features and processes together. 0 allows none.
        daily_calls: u32 = 200;
        /// The most tokens a day, in and out, for all features and processes together.
        daily_tokens: u32 = 500_000;
        /// How many background model calls may run at once.
        concurrency: usize = 1, range(1, 8);
        /// Seconds that a background model call may take, unless its auxiliary task has a longer `timeout`.
        timeout: u32 = 120, range(1, 600);
    }
}
