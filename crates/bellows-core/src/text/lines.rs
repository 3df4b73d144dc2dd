//! A text as a list of lines, each with its part in the block structure.

use super::fence::{indent, unwrapped};
use super::hidden::{Doubt, Layer, Scanned, scan};
use super::inline::{ac_label, bare, number, without_emoji};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Blank,
    Quote,
    FenceMark,
    Code,
    Rule,
    Heading(usize),
    /// The line under a heading's text, or under a table's header.
    Underline,
    Item {
        unticked: bool,
    },
    TableHead,
    TableRow,
    Prose,
}

pub(super) struct Line {
    /// As it was written, hidden text included.
    pub source: String,
    /// The visible Markdown, without indentation, list marker or checkbox.
    pub body: String,
    /// The body as it is shown, without decoration.
    pub bare: String,
    pub indent: usize,
    pub shape: Shape,
    pub doubt: Option<Doubt>,
}

pub(super) fn read_lines(text: &str) -> Vec<Line> {
    lines_of(&normalized(text))
}

/// As [`read_lines`], for agents, which sometimes put their whole message in a fence.
pub(super) fn read_message(text: &str) -> Vec<Line> {
    let text = normalized(text);
    lines_of(unwrapped(&text).unwrap_or(&text))
}

/// With plain line ends and spaces, and without terminal colours, NULs or a byte-order mark.
pub(super) fn normalized(text: &str) -> String {
    regex!(r"\x1B\[[0-9;]*m|\x00")
        .replace_all(text, "")
        .trim_start_matches('\u{FEFF}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(['\u{A0}', '\u{202F}'], " ")
}

pub(super) fn source_of<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    let sources: Vec<_> = lines.into_iter().map(|line| &*line.source).collect();
    sources.join("\n").trim().to_owned()
}

fn lines_of(text: &str) -> Vec<Line> {
    let scanned = scan(text);
    let mut lines: Vec<Line> = Vec::with_capacity(scanned.len());
    let mut in_table = false;
    for (index, line) in scanned.iter().enumerate() {
        let text = line.visible.trim();
        let above = lines.last();
        let below = scanned.get(index + 1).map_or("", |it| it.visible.trim());
        let (shape, body) = match line.layer {
            Layer::Quote => (Shape::Quote, ""),
            Layer::FenceMark => (Shape::FenceMark, ""),
            Layer::Code => (Shape::Code, ""),
            _ if above.is_some_and(|it| it.shape == Shape::TableHead) => (Shape::Underline, ""),
            _ if in_table && continues_table(text) => (Shape::TableRow, text),
            _ if text.contains('|') && is_table_delimiter(below) => (Shape::TableHead, text),
            _ => shape_of(text),
        };
        in_table = matches!(shape, Shape::Underline | Shape::TableRow);
        let mut line = Line::new(line, shape, body);
        if let Some(level) = underline_level(text)
            && let Some(above) = lines.last_mut().filter(|it| it.can_be_underlined(&line))
        {
            above.shape = Shape::Heading(level);
            line.shape = Shape::Underline;
        }
        lines.push(line);
    }
    lines
}

fn shape_of(text: &str) -> (Shape, &str) {
    let item = regex!(r"^(?:(?:[-*+]|[0-9]+\\?[.)])(?:\s+|$)|•\s*)(?:\[([ xX]?)\](?:\s+|$))?");
    if text.is_empty() {
        (Shape::Blank, "")
    } else if regex!(r"^(?:(?:-\s*){3,}|(?:\*\s*){3,}|(?:_\s*){3,})$").is_match(text) {
        (Shape::Rule, "")
    } else if let Some(heading) = regex!(r"^(#{1,6})(?:\s+(.*?))??(?:\s+#+)?$").captures(text) {
        let title = heading.get(2).map_or("", |title| title.as_str());
        (Shape::Heading(heading[1].len()), title)
    } else if let Some(marker) = item.captures(text) {
        let unticked = marker.get(1).is_some_and(|it| it.as_str().trim() == "");
        (Shape::Item { unticked }, &text[marker[0].len()..])
    } else {
        (Shape::Prose, text)
    }
}

fn underline_level(text: &str) -> Option<usize> {
    let level = if text.starts_with('=') { 1 } else { 2 };
    regex!("^(?:=+|--+)$").is_match(text).then_some(level)
}

fn is_table_delimiter(text: &str) -> bool {
    text.contains('|') && regex!(r"^\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?$").is_match(text)
}

fn continues_table(text: &str) -> bool {
    text.contains('|') && !regex!(r"^(?:[-*+•]|#+) +[^ |]").is_match(text)
}

impl Line {
    fn new(scanned: &Scanned, shape: Shape, body: &str) -> Self {
        Self {
            source: scanned.source.to_owned(),
            body: body.to_owned(),
            bare: bare(body),
            indent: indent(scanned.source),
            shape,
            doubt: scanned.doubt,
        }
    }

    /// Dashes under an item's text are a rule.
    fn can_be_underlined(&self, underline: &Self) -> bool {
        self.shape == Shape::Prose
            && self.indent < underline.indent + 2
            && ac_label(&self.bare).is_none()
    }

    pub fn is_item(&self) -> bool {
        matches!(self.shape, Shape::Item { .. })
    }

    pub fn is_unticked(&self) -> bool {
        self.shape == Shape::Item { unticked: true }
    }

    /// Whether the line is all bold, and so serves as a heading.
    pub fn is_bold_heading(&self) -> bool {
        let bold = regex!(r"^(?:\*{2,3}(?:[^*]|\*[^*]+\*)+\*{2,3}|__(?:[^_]|_[^_])+__)\s*:?$");
        self.shape == Shape::Prose
            && self.indent < 2
            && bold.is_match(without_emoji(&self.body).trim())
            && ac_label(&self.bare).is_none()
    }

    /// The Markdown of a table line's cells.
    pub fn cells(&self) -> Vec<String> {
        let row = self.body.trim_prefix('|');
        regex!(r"((?:\\\||[^|])*)\|?")
            .captures_iter(row)
            .map(|cell| cell[1].trim().replace(r"\|", "|"))
            .collect()
    }

    pub fn bare_cells(&self) -> Vec<String> {
        self.cells().iter().map(|cell| bare(cell)).collect()
    }
}

/// The criterion that a table row is about: an AC label in any cell, or a number in the first.
pub(super) fn criterion_of_row(cells: &[String]) -> Option<u32> {
    let labelled = cells.iter().find_map(|cell| Some(ac_label(cell)?.0));
    labelled.or_else(|| Some(number(regex!(r"^[0-9]+\b").find(cells.first()?)?.as_str())))
}
