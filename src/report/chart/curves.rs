//! Score against steps, on a logarithmic axis.

use super::svg::{Anchor, COLOURS, Svg, WIDTH};
use crate::analyze::percent;

pub struct Curve<'a> {
    pub name: &'a str,
    /// Curves of one group share a colour.
    pub group: &'a str,
    /// Steps, from 1, and the score by then.
    pub points: Vec<(u64, f64)>,
}

pub fn curves(curves: &[Curve]) -> String {
    let mut groups = Vec::new();
    for curve in curves {
        if !groups.contains(&curve.group) {
            groups.push(curve.group);
        }
    }
    let colours = || groups.iter().copied().zip(COLOURS.into_iter().cycle());
    let mut svg = Svg::default();
    let top = svg.legend(colours().map(|(group, colour)| (group, colour, 1.0))) + 6.0;
    let (left, right, bottom) = (42.0, WIDTH - 26.0, top + 250.0);
    let most = curves.iter().flat_map(|curve| &curve.points).map(|&(steps, _)| steps).max().unwrap_or(1);
    let most = most.max(10);
    let x = |steps: u64| left + (right - left) * libm::log10(steps as f64) / libm::log10(most as f64);
    let y = |score: f64| bottom - (bottom - top) * score;

    for score in [0.0, 0.25, 0.5, 0.75, 1.0] {
        svg.grid_line([left, y(score)], [right, y(score)]);
        svg.text(left - 6.0, y(score), Anchor::End, &format!("{}%", score * 100.0));
    }
    for steps in (0..=most.ilog10()).map(|power| 10_u64.pow(power)) {
        svg.grid_line([x(steps), top], [x(steps), bottom]);
        svg.text(x(steps), bottom + 12.0, Anchor::Middle, &steps.to_string());
    }
    svg.text((left + right) / 2.0, bottom + 30.0, Anchor::Middle, "steps");

    for (group, colour) in colours() {
        for curve in curves.iter().filter(|curve| curve.group == group) {
            let Some(&(steps, score)) = curve.points.last() else { continue };
            // Many lines rising from nothing would hide where they lead.
            let first = curve.points.iter().position(|it| it.1 > 0.0).unwrap_or(0);
            let points: Vec<_> =
                curve.points[first..].iter().map(|it| format!("{:.1} {:.1}", x(it.0), y(it.1))).collect();
            svg.with_tip(&format!("{}: {} in {steps} steps", curve.name, percent(score)), |svg| {
                svg.stroke(&format!("M{}", points.join("L")), colour, 1.3, 0.55);
                svg.dot([x(steps), y(score)], 4.0, colour, 1.0);
            });
        }
    }
    svg.finish(WIDTH, bottom + 42.0)
}
