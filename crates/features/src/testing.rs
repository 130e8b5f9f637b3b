//! What the tests of all features share.

use proptest::test_runner::{Config, RngSeed};

/// Runs the same cases every time, and writes no file.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let missing: Vec<_> = parts.iter().filter(|part| !text.contains(*part)).collect();
    assert!(missing.is_empty(), "{missing:?} not in {text}");
}
