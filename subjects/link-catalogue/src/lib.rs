//! An online catalogue of links, without its web server.
//!
//! [`Site`] takes a visitor's requests; the other types are its parts.

mod categories;
mod form;
mod results;
mod site;
mod store;

pub use categories::{Categories, CategoryId, TOP};
pub use form::{Form, FormState};
pub use results::{Results, ResultsState};
pub use site::{Page, Site};
pub use store::{Entry, Link, Store};
