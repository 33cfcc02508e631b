//! Google's `3237 - A > B` and Shopify's `gid://… : A > B`, as rows of id and path.

use super::{Record, Visit};
use crate::ingest::import::content::Content;
use crate::ingest::import::error::Result;

pub fn scan(content: &Content, visit: Visit) -> Result<()> {
    let mut record = Record::default();
    content.lines(|text, line| {
        let text = text.trim();
        let is_id =
            |id: &str| id.ends_with(char::is_whitespace) && id.trim_end().parse::<u64>().is_ok();
        let google = text.split_once(['-', '–']).filter(|parts| is_id(parts.0));
        let shopify = || text.split_once(" : ").filter(|_| text.starts_with("gid://"));
        let (id, path) = google.or_else(shopify).unwrap_or(("", text));
        record.line = line;
        record.cells.clear();
        record.cells.extend([id, path]);
        if text.starts_with('#') { Ok(true) } else { visit(&record) }
    })
}
