//! The label of a transition: `event [guard] / action`.

use super::{Text, bracketed, is_identifier, outer_chars, split_outer, split_word};

#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Each a name, a call such as `pay(sum: u8)`, `after(5 s)`, `when(x > 3)`, or prose.
    pub events: Vec<Text>,
    /// Without its brackets. May be `else`.
    pub guard: Option<Text>,
    /// Each holds one or more statements. `raise("a.b")` raises an event of any name.
    pub actions: Vec<Text>,
}

impl Label {
    /// Takes any text: what is not a guard or an action is the event.
    pub fn parse(text: &Text) -> Self {
        let (mut head, mut action) = split_action(text).unwrap_or((text, &text[text.len()..]));
        let mut guard = None;
        if let Some((before, inside)) = trailing_brackets(head) {
            (head, guard) = (before, Some(inside));
        } else if let Some((inside, after)) = bracketed(head, '[') {
            (head, guard) = (after, Some(inside));
        } else if let Some((before, inside)) =
            trailing_brackets(action).filter(|(before, _)| is_whole(before))
        {
            (action, guard) = (before, Some(inside));
        }
        let mut events = split_outer(head, &[',', '|']);
        if !events.iter().all(|event| as_call(event).is_some()) {
            events = vec![head];
        }
        Self {
            events: events.into_iter().filter_map(|event| text.piece(event)).collect(),
            guard: guard.and_then(|guard| text.piece(guard)),
            actions: text.piece(action).into_iter().collect(),
        }
    }
}

/// The name in `name` or `name(arguments)`, and what is between the brackets.
pub fn as_call(text: &str) -> Option<(&str, Option<&str>)> {
    let (name, rest) = split_word(text.trim());
    match bracketed(rest, '(') {
        _ if !is_identifier(name) => None,
        Some((arguments, "")) => Some((name, Some(arguments))),
        _ => rest.is_empty().then_some((name, None)),
    }
}

/// What comes before and after the slash that starts the action. The slash in `ACK/NACK` starts none.
pub fn split_action(text: &str) -> Option<(&str, &str)> {
    outer_chars(text).find_map(|(at, c)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '/' => {
                let stands_apart = before.is_empty()
                    || before.ends_with([' ', '\t', '\n', ']', ')'])
                    || after.is_empty()
                    || after.starts_with([' ', '\t', '\n', '^']);
                let is_code =
                    || after.contains(['(', '=', ';']) || after.contains("++") || after.ends_with("--");
                (stands_apart || is_code()).then_some((before, after))
            }
            '^' if before.ends_with([' ', ']', ')']) && after.starts_with(char::is_alphabetic) => {
                Some((before, &text[at..]))
            }
            _ => None,
        }
    })
}

fn trailing_brackets(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end();
    let inside = text.strip_suffix(']')?;
    let (at, _) = outer_chars(inside).last().filter(|&(_, c)| c == '[')?;
    Some((&text[..at], &inside[at + 1..]))
}

/// Whether brackets after this action are a misplaced guard, and not an index or a list.
fn is_whole(action: &str) -> bool {
    let last = action.trim_end();
    last.is_empty()
        || last.ends_with([')', ';'])
        || last.len() < action.len() && last.ends_with(char::is_alphanumeric) && !last.ends_with("return")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    fn check(label: &str, events: &[&str], guard: Option<&str>, action: Option<&str>) {
        let parsed = Label::parse(&Text::of(&SourceFile::new("label", label)));
        assert_eq!(parsed.events.iter().map(|event| &**event).collect::<Vec<_>>(), events, "{label}");
        assert_eq!(
            (parsed.guard.as_deref(), parsed.actions.first().map(|a| &**a)),
            (guard, action),
            "{label}"
        );
    }

    #[test]
    fn a_label_splits_into_event_guard_and_action() {
        check("pay(n) [n / 2 > a[0]] / sum += n", &["pay(n)"], Some("n / 2 > a[0]"), Some("sum += n"));
        check("[ready]/go()", &[], Some("ready"), Some("go()"));
        check("a, b(x, y) ^c", &["a", "b(x, y)"], None, Some("^c"));
        check(r#"say(s) [s == "] /"]"#, &["say(s)"], Some(r#"s == "] /""#), None);
    }

    #[test]
    fn a_slash_starts_the_action_if_it_stands_apart_or_code_follows() {
        for label in ["go /ring", "go/ ring"] {
            check(label, &["go"], None, Some("ring"));
        }
        for action in ["n = 1", "n++", "n--"] {
            check(&format!("go/{action}"), &["go"], None, Some(action));
        }
        check("/ring", &[], None, Some("ring"));
        check("go/", &["go"], None, None);
        check("[ready] go", &["go"], Some("ready"), None);
        check("2^n ^ m", &["2^n ^ m"], None, None);
        check(r#"go [s == "\"]"] / ring [x]"#, &["go"], Some(r#"s == "\"]""#), Some("ring [x]"));
        check("go / ring [ready]", &["go"], Some("ready"), Some("ring"));
    }

    #[test]
    fn a_slash_or_comma_in_prose_is_part_of_the_event() {
        check("ACK/NACK", &["ACK/NACK"], None, None);
        check("late, or lost", &["late, or lost"], None, None);
    }

    #[test]
    fn brackets_after_an_action_are_a_guard_unless_they_index_or_list() {
        check("go / log() [ready]", &["go"], Some("ready"), Some("log()"));
        check("go / x = a[0]", &["go"], None, Some("x = a[0]"));
        check("go / x = [1]", &["go"], None, Some("x = [1]"));
        check("go / return [1]", &["go"], None, Some("return [1]"));
    }
}
