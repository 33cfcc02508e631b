//! Checks a row's quotes against RFC 4180, and reads those that other programs write.

use csv::{ReaderBuilder, StringRecord};

pub fn dialect(separator: u8) -> ReaderBuilder {
    let mut dialect = ReaderBuilder::new();
    dialect.delimiter(separator).has_headers(false).flexible(true);
    dialect
}

/// Whether each quote of a row's text opens or closes a cell, is doubled, or stands in an unquoted cell.
pub fn is_sound(text: &[u8], cells: &StringRecord, separator: u8) -> bool {
    let is_misplaced = |cell: &str| {
        cell.trim_start().starts_with('"') || memchr::memmem::find(text, b"\\\"").is_some()
    };
    let mut start = 0;
    let is_spelt = |cell: &str| {
        let is_quoted = text.get(start) == Some(&b'"');
        let added =
            if is_quoted { 2 + memchr::memchr_iter(b'"', cell.as_bytes()).count() } else { 0 };
        let Some(spelling) = text.get(start..start + cell.len() + added) else { return false };
        start += spelling.len() + 1;
        let ends_there = text.get(start - 1).is_none_or(|&next| next == separator);
        match is_quoted {
            true => ends_there && spelling.trim_ascii_end().ends_with(b"\""),
            false => ends_there && (!cell.contains('"') || !is_misplaced(cell)),
        }
    };
    // Most often each quote just opens or closes a cell.
    let is_simple = || {
        let is_edge = |at: Option<usize>| {
            at.and_then(|at| text.get(at)).is_none_or(|&next| next == separator)
        };
        let mut quotes = memchr::memchr_iter(b'"', text).zip([true, false].into_iter().cycle());
        let mut is_open = false;
        quotes.all(|(at, opens)| {
            is_open = opens;
            is_edge(if opens { at.checked_sub(1) } else { Some(at + 1) })
        }) && !is_open
    };
    is_simple() || cells.iter().all(is_spelt)
}

/// Feeds in TSV do not quote, so two stray quotes can enclose whole rows of the usual `width`.
pub fn swallows_rows(text: &[u8], width: usize) -> bool {
    let is_whole = |line| memchr::memchr_iter(b'\t', line).count() + 1 == width;
    width > 1 && text.contains(&b'\n') && text.split(|&byte| byte == b'\n').all(is_whole)
}

/// The text without spaces before its opening quotes or, failing that, with the `\"` of PHP and MySQL
/// doubled. `None` if it has neither.
pub fn standardised(text: &str, separator: u8) -> Option<String> {
    let separator = char::from(separator);
    let pieces = text.split(separator).map(|piece| {
        let bare = piece.trim_start_matches(' ');
        // A pair of quotes before a word stands for one, inside a cell.
        let is_inner = bare
            .strip_prefix("\"\"")
            .is_some_and(|rest| !rest.is_empty() && !rest.starts_with('"'));
        if bare.starts_with('"') && !is_inner { bare } else { piece }
    });
    let unpadded = pieces.collect::<Vec<_>>().join(separator.encode_utf8(&mut [0; 4]));
    [unpadded, text.replace("\\\"", "\"\"")].into_iter().find(|changed| changed != text)
}

/// The rows of a text whose quotes are not standard. `cells` is how the `csv` crate read it.
pub fn reread(text: &str, cells: &StringRecord, separator: u8) -> Option<Vec<StringRecord>> {
    let standard = |text: &str| {
        let (mut reader, mut rows, mut start) =
            (dialect(separator).from_reader(text.as_bytes()), Vec::new(), 0);
        let mut row = StringRecord::new();
        while reader.read_record(&mut row).ok()? {
            let end = reader.position().byte() as usize;
            let spelling = text[std::mem::replace(&mut start, end)..end].trim_matches(['\r', '\n']);
            rows.push(is_sound(spelling.as_bytes(), &row, separator).then(|| row.clone())?);
        }
        Some(rows)
    };
    let standardised = standardised(text, separator);
    if let Some(rows) = standardised.as_deref().and_then(standard) {
        return Some(rows);
    }
    // Quotes are then text, but for those around a whole cell.
    let cell =
        |piece: &str| standard(piece).and_then(|rows| Some(rows.first()?.get(0)?.to_owned()));
    let cell = |piece: &str| {
        piece.starts_with('"').then(|| cell(piece)).flatten().unwrap_or_else(|| piece.into())
    };
    let split = |line: &str| line.split(char::from(separator)).map(cell).collect::<StringRecord>();
    let is_open = standardised.as_deref().unwrap_or(text).matches('"').count() % 2 == 1;
    if separator == b'\t' {
        Some(text.lines().flat_map(|line| line.split('\r')).map(split).collect())
    } else if is_open && (standardised.is_some() || !text.contains("\" "))
        || text.contains(['\n', '\r'])
    {
        None
    } else {
        Some(vec![
            Some(split(text))
                .filter(|row| row.len() == cells.len())
                .unwrap_or_else(|| cells.clone()),
        ])
    }
}
