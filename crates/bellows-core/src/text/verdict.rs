//! The verdict of a review or a QA report. Both follow one set of rules, in different words.

use regex::Regex;

use super::inline::undecorated;
use super::lines::{Line, Shape};

pub(super) const CONDITION: &str =
    r"(?:if|only if|once|unless|provided|pending|assuming|as long as|subject to)\b";

/// What may follow a rejection on its line.
pub(super) const REASON: &str = r"(?:$| ?[:—–]| -|-+(?: |$)|--)";

/// Patterns for a line in lower case, without its decoration, label and full stop.
pub(super) struct Words {
    pub approval: &'static Regex,
    /// Approves only after a `Verdict` label.
    pub labelled_approval: Option<&'static Regex>,
    pub rejection: &'static Regex,
    pub escalation: Option<&'static Regex>,
    /// No verdict, but enough to cancel an approval.
    pub objection: &'static Regex,
}

pub(super) enum Verdict {
    Approval,
    Rejection,
    Escalation(Option<String>),
}

enum Said {
    Verdict(Verdict),
    Objection,
}

pub(super) fn verdict_of(lines: &[Line], words: &Words) -> Option<Verdict> {
    let (mut approved, mut rejected, mut objected) = (false, false, false);
    let mut escalation = None;
    let mut above = Above::default();
    for (index, line) in lines.iter().enumerate() {
        if matches!(line.shape, Shape::Blank | Shape::Underline) {
            continue;
        }
        let text = undecorated(&line.body).to_ascii_lowercase();
        match said(line, &text, above.is_label, words) {
            Some(Said::Verdict(Verdict::Approval)) => {
                let conditional = above.is_condition || starts_with_condition(&lines[index + 1..]);
                approved |= !conditional && is_beyond_doubt(line);
            }
            Some(Said::Verdict(Verdict::Rejection)) => rejected = true,
            Some(Said::Verdict(verdict)) => escalation = escalation.or(Some(verdict)),
            Some(Said::Objection) => objected = true,
            None => {}
        }
        above = above.followed_by(&text);
    }
    match (approved, rejected, escalation) {
        (true, false, None) if !objected => Some(Verdict::Approval),
        (false, true, None) => Some(Verdict::Rejection),
        (false, false, escalation) => escalation,
        _ => None,
    }
}

/// What the previous non-blank line means for this one.
#[derive(Clone, Copy, Default)]
struct Above {
    is_label: bool,
    is_condition: bool,
}

impl Above {
    fn followed_by(self, text: &str) -> Self {
        let is_label = regex!("^(?:final )?verdict ?:?$").is_match(text);
        let is_condition = text.ends_with(':') && regex!(r"\b", CONDITION).is_match(text);
        Self { is_label, is_condition: is_condition || (is_label && self.is_condition) }
    }
}

fn said(line: &Line, text: &str, under_label: bool, words: &Words) -> Option<Said> {
    if line.is_unticked() {
        return None;
    }
    let label = regex!("^(?:final[ _])?verdict ?: ?").find(text);
    let labelled = under_label || label.is_some();
    let text = without_full_stop(&text[label.map_or(0, |label| label.end())..]);
    let is_escalation = |text: &str| words.escalation.is_some_and(|it| it.is_match(text));

    if !line.is_item() {
        let approves_with_label = words.labelled_approval.is_some_and(|it| it.is_match(text));
        if words.approval.is_match(text) || (labelled && approves_with_label) {
            return Some(Said::Verdict(Verdict::Approval));
        } else if words.rejection.is_match(text) {
            return Some(Said::Verdict(Verdict::Rejection));
        } else if is_escalation(text) {
            return Some(Said::Verdict(Verdict::Escalation(sentence_of(line))));
        } else if words.objection.is_match(text) || regex!(r"^not[ _]approved\b").is_match(text) {
            return Some(Said::Objection);
        }
    }

    // In a bullet, in code or under an unknown label, a no still cancels a yes.
    let loose =
        regex!(r#"^[^\w"“]*(?:[0-9]+[.)] )?(?:(?:\w+ )?verdict\W+)?|[`\]]"#).replace_all(text, "");
    let refuses = words.rejection.is_match(&loose)
        || is_escalation(&loose)
        || regex!(r"^(?:do[ _]not|don['’]t)[ _]approve\b|^not[ _]approved", REASON)
            .is_match(&loose)
        || (labelled
            && regex!("^(?:fail(?:ed)?|reject|block(?:ed)?|red)", REASON).is_match(&loose));
    refuses.then_some(Said::Objection)
}

fn without_full_stop(text: &str) -> &str {
    text.trim_suffix('.').trim_end()
}

fn sentence_of(escalation: &Line) -> Option<String> {
    let sentence = regex!("(?i)escalate ?: ?(.+)").captures(&escalation.bare)?;
    Some(sentence[1].to_owned())
}

fn starts_with_condition(below: &[Line]) -> bool {
    let next = below.iter().find(|line| line.shape != Shape::Underline);
    next.is_some_and(|line| regex!(r"(?i)^[\W_]*", CONDITION).is_match(&undecorated(&line.body)))
}

/// Indented text may be a code block, and a stray asterisk a footnote or a sentence cut short.
fn is_beyond_doubt(line: &Line) -> bool {
    let runs = regex!(r"\*+").find_iter(&line.body).count();
    let is_paired = runs != 1 && line.body.matches('*').count().is_multiple_of(2);
    line.doubt.is_none() && line.indent < 4 && is_paired
}
