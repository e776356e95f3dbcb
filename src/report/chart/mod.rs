//! Charts and diagrams as SVG, which take their ink from the page so that they suit light and dark.

mod curves;
mod diagram;
mod grid;
mod layers;
mod leads;
mod rows;
mod svg;

pub use curves::{Curve, curves};
pub use diagram::diagram;
pub use grid::{Band, combinations, heat_map};
pub use leads::{Leads, leads};
pub use rows::{Bar, boxes, injected_and_found, paired_bars};
pub use svg::{SIGNATURE, escape, standalone};
