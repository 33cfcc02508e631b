//! `similar`, through the lists that it shares with `recommend`.

use goeswith::{Engine, Error, Filters, List, SimilarRequest};

use super::links::Relation;
use super::list::ListRequest;

impl ListRequest for SimilarRequest {
    const RELATION: Relation = Relation::Similar;

    fn about(product: &str) -> Self {
        Self { product: product.into(), ..Self::default() }
    }

    fn filters(&mut self) -> &mut Filters {
        &mut self.filters
    }

    fn answer(&self, engine: &Engine) -> Result<List, Error> {
        engine.similar(self)
    }

    fn answer_each(
        &self,
        engine: &Engine,
        requests: &[Self],
    ) -> Result<Vec<Result<List, Error>>, Error> {
        engine.similar_each(self, requests)
    }
}
