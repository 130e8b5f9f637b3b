//! YAML as people write it.
