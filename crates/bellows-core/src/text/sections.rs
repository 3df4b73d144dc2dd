//! Divides a text into the sections that a reader knows by name.

use super::lines::{Line, Shape};

pub(super) struct Section<'a, T> {
    /// `None` for text outside every known section.
    pub topic: Option<T>,
    /// Without the line that opened it.
    pub lines: &'a [Line],
}

/// `topic_of` gets a title in lower case, without decoration, qualifier, colon or hyphens.
pub(super) fn sections<T: Copy>(
    lines: &[Line],
    topic_of: impl Fn(&str) -> Option<T>,
) -> Vec<Section<'_, T>> {
    let mut sections = Vec::new();
    let (mut topic, mut opened_by, mut start) = (None, Shape::Prose, 0);
    for (index, line) in lines.iter().enumerate() {
        let named = title(line).and_then(|title| topic_of(&title));
        if named.is_some() || (topic.is_some() && ends_section(line, opened_by)) {
            let lines = &lines[start..index];
            sections.push(Section { topic, lines });
            (topic, opened_by) = (named, line.shape);
            start = index + usize::from(named.is_some());
        } else if index == start && line.shape == Shape::Underline {
            start += 1;
        }
    }
    let lines = &lines[start..];
    sections.push(Section { topic, lines });
    sections
}

fn title(line: &Line) -> Option<String> {
    matches!(line.shape, Shape::Heading(_) | Shape::Prose).then(|| {
        let trimmings = regex!(r"^\+\+\+ ?| ?:? ?(?:\([^()]*\))? ?:?$");
        trimmings.replace_all(&line.bare, "").to_lowercase().replace(['-', '‐', '‑'], " ")
    })
}

fn ends_section(line: &Line, opened_by: Shape) -> bool {
    match (line.shape, opened_by) {
        (Shape::Heading(level), Shape::Heading(opening_level)) => level <= opening_level,
        (Shape::Heading(_) | Shape::Rule, _) => true,
        (_, Shape::Heading(_)) => false,
        _ => line.is_bold_heading(),
    }
}
