//! Fuzz targets as ordinary tests. `cargo xtask fuzz` hands the same tests to libFuzzer.

#[cfg(feature = "libfuzzer")]
mod libfuzzer;

/// Checks every start and every end of each seed or, under `cargo xtask fuzz`, all that libFuzzer
/// makes of the seeds. `check` panics at a fault. The test's name must start with `fuzz_`.
pub fn bytes(seeds: &[&str], check: impl Fn(&[u8])) {
    #[cfg(feature = "libfuzzer")]
    libfuzzer::take_over_if_asked(seeds, &check);
    for seed in seeds.iter().map(|seed| seed.as_bytes()) {
        for (start, end) in (0..seed.len()).map(|at| seed.split_at(at)) {
            check(start);
            check(end);
        }
    }
}

/// [`bytes`], for a parser that is given valid Unicode.
pub fn text(seeds: &[&str], check: impl Fn(&str)) {
    bytes(seeds, |bytes| check(&String::from_utf8_lossy(bytes)));
}
