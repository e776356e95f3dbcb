//! The students and their records.

use crate::CourseId;

/// The number on a student's card.
pub type StudentId = u32;

/// Everyone who may register.
#[derive(Clone, Debug)]
pub struct Roster {
    students: Vec<Student>,
}

#[derive(Clone, Debug)]
struct Student {
    id: StudentId,
    pin: u32,
    passed: Vec<CourseId>,
    registered: bool,
}

impl Roster {
    /// This term's students: a newcomer, and one who has passed algebra.
    pub fn new() -> Self {
        let student = |id, pin, passed| Student { id, pin, passed, registered: false };
        Self { students: vec![student(101, 4711, vec![]), student(102, 2580, vec![0])] }
    }

    /// Whether there is such a student, with that PIN.
    pub fn identify(&self, student: StudentId, pin: u32) -> bool {
        self.find(student).is_some_and(|found| found.pin == pin)
    }

    /// Whether the student has passed every one of the courses.
    pub fn has_passed(&self, student: StudentId, courses: &[CourseId]) -> bool {
        self.find(student).is_some_and(|found| courses.iter().all(|course| found.passed.contains(course)))
    }

    /// Notes that the student has registered for this term.
    pub fn register(&mut self, student: StudentId) {
        for record in &mut self.students {
            if record.id == student {
                record.registered = true;
            }
        }
    }

    /// Whether the student has registered for this term.
    pub fn is_registered(&self, student: StudentId) -> bool {
        self.find(student).is_some_and(|found| found.registered)
    }

    fn find(&self, student: StudentId) -> Option<&Student> {
        self.students.iter().find(|record| record.id == student)
    }
}

impl Default for Roster {
    fn default() -> Self {
        Self::new()
    }
}
