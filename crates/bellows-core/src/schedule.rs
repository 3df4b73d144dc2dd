//! Makes a plan the slice's own: starts the steps that are missing and stops the unwanted runs.

use crate::gate::Gate;
use crate::ids::Time;
use crate::plan::Plan;
use crate::slice::{Slice, Status};
use crate::step::{Attempt, Step};
use crate::view;

/// Returns the new attempts, which the engine must queue in the same transaction.
pub fn adopt(slice: &mut Slice, plan: Plan, now: Time) -> Vec<Attempt> {
    // What no worker has taken up is simply withdrawn. A run is told to stop; a short step reports.
    slice.attempts.retain(|attempt| attempt.claims > 0 || plan.steps.contains(&attempt.step));
    for attempt in &mut slice.attempts {
        attempt.stopping |= attempt.step.is_run() && !plan.steps.contains(&attempt.step);
    }

    let mut started = Vec::new();
    for step in &plan.steps {
        if slice.attempts.iter().all(|attempt| !is_in_the_way(attempt, step)) {
            let id = slice.next_seq();
            let attempt =
                Attempt { id, step: step.clone(), claims: 0, since: now, stopping: false };
            // What the scribe leaves goes with the machine's leftovers. A second clean-up would
            // delete the branch again, which someone may have made anew.
            slice.tidy &= !step.is_run() || plan.reached.is_some();
            slice.attempts.push(attempt.clone());
            started.push(attempt);
        }
    }

    slice.end.clone_from(&plan.reached);
    if let Some(gate) = &plan.gate
        && slice.asked.last() != Some(gate)
    {
        slice.asked.retain(|earlier| earlier != gate);
        slice.asked.push(gate.clone());
    }
    let sentence = view::sentence(slice, &plan);
    let key = |gate: &Option<Gate>| gate.as_ref().map(|gate| gate.key.clone());
    let is_same = sentence == slice.status.sentence && key(&plan.gate) == key(&slice.status.gate);
    let since = if is_same { slice.status.since } else { now };
    let Plan { stage, wait, gate, wake, .. } = plan;
    slice.status = Status { stage, wait, sentence, since, gate, wake };
    started
}

fn is_in_the_way(attempt: &Attempt, step: &Step) -> bool {
    let other = &attempt.step;
    if other == step || other.lane().is_some() && other.lane() == step.lane() {
        return true;
    }
    // Only checks share a slice. Any other work changes the head, the base or the files under them.
    let judging = |step: &Step| matches!(step, Step::Judge { .. });
    let side_by_side = judging(other) && judging(step) && !attempt.stopping;
    !(other.is_errand() || step.is_errand() || side_by_side)
}
