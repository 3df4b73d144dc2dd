//! Checks on the policy file's values that can say where in the file a fault is.

use std::time::Duration;

use regex::Regex;
use toml::Spanned;

use super::{POLICY_FILE, PathSet};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{POLICY_FILE}, line {line}, column {column}: {message}")]
pub struct PolicyError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl PolicyError {
    pub(super) fn unreadable() -> Self {
        Source("").error(0, "the file cannot be read as text")
    }
}

pub(super) type Checked<T> = Result<T, PolicyError>;
pub(super) type Text = Spanned<String>;

const LONGEST_TIMEOUT: Duration = Duration::from_hours(24);

/// The text of a policy file.
#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub &'a str);

impl Source<'_> {
    pub fn error(self, offset: usize, message: impl Into<String>) -> PolicyError {
        let before = self.0.get(..offset).unwrap_or(self.0);
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        PolicyError {
            line: before.matches('\n').count() + 1,
            column: last_line.chars().count() + 1,
            message: message.into(),
        }
    }

    pub fn require<T>(self, holds: bool, value: &Spanned<T>, message: &str) -> Checked<()> {
        if holds { Ok(()) } else { Err(self.error(value.span().start, message)) }
    }

    pub fn text(self, value: Text) -> Checked<String> {
        let text = value.get_ref();
        self.require(!text.trim().is_empty(), &value, "this cannot be empty")?;
        self.require(!text.contains('\0'), &value, "this cannot hold a NUL")?;
        Ok(value.into_inner())
    }

    pub fn texts(self, values: Vec<Text>) -> Checked<Vec<String>> {
        values.into_iter().map(|value| self.text(value)).collect()
    }

    /// A path inside the repository, with no slash at either end.
    pub fn path(self, value: Text) -> Checked<String> {
        let path = value.get_ref().trim_start_matches("./");
        let path = path.trim_end_matches('/');
        let inside = !path.contains(char::is_control)
            && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        self.require(inside, &value, "expected a path inside the repository")?;
        Ok(path.to_owned())
    }

    pub fn globs(self, values: Vec<Text>) -> Checked<Vec<String>> {
        if let Some(first) = values.first() {
            self.require(
                values.iter().any(|value| !value.get_ref().starts_with('!')),
                first,
                "exceptions alone match nothing; put `*` before them",
            )?;
        }
        self.each(values, PathSet::check)
    }

    pub fn regexes(self, values: Vec<Text>) -> Checked<Vec<String>> {
        self.each(values, |pattern| match Regex::new(pattern) {
            Ok(_) if pattern.is_empty() => Err("this cannot be empty".into()),
            Ok(_) => Ok(()),
            Err(error) => {
                // The lines above the last one draw the pattern, which the position replaces.
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default();
                let cause = cause.trim_start_matches("error: ");
                Err(format!("bad regular expression `{pattern}`: {cause}"))
            }
        })
    }

    pub fn timeout(self, value: Text) -> Checked<Duration> {
        humantime::parse_duration(value.get_ref())
            .ok()
            .filter(|timeout| (Duration::from_secs(1)..=LONGEST_TIMEOUT).contains(timeout))
            .ok_or_else(|| {
                let message = "expected a time from 1s to 24h, such as \"30m\"";
                self.error(value.span().start, message)
            })
    }

    fn each(
        self,
        values: Vec<Text>,
        check: impl Fn(&str) -> Result<(), String>,
    ) -> Checked<Vec<String>> {
        let checked = |value: Text| match check(value.get_ref()) {
            Ok(()) => Ok(value.into_inner()),
            Err(message) => Err(self.error(value.span().start, message)),
        };
        values.into_iter().map(checked).collect()
    }
}
