//! The suggest stage.
