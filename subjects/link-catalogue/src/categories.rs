//! The tree of categories.

/// A category's position in the list of them.
pub type CategoryId = usize;

/// The category that holds all others.
pub const TOP: CategoryId = 0;

/// The categories, each with its parent.
#[derive(Clone, Debug)]
pub struct Categories {
    parents: Vec<Option<CategoryId>>,
}

impl Categories {
    /// The standard tree: the top holds computing (1), which holds programming (2).
    pub fn new() -> Self {
        Self { parents: vec![None, Some(TOP), Some(1)] }
    }

    /// Whether there is such a category.
    pub fn exists(&self, category: CategoryId) -> bool {
        category < self.parents.len()
    }

    /// The category itself and all those below it. An unknown category has none.
    pub fn subtree(&self, root: CategoryId) -> Vec<CategoryId> {
        (0..self.parents.len()).filter(|&category| self.lies_within(category, root)).collect()
    }

    fn lies_within(&self, mut category: CategoryId, root: CategoryId) -> bool {
        while category != root {
            match self.parents[category] {
                Some(parent) => category = parent,
                None => return false,
            }
        }
        true
    }
}

impl Default for Categories {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtree_starts_at_its_root() {
        assert_eq!(Categories::new().subtree(1), [1, 2]);
    }
}
