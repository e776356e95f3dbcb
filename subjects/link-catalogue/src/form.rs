//! The form for a new link.

use crate::{CategoryId, Entry, TOP};

/// How far the form has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FormState {
    #[default]
    Closed,
    Editing,
    /// It shows an error, and asks again.
    Rejected,
}

/// Collects and checks what a visitor tells about a link.
#[derive(Clone, Debug, Default)]
pub struct Form {
    state: FormState,
    category: CategoryId,
}

impl Form {
    /// A closed form.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts afresh, in the top category.
    pub fn open(&mut self) {
        self.category = TOP;
        self.state = FormState::Editing;
    }

    /// Changes the category and shows the form again, without any error. Returns `false` if the form is closed.
    pub fn choose(&mut self, category: CategoryId) -> bool {
        if self.state == FormState::Closed {
            return false;
        }
        self.category = category;
        self.state = FormState::Editing;
        true
    }

    /// Closes the form and hands over the entry, unless its name or URL is empty.
    pub fn submit(&mut self, name: &str, url: &str, description: &str) -> Option<Entry> {
        if self.state == FormState::Closed {
            return None;
        }
        if name.is_empty() || url.is_empty() {
            self.state = FormState::Rejected;
            return None;
        }
        self.close();
        Some(Entry {
            name: name.to_owned(),
            url: url.to_owned(),
            description: description.to_owned(),
            category: self.category,
        })
    }

    /// Closes the form.
    pub fn close(&mut self) {
        self.state = FormState::Closed;
    }

    /// The lines of the form's page.
    pub fn render(&self) -> Vec<String> {
        let mut lines = vec![format!("New link in category {}", self.category)];
        if self.state == FormState::Rejected {
            lines.push("A link needs a name and a URL".to_owned());
        }
        lines
    }

    /// How far the form has come.
    pub fn state(&self) -> FormState {
        self.state
    }

    /// The category that was chosen last.
    pub fn category(&self) -> CategoryId {
        self.category
    }
}
