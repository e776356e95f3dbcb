//! Charts on a grid: the overlap of strategies, and the kill matrix.

use std::fmt::Write;

use super::svg::{Anchor, COLOURS, INK, Svg, WIDTH, after_labels, row_label};
use crate::analyze::mean_count;

/// Some rows of a heat map under one label. Each cell is the share of its tests that detect.
pub struct Band<'a> {
    pub label: &'a str,
    pub rows: Vec<Vec<f64>>,
}

/// A column for each combination of names, with a bar for its count and a dot for each name in it.
pub fn combinations(names: &[&str], combinations: &[(Vec<usize>, f64)]) -> String {
    let mut svg = Svg::default();
    let left = after_labels(names.iter().copied());
    let shown = &combinations[..combinations.len().min(((WIDTH - left) / 32.0) as usize)];
    let (base, step) = (130.0, ((WIDTH - left) / shown.len() as f64).min(56.0));
    let row = |index: usize| base + 16.0 + 20.0 * index as f64;
    let most = shown.iter().map(|(_, count)| *count).fold(1.0, f64::max);
    svg.text(left - 8.0, base - 10.0, Anchor::End, "mutants");
    for (index, name) in names.iter().enumerate() {
        svg.text(left - 8.0, row(index), Anchor::End, &row_label(name));
    }
    for (column, (members, count)) in shown.iter().enumerate() {
        let (x, height) = (left + step * (column as f64 + 0.5), 108.0 * count / most);
        let (fill, opacity) = if members.is_empty() { (INK, 0.3) } else { (COLOURS[2], 1.0) };
        svg.rect([x - 11.0, base - height, 22.0, height], fill, opacity);
        let label = mean_count(if *count < 100.0 { *count } else { count.round() });
        svg.text(x, base - height - 9.0, Anchor::Middle, &label);
        if let [first, .., last] = members[..] {
            svg.stroke(&format!("M{x:.1} {}V{}", row(first), row(last)), INK, 2.0, 1.0);
        }
        for index in 0..names.len() {
            svg.dot([x, row(index)], 5.0, INK, if members.contains(&index) { 1.0 } else { 0.13 });
        }
    }
    svg.finish(WIDTH, row(names.len()) - 6.0)
}

/// `groups` gives a label and the share of the columns that it spans, from the left.
pub fn heat_map(bands: &[Band], groups: &[(&str, f64)]) -> String {
    const SHADES: [(&str, f64, f64); 4] =
        [("up to 5%", 0.05, 0.25), ("up to 25%", 0.25, 0.45), ("up to 75%", 0.75, 0.7), ("more", 1.0, 1.0)];
    let mut svg = Svg::default();
    let keys = SHADES.map(|(label, _, opacity)| (label, COLOURS[0], opacity));
    let top = svg.legend([("none", INK, 0.06)].into_iter().chain(keys));
    let left = after_labels(bands.iter().map(|band| band.label));
    let (width, band_height) = (WIDTH - left - 2.0, (240.0 / bands.len() as f64).max(18.0));

    let mut y = top;
    for band in bands {
        svg.text(left - 8.0, y + band_height / 2.0 - 1.0, Anchor::End, &row_label(band.label));
        svg.rect([left, y, width, band_height - 2.0], INK, 0.06);
        // One path for each shade, in units of cells, keeps the file small.
        let mut paths: [String; 4] = Default::default();
        for (row, cells) in band.rows.iter().enumerate() {
            let shade = |&share: &f64| SHADES.iter().position(|shade| share > 0.0 && share <= shade.1);
            let (shades, mut column): (Vec<_>, _) = (cells.iter().map(shade).collect(), 0);
            for run in shades.chunk_by(|a, b| a == b) {
                if let Some(shade) = run[0] {
                    _ = write!(paths[shade], "M{column} {row}.5h{}", run.len());
                }
                column += run.len();
            }
        }
        if let Some(columns) = band.rows.first().map(Vec::len).filter(|&columns| columns > 0) {
            let [across, down] = [width / columns as f64, (band_height - 2.0) / band.rows.len() as f64];
            svg.add(format_args!(
                "<g transform=\"translate({left:.1} {y:.1}) scale({across:.4} {down:.4})\">"
            ));
            for (path, (.., opacity)) in paths.iter().zip(SHADES).filter(|(path, _)| !path.is_empty()) {
                svg.stroke(path, COLOURS[0], 1.0, opacity);
            }
            svg.add(format_args!("</g>"));
        }
        y += band_height;
    }

    let mut x = left;
    for &(label, share) in groups.iter().filter(|(_, share)| *share > 0.0) {
        svg.stroke(&format!("M{:.1} {y:.1}v5h{:.1}v-5", x + 0.5, width * share - 1.0), INK, 1.0, 0.6);
        match x == left {
            true => svg.text(left, y + 15.0, Anchor::Start, label),
            false => svg.text(left + width, y + 15.0, Anchor::End, label),
        }
        x += width * share;
    }
    svg.finish(WIDTH, y + 26.0)
}
