//! The registration desk.

use crate::{Catalogue, CourseId, Roster, Schedule, ScheduleState, Session, StudentId};

/// What became of a schedule that was submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    PrerequisitesUnmet,
    CourseFull,
    ScheduleConflict,
}

/// The whole application. A request that comes at the wrong time gives `false` or `None`.
#[derive(Clone, Debug, Default)]
pub struct Registrar {
    roster: Roster,
    catalogue: Catalogue,
    session: Session,
    schedule: Schedule,
}

impl Registrar {
    /// The desk at the start of the term, with nobody logged on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Logs a student on. Returns `false` if the details are wrong or someone is logged on.
    pub fn log_on(&mut self, student: StudentId, pin: u32) -> bool {
        self.roster.identify(student, pin) && self.session.open(student)
    }

    /// Logs off. A schedule that was not accepted is lost.
    pub fn log_off(&mut self) -> bool {
        self.schedule.discard();
        self.session.close()
    }

    /// Starts a schedule, or starts it again. A student registers only once.
    pub fn create_schedule(&mut self) -> bool {
        let Some(student) = self.session.student() else {
            return false;
        };
        if self.roster.is_registered(student) {
            return false;
        }
        self.schedule.start();
        true
    }

    /// Adds one of the catalogue's courses to the schedule.
    pub fn select(&mut self, course: CourseId) -> bool {
        self.catalogue.offers(course) && self.schedule.add(course)
    }

    /// Takes a course off the schedule.
    pub fn deselect(&mut self, course: CourseId) -> bool {
        self.schedule.remove(course)
    }

    /// Enrols the student in every course of the schedule, or in none. A rejected schedule can be changed.
    pub fn submit(&mut self) -> Option<Verdict> {
        let student = self.session.student()?;
        if self.schedule.state() != ScheduleState::Draft {
            return None;
        }
        let courses = self.schedule.courses();
        if !self.roster.has_passed(student, &self.catalogue.prerequisites(courses)) {
            return Some(Verdict::PrerequisitesUnmet);
        }
        if !self.catalogue.has_room(courses) {
            return Some(Verdict::CourseFull);
        }
        if self.catalogue.clash(courses) {
            return Some(Verdict::ScheduleConflict);
        }
        for &course in courses {
            self.catalogue.take_seat(course);
        }
        self.roster.register(student);
        self.schedule.confirm();
        Some(Verdict::Accepted)
    }

    /// The courses of the accepted schedule, each with its time.
    pub fn timetable(&self) -> Option<Vec<String>> {
        if self.schedule.state() != ScheduleState::Confirmed {
            return None;
        }
        Some(self.schedule.courses().iter().filter_map(|&course| self.catalogue.describe(course)).collect())
    }

    /// The students.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The courses.
    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Who is logged on.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// That student's choice of courses.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}
