//! The simulate stage.
