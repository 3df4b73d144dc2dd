//! What became of a delivery. It is stored as the words that people read, which begin with its kind.

use std::fmt;

use crate::slices::without_nul;

/// The index `deliveries_in_trouble` has the same condition.
pub(crate) const IS_IN_TROUBLE: &str = "(outcome like 'failed:%' or outcome like 'waiting:%')";
/// No job will read the delivery again.
pub(crate) const IS_SETTLED: &str = "(outcome <> 'queued' and outcome not like 'waiting:%')";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disposal {
    Queued,
    /// It reached a slice.
    Used(String),
    Ignored(String),
    /// A service is away, so it will be tried again.
    Waiting(String),
    Failed(String),
}

impl Disposal {
    pub(crate) fn column(&self) -> String {
        without_nul(&self.to_string())
    }

    pub(crate) fn from_column(words: Option<&str>) -> Self {
        let Some(words) = words.filter(|words| *words != "queued") else {
            return Self::Queued;
        };
        match words.split_once(": ") {
            Some(("ignored", why)) => Self::Ignored(why.into()),
            Some(("waiting", why)) => Self::Waiting(why.into()),
            Some(("failed", why)) => Self::Failed(why.into()),
            _ => Self::Used(words.into()),
        }
    }
}

impl fmt::Display for Disposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Queued => f.write_str("queued"),
            Self::Used(how) => f.write_str(how),
            Self::Ignored(why) => write!(f, "ignored: {why}"),
            Self::Waiting(why) => write!(f, "waiting: {why}"),
            Self::Failed(why) => write!(f, "failed: {why}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Disposal::{self, Failed, Ignored, Queued, Used, Waiting};

    #[test]
    fn each_kind_is_read_back_as_it_was_stored() {
        let why = || "GitHub: failed: 502".to_owned();
        for disposal in [Queued, Used(why()), Ignored(why()), Waiting(why()), Failed(why())] {
            assert_eq!(Disposal::from_column(Some(&disposal.column())), disposal);
        }
        assert_eq!(Disposal::from_column(None), Queued);
    }
}
