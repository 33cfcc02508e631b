//! What goes wrong in reading, first without the file's name and then with it.

use std::io;

/// An input that cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The system could not read the file.
    #[error("cannot read {file}: {cause}")]
    Unreadable {
        /// The file, as it was named.
        file: String,
        /// What the system said.
        cause: String,
    },
    /// The file is of no known kind, or its header does not tell enough.
    #[error("{file}: {cause}")]
    Unrecognised {
        /// The file, as it was named.
        file: String,
        /// What is missing, and the option that supplies it.
        cause: String,
    },
    /// The file breaks its syntax or a limit, or holds a row that cannot be read.
    #[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Invalid {
        /// The file, as it was named.
        file: String,
        /// Counted from 1, where the syntax gives it.
        line: Option<u32>,
        /// What is wrong there.
        cause: String,
    },
    /// A SPARQL service failed, or did not hand over all that it holds.
    #[error("cannot load from {url}: {cause}")]
    Endpoint {
        /// The address, without its password.
        url: String,
        /// What went wrong.
        cause: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    System,
    Kind,
    File,
    /// `skip_bad_rows` passes over it.
    Row,
}

/// An [`ImportError`] whose file the caller knows.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    pub scope: Scope,
    /// 0 when unknown.
    pub line: u32,
    pub cause: String,
}

pub type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn at(line: u32, cause: impl ToString) -> Self {
        Self { scope: Scope::File, line, cause: cause.to_string() }
    }

    pub fn row(line: u32, cause: impl ToString) -> Self {
        Self { scope: Scope::Row, ..Self::at(line, cause) }
    }

    pub fn unrecognised(cause: impl ToString) -> Self {
        Self { scope: Scope::Kind, ..Self::at(0, cause) }
    }

    pub fn too_large(line: u32, what: &str, limit: usize) -> Self {
        Self::at(line, format!("{what} is larger than the limit of {} MiB", limit >> 20))
    }

    pub fn too_deep(line: u32, limit: usize) -> Self {
        Self::at(line, format!("nesting is deeper than the limit of {limit} levels"))
    }

    /// Parsers quote the input, which must not reach a terminal as control codes.
    pub fn printable_cause(&self) -> String {
        self.cause.chars().take(1000).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }

    pub fn in_file(self, file: &str) -> ImportError {
        let (file, line) = (file.to_owned(), Some(self.line).filter(|&line| line > 0));
        let cause = self.printable_cause();
        match self.scope {
            Scope::System => ImportError::Unreadable { file, cause },
            Scope::Kind => ImportError::Unrecognised { file, cause },
            Scope::File => ImportError::Invalid { file, line, cause },
            Scope::Row => {
                let cause = format!("{cause} (`skip_bad_rows` loads the other rows)");
                ImportError::Invalid { file, line, cause }
            }
        }
    }
}

impl From<&io::Error> for Fault {
    fn from(error: &io::Error) -> Self {
        let own = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>());
        own.cloned().unwrap_or_else(|| Self { scope: Scope::System, ..Self::at(0, error) })
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

/// Lets a fault pass through a parser that reads from one of our adapters.
impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        Self::other(fault)
    }
}

/// A user's text for a message: in quotes, escaped and cut short.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
