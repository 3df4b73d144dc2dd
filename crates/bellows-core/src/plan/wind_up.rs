//! After the end: clean up, and write the record. Nothing here can undo the end or ask a question.

use super::{Halt, Planner, Rung, Stage, Wait};
use crate::run::Role;
use crate::slice::End;
use crate::step::Step;

impl Planner<'_> {
    pub(super) fn wind_up(&self, end: &End) -> Box<Halt> {
        let stage = match end {
            End::Merged { .. } if self.slice.targets_base() => Stage::Deployed,
            End::Merged { .. } | End::Done => Stage::Done,
            End::Cancelled { .. } => Stage::Cancelled,
        };
        self.chores(stage).err().unwrap_or_else(|| Halt::wait(stage, Wait::Nothing))
    }

    fn chores(&self, stage: Stage) -> Rung {
        let slice = self.slice;
        let give_up_quietly = |chore: Rung| match chore {
            Err(halt) if halt.gate.is_some() => Ok(()),
            chore => chore,
        };
        // The scribe's vendor may be away for hours, so the branch and worktrees do not wait for it.
        if !slice.tidy {
            give_up_quietly(Err(self.want(stage, Step::CleanUp)))?;
        }
        let has_record = stage == Stage::Deployed && slice.is_judged();
        let scribe = self.world.house.crew.scribe.as_ref().filter(|_| has_record);
        give_up_quietly(self.advise(stage, scribe, Role::Scribe))?;
        if slice.advice(Role::Scribe).is_some() && !slice.record_handed_over {
            give_up_quietly(Err(self.want(stage, Step::HandOverRecord)))?;
        }
        Ok(())
    }
}
