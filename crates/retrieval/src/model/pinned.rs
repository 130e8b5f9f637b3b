//! The models that Clew itself proposes, each at one revision and with its checksums.

use super::{ARCHITECTURE, ModelSource, Repository, Source, TOKENIZER, WEIGHTS};

pub(super) struct Pinned {
    pub name: &'static str,
    pub revision: &'static str,
    /// The weights come last.
    pub files: &'static [PinnedFile],
}

pub(super) struct PinnedFile {
    pub path: &'static str,
    /// Its name in the cache, for a small file. A large one is named after its checksum.
    pub blob: Option<&'static str>,
    pub sha256: &'static str,
}

pub(super) const ALL: [&Pinned; 2] = [&ENGLISH, &MULTILINGUAL];

pub(super) const ENGLISH: Pinned = Pinned {
    name: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    files: &[
        PinnedFile {
            path: TOKENIZER,
            blob: Some("c17ed520ed8438736732a54957a69306b8822215"),
            sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        },
        PinnedFile {
            path: WEIGHTS[0],
            blob: None,
            sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
    ],
};

pub(super) const MULTILINGUAL: Pinned = Pinned {
    name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files: &[
        PinnedFile {
            path: ARCHITECTURE,
            blob: Some("c06d5b49495f044e6380e68a60538be17a6bd5d1"),
            sha256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        },
        PinnedFile {
            path: TOKENIZER,
            blob: None,
            sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        },
        PinnedFile {
            path: WEIGHTS[4],
            blob: None,
            sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        },
    ],
};

impl Pinned {
    pub fn source(&self) -> ModelSource {
        let (name, revision) = (self.name.to_owned(), self.revision.to_owned());
        ModelSource(Source::Hub(Repository { name, revision }))
    }
}
