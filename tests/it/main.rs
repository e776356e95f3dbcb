//! Tests through the binary and the public API.

mod arrows;
mod binding;
mod cache;
mod check;
mod ci;
mod demo;
mod diffs;
mod durable;
mod experiment;
mod formats;
mod guided;
mod harm;
mod import;
mod modelling;
mod pages;
mod projects;
mod random_charts;
mod readers;
mod report;
mod sandbox;
mod study;
mod suites;
mod switches;
mod synthetic;
mod techniques;
mod verdicts;
