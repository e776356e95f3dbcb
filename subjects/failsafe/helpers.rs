//! What failsafe leaves to its user: a choice of policy, a backend, and something that listens.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use failsafe::backoff::{self, Exponential};
use failsafe::failure_policy::{self, ConsecutiveFailures};
use failsafe::{Error, Instrument};

#[derive(Debug)]
enum Phase {
    Closed,
    Open,
    HalfOpen,
}

#[derive(Debug)]
enum Outcome {
    Succeeded,
    Failed,
    Rejected,
}

/// Keeps the breaker's notifications.
#[derive(Clone, Default)]
struct Monitor(Rc<RefCell<Vec<&'static str>>>);

impl Monitor {
    fn take(&self) -> Vec<&'static str> {
        self.0.take()
    }
}

impl Instrument for Monitor {
    fn on_call_rejected(&self) {
        self.0.borrow_mut().push("rejected");
    }

    fn on_open(&self) {
        self.0.borrow_mut().push("open");
    }

    fn on_half_open(&self) {
        self.0.borrow_mut().push("half open");
    }

    fn on_closed(&self) {
        self.0.borrow_mut().push("closed");
    }
}

fn policy() -> ConsecutiveFailures<Exponential> {
    failure_policy::consecutive_failures(3, delays())
}

/// 2 s, 4 s, and then 6 s each time.
fn delays() -> Exponential {
    backoff::exponential(Duration::from_secs(2), Duration::from_secs(6))
}

fn backend(works: bool) -> Result<(), ()> {
    if works { Ok(()) } else { Err(()) }
}

fn outcome(result: Result<(), Error<()>>) -> Outcome {
    match result {
        Ok(()) => Outcome::Succeeded,
        Err(Error::Inner(())) => Outcome::Failed,
        Err(Error::Rejected) => Outcome::Rejected,
    }
}

/// `Debug` is the only public view of the state that does not change it.
fn phase(breaker: &impl std::fmt::Debug) -> Phase {
    match format!("{:?}", breaker).split('"').nth(1) {
        Some("closed") => Phase::Closed,
        Some("open") => Phase::Open,
        Some("half_open") => Phase::HalfOpen,
        other => panic!("the breaker's state is {:?}", other),
    }
}
