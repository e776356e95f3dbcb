//! From right answers to a grade.

use std::fmt;

use crate::PASS_MARK;

/// The outcome of a quiz.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    A,
    B,
    C,
    Fail,
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Grade::A => "pass, grade a",
            Grade::B => "pass, grade b",
            Grade::C => "pass, grade c",
            Grade::Fail => "fail",
        })
    }
}

/// The grading scale.
#[derive(Clone, Debug)]
pub struct Grader {
    /// The fewest right answers that earn each grade, best grade first.
    bands: [(usize, Grade); 3],
}

impl Grader {
    /// The standard scale: five right answers earn an a, four a b and three a c.
    pub fn new() -> Self {
        Self { bands: [(5, Grade::A), (4, Grade::B), (PASS_MARK, Grade::C)] }
    }

    /// The best grade that this many right answers earn.
    pub fn grade(&self, right: usize) -> Grade {
        for &(least, grade) in &self.bands {
            if right >= least {
                return grade;
            }
        }
        Grade::Fail
    }
}

impl Default for Grader {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grades_follow_the_scale() {
        let grader = Grader::new();
        assert_eq!(
            [2, 3, 4, 5].map(|right| grader.grade(right)),
            [Grade::Fail, Grade::C, Grade::B, Grade::A]
        );
    }
}
