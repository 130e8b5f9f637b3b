//! Quality and speed benchmarks.

fn main() {}
