//! Second groupings of units, profiles of subjects, claims and the published form of a run.

use mutarena::experiment::{MutantOptions, list_mutants};
use mutarena::mutate::Level::{Integration, Unit};
use mutarena::progress::Silent;

use crate::sandbox::Sandbox;

const SHOP: &str = "pub struct Till { card: Card }
pub struct Card;
impl Till {
    pub fn pay(&self, sum: u8) -> bool { self.card.covers(sum + 1) }
    pub fn tax(&self, sum: u8) -> u8 { sum / 5 }
}
impl Card { pub fn covers(&self, sum: u8) -> bool { sum < 50 } }
";

fn patch(level: &str, line: usize, old: &str, new: &str) -> String {
    let text = SHOP.lines().nth(line - 1).unwrap();
    format!(
        "Description: A slip.\nOperator: argument\nLevel: {level}\n\n--- a/src/lib.rs\n+++ b/src/lib.rs\n\
         @@ -{line} +{line} @@\n-{text}\n+{}\n",
        text.replace(old, new)
    )
}

#[test]
fn a_second_grouping_gives_operator_mutants_and_seeded_faults_a_second_level() {
    let sandbox = Sandbox::new(&[
        ("src/lib.rs", SHOP),
        ("faults/call.patch", &patch("integration", 4, "sum + 1", "sum + 2")),
        ("faults/added.patch", &patch("integration", 5, "sum / 5", "self.card.covers(sum) as u8")),
    ]);
    let levels = |groups: &str| {
        sandbox.write("mutarena.toml", &format!("faults = 'faults'\n{groups}"));
        let options =
            MutantOptions { operators: vec!["arithmetic".into()], no_cache: true, ..Default::default() };
        let mutants = list_mutants(&[sandbox.path("")], &options, &Silent).unwrap().remove(0).1;
        let mut found: Vec<_> = mutants.iter().map(|it| (it.line, it.level, it.second_level)).collect();
        found.sort();
        found.dedup();
        found
    };
    assert_eq!(levels(""), [(4, Integration, None), (5, Unit, None), (5, Integration, None)]);
    assert_eq!(
        levels("second-units.Shop = ['Till', 'Card']"),
        [(4, Integration, Some(Unit)), (5, Unit, Some(Unit)), (5, Integration, Some(Integration))]
    );
    let apart = levels("units.Shop = ['sample']\nsecond-units.Bank = ['Card']");
    assert!(apart.contains(&(4, Unit, Some(Integration))), "{apart:?}");

    sandbox.write("mutarena.toml", "\nsecond-units.Shop = ['Till', 'Crad']");
    sandbox.mutarena("mutants").expect(2, &["mutarena.toml:2", "did you mean `Card`?"]);
}
