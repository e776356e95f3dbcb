//! Shapes and text on a canvas.

use std::fmt::{Arguments, Write};

use unicode_width::UnicodeWidthStr;

use crate::report::table::{one_line, shortened};

/// How each of our SVG files starts.
pub const SIGNATURE: &str = "<!-- Written by mutarena -->\n";

/// Narrow enough that its text stays readable when a phone scales it down.
pub(super) const WIDTH: f64 = 480.0;
pub(super) const INK: &str = "currentColor";
/// From Okabe and Ito's palette, which readers with colour blindness can tell apart.
pub(super) const COLOURS: [&str; 7] =
    ["#2b8ccc", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c8c8c"];

#[derive(Default)]
pub(super) struct Svg {
    body: String,
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// For the text or a quoted attribute of SVG or HTML.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in one_line(text).chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            // XML forbids these.
            '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// As a file of its own, which has no page behind it.
pub fn standalone(svg: &str) -> String {
    let paper = "><rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>";
    format!("{SIGNATURE}{}\n", svg.replacen('>', paper, 1))
}

/// An estimate that errs on the wide side, since the reader's font is not known.
pub(super) fn text_width(text: &str) -> f64 {
    text.width() as f64 * 6.5
}

/// A label that fits beside a chart.
pub(super) fn row_label(text: &str) -> String {
    shortened(text, 30)
}

/// Where a chart starts, to the right of its rows' labels.
pub(super) fn after_labels<'a>(labels: impl Iterator<Item = &'a str>) -> f64 {
    labels.map(|label| text_width(&row_label(label))).fold(30.0, f64::max).min(WIDTH / 2.0) + 12.0
}

impl Svg {
    pub fn add(&mut self, markup: Arguments) {
        self.body.write_fmt(markup).expect("a string takes any text");
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, x: f64, y: f64, anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => " text-anchor=\"middle\"",
            Anchor::End => " text-anchor=\"end\"",
        };
        self.add(format_args!("<text x=\"{x:.0}\" y=\"{:.0}\"{anchor}>{}</text>", y + 4.0, escape(text)));
    }

    pub fn rect(&mut self, [x, y, width, height]: [f64; 4], fill: &str, opacity: f64) {
        self.add(format_args!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\" \
             opacity=\"{opacity}\"/>"
        ));
    }

    pub fn dot(&mut self, [x, y]: [f64; 2], radius: f64, fill: &str, opacity: f64) {
        self.add(format_args!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\" opacity=\"{opacity}\"/>"
        ));
    }

    pub fn stroke(&mut self, path: &str, colour: &str, width: f64, opacity: f64) {
        self.add(format_args!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" opacity=\"{opacity}\"/>"
        ));
    }

    pub fn grid_line(&mut self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) {
        self.stroke(&format!("M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}"), INK, 1.0, 0.15);
    }

    /// Draws something that shows `tip` under the pointer.
    pub fn with_tip(&mut self, tip: &str, draw: impl FnOnce(&mut Self)) {
        self.add(format_args!("<g><title>{}</title>", escape(tip)));
        draw(self);
        self.body += "</g>";
    }

    /// At the top, on as many lines as it takes. Returns where it ends.
    pub fn legend<'a>(&mut self, keys: impl IntoIterator<Item = (&'a str, &'a str, f64)>) -> f64 {
        let (mut x, mut y) = (4.0, 10.0);
        for (label, fill, opacity) in keys {
            let label = row_label(label);
            let width = text_width(&label) + 26.0;
            if x + width > WIDTH {
                (x, y) = (4.0, y + 18.0);
            }
            self.rect([x, y - 5.0, 10.0, 10.0], fill, opacity);
            self.text(x + 15.0, y, Anchor::Start, &label);
            x += width;
        }
        y + 16.0
    }

    pub fn finish(self, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height:.0}\" width=\"{width:.0}\" \
             height=\"{height:.0}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"{INK}\">{}</svg>",
            self.body
        )
    }
}
