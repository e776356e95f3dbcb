//! Markdown: `summary.md`, with the conclusions and the comparisons behind them, and pages to publish.

use super::document::{Block, Part, Topic};
use super::table::{Table, one_line};

pub fn summary(parts: &[Part]) -> String {
    let mut text = String::from("# Mutation testing results\n");
    for part in parts {
        text += &format!("\n## {}\n", escape(&part.title));
        for section in &part.sections {
            match section.topic {
                Topic::Conclusions | Topic::Claims | Topic::Comparisons => {}
                Topic::Scores if part.is_overview => {}
                Topic::Threats => text += &format!("\n### {}\n", section.topic.title()),
                _ => continue,
            }
            text += &blocks(part, &section.blocks, "");
        }
    }
    text
}

/// All of a part. `root` leads from the page to the folder of the results, and each link is a title and a path.
pub fn page(title: &str, part: &Part, root: &str, links: &[(&str, String)]) -> String {
    let mut text = format!("# {}\n", escape(title));
    if !links.is_empty() {
        let links: Vec<_> =
            links.iter().map(|(title, path)| format!("[{}]({path})", escape(title))).collect();
        text += &format!("\nOther pages: {}.\n", links.join(", "));
    }
    for section in &part.sections {
        text += &format!("\n## {}\n{}", section.topic.title(), blocks(part, &section.blocks, root));
    }
    text
}

fn blocks(part: &Part, blocks: &[Block], root: &str) -> String {
    let marks = if blocks.iter().any(|block| matches!(block, Block::Heading(_))) { "####" } else { "###" };
    let block = |block: &Block| match block {
        Block::Heading(heading) => format!("\n### {}\n", escape(heading)),
        Block::Text(text) => format!("\n{}\n", escape(text)),
        Block::Findings(findings) => {
            findings.iter().fold("\n".into(), |text: String, it| format!("{text}- {}\n", escape(it)))
        }
        Block::Note(note) => format!("\nNote: {}\n", escape(note)),
        Block::Table { title, note, table } => {
            format!("\n{marks} {}\n\n{}\n{}\n", escape(title), pipe_table(table), escape(note))
        }
        Block::Figure(figure) => {
            let (title, path) = (escape(&figure.title), part.path_of(figure));
            let caption = format!("{title}. {}", escape(&figure.note));
            format!("\n![{title}]({root}{path})\n\n{}\n", caption.trim_end())
        }
    };
    blocks.iter().map(block).collect()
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
