//! Users' text where a format wants an identifier or one line.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

/// The identifiers of one scope.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

const MAX_LENGTH: usize = 80;

impl Names {
    pub fn without(reserved: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(reserved.into_iter().map(Into::into).collect())
    }

    /// A new identifier of ASCII letters, digits and single underscores. `noun` leads one that would not start with a letter.
    pub fn fresh(&mut self, text: &str, noun: &str) -> String {
        let plain: String =
            text.nfkd().filter(|&it| !unicode_normalization::char::is_combining_mark(it)).collect();
        let words = plain.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = String::new();
        for word in words {
            if name.len() + word.len() >= MAX_LENGTH {
                break;
            }
            if name.is_empty() && !word.starts_with(|it: char| it.is_ascii_alphabetic()) {
                name.push_str(noun);
            }
            name = if name.is_empty() { word.to_owned() } else { format!("{name}_{word}") };
        }
        if name.is_empty() {
            name.push_str(noun);
        }
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let free = std::iter::once(name.clone()).chain(numbered).find(|name| !self.0.contains(name));
        free.inspect(|name| _ = self.0.insert(name.clone())).expect("the numbers do not end")
    }
}

/// With what would end the line, turn it round or is no character written as an escape.
pub fn escaped_line(text: &str) -> String {
    let is_unruly = |it: char| {
        it.is_control()
            || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|it| if is_unruly(it) { it.escape_default().collect() } else { it.to_string() })
        .collect()
}
