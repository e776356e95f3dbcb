//! Types, as far as they can be told without the compiler.

use std::rc::Rc;

use crate::code::{TraitId, TypeId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ty {
    /// A type that the compiler knows at this point and we do not.
    #[default]
    Unknown,
    Never,
    /// Still to be inferred.
    Variable(u32),
    /// An integer whose exact type is not known. Only finished bodies have it.
    Integer,
    /// Likewise a float.
    Float,
    Parameter(Rc<str>),
    Applied(Head, Rc<[Ty]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Own(TypeId),
    /// `dyn` or `impl` of one of the project's traits.
    Trait(TraitId),
    /// By the last segment of its path. Every iterator is `Iterator<Item>`.
    Foreign(Rc<str>),
    Shared,
    Mutable,
    Pointer,
    Tuple,
    Slice,
    Array,
    /// A function or closure: its parameters, then its result.
    Function,
    /// An unknown type that depends on its arguments, which are still to be inferred.
    Opaque,
}

const UNSIGNED: [&str; 6] = ["usize", "u8", "u16", "u32", "u64", "u128"];
const SIGNED: [&str; 6] = ["isize", "i8", "i16", "i32", "i64", "i128"];

impl Ty {
    pub fn new(head: Head, arguments: impl IntoIterator<Item = Ty>) -> Self {
        Ty::Applied(head, arguments.into_iter().collect())
    }

    pub fn foreign(name: &str, arguments: impl IntoIterator<Item = Ty>) -> Self {
        Ty::new(Head::Foreign(name.into()), arguments)
    }

    pub fn named(name: &str) -> Self {
        Ty::foreign(name, [])
    }

    pub fn unit() -> Self {
        Ty::new(Head::Tuple, [])
    }

    pub fn reference(self, is_mutable: bool) -> Self {
        Ty::new(if is_mutable { Head::Mutable } else { Head::Shared }, [self])
    }

    pub fn head(&self) -> Option<&Head> {
        match self {
            Ty::Applied(head, _) => Some(head),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Ty] {
        match self {
            Ty::Applied(_, arguments) => arguments,
            _ => &[],
        }
    }

    pub fn argument(&self, position: usize) -> Ty {
        self.arguments().get(position).cloned().unwrap_or_default()
    }

    /// The name of a foreign type, or else "".
    pub fn name(&self) -> &str {
        match self.head() {
            Some(Head::Foreign(name)) => name,
            _ => "",
        }
    }

    pub fn own(&self) -> Option<TypeId> {
        match self.head() {
            Some(Head::Own(id)) => Some(*id),
            _ => None,
        }
    }

    /// Without the references around it.
    pub fn peeled(&self) -> &Ty {
        match self {
            Ty::Applied(Head::Shared | Head::Mutable, inner) => inner[0].peeled(),
            _ => self,
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.head(), Some(Head::Shared | Head::Mutable))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Ty::Unknown | Ty::Variable(_) | Ty::Applied(Head::Opaque, _))
    }

    pub fn is_unit(&self) -> bool {
        self.head() == Some(&Head::Tuple) && self.arguments().is_empty()
    }

    pub fn is_bool(&self) -> bool {
        self.name() == "bool"
    }

    pub fn is_unsigned(&self) -> bool {
        UNSIGNED.contains(&self.name())
    }

    pub fn is_signed(&self) -> bool {
        SIGNED.contains(&self.name())
    }

    pub fn is_integer(&self) -> bool {
        *self == Ty::Integer || self.is_unsigned() || self.is_signed()
    }

    pub fn is_float(&self) -> bool {
        *self == Ty::Float || matches!(self.name(), "f32" | "f64")
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn is_scalar(&self) -> bool {
        self.is_number() || matches!(self.name(), "bool" | "char")
    }

    /// Whether every part of it is known.
    pub fn is_exact(&self) -> bool {
        !self.any(&|ty| ty.is_unknown() || matches!(ty, Ty::Integer | Ty::Float))
    }

    /// Whether it, or a type inside it, passes the test.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.arguments().iter().any(|argument| argument.any(test))
    }

    /// Whether nothing that is known of the two types tells them apart.
    pub fn could_be(&self, other: &Ty) -> bool {
        let mut pairs = self.arguments().iter().zip(other.arguments());
        self.head().zip(other.head()).is_none_or(|(one, other)| one == other)
            && pairs.all(|(one, other)| one.could_be(other))
    }

    /// With each part replaced for which `replace` has a type.
    pub fn map(&self, replace: &impl Fn(&Ty) -> Option<Ty>) -> Ty {
        replace(self).unwrap_or_else(|| match self {
            Ty::Applied(head, arguments) if !arguments.is_empty() => {
                Ty::new(head.clone(), arguments.iter().map(|argument| argument.map(replace)))
            }
            _ => self.clone(),
        })
    }

    /// With parameters replaced by their values, or by `Unknown` if they have none.
    pub fn substitute(&self, values: &[(Rc<str>, Ty)]) -> Ty {
        self.map(&|ty| match ty {
            Ty::Parameter(name) => {
                Some(values.iter().find(|(known, _)| known == name).map_or(Ty::Unknown, |(_, ty)| ty.clone()))
            }
            _ => None,
        })
    }

    /// Adds the values that its parameters must have for it to be `actual`.
    pub fn bind(&self, actual: &Ty, values: &mut Vec<(Rc<str>, Ty)>) {
        match self {
            Ty::Parameter(name) => values.push((name.clone(), actual.clone())),
            Ty::Applied(head, arguments) => {
                for (position, argument) in arguments.iter().enumerate() {
                    let part =
                        if actual.head() == Some(head) { actual.argument(position) } else { Ty::Unknown };
                    argument.bind(&part, values);
                }
            }
            _ => {}
        }
    }
}
