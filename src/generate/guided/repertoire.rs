//! The steps that a guided test may make: those of a kind that the other suites make.

use rustc_hash::FxHashSet;

use crate::generate::{Generator, Test};
use crate::model::{Call, ObjectId, OperationId, Reply, SetupId, StateId, Value, World};

/// The one build has code for these calls only. And a subject whose suites never expect a refusal in some
/// state has not said that its code refuses there.
pub struct Repertoire<'a, 'm> {
    pub generator: &'a Generator<'m>,
    kinds: FxHashSet<Kind>,
}

#[derive(PartialEq, Eq, Hash)]
struct Kind {
    setup: SetupId,
    receiver: ObjectId,
    operation: OperationId,
    objects: Vec<Option<ObjectId>>,
    /// The receiver's states, if it refuses.
    refused_in: Option<Vec<StateId>>,
}

impl<'a, 'm> Repertoire<'a, 'm> {
    pub fn new(generator: &'a Generator<'m>, tests: &[&Test]) -> Self {
        let kinds = tests.iter().flat_map(|test| {
            test.steps.iter().map(|step| Kind::of(test.setup, &step.call, &step.reply, &step.after))
        });
        Self { generator, kinds: kinds.collect() }
    }

    pub fn has(&self, setup: SetupId, call: &Call, reply: &Reply, after: &World) -> bool {
        self.kinds.contains(&Kind::of(setup, call, reply, after))
    }

    /// Adds the step to the test, if it can be made.
    pub fn extend(&self, test: &mut Test, call: &Call) -> bool {
        let step = self.generator.step_after(test, call).ok().map(|(step, _)| step);
        let step = step.filter(|step| self.has(test.setup, call, &step.reply, &step.after));
        step.map(|step| test.steps.push(step)).is_some()
    }

    /// The test's first steps and then these calls, if all can be made.
    pub fn continued<'c>(
        &self,
        test: &Test,
        kept: usize,
        calls: impl IntoIterator<Item = &'c Call>,
    ) -> Option<Test> {
        let mut test = test.beginning(kept);
        calls.into_iter().all(|call| self.extend(&mut test, call)).then_some(test)
    }
}

impl Kind {
    fn of(setup: SetupId, call: &Call, reply: &Reply, after: &World) -> Self {
        let leaves = || after.objects[call.receiver.index()].configuration.leaves.clone();
        Self {
            setup,
            receiver: call.receiver,
            operation: call.operation,
            objects: call.args.iter().map(Value::object).collect(),
            refused_in: (*reply == Reply::Refused).then(leaves),
        }
    }
}
