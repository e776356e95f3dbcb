//! A model's diagram, with the arrows that the suites take set apart from those that they miss.

use std::collections::BTreeMap;

use super::layers::{Item, Route, layout};
use super::svg::{Anchor, INK, Svg, escape, text_width};
use crate::analyze::{Drawing, DrawingKind, DrawnArrow, DrawnNode, Shape};
use crate::report::table::shortened;

const LINE_HEIGHT: f64 = 15.0;

/// Each arrow lists the positions in `suites` of those that take it, for the page to colour it again by one.
pub fn diagram(drawing: &Drawing, suites: &[&str]) -> String {
    match drawing.kind {
        DrawingKind::Sequence => sequence(drawing, suites),
        DrawingKind::State | DrawingKind::Activity => graph(drawing, suites),
    }
}

fn graph(drawing: &Drawing, suites: &[&str]) -> String {
    // Arrows between the same two nodes share a line, and have a label each.
    let mut bundles = BTreeMap::<_, Vec<_>>::new();
    drawing.arrows.iter().for_each(|arrow| bundles.entry([arrow.from, arrow.to]).or_default().push(arrow));
    let label_size = |arrows: &[&DrawnArrow]| {
        let width = labelled(arrows).map(|arrow| text_width(&label(&arrow.label))).fold(0.0, f64::max);
        [width, LINE_HEIGHT * labelled(arrows).count() as f64]
    };
    let arrows: Vec<_> = bundles.iter().map(|(&ends, arrows)| (ends, label_size(arrows))).collect();
    let layout = layout(&drawing.nodes.iter().map(node_size).collect::<Vec<_>>(), &arrows);

    let mut svg = Svg::default();
    for (route, arrows) in layout.routes.iter().zip(bundles.values()) {
        covered(&mut svg, arrows, suites, |svg| line(svg, route, &layout.items, &drawing.nodes));
        let Item { at: [x, y], size, .. } = layout.items[route.label];
        for (index, arrow) in labelled(arrows).enumerate() {
            let y = y - size[1] / 2.0 + LINE_HEIGHT * (index as f64 + 0.5);
            covered(&mut svg, &[arrow], suites, |svg| svg.text(x, y, Anchor::Middle, &label(&arrow.label)));
        }
    }
    drawing.nodes.iter().zip(&layout.items).for_each(|(drawn, item)| node(&mut svg, drawn, item.at));
    svg.finish(layout.size[0], layout.size[1])
}

fn sequence(drawing: &Drawing, suites: &[&str]) -> String {
    let step = drawing.nodes.iter().map(|node| node_size(node)[0] + 12.0).fold(110.0, f64::max);
    let x = |node: usize| step * (node as f64 + 0.5);
    let (mut width, height) = (step * drawing.nodes.len() as f64, 44.0 + 30.0 * drawing.arrows.len() as f64);
    let mut svg = Svg::default();
    for (index, drawn) in drawing.nodes.iter().enumerate() {
        svg.grid_line([x(index), 28.0], [x(index), height]);
        node(&mut svg, drawn, [x(index), 15.0]);
    }
    for (index, arrow) in drawing.arrows.iter().enumerate() {
        let ([from, to], y) = ([x(arrow.from), x(arrow.to)], 58.0 + 30.0 * index as f64);
        let (text, left) = (label(&arrow.label), from.min(to) + 6.0);
        width = width.max(left + text_width(&text));
        covered(&mut svg, &[arrow], suites, |svg| {
            svg.text(left, y - 10.0, Anchor::Start, &text);
            let (path, end) = if from == to {
                (format!("M{from:.0} {y}h24v8h-24"), y + 8.0)
            } else {
                (format!("M{from:.0} {y}H{to:.0}"), y)
            };
            svg.stroke(&path, INK, 1.4, 1.0);
            let back = if to > from { -8 } else { 8 };
            svg.add(format_args!("<path d=\"M{to:.0} {end}l{back} -4v8z\"/>"));
        });
    }
    svg.finish(width, height)
}

fn labelled<'a>(arrows: &[&'a DrawnArrow]) -> impl Iterator<Item = &'a DrawnArrow> {
    arrows.iter().copied().filter(|arrow| !arrow.label.is_empty())
}

fn label(text: &str) -> String {
    shortened(text, 44)
}

/// Draws in green if a suite takes one of the arrows, and dashed in red if none does.
fn covered(svg: &mut Svg, arrows: &[&DrawnArrow], suites: &[&str], draw: impl FnOnce(&mut Svg)) {
    let measured: Vec<_> = arrows.iter().filter_map(|arrow| arrow.taken_by.as_ref()).collect();
    if measured.is_empty() {
        return draw(svg);
    }
    let takes = |&suite: &usize| measured.iter().any(|names| names.iter().any(|name| name == suites[suite]));
    let takers: Vec<_> = (0..suites.len()).filter(takes).map(|suite| suite.to_string()).collect();
    let (class, style) = match takers.is_empty() {
        true => ("missed", "color=\"#c2410c\" stroke-dasharray=\"4 3\""),
        false => ("taken", "color=\"#047857\""),
    };
    svg.add(format_args!(
        "<g class=\"{class}\" {style} fill=\"{INK}\" data-suites=\"{}\"><title>{}</title>",
        takers.join(" "),
        escape(&arrows[0].label)
    ));
    draw(svg);
    svg.add(format_args!("</g>"));
}

fn line(svg: &mut Svg, route: &Route, items: &[Item], nodes: &[DrawnNode]) {
    let is_loop = route.items.first() == route.items.last();
    let (mut path, mut head) = (String::new(), String::new());
    for pair in route.items.windows(2) {
        let down = (items[pair[1]].at[1] - items[pair[0]].at[1]).signum();
        // Lines leave a box on the side towards which they go, so that two do not share a point.
        let port = |index: usize, other: usize, side: f64| {
            let Item { at: [x, y], size, .. } = items[index];
            let is_box = nodes.get(index).is_some_and(|node| node.shape == Shape::Box);
            let room = if is_box || is_loop { (size[0] / 2.0 - 12.0).max(0.0) } else { 0.0 };
            let lean = ((items[other].at[0] - x) / if is_loop { 1.5 } else { 3.0 }).clamp(-room, room);
            [x + lean - if is_loop { 5.0 * down } else { 0.0 }, y + side * size[1] / 2.0]
        };
        let ([x1, y1], [x2, y2]) = (port(pair[0], pair[1], down), port(pair[1], pair[0], -down));
        let is_last = pair[1] < nodes.len();
        let end = if is_last { y2 - 6.0 * down } else { y2 };
        let is_bend = pair[0] >= nodes.len() && items[pair[0]].size[0] == 0.0;
        let (start, middle) = (if is_bend { 'L' } else { 'M' }, (y1 + end) / 2.0);
        path += &format!("{start}{x1:.0} {y1:.0}C{x1:.0} {middle:.0} {x2:.0} {middle:.0} {x2:.0} {end:.0}");
        head = format!("M{x2:.0} {y2:.0}l-4 {}h8z", -7.0 * down);
    }
    if is_loop {
        // A rule over its label closes the loop.
        let Item { at: [x, y], size: [width, height], .. } = items[route.label];
        path += &format!("M{:.0} {:.0}h{:.0}", x - width.max(10.0) / 2.0, y - height / 2.0, width.max(10.0));
    }
    svg.stroke(&path, INK, 1.4, 1.0);
    svg.add(format_args!("<path d=\"{head}\"/>"));
}

fn node_size(node: &DrawnNode) -> [f64; 2] {
    match node.shape {
        Shape::Box => [text_width(&label(&node.label)) + 24.0, 26.0],
        Shape::Start | Shape::End | Shape::Choice => [16.0; 2],
    }
}

fn node(svg: &mut Svg, node: &DrawnNode, [x, y]: [f64; 2]) {
    let [width, height] = node_size(node);
    match node.shape {
        Shape::Box => {
            svg.add(format_args!(
                "<rect x=\"{:.0}\" y=\"{:.0}\" width=\"{width:.0}\" height=\"{height}\" rx=\"7\" fill-opacity=\"0.07\" \
                 stroke=\"{INK}\"/>",
                x - width / 2.0,
                y - height / 2.0
            ));
            svg.text(x, y, Anchor::Middle, &label(&node.label));
        }
        Shape::Start => svg.dot([x, y], 7.0, INK, 1.0),
        Shape::End => {
            svg.dot([x, y], 8.0, INK, 0.3);
            svg.dot([x, y], 4.5, INK, 1.0);
        }
        Shape::Choice => svg.stroke(&format!("M{x:.0} {:.0}l8 8l-8 8l-8-8z", y - 8.0), INK, 1.2, 1.0),
    }
}
