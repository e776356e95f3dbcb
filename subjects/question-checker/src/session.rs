//! Who is at the keyboard.

use crate::Role;

/// Whether anyone is logged in, and as what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SessionState {
    #[default]
    LoggedOut,
    AsUser,
    AsAdmin,
}

/// One person's time at the keyboard, from login to logout.
#[derive(Clone, Debug, Default)]
pub struct Session {
    state: SessionState,
}

impl Session {
    /// A session with nobody logged in.
    pub fn new() -> Self {
        Self::default()
    }

    /// Logs someone in. Returns `false` if someone is logged in already.
    pub fn open(&mut self, role: Role) -> bool {
        if self.is_open() {
            return false;
        }
        self.state = match role {
            Role::User => SessionState::AsUser,
            Role::Admin => SessionState::AsAdmin,
        };
        true
    }

    /// Logs out. Returns `false` if nobody was logged in.
    pub fn close(&mut self) -> bool {
        if !self.is_open() {
            return false;
        }
        self.state = SessionState::LoggedOut;
        true
    }

    /// Whether anyone is logged in.
    pub fn is_open(&self) -> bool {
        self.state != SessionState::LoggedOut
    }

    /// Whether the admin is logged in.
    pub fn is_admin(&self) -> bool {
        self.state == SessionState::AsAdmin
    }

    /// Who is logged in.
    pub fn state(&self) -> SessionState {
        self.state
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_opens_and_closes() {
        let mut session = Session::new();
        assert!(session.open(Role::Admin));
        assert!(session.is_admin());
        assert!(session.close());
        assert!(!session.is_open());
    }

    #[test]
    fn only_one_person_is_logged_in() {
        let mut session = Session::new();
        session.open(Role::User);
        assert!(!session.open(Role::Admin));
        assert_eq!(session.state(), SessionState::AsUser);
    }
}
