//! What the benchmark needs to fit the weights and to try them.

use std::sync::Arc;

use anyhow::Result;

use super::Skills;
use super::request::Request;
use super::scoring::Scorer;
pub use super::scoring::{Model, Weights};
use super::{Reading, Signals};

impl Skills {
    pub fn with_weights(self, weights: Weights) -> Self {
        Self { weights: Arc::new(weights), ..self }
    }

    /// The candidates for an English request, by name, as one reading measures them.
    pub fn measure(&self, text: &str, reading: Reading) -> Result<Vec<(String, Signals)>> {
        let request = Request::read(text);
        let router = self.ready_router(super::LOCAL)?;
        let is_eligible = |skill: usize| router.offer.withheld[skill].is_none();
        let (catalog, likeness) = (&router.catalog, &Default::default());
        let scorer = Scorer { catalog, request: &request, likeness, is_eligible: &is_eligible };
        let measured = match reading {
            Reading::Meaning => scorer.as_written(router.embedder.as_deref())?,
            Reading::Words => scorer.as_written(None)?,
            Reading::Glossed => scorer.glossed(request.as_if_glossed())?,
        };
        let counts = measured.reading == reading && measured.objection.is_none();
        let usable = measured.candidates.into_iter().filter(|it| it.is_grounded && counts);
        Ok(usable.map(|it| (router.offer.names[it.documents.skill].clone(), it.signals)).collect())
    }
}
