//! Reads files as people have them into [`Source`]s.

use std::borrow::Cow;
use std::path::PathBuf;

use indicatif::ProgressBar;

use crate::source::Source;

/// Something to read.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a folder of files.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// A file held in memory. It cannot import files from disk.
    Bytes {
        /// The file name, which also names the source.
        name: String,
        /// The content.
        bytes: Cow<'static, [u8]>,
    },
}

/// What to do where a file does not speak for itself.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The name of the source, in place of its path.
    pub source: Option<String>,
}

/// One file, read.
pub struct Imported {
    pub source: Source,
    /// What the file was taken to be, with its counts, in one line.
    pub summary: String,
    pub warnings: Vec<String>,
}

/// A file that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {}

pub fn read(
    _inputs: &[Input],
    _options: &ImportOptions,
    _progress: &ProgressBar,
) -> Result<Vec<Imported>, ImportError> {
    todo!()
}
