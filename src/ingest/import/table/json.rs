//! JSON and JSON Lines. A nested field becomes a column named by its path, and a list one cell.

use std::cell::Cell;
use std::fmt;
use std::io::{BufRead, BufReader};

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::keyed::{Columns, VisitFields};
use crate::ingest::import::cells::{among, key};
use crate::ingest::import::content::{Content, Pieces};
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

/// Members of a top-level object that are read as they stream past.
const WRAPPERS: &str = "products orders customers data results records rows";
/// Members of an order that hold its lines.
const LINES: &str = "items lineitems lines orderlines orderitems products";

pub fn columns(content: &Content) -> Result<Columns> {
    Columns::survey(content, records::<false>)
        .or_else(|_| Columns::survey(content, records::<true>))
}

/// With `NON_FINITE`, which is slower, a document may hold `NaN`.
fn records<const NON_FINITE: bool>(content: &Content, visit: VisitFields) -> Result<()> {
    let head = content.head()?;
    let mut lines = head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let is_whole = |line: &str| line.starts_with('{') && line.ends_with('}');
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    if !(is_whole(first) && !second.is_empty() || first.starts_with('{') && is_whole(second)) {
        return document(content, NON_FINITE.then(NonFinite::default), visit);
    }
    let parse = |text: &str| {
        serde_json::from_str(text).or_else(|_| {
            let mut standard = Vec::new();
            NonFinite::default().copy(text.as_bytes(), &mut standard);
            serde_json::from_slice(&standard)
        })
    };
    content.lines(|text, line| match parse(text) {
        Ok(value) => record(value, line, visit),
        Err(_) if text.trim().is_empty() => Ok(true),
        Err(error) => visit(Err(cause(&error)), line),
    })
}

/// Writes `null` for the `NaN` and `Infinity` that Python writes, and JSON lacks.
#[derive(Default)]
struct NonFinite {
    in_string: bool,
    is_escaped: bool,
    in_word: bool,
}

impl NonFinite {
    fn copy(&mut self, text: &[u8], out: &mut Vec<u8>) {
        for &byte in text {
            self.in_word &= byte.is_ascii_alphabetic();
            if self.in_string {
                self.in_string = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
            } else if !self.in_word && b"NI".contains(&byte) {
                out.pop_if(|last| *last == b'-');
                out.extend(b"null");
                self.in_word = true;
            } else {
                self.in_string = byte == b'"';
            }
            out.extend((!self.in_word).then_some(byte));
        }
    }
}

fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0) {
        "recursion limit exceeded" => Fault::too_deep(0, limits::NESTING).cause,
        message => format!("this is not valid JSON: {message} at column {}", error.column()),
    }
}

pub fn record(value: Value, line: u32, visit: VisitFields) -> Result<bool> {
    let Value::Object(mut object) = value else {
        return visit(Err("a record must be a JSON object".into()), line);
    };
    if let Some(variants) = take_variants(&mut object) {
        let mut records = std::iter::once(Value::Object(object)).chain(variants);
        return records.try_fold(true, |more, value| Ok(more && record(value, line, visit)?));
    }
    let is_order = object.keys().any(|name| {
        ["order", "customer", "invoice", "basket", "line"]
            .iter()
            .any(|start| name.starts_with(start))
    });
    let holds_lines =
        |(name, value): &(&String, &Value)| value.is_array() && among(&key(name), LINES);
    let lines =
        is_order.then(|| object.iter().find(holds_lines)).flatten().map(|found| found.0.clone());
    let lines = lines.and_then(|name| object.shift_remove(&name));
    if lines.is_some()
        && let Some(id) = object.shift_remove("id")
    {
        object.entry("order_id").or_insert(id);
    }
    let mut fields = Vec::new();
    flatten(Value::Object(object), "", &mut fields);
    let Some(Value::Array(lines)) = lines else { return visit(Ok(&fields), line) };
    let shared = fields.len();
    for item in lines {
        fields.truncate(shared);
        let name = if item.is_object() { "item" } else { "item.id" };
        flatten(item, name, &mut fields);
        if !visit(Ok(&fields), line)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Takes out a product's `variants`, each as a record that names the product.
fn take_variants(product: &mut Map<String, Value>) -> Option<Vec<Value>> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    product.get("variants")?.as_array()?.iter().all(Value::is_object).then_some(())?;
    let key = ["id", "product_id", "sku"].into_iter().find(|key| product.contains_key(*key))?;
    let id = text(&product[key]);
    let Value::Array(mut variants) = product.shift_remove("variants")? else { return None };
    for (variant, number) in variants.iter_mut().filter_map(Value::as_object_mut).zip(1..) {
        // A variant's own id may be a number that some product also has.
        let own = variant.shift_remove("id").map_or(number.to_string(), |own| text(&own));
        let sku =
            variant.get("sku").and_then(Value::as_str).filter(|sku| !sku.is_empty() && *sku != id);
        let own = sku.map_or(format!("{id}/{own}"), String::from);
        variant.shift_remove("product_id");
        variant.extend([(key.into(), own.into()), ("variant_of".into(), id.as_str().into())]);
    }
    Some(variants)
}

fn flatten(value: Value, path: &str, fields: &mut Vec<(String, String)>) {
    match value {
        // An entry of a list such as `"attributes": [{"name": "colour", "value": "red"}]`.
        Value::Object(mut pair)
            if !path.is_empty()
                && pair.len() == 2
                && pair.contains_key("value")
                && pair.get("name").is_some_and(Value::is_string) =>
        {
            let value = pair["value"].take();
            flatten(
                value,
                &format!("{path}.{}", pair["name"].as_str().unwrap_or_default()),
                fields,
            );
        }
        Value::Object(members) => {
            for (name, member) in members {
                let path = if path.is_empty() { name } else { format!("{path}.{name}") };
                flatten(member, &path, fields);
            }
        }
        Value::Array(values) => values.into_iter().for_each(|value| flatten(value, path, fields)),
        Value::String(text) => fields.push((path.into(), text)),
        Value::Null => fields.push((path.into(), String::new())),
        other => fields.push((path.into(), other.to_string())),
    }
}

/// One or more JSON values: lists of records, objects around such a list, or records.
fn document(
    content: &Content,
    mut non_finite: Option<NonFinite>,
    visit: VisitFields,
) -> Result<()> {
    let (mut text, place) = (content.text()?, Place::default());
    let mut starts_line = true;
    // Each record starts a piece, so that the place is right when the record is reached.
    let pieces = Pieces::new(|piece: &mut Vec<u8>| {
        let chunk = text.fill_buf()?;
        let size = memchr::memchr2(b'\n', b'{', chunk).map_or(chunk.len(), |at| at + 1);
        match &mut non_finite {
            Some(non_finite) => non_finite.copy(&chunk[..size], piece),
            None => piece.extend_from_slice(&chunk[..size]),
        }
        // An empty piece would end the text.
        piece.extend((piece.is_empty() && size > 0).then_some(b' '));
        text.consume(size);
        place.line.set(place.line.get() + u32::from(starts_line));
        starts_line = piece.ends_with(b"\n");
        place.size.set(place.size.get() + size);
        match place.size.get() > limits::RECORD {
            true => Err(Fault::too_large(place.line.get(), "a record", limits::RECORD)),
            false => Ok(()),
        }
    });
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(pieces));
    let mut walk = Walk { visit, place: &place, outcome: None };
    loop {
        if let Err(error) = (&mut walk).deserialize(&mut parser) {
            return walk.outcome.unwrap_or_else(|| match error.is_io() {
                true => Err(std::io::Error::from(error).into()),
                false => Err(Fault::at(error.line() as u32, cause(&error))),
            });
        }
        if parser.end().is_ok() {
            return Ok(());
        }
    }
}

#[derive(Default)]
struct Place {
    line: Cell<u32>,
    /// Bytes since the last record.
    size: Cell<usize>,
}

struct Walk<'a, 'v> {
    visit: VisitFields<'v>,
    place: &'a Place,
    /// Set when the visitor has stopped the parser.
    outcome: Option<Result<()>>,
}

impl Walk<'_, '_> {
    fn emit<E: Error>(&mut self, value: Value, line: u32) -> Result<(), E> {
        self.place.size.set(0);
        match record(value, line, self.visit) {
            Ok(true) => Ok(()),
            stopped => {
                self.outcome = Some(stopped.map(drop));
                Err(E::custom("stopped"))
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some((value, line)) = list.next_element_seed(Placed(self.place))? {
            self.emit(value, line)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let (line, mut object, mut wraps) = (self.place.line.get(), Map::new(), false);
        let mut is_record = false;
        while let Some(name) = members.next_key::<String>()? {
            is_record |= among(&key(&name), "id sku name title productid orderid");
            if !is_record && !wraps && (among(&name, WRAPPERS) || name == "items") {
                wraps = true;
                members.next_value_seed(&mut *self)?;
            } else {
                object.insert(name, members.next_value()?);
            }
        }
        let is_list = |value: &Value| value.get(0).is_some_and(Value::is_object);
        let is_list_of = |name: &str| object.get(name).is_some_and(is_list);
        if wraps {
            Ok(())
        } else if !is_record && !object.is_empty() && object.values().all(Value::is_object) {
            object.into_iter().try_for_each(|(id, mut value)| {
                if value.get("id").is_none() {
                    value["id"] = id.into();
                }
                self.emit(value, line)
            })
        } else if is_list_of("products") && !object.contains_key("order_id")
            || !is_record && object.values().filter(|value| is_list(value)).count() == 1
        {
            let list =
                object.shift_remove("products").or_else(|| object.into_values().find(is_list));
            let mut values = list.iter().filter_map(Value::as_array).flatten();
            values.try_for_each(|value| self.emit(value.clone(), line))
        } else {
            self.emit(Value::Object(object), line)
        }
    }
}

/// A value with the line on which it starts.
struct Placed<'a>(&'a Place);

impl<'de> DeserializeSeed<'de> for Placed<'_> {
    type Value = (Value, u32);

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        let line = self.0.line.get();
        Ok((serde::Deserialize::deserialize(deserializer)?, line))
    }
}
