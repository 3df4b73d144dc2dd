//! An issue's description, or a local brief.

use serde::{Deserialize, Serialize};

use super::files::paths_in;
use super::inline::{EMOJI, ac_label, plain, single_spaced};
use super::lines::{Line, Shape, read_lines};
use super::sections::sections;
use crate::ids::AgentName;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BriefText {
    /// The first paragraph of each criterion, as plain text.
    pub criteria: Vec<String>,
    /// The whole of each criterion. Ticking a box or changing list markers leaves it the same.
    pub details: Vec<String>,
    pub out_of_scope: Vec<String>,
    pub builder: Option<AgentName>,
    pub must_stay: Vec<String>,
    pub how_checked: Vec<String>,
    pub guardrails: Vec<String>,
    /// Paths or globs to create or change.
    pub files: Vec<String>,
    /// Paths or globs to delete. They are not repeated in `files`.
    pub deletions: Vec<String>,
}

#[derive(Clone, Copy)]
enum Topic {
    Criteria,
    OutOfScope,
    MustStay,
    HowChecked,
    Guardrails,
    Files,
    Deletions,
}

pub fn read_brief(text: &str, builders: &[AgentName]) -> BriefText {
    let lines = read_lines(text);
    let mut brief = BriefText { builder: builder_of(&lines, builders), ..BriefText::default() };
    for section in sections(&lines, main_topic) {
        let Some(topic) = section.topic else { continue };
        for item in items(section.lines) {
            if matches!(topic, Topic::Criteria) {
                brief.criteria.push(item[0].clone());
                brief.details.push(item.join("\n"));
            } else {
                brief.out_of_scope.push(item[0].clone());
            }
        }
    }
    // A second pass, since a heading such as `### Files` may also merely group criteria.
    for section in sections(&lines, any_topic) {
        match section.topic {
            Some(Topic::MustStay) => brief.must_stay.extend(notes(section.lines)),
            Some(Topic::HowChecked) => brief.how_checked.extend(notes(section.lines)),
            Some(Topic::Guardrails) => brief.guardrails.extend(notes(section.lines)),
            Some(topic @ (Topic::Files | Topic::Deletions)) => {
                for listed in section.lines.iter().map(paths_in) {
                    if listed.to_delete || matches!(topic, Topic::Deletions) {
                        brief.deletions.extend(listed.paths);
                    } else {
                        brief.files.extend(listed.paths);
                    }
                }
            }
            Some(Topic::Criteria | Topic::OutOfScope) | None => {}
        }
    }
    brief
}

/// The first heading, or else the first line, above the named sections. Failing both, AC-1.
pub fn title_of(text: &str) -> Option<String> {
    let lines = read_lines(text);
    let opening = sections(&lines, any_topic).first()?.lines.iter();
    let mut written =
        opening.filter(|line| !line.bare.is_empty() && builder_named_by(line).is_none());
    let is_heading = |line: &&Line| matches!(line.shape, Shape::Heading(_));
    let first = written.clone().find(is_heading).or_else(|| written.next());
    first
        .map(|line| plain(&line.body))
        .or_else(|| read_brief(text, &[]).criteria.into_iter().next())
}

fn any_topic(title: &str) -> Option<Topic> {
    main_topic(title).or_else(|| extra_topic(title))
}

fn main_topic(title: &str) -> Option<Topic> {
    match title {
        "acceptance criteria" | "done means" | "definition of done" => Some(Topic::Criteria),
        "out of scope" => Some(Topic::OutOfScope),
        _ => None,
    }
}

fn extra_topic(title: &str) -> Option<Topic> {
    const VERB: &str = "(?:create|add|change|modify|edit|update|touch|delete|remove)";
    let must_stay = regex!(
        "^(?:what )?must (?:not change|stay(?: exactly)?",
        "(?: as it is| as they are| as is| the same| unchanged)?)$"
    );
    let how_checked = regex!("^how (?:it is|it['’]s|this is|it will be) (?:checked|verified)$");
    let files = regex!("^files(?: to ", VERB, "(?:(?:,|,? or|,? and| ?/) ?", VERB, ")*)?$");
    match title {
        "guardrails" | "guard rails" => Some(Topic::Guardrails),
        "files to delete" | "files to remove" => Some(Topic::Deletions),
        _ if must_stay.is_match(title) => Some(Topic::MustStay),
        _ if how_checked.is_match(title) => Some(Topic::HowChecked),
        _ if files.is_match(title) => Some(Topic::Files),
        _ => None,
    }
}

/// Builder lines that disagree choose nobody.
fn builder_of(lines: &[Line], builders: &[AgentName]) -> Option<AgentName> {
    let chosen = lines.iter().filter(|line| !line.is_unticked());
    let mut names = chosen.filter_map(builder_named_by);
    let name = names.next()?;
    let mut crew = builders.iter();
    let builder = crew.find(|builder| builder.as_str().to_lowercase() == name)?;
    names.all(|other| other == name).then(|| builder.clone())
}

fn builder_named_by(line: &Line) -> Option<String> {
    let found = regex!(r"(?i)^builder ?: ?(\S+)$").captures(&line.bare)?;
    Some(found[1].to_lowercase())
}

/// A section's items, each on one line, or its prose where it has none.
fn notes(lines: &[Line]) -> Vec<String> {
    let mut notes: Vec<_> = items(lines).iter().map(|item| item.join(" ")).collect();
    if notes.is_empty() {
        let is_prose = |line: &Line| line.shape == Shape::Prose && builder_named_by(line).is_none();
        for paragraph in lines.split(|line| !is_prose(line)) {
            let wrapped: Vec<_> = paragraph.iter().map(|line| line.body.as_str()).collect();
            notes.extend(Some(plain(&wrapped.join(" "))).filter(|text| !text.is_empty()));
        }
    }
    notes
}

/// The top-level items that have text, each as its own paragraph and then all that belongs to it.
fn items(lines: &[Line]) -> Vec<Vec<String>> {
    let mut items: Vec<Item> = Vec::new();
    let mut open_indent: Option<usize> = None;
    let mut wraps = false;
    let mut column = None;
    for line in lines {
        let is_nested = open_indent.is_some_and(|indent| line.indent >= indent + 2);
        let is_indented = open_indent.is_some_and(|indent| line.indent > indent);
        let is_aside = line.body.starts_with("+++") || builder_named_by(line).is_some();
        let is_prose = line.shape == Shape::Prose && !line.is_bold_heading();
        let starts_item = line.is_item() || (is_prose && ac_label(&line.bare).is_some());
        let open = items.last_mut().filter(|_| open_indent.is_some());
        match (line.shape, open) {
            _ if is_aside => {}
            (Shape::Blank | Shape::Quote | Shape::FenceMark | Shape::Underline, _) => {}
            (Shape::Code, Some(item)) => item.parts.push(Part::Code(single_spaced(&line.source))),
            _ if starts_item && !is_nested => {
                items.push(Item::new(&line.body));
                open_indent = Some(line.indent);
            }
            (_, Some(item)) if is_prose && wraps && !starts_item => item.continue_with(&line.body),
            (_, Some(item)) if is_prose && !starts_item && is_indented => {
                item.parts.push(Part::Paragraph(line.body.clone()));
            }
            (Shape::TableHead | Shape::TableRow, Some(item)) if is_nested => {
                item.parts.push(Part::Nested(line.cells().join(" | ")));
            }
            (_, Some(item)) if is_nested => item.parts.push(Part::Nested(line.body.clone())),
            (shape, _) => {
                open_indent = None;
                match shape {
                    Shape::TableHead => column = criterion_column(line),
                    Shape::TableRow => items.extend(Item::from_row(line, column)),
                    _ => {}
                }
            }
        }
        wraps = !is_aside && (is_prose || line.is_item());
    }
    items.iter().filter_map(Item::cleaned).collect()
}

fn criterion_column(head: &Line) -> Option<usize> {
    let names = head.bare_cells();
    let named = |name: &regex::Regex| names.iter().position(|cell| name.is_match(cell));
    named(regex!("(?i)^criterion$")).or_else(|| named(regex!("(?i)criteri(?:on|a)$")))
}

struct Item {
    parts: Vec<Part>,
}

enum Part {
    Paragraph(String),
    Nested(String),
    Code(String),
}

impl Item {
    fn new(markdown: &str) -> Self {
        let parts = vec![Part::Paragraph(markdown.to_owned())];
        Self { parts }
    }

    /// Without a `Criterion` column, the text is the first cell that holds words.
    fn from_row(row: &Line, column: Option<usize>) -> Option<Self> {
        let mut cells = row.cells();
        let has_words = |cell: &String| without_label(&plain(cell)).contains(char::is_alphabetic);
        let is_label = |cell: &String| ac_label(&plain(cell)).is_some_and(|it| it.1.is_empty());
        let column = match column {
            Some(column) if !is_label(cells.get(column)?) => column,
            _ => cells.iter().position(has_words)?,
        };
        let mut item = Self::new(&cells.remove(column));
        let others = cells.into_iter().filter(has_words);
        item.parts.extend(others.map(Part::Nested));
        Some(item)
    }

    fn continue_with(&mut self, markdown: &str) {
        if let Some(Part::Paragraph(text) | Part::Nested(text)) = self.parts.last_mut() {
            // A backslash at the end of a line is a line break.
            if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
                text.pop();
            }
            text.extend([" ", markdown]);
        }
    }

    fn cleaned(&self) -> Option<Vec<String>> {
        let mut texts = Vec::new();
        for part in &self.parts {
            let text = match part {
                Part::Paragraph(text) if texts.is_empty() => without_label(&plain(text)).to_owned(),
                _ if texts.is_empty() => return None,
                Part::Paragraph(text) | Part::Nested(text) => plain(text),
                Part::Code(text) => text.clone(),
            };
            texts.extend(Some(text).filter(|text| !text.is_empty()));
        }
        (!texts.is_empty()).then_some(texts)
    }
}

fn without_label(text: &str) -> &str {
    let emoji = regex!("^(?:", EMOJI, "| )*").find(text);
    ac_label(&text[emoji.map_or(0, |it| it.end())..]).map_or(text, |(_, rest)| rest)
}
