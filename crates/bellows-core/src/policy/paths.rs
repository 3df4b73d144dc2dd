//! Sets of paths, written in gitignore syntax.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub(crate) struct PathSet(Gitignore);

impl PathSet {
    /// Leaves out any pattern that [`PathSet::check`] refuses; a policy holds none.
    pub(crate) fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut builder = builder();
        for pattern in patterns {
            builder.add_line(None, pattern.as_ref()).ok();
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    /// Also refuses what git would accept and never match, since that is a gate that never asks.
    pub(super) fn check(pattern: &str) -> Result<(), String> {
        let path = pattern.trim_prefix('!');
        let fault = if path.trim().trim_matches('/').is_empty() {
            "it is empty".into()
        } else if path.starts_with('#') {
            "`#` starts a comment; write `\\#`".into()
        } else if path.starts_with(char::is_whitespace) {
            "it starts with a space".into()
        } else if path.split('/').any(|part| matches!(part, "." | "..")) {
            "write it from the repository's root, without `.` or `..`".into()
        } else {
            match builder().add_line(None, pattern).and_then(|it| it.build()) {
                Ok(_) => return Ok(()),
                Err(ignore::Error::Glob { err, .. }) => err,
                Err(error) => error.to_string(),
            }
        };
        Err(format!("bad path pattern `{pattern}`: {fault}"))
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        self.0.matched_path_or_any_parents(path.trim_start_matches('/'), false).is_ignore()
    }
}

fn builder() -> GitignoreBuilder {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    // On a Mac, `.Bellows/` is `.bellows/`. The call cannot fail.
    builder.case_insensitive(true).ok();
    builder
}
