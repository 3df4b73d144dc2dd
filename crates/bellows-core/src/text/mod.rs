//! Reads what agents and people write, and makes their text safe to post.
//!
//! A reader reports what a text says and applies no policy. Where a text can be read in two ways,
//! it takes the one that does not approve.

/// A regular expression that is compiled once.
macro_rules! regex {
    ($($part:expr),+ $(,)?) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(&[$($part),+].concat()).expect("the pattern is valid")
        });
        &*REGEX
    }};
}

mod answers;
mod branch;
mod brief;
mod command;
mod fence;
mod files;
mod findings;
mod hidden;
mod inline;
mod inspect;
mod keys;
mod lines;
mod outgoing;
mod qa;
mod report;
mod review;
mod sections;
mod verdict;

pub use answers::{Answer, CriterionAnswer};
pub use branch::branch_name;
pub use brief::{BriefText, read_brief, title_of};
pub use command::{Command, TypedCommand, read_command, read_typed_command};
pub use findings::{Finding, Remark, Severity};
pub(crate) use inline::single_spaced;
pub use inspect::{Kind, inspect};
pub use keys::issue_keys;
pub use outgoing::{fenced, inert, inert_line, shorten, tail};
pub use qa::{QaReport, QaResult, QaRow, QaVerdict, read_qa};
pub use report::{BuilderReport, read_report};
pub use review::{Review, ReviewVerdict, read_review};
