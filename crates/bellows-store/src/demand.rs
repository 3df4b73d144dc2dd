//! What slices take from each other: seats in limited pools, and the day's budget.

use anyhow::Result;
use bellows_core::budget::{Cap, Demand, Pool};
use bellows_core::ids::Time;
use bellows_core::run::Usage;
use bellows_core::slice::Slice;
use bellows_core::world::Limits;
use sqlx::PgConnection;

use crate::Change;

pub(crate) async fn demand(
    connection: &mut PgConnection,
    slice: &Slice,
    limits: &Limits,
    now: Time,
) -> Result<Demand> {
    let mut demand = Demand::default();
    if limits.day != Cap::default() {
        let row: Option<(i64, i64, i64)> = sqlx::query_as(
            "select input_tokens, output_tokens, micro_usd from spending where day = $1",
        )
        .bind(now.date_naive())
        .fetch_optional(&mut *connection)
        .await?;
        let (input, output, money) = row.unwrap_or_default();
        demand.spent_today = Usage {
            input_tokens: input.unsigned_abs(),
            output_tokens: output.unsigned_abs(),
            micro_usd: Some(money.unsigned_abs()),
        };
    }
    if limits.has_pools() {
        let seats: Vec<String> = sqlx::query_scalar(
            "select unnest(seats) from slices where seats <> '{}' and id <> $1
             union all
             select awaits from slices where awaits is not null and id <> $1 and (rank, id) < ($2, $1)",
        )
        .bind(slice.id.0)
        .bind(slice.rank())
        .fetch_all(connection)
        .await?;
        for pool in seats {
            *demand.seats.entry(serde_json::from_str(&pool)?).or_default() += 1;
        }
    }
    Ok(demand)
}

impl Change<'_> {
    /// Notes the slice's seats and the pool that it waits for. Where it gives up either, the next
    /// in line is woken, and wakes the one behind it in the same way.
    pub async fn seat(&mut self, rank: i16, seats: &[Pool], awaits: Option<&Pool>) -> Result<()> {
        let seats: Vec<_> = seats.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
        let awaits = awaits.map(serde_json::to_string).transpose()?;
        if seats.is_empty() && awaits.is_none() && !self.is_in_a_pool {
            return Ok(());
        }
        let next: Vec<uuid::Uuid> = sqlx::query_scalar(
            "with before as (select seats || awaits as pools from slices where id = $1),
             changed as (
                 update slices set seats = $2, awaits = $3, rank = $4
                 where id = $1 and (seats, awaits, rank) is distinct from ($2, $3, $4) returning id
             )
             select distinct on (awaits) slices.id from slices, before, changed
             where awaits = any(pools) and slices.id <> $1 order by awaits, rank, slices.id",
        )
        .bind(self.id.0)
        .bind(seats)
        .bind(awaits)
        .bind(rank)
        .fetch_all(&mut *self.transaction)
        .await?;
        self.wake(next).await
    }

    pub async fn spend(&mut self, usage: Usage, now: Time) -> Result<()> {
        // No count that a CLI prints may overflow the day's sum.
        let bounded = |count: u64| count.min(1 << 40).cast_signed();
        sqlx::query(
            "insert into spending as sum values ($1, $2, $3, $4) on conflict (day) do update set
             input_tokens = sum.input_tokens + $2, output_tokens = sum.output_tokens + $3,
             micro_usd = sum.micro_usd + $4",
        )
        .bind(now.date_naive())
        .bind(bounded(usage.input_tokens))
        .bind(bounded(usage.output_tokens))
        .bind(bounded(usage.micro_usd.unwrap_or(0)))
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }
}
