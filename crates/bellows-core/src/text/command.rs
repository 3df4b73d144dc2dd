//! `/bellows` commands in comments.

use serde::{Deserialize, Serialize};

use super::hidden::Doubt;
use super::lines::{Line, Shape, read_lines, source_of};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// `sha` is 7 to 40 hex digits, in the case in which they were typed.
    Approve {
        sha: Option<String>,
    },
    Fix {
        words: Option<String>,
    },
    Retry,
    Review,
    Cancel,
    Status,
    Help,
    Scope,
    /// Addressed to Bellows, but not one clear command.
    Unknown,
}

impl Command {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Approve { .. } => "approve",
            Self::Fix { .. } => "fix",
            Self::Retry => "retry",
            Self::Review => "review",
            Self::Cancel => "cancel",
            Self::Status => "status",
            Self::Help => "help",
            Self::Scope => "scope",
            Self::Unknown => "unknown",
        }
    }

    fn new(word: &str, argument: Option<&str>) -> Self {
        let word = word.trim_suffix(['.', '!']);
        let is_sha = |text| regex!("^[0-9a-fA-F]{7,40}$").is_match(text);
        let owned = argument.map(str::to_owned);
        match word.to_ascii_lowercase().as_str() {
            "approve" if argument.is_none_or(is_sha) => Self::Approve { sha: owned },
            "fix" => Self::Fix { words: owned },
            "retry" => Self::Retry,
            "review" => Self::Review,
            "cancel" => Self::Cancel,
            "status" => Self::Status,
            "help" => Self::Help,
            "scope" => Self::Scope,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedCommand {
    pub command: Command,
    /// The rest of the command's line.
    pub argument: Option<String>,
    /// The comment after the command's line, short of an e-mail's original.
    pub rest: String,
}

pub fn read_command(text: &str) -> Option<Command> {
    read_typed_command(text).map(|typed| typed.command)
}

pub fn read_typed_command(text: &str) -> Option<TypedCommand> {
    let lines = read_lines(text);
    let lines = before_original_message(&lines);
    let mut commands =
        (0..lines.len()).filter_map(|index| Some((index, command_at(lines, index)?)));
    let (index, (mut command, argument)) = commands.next()?;
    if commands.any(|(_, (other, _))| other != command) {
        command = Command::Unknown;
    }
    Some(TypedCommand {
        argument: argument.filter(|_| command != Command::Unknown).map(str::to_owned),
        command,
        rest: source_of(&lines[index + 1..]),
    })
}

fn command_at(lines: &[Line], index: usize) -> Option<(Command, Option<&str>)> {
    let line = &lines[index];
    let starts_line = regex!(r"(?i-u)^ ?/bellows[ \t]").is_match(&line.source);
    if !starts_line || line.doubt == Some(Doubt::InlineCode) {
        return None;
    }
    let found = regex!(r"^\S+[ \t]+(\S+)(?:\s+(.+))?$").captures(&line.body)?;
    let argument = found.get(2).map(|argument| argument.as_str());
    // GitHub shows a line directly under a quote as part of that quote.
    let under_quote = lines[..index].last().is_some_and(|it| it.shape == Shape::Quote);
    let command = match Command::new(&found[1], argument) {
        Command::Approve { .. } if under_quote || line.doubt.is_some() => Command::Unknown,
        command => command,
    };
    Some((command, argument))
}

fn before_original_message(lines: &[Line]) -> &[Line] {
    let starts_original = |index: usize| {
        let divider = regex!(r"(?i)^[\W_]*(?:original|(?:begin )?forwarded) message[\W_]*$");
        let header = regex!("(?i)^(?:sent|date|to|subject|cc|reply-to) ?:");
        let mut below = lines[index + 1..].iter().filter(|it| it.shape != Shape::Blank);
        divider.is_match(&lines[index].bare)
            || (regex!("(?i)^from ?:").is_match(&lines[index].bare)
                && below.next().is_some_and(|next| header.is_match(&next.bare)))
    };
    let end = (0..lines.len()).find(|&index| starts_original(index));
    &lines[..end.unwrap_or(lines.len())]
}
