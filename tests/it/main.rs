//! Tests of the real binary and of the public API. They share one binary, which links once.

mod support;
