//! Checks a subject's models and binding against its code, without building it.

use super::MutantOptions;
use super::run::on_workers;
use super::specimen::{Specimen, open_project, rule_out_unbound};
use crate::diagnostic::Diagnostic;
use crate::generate::{Bounds, Criterion, Generator, Options};
use crate::model::{OperationId, SetupId};
use crate::progress::Progress;
use crate::subject::{CallShape, Driver, Subject, Unbound};
use crate::{Result, check};

/// What is unbound, where the collaborations and the code differ, and the binding's mistakes in the calls of a
/// random walk.
pub fn inspect(subject: &mut Subject, progress: &dyn Progress) -> Result<Vec<Diagnostic>> {
    rule_out_unbound(subject, &MutantOptions::default())?;
    let subject = &*subject;
    on_workers(None, || {
        let project = open_project(subject, &MutantOptions::default())?;
        let specimen = Specimen::new(subject, &project, progress)?;
        let Some(binding) = specimen.binding() else {
            return Ok(Vec::new());
        };
        let system = binding.system;
        let is_bound = |id: OperationId| {
            let operation = &system.operations[id];
            binding.config(operation.class).calls.contains_key(operation.name.as_str())
                || binding.declared(operation.class).is_ok_and(|declared| declared.in_crate().is_none())
        };
        let type_of = |class| binding.declared(class).ok()?.in_crate();
        let mut faults = check::against_code(system, &specimen.index, type_of, is_bound);
        faults.extend(subject.unbound.iter().map(Unbound::warning));
        let generator = Generator::new(system, &subject.restrictions, &Bounds::default());
        let walks = generator.generate(Criterion::Random, &Options::default()).ok();
        // With every call unbound there is no walk, but objects must still be built and observed.
        if let Some(walks) = walks.or_else(|| (!subject.unbound.is_empty()).then(Default::default)) {
            let calls = walks
                .tests
                .iter()
                .flat_map(|test| &test.steps)
                .map(|step| CallShape::of(SetupId::SYSTEM, &step.call));
            faults.extend(Driver::new(&binding, [SetupId::SYSTEM], calls).err().into_iter().flatten());
        }
        Ok(faults)
    })
}
