//! The configure stage.
