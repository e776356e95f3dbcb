//! Tests through the binary and the public API.

mod pages;
mod readers;
mod report;
mod switches;
mod synthetic;
