//! Hermes' `config.yaml`.
