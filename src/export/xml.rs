//! Suites for an adaptation layer: each step with every object's states and variables after it.

use std::io::{self, Write};

use super::names::escaped_line;
use super::{arguments, class_alone, predicted_result};
use crate::generate::{Speller, Step, Suite, Test};
use crate::model::{ObjectId, Reply, System, Type, Value, World};

pub fn write(out: &mut dyn Write, system: &System, suites: &[Suite]) -> io::Result<()> {
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<suites>")?;
    for Suite { name, goals, tests, .. } in suites {
        writeln!(
            out,
            r#"  <suite name="{}" goals="{}" covered="{}" infeasible="{}" undecided="{}">"#,
            label(name),
            goals.total,
            goals.covered,
            goals.infeasible,
            goals.undecided
        )?;
        tests.iter().try_for_each(|it| test(out, Speller::new(system, it.setup), it))?;
        writeln!(out, "  </suite>")?;
    }
    writeln!(out, "</suites>")
}

fn test(out: &mut dyn Write, speller: Speller, test: &Test) -> io::Result<()> {
    let alone = class_alone(speller).map(|class| format!(r#" alone="{}""#, label(class))).unwrap_or_default();
    writeln!(out, "    <test name=\"{}\"{alone}>\n      <start>", label(&test.name))?;
    objects(out, speller, &test.start)?;
    writeln!(out, "      </start>")?;
    test.steps.iter().try_for_each(|it| step(out, speller, it))?;
    writeln!(out, "    </test>")
}

fn step(out: &mut dyn Write, speller: Speller, step: &Step) -> io::Result<()> {
    let operation = &speller.system.operations[step.call.operation];
    writeln!(
        out,
        r#"      <step object="{}" event="{}" refused="{}" preamble="{}">"#,
        label(&speller.setup.objects[step.call.receiver].name),
        label(&operation.name),
        step.reply == Reply::Refused,
        step.is_preamble
    )?;
    for (parameter, argument) in arguments(speller, step) {
        let tag = if parameter.is_free { "given" } else { "argument" };
        writeln!(out, "        {}", named(tag, &parameter.name, &value(speller, argument, &parameter.ty)))?;
    }
    if let Some(result) = predicted_result(step) {
        writeln!(out, "        <result>{}</result>", value(speller, result, &operation.returns))?;
    }
    objects(out, speller, &step.after)?;
    writeln!(out, "      </step>")
}

fn objects(out: &mut dyn Write, speller: Speller, world: &World) -> io::Result<()> {
    for ((id, object), state) in ObjectId::enumerate(&speller.setup.objects).zip(&world.objects) {
        let class = &speller.system.classes[object.class];
        writeln!(out, r#"        <object name="{}" class="{}">"#, label(&object.name), label(&class.name))?;
        for leaf in speller.leaves(world, id) {
            writeln!(out, r#"          <state name="{}"/>"#, label(leaf))?;
        }
        for (variable, held) in class.variables.iter().zip(&state.variables) {
            writeln!(
                out,
                "          {}",
                named("variable", &variable.name, &value(speller, held, &variable.ty))
            )?;
        }
        writeln!(out, "        </object>")?;
    }
    Ok(())
}

fn value(speller: Speller, it: &Value, ty: &Type) -> String {
    let each = |items: &[Value]| items.iter().map(|item| value(speller, item, ty.item())).collect::<String>();
    match (it, ty) {
        (Value::Unknown, _) => "<unknown/>".to_owned(),
        (Value::Unit, _) => "<unit/>".to_owned(),
        (Value::Bool(flag), _) => format!("<bool>{flag}</bool>"),
        (Value::Int(int), _) => format!("<int>{int}</int>"),
        (Value::Str(text), _) => format!("<string>{}</string>", string(text)),
        (Value::Enum(_), _) => format!("<variant>{}</variant>", label(&speller.value(it, ty))),
        (Value::Object(_), _) => format!("<link>{}</link>", label(&speller.value(it, ty))),
        (Value::Option(None), _) => "<none/>".to_owned(),
        (Value::Option(Some(content)), _) => format!("<some>{}</some>", value(speller, content, ty.item())),
        (Value::Record(values), Type::Record(record)) => {
            let fields = record.fields.iter().zip(&**values);
            let fields = fields.map(|((name, ty), field)| named("field", name, &value(speller, field, ty)));
            named("record", &record.name, &fields.collect::<String>())
        }
        (Value::List(items) | Value::Record(items), _) => format!("<list>{}</list>", each(items)),
    }
}

fn named(tag: &str, name: &str, content: &str) -> String {
    format!(r#"<{tag} name="{}">{content}</{tag}>"#, label(name))
}

/// A name, as text or in an attribute.
fn label(text: &str) -> String {
    string(&escaped_line(text))
}

/// Data must arrive whole, so a character that XML has no way to hold becomes an element.
fn string(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for it in text.chars() {
        match it {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(it)),
            ..' ' | '\u{fffe}' | '\u{ffff}' => escaped += &format!("<char code=\"{}\"/>", u32::from(it)),
            _ => escaped.push(it),
        }
    }
    escaped
}
