//! Drawings as PlantUML or DOT.

use std::fmt::Write;

use crate::generate::Drawing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Notation {
    #[default]
    Plantuml,
    Dot,
}

pub fn draw(drawings: &[Drawing], notation: Notation) -> String {
    let mut text = String::new();
    for drawing in drawings {
        let written = match notation {
            Notation::Plantuml => plantuml(&mut text, drawing),
            Notation::Dot => dot(&mut text, drawing),
        };
        written.expect("writing to a string cannot fail");
    }
    text
}

fn plantuml(out: &mut String, drawing: &Drawing) -> std::fmt::Result {
    // Anything else may be markup or a preprocessor call.
    let escape = |character: char| match character {
        '\n' => "\\n".to_owned(),
        _ if character.is_alphanumeric() || " .,:()!@+".contains(character) => character.to_string(),
        _ => format!("<U+{:04X}>", u32::from(character)),
    };
    let plain = |text: &str| text.chars().map(escape).collect::<String>();
    let name = |node: usize| if node == 0 { "[*]".to_owned() } else { format!("n{node}") };
    writeln!(out, "@startuml\ntitle {}\nhide empty description", plain(&drawing.name))?;
    for (node, label) in drawing.nodes.iter().enumerate().skip(1) {
        match label.as_str() {
            "" => writeln!(out, "state n{node} <<choice>>")?,
            label => writeln!(out, "state \"{}\" as n{node}", plain(label))?,
        }
    }
    for (from, to, label) in &drawing.arrows {
        writeln!(
            out,
            "{} --> {}{}{}",
            name(*from),
            name(*to),
            if label.is_empty() { "" } else { " : " },
            plain(label)
        )?;
    }
    writeln!(out, "@enduml")
}

fn dot(out: &mut String, drawing: &Drawing) -> std::fmt::Result {
    let quote =
        |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    writeln!(out, "digraph {} {{\n  node [shape=box, style=rounded]", quote(&drawing.name))?;
    for (node, label) in drawing.nodes.iter().enumerate() {
        let look = if node == 0 || label.is_empty() {
            "shape=point".to_owned()
        } else {
            format!("label={}", quote(label))
        };
        writeln!(out, "  n{node} [{look}]")?;
    }
    for (from, to, label) in &drawing.arrows {
        writeln!(out, "  n{from} -> n{to} [label={}]", quote(label))?;
    }
    writeln!(out, "}}")
}
