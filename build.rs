//! Compiles the runtime ahead of time, for the projects that use the same compiler as mutarena's own build.

#[expect(dead_code, reason = "only the library reads the files by name")]
#[path = "src/execute/runtime/recipe.rs"]
mod recipe;

use std::path::PathBuf;
use std::process::Command;

fn main() {
    let variable = |name| std::env::var_os(name).expect("cargo sets it");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_POINTER_WIDTH") != "64" {
        let target = variable("TARGET");
        return println!(
            "cargo::error=mutarena runs only on 64-bit Linux, and this build is for {}",
            target.display()
        );
    }
    // The demo's folders are embedded whole, so a new file in one must count as a change.
    for watched in ["src/runtime", "src/experiment/bundled"] {
        println!("cargo::rerun-if-changed={watched}");
    }
    let (out, compiler) = (PathBuf::from(variable("OUT_DIR")), || Command::new(variable("RUSTC")));
    for mut command in recipe::commands(compiler, "src/runtime".as_ref(), &out) {
        assert!(command.status().expect("the compiler starts").success(), "the runtime does not compile");
    }
    let version = compiler().arg("-vV").output().expect("the compiler starts").stdout;
    std::fs::write(out.join("compiler"), version).expect("cargo's folder is writable");
}
