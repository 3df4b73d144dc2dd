//! The last word, which is a person's.

use serde::{Deserialize, Serialize};

use super::{Planner, Rung, Stage};
use crate::gate::Question;
use crate::ids::Sha;

/// Proof that this commit passed every rung and that a person approved it. Only this file makes
/// one, and no merge can be asked for without it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cleared {
    commit: Sha,
    /// The commit whose files the merge should have: this one, or its trial merge.
    verified: Sha,
    approved_by: String,
}

impl Cleared {
    pub fn commit(&self) -> &Sha {
        &self.commit
    }

    pub fn verified(&self) -> &Sha {
        &self.verified
    }

    pub(crate) fn approved_by(&self) -> &str {
        &self.approved_by
    }
}

impl Planner<'_> {
    pub(super) fn approve(&self) -> Rung<Cleared> {
        let subject = self.subject();
        let trial = self.slice.trial.as_ref().filter(|trial| trial.of == subject.commit);
        let verified = trial.map_or(&subject.commit, |trial| &trial.commit).clone();
        match self.slice.deploy_approval() {
            Some(ruling) => {
                Ok(Cleared { commit: subject.commit, verified, approved_by: ruling.by.clone() })
            }
            None => {
                Err(self.ask(Stage::ReadyToDeploy, Question::Deploy, vec![subject.deploy_digest()]))
            }
        }
    }
}
