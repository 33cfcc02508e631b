//! `recommend` and `similar`: one list, a list for each line of a file, or one for every product.

use std::io::Read;
use std::path::{Path, PathBuf};

use goeswith::{Engine, Error, Filters, Item, List, RecommendRequest, Relation, spell_score};
use serde::de::DeserializeOwned;

use super::batch;
use super::failure::{Failure, Outcome};
use super::links::Links;
use super::output::{self, Page, cell};
use super::shop::Shop;

/// A request whose answer is a [`List`].
pub trait ListRequest: clap::Args + DeserializeOwned + Send + Sync {
    /// What a shop calls the products of such a list.
    const RELATION: Relation;

    /// The request about one product, with nothing else set.
    fn about(product: &str) -> Self;

    fn n(&self) -> Option<usize>;

    fn filters(&mut self) -> &mut Filters;

    fn answer(&self, engine: &Engine) -> Result<List, Error>;

    /// Answers `requests` in order, with `self` for whatever one leaves unset.
    fn answer_each(
        &self,
        engine: &Engine,
        requests: &[Self],
    ) -> Result<Vec<Result<List, Error>>, Error>;
}

impl ListRequest for RecommendRequest {
    const RELATION: Relation = Relation::CrossSell;

    fn about(product: &str) -> Self {
        Self { basket: vec![product.into()], ..Self::default() }
    }

    fn n(&self) -> Option<usize> {
        self.n
    }

    fn filters(&mut self) -> &mut Filters {
        &mut self.filters
    }

    fn answer(&self, engine: &Engine) -> Result<List, Error> {
        engine.recommend(self)
    }

    fn answer_each(
        &self,
        engine: &Engine,
        requests: &[Self],
    ) -> Result<Vec<Result<List, Error>>, Error> {
        engine.recommend_each(self, requests)
    }
}

#[derive(clap::Args)]
pub struct Lists<R: ListRequest> {
    /// Answer each JSON line of this file (`-` for standard input) with a JSON line
    #[arg(long, value_name = "FILE", conflicts_with = "all")]
    batch: Option<PathBuf>,
    /// Write a list for every product
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    links: Links,
    /// Also show the figures and the route behind each reason; JSON always has them
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    request: R,
    /// Only the products in this file, one id a line
    #[arg(long, value_name = "FILE", help_heading = "Filters")]
    only: Option<PathBuf>,
}

impl<R: ListRequest> Lists<R> {
    pub fn run(mut self, shop: &Shop) -> Outcome {
        self.links.check(self.all, self.batch.is_some())?;
        self.request.filters().only = self.only.as_deref().map(read_ids).transpose()?;
        let engine = shop.engine()?;
        let answer_each = |requests: &[R]| self.request.answer_each(&engine, requests);
        if let Some(path) = &self.batch {
            return output::stream(|out| batch::answer(path, answer_each, out));
        }
        if self.all {
            let kind = (R::RELATION, self.request.n().unwrap_or(List::DEFAULT_LENGTH));
            let about_each =
                |ids: &[String]| answer_each(&Vec::from_iter(ids.iter().map(|id| R::about(id))));
            return output::stream(|out| {
                self.links.write(&engine, about_each, kind, shop.json, out)
            });
        }
        let list = self.request.answer(&engine)?;
        let outcome = shop.print(&list, |list, page| lay_out(list, self.details, page));
        output::notes(&list.notes);
        outcome
    }
}

fn read_ids(path: &Path) -> Result<Vec<String>, Failure> {
    let mut text = String::new();
    batch::open_text(path)?.read_to_string(&mut text).map_err(Failure::at(path))?;
    Ok(text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .map(String::from)
        .collect())
}

fn lay_out(list: &List, with_details: bool, page: &mut Page) {
    let row = |item: &Item| {
        [
            item.id.clone(),
            item.name.clone(),
            cell(item.price),
            spell_score(item.score),
            item.reason.clone(),
            item.details.clone().filter(|_| with_details).unwrap_or_default(),
        ]
    };
    if let Some(summary) = &list.summary {
        page.line(summary);
        page.line("");
    }
    let last = if with_details { "details" } else { "" };
    page.table(&["id", "name", "price", "score", "reason", last], list.items.iter().map(row));
    if let Some(why) = &list.why {
        page.line("");
        page.line(why);
    }
}
