//! BMEcat 1.2 and 2005. The second calls a `PRODUCT` what the first calls an `ARTICLE`.

mod prices;

use rustc_hash::FxHashMap;

use super::ImportOptions;
use super::content::Content;
use super::error::{Fault, Result, quote};
use super::limits;
use super::output::Output;
use super::rows::attributes::{Attributes, Exposure};
use super::rows::products::{PRODUCTS, file, hide_if};
use super::xml::{self, Element};
use crate::data::number::{DecimalMark, Number};
use crate::data::rdf::vocab::{gw, schema};
use crate::data::rdf::{TermId, iri};
use crate::data::unspsc::UnspscCode;
use crate::ingest::import::cells::{key, plain_text};
use crate::ingest::import::units;

const RECORDS: [&str; 6] = [
    "HEADER",
    "CATALOG_STRUCTURE",
    "ARTICLE",
    "PRODUCT",
    "ARTICLE_TO_CATALOGGROUP_MAP",
    "PRODUCT_TO_CATALOGGROUP_MAP",
];

impl Element {
    /// Gives it and all inside it the names of BMEcat 2005.
    fn modernise(&mut self) {
        for (old, new) in [("ARTICLE", "PRODUCT"), ("_AID", "_PID"), ("ART_ID", "PROD_ID")] {
            if self.name.contains(old) {
                self.name = self.name.replace(old, new);
            }
        }
        self.children.iter_mut().for_each(Self::modernise);
    }

    /// The elements at the end of a path of names, parted by slashes.
    fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |found, name| {
            found
                .into_iter()
                .flat_map(|parent| &parent.children)
                .filter(|child| child.name == name)
                .collect()
        })
    }

    /// The text of the first; empty if there is none.
    fn text(&self, path: &str) -> &str {
        self.all(path).first().map_or("", |found| &found.text)
    }
}

#[derive(Default)]
struct Reader {
    currency: String,
    /// What the pictures' addresses are relative to.
    mime_root: String,
    /// The language to read, of a catalogue that has several.
    language: String,
    /// By id: a group's name, and its parent's id. The root has no name.
    groups: FxHashMap<String, (String, String)>,
    attributes: Attributes,
}

pub fn read(content: &Content, options: &ImportOptions, out: &mut Output) -> Result<()> {
    let mut reader = Reader::default();
    xml::elements(content, &RECORDS, &mut |mut record| {
        record.modernise();
        out.line = record.line;
        match record.name.as_str() {
            "HEADER" => reader.read_header(&record),
            "CATALOG_STRUCTURE" => {
                let name = if record.attribute("type") == "root" {
                    ""
                } else {
                    reader.words(&record, "GROUP_NAME")
                };
                let group = (name.into(), record.text("PARENT_ID").into());
                reader.groups.insert(record.text("GROUP_ID").into(), group);
            }
            "PRODUCT" => reader
                .read_product(&record, options, out)
                .or_else(|fault| out.reject(fault, options))?,
            _ => {
                let product = out.mint(iri::PRODUCT, record.text("PROD_ID"));
                file(product, &reader.path(record.text("CATALOG_GROUP_ID")), out);
            }
        }
        Ok(true)
    })?;
    reader.attributes.finish(out);
    Ok(())
}

impl Reader {
    fn read_header(&mut self, header: &Element) {
        self.currency = header.text("CATALOG/CURRENCY").into();
        self.mime_root = header.text("CATALOG/MIME_ROOT").trim_end_matches('/').into();
        let languages = header.all("CATALOG/LANGUAGE").into_iter();
        let default = languages.min_by_key(|language| language.attribute("default") != "true");
        self.language = default.map(|language| language.text.clone()).unwrap_or_default();
    }

    /// The elements at a path that are in the catalogue's language, or all if none is.
    fn translated<'a>(&self, parent: &'a Element, path: &str) -> Vec<&'a Element> {
        let is_wanted = |found: &&Element| ["", &self.language].contains(&found.attribute("lang"));
        let mut found = parent.all(path);
        if found.iter().any(is_wanted) {
            found.retain(is_wanted);
        }
        found
    }

    fn words<'a>(&self, parent: &'a Element, path: &str) -> &'a str {
        self.translated(parent, path).first().map_or("", |found| &found.text)
    }

    fn path(&self, group: &str) -> String {
        let lineage =
            std::iter::successors(self.groups.get(group), |(_, parent)| self.groups.get(parent));
        let mut steps: Vec<_> =
            lineage.take(limits::NESTING).map(|group| group.0.as_str()).collect();
        steps.retain(|step| !step.is_empty());
        steps.reverse();
        steps.join(" > ")
    }

    fn read_product(
        &mut self,
        record: &Element,
        options: &ImportOptions,
        out: &mut Output,
    ) -> Result<()> {
        let id = record.text("SUPPLIER_PID");
        if id.is_empty() {
            return Err(Fault::row(record.line, "the product has no SUPPLIER_AID or SUPPLIER_PID"));
        }
        let prices = prices::read(record, &self.currency);
        let prices =
            prices.map_err(|cause| Fault::row(record.line, format!("{}: {cause}", quote(id))))?;
        let (product, name) =
            (out.mint(iri::PRODUCT, id), self.words(record, "PRODUCT_DETAILS/DESCRIPTION_SHORT"));
        if record.all("PRODUCT_DETAILS").is_empty() {
            // An update of prices speaks of products that an earlier file gave.
            out.count("price/prices", 1);
        } else if !out.define_product(product, name, PRODUCTS) {
            return Ok(());
        }
        prices.state(product, out);
        hide_if(record.attribute("mode") == "delete", product, out);
        options.class.iter().for_each(|class| file(product, class, out));
        out.state_text(product, schema::NAME, name);
        for details in record.all("PRODUCT_DETAILS") {
            out.state_text(
                product,
                schema::DESCRIPTION,
                &plain_text(self.words(details, "DESCRIPTION_LONG")),
            );
            for code in ["EAN", "INTERNATIONAL_PID", "MANUFACTURER_PID", "BUYER_PID"]
                .map(|name| details.all(name))
                .concat()
            {
                out.state_text(product, gw::ALIAS, &code.text);
            }
            self.attributes.state(
                product,
                "manufacturer",
                details.text("MANUFACTURER_NAME"),
                Exposure::Shown,
                out,
            );
            for keyword in self.translated(details, "KEYWORD") {
                self.attributes.state(product, "keywords", &keyword.text, Exposure::NotShown, out);
            }
        }
        record
            .all("PRODUCT_FEATURES")
            .into_iter()
            .for_each(|features| self.state_features(features, product, out));
        for reference in record.all("PRODUCT_REFERENCE") {
            let (need, noun) = match reference.attribute("type") {
                "mandatory" => (gw::NEEDS, "need/needs"),
                "accessories" | "sparepart" | "select" => {
                    (gw::OPTIONALLY_NEEDS, "optional need/optional needs")
                }
                _ => continue,
            };
            out.state_reference(product, need, reference.text("PROD_ID_TO"));
            out.count(noun, 1);
        }
        for mime in record.all("MIME_INFO/MIME") {
            let is_picture =
                ["", "normal", "detail", "thumbnail"].contains(&mime.text("MIME_PURPOSE"));
            if is_picture
                && ["", "image", "url"]
                    .contains(&mime.text("MIME_TYPE").split('/').next().unwrap_or_default())
            {
                let source = self.words(mime, "MIME_SOURCE");
                let is_whole =
                    source.is_empty() || source.contains("://") || self.mime_root.is_empty();
                let address =
                    if is_whole { source.into() } else { format!("{}/{source}", self.mime_root) };
                out.state_text(product, schema::IMAGE, &address);
            }
        }
        Ok(())
    }

    fn state_features(&mut self, features: &Element, product: TermId, out: &mut Output) {
        let system = features.text("REFERENCE_FEATURE_SYSTEM_NAME");
        let group = features.text("REFERENCE_FEATURE_GROUP_ID");
        let code = UnspscCode::from_cell(&format!("{group:0<8}")).filter(|_| !group.is_empty());
        let class = match code.filter(|_| key(system).contains("unspsc")) {
            Some(code) => code.to_string(),
            None if group.is_empty() => self.words(features, "REFERENCE_FEATURE_GROUP_NAME").into(),
            // Another system's code, such as eCl@ss's, must not pass for one of UNSPSC.
            None => format!(
                "{} {group}",
                Some(system).filter(|name| !name.is_empty()).unwrap_or("class")
            ),
        };
        file(product, &class, out);
        for feature in features.all("FEATURE") {
            let names =
                ["FNAME", "FTEMPLATE/FT_NAME", "FT_IDREF"].map(|path| self.words(feature, path));
            let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
            let unit = units::symbol(feature.text("FUNIT"));
            let values = ["FVALUE", "VALUE_IDREF", "VARIANTS/VARIANT/FVALUE"]
                .map(|path| self.translated(feature, path));
            for value in values.concat().into_iter().filter(|value| !value.text.is_empty()) {
                let is_bare = value.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b',');
                let number = (is_bare && value.text.contains(','))
                    .then(|| Number::parse(&value.text))
                    .flatten();
                let number = number.map(|number| number.by(DecimalMark::Comma).to_string());
                let value = format!("{} {unit}", number.as_ref().unwrap_or(&value.text));
                self.attributes.state(product, name, value.trim_end(), Exposure::Shown, out);
            }
        }
    }
}
