//! Keeps long work in Hermes Agent findable and continuous.

fn main() {}
