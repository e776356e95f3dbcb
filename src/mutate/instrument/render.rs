//! Splices text into a file, remembering where each byte came from.

use std::cmp::Reverse;
use std::ops::Range;

use crate::code::{Edit, FunctionId};
use crate::mutate::switch::Form;

/// Text to put in the place of a range of the original, which is mostly empty.
pub struct Mark {
    pub range: Range<usize>,
    pub order: Order,
    pub parts: Vec<(Piece, String)>,
}

/// Among the marks at one offset. `None` for a form is the block around a closure's body, which goes outside any switch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// With the start of what it closes: the innermost first.
    Close(Reverse<usize>, Reverse<Option<Form>>),
    Probe,
    Between,
    /// With the end of what it opens: the outermost first.
    Open(Reverse<usize>, Option<Form>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// From this offset.
    Original(usize),
    Extra(usize),
    Probe(FunctionId),
    /// The frame of the site at this position.
    Switch(usize),
    /// The replacement of the mutant at this position.
    Arm(usize),
}

pub struct Rendered {
    pub text: String,
    /// Each with its start in the text.
    pieces: Vec<(usize, Piece)>,
}

impl Mark {
    pub fn extra(edit: &Edit, position: usize) -> Self {
        Self {
            range: edit.range.clone(),
            order: Order::Between,
            parts: vec![(Piece::Extra(position), edit.replacement.clone())],
        }
    }

    pub fn open(range: &Range<usize>, form: Option<Form>, parts: Vec<(Piece, String)>) -> Self {
        Self { range: range.start..range.start, order: Order::Open(Reverse(range.end), form), parts }
    }

    pub fn close(range: &Range<usize>, form: Option<Form>, parts: Vec<(Piece, String)>) -> Self {
        Self { range: range.end..range.end, order: Order::Close(Reverse(range.start), Reverse(form)), parts }
    }
}

impl Rendered {
    /// The piece that holds a byte, and how far into it the byte is.
    pub fn piece_at(&self, offset: usize) -> (Piece, usize) {
        let (start, piece) = self.pieces[self.pieces.partition_point(|(start, _)| *start <= offset) - 1];
        (piece, offset - start)
    }

    /// The offset in the original of a byte, or of the next that the original has.
    pub fn original_offset(&self, offset: usize) -> usize {
        let from = self.pieces.partition_point(|(start, _)| *start <= offset) - 1;
        let mut originals = self.pieces[from..].iter().filter_map(|&(start, piece)| match piece {
            Piece::Original(original) => Some(original + offset.saturating_sub(start)),
            _ => None,
        });
        originals.next().expect("the last piece is the original's")
    }

    fn push(&mut self, piece: Piece, text: &str) {
        self.pieces.push((self.text.len(), piece));
        self.text.push_str(text);
    }
}

pub fn render(source: &str, mut marks: Vec<Mark>) -> Rendered {
    marks.sort_by_key(|mark| (mark.range.start, mark.range.end, mark.order));
    let mut rendered = Rendered { text: String::with_capacity(source.len() * 2), pieces: Vec::new() };
    let mut done = 0;
    for mark in marks {
        rendered.push(Piece::Original(done), &source[done..mark.range.start]);
        mark.parts.iter().for_each(|(piece, text)| rendered.push(*piece, text));
        done = mark.range.end;
    }
    rendered.push(Piece::Original(done), &source[done..]);
    rendered
}
