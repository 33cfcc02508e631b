//! Tests of the real binary and of the public API. They share one binary, which links once.

mod cluster;
mod kcrs;
mod similar;
mod support;
