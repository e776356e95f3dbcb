//! Tests through the binary and the public API.

mod check;
mod formats;
mod modelling;
mod binding;
mod demo;
mod formats;
mod harm;
mod pages;
mod projects;
mod random_charts;
mod readers;
mod report;
mod sandbox;
mod suites;
mod switches;
mod synthetic;
mod techniques;
mod verdicts;
