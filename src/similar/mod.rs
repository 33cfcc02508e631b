//! The similar stage.
