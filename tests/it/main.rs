//! Tests through the binary and the public API.

mod pages;
mod random_charts;
mod readers;
mod report;
mod switches;
mod suites;
mod synthetic;
mod techniques;
