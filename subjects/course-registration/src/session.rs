//! Who is at the desk.

use crate::StudentId;

/// One student's time at the desk.
#[derive(Clone, Debug, Default)]
pub struct Session {
    student: Option<StudentId>,
}

impl Session {
    /// A session with nobody logged on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Logs a student on. Returns `false` if someone is logged on already.
    pub fn open(&mut self, student: StudentId) -> bool {
        if self.is_open() {
            return false;
        }
        self.student = Some(student);
        true
    }

    /// Logs off. Returns `false` if nobody was logged on.
    pub fn close(&mut self) -> bool {
        self.student.take().is_some()
    }

    /// Who is logged on.
    pub fn student(&self) -> Option<StudentId> {
        self.student
    }

    /// Whether anyone is logged on.
    pub fn is_open(&self) -> bool {
        self.student.is_some()
    }
}
