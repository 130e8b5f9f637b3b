//! Whether a profile is still where this process found it.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use clew_hermes_files::home::Home;

use crate::PLUGIN;

#[derive(Clone)]
pub(crate) struct Presence {
    home: Home,
    /// Chosen at the first look. Hermes itself may bring back the profile's folder, for its log.
    landmark: Arc<OnceLock<Option<PathBuf>>>,
}

impl Presence {
    pub fn new(home: Home) -> Self {
        Self { home, landmark: Arc::default() }
    }

    pub fn check(&self) -> io::Result<()> {
        let landmark = self.landmark.get_or_init(|| {
            [self.home.plugin_dir(PLUGIN), self.home.root().into()]
                .into_iter()
                .find(|it| it.is_dir())
        });
        match landmark {
            Some(folder) if !folder.is_dir() => {
                let gone = format!("{} was moved or deleted; restart Hermes", folder.display());
                Err(io::Error::new(io::ErrorKind::NotFound, gone))
            }
            _ => Ok(()),
        }
    }
}
