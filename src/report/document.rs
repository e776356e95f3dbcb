//! What the report says, apart from how HTML, Markdown or LaTeX lays it out. All its text is plain.

use super::table::Table;

/// One subject, or the comparison across subjects.
pub struct Part {
    pub title: String,
    /// Starts the names of its charts' files.
    pub file_prefix: String,
    pub is_overview: bool,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub topic: Topic,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Conclusions,
    Claims,
    Threats,
    Subjects,
    Scores,
    Comparisons,
    Cost,
    Overlap,
    Matrix,
    Models,
    Mutants,
    Setup,
}

pub enum Block {
    Heading(String),
    Text(String),
    Findings(Vec<String>),
    Note(String),
    Table { title: String, note: String, table: Table },
    Figure(Figure),
}

pub struct Figure {
    /// Safe in a file's name.
    pub name: String,
    pub title: String,
    pub note: String,
    pub svg: String,
}

impl Part {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    /// From the folder of the results.
    pub fn path_of(&self, figure: &Figure) -> String {
        format!("charts/{}{}.svg", self.file_prefix, figure.name)
    }
}

impl Topic {
    pub fn title(self) -> &'static str {
        match self {
            Self::Conclusions => "Conclusions",
            Self::Claims => "Claims",
            Self::Threats => "Threats to validity",
            Self::Subjects => "Subjects",
            Self::Scores => "Scores",
            Self::Comparisons => "Comparisons",
            Self::Cost => "Cost",
            Self::Overlap => "Overlap",
            Self::Matrix => "Kill matrix",
            Self::Models => "Models",
            Self::Mutants => "Mutants",
            Self::Setup => "Setup",
        }
    }
}

impl Block {
    /// `None` if the table has no rows.
    pub fn table(title: &str, note: &str, table: Table) -> Option<Self> {
        let table = table.without_blank_columns();
        (!table.rows.is_empty()).then(|| Self::Table { title: title.into(), note: note.into(), table })
    }

    pub fn figure(name: &str, title: &str, note: &str, svg: String) -> Self {
        Self::Figure(Figure { name: name.into(), title: title.into(), note: note.into(), svg })
    }
}
