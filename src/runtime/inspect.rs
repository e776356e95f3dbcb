//! Digests of private state. The harness writes `Inspect` for the subject's own types.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::{self, Debug, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use crate::convert::Seen;
use crate::protocol::Digest;

pub trait Inspect {
    fn add_to(&self, digest: &mut Digest);
}

pub trait ByStructure {
    fn inspect_into(&self, digest: &mut Digest);
}

pub trait ByDebug {
    fn inspect_into(&self, digest: &mut Digest);
}

pub trait ByNothing {
    fn inspect_into(&self, _: &mut Digest) {}
}

impl<T: Inspect + ?Sized> ByStructure for &&Seen<'_, T> {
    fn inspect_into(&self, digest: &mut Digest) {
        self.0.add_to(digest);
    }
}

impl<T: Debug + ?Sized> ByDebug for &Seen<'_, T> {
    fn inspect_into(&self, digest: &mut Digest) {
        add_debug(&self.0, digest);
    }
}

impl<T: ?Sized> ByNothing for Seen<'_, T> {}

fn add_debug(value: &dyn Debug, digest: &mut Digest) {
    _ = write!(digest, "{value:?}");
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add_bytes(text.as_bytes());
        Ok(())
    }
}

/// Implements `Inspect` for each `[generics] type => |value, digest| body`.
macro_rules! inspect_as {
    ($([$($generics:tt)*] $ty:ty => |$value:ident, $digest:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Inspect for $ty {
            #[inline]
            fn add_to(&self, $digest: &mut Digest) {
                let $value = self;
                $body
            }
        }
    )*};
}

macro_rules! inspect_words {
    ($($ty:ty)*) => { inspect_as!($([] $ty => |word, digest| digest.add(*word as u64);)*); };
}

inspect_words!(bool char u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

inspect_as! {
    [] str => |text, digest| digest.add_bytes(text.as_bytes());
    [] String => |text, digest| digest.add_bytes(text.as_bytes());
    [T: Inspect + ?Sized] &T => |target, digest| (**target).add_to(digest);
    [T: Inspect + ?Sized] &mut T => |target, digest| (**target).add_to(digest);
    [T: Inspect + ?Sized] Box<T> => |target, digest| (**target).add_to(digest);
    [T: Inspect + ?Sized] Rc<T> => |target, digest| (**target).add_to(digest);
    [T: Inspect + ?Sized] Arc<T> => |target, digest| (**target).add_to(digest);
    [T: Inspect + Copy] Cell<T> => |cell, digest| cell.get().add_to(digest);
    // Holding the cell or lock while inside it ends a cycle at its second visit.
    [T: Inspect + ?Sized] RefCell<T> => |cell, digest| cell.try_borrow_mut().ok().as_deref().add_to(digest);
    [T: Inspect + ?Sized] Mutex<T> => |lock, digest| lock.try_lock().ok().as_deref().add_to(digest);
    [T: Inspect] Option<T> => |option, digest| in_order(option, digest);
    [T: Inspect, E: Inspect] Result<T, E> => |result, digest| (result.as_ref().ok(), result.as_ref().err()).add_to(digest);
    [A: Inspect, B: Inspect] (A, B) => |pair, digest| { pair.0.add_to(digest); pair.1.add_to(digest) };
    [A: Inspect, B: Inspect, C: Inspect] (A, B, C) => |all, digest| (&all.0, (&all.1, &all.2)).add_to(digest);
    [T: Inspect] [T] => |items, digest| in_order(items, digest);
    [T: Inspect, const N: usize] [T; N] => |items, digest| items[..].add_to(digest);
    [T: Inspect] Vec<T> => |items, digest| items[..].add_to(digest);
    [T: Inspect] VecDeque<T> => |items, digest| in_order(items, digest);
    [T: Inspect] BTreeSet<T> => |items, digest| in_order(items, digest);
    [K: Inspect, V: Inspect] BTreeMap<K, V> => |items, digest| in_order(items, digest);
    [T: Inspect, S] HashSet<T, S> => |items, digest| in_any_order(items, digest);
    [K: Inspect, V: Inspect, S] HashMap<K, V, S> => |items, digest| in_any_order(items, digest);
}

fn in_order(items: impl IntoIterator<Item: Inspect>, digest: &mut Digest) {
    for item in items {
        digest.add(1);
        item.add_to(digest);
    }
    digest.add(0);
}

fn in_any_order(items: impl IntoIterator<Item: Inspect>, digest: &mut Digest) {
    let mut sum = 0u64;
    for item in items {
        let mut one = Digest::new();
        item.add_to(&mut one);
        sum = sum.wrapping_add(one.0);
    }
    digest.add(sum);
}
