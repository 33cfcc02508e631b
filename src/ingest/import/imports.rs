//! Follows `owl:imports` to the files beside the importer. Nothing is ever fetched.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::cells::among;
use super::content::Content;
use super::folder::{self, PROTEGE_CATALOG, RDF_EXTENSIONS};
use super::{ImportError, ImportOptions, Imported, Input, read_one};
use crate::data::progress::Progress;
use crate::data::rdf::vocab::{owl, rdf};
use crate::data::rdf::{Document, iri};

fn bare(iri: &str) -> &str {
    iri.trim_end_matches(['#', '/'])
}

fn objects<'a>(document: &'a Document, predicate: &str) -> Vec<(&'a str, &'a str)> {
    let Some(predicate) = document.terms.find_iri(predicate) else { return Vec::new() };
    let stated = document.statements.iter().filter(|statement| statement.predicate == predicate);
    stated.map(|s| (document.terms.text(s.subject), document.terms.text(s.object))).collect()
}

/// Whether a document is the ontology, or the version of one, that `wanted` names.
fn declares(document: &Document, wanted: &str) -> bool {
    let ontology = format!("{}Ontology", owl::NS);
    let versions = objects(document, &format!("{}versionIRI", owl::NS));
    versions.iter().any(|version| bare(version.1) == wanted)
        || document.terms.find_iri(&ontology).is_some()
            && objects(document, rdf::TYPE).iter().any(|s| s.1 == ontology && bare(s.0) == wanted)
}

/// Adds the files that `files` import, and what those import in turn. `paths` runs beside `files`.
pub fn follow(
    files: &mut Vec<Imported>,
    mut paths: Vec<Option<PathBuf>>,
    progress: &Progress,
) -> Result<(), ImportError> {
    let mut at = 0;
    while at < files.len() {
        let imports = objects(&files[at].source.document, owl::IMPORTS);
        for wanted in imports.iter().map(|import| bare(import.1).to_owned()).collect::<Vec<_>>() {
            let is_built_in = wanted == bare(crate::data::rdf::vocab::gw::NS);
            if is_built_in || files.iter().any(|file| declares(&file.source.document, &wanted)) {
                continue;
            }
            let folder = paths[at].as_deref().and_then(Path::parent);
            let mut is_found = false;
            for (path, is_named) in
                folder.map(|folder| candidates(folder, &wanted)).unwrap_or_default()
            {
                if paths.contains(&Some(path.clone())) {
                    is_found = is_named && paths[at].as_ref() != Some(&path);
                } else {
                    match read_one(&Input::Path(path.clone()), &ImportOptions::default(), progress)
                    {
                        Ok(file) if is_named || declares(&file.source.document, &wanted) => {
                            files.push(file);
                            paths.push(Some(path));
                            is_found = true;
                        }
                        Err(error) if is_named => return Err(error),
                        _ => {}
                    }
                }
                if is_found {
                    break;
                }
            }
            if !is_found {
                let file = &mut files[at];
                file.warnings.push(format!(
                    "{}: the import <{wanted}> is not among the files given or beside this one, \
                     and is never fetched; load a copy of it",
                    file.source.name
                ));
            }
        }
        at += 1;
    }
    Ok(())
}

/// The files in `folder` that may be the ontology, and whether each is named as it. Those that only
/// mention it come first, since their own declaration will settle the matter.
fn candidates(folder: &Path, wanted: &str) -> Vec<(PathBuf, bool)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut beside: Vec<_> = entries.map(|entry| entry.path()).collect();
    beside.retain(|path| path.is_file() && among(folder::extension(path), RDF_EXTENSIONS));
    beside.retain(|path| !path.ends_with(PROTEGE_CATALOG));
    beside.sort();
    let mentions = |path: &&PathBuf| {
        let head = Content::of_file(path, &Progress::default()).and_then(|file| file.head());
        head.is_ok_and(|head| head.contains(wanted))
    };
    let name = iri::local_name(wanted);
    let is_named = |path: &&PathBuf| {
        [path.file_name(), path.file_stem()].into_iter().flatten().any(|part| *part == *name)
    };
    let listed = in_catalog(folder, wanted).map(|path| (path, true));
    let mentioning = beside.iter().filter(mentions).map(|path| (path.clone(), false));
    let named = beside.iter().filter(is_named).map(|path| (path.clone(), true));
    let all = listed.into_iter().chain(mentioning).chain(named);
    all.filter_map(|(path, is_named)| Some((path.canonicalize().ok()?, is_named))).collect()
}

/// Where Protégé's catalog puts the ontology, if that is inside `folder`.
fn in_catalog(folder: &Path, wanted: &str) -> Option<PathBuf> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"name="([^"]*)"[^<>]*? uri="([^"]*)""#).expect("a valid pattern")
    });
    let catalog = std::fs::read_to_string(folder.join(PROTEGE_CATALOG)).ok()?;
    let entry = ENTRY.captures_iter(&catalog).find(|entry| bare(&entry[1]) == wanted)?;
    let path = folder.join(&*iri::id_in("", &entry[2])?).canonicalize().ok()?;
    (path.starts_with(folder) && path.is_file()).then_some(path)
}
