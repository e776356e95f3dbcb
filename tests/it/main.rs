//! Tests through the binary and the public API.

mod check;
mod formats;
mod modelling;
mod pages;
mod random_charts;
mod readers;
mod report;
mod suites;
mod switches;
mod synthetic;
mod techniques;
