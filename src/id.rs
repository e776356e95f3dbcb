//! Typed positions in lists.

/// Declares a position in one kind of list, which indexes that list and no other.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident for $item:ty) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
        )]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("lists are far shorter than 2^32"))
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Each item with its id.
            pub fn enumerate(items: &[$item]) -> impl Iterator<Item = (Self, &$item)> + Clone {
                items.iter().enumerate().map(|(index, item)| (Self::new(index), item))
            }
        }

        impl std::ops::Index<$name> for Vec<$item> {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self[id.index()]
            }
        }

                impl std::ops::Index<$name> for [$item] {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for [$item] {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for Vec<$item> {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self[id.index()]
            }
        }
    };
}

pub(crate) use id;
