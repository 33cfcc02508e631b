//! The bytes of one input, unpacked and decoded. They can be read many times over, so that a whole
//! column can settle a question without the file being held in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use quick_xml::events::Event;
use tempfile::TempPath;

use super::error::{Fault, Result, quote};
use super::limits;
use crate::data::progress::Progress;

/// How much of a file tells its kind.
const HEAD: usize = 64 << 10;

pub trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

enum Place {
    File(PathBuf),
    /// A copy of a pipe.
    Spooled(TempPath),
    Memory(Arc<[u8]>),
}

pub struct Content {
    place: Place,
    size: u64,
    is_gzip: bool,
    encoding: OnceLock<&'static Encoding>,
    progress: Progress,
    furthest: AtomicU64,
}

impl Content {
    pub fn of_file(path: &Path, progress: &Progress) -> Result<Self> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Self::of_stream(File::open(path)?, progress);
        }
        Self::new(Place::File(path.into()), metadata.len(), progress)
    }

    pub fn of_stream(mut stream: impl Read, progress: &Progress) -> Result<Self> {
        let mut spool = tempfile::NamedTempFile::new()?;
        let size = io::copy(&mut stream, &mut spool)?;
        Self::new(Place::Spooled(spool.into_temp_path()), size, progress)
    }

    pub fn of_bytes(bytes: &[u8], progress: &Progress) -> Result<Self> {
        Self::new(Place::Memory(bytes.into()), bytes.len() as u64, progress)
    }

    fn new(place: Place, size: u64, progress: &Progress) -> Result<Self> {
        let (progress, furthest, encoding) = (progress.clone(), AtomicU64::new(0), OnceLock::new());
        let content = Self { place, size, is_gzip: false, encoding, progress, furthest };
        Ok(Self { is_gzip: content.starts_with(b"\x1f\x8b")?, ..content })
    }

    /// Reads the text in the encoding of this label, unless it has a byte-order mark.
    pub fn encoded_as(self, label: &str) -> Result<Self> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let examples = "such as utf-8, windows-1252, iso-8859-2, shift_jis or gbk";
            Fault::unrecognised(format!(
                "`encoding` takes a label {examples}, and not {}",
                quote(label)
            ))
        })?;
        Ok(Self { encoding: encoding.into(), ..self })
    }

    /// The bytes as they are stored, for a library that reads only files.
    #[cfg(feature = "parquet")]
    pub fn file(&self) -> io::Result<File> {
        match &self.place {
            Place::File(path) => File::open(path),
            Place::Spooled(path) => File::open(path),
            Place::Memory(bytes) => {
                let mut copy = tempfile::tempfile()?;
                io::Write::write_all(&mut copy, bytes).map(|()| copy)
            }
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The bytes as they are stored.
    pub fn raw(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match &self.place {
            Place::File(path) => Box::new(File::open(path)?),
            Place::Spooled(path) => Box::new(File::open(path)?),
            Place::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    pub fn starts_with(&self, magic: &[u8]) -> Result<bool> {
        Ok(first(self.raw()?, magic.len())? == magic)
    }

    fn unpack<'a>(&self, raw: impl Read + 'a) -> Box<dyn Read + 'a> {
        if !self.is_gzip {
            return Box::new(raw);
        }
        let limit = limits::unpacked(self.size);
        Box::new(Watched::new(MultiGzDecoder::new(raw), move |read| match read > limit {
            true => Err(Fault::too_large(0, "unpacked, the file", limit as usize).into()),
            false => Ok(()),
        }))
    }

    /// What a byte-order mark or an XML declaration says, or else the detector's guess.
    fn guess_encoding(&self) -> io::Result<&'static Encoding> {
        let mut bytes = self.unpack(self.raw()?);
        let mut chunk = first(&mut bytes, HEAD)?;
        if let Some((encoding, _)) = Encoding::for_bom(&chunk) {
            return Ok(encoding);
        }
        if let Ok(Event::Decl(declaration)) =
            quick_xml::Reader::from_reader(&chunk[..]).read_event()
            && let Some(Ok(label)) = declaration.encoding()
            && let Some(encoding) = Encoding::for_label(&label)
        {
            // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
            return Ok(encoding.output_encoding());
        }
        // The detector is slow, so it stops a chunk after the first that is not ASCII.
        let (mut detector, mut has_enough) =
            (EncodingDetector::new(Iso2022JpDetection::Deny), false);
        loop {
            let is_last = chunk.len() < HEAD;
            if std::mem::replace(&mut has_enough, detector.feed(&chunk, is_last)) || is_last {
                return Ok(detector.guess(None, Utf8Detection::Allow));
            }
            chunk = first(&mut bytes, HEAD)?;
        }
    }

    /// The name of the encoding, if the content has been read as text and is not Unicode.
    pub fn legacy_encoding(&self) -> Option<&'static str> {
        self.encoding.get().map(|encoding| encoding.name()).filter(|name| !name.starts_with("UTF-"))
    }

    /// The text in UTF-8, which passes through so that a stray byte is reported and not replaced.
    pub fn text(&self) -> Result<impl BufRead + '_> {
        let encoding =
            self.encoding.get().map_or_else(|| self.guess_encoding(), |&known| Ok(known))?;
        self.encoding.get_or_init(|| encoding);
        let counted = Watched::new(self.raw()?, |read| {
            self.progress
                .advance(read.saturating_sub(self.furthest.fetch_max(read, Ordering::Relaxed)));
            Ok(())
        });
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(self.unpack(counted));
        Ok(BufReader::with_capacity(HEAD, decoded))
    }

    /// The start of the text, which may end inside a line.
    pub fn head(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&first(self.text()?, HEAD)?).into_owned())
    }

    pub fn whole_text(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.text()?.read_to_end(&mut bytes)?;
        String::from_utf8(bytes).map_err(|error| {
            not_utf8(1 + newlines(&error.as_bytes()[..error.utf8_error().valid_up_to()]))
        })
    }

    /// Calls `visit` with each line and its number, for as long as it returns `true`.
    pub fn lines(&self, mut visit: impl FnMut(&str, u32) -> Result<bool>) -> Result<()> {
        let (mut text, mut bytes, mut number) = (self.text()?, Vec::new(), 0);
        while text.by_ref().take(limits::RECORD as u64).read_until(b'\n', &mut bytes)? > 0 {
            if bytes.len() == limits::RECORD {
                return Err(Fault::too_large(number + 1, "the line", limits::RECORD));
            }
            let line = str::from_utf8(&bytes).map_err(|_| not_utf8(number + 1))?;
            for line in line.trim_end_matches(['\r', '\n']).split('\r') {
                number += 1;
                if !visit(line, number)? {
                    return Ok(());
                }
            }
            bytes.clear();
        }
        Ok(())
    }
}

pub fn not_utf8(line: u32) -> Fault {
    Fault::at(
        line,
        "the file mixes UTF-8 with another encoding; save all of it as UTF-8, or give `encoding`",
    )
}

pub fn newlines(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32
}

fn first(reader: impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    reader.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A reader that reports how many bytes have passed, and stops if the report is refused.
struct Watched<R, F> {
    reader: R,
    read: u64,
    report: F,
}

impl<R, F: FnMut(u64) -> io::Result<()>> Watched<R, F> {
    fn new(reader: R, report: F) -> Self {
        Self { reader, read: 0, report }
    }
}

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.read += count as u64;
        (self.report)(self.read).map(|()| count)
    }
}

/// Makes a reader of a function that appends the next piece, or nothing at the end. A read never
/// reaches into the next piece, so the function knows where its consumer is.
pub struct Pieces<F> {
    next: F,
    piece: Vec<u8>,
    taken: usize,
}

impl<F: FnMut(&mut Vec<u8>) -> Result<()>> Pieces<F> {
    pub fn new(next: F) -> Self {
        Self { next, piece: Vec::new(), taken: 0 }
    }
}

impl<F: FnMut(&mut Vec<u8>) -> Result<()>> Read for Pieces<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken == self.piece.len() {
            self.piece.clear();
            self.taken = 0;
            (self.next)(&mut self.piece).inspect_err(|_| self.piece.clear())?;
        }
        let count = (&self.piece[self.taken..]).read(buffer)?;
        self.taken += count;
        Ok(count)
    }
}
