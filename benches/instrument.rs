//! Times indexing, finding mutants and instrumenting, on the demo's subject and on mutarena's own source.

use std::path::Path;

use cargo_metadata::Edition;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mutarena::code::{CrateKind, CrateRoot, Index};
use mutarena::mutate::{Probes, Selection, find, instrument};

fn stages(criterion: &mut Criterion) {
    for (name, folder) in [("question-checker", "subjects/question-checker"), ("mutarena", ".")] {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let crates = [CrateRoot {
            name: name.replace('-', "_"),
            package: name.into(),
            kind: CrateKind::Library,
            edition: Edition::E2024,
            file: "src/lib.rs".into(),
            cfgs: Vec::new(),
        }];
        let index = Index::load(&root, &crates).unwrap();
        let selection = Selection::default();
        let mutants = find(&index, &selection);
        let mutants = Vec::from_iter(&mutants);
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10);
        group.throughput(Throughput::Bytes(index.files.iter().map(|file| file.text.len() as u64).sum()));
        group.bench_function("index", |bencher| bencher.iter(|| Index::load(&root, &crates).unwrap()));
        group.throughput(Throughput::Elements(mutants.len() as u64));
        group.bench_function("find", |bencher| bencher.iter(|| find(&index, &selection)));
        let probes = Probes { units: Some(&selection.units), tests: true };
        group.bench_function("instrument", |bencher| {
            bencher.iter(|| instrument(&index, &mutants, probes, &[]).slots)
        });
        group.finish();
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
