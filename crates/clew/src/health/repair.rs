//! The repairs that lose nothing, call no model and change no setting.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clew_retrieval::Index;
use clew_runtime::Finding;

use crate::engine::Engine;
use crate::setup::{files, permissions};

/// A finding, and its repair if there is a safe one.
pub struct Problem {
    pub finding: Finding,
    pub repair: Option<Repair>,
}

/// In the order in which they are made: the others need the files to be the user's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Repair {
    GiveBack,
    MakePrivate,
    MakeExecutable,
    CopyProgram,
    WritePlugin,
    DeleteReport(PathBuf),
    SetStoreAside,
    ClearIndex(PathBuf),
}

impl Problem {
    pub fn new(finding: Finding, repair: Repair) -> Self {
        Self { finding, repair: Some(repair) }
    }
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Self {
        Self { finding, repair: None }
    }
}

impl Repair {
    /// Says what it did.
    pub fn carry_out(&self, engine: &Engine) -> Result<String> {
        let home = engine.profile.home();
        let program = files::program(home);
        Ok(match self {
            Self::GiveBack => {
                let held = permissions::held_by_root(engine);
                held.iter().try_for_each(|path| permissions::give_to_owner(path, home))?;
                ensure!(
                    permissions::held_by_root(engine).is_empty(),
                    "only root can give files back"
                );
                "Gave root's files back to the profile's user.".into()
            }
            Self::MakePrivate => {
                permissions::make_private(engine)?;
                "Closed Clew's files to other users.".into()
            }
            Self::MakeExecutable => {
                permissions::make_executable(&program)?;
                format!("Made {} executable.", program.display())
            }
            Self::CopyProgram => {
                files::install_program(home)?;
                format!("Copied the program to {}.", program.display())
            }
            Self::WritePlugin => {
                files::install_plugin(home, &[])?;
                "Wrote the plugin's files again; restart Hermes.".into()
            }
            Self::DeleteReport(file) => {
                files::remove(file)?;
                format!("Deleted {}.", file.display())
            }
            Self::SetStoreAside => {
                engine.profile.store().set_aside_if_damaged()?;
                "Moved the damaged clew.db aside.".into()
            }
            Self::ClearIndex(folder) => {
                ensure!(Index::clear(folder)?, "another process is writing the index; try again");
                format!("Emptied the damaged index in {}, to rebuild it.", folder.display())
            }
        })
    }
}
