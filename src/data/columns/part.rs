//! The file format of a snapshot part: sections, a checksum for each block, and their table.
//!
//! ```text
//! sections, each padded to 64 bytes | block checksums | (start, end) of each section | footer
//! ```
//!
//! Opening checks only the table. A block is checked when first read; accessors cannot fail, so
//! a mismatch unwinds with [`Damaged`], which the engine catches to rebuild the part and retry.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Pod, Zeroable};
use memmap2::Mmap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const BLOCK: usize = 16 * 1024;
const ALIGNMENT: usize = 64;
/// Also tells apart a file from a machine of the other byte order.
const MAGIC: u64 = u64::from_be_bytes(*b"goeswith");

/// The payload of the unwinding that a failed block checksum starts.
pub struct Damaged(pub PathBuf);

/// Something that can be saved as sections of a part. Implement it with [`persisted!`].
pub trait Persist: Sized {
    fn write<'a>(&'a self, part: &mut PartWriter<'a>);

    /// `None` when the part has another layout.
    fn read(part: &mut PartReader) -> Option<Self>;
}

/// Declares a struct whose fields all implement [`Persist`], and implements it too.
macro_rules! persisted {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type),*
        }

        impl $crate::data::columns::Persist for $name {
            fn write<'a>(&'a self, part: &mut $crate::data::columns::part::PartWriter<'a>) {
                part.layout(stringify!($name $($field $type)*));
                $($crate::data::columns::Persist::write(&self.$field, part);)*
            }

            fn read(part: &mut $crate::data::columns::part::PartReader) -> Option<Self> {
                part.layout(stringify!($name $($field $type)*));
                Some(Self { $($field: $crate::data::columns::Persist::read(part)?),* })
            }
        }
    };
}
pub(crate) use persisted;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Footer {
    data_len: u64,
    section_count: u64,
    table_hash: u64,
    layout_hash: u64,
    magic: u64,
}

/// Collects the sections of a part.
#[derive(Default)]
pub struct PartWriter<'a> {
    sections: Vec<Cow<'a, [u8]>>,
    layout: Xxh3Default,
}

impl<'a> PartWriter<'a> {
    pub fn section(&mut self, bytes: impl Into<Cow<'a, [u8]>>) {
        self.sections.push(bytes.into());
    }

    pub fn layout(&mut self, fields: &str) {
        self.layout.update(fields.as_bytes());
    }
}

/// Writes `value` as a part.
pub fn save(value: &impl Persist, out: impl Write) -> io::Result<()> {
    let mut part = PartWriter::default();
    value.write(&mut part);
    let mut out = BlockWriter {
        out: BufWriter::with_capacity(1 << 20, out),
        block: Vec::with_capacity(BLOCK),
        checksums: Vec::new(),
    };
    let (mut table, mut position) = (Vec::new(), 0);
    for section in &part.sections {
        table.push([position as u64, (position + section.len()) as u64]);
        let padding = section.len().next_multiple_of(ALIGNMENT) - section.len();
        out.write(section)?;
        out.write(&[0; ALIGNMENT][..padding])?;
        position += section.len() + padding;
    }
    out.end_block()?;
    let footer = Footer {
        data_len: position as u64,
        section_count: table.len() as u64,
        table_hash: xxh3_64(bytemuck::cast_slice(&table)),
        layout_hash: part.layout.digest(),
        magic: MAGIC,
    };
    out.out.write_all(bytemuck::cast_slice(&out.checksums))?;
    out.out.write_all(bytemuck::cast_slice(&table))?;
    out.out.write_all(bytemuck::bytes_of(&footer))?;
    out.out.flush()
}

struct BlockWriter<W: Write> {
    out: BufWriter<W>,
    block: Vec<u8>,
    checksums: Vec<u64>,
}

impl<W: Write> BlockWriter<W> {
    fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let (fitting, rest) = bytes.split_at(bytes.len().min(BLOCK - self.block.len()));
            self.block.extend_from_slice(fitting);
            if self.block.len() == BLOCK {
                self.end_block()?;
            }
            bytes = rest;
        }
        Ok(())
    }

    fn end_block(&mut self) -> io::Result<()> {
        if !self.block.is_empty() {
            self.checksums.push(xxh3_64(&self.block));
            self.out.write_all(&self.block)?;
            self.block.clear();
        }
        Ok(())
    }
}

/// A mapped part, and which of its blocks are known to be sound.
pub struct PartFile {
    path: PathBuf,
    map: Mmap,
    data_len: usize,
    sound: Vec<AtomicBool>,
}

impl PartFile {
    #[inline]
    pub(super) fn verified(&self, bytes: Range<usize>) -> &[u8] {
        for block in bytes.start / BLOCK..bytes.end.div_ceil(BLOCK) {
            if !self.sound[block].load(Ordering::Relaxed) && !self.verify(block) {
                std::panic::resume_unwind(Box::new(Damaged(self.path.clone())));
            }
        }
        &self.map[bytes]
    }

    #[cold]
    fn verify(&self, block: usize) -> bool {
        let bytes = &self.map[block * BLOCK..self.data_len.min((block + 1) * BLOCK)];
        let checksum = &self.map[self.data_len + block * 8..][..8];
        let sound = xxh3_64(bytes).to_ne_bytes() == checksum;
        self.sound[block].store(sound, Ordering::Relaxed);
        sound
    }
}

/// Hands out the sections of a part in the order they were written.
pub struct PartReader {
    file: Arc<PartFile>,
    sections: std::vec::IntoIter<Range<usize>>,
    layout: Xxh3Default,
}

impl PartReader {
    pub(super) fn section(&mut self) -> Option<(Arc<PartFile>, Range<usize>)> {
        Some((Arc::clone(&self.file), self.sections.next()?))
    }

    pub fn layout(&mut self, fields: &str) {
        self.layout.update(fields.as_bytes());
    }
}

/// Opens a part; `None` when it is missing, cut short or of another layout.
pub fn open<T: Persist>(path: &Path) -> Option<T> {
    // SAFETY: parts are written under a temporary name and renamed, never changed in place.
    let map = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
    let (rest, footer) = map.split_at_checked(map.len().checked_sub(size_of::<Footer>())?)?;
    let footer: Footer = bytemuck::pod_read_unaligned(footer);
    let data_len = usize::try_from(footer.data_len).ok()?;
    let blocks = data_len.div_ceil(BLOCK);
    let table = rest.get(data_len.checked_add(blocks * 8)?..)?;
    if footer.magic != MAGIC || xxh3_64(table) != footer.table_hash {
        return None;
    }
    let sections: Vec<_> = bytemuck::try_cast_slice::<u8, [u64; 2]>(table)
        .ok()?
        .iter()
        .map(|&[start, end]| start as usize..end as usize)
        .collect();
    if sections.len() as u64 != footer.section_count {
        return None;
    }
    let sound = (0..blocks).map(|_| AtomicBool::new(false)).collect();
    let mut part = PartReader {
        file: Arc::new(PartFile { path: path.into(), map, data_len, sound }),
        sections: sections.into_iter(),
        layout: Xxh3Default::new(),
    };
    let value = T::read(&mut part)?;
    (part.layout.digest() == footer.layout_hash).then_some(value)
}

/// A small value inside a part, parsed whole on opening. It must hold no NaN or infinity.
#[derive(Clone, Default)]
pub struct Json<T>(pub T);

impl<T> Deref for Json<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Serialize + DeserializeOwned> Persist for Json<T> {
    fn write<'a>(&'a self, part: &mut PartWriter<'a>) {
        part.section(serde_json::to_vec(&self.0).expect("plain data serialises"));
    }

    fn read(part: &mut PartReader) -> Option<Self> {
        let (file, bytes) = part.section()?;
        let mut blocks = bytes.start / BLOCK..bytes.end.div_ceil(BLOCK);
        blocks.all(|block| file.verify(block)).then_some(())?;
        serde_json::from_slice(&file.map[bytes]).ok().map(Self)
    }
}
