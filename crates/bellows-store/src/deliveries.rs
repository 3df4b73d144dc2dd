//! Webhooks as they arrived, and what became of each.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result};
use bellows_core::ids::{RepoName, SliceId};
use bellows_core::outside::{Delivery, Service};
use serde::{Deserialize, Serialize};

use crate::queue::{Job, When};
use crate::{Disposal, OnGitHub, Store};

/// A batch ends with the delivery that takes it past this, as stored.
const BATCH_BYTES: i64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct DeliveryId(pub i64);

/// The outcome of a delivery that needs no work.
pub struct Dismissal {
    pub(crate) outcome: String,
    pub(crate) unless: Option<(RepoName, OnGitHub)>,
}

impl Dismissal {
    /// The delivery needs work after all if `unless` concerns a slice.
    pub fn new(why: String, unless: Option<(RepoName, OnGitHub)>) -> Self {
        Self { outcome: Disposal::Ignored(why).column(), unless }
    }

    /// A panic is an outcome too, or the delivery would be first in every batch, for ever.
    pub(crate) fn of(
        delivery: &Delivery,
        dismiss: impl Fn(&Delivery) -> Option<Self>,
    ) -> Option<Self> {
        catch_unwind(AssertUnwindSafe(|| dismiss(delivery))).unwrap_or_else(|_| {
            let bug = Disposal::Failed("Bellows hit a bug in reading it".into());
            Some(Self { outcome: bug.column(), unless: None })
        })
    }
}

type Row = (i64, String, String, String, Vec<u8>);

pub(crate) fn service_column(service: Service) -> &'static str {
    match service {
        Service::GitHub => "github",
        Service::Linear => "linear",
    }
}

/// Compressed here, a body is small on its way through Postgres too.
pub(crate) fn pack(json: &str) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(json.as_bytes())
}

pub(crate) fn unpack(body: &[u8]) -> Result<String> {
    Ok(String::from_utf8(lz4_flex::block::decompress_size_prepended(body)?)?)
}

fn decode((_, service, guid, event, body): Row) -> Result<Delivery> {
    let service =
        if service == service_column(Service::GitHub) { Service::GitHub } else { Service::Linear };
    let json = unpack(&body).context("a stored delivery cannot be read")?;
    Ok(Delivery { service, guid, event, json })
}

impl Store {
    /// Takes a batch of new deliveries. Each is either dismissed or becomes a job. Returns how many
    /// there were.
    pub async fn sort_deliveries(
        &self,
        dismiss: impl Fn(&Delivery) -> Option<Dismissal>,
    ) -> Result<usize> {
        let mut transaction = self.pool.begin().await?;
        let rows: Vec<Row> = sqlx::query_as(
            "with new as (
                 select id, octet_length(body) as size from deliveries where outcome is null
                 order by id limit 32 for update skip locked
             ), measured as (select id, sum(size) over (order by id) - size as before from new)
             select id, service, guid, event, body from measured join deliveries using (id)
             where before < $1 order by id",
        )
        .bind(BATCH_BYTES)
        .fetch_all(&mut *transaction)
        .await?;
        let (mut ids, mut outcomes) = (Vec::new(), Vec::new());
        for row in rows {
            let id = DeliveryId(row.0);
            ids.push(id.0);
            outcomes.push(match decode(row).map(|it| Dismissal::of(&it, &dismiss)) {
                Err(error) => Disposal::Failed(error.to_string()).column(),
                Ok(Some(Dismissal { outcome, unless: None })) => outcome,
                Ok(_) => {
                    let job = Job::Delivery { id, tries: 0 };
                    self.enqueue_in(&mut transaction, job, When::Now).await?;
                    Disposal::Queued.column()
                }
            });
        }
        if !ids.is_empty() {
            sqlx::query(
                "update deliveries set outcome = sorted.outcome
                 from unnest($1::bigint[], $2::text[]) sorted (id, outcome)
                 where deliveries.id = sorted.id",
            )
            .bind(&ids)
            .bind(outcomes)
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await?;
        Ok(ids.len())
    }

    pub async fn delivery(&self, id: DeliveryId) -> Result<Delivery> {
        let row =
            sqlx::query_as("select id, service, guid, event, body from deliveries where id = $1")
                .bind(id.0)
                .fetch_optional(&self.pool)
                .await?;
        decode(row.context("the delivery is gone")?)
    }

    pub async fn note_outcome(
        &self,
        id: DeliveryId,
        outcome: &Disposal,
        slice: Option<SliceId>,
    ) -> Result<()> {
        sqlx::query("update deliveries set outcome = $2, slice_id = $3 where id = $1")
            .bind(id.0)
            .bind(outcome.column())
            .bind(slice.map(|slice| slice.0))
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
