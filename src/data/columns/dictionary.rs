//! Strings numbered in order of first appearance, with a hash table that can be mapped from disk.

use xxhash_rust::xxh3::xxh3_64;

use super::{Column, persisted};

/// A slot holds the upper half of the hash and the number plus one; zero is a free slot.
const NUMBER_BITS: u64 = u32::MAX as u64;

fn tag(text: &str) -> u64 {
    xxh3_64(text.as_bytes()) & !NUMBER_BITS
}

/// Linear probing: the number whose text `matches`, or else the free slot where it belongs.
#[inline]
fn probe(
    tag: u64,
    slot_count: usize,
    slot: impl Fn(usize) -> u64,
    matches: impl Fn(u32) -> bool,
) -> Result<u32, usize> {
    let mut position = (tag >> 32) as usize;
    loop {
        position &= slot_count - 1;
        match slot(position) {
            0 => return Err(position),
            held if held & !NUMBER_BITS == tag && matches(held as u32 - 1) => {
                return Ok(held as u32 - 1);
            }
            _ => position += 1,
        }
    }
}

/// A growing set of strings.
#[derive(Clone)]
pub struct Interner {
    text: String,
    bounds: Vec<u64>,
    slots: Vec<u64>,
}

impl Default for Interner {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0], slots: vec![0; 16] }
    }
}

impl Interner {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, number: u32) -> &str {
        let number = number as usize;
        &self.text[self.bounds[number] as usize..self.bounds[number + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        self.locate(tag(text), text).ok()
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        let tag = tag(text);
        self.locate(tag, text).unwrap_or_else(|free| {
            let number = self.len() as u32;
            self.text.push_str(text);
            self.bounds.push(self.text.len() as u64);
            self.slots[free] = tag | u64::from(number + 1);
            if self.len() * 8 > self.slots.len() * 5 {
                self.grow();
            }
            number
        })
    }

    #[inline]
    fn locate(&self, tag: u64, text: &str) -> Result<u32, usize> {
        probe(tag, self.slots.len(), |at| self.slots[at], |number| self.get(number) == text)
    }

    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 2];
        for &held in self.slots.iter().filter(|&&held| held != 0) {
            if let Err(free) = probe(held & !NUMBER_BITS, slots.len(), |at| slots[at], |_| false) {
                slots[free] = held;
            }
        }
        self.slots = slots;
    }

    pub fn finish(self) -> Dictionary {
        Dictionary {
            text: self.text.into_bytes().into(),
            bounds: self.bounds.into(),
            slots: self.slots.into(),
        }
    }
}

persisted! {
    /// A finished [`Interner`].
    #[derive(Clone)]
    pub struct Dictionary {
        text: Column<u8>,
        bounds: Column<u64>,
        slots: Column<u64>,
    }
}

impl Default for Dictionary {
    fn default() -> Self {
        Interner::default().finish()
    }
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn bytes(&self, number: u32) -> &[u8] {
        let bounds = self.bounds.slice(number as usize..number as usize + 2);
        self.text.slice(bounds[0] as usize..bounds[1] as usize)
    }

    #[inline]
    pub fn get(&self, number: u32) -> &str {
        str::from_utf8(self.bytes(number)).expect("a dictionary is made of strings")
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        let matches = |number| self.bytes(number) == text.as_bytes();
        probe(tag(text), self.slots.len(), |at| self.slots.get(at), matches).ok()
    }
}
