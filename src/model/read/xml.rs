//! XML with places, for the formats that are written in it.

use std::ops::Range;

use roxmltree::{Attribute, Document, Node, ParsingOptions};

use crate::diagnostic::Diagnostic;
use crate::model::diagram::{MAX_NESTING, Text, too_deep};
use crate::source::Span;

/// A format spends up to two elements on each level that it nests, and a few around and inside them.
const MAX_DEPTH: usize = 3 * MAX_NESTING;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    source: &'a Text,
}

/// The encoding that the XML declaration names, if it is one that the declaration can be read in.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let label = rest.split(['"', '\'']).nth(1)?;
    encoding_rs::Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

/// The start tag of the root element, without its `<`, found without parsing.
pub fn root_tag(text: &str) -> Option<&str> {
    let mut rest = text.trim_start().strip_prefix('<')?;
    while rest.starts_with(['?', '!']) {
        let after = if rest.starts_with("!--") { rest.split_once("-->")?.1 } else { rest };
        rest = after.split_once('<')?.1;
    }
    rest.split('>').next()
}

/// The name in a start tag, without its prefix.
pub fn local_name(tag: &str) -> &str {
    tag.split([' ', '\t', '\r', '\n', '/']).next().and_then(|name| name.rsplit(':').next()).unwrap_or(tag)
}

pub fn parse(text: &Text) -> Result<Document<'_>, Diagnostic> {
    if let Some(at) = text.find("<!ENTITY") {
        return Err(Diagnostic::error("XML entities cannot be declared in a model")
            .at(&text.place(at..at + "<!ENTITY".len()))
            .label("write the text where it is used"));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let (row, column) = (error.pos().row as usize, error.pos().col as usize);
        let line = text.lines().nth(row.saturating_sub(1)).unwrap_or(&text[text.len()..]);
        let start = line.char_indices().nth(column.saturating_sub(1)).map_or(0, |(at, _)| at);
        Diagnostic::error(format!("this is not well-formed XML: {error}"))
            .at(&text.slice(&line[start..]).span)
    })?;
    let mut depths = Vec::new();
    for node in document.descendants() {
        let depth = node.parent().map_or(0, |parent| depths[parent.id().get_usize()] + 1);
        if depth > MAX_DEPTH && node.is_element() {
            return Err(too_deep(&Element { node, source: text }.span()));
        }
        depths.push(depth);
    }
    Ok(document)
}

impl<'a> Element<'a> {
    pub fn root(document: &'a Document<'a>, source: &'a Text) -> Self {
        Self { node: document.root_element(), source }
    }

    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// Its `<` and name.
    pub fn span(self) -> Span {
        let start = self.node.range().start;
        let length = self.source[start..].find([' ', '\t', '\r', '\n', '/', '>']).unwrap_or(0);
        self.source.place(start..start + length)
    }

    /// Text that this element stands for.
    pub fn says(self, content: &str) -> Text {
        Text::new(content, self.span())
    }

    /// The value of an attribute without a prefix.
    pub fn value(self, name: &str) -> Option<&'a str> {
        self.find(name, false).map(|attribute| attribute.value())
    }

    /// The value of an attribute with a prefix, such as `xmi:id`.
    pub fn prefixed(self, name: &str) -> Option<&'a str> {
        self.find(name, true).map(|attribute| attribute.value())
    }

    /// An attribute without a prefix, unless it is blank.
    pub fn attribute(self, name: &str) -> Option<Text> {
        let attribute = self.find(name, false)?;
        self.located(attribute.value(), attribute.range_value())
    }

    /// The text inside it, unless that is blank.
    pub fn content(self) -> Option<Text> {
        let mut texts = self.node.children().filter(Node::is_text).peekable();
        let range = texts.peek()?.range();
        self.located(&texts.filter_map(|text| text.text()).collect::<String>(), range)
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent_element().map(|node| Self { node, ..self })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn children_named(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.children_named(tag).next()
    }

    /// Itself and all the elements in it, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    fn find(self, name: &str, has_prefix: bool) -> Option<Attribute<'a, 'a>> {
        self.node.attributes().find(|found| found.name() == name && found.namespace().is_some() == has_prefix)
    }

    fn located(self, content: &str, range: Range<usize>) -> Option<Text> {
        let span = self.source.get(range.clone()).map_or_else(|| self.span(), |_| self.source.place(range));
        let text = Text::new(content, span);
        text.piece(&text)
    }
}
