//! A crate's own tests, timed cold beside cargo-gamma and cargo-mutants.
//!
//! Arguments are crates as `NAME@VERSION`, with commas between the members of a workspace.
//! It installs the peers under `target/`, unless `PEERS` names their root.

mod yardstick;

use std::fs;
use std::path::Path;

use mutarena::experiment::Run;
use serde_json::Value;
use tempfile::TempDir;
use yardstick::peers::{Timing, cargo, gamma, in_a_copy, install, json, time};

const CRATES: [&str; 8] = [
    "semver@1.0.27",
    "slab@0.4.11",
    "strsim@0.11.1",
    "noraft@0.7.1",
    "lexopt@0.3.1",
    "xmlparser@0.13.6",
    "anstyle@1.0.15,anstyle-git@1.1.5,anstyle-ls@1.0.6,anstyle-lossy@1.1.6",
    "indexmap@2.15.0",
];
/// cargo-mutants builds each mutant, so its total is extrapolated from about this many.
const SAMPLE: usize = 20;

fn main() {
    if !yardstick::is_measuring() {
        return;
    }
    let named: Vec<String> = std::env::args().filter(|arg| arg.contains('@')).collect();
    let crates = if named.is_empty() { CRATES.map(String::from).into() } else { named };
    let peers = install();
    println!("| Crate | mutarena | Full matrix | cargo-gamma | Ratio | cargo-mutants | Ratio |");
    println!("| --- | --: | --: | --: | --: | --: | --: |");
    let mut products = [1.0; 2];
    for name in &crates {
        let source = download(name);
        let own = mutarena(&source, &["--first-kill"]);
        print!("| {name} | {own} | {:.1} s |", mutarena(&source, &[]).seconds);
        for (peer, product) in
            [gamma(&peers, &source), cargo_mutants(&peers, &source)].into_iter().zip(&mut products)
        {
            let ratio = own.times_as_fast_as(peer);
            print!(" {peer} | {ratio:.1} |");
            *product *= ratio;
        }
        println!();
    }
    let [gamma, mutants] = products.map(|product: f64| product.powf(1.0 / crates.len() as f64));
    println!("| Geometric mean | | | | {gamma:.1} | | {mutants:.1} |");
}

fn mutarena(source: &TempDir, flags: &[&str]) -> Timing {
    let (copy, mut command) = in_a_copy(source, env!("CARGO_BIN_EXE_mutarena"));
    let seconds =
        time(command.args("run --no-doctests --operators classic --no-cache".split(' ')).args(flags));
    let run = Run::open(&copy.path().join("mutarena.out")).unwrap();
    Timing { seconds, viable: run.subjects[0].results.score().total as f64 }
}

fn cargo_mutants(peers: &Path, source: &TempDir) -> Timing {
    let program = peers.join("bin/cargo-mutants");
    let (_copy, mut list) = in_a_copy(source, &program);
    let total = list
        .args(["mutants", "--list"])
        .output()
        .unwrap()
        .stdout
        .iter()
        .filter(|&&byte| byte == b'\n')
        .count();
    let (copy, mut command) = in_a_copy(source, &program);
    command.args(["mutants", "--in-place", "--cargo-arg=--tests", "--sharding=round-robin"]);
    let seconds = time(command.arg(format!("--shard=0/{}", total.div_ceil(SAMPLE))));
    let report = json(&copy.path().join("mutants.out/outcomes.json")).expect("cargo-mutants finishes");
    let number = |value: &Value| value.as_f64().unwrap();
    let baseline = report["outcomes"][0]["phase_results"].as_array().unwrap();
    let baseline: f64 = baseline.iter().map(|phase| number(&phase["duration"])).sum();
    let sampled = number(&report["total_mutants"]);
    let scale = total as f64 / sampled;
    Timing {
        seconds: baseline + (seconds - baseline) * scale,
        viable: (sampled - number(&report["unviable"])) * scale,
    }
}

/// A folder that holds the crate or workspace as `crate`, with its dependencies fetched.
fn download(names: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let (root, unpacked) = (folder.path(), folder.path().join("crate"));
    let names: Vec<&str> = names.split(',').collect();
    cargo(root, &["init", "--lib", "--vcs=none", "--name=fetch"]);
    names.iter().for_each(|name| cargo(root, &["add", &name.replace('@', "@=")]));
    cargo(root, &["vendor", "--versioned-dirs", "--respect-source-config"]);
    let unpack =
        |name: &str, to: &Path| fs::rename(root.join("vendor").join(name.replace('@', "-")), to).unwrap();
    let manifest = if let [name] = names[..] {
        unpack(name, &unpacked);
        let manifest = fs::read_to_string(unpacked.join("Cargo.toml")).unwrap();
        // cargo-gamma does not finish building strsim in its own edition, 2015.
        let edition = if manifest.contains("\nedition = ") { "" } else { "\nedition = \"2021\"" };
        manifest.replace("[package]", &format!("[package]{edition}"))
    } else {
        fs::create_dir(&unpacked).unwrap();
        let members: Vec<&str> = names.iter().map(|name| name.split('@').next().unwrap()).collect();
        names.iter().zip(&members).for_each(|(name, member)| unpack(name, &unpacked.join(member)));
        // Publishing turned the paths between members into versions.
        let patches =
            members.iter().map(|member| format!("{member}.path = {member:?}\n")).collect::<Vec<_>>();
        format!(
            "[workspace]\nresolver = \"2\"\nmembers = {members:?}\n[patch.crates-io]\n{}",
            patches.concat()
        )
    };
    fs::write(unpacked.join("Cargo.toml"), manifest).unwrap();
    cargo(&unpacked, &["fetch"]);
    folder
}
