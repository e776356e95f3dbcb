//! Progress on standard error: a bar on a terminal, and a line for each stage elsewhere.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::diagnostic::Diagnostic;
use crate::progress::Progress;

pub struct Terminal(ProgressBar);

impl Terminal {
    pub fn new() -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    fn print(&self, line: &str) {
        // A suspended bar is locked, and cannot tell the time.
        let seconds = self.0.elapsed().as_secs_f64();
        self.0.suspend(|| anstream::eprintln!("{seconds:>7.1}s  {line}"));
    }
}

impl Progress for Terminal {
    fn stage(&self, name: &str, pieces: Option<usize>) {
        if self.0.is_hidden() {
            return self.print(name);
        }
        let template = match pieces {
            Some(_) => "{spinner} {msg} {wide_bar} {pos}/{len} mutants, {elapsed}",
            None => "{spinner} {msg}, {elapsed}",
        };
        self.0.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.0.set_length(pieces.unwrap_or(0) as u64);
        self.0.set_position(0);
        self.0.set_message(name.to_owned());
    }

    fn pause(&self, cause: &str) {
        self.print(cause);
    }

    fn advance(&self) {
        self.0.inc(1);
    }

    fn warn(&self, diagnostic: &Diagnostic) {
        self.0.suspend(|| super::print_diagnostic(diagnostic));
    }
}
