//! What the server and a worker say to each other: a line of JSON each way, then any results.

use goeswith::{QueryRequest, SharedTriples};
use serde::{Deserialize, Serialize};

use crate::server::problem::Problem;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub triples: SharedTriples,
    pub request: QueryRequest,
    pub seconds: u32,
    pub mebibytes: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// `length` bytes follow the line.
    Results {
        media_type: String,
        length: usize,
    },
    Refused(Problem),
    /// The snapshot's files are gone or damaged.
    Outdated,
}

pub fn line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
