//! How large and how deep an input may be. `docs/loading.md` states the same figures.

/// Levels of XML elements or JSON values.
pub const NESTING: usize = 128;
/// Levels of brackets in functional and Manchester syntax.
#[cfg(feature = "owl-syntaxes")]
pub const EXPRESSION_NESTING: usize = 64;
/// Bytes in one cell of a table.
pub const CELL: usize = 1 << 20;
/// Bytes in one row, JSON record, XML tag or RDF term.
pub const RECORD: usize = 16 << 20;
/// Columns in a table: as many as a spreadsheet has.
pub const COLUMNS: usize = 16_384;
/// Bytes that one XML entity stands for.
pub const ENTITY: usize = 64 << 10;
/// Bytes in one answer of a SPARQL service.
pub const REPLY: usize = 512 << 20;

/// Bytes that entities may add to the first `read` bytes of an XML file.
pub fn expansion(read: u64) -> u64 {
    (8 << 20) + read.saturating_mul(10)
}

/// Bytes that a gzip file or workbook of `size` bytes may unpack to.
pub fn unpacked(size: u64) -> u64 {
    size.saturating_mul(200).max(64 << 20)
}
