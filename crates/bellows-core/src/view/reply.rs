//! Answers to commands.

use super::words::phrase;
use crate::order::{Declined, Order, Reply};

const HELP: &str = "Put one of these on a line of its own:

- `/bellows approve`: yes to the open question. Add a commit's SHA to approve deploying it once its checks pass.
- `/bellows fix` and your words: send the builder back, or answer its question.
- `/bellows review`: judge the current commit again.
- `/bellows retry`: run the step that failed again.
- `/bellows cancel`: drop the work.
- `/bellows status`: say what it is waiting for.
- `/bellows scope`: draft acceptance criteria, on a Linear issue.";

pub(super) fn comment(order: &Order, reply: &Reply) -> String {
    format!("**To {}:** {}", phrase(&order.by.name), reply_text(reply))
}

/// As inert Markdown.
pub fn reply_text(reply: &Reply) -> String {
    let declined = match reply {
        Reply::Done => return "Done.".into(),
        Reply::Help => return HELP.into(),
        Reply::Status(sentence) => return crate::text::inert_line(sentence, 1000),
        Reply::Declined(declined) => declined,
    };
    match declined {
        Declined::NotUnderstood => {
            return format!("That is not a command, so nothing was done. {HELP}");
        }
        Declined::HeadMoved { meant, head } => {
            return format!(
                "Not approved. That was for commit `{meant}`, but the branch is now at `{}`. \
                 Approve again when Bellows asks about that one.",
                head.short()
            );
        }
        Declined::NoRights => {
            "Nothing was done: you do not have permission. A command needs write access on \
             GitHub or full membership on Linear, and a place in `approvers` where that is set."
        }
        Declined::NotAnApprover => {
            "Not approved. On Linear, only those listed in `approvers` have permission to \
             approve a deploy. Approve on the pull request instead."
        }
        Declined::NotStarted => {
            "Bellows is not working on this. An issue starts in Detailed, and a pull request \
             with `/bellows review`."
        }
        Declined::Ended => "Nothing was done: this work is over.",
        Declined::CriteriaChanged => {
            "Not approved. The criteria were edited after that card, so the checks run again."
        }
        Declined::TooEarly => {
            "Not approved. You wrote that before the open question was asked. Read it, then answer."
        }
        Declined::Overtaken => {
            "Not approved. After you wrote that, someone asked for a fix or a new review. \
             Approve again when Bellows asks."
        }
        Declined::Repeat => {
            "You approved this commit moments ago, so this counts as a repeat and answers no \
             second question. To answer the next one, wait a little and approve again."
        }
        Declined::NothingToApprove => "Nothing is waiting for approval.",
        Declined::NotApprovable => {
            "That cannot be approved away. The question lists the commands that answer it."
        }
        Declined::NothingToRetry => "Nothing has failed, so there is nothing to retry.",
        Declined::CannotPush => {
            "Bellows cannot push to this branch, so only its author can change it."
        }
        Declined::NotLetIn => {
            "Nothing was done: a builder would run this commit's code. Look it over, and say \
             `/bellows review` first."
        }
        Declined::AlreadyMerged => {
            "Nothing was done: this is merged already. A repair needs an issue of its own."
        }
        Declined::NothingToReview => "There is no pushed commit to review yet.",
        Declined::ScopeElsewhere => {
            "Criteria are drafted on a Linear issue, by the crew's `scope` agent. Ask there, \
             and check that the crew has one."
        }
    }
    .to_owned()
}
