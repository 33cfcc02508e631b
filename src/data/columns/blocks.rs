//! The bytes of an open part, each block checked when it is first read.
//!
//! By default a block is then copied into memory, so nothing that happens to the file afterwards can
//! change an answer or raise SIGBUS. See [`map_snapshots`] for the other way.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use memmap2::{MmapMut, MmapOptions, MmapRaw};
use xxhash_rust::xxh3::xxh3_64;

pub const BLOCK: usize = 16 * 1024;

static MAPS_FILES: AtomicBool = AtomicBool::new(false);

/// From now on this process maps a store's snapshot files, in place of copying what it reads from
/// them. That starts faster and shares memory with other processes, which suits a short command.
///
/// # Safety
///
/// No other program may overwrite or truncate those files while they are in use. goeswith never does.
pub unsafe fn map_snapshots() {
    MAPS_FILES.store(true, Ordering::Relaxed);
}

/// The payload of the unwinding that a damaged block starts.
pub struct Damaged(pub PathBuf);

pub struct Blocks {
    path: PathBuf,
    memory: MmapRaw,
    /// The file to copy from, or `None` if `memory` maps it. Its lock is held while a block is filled.
    file: Option<Mutex<File>>,
    len: usize,
    checksums: Vec<u64>,
    sound: Vec<AtomicBool>,
}

impl Blocks {
    /// The first `len` bytes of `file`, which have these checksums.
    pub fn new(path: &Path, file: File, len: usize, checksums: Vec<u64>) -> Option<Self> {
        let (memory, file) = match MAPS_FILES.load(Ordering::Relaxed) {
            true => (MmapOptions::new().map_raw_read_only(&file).ok()?, None),
            false => (MmapMut::map_anon(len).ok()?.into(), Some(file.into())),
        };
        let sound = checksums.iter().map(|_| AtomicBool::new(false)).collect();
        let is_whole = len <= memory.len() && checksums.len() == len.div_ceil(BLOCK);
        is_whole.then(|| Self { path: path.into(), memory, file, len, checksums, sound })
    }

    /// Unwinds with [`Damaged`] where [`Blocks::get`] fails.
    #[inline]
    pub fn verified(&self, bytes: Range<usize>) -> &[u8] {
        self.get(bytes)
            .unwrap_or_else(|| std::panic::resume_unwind(Box::new(Damaged(self.path.clone()))))
    }

    /// `None` if a block of the range is damaged.
    #[inline]
    pub fn get(&self, bytes: Range<usize>) -> Option<&[u8]> {
        assert!(
            bytes.start <= bytes.end && bytes.end <= self.len,
            "a range past the end of a part"
        );
        let mut blocks = bytes.start / BLOCK..bytes.end.div_ceil(BLOCK);
        let is_sound =
            blocks.all(|block| self.sound[block].load(Ordering::Acquire) || self.verify(block));
        // SAFETY: the range is within the memory, and a sound block is never written again.
        is_sound.then(|| unsafe {
            std::slice::from_raw_parts(self.memory.as_ptr().add(bytes.start), bytes.len())
        })
    }

    #[cold]
    fn verify(&self, block: usize) -> bool {
        let start = block * BLOCK;
        let len = BLOCK.min(self.len - start);
        let mut file =
            self.file.as_ref().map(|file| file.lock().unwrap_or_else(PoisonError::into_inner));
        if self.sound[block].load(Ordering::Acquire) {
            return true;
        }
        if let Some(file) = &mut file {
            // SAFETY: nothing reads a block until it is sound, and the lock keeps out other writers.
            let bytes =
                unsafe { std::slice::from_raw_parts_mut(self.memory.as_mut_ptr().add(start), len) };
            if file
                .seek(SeekFrom::Start(start as u64))
                .and_then(|_| file.read_exact(bytes))
                .is_err()
            {
                return false;
            }
        }
        // SAFETY: the block is within the memory, and only the holder of the lock writes it.
        let bytes = unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(start), len) };
        let is_sound = xxh3_64(bytes) == self.checksums[block];
        self.sound[block].store(is_sound, Ordering::Release);
        is_sound
    }
}
