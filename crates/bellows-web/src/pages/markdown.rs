//! Markdown as HTML that can do nothing: no raw HTML, no images, and only http(s) links.

use maud::{Html, ToHtml, html};
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::parts::{Tone, is_web_address};

/// The signs that start a check's line. Not every device has them, so icons stand in.
const SIGNS: [(&str, Tone); 3] = [("✅ ", Tone::Good), ("❌ ", Tone::Bad), ("⚠️ ", Tone::Warn)];

pub(super) fn prose(markdown: &str) -> Html {
    let mut out = String::new();
    let mut closers = Vec::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => closers.push(open(&tag, &mut out)),
            Event::End(_) => out.push_str(closers.pop().unwrap_or_default()),
            Event::Text(text) if out.ends_with("<li>") || out.ends_with("<p>") => {
                let signed = |(sign, tone)| Some(html! { (tone) (text.strip_prefix(sign)?) });
                let line = SIGNS.into_iter().find_map(signed);
                out.push_str(&line.unwrap_or_else(|| text.to_html()).into_string());
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                out.push_str(&text.to_html().into_string());
            }
            Event::Code(code) => out.push_str(&html! { code { (code) } }.into_string()),
            Event::SoftBreak | Event::HardBreak => out.push_str("<br>"),
            Event::Rule => out.push_str("<hr>"),
            _ => {}
        }
    }
    html! { div.prose { (Html::from_already_escaped(out)) } }
}

/// Writes the start of an element, and returns its end.
fn open(tag: &Tag, out: &mut String) -> &'static str {
    let (start, end) = match tag {
        Tag::Paragraph | Tag::HtmlBlock => ("<p>", "</p>"),
        // Someone else's headings have no place in the page's outline.
        Tag::Heading { .. } => ("<p><strong>", "</strong></p>"),
        Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>"),
        Tag::CodeBlock(_) => ("<pre>", "</pre>"),
        Tag::List(None) => ("<ul>", "</ul>"),
        Tag::List(Some(first)) => {
            out.push_str(&format!("<ol start=\"{first}\">"));
            return "</ol>";
        }
        Tag::Item => ("<li>", "</li>"),
        Tag::Table(_) => ("<table>", "</table>"),
        Tag::TableHead | Tag::TableRow => ("<tr>", "</tr>"),
        Tag::TableCell => ("<td>", "</td>"),
        Tag::Emphasis => ("<em>", "</em>"),
        Tag::Strong => ("<strong>", "</strong>"),
        Tag::Strikethrough => ("<del>", "</del>"),
        Tag::Link { dest_url, .. } if is_web_address(dest_url) => {
            out.push_str("<a rel=\"noreferrer nofollow\" href=\"");
            out.push_str(&dest_url.to_html().into_string());
            ("\">", "</a>")
        }
        _ => ("", ""),
    };
    out.push_str(start);
    end
}

#[cfg(test)]
mod tests {
    fn inside(markdown: &str) -> String {
        let whole = super::prose(markdown).into_string();
        whole.replace("<div class=\"prose\"><p>", "").replace("</p></div>", "")
    }

    #[test]
    fn html_stays_text() {
        assert_eq!(inside("<script>x</script>"), "&lt;script&gt;x&lt;/script&gt;");
        assert_eq!(inside("a <b> `<i>`"), "a &lt;b&gt; <code>&lt;i&gt;</code>");
    }

    #[test]
    fn only_web_links_are_links_and_images_are_not_loaded() {
        assert_eq!(
            inside("[a](javascript:alert(1)) [b](/sign-out) ![c](https://x.test/c)"),
            "a b c"
        );
        assert_eq!(
            inside("[a](<https://x.test/\"b>)"),
            "<a rel=\"noreferrer nofollow\" href=\"https://x.test/&quot;b\">a</a>"
        );
    }
}
