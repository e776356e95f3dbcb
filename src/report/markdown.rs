//! `summary.md`: the conclusions and the comparisons behind them.

use super::document::{Block, Part, Topic};
use super::table::{Table, one_line};

pub fn summary(parts: &[Part]) -> String {
    let mut text = String::from("# Mutation testing results\n");
    for part in parts {
        text += &format!("\n## {}\n", escape(&part.title));
        let sections =
            part.sections.iter().filter(|it| matches!(it.topic, Topic::Conclusions | Topic::Comparisons));
        for block in sections.flat_map(|section| &section.blocks) {
            text += "\n";
            text += &match block {
                Block::Findings(findings) => {
                    findings.iter().map(|it| format!("- {}\n", escape(it))).collect()
                }
                Block::Note(note) => format!("Note: {}\n", escape(note)),
                Block::Table { title, note, table } => {
                    format!("### {}\n\n{}\n{}\n", escape(title), pipe_table(table), escape(note))
                }
                Block::Figure(figure) => format!("![{}]({})\n", escape(&figure.title), part.path_of(figure)),
            };
        }
    }
    text
}

fn pipe_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let escaped = |row: &Vec<String>| line(row.iter().map(|cell| escape(cell)).collect());
    let rule = (0..table.header.len()).map(|column| if column < table.names { "---" } else { "--:" }.into());
    [escaped(&table.header), line(rule.collect())].into_iter().chain(table.rows.iter().map(escaped)).collect()
}

fn escape(text: &str) -> String {
    let text = one_line(text);
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let starts_list =
            (at == 0 && "+-".contains(c) || at == digits && ".)".contains(c)) && after.starts_with(' ');
        let starts_link = c == ':' && after.starts_with("//") || c == '.' && before.ends_with("www");
        if "\\`*_[]<>|#&~$@".contains(c) || starts_list || starts_link {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_name_stays_text() {
        assert_eq!(escape("<b>a|b</b>\n[x](http://y) *z*"), r"\<b\>a\|b\</b\> \[x\](http\://y) \*z\*");
        assert_eq!(["1. a", "- a", "-1.5 (2/3)"].map(escape), [r"1\. a", r"\- a", "-1.5 (2/3)"]);
    }
}
