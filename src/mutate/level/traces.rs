//! Checks the classing of call sites against the functions that they enter while a crate's own tests run.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use syn::Expr;

use super::crosses;
use crate::code::typing::{Callee, Signatures};
use crate::code::{CrateKind, CrateRoot, Edit, FunctionId, Index, Units, apply, range};
use crate::mutate::instrument::constness;

struct CallSite {
    caller: FunctionId,
    callee: Callee,
    name: String,
    place: String,
}

#[test]
fn the_question_checkers_calls_are_classed_as_they_run() {
    check(&Path::new(env!("CARGO_MANIFEST_DIR")).join("subjects/question-checker"));
}

#[test]
#[ignore = "needs the folder of a library in CRATE"]
fn any_librarys_calls_are_classed_as_they_run() {
    check(Path::new(&std::env::var_os("CRATE").unwrap()));
}

fn check(folder: &Path) {
    let copy = tempfile::tempdir().unwrap();
    let index = copy_and_index(folder, copy.path());
    let sites = add_probes(&index);
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(&copy)
        .args(["test", "--lib", "--tests", "--target-dir=target"])
        .env("RUSTFLAGS", "--cap-lints=allow");
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    // Operators and the standard library also enter the crate's functions. Only one of the name written is the callee.
    let mut entered: BTreeMap<usize, Vec<FunctionId>> = BTreeMap::new();
    for line in fs_err::read_to_string(copy.path().join("calls.log")).unwrap().lines() {
        let (site, function) = line.split_once(' ').unwrap();
        let (site, function) = (site.parse::<usize>().unwrap(), function.parse().ok().map(FunctionId));
        entered
            .entry(site)
            .or_default()
            .extend(function.filter(|&id| index.functions[id].name == sites[site].name));
    }
    let units = Units::default().of_functions(&index);
    let (mut agreeing, mut inside, mut agreeing_inside) = (0, 0, 0);
    for (&position, functions) in &entered {
        let site = &sites[position];
        let is_other = |function: &FunctionId| units[function.index()] != units[site.caller.index()];
        let is_dynamic = matches!(site.callee, Callee::ThroughTrait(_)) && !functions.is_empty();
        let agrees =
            crosses(site.callee, site.caller, &units) == Some(is_dynamic || functions.iter().any(is_other));
        if !agrees {
            println!(
                "{}: `{}` was taken for {:?} and entered {:?}",
                site.place,
                site.name,
                site.callee,
                functions.first().map(|&id| index.full_name(id))
            );
        }
        agreeing += usize::from(agrees);
        inside += usize::from(!functions.is_empty());
        agreeing_inside += usize::from(agrees && !functions.is_empty());
    }
    println!(
        "{agreeing} of {} executed call sites agree; {agreeing_inside} of the {inside} that enter the crate",
        entered.len()
    );
    assert!(inside > 0 && agreeing * 100 >= entered.len() * 98);
}

fn copy_and_index(folder: &Path, copy: &Path) -> Index {
    let entries =
        walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "target");
    for entry in entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        let path = copy.join(entry.path().strip_prefix(folder).unwrap());
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::copy(entry.path(), path).unwrap();
    }
    let metadata = cargo_metadata::MetadataCommand::new().current_dir(copy).exec().unwrap();
    let package = metadata.root_package().unwrap();
    let library = package.targets.iter().find(|target| target.is_lib()).unwrap();
    let features = metadata.resolve.as_ref().unwrap()[&package.id].features.iter();
    let root = CrateRoot {
        name: library.name.clone(),
        package: package.name.to_string(),
        kind: CrateKind::Library,
        edition: library.edition,
        file: library.src_path.strip_prefix(&metadata.workspace_root).unwrap().into(),
        cfgs: features.map(|feature| format!("feature=\"{feature}\"").parse().unwrap()).collect(),
    };
    Index::load(copy, &[root]).unwrap()
}

/// A function that the compiler evaluates can hold no probe, so calls from it and to it are left out.
fn add_probes(index: &Index) -> Vec<CallSite> {
    let signatures = Signatures::new(index);
    let evaluated = constness::evaluated(&signatures);
    let is_unseen = |callee| matches!(callee, Callee::Own(id) if evaluated.contains(&id));
    let (mut sites, mut edits) = (Vec::new(), Vec::new());
    for (id, function) in FunctionId::enumerate(&index.functions) {
        if function.body.is_none() || evaluated.contains(&id) {
            continue;
        }
        let file = index.file_of(function.module);
        let mut edit = |range, replacement| edits.push(Edit { file: file.path.clone(), range, replacement });
        function.signature.constness.iter().for_each(|keyword| edit(range::of(keyword), String::new()));
        edit(function.entry..function.entry, format!("crate::__probe::enter({});", id.0));
        // Its calls have no mutants, but a test double must be seen to be entered.
        if function.is_test {
            continue;
        }
        for node in signatures.body(id).nodes.iter().filter(|node| !node.setting.is_const) {
            let Some(callee) = node.callee().filter(|&callee| !is_unseen(callee)) else { continue };
            let name = match node.expr {
                Expr::MethodCall(call) => call.method.to_string(),
                Expr::Call(call) if let Expr::Path(path) = &*call.func => {
                    path.path.segments.last().unwrap().ident.to_string()
                }
                _ => String::new(),
            };
            let (start, end) = (node.range.start, node.range.end);
            edit(start..start, format!("crate::__probe::after(crate::__probe::before({}), ", sites.len()));
            edit(end..end, ")".into());
            sites.push(CallSite { caller: id, callee, name, place: file.span(end..end).to_string() });
        }
    }
    for (position, file) in index.files.iter().enumerate() {
        let text = apply(&file.text, edits.iter().filter(|edit| edit.file == file.path));
        let probe =
            if position == 0 { include_str!("../../../tests/fixtures/switches/call_probe.rs") } else { "" };
        fs_err::write(index.root.join(&file.path), text + probe).unwrap();
    }
    sites
}
