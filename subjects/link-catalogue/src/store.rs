//! The links, and the searches through them.

use crate::{Categories, CategoryId};

/// How many of the newest links count as recent.
const RECENT: usize = 3;

/// What a visitor tells about a link.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub url: String,
    pub description: String,
    pub category: CategoryId,
}

/// A stored link. Later links have higher identifiers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Link {
    pub id: usize,
    pub entry: Entry,
}

/// Holds the links in the order in which they came.
#[derive(Clone, Debug, Default)]
pub struct Store {
    links: Vec<Link>,
    categories: Categories,
}

impl Store {
    /// A store with the standard categories and no links.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores a link and returns its identifier, or `None` if its category does not exist.
    pub fn insert(&mut self, entry: Entry) -> Option<usize> {
        if !self.categories.exists(entry.category) {
            return None;
        }
        let id = self.links.len() + 1;
        self.links.push(Link { id, entry });
        Some(id)
    }

    /// The links whose description holds the text, in any letter case.
    pub fn described_as(&self, text: &str) -> Vec<Link> {
        let wanted = text.to_lowercase();
        let mut found = Vec::new();
        for link in &self.links {
            if link.entry.description.to_lowercase().contains(&wanted) {
                found.push(link.clone());
            }
        }
        found
    }

    /// The links in a category and in those below it.
    pub fn filed_under(&self, category: CategoryId) -> Vec<Link> {
        let wanted = self.categories.subtree(category);
        self.links.iter().filter(|link| wanted.contains(&link.entry.category)).cloned().collect()
    }

    /// The newest links, newest first.
    pub fn recent(&self) -> Vec<Link> {
        self.links.iter().rev().take(RECENT).cloned().collect()
    }

    /// Whether links can be filed under this category.
    pub fn has_category(&self, category: CategoryId) -> bool {
        self.categories.exists(category)
    }

    /// How many links there are.
    pub fn count(&self) -> usize {
        self.links.len()
    }

    /// The categories.
    pub fn categories(&self) -> &Categories {
        &self.categories
    }
}
