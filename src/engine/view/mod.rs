//! What every reader sees: the snapshot at a checkpoint, with later live writes laid over it.

mod open;
mod snapshot;

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub use snapshot::Snapshot;

use crate::algorithms::configure::Rules;
use crate::algorithms::content::Content;
use crate::algorithms::encode::Encoder;
use crate::algorithms::learn::{Model, Predictor};
use crate::algorithms::recommend::LazyParts;
use crate::data::catalogue::Catalogue;
use crate::data::columns::Persist;
use crate::data::history::{History, Posted};
use crate::data::rdf::Index;
use crate::ingest::normalise;
use crate::store::{Head, Writes};

pub const CATALOGUE: &str = "catalogue";
pub const INDEX: &str = "index";
pub const ENCODER: &str = "encoder";

/// One unchanging state of the shop.
#[derive(Clone)]
pub struct View {
    /// The checkpoint of the snapshot, and the version of the last write laid over it.
    pub head: Head,
    pub catalogue: Arc<Catalogue>,
    /// The last commit whose edits are shown. It is ahead of `head` while a later checkpoint's
    /// snapshot is being built.
    pub applied: i64,
    /// False while an edit waits that only a checkpoint can show, such as one that adds a class.
    pub is_whole: bool,
    is_edited: bool,
    /// The waiting orders that the history lacks.
    posted: Arc<Posted>,
    base: Arc<Base>,
}

/// What a derived part is made from, and so when it goes out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Catalogue,
    /// The catalogue and the orders.
    History,
}

type Slot = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

struct Base {
    catalogue: Arc<Catalogue>,
    history: History,
    /// `None` for files that are read with no store.
    snapshot: Option<Snapshot>,
    parts: Mutex<FxHashMap<String, Slot>>,
    // The parts of the hot path, which skip the lock.
    encoder: OnceLock<Arc<Encoder>>,
    content: OnceLock<Arc<Content>>,
    model: OnceLock<Arc<Model>>,
    predictor: OnceLock<Arc<Predictor>>,
    rules: OnceLock<Arc<Rules>>,
    index: OnceLock<Arc<Index>>,
}

impl View {
    fn new(head: Head, catalogue: Catalogue, history: History, snapshot: Option<Snapshot>) -> Self {
        let catalogue = Arc::new(catalogue);
        let (parts, encoder, content, model, predictor, rules, index) = Default::default();
        let base = Base {
            catalogue: Arc::clone(&catalogue),
            history,
            snapshot,
            parts,
            encoder,
            content,
            model,
            predictor,
            rules,
            index,
        };
        let head = Head { version: head.checkpoint, ..head };
        Self {
            head,
            catalogue,
            applied: head.version,
            is_whole: true,
            is_edited: false,
            posted: Arc::default(),
            base: Arc::new(base),
        }
    }

    /// This view with the live writes up to `latest` on it.
    pub fn edited(&self, writes: Writes, latest: Head) -> Self {
        let head = if latest.history == self.head.history { latest } else { self.head };
        let mut view = Self { head, applied: latest.version, ..self.clone() };
        for (_, edit) in &writes.edits {
            view.is_edited = true;
            view.is_whole &= normalise::apply(Arc::make_mut(&mut view.catalogue), edit);
        }
        for posted in writes.posted {
            if !self.history().has_order(&posted.orders[0]) {
                Arc::make_mut(&mut view.posted).push(posted);
            }
        }
        view
    }

    /// This view with the prices of the moment, if a sale has started or ended since it was made.
    pub fn repriced(&self) -> Option<Self> {
        let catalogue = self.catalogue.repriced(|| jiff::Timestamp::now().as_second())?;
        Some(Self { catalogue: Arc::new(catalogue), ..self.clone() })
    }

    /// Whether the catalogue differs from the checkpoint's, which SPARQL and exports read.
    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// This view as it was at its checkpoint.
    pub fn unedited(&self) -> Self {
        let view = Self { catalogue: Arc::clone(self.settled()), is_edited: false, ..self.clone() };
        view.repriced().unwrap_or(view)
    }

    /// The same catalogue with other orders. Nothing that this view has learned is carried over.
    pub fn with_history(&self, history: History) -> Self {
        let Self { base, .. } =
            Self::new(self.head, Catalogue::clone(self.settled()), history, None);
        base.encoder
            .get_or_init(|| self.derived(ENCODER, Basis::Catalogue, |c, _| Encoder::fit(c)));
        base.content
            .get_or_init(|| self.derived("content", Basis::Catalogue, |c, _| Content::read(c)));
        Self { base, posted: Arc::default(), ..self.clone() }
    }

    /// The catalogue with no live writes on it.
    pub fn settled(&self) -> &Arc<Catalogue> {
        &self.base.catalogue
    }

    pub fn history(&self) -> &History {
        &self.base.history
    }

    /// The history with the waiting orders of the customer whom a request names.
    pub fn history_for(&self, customer: Option<&str>) -> Cow<'_, History> {
        let with_posted = |id| self.history().with_posted(id, &self.posted, &self.catalogue);
        customer.map_or(Cow::Borrowed(self.history()), with_posted)
    }

    /// Waiting orders included.
    pub fn order_count(&self) -> usize {
        self.history().order_count() + self.posted.count()
    }

    pub fn encoder(&self) -> &Encoder {
        self.base
            .encoder
            .get_or_init(|| self.derived(ENCODER, Basis::Catalogue, |c, _| Encoder::fit(c)))
    }

    pub fn content(&self) -> &Content {
        self.base
            .content
            .get_or_init(|| self.derived("content", Basis::Catalogue, |c, _| Content::read(c)))
    }

    pub fn model(&self) -> &Model {
        let count =
            |catalogue: &_, history: &_| Model::count(catalogue, history, &self.content().terms);
        self.base.model.get_or_init(|| self.derived("model", Basis::History, count))
    }

    pub fn rules(&self) -> &Rules {
        self.base
            .rules
            .get_or_init(|| self.derived("rules", Basis::Catalogue, |c, _| Rules::read(c)))
    }

    /// The loaded and derived triples, over the terms of [`View::settled`].
    pub fn index(&self) -> &Index {
        self.base.index.get_or_init(|| {
            self.derived(INDEX, Basis::Catalogue, |catalogue, _| {
                Index::new(
                    catalogue.graph().terms.len(),
                    normalise::quads(catalogue).iter().copied(),
                )
            })
        })
    }

    /// Whether the derived part of this name has been asked for.
    pub fn has_used(&self, name: &str) -> bool {
        self.base.parts.lock().unwrap_or_else(PoisonError::into_inner).contains_key(name)
    }

    /// Whether [`View::index`] is at hand.
    pub fn is_indexed(&self) -> bool {
        self.base.index.get().is_some()
    }

    /// Builds all that a plain recommendation reads, so that the first one is as quick as the rest.
    pub fn warm(&self) {
        std::thread::scope(|scope| {
            let model = scope.spawn(|| self.predictor());
            self.content();
            self.rules();
            model.join().unwrap_or_else(|damage| std::panic::resume_unwind(damage));
        });
    }

    /// A part made from the checkpoint's data on first use, and kept with the snapshot.
    /// `name` is used in a file name, and must tell apart every setting that `build` depends on.
    pub fn derived<T: Persist + Send + Sync + 'static>(
        &self,
        name: &str,
        basis: Basis,
        build: impl FnOnce(&Catalogue, &History) -> T + Send,
    ) -> Arc<T> {
        let base = &*self.base;
        let (stamp, name) = match basis {
            Basis::Catalogue => (self.head.catalogue, name.to_owned()),
            Basis::History => (self.head.history, format!("history-{name}")),
        };
        let mut parts = base.parts.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(parts.entry(name.clone()).or_default());
        drop(parts);
        let part = slot.get_or_init(|| {
            let snapshot = base.snapshot.as_ref();
            Arc::new(snapshot.and_then(|snapshot| snapshot.open(stamp, &name)).unwrap_or_else(
                || {
                    let built = on_own_threads(|| build(&base.catalogue, &base.history));
                    match snapshot {
                        Some(snapshot) => snapshot.keep(stamp, &name, built),
                        None => built,
                    }
                },
            ))
        });
        Arc::clone(part).downcast().expect("a part's name belongs to one type")
    }
}

impl LazyParts for View {
    fn encoder(&self) -> &Encoder {
        self.encoder()
    }

    fn predictor(&self) -> &Predictor {
        let fit = |catalogue: &_, history: &_| {
            Predictor::fit(catalogue, history, &self.content().terms, self.model())
        };
        self.base.predictor.get_or_init(|| self.derived("predictor", Basis::History, fit))
    }
}

/// The shared pool's threads may all be waiting for the part, so its builder cannot rely on them.
fn on_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let run = || match pool {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    };
    // From a plain thread, since a pool's thread that waits on another pool takes on more jobs.
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|damage| std::panic::resume_unwind(damage))
}
