//! From files to a catalogue: reading each format, OWL reasoning, normalising, and what a reload means.

pub mod import;
pub mod normalise;
pub mod reasoner;
pub mod reload;
