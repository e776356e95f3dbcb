//! Blanks out what is no part of a diagram, leaving every other byte in its place.

use crate::model::diagram::Text;

/// `text` with only its line breaks and `parts`, which must be borrowed from it and in order.
pub fn keeping<'a>(text: &'a Text, parts: impl IntoIterator<Item = &'a str>) -> Text {
    let mut kept = String::with_capacity(text.len());
    for part in parts.into_iter().chain([&text[text.len()..]]) {
        let gap = &text.as_bytes()[kept.len()..offset(text, part)];
        kept.extend(gap.iter().map(|&byte| if byte == b'\n' { '\n' } else { ' ' }));
        kept.push_str(part);
    }
    Text::new(&kept, text.span.clone())
}

/// Where `part`, which must be borrowed from `whole`, starts in it.
pub fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}
