//! Plain text for a terminal, and answers from it.

use std::io::{IsTerminal, Write};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::Serialize;

/// Prints a result. A reader that has gone away is no failure.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{}", printable(text));
}

/// Prints a result for programs. Says whether anybody is still reading.
pub fn print_json(value: &impl Serialize) -> anyhow::Result<bool> {
    Ok(writeln!(std::io::stdout(), "{}", printable_json(value)?).is_ok())
}

/// Prints progress or a question, apart from the results.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn has_person() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` at the end of the input.
pub async fn ask(prompt: &str) -> Option<String> {
    let _ = write!(std::io::stderr(), "{} ", printable(prompt));
    let (sender, answer) = tokio::sync::oneshot::channel();
    // Not one of the runtime's threads, for which it would wait after Ctrl-C.
    std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
    Some(answer.await.ok()??.ok()?.trim().to_owned())
}

/// One word of a shell line.
pub fn quoted(word: &str) -> String {
    let word = printable(word);
    shlex::try_quote(&word).map(Into::into).unwrap_or_default()
}

/// Not those that move the cursor, or reorder or hide text.
fn is_printable(c: char) -> bool {
    let is_hidden = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    matches!(c, '\n' | '\t') || !c.is_control() && !is_hidden
}

fn printable(text: &str) -> String {
    text.replace(|c| !is_printable(c), "")
}

/// A program needs every character, so here the others are escaped.
fn printable_json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut escaped = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if is_printable(c) {
            escaped.push(c);
        } else {
            escaped += &format!("\\u{:04x}", u32::from(c));
        }
    }
    Ok(escaped)
}

/// Markdown as it reads: no escapes or emphasis, and quotes and code indented.
pub fn plain(markdown: &str) -> String {
    let mut page = Page::default();
    let mut numbers = Vec::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => page.write(&text),
            Event::Code(code) => page.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => page.end_lines(1),
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_)) => page.depth += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock) => {
                page.depth -= 1;
                page.end_lines(2);
            }
            Event::Start(Tag::List(first)) => numbers.push(first),
            Event::Start(Tag::Item) => {
                page.end_lines(1);
                match numbers.last_mut() {
                    Some(Some(number)) => {
                        page.write(&format!("{number}. "));
                        *number += 1;
                    }
                    _ => page.write("- "),
                }
                page.depth += 1;
            }
            Event::End(TagEnd::Item) => page.depth -= 1,
            Event::End(TagEnd::List(_)) => {
                numbers.pop();
                page.end_lines(if numbers.is_empty() { 2 } else { 1 });
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => page.end_lines(2),
            _ => {}
        }
    }
    printable(page.text.trim_end())
}

#[derive(Default)]
struct Page {
    text: String,
    depth: usize,
}

impl Page {
    fn write(&mut self, text: &str) {
        const DEEPEST: usize = 8;
        for line in text.split_inclusive('\n') {
            if line != "\n" && (self.text.is_empty() || self.text.ends_with('\n')) {
                self.text.push_str(&"  ".repeat(self.depth.min(DEEPEST)));
            }
            self.text.push_str(line);
        }
    }

    fn end_lines(&mut self, count: usize) {
        while !self.text.is_empty() && !self.text.ends_with(&"\n".repeat(count)) {
            self.text.push('\n');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_reads_as_plain_text() {
        let markdown =
            "**Review, by a\\_b**\n\n> One `x_y`\n> two\n>\n> 1. a\n> 2. b\n\n- c\n  - d";
        let text = "Review, by a_b\n\n  One `x_y`\n  two\n\n  1. a\n  2. b\n\n- c\n  - d";
        assert_eq!(plain(markdown), text);
    }

    #[test]
    fn json_keeps_every_character_and_steers_no_terminal() {
        let json = printable_json(&"é\u{1b}\u{9b}\u{202e}").unwrap();
        assert_eq!(json, r#""é\u001b\u009b\u202e""#);
    }

    #[test]
    fn nothing_that_steers_a_terminal_is_left_even_as_an_entity() {
        assert_eq!(plain("a\u{1b}[2J &#27;]0;b\u{7} \u{9b}c\u{202e}"), "a[2J ]0;b c");
    }
}
