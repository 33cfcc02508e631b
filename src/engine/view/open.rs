//! Making a view: from a snapshot if it is there and sound, else from the record or from files.

use super::{CATALOGUE, INDEX, Snapshot, View};
use crate::data::catalogue::Catalogue;
use crate::data::history::History;
use crate::data::rdf::{Document, GraphBuilder, Index};
use crate::data::source::{Customer, OrderedProduct, Orders, Source};
use crate::ingest::normalise;
use crate::store::{Head, Loaded, Stamp, Store, StoreError};

const HISTORY: &str = "history";

fn normalised(documents: Vec<(String, Document)>, ordered: &[OrderedProduct]) -> Catalogue {
    let mut graph = GraphBuilder::default();
    documents.into_iter().for_each(|(name, document)| graph.add(&name, document));
    normalise::catalogue(graph.finish(), ordered)
}

impl Snapshot {
    /// The parts that SPARQL reads, which hold no order or customer.
    pub fn open_triples(&self, stamp: Stamp) -> Option<(Catalogue, Index)> {
        self.open(stamp, CATALOGUE).zip(self.open(stamp, INDEX))
    }
}

impl View {
    /// The latest state of a store.
    pub fn open(
        store: &mut Store,
        snapshot: &Snapshot,
        loaded: Loaded,
    ) -> Result<Self, StoreError> {
        // Only reading happens in the transaction; building takes longer and holds nothing up.
        let (head, edits, catalogue, history, documents, orders, customers) =
            store.read(|record| {
                let head = record.head;
                let catalogue: Option<Catalogue> = snapshot.open(head.catalogue, CATALOGUE);
                let history: Option<History> = snapshot.open(head.history, HISTORY);
                let documents =
                    if catalogue.is_none() { record.documents(loaded)? } else { Vec::new() };
                let (orders, customers) = match catalogue.is_none() || history.is_none() {
                    true => (record.orders()?, record.customers()?),
                    false => Default::default(),
                };
                let edits = record.edits(head.checkpoint, head.version)?;
                Ok((head, edits, catalogue, history, documents, orders, customers))
            })?;
        let is_rebuilt = catalogue.is_none() || history.is_none();
        let catalogue = catalogue.unwrap_or_else(|| {
            snapshot.keep(head.catalogue, CATALOGUE, normalised(documents, &orders.products))
        });
        let history = history.unwrap_or_else(|| {
            snapshot.keep(head.history, HISTORY, History::new(&catalogue, &orders, &customers))
        });
        if is_rebuilt {
            // A part that cannot be deleted now is only in the way; the next rebuild tries again.
            let _ = snapshot.sweep(head);
        }
        Ok(Self::new(head, catalogue, history, Some(snapshot.clone())).edited(&edits, head))
    }

    /// The shop that one load of these sources into an empty store would give.
    pub fn of_sources(sources: Vec<Source>) -> Self {
        let (mut documents, mut orders) = (Vec::new(), Orders::default());
        let mut customers = std::collections::BTreeMap::<String, Customer>::new();
        for source in sources {
            orders.merge(source.orders);
            customers.extend(
                source.customers.into_iter().map(|customer| (customer.id.clone(), customer)),
            );
            if !source.document.statements.is_empty() {
                documents.push((source.name, source.document));
            }
        }
        let catalogue = normalised(documents, &orders.products);
        let history = History::new(&catalogue, &orders, &Vec::from_iter(customers.into_values()));
        Self::new(Head::default(), catalogue, history, None)
    }
}
