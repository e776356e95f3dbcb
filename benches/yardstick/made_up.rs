//! A subject whose model, code and own tests can each be made as large as wished.

use std::path::Path;

use tempfile::TempDir;

use super::charts::{self, EVENTS};

#[derive(Clone, Copy)]
pub struct Size {
    /// Of its state chart.
    pub transitions: usize,
    /// Each has some dozens of mutants, and a test of its own. Every step calls one.
    pub functions: usize,
}

const MANIFEST: &str = "[package]\nname = \"dial\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n";
const BINDING: &str = "name = \"dial\"\n\n[classes.Dial]\nstate = false\nobserve = [\"self.total()\"]\n";
const DIAL: &str = "
#[derive(Default)]
pub struct Dial { at: usize, n: i64, total: u32 }

impl Dial {
    pub fn n(&self) -> i64 { self.n }
    pub fn total(&self) -> u32 { self.total }

    fn turn(&mut self, event: usize) -> bool {
        if self.n == event as i64 {
            return false;
        }
        self.n = event as i64;
        self.total = MIXERS[(self.at * EVENTS + event) % MIXERS.len()](self.total);
        self.at = (self.at + 7 * event + 1) % STATES;
        true
    }
}
";
const MIXER: &str = "
fn mix$i(total: u32) -> u32 {
    let mut sum = total % 1000 + $i;
    for round in 0..3 {
        if sum % 2 == 0 && round < 2 { sum /= 2 } else { sum = sum * 3 + round }
    }
    sum
}

#[test]
fn mix$i_varies() {
    assert!((0..50).any(|total| mix$i(total) != mix$i(0)));
    assert!(Dial::default().e1());
}
";

pub fn subject(size: Size) -> TempDir {
    let folder = TempDir::new().unwrap();
    let write = |path: &str, text: &str| write(&folder.path().join(path), text);
    write("Cargo.toml", MANIFEST);
    write("mutarena.toml", BINDING);
    write("dial.puml", &charts::charts(size.transitions).next().unwrap().text);
    write("src/lib.rs", &code(size));
    folder
}

fn write(path: &Path, text: &str) {
    fs_err::create_dir_all(path.parent().unwrap()).unwrap();
    fs_err::write(path, text).unwrap();
}

fn code(Size { transitions, functions }: Size) -> String {
    let each =
        |count: usize, text: &str| (0..count).map(|i| text.replace("$i", &i.to_string())).collect::<String>();
    format!(
        "const STATES: usize = {};\nconst EVENTS: usize = {EVENTS};\nstatic MIXERS: &[fn(u32) -> u32] = &[{}];\n\
         {DIAL}\nimpl Dial {{\n{}}}\n{}",
        transitions / EVENTS,
        each(functions, "mix$i, "),
        each(EVENTS, "    pub fn e$i(&mut self) -> bool { self.turn($i) }\n"),
        each(functions, MIXER),
    )
}
