//! Reads what slices share, and keeps the vendors' pauses.

use std::collections::BTreeMap;

use anyhow::Result;
use bellows_core::ids::{Time, Vendor};
use bellows_core::slice::Slice;
use bellows_core::world::{House, Pause, World};
use sqlx::PgConnection;

use crate::demand::demand;
use crate::slices::repo_column;
use crate::{Change, Store};

/// The merge turn is claimed and not read, so here the slice never has it.
async fn read<'h>(
    connection: &mut PgConnection,
    slice: &Slice,
    house: &'h House,
    now: Time,
) -> Result<World<'h>> {
    let (is_paused, failed_deploy, vendors, pauses): (_, _, Vec<String>, Vec<String>) =
        sqlx::query_as(
            "select exists (select from halt),
                    (select max(failed_deploy) from slices
                     where repo = $1 and failed_deploy is not null and not ended),
                    array(select vendor from vendor_pauses order by vendor),
                    array(select pause from vendor_pauses order by vendor)",
        )
        .bind(repo_column(&slice.route.repo))
        .fetch_one(&mut *connection)
        .await?;
    let pauses = decode(vendors.into_iter().zip(pauses))?;
    let demand = demand(connection, slice, &house.limits, now).await?;
    Ok(World { house, pauses, merge_turn: false, failed_deploy, is_paused, demand, now })
}

fn decode(rows: impl IntoIterator<Item = (String, String)>) -> Result<BTreeMap<Vendor, Pause>> {
    let decode = |(vendor, pause): (String, String)| {
        Ok((Vendor::new(vendor), serde_json::from_str(&pause)?))
    };
    rows.into_iter().map(decode).collect()
}

impl Store {
    pub async fn world<'h>(&self, slice: &Slice, house: &'h House, now: Time) -> Result<World<'h>> {
        read(&mut *self.pool.acquire().await?, slice, house, now).await
    }

    pub async fn pauses(&self) -> Result<BTreeMap<Vendor, Pause>> {
        let query = sqlx::query_as("select vendor, pause from vendor_pauses");
        decode(query.fetch_all(&self.pool).await?)
    }

    pub async fn lift_pauses(&self) -> Result<()> {
        sqlx::query("delete from vendor_pauses").execute(&self.pool).await?;
        Ok(())
    }
}

impl Change<'_> {
    /// No other slice takes a seat until this change is over.
    pub async fn world<'h>(
        &mut self,
        slice: &Slice,
        house: &'h House,
        now: Time,
    ) -> Result<World<'h>> {
        if house.limits.has_pools() {
            sqlx::query("select pg_advisory_xact_lock(hashtext('seats'))")
                .execute(&mut *self.transaction)
                .await?;
        }
        read(&mut self.transaction, slice, house, now).await
    }

    pub async fn set_pause(&mut self, vendor: &Vendor, pause: Option<&Pause>) -> Result<()> {
        let query = match pause {
            Some(pause) => sqlx::query(
                "insert into vendor_pauses (pause, vendor) values ($1, $2)
                 on conflict (vendor) do update set pause = excluded.pause",
            )
            .bind(serde_json::to_string(pause)?),
            None => sqlx::query("delete from vendor_pauses where vendor = $1"),
        };
        query.bind(vendor.as_str()).execute(&mut *self.transaction).await?;
        Ok(())
    }
}
