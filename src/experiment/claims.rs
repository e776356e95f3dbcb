//! The claims of an experiment file, as written.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::wanted::SuiteName;
use crate::analyze::{Claim, Measure, Prediction};
use crate::diagnostic::Diagnostic;
use crate::generate::Selection;
use crate::mutate::Origin;
use crate::subject::Text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenClaim {
    says: Text,
    source: Option<String>,
    suite: Text,
    more: Option<Measure>,
    than: Option<Text>,
    score: Option<Spanned<f64>>,
    origin: Option<Origin>,
    #[serde(default)]
    pub subjects: Vec<Text>,
}

type Mistake = Box<(Range<usize>, Diagnostic)>;

impl WrittenClaim {
    /// `known` has the names of the experiment's subjects, if those could be read, and `suites` its suites.
    pub fn read(self, known: Option<&[String]>, suites: &[String]) -> Result<Claim, Mistake> {
        let suite_name = |text| suite_name(text, suites);
        let suite = suite_name(&self.suite)?;
        let prediction = match (self.more, &self.than, &self.score) {
            (Some(_), Some(than), None) if suite_name(than)? == suite => {
                return Err(mistake(than, "a claim compares two different suites"));
            }
            (Some(measure), Some(than), None) => Prediction::More { measure, than: suite_name(than)? },
            (None, None, Some(score)) if (0.0..=100.0).contains(score.get_ref()) => {
                Prediction::Score { per_mille: (score.get_ref() * 10.0).round() as u32 }
            }
            (None, None, Some(score)) => {
                return Err(mistake(score, "a score is a percentage, from 0 to 100"));
            }
            _ => return Err(mistake(&self.says, "a claim has either `more` and `than`, or `score`")),
        };
        if let Some(known) = known
            && let Some(name) = self.subjects.iter().find(|name| !known.contains(name.get_ref()))
        {
            let error = Diagnostic::error(format!("the experiment has no subject `{name}`"));
            return Err((name.span(), error.suggest(name.get_ref(), known)).into());
        }
        let subjects = self.subjects.into_iter().map(Spanned::into_inner).collect();
        let (says, source, origin) = (self.says.into_inner(), self.source, self.origin);
        Ok(Claim { says, source, suite, prediction, origin, subjects })
    }
}

/// As results spell it.
fn suite_name(text: &Text, suites: &[String]) -> Result<String, Mistake> {
    let name = text.get_ref();
    let names_it = |file: &str| file == name || file.split(':').next() == Some(name);
    if suites.iter().any(|suite| matches!(suite.parse(), Ok(SuiteName::File(file)) if names_it(&file.name))) {
        return Ok(name.clone());
    }
    match name.parse::<Selection>().map_err(|error| mistake(text, &error))? {
        Selection::Criterion(criterion) => Ok(criterion.to_string()),
        Selection::Strategy(strategy) => Ok(strategy.to_owned()),
    }
}

fn mistake<T>(place: &Spanned<T>, message: &str) -> Mistake {
    (place.span(), Diagnostic::error(message)).into()
}
