//! A table of text, which each format lays out in its own way.

use unicode_width::UnicodeWidthStr;

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many of the first columns hold names. The others hold figures, and align right.
    pub names: usize,
}

impl Table {
    pub fn new(names: usize, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new(), names }
    }

    pub fn add(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push([name.into()].into_iter().chain(cells).collect());
    }

    /// Without the columns of figures that have only dashes.
    pub fn without_blank_columns(mut self) -> Self {
        for column in (self.names..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column] == "-") {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    /// In columns for a terminal.
    pub fn aligned(&self) -> String {
        let lines: Vec<Vec<_>> = std::iter::once(&self.header)
            .filter(|header| !header.is_empty())
            .chain(&self.rows)
            .map(|row| row.iter().map(|cell| one_line(cell)).collect())
            .collect();
        let width = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
        let mut text = String::new();
        for line in &lines {
            let mut shown = String::new();
            for (column, cell) in line.iter().enumerate() {
                let padding = " ".repeat(widths[column] - cell.width());
                let (left, right) = if column < self.names { (cell, &padding) } else { (&padding, cell) };
                shown.extend(["  ", left, right]);
            }
            text.extend([shown.trim_end(), "\n"]);
        }
        text
    }
}

/// Broken between words so that it fits a terminal, with `lead` before its first line.
pub fn wrapped(lead: &str, text: &str) -> String {
    const WIDTH: usize = 100;
    let (mut wrapped, mut column) = (lead.to_string(), lead.len());
    for word in one_line(text).split(' ') {
        if column > lead.len() && column + 1 + word.width() > WIDTH {
            wrapped += &format!("\n{:1$}", "", lead.len());
            column = lead.len();
        }
        wrapped.extend([" ", word]);
        column += 1 + word.width();
    }
    wrapped + "\n"
}

/// Without line breaks or anything else that a terminal would act on.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_control() || c.is_whitespace()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, with a mark if some were cut.
pub fn shortened(text: &str, limit: usize) -> String {
    let text = one_line(text);
    match text.chars().count() > limit {
        true => text.chars().take(limit - 1).chain(['…']).collect(),
        false => text,
    }
}
