//! The page of results.

use crate::Link;

/// What there is to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultsState {
    /// No search is made.
    Blank,
    NoLinks,
    Listing,
}

/// Keeps what a search found until the visitor moves on.
#[derive(Clone, Debug, Default)]
pub struct Results {
    found: Option<Vec<Link>>,
}

impl Results {
    /// A blank page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes what a search found, in place of any earlier results.
    pub fn fill(&mut self, found: Vec<Link>) {
        self.found = Some(found);
    }

    /// Forgets the search.
    pub fn clear(&mut self) {
        self.found = None;
    }

    /// A table with a row for each link, or a message if there are none.
    pub fn render(&self) -> Vec<String> {
        if self.state() == ResultsState::NoLinks {
            return vec!["No links".to_owned()];
        }
        let mut rows = Vec::new();
        for Link { id, entry } in self.found.iter().flatten() {
            rows.push(format!(
                "{id} | {} | {} | {} | {}",
                entry.name, entry.url, entry.category, entry.description
            ));
        }
        rows
    }

    /// How many links were found.
    pub fn count(&self) -> usize {
        self.found.as_ref().map_or(0, Vec::len)
    }

    /// What there is to show.
    pub fn state(&self) -> ResultsState {
        match &self.found {
            None => ResultsState::Blank,
            Some(links) if links.is_empty() => ResultsState::NoLinks,
            Some(_) => ResultsState::Listing,
        }
    }
}
