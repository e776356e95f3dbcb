//! One student's choice of courses.

use crate::CourseId;

const MOST_COURSES: usize = 3;

/// How far a schedule has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScheduleState {
    /// None is started.
    #[default]
    Absent,
    /// It is started, and has no course.
    Blank,
    Draft,
    Confirmed,
}

/// The courses that a student has selected. A change that does not fit its state gives `false`.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    state: ScheduleState,
    courses: Vec<CourseId>,
}

impl Schedule {
    /// A schedule that is not started.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts afresh, with no course.
    pub fn start(&mut self) {
        self.courses.clear();
        self.state = ScheduleState::Blank;
    }

    /// Adds a course, unless it is there already or the schedule has as many as it may.
    pub fn add(&mut self, course: CourseId) -> bool {
        if !self.is_open() || self.courses.contains(&course) || self.courses.len() >= MOST_COURSES {
            return false;
        }
        self.courses.push(course);
        self.state = ScheduleState::Draft;
        true
    }

    /// Takes a course off.
    pub fn remove(&mut self, course: CourseId) -> bool {
        if !self.is_open() || !self.courses.contains(&course) {
            return false;
        }
        self.courses.retain(|&kept| kept != course);
        if self.courses.is_empty() {
            self.state = ScheduleState::Blank;
        }
        true
    }

    /// Closes a draft to changes.
    pub fn confirm(&mut self) -> bool {
        if self.state != ScheduleState::Draft {
            return false;
        }
        self.state = ScheduleState::Confirmed;
        true
    }

    /// Forgets the schedule.
    pub fn discard(&mut self) {
        *self = Self::new();
    }

    /// The courses, in the order in which they were selected.
    pub fn courses(&self) -> &[CourseId] {
        &self.courses
    }

    /// How far the schedule has come.
    pub fn state(&self) -> ScheduleState {
        self.state
    }

    /// Whether it can be changed.
    pub fn is_open(&self) -> bool {
        matches!(self.state, ScheduleState::Blank | ScheduleState::Draft)
    }
}
