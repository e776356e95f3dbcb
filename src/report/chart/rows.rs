//! Charts with a labelled row for each suite or operator: bars and box plots.

use super::svg::{Anchor, COLOURS, INK, Svg, WIDTH, after_labels, row_label, text_width};
use crate::analyze::stats::quantiles;
use crate::analyze::{Score, percent};

pub struct Bar {
    /// From 0 to 1.
    pub share: f64,
    pub label: String,
}

const PAIR_HEIGHT: f64 = 34.0;

/// For each row, a bar for unit faults and one for integration faults.
pub fn paired_bars(rows: &[(&str, [Option<Bar>; 2])]) -> String {
    let labels = rows.iter().flat_map(|(_, bars)| bars.iter().flatten()).map(|bar| text_width(&bar.label));
    let margin = labels.fold(20.0, f64::max);
    paired(rows, margin, |svg, bar, [left, width], y, colour| {
        svg.rect([left, y - 6.5, width * bar.share, 13.0], colour, 1.0);
        svg.text(left + width + margin, y, Anchor::End, &bar.label);
    })
}

/// For each row, the scores of its repeats on unit faults and on integration faults.
pub fn boxes(rows: &[(&str, [Option<Vec<f64>>; 2])]) -> String {
    paired(rows, 14.0, |svg, scores, [left, width], y, colour| {
        let five = quantiles(scores.clone(), [0.0, 0.25, 0.5, 0.75, 1.0]);
        let [least, lower, median, upper, most] = five.map(|score| left + width * score);
        svg.with_tip(&five.map(percent).join(", "), |svg| {
            let whiskers = format!("M{least:.1} {}v6m0-3H{most:.1}m0-3v6", y - 3.0);
            svg.stroke(&whiskers, colour, 1.5, 1.0);
            svg.rect([lower, y - 6.0, upper - lower, 12.0], colour, 0.55);
            svg.rect([median - 1.5, y - 7.0, 3.0, 14.0], colour, 1.0);
        });
    })
}

pub fn injected_and_found(rows: &[(&str, Score)]) -> String {
    let mut svg = Svg::default();
    let top = svg.legend([("injected", INK, 0.2), ("found", COLOURS[2], 1.0)]);
    let left = after_labels(rows.iter().map(|(label, _)| *label));
    let most = rows.iter().map(|(_, score)| score.total).max().unwrap_or(1);
    let scale = (WIDTH - left - text_width(&format!("{most} of {most}")) - 8.0) / most as f64;
    let mut y = top + 10.0;
    for (label, Score { detected, total }) in rows {
        svg.text(left - 8.0, y, Anchor::End, &row_label(label));
        svg.rect([left, y - 8.0, scale * *total as f64, 16.0], INK, 0.2);
        svg.rect([left, y - 8.0, scale * *detected as f64, 16.0], COLOURS[2], 1.0);
        svg.text(left + scale * *total as f64 + 5.0, y, Anchor::Start, &format!("{detected} of {total}"));
        y += 22.0;
    }
    svg.finish(WIDTH, y - 6.0)
}

/// The frame of both: labels, a legend and an axis from 0 to 100%, with `margin` free on the right.
fn paired<T>(
    rows: &[(&str, [Option<T>; 2])],
    margin: f64,
    draw: impl Fn(&mut Svg, &T, [f64; 2], f64, &str),
) -> String {
    let mut svg = Svg::default();
    let top = svg.legend([("unit faults", COLOURS[0], 1.0), ("integration faults", COLOURS[1], 1.0)]);
    let left = after_labels(rows.iter().map(|(label, _)| *label));
    let (width, bottom) = (WIDTH - left - margin - 6.0, top + PAIR_HEIGHT * rows.len() as f64);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let x = left + width * share;
        svg.grid_line([x, top], [x, bottom]);
        svg.text(x, bottom + 10.0, Anchor::Middle, &format!("{}%", share * 100.0));
    }
    let mut y = top + PAIR_HEIGHT / 2.0;
    for (index, (label, pair)) in rows.iter().enumerate() {
        if index % 2 == 1 {
            svg.rect([0.0, y - PAIR_HEIGHT / 2.0, WIDTH, PAIR_HEIGHT], INK, 0.045);
        }
        svg.text(left - 8.0, y, Anchor::End, &row_label(label));
        for ((item, offset), colour) in pair.iter().zip([-7.5, 7.5]).zip(COLOURS) {
            if let Some(item) = item {
                draw(&mut svg, item, [left, width], y + offset, colour);
            }
        }
        y += PAIR_HEIGHT;
    }
    svg.finish(WIDTH, bottom + 22.0)
}
