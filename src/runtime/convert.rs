//! Between the subject's values and the model's. Method resolution picks the most specific way for each type.

use std::fmt::Debug;

use crate::protocol::{Reader, Tag, Writer};

/// Wraps a value, so that the traits below can be tried on it in turn. Their methods have names that no subject uses.
pub struct Seen<'a, T: ?Sized>(pub &'a T);

#[diagnostic::on_unimplemented(
    message = "the model has a number or a boolean here, but the code has `{Self}`",
    label = "bind an expression of a primitive type"
)]
pub trait Number {
    fn number(&self) -> i128;
}

#[diagnostic::on_unimplemented(
    message = "the model has a number here, but the code takes `{Self}`",
    label = "bind the call, and make the argument from the number"
)]
pub trait FromNumber {
    fn take(args: &mut Reader) -> Self;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Number for $number {
            #[inline]
            fn number(&self) -> i128 {
                *self as i128
            }
        }

        impl FromNumber for $number {
            #[inline]
            fn take(args: &mut Reader) -> Self {
                let number = args.int();
                if number as Self as i128 != number {
                    out_of_range(number, stringify!($number));
                }
                number as Self
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Number for bool {
    fn number(&self) -> i128 {
        i128::from(*self)
    }
}

impl<T: Number + ?Sized> Number for &T {
    fn number(&self) -> i128 {
        (**self).number()
    }
}

#[cold]
pub fn out_of_range(number: i128, primitive: &str) -> ! {
    panic!("the model passes {number} where the code takes `{primitive}`: narrow the parameter's range")
}

impl Reader<'_> {
    pub fn string(&mut self) -> String {
        String::from_utf8_lossy(self.text()).into_owned()
    }

    /// Spares generated code the name `Vec`, which a crate may lack or have its own of.
    pub fn no_items<T>(&self) -> Vec<T> {
        Vec::new()
    }

    /// Whether the option, list or record being read has another item. Steps past its end if not.
    pub fn has_item(&mut self) -> bool {
        let has_item = self.peek() != Tag::Close;
        if !has_item {
            self.byte();
        }
        has_item
    }
}

impl Writer {
    /// Writes what may not be known.
    pub fn flag(&mut self, flag: Option<bool>) {
        match flag {
            Some(flag) => self.int(flag.into()),
            None => self.tag(Tag::Any),
        }
    }
}

/// A result as convention reads it.
pub struct Reply<'a, T: ?Sized> {
    /// What is inside an `Ok` or `Some`, or else the whole.
    pub value: Option<&'a T>,
    /// Whether it is `Err`, `None` or `false`, if its type has such a value.
    pub is_refusal: Option<bool>,
    pub is_error: bool,
}

pub trait AsWrapper<'a> {
    type Inner: ?Sized;
    fn __reply(&self) -> Reply<'a, Self::Inner>;
}

pub trait AsPlain<'a> {
    type Inner: ?Sized;
    fn __reply(&self) -> Reply<'a, Self::Inner>;
}

impl<'a, T, E> AsWrapper<'a> for &Seen<'a, Result<T, E>> {
    type Inner = T;
    fn __reply(&self) -> Reply<'a, T> {
        Reply { value: self.0.as_ref().ok(), is_refusal: Some(self.0.is_err()), is_error: self.0.is_err() }
    }
}

impl<'a, T> AsWrapper<'a> for &Seen<'a, Option<T>> {
    type Inner = T;
    fn __reply(&self) -> Reply<'a, T> {
        Reply { value: self.0.as_ref(), is_refusal: Some(self.0.is_none()), is_error: false }
    }
}

impl<'a, T> AsWrapper<'a> for &Seen<'a, &Option<T>> {
    type Inner = T;
    fn __reply(&self) -> Reply<'a, T> {
        AsWrapper::__reply(&&Seen(*self.0))
    }
}

impl<'a> AsWrapper<'a> for &Seen<'a, bool> {
    type Inner = bool;
    fn __reply(&self) -> Reply<'a, bool> {
        Reply { value: Some(self.0), is_refusal: Some(!self.0), is_error: false }
    }
}

impl<'a, T: ?Sized> AsPlain<'a> for Seen<'a, T> {
    type Inner = T;
    fn __reply(&self) -> Reply<'a, T> {
        Reply { value: Some(self.0), is_refusal: None, is_error: false }
    }
}

/// Finds the option in a result: the inner one of a `Result<Option<T>, E>`, or else the result itself.
pub trait AsNested<'a> {
    type Inner;
    fn __optional(&self) -> Option<&'a Self::Inner>;
}

pub trait AsOptional<'a> {
    type Inner: ?Sized;
    fn __optional(&self) -> Option<&'a Self::Inner>;
}

impl<'a, T, E> AsNested<'a> for &Seen<'a, Result<Option<T>, E>> {
    type Inner = Option<T>;
    fn __optional(&self) -> Option<&'a Option<T>> {
        self.0.as_ref().ok()
    }
}

impl<'a, T: ?Sized> AsOptional<'a> for Seen<'a, T> {
    type Inner = T;
    fn __optional(&self) -> Option<&'a T> {
        Some(self.0)
    }
}

pub trait WithDebug {
    fn __debug(&self) -> Option<&dyn Debug>;
}

pub trait WithoutDebug {
    fn __debug(&self) -> Option<&dyn Debug> {
        None
    }
}

impl<T: Debug + ?Sized> WithDebug for &Seen<'_, T> {
    fn __debug(&self) -> Option<&dyn Debug> {
        Some(&self.0)
    }
}

impl<T: ?Sized> WithoutDebug for Seen<'_, T> {}
