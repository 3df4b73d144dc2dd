//! Storing webhooks. Those that arrive while one commit waits for the disk share the next.

use std::sync::Arc;

use anyhow::Result;
use bellows_core::outside::{Delivery, Service};
use sqlx::{PgExecutor, PgPool};
use tokio::sync::{mpsc, oneshot};

use crate::deliveries::{pack, service_column};
use crate::news::{INBOX_CHANNEL, OUTCOME_CHANNEL};
use crate::slices::{repo_column, without_nul};
use crate::{Dismissal, Store};

const BATCH: usize = 64;
/// A larger delivery is stored by itself, so that it holds up no other.
const SHARED_BYTES: usize = 256 << 10;

struct Arrival {
    service: Service,
    guid: String,
    event: String,
    body: Vec<u8>,
    dismissal: Option<Dismissal>,
}

impl Arrival {
    fn new(
        Delivery { service, guid, event, json }: Delivery,
        dismissal: Option<Dismissal>,
    ) -> Self {
        Self { service, guid, event: without_nul(&event), body: pack(&json), dismissal }
    }
}

type Waiting = (Arrival, oneshot::Sender<Result<(), Arc<sqlx::Error>>>);

#[derive(Clone)]
pub(crate) struct Intake(mpsc::UnboundedSender<Waiting>);

impl Intake {
    /// It keeps a connection of its own, so that no sender waits behind slices and pages. Its task
    /// ends with the last clone.
    pub fn start(like: &PgPool) -> Self {
        let options = like.options().clone().max_connections(1).min_connections(1);
        let pool = options.connect_lazy_with((*like.connect_options()).clone());
        let (sender, queue) = mpsc::unbounded_channel();
        tokio::spawn(store_in_batches(pool, queue));
        Self(sender)
    }
}

impl Store {
    /// Returns once the delivery is on disk. A repeat stores nothing.
    ///
    /// `dismiss` is as for [`Self::sort_deliveries`]. Asking it now spares most of a flood the inbox.
    pub async fn receive(
        &self,
        delivery: Delivery,
        dismiss: impl Fn(&Delivery) -> Option<Dismissal>,
    ) -> Result<()> {
        if delivery.json.len() > SHARED_BYTES {
            let arrival = tokio::task::spawn_blocking(|| Arrival::new(delivery, None)).await?;
            return Ok(insert(&self.pool, vec![arrival]).await?);
        }
        let dismissal = Dismissal::of(&delivery, dismiss);
        let (answer, stored) = oneshot::channel();
        // Should this fail, the dropped `answer` says so.
        let _ = self.intake.0.send((Arrival::new(delivery, dismissal), answer));
        Ok(stored.await??)
    }
}

async fn store_in_batches(pool: PgPool, mut queue: mpsc::UnboundedReceiver<Waiting>) {
    let (mut waiting, mut kept) = (Vec::new(), None);
    while queue.recv_many(&mut waiting, BATCH).await > 0 {
        let (arrivals, mut answers): (Vec<_>, Vec<_>) = waiting.drain(..).unzip();
        let storing = async {
            let mut connection = match kept.take() {
                Some(connection) => connection,
                None => pool.acquire().await?,
            };
            insert(&mut *connection, arrivals).await?;
            // The pool tests what is given back to it, and the next batch would wait for that.
            kept = (!queue.is_empty()).then_some(connection);
            Ok(())
        };
        let stored = storing.await.map_err(Arc::new);
        // Those behind would otherwise wait out this timeout and then their own.
        if matches!(stored.as_ref().map_err(Arc::as_ref), Err(sqlx::Error::PoolTimedOut)) {
            answers.extend(std::iter::from_fn(|| Some(queue.try_recv().ok()?.1)));
        }
        for answer in answers {
            // Its sender may have hung up.
            let _ = answer.send(stored.clone());
        }
    }
}

/// In the order of their ids, so that two processes with the same repeats cannot deadlock.
async fn insert(executor: impl PgExecutor<'_>, mut arrivals: Vec<Arrival>) -> sqlx::Result<()> {
    arrivals.sort_by(|one, other| one.guid.cmp(&other.guid));
    let dismissals = || arrivals.iter().map(|it| it.dismissal.as_ref());
    let exceptions = || dismissals().map(|it| it?.unless.as_ref());
    sqlx::query(
        "with stored as (
             insert into deliveries (service, guid, event, body, outcome)
             select service, guid, event, body, case
                 when repo is null or not exists (select from concerned(repo, branch, commit))
                 then outcome end
             from unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::text[], $6::text[],
                         $7::text[], $8::text[])
                 arrived (service, guid, event, body, outcome, repo, branch, commit)
             on conflict do nothing returning outcome
         )
         select pg_notify(case when count(outcome) < count(*) then $9 else $10 end, '') from stored",
    )
    .bind(arrivals.iter().map(|it| service_column(it.service)).collect::<Vec<_>>())
    .bind(arrivals.iter().map(|it| it.guid.as_str()).collect::<Vec<_>>())
    .bind(arrivals.iter().map(|it| it.event.as_str()).collect::<Vec<_>>())
    .bind(arrivals.iter().map(|it| it.body.as_slice()).collect::<Vec<_>>())
    .bind(dismissals().map(|it| Some(it?.outcome.as_str())).collect::<Vec<_>>())
    .bind(exceptions().map(|it| Some(repo_column(&it?.0))).collect::<Vec<_>>())
    .bind(exceptions().map(|it| it?.1.branch()).collect::<Vec<_>>())
    .bind(exceptions().map(|it| it?.1.commit()).collect::<Vec<_>>())
    .bind(INBOX_CHANNEL)
    .bind(OUTCOME_CHANNEL)
    .execute(executor)
    .await
    .map(drop)
}
