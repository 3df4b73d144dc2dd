//! Makes other people's text safe to post.
//!
//! Live syntax is broken with an invisible word joiner. Unlike a backslash or an entity, that works
//! in code and in commit messages too, and survives Linear's rewriting of Markdown.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::fence::Fence;
use super::inline::single_spaced;
use super::lines::normalized;

const JOINER: char = '\u{2060}';

/// Markdown with no live command, mention, closing keyword, HTML or image, and no open fence.
///
/// Give it a block of its own, and shorten before, not after: a cut can open a fence. Code changes
/// only where it holds a command, a closing keyword or the start of an HTML comment.
pub fn inert(markdown: &str) -> String {
    let text = defuse_everywhere(printable(markdown).trim());
    let mut safe = defuse_outside(&text, &code_in(&text));
    if let Some(closing) = Fence::left_open(&safe).map(Fence::closing_line) {
        safe.extend(["\n", &closing]);
    }
    // Defusing HTML can change what counts as code. Such a text is shown whole, as code.
    let probed = format!("{safe}\n\nend");
    let code = code_in(&probed);
    let is_open = code.last().is_some_and(|span| span.end == probed.len());
    if is_open || defuse_outside(&probed, &code) != probed {
        return fenced(&text);
    }
    safe
}

/// Text for a sentence or a table cell: one line that shows at most `max_chars`, with no markup.
pub fn inert_line(text: &str, max_chars: usize) -> String {
    let line = single_spaced(&printable(text));
    let line = defuse_everywhere(&keep_start(&line, max_chars, "…"));
    let line = defuse_outside(&line, &[]);
    let markup = regex!(r"[\\`*\[\]<>|~$]|\b_+|_+\b|^[#=+-]|^[0-9]+[.)](?: |$)");
    let escape =
        |found: &regex::Captures| regex!("[[:punct:]]").replace_all(&found[0], r"\$0").into_owned();
    markup.replace_all(&line, escape).into_owned()
}

/// A code block that holds `text` unchanged. Pass it through [`inert`] before posting it.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    let text = text.trim_suffix('\n');
    format!("{fence}\n{text}\n{fence}")
}

/// The start of `text`, in at most `max_chars` with the note of the cut.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    keep_start(text, max_chars, note_within("… (shortened)", max_chars))
}

/// The end of `text`, in at most `max_chars` with the note of the cut.
pub fn tail(text: &str, max_chars: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= max_chars {
        return text.into();
    }
    let note = note_within("(shortened) …", max_chars);
    let kept = text.chars().skip(length - max_chars + note.chars().count());
    note.chars().chain(kept).take(max_chars).collect()
}

fn note_within(note: &str, max_chars: usize) -> &str {
    if note.len() * 2 <= max_chars { note } else { "…" }
}

fn keep_start<'a>(text: &'a str, max_chars: usize, note: &str) -> Cow<'a, str> {
    if text.chars().nth(max_chars).is_none() {
        return text.into();
    }
    let kept = text.chars().take(max_chars.saturating_sub(note.chars().count()));
    kept.chain(note.chars()).take(max_chars).collect()
}

/// Drops control characters, and the marks that reorder text on screen.
fn printable(text: &str) -> String {
    let unprintable = regex!(r"[\p{Cc}\x{202A}-\x{202E}\x{2066}-\x{2069}--\n\t]");
    unprintable.replace_all(&normalized(text), "").into_owned()
}

/// Breaks what code does not protect: a cut can expose a command, a commit message has no code,
/// and markers are looked for in a comment's source.
fn defuse_everywhere(text: &str) -> String {
    let link_to_issue = regex!(
        r"(?i)(?:(?-u:\b)|_)(clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)",
        r"|complet(?:e[sd]?|ing)|implement(?:s|ed|ing)?|refs?|references|part of|relate[sd] to",
        r"|contributes to|towards?|linear issue)[*_~`\]\\]*[:\s][\s*_~`:\[<(\\]*(?:issues?\s+)?",
        r"(?:#[0-9]|[a-z][a-z0-9]{0,9}\\?-[0-9]|https?:",
        r"|[a-z0-9-]{1,39}/[a-z0-9_.-]{1,100}\\?#[0-9])"
    );
    let text = link_to_issue.replace_all(text, |found: &regex::Captures| {
        let (lead, keyword) = found[0].split_at(usize::from(found[0].starts_with('_')));
        let mut letters = keyword.chars();
        let first = letters.next().unwrap_or(JOINER);
        format!("{lead}{first}{JOINER}{}", letters.as_str())
    });
    // A look-alike slash, since a command must stay dead even where invisible characters are lost.
    let text = regex!(r"(?i)/(bellows(?:\s|$))").replace_all(&text, "\u{2215}$1");
    text.replace("<!--", &format!("<{JOINER}!--"))
}

/// The fences and code spans that every renderer agrees on.
fn code_in(text: &str) -> Vec<Range<usize>> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
        .into_offset_iter()
        .filter_map(|(event, span)| match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some(span),
            Event::Code(_) if !text[span.clone()].contains('\n') => Some(span),
            _ => None,
        })
        .collect()
}

fn defuse_outside(text: &str, code: &[Range<usize>]) -> String {
    let mut code = code.iter().peekable();
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        while code.next_if(|span| span.end <= at).is_some() {}
        safe.push(character);
        let is_code = code.peek().is_some_and(|span| span.contains(&at));
        if !is_code && is_live(&text[..at], character, &text[at + character.len_utf8()..]) {
            safe.push(JOINER);
        }
    }
    safe
}

fn is_live(before: &str, character: char, after: &str) -> bool {
    match character {
        // A mention, but not an e-mail address.
        '@' => {
            !before.ends_with(|it: char| it.is_ascii_alphanumeric())
                && after.starts_with(|it: char| it.is_ascii_graphic())
        }
        // HTML, but not an autolink.
        '<' => regex!("^[A-Za-z/!?]").is_match(after) && !regex!("^https?://").is_match(after),
        // An image.
        '!' => after.starts_with('['),
        // An entity, which could spell any of the others.
        '&' => regex!("^(?:#|[A-Za-z0-9]+;)").is_match(after),
        // A link definition, which is not shown.
        ']' => after.starts_with(':'),
        // Linear's fold, which would swallow what follows.
        '+' => after.starts_with("++") && (before.is_empty() || before.ends_with('\n')),
        // Linear turns a link to a profile into a mention.
        '.' => before.ends_with("linear") && regex!(r"^app/[\w-]+/profiles/").is_match(after),
        _ => false,
    }
}
