//! `load` and `unload`.

use std::path::Path;

use serde::Serialize;

use super::{Changes, Engine, Error, Files, lock};
use crate::data::catalogue::{Kind, LookupError};
use crate::engine::view::View;
use crate::ingest::normalise;
use crate::store::Loaded;

/// What a load or unload did.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct LoadReport {
    /// Classes, products and orders together.
    #[serde(flatten)]
    pub total: Changes,
    /// The classes.
    pub classes: Changes,
    /// The products; a change to a variant is a change to its product.
    pub products: Changes,
    /// The orders. One that replaces an order of the same id is not counted.
    pub orders: Changes,
    /// The files that were loaded.
    pub files: Vec<LoadedFile>,
    /// What is doubtful, though usable.
    pub warnings: Vec<String>,
    /// The store's version afterwards.
    pub version: i64,
}

/// One file of a load.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct LoadedFile {
    /// The name of its source.
    pub source: String,
    /// What it was taken to be, with its counts.
    pub summary: String,
}

impl Engine {
    /// Stores files in one transaction, and builds all that recommending needs.
    ///
    /// A file replaces what an earlier one of the same name said. Its orders merge by id.
    pub fn load(&self, files: Files) -> Result<LoadReport, Error> {
        let mut warnings: Vec<_> = files.warnings().map(String::from).collect();
        let (mut sources, mut listed) = (Vec::new(), Vec::new());
        for file in files.imported {
            listed.push(LoadedFile { source: file.source.name.clone(), summary: file.summary });
            sources.push(file.source);
        }
        let before = self.view();
        let version = lock(&self.stored()?.store)
            .write(|record| record.load(&sources).map(|()| record.head.version))?;
        let documents = sources.into_iter().map(|source| (source.name, source.document)).collect();
        self.rebuild(Loaded { version, documents }, false)?;
        warnings.extend(self.doubts()?);
        let names: Vec<_> = listed.iter().map(|file| file.source.as_str()).collect();
        warnings
            .extend(self.read(|view| Ok(super::validate::error_summary(view.settled(), &names)))?);
        Ok(LoadReport { files: listed, warnings, ..self.report_since(&before)? })
    }

    /// What is doubtful about the catalogue as a whole, such as needs that point at nothing.
    pub fn doubts(&self) -> Result<Vec<String>, Error> {
        self.read(|view| Ok(normalise::warnings(view.settled())))
    }

    /// Removes sources, with the orders and customers that only they gave. Each is named as
    /// [`Engine::info`] lists it, by its path, or by the end of its path.
    pub fn unload(&self, names: &[String]) -> Result<LoadReport, Error> {
        let sources = self.info()?.sources;
        let known: Vec<_> = sources.iter().map(|source| source.name.as_str()).collect();
        let mut chosen = Vec::new();
        for name in names {
            chosen.extend(find_sources(name, &known)?.into_iter().map(String::from));
        }
        let before = self.view();
        lock(&self.stored()?.store).write(|record| record.unload(&chosen))?;
        self.rebuild(Loaded::default(), false)?;
        self.report_since(&before)
    }

    fn report_since(&self, before: &View) -> Result<LoadReport, Error> {
        let compared = std::cell::Cell::new(false);
        self.read(|after| {
            // The old snapshot is gone, so damage to it can only be passed over.
            let old = if compared.replace(true) { &after.catalogue } else { &before.catalogue };
            let [classes, products] = [Kind::Class, Kind::Product]
                .map(|kind| Changes::between(old, &after.catalogue, kind));
            let orders =
                Changes::of_count(before.history().order_count(), after.history().order_count());
            let (total, version) = (classes + products + orders, after.head.version);
            Ok(LoadReport {
                total,
                classes,
                products,
                orders,
                files: Vec::new(),
                warnings: Vec::new(),
                version,
            })
        })
    }
}

/// The source that `name` calls, or all those in the folder that it calls.
fn find_sources<'a>(name: &str, known: &[&'a str]) -> Result<Vec<&'a str>, LookupError> {
    let matching = |test: &dyn Fn(&Path) -> bool| {
        Vec::from_iter(known.iter().copied().filter(|held| test(Path::new(held))))
    };
    let path =
        std::fs::canonicalize(name).or_else(|_| std::path::absolute(name)).unwrap_or_default();
    let is_inside = |held: &Path| !name.is_empty() && held.starts_with(&path);
    let exact = [matching(&|held| held == Path::new(name)), matching(&is_inside)];
    if let Some(found) = exact.into_iter().find(|found| !found.is_empty()) {
        return Ok(found);
    }
    match matching(&|held| !name.is_empty() && held.ends_with(name)) {
        found if found.len() == 1 => Ok(found),
        found if found.is_empty() => {
            Err(LookupError::unknown("source", name, known.iter().copied()))
        }
        found => Err(LookupError::Ambiguous {
            name: name.into(),
            candidates: found.into_iter().map(String::from).collect(),
        }),
    }
}
