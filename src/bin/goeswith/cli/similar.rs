//! `similar`, through the lists that it shares with `recommend`.

use goeswith::{Engine, Error, Filters, List, Relation, SimilarRequest};

use super::list::ListRequest;

impl ListRequest for SimilarRequest {
    const RELATION: Relation = Relation::UpSell;

    fn about(product: &str) -> Self {
        Self { product: product.into(), ..Self::default() }
    }

    fn n(&self) -> Option<usize> {
        self.n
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
