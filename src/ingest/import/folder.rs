//! The data files in a folder.

use std::path::{Path, PathBuf};

use super::cells::among;
use super::error::{Fault, Result};

pub const RDF_EXTENSIONS: &str = "owl rdf rdfs xml owx ofn omn ttl n3 nt nq trig jsonld";
const TABLE_EXTENSIONS: &str =
    "csv tsv tab txt data dat xlsx xlsm xls json jsonl ndjson rss atom parquet";
/// Protégé's list of where imported ontologies are.
pub const PROTEGE_CATALOG: &str = "catalog-v001.xml";

/// The extension, under any `.gz`.
pub fn extension(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.strip_suffix(".gz").unwrap_or(name).rsplit_once('.').map_or("", |parts| parts.1)
}

/// In order of name, at any depth. Hidden files, lock files and documents are none.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let passed = [".", "~$", "__macosx", "readme", "license", "licence", PROTEGE_CATALOG];
        entry.depth() == 0 || !passed.iter().any(|start| name.starts_with(start))
    };
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(std::io::Error::from)?;
        let extension = extension(entry.path());
        let is_data = among(extension, RDF_EXTENSIONS) || among(extension, TABLE_EXTENSIONS);
        if entry.file_type().is_file() && is_data {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(Fault::unrecognised("the folder holds no tables or ontologies"));
    }
    Ok(files)
}
