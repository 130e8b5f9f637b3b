//! What the features share: store, settings, task queue, model gate and title ledger.
