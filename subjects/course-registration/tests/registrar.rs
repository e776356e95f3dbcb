//! Registrations, through the public interface.

use course_registration::{CourseId, Registrar, Verdict};

fn register(desk: &mut Registrar, (student, pin): (u32, u32), courses: &[CourseId]) -> Option<Verdict> {
    desk.log_off();
    assert!(desk.log_on(student, pin));
    desk.create_schedule();
    for &course in courses {
        desk.select(course);
    }
    desk.submit()
}

const NEWCOMER: (u32, u32) = (101, 4711);
const SENIOR: (u32, u32) = (102, 2580);

#[test]
fn an_accepted_schedule_becomes_a_timetable() {
    let mut desk = Registrar::new();
    assert_eq!(register(&mut desk, SENIOR, &[2, 1]), Some(Verdict::Accepted));
    assert_eq!(desk.timetable().unwrap(), ["Drawing, 10:00 to 12:00", "Calculus, 12:00 to 14:00"]);
}

#[test]
fn a_wrong_pin_is_turned_away() {
    assert!(!Registrar::new().log_on(101, 2580));
}

#[test]
fn calculus_needs_algebra() {
    assert_eq!(register(&mut Registrar::new(), NEWCOMER, &[1]), Some(Verdict::PrerequisitesUnmet));
}

#[test]
fn the_last_seat_goes_to_whoever_comes_first() {
    let mut desk = Registrar::new();
    assert_eq!(register(&mut desk, NEWCOMER, &[2]), Some(Verdict::Accepted));
    assert_eq!(register(&mut desk, SENIOR, &[2]), Some(Verdict::CourseFull));
}

#[test]
fn a_conflict_can_be_mended() {
    let mut desk = Registrar::new();
    assert_eq!(register(&mut desk, NEWCOMER, &[0, 2]), Some(Verdict::ScheduleConflict));
    assert!(desk.deselect(2));
    assert_eq!(desk.submit(), Some(Verdict::Accepted));
}
