//! The values in cells, as people and spreadsheets spell them.

pub mod commerce;
pub mod date;

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Parts the values of a cell that was a list in JSON or XML.
pub const JOINER: char = '\u{1f}';

/// Letters and digits in lower case, without accents: how headers and keywords are compared.
pub fn key(text: &str) -> String {
    key_keeping(text, "")
}

pub fn key_keeping(text: &str, kept: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || kept.contains(*c);
    if text.is_ascii() {
        return text.chars().filter(is_kept).map(|c| c.to_ascii_lowercase()).collect();
    }
    text.nfkd().flat_map(char::to_lowercase).filter(is_kept).collect()
}

/// Whether [`respell`] may change the text.
pub fn needs_respelling(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_odd =
        |at: usize| bytes[at] == b'\r' || bytes[at..].iter().take(33).any(|&byte| byte == b';');
    // Combining marks start at U+0300, whose first byte is 0xCC.
    memchr::memchr2_iter(b'&', b'\r', bytes).any(is_odd)
        || !text.is_ascii() && bytes.iter().max() >= Some(&0xcc) && !is_nfc(text)
}

/// The text with composed accents, plain line ends and no HTML entities.
pub fn respell(text: &str) -> Cow<'_, str> {
    if !needs_respelling(text) {
        return text.into();
    }
    let mut text = html_escape::decode_html_entities(text);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if is_nfc(&text) { text } else { text.nfc().collect() }
}

/// Whether `word` is among the space-separated `words`.
pub fn among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A cell without its padding, or what keeps a spreadsheet from running it or making it a number.
#[inline]
pub fn clean(cell: &str) -> &str {
    if let [first, .., last] | [first @ last] = cell.as_bytes()
        && first.is_ascii_alphanumeric()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    // Files that were joined have a byte-order mark in the middle.
    let cell = cell.trim_start_matches('\u{feff}').trim();
    let is_guarded = |rest: &&str| {
        rest.starts_with(['=', '+', '-', '@'])
            || rest.len() > 2 && rest.bytes().all(|b| b.is_ascii_digit())
    };
    let formula = || cell.strip_prefix("=\"")?.strip_suffix('"').filter(|text| !text.contains('"'));
    cell.strip_prefix('\'').filter(is_guarded).or_else(formula).unwrap_or(cell)
}

/// Whether a cell says that there is no value.
#[inline]
pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4
        && !cell.starts_with(|c: char| c.is_ascii_alphanumeric() && c != 'n' && c != 'N')
        && (cell.is_empty() || among(cell, "- – — ? na n/a #n/a nan null \\n"))
}

pub fn flag(cell: &str) -> Option<bool> {
    if !(1..="falsch".len()).contains(&cell.len()) {
        None
    } else if among(cell, "1 1.0 true yes y t x ja oui si sí sì sim tak wahr vrai ✓ ✔") {
        Some(true)
    } else {
        among(cell, "0 0.0 false no n f nein non nee nie não falsch faux ✗ ✘").then_some(false)
    }
}

/// The ASCII characters that part the values of a list, as a set of bits.
#[derive(Clone, Copy)]
pub struct Separators {
    set: u128,
    /// Whether a comma that a space follows is part of a value.
    tight_commas: bool,
}

impl Separators {
    pub fn new(characters: &str, tight_commas: bool) -> Self {
        let bytes = characters.bytes().chain([JOINER as u8]).filter(u8::is_ascii);
        Self { set: bytes.fold(0, |set, byte| set | 1 << byte), tight_commas }
    }

    pub fn of(separator: char) -> Self {
        Self::new(separator.encode_utf8(&mut [0; 4]), false)
    }

    /// A separator after a backslash belongs to its value. A list may also be written as Python and
    /// JSON write one of strings.
    pub fn split(self, cell: &str) -> impl Iterator<Item = &str> {
        let quote = match cell.as_bytes() {
            [b'[', open @ (b'"' | b'\''), .., b'"' | b'\'', b']'] => Some(*open),
            _ => None,
        };
        let mut rest = Some(if quote.is_some() { &cell[1..cell.len() - 1] } else { cell });
        let values = std::iter::from_fn(move || {
            let (text, bytes) = (rest?, rest?.as_bytes());
            let parts = |&at: &usize| match (quote, bytes[at]) {
                (Some(_), byte) => byte == b',' && text[..at].ends_with(['"', '\'']),
                (_, byte) => {
                    byte.is_ascii()
                        && self.set >> byte & 1 == 1
                        && (byte == JOINER as u8 || !text[..at].ends_with('\\'))
                        && !(self.tight_commas && text[at..].starts_with(", "))
                }
            };
            let end = (0..bytes.len()).find(parts);
            rest = end.map(|end| &text[end + 1..]);
            let value = text[..end.unwrap_or(text.len())].trim();
            Some(quote.and_then(|_| value.get(1..value.len().checked_sub(1)?)).unwrap_or(value))
        });
        values.filter(|value| !value.is_empty() && *value != "[]")
    }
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
    let mut words = String::with_capacity(text.len());
    for word in html_escape::decode_html_entities(&text).split_whitespace() {
        words.extend((!words.is_empty()).then_some(' '));
        words.push_str(word);
    }
    words
}
