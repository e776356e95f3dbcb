//! This term's courses.

/// A course's position in the catalogue.
pub type CourseId = usize;

/// Each course meets on Mondays, for this many hours.
const HOURS: u8 = 2;

/// The courses on offer, and their free seats.
#[derive(Clone, Debug)]
pub struct Catalogue {
    courses: Vec<Course>,
}

#[derive(Clone, Debug)]
struct Course {
    title: &'static str,
    hour: u8,
    seats: u32,
    prerequisite: Option<CourseId>,
}

impl Course {
    fn overlaps(&self, other: &Self) -> bool {
        self.hour.abs_diff(other.hour) < HOURS
    }
}

impl Catalogue {
    /// This term's courses, with the seats that early registration has left.
    pub fn new() -> Self {
        let course = |title, hour, seats, prerequisite| Course { title, hour, seats, prerequisite };
        Self {
            courses: vec![
                course("Algebra", 9, 2, None),
                course("Calculus", 12, 2, Some(0)),
                course("Drawing", 10, 1, None),
                course("Pottery", 15, 0, None),
            ],
        }
    }

    /// Whether there is such a course.
    pub fn offers(&self, course: CourseId) -> bool {
        course < self.courses.len()
    }

    /// The courses that must be passed before these can be taken.
    pub fn prerequisites(&self, courses: &[CourseId]) -> Vec<CourseId> {
        self.among(courses).filter_map(|course| course.prerequisite).collect()
    }

    /// Whether every one of the courses has a free seat.
    pub fn has_room(&self, courses: &[CourseId]) -> bool {
        self.among(courses).all(|course| course.seats > 0)
    }

    /// Whether any two of the courses meet at the same time.
    pub fn clash(&self, courses: &[CourseId]) -> bool {
        let chosen: Vec<_> = self.among(courses).collect();
        for (at, course) in chosen.iter().enumerate() {
            for later in &chosen[at + 1..] {
                if course.overlaps(later) {
                    return true;
                }
            }
        }
        false
    }

    /// Gives away a seat in the course. Returns `false` if it has none.
    pub fn take_seat(&mut self, course: CourseId) -> bool {
        match self.courses.get_mut(course) {
            Some(course) if course.seats > 0 => {
                course.seats -= 1;
                true
            }
            _ => false,
        }
    }

    /// A line of a timetable, such as `Algebra, 9:00 to 11:00`.
    pub fn describe(&self, course: CourseId) -> Option<String> {
        let Course { title, hour, .. } = self.courses.get(course)?;
        Some(format!("{title}, {hour}:00 to {}:00", hour + HOURS))
    }

    /// The free seats of each course.
    pub fn seats(&self) -> Vec<u32> {
        self.courses.iter().map(|course| course.seats).collect()
    }

    /// In the catalogue's order, and each only once.
    fn among(&self, wanted: &[CourseId]) -> impl Iterator<Item = &Course> {
        self.courses.iter().enumerate().filter(|(id, _)| wanted.contains(id)).map(|(_, course)| course)
    }
}

impl Default for Catalogue {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn courses_clash_only_if_their_hours_overlap() {
        assert!(Catalogue::new().clash(&[0, 2]));
        assert!(!Catalogue::new().clash(&[0, 1]));
    }
}
