//! Each claim of the experiment file, with what the run shows for or against it.

use super::conclusions::{condition, listed};
use super::{counted, label, p_value, points, shown};
use crate::analyze::stats::wilson;
use crate::analyze::{
    Angle, Claim, Evidence, Group, Levels, Measure, Oracle, Prediction, Ruling, Series, Strategy, Tally,
    Tendency, Way, mean_count, percent,
};
use crate::experiment::Run;
use crate::mutate::Origin;
use crate::report::chart::{self, Leads};
use crate::report::document::Block;
use crate::report::table::Table;

const REGROUPED: Angle = Angle::Regrouped(Way::AsRun);

pub struct Tested {
    /// The claim and its finding, for the conclusions.
    pub sentence: String,
    pub blocks: Vec<Block>,
    /// Its row of the table of rulings, if it compares two suites.
    rulings: Option<(String, [String; 4])>,
}

pub fn all(run: &Run, tallies: &[Tally]) -> Vec<Tested> {
    let claims = &run.design.claims;
    let mut evidence = Evidence::all(claims, tallies, &run.oracles).into_iter();
    let test = |(index, claim): (usize, &Claim)| {
        let heading = format!("Claim {}: {}", index + 1, claim.says.trim_end_matches('.'));
        let mut rulings = None;
        let (findings, details) = match claim.prediction {
            Prediction::Score { per_mille } => score_claim(claim, f64::from(per_mille) / 1000.0, tallies),
            Prediction::More { .. } => {
                let shown = Shown::new(evidence.next().expect("each has its own"));
                rulings = Some((heading.clone(), shown.rulings()));
                shown.all(index + 1)
            }
        };
        let sentence = format!("{heading}. {}", findings[0]);
        let source = claim.source.as_ref().map(|source| Block::Text(format!("Source: {source}")));
        let opening = [Some(Block::Heading(heading)), source, Some(Block::Findings(findings))];
        Tested { sentence, blocks: opening.into_iter().flatten().chain(details).collect(), rulings }
    };
    claims.iter().enumerate().map(test).collect()
}

pub fn rulings(claims: &[Tested]) -> Option<Block> {
    let groups = [Group::All, Group::Own, Group::Published].map(Group::name);
    let mut table = Table::new(1, ["claim"].into_iter().chain(groups).chain(["under the second grouping"]));
    for (heading, cells) in claims.iter().filter_map(|claim| claim.rulings.clone()) {
        table.add(&heading, cells);
    }
    let note = "A claim about faults is supported or contradicted if that side is detectably ahead as run, on the \
                mutants that both reach, and with every test calling the whole system.";
    Block::table("Rulings on the comparisons", note, table)
}

fn score_claim(claim: &Claim, claimed: f64, tallies: &[Tally]) -> (Vec<String>, Vec<Block>) {
    let (mut findings, mut table) = (Vec::new(), Table::new(2, ["subject", "suite", "steps"]));
    table.header.extend(Levels::EACH.map(|levels| levels.name().to_owned()));
    let faults = claim.origin.map_or("mutants", origin_name);
    for tally in tallies.iter().filter(|tally| claim.is_about(tally)) {
        let Some(strategy) = Strategy::named(tally, &claim.suite) else { continue };
        let (name, series) = (&tally.results.name, &strategy.series);
        let over =
            |levels| tally.unseen_by([series; 2], &tally.of_origin(tally.viable(levels), claim.origin));
        let score = |series: &Series, levels| series.score(Oracle::HEADLINE, &over(levels));
        let Some(found) = score(series, Levels::All).filter(|it| it.total > 0.0) else { continue };
        let [low, high] = wilson(found.detected, found.total);
        let (ruling, relation) = match claimed {
            _ if claimed < low => ("Exceeded", "lies above"),
            _ if claimed > high => ("Not reached", "lies below"),
            _ => ("No detectable difference from the claimed score", "includes"),
        };
        let [low, high, claimed] = [low, high, claimed].map(percent);
        findings.push(format!(
            "{ruling}. On {name}, {} detects {found} of the {faults}. The 95% interval over faults, {low} to \
             {high}, {relation} the claimed {claimed}.",
            claim.suite
        ));
        let walks = strategy.random_walks.iter().map(|it| ("random walks of that cost", it));
        for (tests, series) in [(claim.suite.as_str(), series)].into_iter().chain(walks) {
            let scores = Levels::EACH.map(|levels| shown(score(series, levels)));
            table.add(name, [tests.into(), mean_count(series.mean(|it| it.steps))].into_iter().chain(scores));
        }
    }
    if findings.len() != 1 {
        let summary = format!("Tested on {}, each by itself.", counted(findings.len(), "subject"));
        findings.insert(0, if findings.is_empty() { not_tested(&claim.suite) } else { summary });
    }
    let note = "Means over the repeats, under the output oracle.";
    (findings, Block::table(&format!("Scores on the {faults}"), note, table).into_iter().collect())
}

fn not_tested(suites: &str) -> String {
    format!("Not tested, since no subject has a full kill matrix of {suites} on such faults.")
}

fn origin_name(origin: Origin) -> &'static str {
    if origin == Origin::Seeded { "seeded faults" } else { "operator mutants" }
}

struct Shown<'a> {
    evidence: Evidence<'a>,
    groups: Vec<Group>,
    /// The subjects that have a second grouping, if the claim is about a level.
    regrouped: usize,
}

impl<'a> Shown<'a> {
    fn new(evidence: Evidence<'a>) -> Self {
        let subjects = evidence.observations.iter().filter(|it| it.values.contains_key(&REGROUPED));
        let regrouped = subjects.filter(|it| it.subject.has_second_grouping()).count();
        let groups = Group::among(evidence.observations.iter().map(|it| it.subject));
        Self { evidence, groups, regrouped }
    }

    /// On all subjects, on each kind of subject, and under the second grouping.
    fn rulings(&self) -> [String; 4] {
        let on = |group| self.groups.contains(&group).then(|| self.evidence.ruling(group, Angle::Way));
        let regrouped = (self.regrouped > 0).then(|| self.evidence.ruling(Group::All, Angle::Regrouped));
        [on(Group::All), on(Group::Own), on(Group::Published), regrouped]
            .map(|ruling| ruling.as_ref().map_or("-", ruling_name).to_lowercase())
    }

    fn all(&self, number: usize) -> (Vec<String>, Vec<Block>) {
        let Some(overall) = self.evidence.tendency(Group::All, Angle::AS_RUN) else {
            return (vec![not_tested(&self.evidence.names.join(" and "))], Vec::new());
        };
        let apart = self.groups.iter().filter(|&&group| group != Group::All).filter_map(|&group| {
            let ruling = ruling_name(&self.evidence.ruling(group, Angle::Way)).to_lowercase();
            let found = self.evidence.tendency(group, Angle::AS_RUN)?;
            Some(format!(" On {} alone: {ruling} ({}).", group.name(), self.figures(found)))
        });
        let ruling = self.evidence.ruling(Group::All, Angle::Way);
        let mut headline = format!(
            "{}. Of {}, {} is ahead on {} and behind on {}, with {} (adjusted p{}).",
            ruling_name(&ruling),
            counted(overall.subjects, "subject"),
            self.evidence.names[0],
            overall.wins[0],
            overall.wins[1],
            self.mean_in_words(overall.difference),
            p_value(overall.p_adjusted)
        );
        if let Ruling::Ahead(_, failed) = &ruling
            && !failed.is_empty()
        {
            headline += &format!(" That is not shown {}.", listed(failed.iter().map(|&way| self.under(way))));
        }
        headline.extend(apart);
        let findings = [Some(headline), self.other_angles(overall), self.second_grouping(&ruling)];
        let blocks = [Some(self.figure(number)), self.by_angle(), self.by_subject()];
        (findings.into_iter().flatten().collect(), blocks.into_iter().flatten().collect())
    }

    fn under(&self, way: Way) -> String {
        let found = self.evidence.tendency(Group::All, Angle::Way(way));
        format!("{} ({})", condition(way), found.map_or("not run".into(), |it| self.figures(it)))
    }

    /// Where another choice of measure would have given another finding, or leaned the other way.
    fn other_angles(&self, as_run: &Tendency) -> Option<String> {
        let others = self.angles().filter(|angle| ![Angle::AS_RUN, REGROUPED].contains(angle));
        let others: Vec<_> =
            others.filter_map(|it| Some((it, self.evidence.tendency(Group::All, it)?))).collect();
        let lean = |found: &Tendency| found.wins[0].cmp(&found.wins[1]);
        let differing =
            others.iter().filter(|(_, it)| it.winner() != as_run.winner() || lean(it) != lean(as_run));
        let differing = differing.map(|(angle, it)| format!("{} ({})", angle_name(*angle), self.figures(it)));
        let differing = Vec::from_iter(differing).join("; ");
        (!others.is_empty()).then(|| match differing.is_empty() {
            true => "Every other measure in the table below agrees on the direction, and on whether it is detectable.".into(),
            false => format!("These measures disagree on the direction, or on whether it is detectable: {differing}."),
        })
    }

    fn second_grouping(&self, first: &Ruling) -> Option<String> {
        let found = self.evidence.tendency(Group::All, REGROUPED).filter(|_| self.regrouped > 0)?;
        let second = self.evidence.ruling(Group::All, Angle::Regrouped);
        let relation = if ruling_name(&second) == ruling_name(first) { "is the same" } else { "changes" };
        let is_reversed = |it: &&_| {
            let [first, second] = [Angle::AS_RUN, REGROUPED].map(|angle| self.evidence.difference(it, angle));
            first.zip(second).is_some_and(|(first, second)| first * second < -1e-18)
        };
        Some(format!(
            "Under the second grouping of units, given for {}, the finding {relation}: {} ({}). The lead changes \
             sides on {}.",
            counted(self.regrouped, "subject"),
            ruling_name(&second).to_lowercase(),
            self.figures(found),
            counted(self.evidence.observations.iter().filter(is_reversed).count(), "subject")
        ))
    }

    fn angles(&self) -> impl Iterator<Item = Angle> {
        let is_shown = |angle: &Angle| !matches!(angle, Angle::Regrouped(way) if *way != Way::AsRun || self.regrouped == 0);
        self.evidence.angles().into_iter().filter(is_shown)
    }

    /// Those that each subject's row has room for.
    fn main_angles(&self) -> Vec<Angle> {
        let is_size = self.evidence.measure.levels().is_none();
        self.angles()
            .filter(|angle| is_size || matches!(angle, Angle::Way(_) | Angle::Regrouped(_)))
            .collect()
    }

    fn by_angle(&self) -> Option<Block> {
        let mut table = Table::new(1, ["measured"].into_iter().chain(self.groups.iter().map(|it| it.name())));
        table.header.push("95% interval".into());
        for angle in self.angles() {
            let found = self.groups.iter().map(|&group| self.evidence.tendency(group, angle));
            let interval = self.evidence.tendency(Group::All, angle).and_then(|it| it.interval);
            let interval = interval.map_or("-".into(), |ends| ends.map(|end| self.amount(end)).join(" to "));
            let cells = found.map(|found| found.map_or("-".into(), |it| self.figures(it)));
            table.add(&angle_name(angle), cells.chain([interval]));
        }
        let note = format!(
            "The subjects on which {} is ahead and behind, the mean of {}, and the sign test's p after Holm's \
             correction over the claims. Ties count for neither. The interval is that of the mean over all \
             subjects, and is too narrow when they are few.",
            self.evidence.names[0],
            self.caption()
        );
        Block::table("Across subjects", &note, table)
    }

    fn by_subject(&self) -> Option<Block> {
        let (evidence, angles) = (&self.evidence, self.main_angles());
        let mut table = Table::new(1, ["subject"].into_iter().chain(evidence.names));
        table.header.extend(angles.iter().map(|&angle| angle_name(angle)));
        let value = |value: f64| evidence.measure.levels().map_or(format!("{value:.0}"), |_| percent(value));
        for it in self.in_order() {
            let leads = angles.iter().map(|&angle| evidence.difference(it, angle));
            let leads = leads.map(|lead| lead.map_or("-".into(), |lead| self.amount(lead)));
            table.add(&label(it.subject), it.values[&Angle::AS_RUN].map(value).into_iter().chain(leads));
        }
        let note = format!("Means over the repeats as run, and then {}.", self.caption());
        Block::table("On each subject", &note, table)
    }

    fn in_order(&self) -> Vec<&crate::analyze::Observation<'a>> {
        let mut all: Vec<_> = self.evidence.observations.iter().collect();
        all.sort_by_key(|it| Group::of(it.subject));
        all
    }

    fn figure(&self, number: usize) -> Block {
        let angles = self.main_angles();
        let mut rows = Vec::new();
        for of_group in self.in_order().chunk_by(|a, b| Group::of(a.subject) == Group::of(b.subject)) {
            rows.extend((self.groups.len() > 1).then(|| (Group::of(of_group[0].subject).name(), Vec::new())));
            for it in of_group {
                let leads = angles.iter().map(|&angle| self.evidence.difference(it, angle));
                rows.push((it.subject.name.as_str(), leads.collect()));
            }
        }
        let values = || rows.iter().flat_map(|(_, leads)| leads.iter().flatten().copied());
        let (least, most) = (values().fold(0.0, f64::min), values().fold(0.0, f64::max));
        let is_score = self.evidence.measure.levels().is_some();
        let steps =
            if is_score { [0.02, 0.05, 0.1, 0.2, 0.5] } else { [2.0, 4.0, 10.0, 100.0, 1e4].map(libm::log) };
        let step = steps.into_iter().find(|step| (most - least) / step <= 5.0).unwrap_or(steps[4]);
        let positions = ((least / step).floor() as i32).min(-1)..=((most / step).ceil() as i32).max(1);
        let tick = |position: i32| {
            let value = f64::from(position) * step;
            let label = match is_score {
                true => format!("{:.0}", value * 100.0),
                false => format!("{}{:.0}", if position < 0 { "1/" } else { "" }, libm::exp(value.abs())),
            };
            (value, label)
        };
        let names: Vec<_> = angles.iter().map(|&angle| angle_name(angle)).collect();
        let keys = names.iter().map(String::as_str).collect();
        let svg = chart::leads(&Leads {
            keys,
            rows,
            ticks: positions.map(tick).collect(),
            caption: self.caption(),
        });
        let note = "The claim puts the dots to the right of the line.";
        Block::figure(&format!("claim-{number}"), "The lead on each subject", note, svg)
    }

    fn caption(&self) -> String {
        let [a, b] = self.evidence.names;
        match self.evidence.measure {
            Measure::Tests => format!("the tests of {a} over those of {b}"),
            Measure::Steps => format!("the steps of {a} over those of {b}"),
            _ => format!("the score of {a} less that of {b}, in points"),
        }
    }

    fn figures(&self, found: &Tendency) -> String {
        let Tendency { wins: [ahead, behind], difference, p_adjusted, .. } = *found;
        format!("{ahead} ahead, {behind} behind, {}, p{}", self.amount(difference), p_value(p_adjusted))
    }

    fn amount(&self, difference: f64) -> String {
        let ratio = || format!("{:.*}\u{d7}", if difference < 0.0 { 2 } else { 1 }, libm::exp(difference));
        self.evidence.measure.levels().map_or_else(ratio, |_| points(difference))
    }

    fn mean_in_words(&self, difference: f64) -> String {
        let amount = self.amount(difference);
        match self.evidence.measure {
            Measure::Tests => format!("a geometric mean of {amount} the tests"),
            Measure::Steps => format!("a geometric mean of {amount} the steps"),
            _ => format!("a mean lead of {amount} points"),
        }
    }
}

fn ruling_name(ruling: &Ruling) -> &'static str {
    match ruling {
        Ruling::Ahead(0, failed) if failed.is_empty() => "Supported",
        Ruling::Ahead(0, _) => "Supported as run only",
        Ruling::Ahead(_, failed) if failed.is_empty() => "Contradicted",
        Ruling::Ahead(..) => "Contradicted as run only",
        Ruling::NoDifference => "No detectable difference",
        Ruling::TooFewSubjects => "Too few subjects to decide",
        Ruling::NotTested => "Not tested",
    }
}

fn angle_name(angle: Angle) -> String {
    match angle {
        Angle::Way(Way::BothReach) => "where both reach".into(),
        Angle::Way(way) => condition(way).into(),
        Angle::Regrouped(_) => "under the second grouping".into(),
        Angle::Origin(origin) => format!("on {}", origin_name(origin)),
        Angle::MedianSuite => "by the median suite".into(),
        Angle::Oracle(oracle) => format!("under the {oracle} oracle"),
    }
}
