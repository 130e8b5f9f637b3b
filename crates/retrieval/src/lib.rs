//! Ranks documents by words and by meaning.
//!
//! An [`Index`] takes [`Document`]s in a [`Batch`], and vectors from an [`Embedder`] whenever there
//! is time. A query takes a [`Snapshot`], narrows it to a [`View`], and gets [`Scores`] by words and
//! by meaning. The scores are raw, since each caller weighs them in its own way.

mod embedding;
mod error;
mod files;
mod index;
mod model;
mod names;
mod rank;
mod stems;
mod vectors;

pub use embedding::{Embedder, EmbeddingCache, Priority, default_embedder, similarity};
pub use error::{Error, Result};
pub use index::{Batch, DocId, Document, Entry, GroupId, Index, Layout, Snapshot, in_parallel};
pub use model::{DEFAULT_MODEL, ModelFiles, ModelSource, Progress};
pub use rank::{Clause, Id, Matches, Pattern, Query, Scores, View, WordScores};
