//! Tests, demo, benchmarks and generated files.

fn main() {}
