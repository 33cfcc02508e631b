//! From files to a catalogue: reading each format, OWL reasoning, and normalising.

pub mod import;
pub mod normalise;
pub mod reasoner;
