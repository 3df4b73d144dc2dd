//! What Bellows may do on a branch that someone else may own.

use super::Slice;
use crate::gate::{Question, Ruling, Word};
use crate::order::Rights;
use crate::route::{Goal, Standing};
use crate::text::Command;

impl Slice {
    /// Whether Bellows may be asked to write to the branch.
    pub fn can_be_fixed(&self) -> bool {
        self.route.standing() != Standing::Fork
            && (self.route.guest.is_none() || self.route.goal == Goal::Deployed)
    }

    /// Whether the newest commit that is not Bellows' own may be run.
    pub(crate) fn is_let_in(&self) -> bool {
        let asked = self.theirs.as_ref().map(|it| it.head.commit.clone());
        let asked = asked.map(|commit| Question::Outsider { commit });
        let allows = |ruling: &Ruling| ruling.word == Word::Review && ruling.question == asked;
        self.route.standing() == Standing::Colleague
            || asked.is_some() && self.rulings.iter().any(allows)
    }

    /// Whether the policy leaves this pull request out, and nobody has asked for it by name.
    pub(crate) fn is_left_out(&self) -> bool {
        let (Some(guest), Some(pull), Some(policy)) =
            (&self.route.guest, &self.pull, self.policy())
        else {
            return false;
        };
        let mut orders = self.orders.iter().map(|received| &received.order);
        policy.pulls.leaves_out(&guest.author, pull)
            && !orders
                .any(|order| order.command == Command::Review && order.by.rights != Rights::None)
    }

    /// Until the policy is known to want it, someone else's pull request hears nothing unasked.
    pub fn is_unwelcomed(&self) -> bool {
        self.route.goal == Goal::Answered
            || self.route.guest.is_some() && (self.base.is_none() || self.is_left_out())
    }
}
