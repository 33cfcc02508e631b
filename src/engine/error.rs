//! What an operation of the [`Engine`](super::Engine) can fail with.

use crate::algorithms::cluster::ClusterError;
use crate::algorithms::degree::DegreeError;
use crate::algorithms::filter::FilterError;
use crate::data::catalogue::LookupError;
use crate::data::field::FieldError;
use crate::ingest::import::ImportError;
use crate::semantic::sparql::QueryError;
use crate::store::StoreError;

/// A failed operation. Its message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// The store cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A name is unknown or ambiguous.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// A filter cannot be understood.
    #[error(transparent)]
    Filter(#[from] FilterError),
    /// A decay or least degree is out of range.
    #[error(transparent)]
    Degree(#[from] DegreeError),
    /// A clustering cannot be done.
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    /// A SPARQL query cannot be parsed or run.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// SHACL shapes are malformed, recursive or too slow.
    #[error(transparent)]
    Shapes(#[from] crate::semantic::validate::ShapeError),
    /// A field of the request is missing or has a value that cannot be used.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// A compatibility rule of the catalogue is faulty, as this says.
    #[error("no build can be trusted until this is mended: {0}")]
    Rule(String),
    /// The operation writes, and the engine was made from files.
    #[error("this needs a store, and the shop was read from files")]
    NoStore,
    /// A result cannot be written.
    #[error("cannot write the output: {0}")]
    Output(#[from] std::io::Error),
}
