//! The items of a project's crates, as plain data with byte ranges.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::Names;
use super::target::CrateRoot;
use crate::diagnostic::Diagnostic;
use crate::id::id;
use crate::source::SourceFile;

id!(CrateId for CrateRoot);
id!(FileId for Arc<SourceFile>);
id!(ModuleId for Module);
id!(TypeId for Type);
id!(AliasId for Alias);
id!(TraitId for Trait);
id!(ImplId for Impl);
id!(FunctionId for Function);
id!(ConstantId for Constant);

/// What the build compiles, with and without `cfg(test)`. A file that two crates share is listed once, and its items
/// once for each. syn's spans belong to a thread, so an index stays on the one that loaded it.
#[derive(Default)]
pub struct Index {
    pub root: PathBuf,
    pub crates: Vec<CrateRoot>,
    /// Their paths are relative to the root.
    pub files: Vec<Arc<SourceFile>>,
    pub modules: Vec<Module>,
    pub types: Vec<Type>,
    pub aliases: Vec<Alias>,
    pub traits: Vec<Trait>,
    pub impls: Vec<Impl>,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    /// Modules that could not be read, and so have no items here.
    pub warnings: Vec<Diagnostic>,
    /// The input of each macro call outside tests that reads as expressions, by the offset of its `!`.
    pub(super) macro_arguments: FxHashMap<(FileId, usize), Vec<syn::Expr>>,
}

pub struct Module {
    pub krate: CrateId,
    pub parent: Option<ModuleId>,
    /// From the crate's root, for which it is empty.
    pub path: Vec<String>,
    /// The file that holds its items.
    pub file: FileId,
    /// Where a further item can be inserted in that file. After a comment, it needs a line of its own.
    pub end: usize,
    /// In the parent's file. A crate's root and a block have none.
    pub visibility: Option<Visibility>,
    /// Whether it only stands for the items inside a function's body, which no path names.
    pub is_block: bool,
    pub is_test: bool,
    pub(super) names: Names,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visibility {
    pub reach: Reach,
    /// Of `pub` or `pub(..)`. For a private item it is empty, and is where one would go.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Private,
    Restricted,
    Public,
}

/// A struct, enum or union. Its ranges are in its module's file.
pub struct Type {
    pub name: String,
    pub module: ModuleId,
    pub generics: syn::Generics,
    pub visibility: Visibility,
    /// With its attributes.
    pub range: Range<usize>,
    pub shape: Shape,
    /// The last segment of each derived trait's path.
    pub derives: Vec<String>,
    pub impls: Vec<ImplId>,
    pub is_test: bool,
}

pub enum Shape {
    Struct(Fields),
    Enum(Vec<Variant>),
    Union(Fields),
}

pub struct Variant {
    pub name: String,
    pub fields: Fields,
}

pub struct Fields {
    pub style: Style,
    pub list: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

pub struct Field {
    /// Its position, in a tuple.
    pub name: String,
    pub ty: syn::Type,
    pub visibility: Visibility,
}

pub struct Alias {
    pub module: ModuleId,
    pub generics: syn::Generics,
    pub ty: syn::Type,
}

pub struct Trait {
    pub name: String,
    pub module: ModuleId,
    pub generics: syn::Generics,
    pub visibility: Visibility,
    pub supertraits: Vec<syn::Path>,
    pub functions: Vec<FunctionId>,
}

pub struct Impl {
    pub module: ModuleId,
    pub generics: syn::Generics,
    pub self_type: syn::Type,
    /// The project's type that it is for, behind references and aliases too.
    pub target: Option<TypeId>,
    /// `None` for an inherent impl.
    pub trait_path: Option<syn::Path>,
    /// The trait, if it is one of the project's.
    pub own_trait: Option<TraitId>,
    pub functions: Vec<FunctionId>,
    pub constants: Vec<ConstantId>,
    pub associated_types: Vec<(String, syn::Type)>,
}

/// A free function or a method. Its ranges are in its module's file.
pub struct Function {
    pub name: String,
    pub module: ModuleId,
    /// Where the names in its body are looked up: its module, or the block of the items that it declares.
    pub scope: ModuleId,
    pub owner: Owner,
    /// Has no meaning in a trait or a trait's impl.
    pub visibility: Visibility,
    pub receiver: Option<Receiver>,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    pub signature: syn::Signature,
    pub body: Option<syn::Block>,
    /// With its attributes.
    pub range: Range<usize>,
    /// Where the first statement of its body can go: after the brace and any inner attributes.
    pub entry: usize,
    /// Whether only tests compile it.
    pub is_test: bool,
    /// Whether `#[mutants::skip]` is on it or around it.
    pub is_skipped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Free,
    Impl(ImplId),
    Trait(TraitId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// `self`
    Value,
    /// `&self`
    Shared,
    /// `&mut self`
    Mutable,
    /// `self: Box<Self>` and its kin.
    Wrapped,
}

pub struct Parameter {
    /// `None` if a pattern takes it apart.
    pub name: Option<String>,
    pub pattern: syn::Pat,
    pub ty: syn::Type,
}

/// A `const` or `static`. An array's length, a discriminant or a const argument that makes a call is one named `_`.
pub struct Constant {
    pub name: String,
    pub module: ModuleId,
    pub owner: Owner,
    pub ty: syn::Type,
    pub value: Option<syn::Expr>,
    pub is_static: bool,
}

impl Index {
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.files.iter().position(|file| file.path == path).map(FileId::new)
    }

    pub fn file_of(&self, module: ModuleId) -> &Arc<SourceFile> {
        &self.files[self.modules[module].file]
    }

    pub fn crate_of(&self, module: ModuleId) -> &CrateRoot {
        &self.crates[self.modules[module].krate]
    }

    /// The expressions in a macro call. Those of `vec!` come as one array.
    pub fn macro_arguments(&self, module: ModuleId, call: &syn::Macro) -> Option<&[syn::Expr]> {
        let key = (self.modules[module].file, call.bang_token.span.byte_range().start);
        self.macro_arguments.get(&key).map(Vec::as_slice)
    }

    /// `None` if the crate's root file could not be read.
    pub fn root_module(&self, krate: CrateId) -> Option<ModuleId> {
        self.modules.iter().position(|module| module.krate == krate).map(ModuleId::new)
    }

    /// The functions of all the type's impls, inherent ones first.
    pub fn methods(&self, ty: TypeId) -> impl Iterator<Item = FunctionId> {
        self.types[ty].impls.iter().flat_map(|&block| self.impls[block].functions.iter().copied())
    }

    /// The trait that declares the function or that it implements.
    pub fn trait_name(&self, function: FunctionId) -> Option<String> {
        match self.functions[function].owner {
            Owner::Free => None,
            Owner::Trait(id) => Some(self.traits[id].name.clone()),
            Owner::Impl(id) => Some(self.impls[id].trait_path.as_ref()?.segments.last()?.ident.to_string()),
        }
    }

    /// Whether code in the module may call the function.
    pub fn can_call(&self, from: ModuleId, id: FunctionId) -> bool {
        let function = &self.functions[id];
        self.trait_name(id).is_some() || self.is_visible(&function.visibility, function.module, from)
    }

    /// The name of the type or trait that the function belongs to.
    pub fn owner_name(&self, function: FunctionId) -> Option<String> {
        match self.functions[function].owner {
            Owner::Free => None,
            Owner::Trait(id) => Some(self.traits[id].name.clone()),
            Owner::Impl(id) => Some(match self.impls[id].target {
                Some(target) => self.types[target].name.clone(),
                None => compact(&self.impls[id].self_type),
            }),
        }
    }

    /// `Type::method`, or a free function's name.
    pub fn short_name(&self, function: FunctionId) -> String {
        let name = &self.functions[function].name;
        self.owner_name(function).map_or_else(|| name.clone(), |owner| format!("{owner}::{name}"))
    }

    /// `crate_name::module::<Type as Trait>::method`, which tells apart the impls of one type.
    pub fn full_name(&self, id: FunctionId) -> String {
        let function = &self.functions[id];
        let name = match function.owner {
            Owner::Impl(block) => {
                let Impl { self_type, trait_path, .. } = &self.impls[block];
                match trait_path {
                    Some(path) => format!("<{} as {}>::{}", compact(self_type), compact(path), function.name),
                    None => format!("{}::{}", compact(self_type), function.name),
                }
            }
            _ => self.short_name(id),
        };
        format!("{}::{name}", self.module_name(function.module))
    }

    /// `crate_name::outer::inner`
    pub fn module_name(&self, module: ModuleId) -> String {
        let path = std::iter::once(&self.crate_of(module).name).chain(&self.modules[module].path);
        path.map(String::as_str).collect::<Vec<_>>().join("::")
    }
}

impl Function {
    /// `None` if it declares none.
    pub fn return_type(&self) -> Option<&syn::Type> {
        match &self.signature.output {
            syn::ReturnType::Default => None,
            syn::ReturnType::Type(_, ty) => Some(ty),
        }
    }
}

impl Receiver {
    pub fn of(receiver: &syn::Receiver) -> Receiver {
        let by_reference = |is_mutable| if is_mutable { Receiver::Mutable } else { Receiver::Shared };
        match &receiver.kind {
            syn::ReceiverKind::Reference(_, _, mutability) => by_reference(mutability.is_some()),
            syn::ReceiverKind::Typed(_, ty) => match &**ty {
                syn::Type::Reference(reference) => by_reference(reference.mutability.is_some()),
                syn::Type::Path(path) if path.path.is_ident("Self") => Receiver::Value,
                _ => Receiver::Wrapped,
            },
            _ => Receiver::Value,
        }
    }
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Field> {
        self.list.iter().find(|field| field.name == name)
    }
}

fn compact(node: &impl quote::ToTokens) -> String {
    node.to_token_stream().to_string().replace(' ', "")
}
