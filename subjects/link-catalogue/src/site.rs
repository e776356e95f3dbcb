//! The pages, and which may follow which.

use crate::{CategoryId, Form, Link, Results, Store};

/// Where the visitor is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Page {
    #[default]
    Menu,
    /// At the form for a new link.
    Adding,
    /// A search is made, and its results are yet to be shown.
    Searched,
    Showing,
}

/// One visitor's view of the catalogue. A request that the page does not offer gives `false` or `None`.
#[derive(Clone, Debug, Default)]
pub struct Site {
    page: Page,
    store: Store,
    form: Form,
    results: Results,
}

impl Site {
    /// An empty catalogue, at its menu.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows the menu with the number of links, and drops any results. The form must be submitted or cancelled first.
    pub fn menu(&mut self) -> Option<usize> {
        if self.page == Page::Adding {
            return None;
        }
        self.results.clear();
        self.page = Page::Menu;
        Some(self.store.count())
    }

    /// Goes from the menu to the form for a new link.
    pub fn open_form(&mut self) -> bool {
        if self.page != Page::Menu {
            return false;
        }
        self.form.open();
        self.page = Page::Adding;
        true
    }

    /// Files the new link under another category, if that exists.
    pub fn choose_category(&mut self, category: CategoryId) -> bool {
        self.store.has_category(category) && self.form.choose(category)
    }

    /// Stores the new link and goes back to the menu. If the form objects, the visitor stays there.
    pub fn submit(&mut self, name: &str, url: &str, description: &str) -> bool {
        let Some(entry) = self.form.submit(name, url, description) else {
            return false;
        };
        self.store.insert(entry);
        self.page = Page::Menu;
        true
    }

    /// Leaves the form without storing anything.
    pub fn cancel(&mut self) -> bool {
        if self.page != Page::Adding {
            return false;
        }
        self.form.close();
        self.page = Page::Menu;
        true
    }

    /// Searches from the menu for the links whose description holds the text.
    pub fn search_description(&mut self, text: &str) -> bool {
        self.page == Page::Menu && self.keep(self.store.described_as(text))
    }

    /// Searches from the menu for the links in a category and in those below it.
    pub fn search_category(&mut self, category: CategoryId) -> bool {
        self.page == Page::Menu && self.keep(self.store.filed_under(category))
    }

    /// Searches from the menu for the newest links.
    pub fn search_recent(&mut self) -> bool {
        self.page == Page::Menu && self.keep(self.store.recent())
    }

    /// Shows what the search found, and tells how many links that is.
    pub fn show_results(&mut self) -> Option<usize> {
        if self.page != Page::Searched {
            return None;
        }
        self.page = Page::Showing;
        Some(self.results.count())
    }

    /// The lines of the current page.
    pub fn render(&self) -> Vec<String> {
        match self.page {
            Page::Menu => vec![format!("Links in the catalogue: {}", self.store.count())],
            Page::Adding => self.form.render(),
            Page::Searched => vec!["Searching".to_owned()],
            Page::Showing => self.results.render(),
        }
    }

    /// Where the visitor is.
    pub fn page(&self) -> Page {
        self.page
    }

    /// The links.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The form for a new link.
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// What the latest search found.
    pub fn results(&self) -> &Results {
        &self.results
    }

    fn keep(&mut self, found: Vec<Link>) -> bool {
        self.results.fill(found);
        self.page = Page::Searched;
        true
    }
}
