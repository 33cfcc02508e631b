//! Tests of the real binary and of the public API. They share one binary, which links once.

mod access;
mod browser;
mod cluster;
mod configure;
mod conformance;
mod degrees;
mod docs;
mod endpoint;
mod evaluate;
mod import;
mod kcrs;
mod layers;
mod learning;
mod lists;
mod needs;
mod overload;
mod planted;
mod postgres;
mod queries;
mod replicas;
mod server;
mod serving;
mod similar;
mod store;
mod support;
mod validate;
