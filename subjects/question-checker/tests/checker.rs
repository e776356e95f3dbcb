//! Whole sittings, through the public interface.

use question_checker::{Checker, Grade};

fn sit(answers: [i32; 5]) -> Option<Grade> {
    let mut checker = Checker::new();
    assert!(checker.login("user", "abacus"));
    for answer in answers {
        checker.answer(answer);
    }
    checker.result()
}

#[test]
fn five_right_answers_earn_an_a() {
    assert_eq!(sit([5, 15, 21, 23, 80]), Some(Grade::A));
}

#[test]
fn two_right_answers_fail() {
    assert_eq!(sit([5, 14, 21, 22, 70]), Some(Grade::Fail));
}

#[test]
fn a_wrong_password_gets_no_questions() {
    let mut checker = Checker::new();
    assert!(!checker.login("user", "guess"));
    assert_eq!(checker.question(), None);
}

#[test]
fn the_next_person_starts_at_the_first_question() {
    let mut checker = Checker::new();
    checker.login("user", "abacus");
    checker.answer(5);
    assert!(checker.logout());
    checker.login("admin", "chalk");
    assert_eq!(checker.question().as_deref(), Some("2 + 3"));
}

#[test]
fn the_admin_sees_the_solutions() {
    let mut checker = Checker::new();
    checker.login("admin", "chalk");
    checker.answer(6);
    assert_eq!(checker.review(), ["2 + 3 = 5: wrong"]);
}
