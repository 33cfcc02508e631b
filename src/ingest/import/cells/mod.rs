//! The values in cells, as people and spreadsheets spell them.

pub mod date;

use std::borrow::Cow;

/// Parts the values of a cell that was a list in JSON or XML.
pub const JOINER: char = '\u{1f}';

/// Letters and digits in lower case: how headers and keywords are compared.
pub fn key(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `word` is among the space-separated `words`.
pub fn among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A cell without its padding, or the apostrophe that keeps a spreadsheet from running it.
#[inline]
pub fn clean(cell: &str) -> &str {
    if let [first, .., last] | [first @ last] = cell.as_bytes()
        && first.is_ascii_alphanumeric()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let cell = cell.trim();
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

/// Whether a cell says that there is no value.
#[inline]
pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4
        && !cell.starts_with(|c: char| c.is_ascii_alphanumeric() && c != 'n' && c != 'N')
        && (cell.is_empty() || among(cell, "- – — ? na n/a #n/a nan null \\n"))
}

pub fn flag(cell: &str) -> Option<bool> {
    if among(cell, "1 1.0 true yes y t x ja oui si sí wahr vrai") {
        Some(true)
    } else {
        among(cell, "0 0.0 false no n f nein non falsch faux").then_some(false)
    }
}

/// The values of a list. A separator after a backslash belongs to its value.
pub fn list<'a>(cell: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    let mut escaped = false;
    let parts = cell.split(move |c| {
        let is_escaped = std::mem::replace(&mut escaped, c == '\\');
        c == JOINER || !is_escaped && separators.contains(&c)
    });
    parts.map(str::trim).filter(|value| !value.is_empty())
}

/// A value of a list, without the backslashes that kept separators in it.
#[inline]
pub fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let drop_escape = |text: String, separator| text.replace(&format!("\\{separator}"), separator);
    [",", ";", "|", "/"].into_iter().fold(value.into(), drop_escape).into()
}

/// The first value of a cell that may have been a list in JSON or XML.
pub fn first(cell: &str) -> &str {
    cell.split(JOINER).next().unwrap_or(cell)
}

/// A code without the apostrophe that keeps a spreadsheet from making it a number.
pub fn code(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

/// The words of a description, without its HTML.
pub fn plain_text(html: &str) -> String {
    let mut text = String::with_capacity(html.len());
    let mut rest = html;
    while let Some((before, after)) = rest.split_once('<') {
        text.push_str(before);
        let is_tag = after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '!');
        let closer = [("style", "</style>"), ("script", "</script>"), ("", ">")];
        let closer = closer.iter().find(|tag| after.starts_with(tag.0)).map_or(">", |tag| tag.1);
        text.push(if is_tag { ' ' } else { '<' });
        rest = if is_tag { after.split_once(closer).map_or("", |parts| parts.1) } else { after };
    }
    text.push_str(rest);
    html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ")
}
