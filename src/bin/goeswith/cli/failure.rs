//! How a command ends: 0 for success, 1 for a negative answer, 2 for an error.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use goeswith::Error;

use super::output;

pub type Outcome = Result<ExitCode, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{}", worded(.0))]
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

    pub fn report(self) -> ExitCode {
        if matches!(&self, Self::Engine(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        output::remark("error", &self.to_string());
        ExitCode::from(2)
    }
}

/// The error's message, with the fields of a request spelt as flags.
pub fn worded(error: &Error) -> String {
    match error {
        Error::Field(error) => error.worded(flag),
        _ => error.to_string(),
    }
}

fn flag(field: &str) -> String {
    let dashes = if field.len() == 1 { "-" } else { "--" };
    format!("{dashes}{}", field.replace('_', "-"))
}
