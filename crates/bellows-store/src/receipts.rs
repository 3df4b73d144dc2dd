//! Deliveries as people look at them: what arrived, and what became of it.

use anyhow::Result;
use bellows_core::ids::{SliceId, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::{Postgres, QueryBuilder};
use uuid::Uuid;

use crate::deliveries::unpack;
use crate::disposal::IS_IN_TROUBLE;
use crate::news::INBOX_CHANNEL;
use crate::slices::without_nul;
use crate::{Disposal, Page, Store};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Receipt {
    /// The sender's own id for the delivery.
    pub id: String,
    pub service: String,
    pub event: String,
    pub received: Time,
    /// What Bellows made of it, or why it was ignored. Null until the inbox has looked at it.
    pub outcome: Option<String>,
    #[schemars(with = "Option<Uuid>")]
    pub slice: Option<SliceId>,
}

impl Receipt {
    pub fn disposal(&self) -> Disposal {
        Disposal::from_column(self.outcome.as_deref())
    }
}

/// Which deliveries to list. They come newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReceiptFilter {
    /// The sender's own id.
    pub id: Option<String>,
    pub only: Option<Only>,
    /// Where the previous page ended.
    pub before: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Only {
    /// Those that reached a slice.
    Used,
    /// Those that failed, or wait for a service.
    Trouble,
}

type Row = (i64, String, String, String, Time, Option<String>, Option<Uuid>);

impl Store {
    pub async fn receipts(&self, filter: &ReceiptFilter, limit: u16) -> Result<Page<Receipt, i64>> {
        let mut query = QueryBuilder::<Postgres>::new(
            "select id, guid, service, event, received, outcome, slice_id from deliveries where id < ",
        );
        query.push_bind(filter.before.unwrap_or(i64::MAX));
        if let Some(guid) = &filter.id {
            query.push(" and guid = ").push_bind(without_nul(guid.trim()));
        }
        if let Some(only) = filter.only {
            query.push(" and ").push(match only {
                Only::Used => "slice_id is not null",
                Only::Trouble => IS_IN_TROUBLE,
            });
        }
        query.push(" order by id desc limit ").push_bind(i64::from(limit) + 1);
        let rows: Vec<Row> = query.build_query_as().fetch_all(&self.pool).await?;
        let rows = rows.into_iter().map(|(place, id, service, event, received, outcome, slice)| {
            (place, Receipt { id, service, event, received, outcome, slice: slice.map(SliceId) })
        });
        Ok(Page::of(rows.collect(), limit))
    }

    pub async fn receipt(&self, guid: &str) -> Result<Option<Receipt>> {
        let filter = ReceiptFilter { id: Some(guid.into()), ..ReceiptFilter::default() };
        Ok(self.receipts(&filter, 1).await?.items.pop())
    }

    pub async fn payload(&self, guid: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar::<_, Vec<u8>>("select body from deliveries where guid = $1");
        let body = query.bind(without_nul(guid)).fetch_optional(&self.pool).await?;
        body.as_deref().map(unpack).transpose()
    }

    /// Puts a delivery back in the inbox. `false` if there is no such delivery.
    pub async fn replay(&self, guid: &str) -> Result<bool> {
        let replayed = sqlx::query(
            "with again as (update deliveries set outcome = null where guid = $1 returning id)
             select pg_notify($2, '') from again",
        )
        .bind(without_nul(guid))
        .bind(INBOX_CHANNEL)
        .execute(&self.pool)
        .await?;
        Ok(replayed.rows_affected() > 0)
    }
}
