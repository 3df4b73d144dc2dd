//! A reviewer's answers to the criteria.

use serde::{Deserialize, Serialize};

use super::findings::Location;
use super::inline::{ac_label, after_separator};
use super::lines::{Line, Shape, criterion_of_row};
use super::verdict::CONDITION;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CriterionAnswer {
    pub criterion: u32,
    pub answer: Answer,
    pub note: String,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Met,
    NotCheckable,
    NotMet,
}

/// A hedged `met` is no answer at all, so that the reviewer is asked again.
pub(super) fn answer_of(line: &Line) -> Option<CriterionAnswer> {
    let (criterion, answer, note) = if line.shape == Shape::TableRow {
        in_row(&line.bare_cells())?
    } else {
        let (criterion, rest) = ac_label(&line.bare)?;
        let title = regex!(r"^\([^)]*\)").find(rest).map_or(0, |it| it.end());
        let (answer, note) = starting(after_separator(&rest[title..]))?;
        (criterion, answer, note.to_owned())
    };
    let is_withheld = answer == Answer::Met && line.is_unticked();
    (!is_withheld).then_some(CriterionAnswer { criterion, answer, note })
}

fn in_row(cells: &[String]) -> Option<(u32, Answer, String)> {
    let answers = cells.iter().enumerate().filter_map(|(column, cell)| {
        let (answer, note) = starting(ac_label(cell).map_or(cell, |(_, rest)| rest))?;
        Some((answer, column, note))
    });
    let (answer, column, note) = answers.max_by_key(|&(answer, ..)| answer)?;
    let later = cells[column + 1..].iter().map(String::as_str);
    let mut notes: Vec<_> = [note].into_iter().chain(later).collect();
    notes.retain(|note| !note.is_empty());
    Some((criterion_of_row(cells)?, answer, notes.join(" · ")))
}

fn starting(text: &str) -> Option<(Answer, &str)> {
    let words = regex!(
        r"(?i)^(?:(met)|(not[ _-]checkable)|unmet",
        r"|(?:not(?: yet| fully)?|(?:only )?(?:partially|partly)|mostly)[ _-]met)\b"
    );
    let found = words.captures(text)?;
    let rest = &text[found[0].len()..];
    let answer = match (found.get(1), found.get(2)) {
        (Some(_), _) if is_hedge(rest) => return None,
        (Some(_), _) => Answer::Met,
        (_, Some(_)) => Answer::NotCheckable,
        _ => Answer::NotMet,
    };
    Some((answer, after_separator(rest.trim_prefix('.'))))
}

/// Whether what follows `met` is anything but evidence.
fn is_hedge(rest: &str) -> bool {
    let hedge = regex!(
        r"(?i)^[^\w?]*(?:\?|",
        CONDITION,
        r"|(?:but|except|only|not|unmet|partial(?:ly)?|partly|in part|mostly|however|(?:al)?though",
        r"|probably|maybe|apart from|other than|i think)(?:$|[ ,)]|\.(?: |$)))"
    );
    let is_set_apart = regex!(r"^(?:$| ?[·•—–:,;.(]| -)").is_match(rest);
    let lead = regex!("(?i)^ (?:(?:at|in|by|see) )?").find(rest);
    let is_location = lead.is_some_and(|lead| Location::starting(&rest[lead.end()..]).is_some());
    hedge.is_match(rest) || !(is_set_apart || is_location)
}
