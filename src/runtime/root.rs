//! The crate `__mutarena`, which is compiled into every subject.

mod switch;

pub use switch::*;

/// The first statement of a function whose messages are traced: its id, its unit's, and its named parameters.
#[macro_export]
macro_rules! enter {
    ($function:expr, $unit:expr $(, $parameter:ident)*) => {
        $crate::tick();
    };
}

/// As `enter!`, in a `const fn` or `async fn`, which cannot hold a frame.
#[macro_export]
macro_rules! touch {
    ($function:expr, $unit:expr) => {
        $crate::tick();
    };
}
