//! Records an event as facts. What follows from those facts is the planner's business.

mod finished;
mod issue;
mod orders;
mod pull;

use crate::check::Check;
use crate::event::{Event, Refusal};
use crate::evidence::{Detail, Evidence, Subject, Verdict};
use crate::ids::{Seq, Time};
use crate::outside::Service;
use crate::release::Operation;
use crate::slice::{End, Slice};
use crate::step::{Failure, FailureKind, Step};
use crate::world::World;

/// A step whose worker has died this often may be what kills it.
const MAX_CLAIMS: u32 = 5;

/// On a refusal the slice is unchanged.
pub fn apply(slice: &mut Slice, event: Event, world: &World) -> Result<(), Refusal> {
    match event {
        Event::Hinted(service) => hint(slice, service),
        Event::Moved(to, at) => issue::moved(slice, to, at, world),
        Event::SessionOpened(session) => slice.agent_session = Some(session),
        Event::SawEndedIssue(issue) => slice.issue = Some(*issue),
        Event::Commanded(order) => orders::receive(slice, *order)?,
        Event::Claimed(attempt) => claim(slice, attempt, world)?,
        Event::Finished(fence, report) => finished::record(slice, fence, *report, world)?,
        Event::Dequeued(reason) => {
            slice.enqueued.iter_mut().for_each(|entry| entry.dropped = Some(reason.clone()));
            hint(slice, Service::GitHub);
        }
        // Every poll is then overdue.
        Event::Woke => slice.looks.values_mut().for_each(|look| look.at = Time::default()),
        Event::Tick => {}
    }
    issue::honour_withdrawal(slice);
    pull::note_ci(slice, world);
    orders::settle(slice, world);
    Ok(())
}

fn hint(slice: &mut Slice, service: Service) {
    let seq = slice.next_seq();
    slice.looks.entry(service).or_default().hinted = seq;
}

fn claim(slice: &mut Slice, id: Seq, world: &World) -> Result<(), Refusal> {
    let place =
        slice.attempts.iter().position(|attempt| attempt.id == id).ok_or(Refusal::Fenced)?;
    let attempt = &mut slice.attempts[place];
    // Other slices may have met an outage, or spent the day's budget, while it was queued.
    if let Some((by, _)) = attempt.step.agent()
        && attempt.claims == 0
        && (world.pause(&by.vendor).is_some() || world.spent_day().is_some())
    {
        slice.attempts.remove(place);
        return Ok(());
    }
    attempt.claims += 1;
    attempt.since = world.now;
    let cause = match attempt.step {
        Step::Operate(Operation::Deploy | Operation::Rollback, _) if attempt.claims > 1 => {
            "Bellows stopped while it ran, so its end is unknown. Look before you retry".to_owned()
        }
        _ if attempt.claims > MAX_CLAIMS && attempt.step.is_run() => {
            format!("Bellows itself stopped during it, {MAX_CLAIMS} times")
        }
        _ => return Ok(()),
    };
    let attempt = slice.attempts.remove(place);
    finished::set_back(slice, &attempt, Failure::new(FailureKind::Refused, cause), world.now);
    Ok(())
}

fn cancel(slice: &mut Slice, why: String) {
    slice.end.get_or_insert(End::Cancelled { why });
}

fn add_evidence(
    slice: &mut Slice,
    check: Check,
    subject: Subject,
    (verdict, detail): (Verdict, Detail),
    at: Time,
) {
    let (seq, turn) = (slice.next_seq(), slice.writes.len());
    slice.evidence.push(Evidence { seq, at, check, subject, turn, verdict, detail });
}
