//! `tables.tex`: every table of the report, to take into a paper.

use super::document::{Block, Part};
use super::table::one_line;

const AT_MOST_A_LINE: &str = r"\ifdim\width>\linewidth\linewidth\else\width\fi";

pub fn tables(parts: &[Part]) -> String {
    let mut text = String::from("% Needs \\usepackage[T1]{fontenc} and \\usepackage{booktabs,graphicx}.\n");
    for part in parts {
        for block in part.blocks() {
            let Block::Table { title, note, table } = block else { continue };
            let line = |row: &Vec<String>| {
                format!("{} \\\\\n", row.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" & "))
            };
            let columns = "l".repeat(table.names) + &"r".repeat(table.header.len() - table.names);
            text += &format!(
                "\n\\begin{{table}}[htp]\n\\centering\n\\caption{{{}: {}. {}}}\n\
                 \\resizebox{{{AT_MOST_A_LINE}}}{{!}}{{%\n\\begin{{tabular}}{{{columns}}}\n\
                 \\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}\n",
                escape(&part.title),
                escape(title),
                escape(note),
                line(&table.header),
                table.rows.iter().map(line).collect::<String>(),
            );
        }
        // LaTeX holds only so many tables that it has not yet placed.
        text += "\\clearpage\n";
    }
    text
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        match c {
            '\\' => escaped += "\\textbackslash{}",
            '^' => escaped += "\\textasciicircum{}",
            '~' => escaped += "\\textasciitilde{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '`' => escaped += "\\textasciigrave{}",
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After the end of a row, these would be read as its options.
            '[' | '*' => escaped.extend(['{', c, '}']),
            '-' if escaped.ends_with('-') => escaped += "{}-",
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_in_a_name_stay_text() {
        assert_eq!(escape("\\input{a_b} & 5%"), r"\textbackslash{}input\{a\_b\} \& 5\%");
        assert_eq!(escape("[1] --x ^^5c"), r"{[}1] -{}-x \textasciicircum{}\textasciicircum{}5c");
    }
}
