//! Generating suites: the bundled subjects, their repeats, and models that are hard for a search.

use criterion::{Criterion, criterion_group, criterion_main};
use mutarena::generate::{self, Bounds, Generator, Options, Restrictions};
use mutarena::model::{System, load_text};
use mutarena::subject::Subject;

fn subjects(c: &mut Criterion) {
    for name in ["question-checker", "noraft"] {
        let subject = Subject::load(&std::path::Path::new("subjects").join(name)).unwrap();
        let system = &subject.model.as_ref().unwrap().system;
        for seeds in [1, 30] {
            c.bench_function(&format!("{name}/every suite, {seeds} seeds"), |b| {
                b.iter(|| {
                    let generator = Generator::new(system, &subject.restrictions, &Bounds::default());
                    let orders = generator
                        .default_suites()
                        .into_iter()
                        .flat_map(|it| (0..seeds).map(move |seed| (it, seed)));
                    let suites = orders.filter_map(|(it, seed)| {
                        generator.generate(it, &Options { seed, ..Options::default() }).ok()
                    });
                    suites.map(|suite| suite.tests.len()).sum::<usize>()
                })
            });
        }
    }
}

fn hard_models(c: &mut Criterion) {
    let region = |r: usize| {
        let ring = (0..5).map(|s| format!("r{r}s{s} --> r{r}s{} : e{r}_{s}\n", (s + 1) % 5));
        format!("[*] --> r{r}s0\n{}", ring.collect::<String>())
    };
    let regions = system(&format!(
        "[*] --> On\nstate On {{\n{}}}",
        (0..20).map(region).collect::<Vec<_>>().join("--\n")
    ));
    let counter = system(
        "[*] --> A : / n = 0\nA --> A : up / n += 1\nA --> A : reset / n = 0\nA --> B : go [n >= 5000]",
    );
    let messages: String = (1..=60).map(|at| format!("a -> b : 1.{at} [x == {at}]: m{at}()\n")).collect();
    let paths = system(&format!("actor u\nu -> a : 1: go(x)\n{messages}"));
    for (name, system, criterion, covered) in [
        ("20 regions of 5 states", &regions, generate::Criterion::Transition, Some(100)),
        ("refusing 10^14 configurations", &regions, generate::Criterion::Configuration, None),
        ("a counter pumped to 5,000", &counter, generate::Criterion::Transition, Some(3)),
        ("refusing 2^60 paths", &paths, generate::Criterion::AllPath, None),
    ] {
        c.bench_function(name, |b| {
            b.iter(|| {
                let suite = Generator::new(system, &Restrictions::default(), &Bounds::default())
                    .generate(criterion, &Options::default());
                assert_eq!(suite.ok().map(|suite| suite.goals.covered), covered);
            })
        });
    }
}

fn system(text: &str) -> System {
    load_text(&format!("@startuml\n{text}\n@enduml")).unwrap().system
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).measurement_time(std::time::Duration::from_secs(1)).warm_up_time(std::time::Duration::from_millis(200));
    targets = subjects, hard_models
}
criterion_main!(benches);
