//! The variables that builds and tests get. Each either counts towards reusing a result or is hidden from them.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

/// These tell one shell, login or job from the next. One that ends in `*` is the start of a name.
/// `RUST_BACKTRACE` is here since a backtrace that nobody reads takes longer than most tests.
const VOLATILE: &str = "_ OLDPWD PWD SHLVL HOSTNAME TMPDIR RUST_BACKTRACE COLUMNS LINES \
    SSH_* TMUX TMUX_PANE STY WINDOW WINDOWID TERM_SESSION_ID GPG_TTY GNOME_TERMINAL_* KONSOLE_DBUS_* \
    KITTY_PID KITTY_WINDOW_ID WT_SESSION WSL_INTEROP VSCODE_* XDG_SESSION_ID \
    INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID HYPERFINE_* \
    SLURM_* SLURMD_* SRUN_* PBS_* LSB_* \
    GITHUB_ACTION GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH GITHUB_RUN_* GITHUB_STATE GITHUB_STEP_SUMMARY \
    RUNNER_NAME RUNNER_TRACKING_ID";

/// Cargo needs it to fetch private dependencies.
const AGENT: &str = "SSH_AUTH_SOCK";

/// Those that count, in order.
pub fn lasting() -> Vec<(OsString, OsString)> {
    let mut variables: Vec<_> = std::env::vars_os().filter(|(name, _)| !is_volatile(name)).collect();
    variables.sort();
    variables
}

/// Gives a cargo command the lasting variables, and a temporary folder that a kill cannot leave behind.
pub fn settle(command: &mut Command, temporary: &Path) {
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_volatile(name) && name != AGENT) {
        command.env_remove(name);
    }
    command.env("TMPDIR", temporary);
}

/// Whether a test gets a variable that cargo had.
pub fn is_for_tests(name: &OsStr) -> bool {
    name != AGENT
}

fn is_volatile(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    VOLATILE
        .split(' ')
        .any(|known| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start)))
}
