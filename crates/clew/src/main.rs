//! Keeps long work in Hermes Agent findable and continuous.

mod cli;
mod engine;
#[cfg(test)]
mod generated;
mod health;
mod logging;
#[cfg(test)]
mod released;
mod serve;
mod setup;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn main() -> std::process::ExitCode {
    cli::terminal::main()
}
