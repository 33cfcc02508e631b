//! Reads a request from JSON or from a URL's parameters, and says plainly which field is at fault.

use serde::de::DeserializeOwned;
use serde_json::error::Category;
use serde_json::{Map, Value, json};

/// A request that cannot be read.
#[derive(Debug)]
pub struct Unreadable {
    /// The path of the field at fault, such as `items[0].quantity`.
    pub field: Option<String>,
    /// Whether the text is not a JSON object at all.
    pub is_malformed: bool,
    pub message: String,
}

pub fn from_object<T: DeserializeOwned>(text: &[u8]) -> Result<T, Unreadable> {
    let malformed = |message| Unreadable { field: None, is_malformed: true, message };
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(malformed("a request must be a JSON object".into()));
    }
    serde_json::from_slice(text).map_err(|error| {
        if error.classify() != Category::Data {
            return malformed(format!("this is not valid JSON: {error}"));
        }
        let position = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string();
        let cause = cause.strip_suffix(&position).unwrap_or(&cause);
        at_fault(field_at_fault::<T>(text, cause), cause)
    })
}

/// Tracking the path has a cost, so only a failure pays it, by reading again.
fn field_at_fault<T: DeserializeOwned>(text: &[u8], cause: &str) -> Option<String> {
    /// More than any request has.
    const MAX_FIELDS: usize = 64;
    let again =
        serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(text));
    path_of(&again.err()?).or_else(|| {
        // serde reads flattened fields after the rest, with no path. So each is tried alone.
        let fields: Map<String, Value> = serde_json::from_slice(text).ok()?;
        fields.into_iter().take(MAX_FIELDS).find_map(|(name, value)| {
            let error = T::deserialize(json!({ &name: value })).err()?.to_string();
            (error == cause && !cause.starts_with("missing field")).then_some(name)
        })
    })
}

fn path_of<E>(error: &serde_path_to_error::Error<E>) -> Option<String> {
    error.path().iter().next().map(|_| error.path().to_string())
}

pub fn from_parameters<T: DeserializeOwned>(query: &str) -> Result<T, Unreadable> {
    let pairs = serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(pairs)
        .map_err(|error| at_fault(path_of(&error), &error.inner().to_string()))
}

fn at_fault(field: Option<String>, cause: &str) -> Unreadable {
    let cause = match cause.rsplit_once(", expected ") {
        Some((found, expected)) => format!("{found}, expected {}", plain_type(expected)),
        None => cause.into(),
    };
    let message = match &field {
        Some(field) if !cause.starts_with("unknown field") => format!("`{field}`: {cause}"),
        _ => cause,
    };
    Unreadable { field, is_malformed: false, message }
}

/// serde names what it expected as Rust does.
fn plain_type(name: &str) -> &str {
    match name {
        "usize" | "u64" | "u32" => "a whole number of 0 or more",
        "u16" => "a whole number from 0 to 65535",
        "i16" | "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a sequence" => "a list",
        _ if name == "a map" || name.starts_with("struct ") => "an object",
        _ => name,
    }
}
