//! The crate `__mutarena`, which is compiled into every subject.
//!
//! Its build is on the path of every cold run, so it has no dependencies and little generic code.

pub mod commands;
pub mod convert;
pub mod inspect;
pub mod protocol;
pub mod purity;
pub mod script;
pub mod server;
pub mod sys;
pub mod trace;
pub mod wrapper;

mod journal;
mod libtest;
#[cfg(target_arch = "x86_64")]
mod mute;
mod seal;
mod switch;
mod watch;

// Test targets get this crate under the name `test` as well.
pub use libtest::*;
pub use switch::{at, tick};

/// The first statement of a function whose messages are traced: its id, its unit's, and its named parameters.
#[macro_export]
macro_rules! enter {
    ($function:expr, $unit:expr) => {
        let _frame = $crate::trace::enter($function, $unit);
    };
    ($function:expr, $unit:expr $(, $parameter:ident)+) => {
        let frame = $crate::trace::enter($function, $unit);
        if frame.is_message {
            let mut digest = $crate::protocol::Digest::new();
            $($crate::inspect!(&mut digest, $parameter);)+
            $crate::trace::arguments(digest);
        }
    };
}

/// As `enter!`, in a `const fn` or `async fn`, which cannot hold a frame.
#[macro_export]
macro_rules! touch {
    ($function:expr, $unit:expr) => {
        $crate::trace::touch($function, $unit);
    };
}

/// Adds a place to a digest: by its structure, or else by `Debug`, or else not at all.
#[macro_export]
macro_rules! inspect {
    ($digest:expr, $place:expr) => {{
        use $crate::inspect::{ByDebug, ByNothing, ByStructure};
        (&&&$crate::convert::Seen(&$place)).inspect_into($digest)
    }};
}

/// Reports a value that the model does not predict: by `Debug`, or else by its structure.
#[macro_export]
macro_rules! show {
    ($runner:expr, $value:expr) => {{
        use $crate::convert::{WithDebug, WithoutDebug};
        match (&&$crate::convert::Seen($value)).__debug() {
            None => {
                let mut digest = $crate::protocol::Digest::new();
                $crate::inspect!(&mut digest, *$value);
                $runner.digest(digest)
            }
            debug => $runner.debug(debug),
        }
    }};
}

/// The entry point of a driver, whose crate is `#![no_main]` because it may have a `main` of its own.
#[macro_export]
macro_rules! main {
    ($setups:expr) => {
        // SAFETY: `#![no_main]` leaves this symbol free.
        #[unsafe(export_name = "main")]
        extern "C" fn __mutarena_main() -> i32 {
            $crate::script::main($setups)
        }
    };
}
