//! An XMI file's elements, and the several ways in which tools write one reference or value.

use rustc_hash::FxHashMap;

use crate::model::diagram::Text;
use crate::model::read::xml::Element;

pub struct Index<'a> {
    /// The UML elements in document order, without what tools keep in extensions.
    elements: Vec<Element<'a>>,
    /// StarUML repeats ids, and the first counts.
    ids: FxHashMap<&'a str, Element<'a>>,
    /// What Enterprise Architect adds about each message.
    connectors: FxHashMap<&'a str, Element<'a>>,
}

impl<'a> Index<'a> {
    pub fn new(root: Element<'a>) -> Self {
        let (mut elements, mut ids, mut connectors) =
            (Vec::new(), FxHashMap::default(), FxHashMap::default());
        let mut extension_end = 0;
        for element in root.descendants() {
            let range = element.node.range();
            if element.tag() == "Extension" {
                extension_end = extension_end.max(range.end);
            }
            if let Some(id) = element.prefixed("id") {
                ids.entry(id).or_insert(element);
            }
            if range.start >= extension_end && !is_reference(element) {
                elements.push(element);
            } else if element.tag() == "connector" {
                connectors.extend(element.prefixed("idref").map(|id| (id, element)));
            }
        }
        Self { elements, ids, connectors }
    }

    pub fn elements(&self) -> impl Iterator<Item = Element<'a>> {
        self.elements.iter().copied()
    }

    /// The elements of one UML metaclass.
    pub fn all(&self, metaclass: &str) -> impl Iterator<Item = Element<'a>> {
        self.elements().filter(move |&element| kind(element) == metaclass)
    }

    pub fn by_id(&self, id: &str) -> Option<Element<'a>> {
        self.ids.get(id).copied()
    }

    pub fn connector(&self, element: Element) -> Option<Element<'a>> {
        self.connectors.get(element.prefixed("id")?).copied()
    }

    /// The values of a feature: ids in an attribute, children that refer elsewhere, or children themselves.
    pub fn values(&self, element: Element<'a>, feature: &str) -> impl Iterator<Item = Element<'a>> {
        let listed = element.value(feature).into_iter().flat_map(|ids| {
            // StarUML makes an id of a type's name, spaces and all.
            let whole = self.by_id(ids);
            let each = ids.split_whitespace().filter(move |_| whole.is_none());
            whole.into_iter().chain(each.filter_map(|id| self.by_id(id)))
        });
        listed.chain(element.children_named(feature).filter_map(|child| match child.prefixed("idref") {
            Some(id) => self.by_id(id),
            None => Some(child),
        }))
    }

    pub fn value(&self, element: Element<'a>, feature: &str) -> Option<Element<'a>> {
        self.values(element, feature).next()
    }

    /// The name of what a feature refers to.
    pub fn name_of(&self, element: Element<'a>, feature: &str) -> Option<Text> {
        name(self.value(element, feature)?)
    }

    /// What a constraint, behaviour or value specification says.
    pub fn text(&self, mut element: Element<'a>) -> Option<Text> {
        // A constraint holds a specification, which for a time holds an expression.
        for feature in ["specification", "defaultValue", "expr"] {
            element = element.child(feature).unwrap_or(element);
        }
        let written = ["body", "value", "symbol"].iter().find_map(|feature| {
            element.attribute(feature).or_else(|| element.children_named(feature).find_map(Element::content))
        });
        written.or_else(|| match kind(element) {
            // Default values are left out of the file.
            "LiteralBoolean" => Some(element.says("false")),
            "LiteralInteger" | "LiteralUnlimitedNatural" | "LiteralReal" => Some(element.says("0")),
            "InstanceValue" => self.name_of(element, "instance"),
            // StarUML writes a constraint's text where others refer to it.
            "Constraint" | "InteractionConstraint" => element.attribute("specification"),
            _ => None,
        })
    }

    /// What a constraint or behaviour says, or else what it is called.
    pub fn text_or_name(&self, element: Element<'a>) -> Option<Text> {
        (self.text(element).or_else(|| name(element))).or_else(|| self.name_of(element, "specification"))
    }
}

/// Its metaclass, such as `State`. Empty where the file leaves that to the tag.
pub fn kind<'a>(element: Element<'a>) -> &'a str {
    let root_kind = || element.node.tag_name().namespace().map(|_| element.tag());
    element.prefixed("type").or_else(root_kind).and_then(|ty| ty.rsplit(':').next()).unwrap_or("")
}

/// Its name, or for an element of another file, what the link to it ends in.
pub fn name(element: Element) -> Option<Text> {
    element.attribute("name").or_else(|| {
        let link = element.attribute("href")?;
        link.piece(link.rsplit_once('#')?.1)
    })
}

/// Its name, unless the tool made that up from `prefix` and a number.
pub fn given_name(element: Element, prefix: &str) -> Option<Text> {
    let is_numbered =
        |name: &Text| name.strip_prefix(prefix).is_some_and(|n| n.bytes().all(|b| b.is_ascii_digit()));
    element.attribute("name").filter(|name| !is_numbered(name))
}

fn is_reference(element: Element) -> bool {
    element.prefixed("idref").is_some() || element.value("href").is_some()
}
