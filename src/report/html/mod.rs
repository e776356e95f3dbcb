//! `report.html`: one page that needs no network.

mod data;

use super::chart::escape;
use super::document::{Block, Part, Section, Topic};
use super::table::Table;
use crate::analyze::Tally;

pub fn page(parts: &[Part], tallies: &[Tally]) -> String {
    // The part across subjects, if there is one, comes first and has no mutants of its own.
    let subjects = std::iter::repeat_n(None, parts.len() - tallies.len()).chain(tallies.iter().map(Some));
    let articles: String = parts
        .iter()
        .zip(subjects)
        .enumerate()
        .map(|(index, (part, tally))| article(index, part, tally))
        .collect();
    let options: String =
        parts.iter().map(|part| format!("<option>{}</option>", escape(&part.title))).collect();
    let (title, chooser) = match parts {
        [only] => (escape(&only.title), String::new()),
        _ => (
            match tallies {
                [only] => escape(&only.results.name),
                _ => format!("{} subjects", tallies.len()),
            },
            format!("<select id=\"subject\" aria-label=\"Subject\">{options}</select>"),
        ),
    };
    format!(
        include_str!("page.html"),
        title = title,
        chooser = chooser,
        articles = articles,
        browser = include_str!("browser.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
    )
}

fn article(index: usize, part: &Part, tally: Option<&Tally>) -> String {
    let id =
        |section: &Section| format!("{}-{index}", section.topic.title().to_lowercase().replace(' ', "-"));
    let link = |section| format!("<a href=\"#{}\">{}</a>", id(section), section.topic.title());
    let links: String = part.sections.iter().map(link).collect();
    let mut html = format!(
        "<article{}>\n<nav>{links}</nav>\n",
        if index > 0 {
            " hidden"
        } else if part.is_overview {
            " class=\"overview\""
        } else {
            ""
        }
    );
    for section in &part.sections {
        let class = format!("{:?}", section.topic).to_lowercase();
        html += &format!(
            "<section id=\"{}\" class=\"{class}\">\n<h2>{}</h2>\n",
            id(section),
            section.topic.title()
        );
        if section.topic == Topic::Models {
            html += "<p class=\"wide\"><label>Coverage by <select name=\"coverage\"></select></label> \
                     <span class=\"taken\">\u{2501} taken</span> <span class=\"missed\">\u{254d} not taken</span></p>\n";
        }
        let mut tables = 0;
        for found in &section.blocks {
            tables += usize::from(matches!(found, Block::Table { .. }));
            html += &block(found, tables <= 1);
        }
        html += "</section>\n";
    }
    if let Some(tally) = tally {
        html += &format!("<script type=\"application/json\">{}</script>\n", data::json(tally));
    }
    html + "</article>\n"
}

/// A long table starts folded, unless it is its section's first.
fn block(block: &Block, is_first_table: bool) -> String {
    let body = |body: &str, note: &str| {
        format!("<div class=\"scroll\" tabindex=\"0\">{body}</div><p class=\"note\">{}</p>", escape(note))
    };
    match block {
        Block::Findings(findings) => {
            let items: String =
                findings.iter().map(|finding| format!("<li>{}</li>", escape(finding))).collect();
            format!("<ul class=\"findings\">{items}</ul>\n")
        }
        Block::Heading(heading) => format!("<h3 class=\"wide heading\">{}</h3>\n", escape(heading)),
        Block::Text(text) => format!("<p class=\"wide\">{}</p>\n", escape(text)),
        Block::Note(note) => format!("<p class=\"note wide\">{}</p>\n", escape(note)),
        Block::Table { title, note, table } => format!(
            "<details class=\"wide table\"{}><summary><h3>{}</h3></summary>{}</details>\n",
            if is_first_table || table.rows.len() <= 12 { " open" } else { "" },
            escape(title),
            body(&table_html(table), note)
        ),
        Block::Figure(chart) => format!(
            "<figure class=\"chart\"><h3>{}</h3>{}</figure>\n",
            escape(&chart.title),
            body(&chart.svg, &chart.note)
        ),
    }
}

fn table_html(table: &Table) -> String {
    let row = |tag: &str, cells: &Vec<String>| {
        let cell = |(column, text): (usize, &String)| {
            let class = if column < table.names { " class=\"name\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escape(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let body: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    format!("<table><thead>{}</thead><tbody>{body}</tbody></table>", row("th", &table.header))
}
