//! How far one side leads on each subject, as dots to either side of a line.

use super::svg::{Anchor, COLOURS, INK, Svg, WIDTH, after_labels, row_label};

pub struct Leads<'a> {
    /// What each position in a row's values stands for.
    pub keys: Vec<&'a str>,
    /// A row without values is a heading.
    pub rows: Vec<(&'a str, Vec<Option<f64>>)>,
    /// In order, each with its label. They span all the values, and one is at zero.
    pub ticks: Vec<(f64, String)>,
    /// Under the axis.
    pub caption: String,
}

pub fn leads(Leads { keys, rows, ticks, caption }: &Leads) -> String {
    let mut svg = Svg::default();
    let top = svg.legend(keys.iter().zip(COLOURS).map(|(key, colour)| (*key, colour, 1.0)));
    let (left, right) = (after_labels(rows.iter().map(|(label, _)| *label)) + 8.0, WIDTH - 22.0);
    let (least, most) = (ticks[0].0, ticks[ticks.len() - 1].0);
    let x = |value: f64| left + (right - left) * (value - least) / (most - least);
    let height = 12.0 + 5.0 * keys.len() as f64;
    let bottom = top + height * rows.len() as f64;
    for (value, label) in ticks {
        svg.grid_line([x(*value), top], [x(*value), bottom]);
        svg.text(x(*value), bottom + 10.0, Anchor::Middle, label);
    }
    svg.stroke(&format!("M{:.1} {top}V{bottom}", x(0.0)), INK, 1.0, 0.7);
    svg.text(WIDTH / 2.0, bottom + 28.0, Anchor::Middle, caption);
    for (index, (label, values)) in rows.iter().enumerate() {
        let y = top + height * index as f64;
        if values.is_empty() {
            svg.rect([0.0, y + 3.0, WIDTH, height - 6.0], INK, 0.08);
            svg.text(4.0, y + height / 2.0, Anchor::Start, label);
            continue;
        }
        svg.text(left - 16.0, y + height / 2.0, Anchor::End, &row_label(label));
        for (position, (value, colour)) in values.iter().zip(COLOURS).enumerate() {
            let (Some(value), y) = (value, y + 8.5 + 5.0 * position as f64) else { continue };
            svg.stroke(&format!("M{:.1} {y:.1}H{:.1}", x(0.0), x(*value)), colour, 1.5, 0.6);
            svg.dot([x(*value), y], 3.0, colour, 1.0);
        }
    }
    svg.finish(WIDTH, bottom + 40.0)
}
