//! Tests from given calls, which the model and the binding must allow.

use std::sync::Arc;

use super::{Generator, Step, Test};
use crate::diagnostic::Diagnostic;
use crate::model::step::{Event, Stepper};
use crate::model::{Call, Reply, SetupId, World};

impl<'m> Generator<'m> {
    /// What the model predicts of these calls on fresh objects.
    pub fn replay(&self, setup: SetupId, calls: &[Call]) -> Result<Test, Diagnostic> {
        let start = Arc::new(Stepper::new(self.system, setup).start()?.after);
        let mut test = Test { name: String::new(), setup, start, steps: Vec::new(), conditions: Vec::new() };
        for (call, number) in calls.iter().zip(1..) {
            let (step, _) =
                self.step_after(&test, call).map_err(|why| why.note(format!("at step {number}")))?;
            test.steps.push(step);
        }
        Ok(test)
    }

    /// The call as a further step of the test, with what happens in the model.
    pub(super) fn step_after(&self, test: &Test, call: &Call) -> Result<(Step, Vec<Event<'m>>), Diagnostic> {
        let stepper = Stepper::new(self.system, test.setup);
        let outcome = stepper.step(test.end(), call)?;
        if !self.restrictions.allow(stepper, call, &outcome.reply, &outcome.trace, &outcome.after) {
            return Err(Diagnostic::error(match outcome.reply {
                Reply::Refused => "the model refuses it, and the binding allows no such call",
                Reply::Returned(_) => "it is unbound, or takes a transition that is listed as a departure",
            }));
        }
        let (reply, after) = (outcome.reply, Arc::new(outcome.after));
        Ok((Step { call: call.clone(), reply, after, is_preamble: false }, outcome.trace))
    }
}

impl Test {
    /// The model's state after this many steps.
    pub(super) fn world_after(&self, steps: usize) -> &Arc<World> {
        self.steps[..steps].last().map_or(&self.start, |step| &step.after)
    }

    pub(super) fn end(&self) -> &Arc<World> {
        self.world_after(self.steps.len())
    }

    /// Its first steps, as a test without a name.
    pub(super) fn beginning(&self, steps: usize) -> Self {
        let (start, steps) = (self.start.clone(), self.steps[..steps].to_vec());
        Self { name: String::new(), setup: self.setup, start, steps, conditions: Vec::new() }
    }
}
