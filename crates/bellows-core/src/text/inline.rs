//! Inline Markdown, and the small words that several readers share.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Matches one character of an emoji, or a whole keycap.
pub(super) const EMOJI: &str = concat!(
    r"(?:[0-9#*]\x{FE0F}?\x{20E3}|[\p{Extended_Pictographic}\p{Emoji_Modifier}",
    r"\p{Regional_Indicator}✓\x{FE0E}\x{FE0F}\x{200D}\x{E0020}-\x{E007F}--☐☒])",
);

/// The text as it is shown: no emphasis, backticks, link targets or escapes, and single spaces.
pub(super) fn plain(markdown: &str) -> String {
    single_spaced(&render(markdown, Asterisks::Keep))
}

/// [`plain`] without decoration: no emoji, heading marks or badly paired asterisks either.
pub(super) fn bare(markdown: &str) -> String {
    let text = render(markdown, Asterisks::Drop);
    let text = without_emoji(&text);
    let words: Vec<_> = text.split_whitespace().skip_while(|word| is_heading_mark(word)).collect();
    words.join(" ")
}

/// Removes decoration and nothing else, so that code, links and HTML cannot pass for a keyword.
pub(super) fn undecorated(markdown: &str) -> String {
    let text = without_emoji(markdown).replace('*', "");
    let text = regex!(r"\b_+|_+\b").replace_all(&text, "");
    let words: Vec<_> = text.split_whitespace().filter(|word| !is_heading_mark(word)).collect();
    words.join(" ")
}

pub(super) fn without_emoji(text: &str) -> Cow<'_, str> {
    regex!(EMOJI).replace_all(text, " ")
}

pub(crate) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_heading_mark(word: &str) -> bool {
    word.bytes().all(|byte| byte == b'#')
}

/// What to do with asterisks that CommonMark does not pair, as in `**Nit:**text`.
#[derive(PartialEq)]
enum Asterisks {
    Keep,
    Drop,
}

fn render(markdown: &str, asterisks: Asterisks) -> Cow<'_, str> {
    if !markdown.contains(['*', '_', '`', '[', '<', '\\', '&']) {
        return markdown.into();
    }
    // A leading word stops the parser from seeing a list, a heading or a link definition.
    const LEAD: &str = "x ";
    let source = [LEAD, markdown].concat();
    let mut text = String::new();
    for (event, span) in Parser::new(&source).into_offset_iter() {
        match event {
            Event::Text(part) if asterisks == Asterisks::Drop && !is_operator(&source, &span) => {
                text.extend(part.split('*'));
            }
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text.push_str(&part),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if is_part_of_path(&source, &span) =>
            {
                text.push_str("__");
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if is_part_of_path(&source, &span) =>
            {
                text.push('_');
            }
            _ => {}
        }
    }
    text.split_off(LEAD.len().min(text.len())).into()
}

/// An asterisk as in `a * b` or `a*b`.
fn is_operator(source: &str, span: &Range<usize>) -> bool {
    let between = |side: fn(char) -> bool| {
        source[..span.start].ends_with(side) && source[span.end..].starts_with(side)
    };
    between(char::is_whitespace) || between(char::is_alphanumeric)
}

/// CommonMark reads `src/__tests__/a.ts` and `__init__.py` as bold.
fn is_part_of_path(source: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&source[..span.start], &source[span.end..]);
    let follows_folder = before.ends_with('/') && !before.ends_with("_/");
    source[span.start..].starts_with('_')
        && (follows_folder || regex!(r"^(?:/[^_]|\.\w)").is_match(after))
}

/// The number of the AC label that starts `text`, and what follows its separator.
pub(super) fn ac_label(text: &str) -> Option<(u32, &str)> {
    let label =
        regex!(r"(?i)^AC[-‐‑]?([0-9]+)\b", r" ?(?:[:·—–]|--?|[.)](?: |$))? ?").captures(text)?;
    Some((number(&label[1]), &text[label[0].len()..]))
}

/// Expects digits. A number that is too large saturates.
pub(super) fn number(digits: &str) -> u32 {
    digits.parse().unwrap_or(u32::MAX)
}

pub(super) fn after_separator(text: &str) -> &str {
    text.trim_start_matches([' ', '·', '—', '–', '-', ':', ',', ';', '|'])
}

/// Whether `text` only says that there is nothing to report.
pub(super) fn says_nothing(text: &str) -> bool {
    regex!(
        r"(?i)^\W*(?:$|(?:none|nothing|nil|n/a|zero|no(?: new| other| further| open)?",
        r"(?: blocking)?(?: (?:blocker|nit|issue|finding|problem|concern|question)s?)?)",
        r"(?: (?:found|remain|remains|remaining|left|identified|open|outstanding|noted|new|here",
        r"|blocking|needed|to report|(?:in )?this round))*(?:$|[.,;!)]| [-—–(]))",
    )
    .is_match(text)
}
