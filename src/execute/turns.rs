//! Lets a test have the machine to itself among the shards of one project, which may clash over a fixed path or port.

use std::path::Path;

use fs_err::File;

use super::cache::digest;
use super::temporary::TemporaryFolder;
use crate::Result;

pub struct Turns(TemporaryFolder);

impl Turns {
    pub fn among_runs_of(project: &Path) -> Result<Self> {
        TemporaryFolder::shared(&format!("turns-{:016x}", digest((project, dirs::home_dir())))).map(Self)
    }

    /// Waits for a turn, which lasts as long as the file.
    pub fn take(&self, is_alone: bool) -> Result<File> {
        let open = |name| File::options().read(true).write(true).create(true).open(self.0.path().join(name));
        // Whoever waits holds the gate, or turns in company could follow each other for ever.
        let (gate, floor) = (open("gate")?, open("floor")?);
        gate.file().lock()?;
        if is_alone { floor.file().lock() } else { floor.file().lock_shared() }?;
        Ok(floor)
    }
}
