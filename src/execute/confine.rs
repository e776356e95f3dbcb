//! Keeps test processes from writing anywhere but in folders of ours and temporary ones.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, path_beneath_rules,
};

use crate::{Error, Result};

#[derive(Clone)]
pub struct Confinement {
    writable: Vec<PathBuf>,
}

impl Confinement {
    /// Opens `folders`, devices and the system's temporary folders, except any of those that holds `project`.
    pub fn new(folders: Vec<PathBuf>, project: &Path) -> Self {
        let temporary = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
        let temporary = temporary.into_iter().filter_map(|folder| folder.canonicalize().ok());
        let devices = ["null", "zero", "full", "tty", "ptmx", "pts"].map(|name| Path::new("/dev").join(name));
        let temporary = temporary.filter(|folder| !project.starts_with(folder));
        Self { writable: folders.into_iter().chain(temporary).chain(devices).collect() }
    }

    pub fn none() -> Self {
        Self { writable: vec!["/".into()] }
    }

    pub fn allows(&self, path: &Path) -> bool {
        self.writable.iter().any(|folder| path.starts_with(folder))
    }

    pub fn is_enforced(&self) -> bool {
        self.apart(|status| matches!(status, Ok(status) if status != RulesetStatus::NotEnforced))
    }

    pub fn spawn(&self, command: &mut Command) -> Result<Child> {
        self.apart(|status| {
            status.map_err(|error| Error::internal(format!("cannot confine tests: {error}")))?;
            Ok(command.spawn()?)
        })
    }

    /// Landlock binds a thread and what it starts, so `then` gets a thread that nothing else uses.
    fn apart<T: Send>(&self, then: impl FnOnce(Result<RulesetStatus, RulesetError>) -> T + Send) -> T {
        let restrict = || {
            let writes = AccessFs::from_write(ABI::V3);
            let rules = path_beneath_rules(&self.writable, writes);
            Ok(Ruleset::default().handle_access(writes)?.create()?.add_rules(rules)?.restrict_self()?.ruleset)
        };
        std::thread::scope(|scope| scope.spawn(|| then(restrict())).join().expect("spawning does not panic"))
    }
}
