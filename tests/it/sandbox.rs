//! A project in a temporary folder, and the binary run on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mutarena::analyze::SubjectResults;
use mutarena::experiment::Run;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

pub struct Exit {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A library called `sample`, unless the files hold a manifest of their own.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox
            .write("Cargo.toml", "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    pub fn of_fixture(name: &str) -> Self {
        let (sandbox, fixture) = (Self::new(&[]), Path::new("tests/fixtures").join(name));
        for path in files_under(&fixture) {
            sandbox.write(path.to_str().unwrap(), &fs::read_to_string(fixture.join(&path)).unwrap());
        }
        sandbox
    }

    /// From the project's root. `..` is the sandbox's own too.
    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("sample").join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path("")).unwrap();
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no `{from}`");
        self.write(path, &text.replace(from, to));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mutarena"));
        command.args(arguments.split_whitespace()).current_dir(self.path(""));
        command.env("XDG_CACHE_HOME", self.0.path().join("cache"));
        command
    }

    /// A script in the project's folder, apart from the user's settings for git. It finds `mutarena`, and the
    /// programs in `../bin`.
    pub fn bash(&self, script: &str) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_mutarena")).parent().unwrap();
        let path = format!(
            "{}:{}:{}",
            ours.display(),
            self.path("../bin").display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("bash");
        command.args(["-euo", "pipefail", "-c", script]).current_dir(self.path("")).env("PATH", path);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("XDG_CACHE_HOME", self.0.path().join("cache")).env("RUNNER_TEMP", self.0.path());
        command.env("CHECKOUT", env!("CARGO_MANIFEST_DIR"));
        command
    }

    pub fn mutarena(&self, arguments: &str) -> Exit {
        Exit::of(&mut self.command(arguments))
    }

    /// `mutarena run`, which must succeed.
    pub fn run(&self, options: &str) -> SubjectResults {
        self.mutarena(&format!("run {options}")).expect(0, &[]);
        self.results()
    }

    pub fn results(&self) -> SubjectResults {
        Run::open(&self.path("mutarena.out")).unwrap().subjects.remove(0).results
    }

    /// Checks that two folders hold the same files, byte for byte.
    #[track_caller]
    pub fn assert_same_files(&self, ours: &str, theirs: &str) {
        let [ours, theirs] = [ours, theirs].map(|folder| self.path(folder));
        assert_eq!(files_under(&ours), files_under(&theirs));
        for file in files_under(&ours) {
            let is_same = fs::read(ours.join(&file)).unwrap() == fs::read(theirs.join(&file)).unwrap();
            assert!(is_same, "{} differs", file.display());
        }
    }

    /// Runs, and checks every line that ends as `// VERDICT: part of a mutant's description`.
    pub fn check_marks(&self, options: &str) -> SubjectResults {
        let results = self.run(options);
        let mut marks = 0;
        for (file, text) in &results.sources {
            for (line, text) in (1..).zip(text.lines()) {
                let Some((verdict, part)) =
                    text.rsplit_once("// ").and_then(|(_, mark)| mark.split_once(": "))
                else {
                    continue;
                };
                assert_eq!(
                    verdicts(&results, file, line, &[part]),
                    [verdict],
                    "{}:{line}: {text}",
                    file.display()
                );
                marks += 1;
            }
        }
        assert!(marks > 0, "no marked file has a mutant");
        results
    }
}

impl Exit {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Checks the exit code, and that each part was printed.
    #[track_caller]
    pub fn expect(self, code: i32, parts: &[&str]) -> Self {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{printed}");
        parts.iter().for_each(|part| assert!(printed.contains(part), "no `{part}` in:\n{printed}"));
        self
    }
}

/// The distinct verdicts of the mutants on a line whose descriptions hold any of these parts.
pub fn verdicts(results: &SubjectResults, file: &Path, line: usize, parts: &[&str]) -> Vec<&'static str> {
    let chosen = results.mutants.iter().zip(results.verdicts()).filter(|(mutant, _)| {
        mutant.file() == file
            && mutant.line == line
            && parts.iter().any(|part| mutant.description.contains(part))
    });
    let mut verdicts: Vec<_> = chosen.map(|(_, verdict)| verdict.name()).collect();
    verdicts.sort();
    verdicts.dedup();
    verdicts
}

pub fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        holds()
    })
}

/// Relative to the folder, in order.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| !entry.file_type().is_dir())
        .map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned())
        .collect()
}
