//! Tests through the binary and the public API.

mod pages;
mod report;
mod synthetic;
