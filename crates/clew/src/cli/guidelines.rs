//! The commands of guidelines.

use anyhow::Result;
use clap::Subcommand;

use super::{Invocation, Output};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _invocation: &Invocation) -> Result<Output> {
        match self {}
    }

    pub fn is_for_everyone(&self) -> bool {
        match *self {}
    }
}
