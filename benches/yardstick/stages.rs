//! The times of a run's stages.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use mutarena::progress::Progress;

/// When each stage began.
#[derive(Default)]
pub struct Stages(Mutex<Vec<(String, Instant)>>);

impl Progress for Stages {
    fn stage(&self, name: &str, _: Option<usize>) {
        self.0.lock().unwrap().push((name.to_owned(), Instant::now()));
    }
}

impl Stages {
    /// Of all the stages of this name. It ends the last stage, so call it as the run returns.
    pub fn time_of(self, name: &str) -> Duration {
        self.stage("", None);
        let stages = self.0.into_inner().unwrap();
        let named = stages.windows(2).filter(|pair| pair[0].0 == name);
        named.map(|pair| pair[1].1 - pair[0].1).reduce(|a, b| a + b).expect("the run has this stage")
    }
}
