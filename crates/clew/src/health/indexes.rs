//! Whether the indexes read.

use std::path::PathBuf;

use clew_retrieval::{Error, Index};
use clew_runtime::{Finding, Profile};

use super::repair::{Problem, Repair};

pub fn check(profile: &Profile) -> Vec<Problem> {
    let entries = profile.index_dir("").read_dir().into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|it| it.path()).filter(|it| it.is_dir()).collect();
    folders.sort();
    folders.into_iter().filter_map(check_one).collect()
}

fn check_one(folder: PathBuf) -> Option<Problem> {
    Some(match Index::check(&folder).err()? {
        Error::Damaged(cause) => {
            let problem = format!("The index in {} is damaged: {cause}", folder.display());
            let fix = "`clew doctor --fix` rebuilds it, and nothing is lost.";
            Problem::new(Finding::warning(problem, fix), Repair::ClearIndex(folder))
        }
        error => {
            let fix =
                format!("Check the file's owner, or delete {}; it is rebuilt.", folder.display());
            Finding::error(error.to_string(), fix).into()
        }
    })
}
