//! Making a view: from a snapshot if it is there and sound, else from the record or from files.

use super::{CATALOGUE, INDEX, Snapshot, View};
use crate::data::catalogue::Catalogue;
use crate::data::columns::Persist;
use crate::data::customer::Secret;
use crate::data::history::History;
use crate::data::rdf::{GraphBuilder, Index};
use crate::ingest::normalise;
use crate::store::{Contents, Head, Sales, Stamp, Store, StoreError};

const HISTORY: &str = "history";

impl Snapshot {
    /// The parts that SPARQL reads, which hold no order or customer.
    pub fn open_triples(&self, stamp: Stamp) -> Option<(Catalogue, Index)> {
        self.open(stamp, CATALOGUE).zip(self.open(stamp, INDEX))
    }
}

impl View {
    /// The latest state of a store.
    pub fn open(store: &mut Store, snapshot: &Snapshot) -> Result<Self, StoreError> {
        // Only reading happens in the transaction; building takes longer and holds nothing up.
        let (head, secret, writes, parts, mut contents) = store.read(|record| {
            let head = record.head;
            let catalogue: Option<Catalogue> = snapshot.open(head.catalogue, CATALOGUE);
            let history: Option<History> = snapshot.open(head.history, HISTORY);
            let mut contents = match catalogue.is_none() || history.is_none() {
                true => record.contents(head.checkpoint)?,
                false => Contents::default(),
            };
            if catalogue.is_none() {
                record.add_documents(&mut contents)?;
            }
            let writes = record.writes_after(head.checkpoint)?;
            Ok((head, record.secret, writes, (catalogue, history), contents))
        })?;
        let view = match parts {
            (Some(catalogue), Some(history)) => {
                Self::new(head, catalogue, history, Some(snapshot.clone()))
            }
            (catalogue, _) => {
                // A part that cannot be deleted now is only in the way; the next rebuild tries again.
                let _ = snapshot.sweep(head);
                let sales = contents.take_sales();
                Self::build(head, catalogue, contents, sales, Some(secret), Some(snapshot))
            }
        };
        Ok(view.edited(writes, head))
    }

    /// What the next checkpoint would give, for a store that cannot have one.
    pub fn settled_in_memory(store: &mut Store) -> Result<Self, StoreError> {
        let (head, secret, mut contents) = store.read(|record| {
            let mut contents = record.contents(record.head.version)?;
            record.add_documents(&mut contents)?;
            Ok((record.head.restamped(true), record.secret, contents))
        })?;
        let sales = contents.take_sales();
        Ok(Self::build(head, None, contents, sales, Some(secret), None))
    }

    /// The view of the checkpoint `head`, from `sales` and, unless the `catalogue` is given, from
    /// the documents of `contents`. Its parts are kept in the snapshot, if there is one.
    pub fn build(
        head: Head,
        catalogue: Option<Catalogue>,
        mut contents: Contents,
        sales: Sales,
        secret: Option<Secret>,
        snapshot: Option<&Snapshot>,
    ) -> Self {
        let catalogue = catalogue.unwrap_or_else(|| {
            let mut graph = GraphBuilder::default();
            let documents = contents.take_documents().into_iter();
            documents.for_each(|(name, document)| graph.add(&name, document));
            let catalogue = normalise::catalogue(graph.finish(), &sales.orders.products);
            kept(snapshot, head.catalogue, CATALOGUE, catalogue)
        });
        let history = History::new(&catalogue, &sales.orders, &sales.customers, secret);
        drop(sales);
        let history = kept(snapshot, head.history, HISTORY, history);
        Self::new(head, catalogue, history, snapshot.cloned())
    }
}

fn kept<T: Persist>(snapshot: Option<&Snapshot>, stamp: Stamp, name: &str, part: T) -> T {
    match snapshot {
        Some(snapshot) => snapshot.keep(stamp, name, part),
        None => part,
    }
}
