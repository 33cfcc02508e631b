//! How a command ends: 0 for success, 1 for a negative answer, 2 for an error.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use goeswith::{Error, StoreError};

pub type Outcome = Result<ExitCode, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}{advice}", advice = advice(.0))]
    Engine(#[from] Error),
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("{0}")]
    Refused(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Engine(Error::Output(error))
    }
}

impl Failure {
    /// For `map_err` on reading or writing a file that the user named.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::File { path: path.into(), source }
    }

    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Engine(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// The remedies that only the command line has.
fn advice(error: &Error) -> &'static str {
    match error {
        Error::NoStore => "; `goeswith load` them first, and leave out --from and --example",
        Error::Store(StoreError::Missing(_)) => {
            "; run `goeswith load FILE` first, or try `--example supermarket`"
        }
        _ => "",
    }
}
