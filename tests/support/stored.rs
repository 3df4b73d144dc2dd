//! What the database holds, which can be read while no daemon runs.

use std::collections::BTreeMap;

use bellows_core::slice::Slice;
use bellows_store::Store;
use sqlx::{Connection, PgConnection};

use super::Shop;

impl Shop {
    pub async fn stored_slices(&self) -> Vec<Slice> {
        let query = sqlx::query_scalar("select facts from slices order by id");
        let facts: Vec<String> = query.fetch_all(&mut self.database().await).await.unwrap();
        facts.iter().map(|json| serde_json::from_str(json).unwrap()).collect()
    }

    /// What became of each delivery, by the sender's id.
    pub async fn stored_deliveries(&self) -> BTreeMap<String, String> {
        let query = sqlx::query_as("select guid, coalesce(outcome, 'queued') from deliveries");
        query.fetch_all(&mut self.database().await).await.unwrap().into_iter().collect()
    }

    /// The store, as one more process would open it.
    pub async fn store(&self) -> Store {
        Store::open(self.database_url().parse().unwrap()).await.unwrap()
    }

    /// Returns how many rows it found or changed.
    pub async fn sql(&self, statements: &str) -> u64 {
        let query = sqlx::raw_sql(sqlx::AssertSqlSafe(statements));
        query.execute(&mut self.database().await).await.unwrap().rows_affected()
    }

    pub fn database_url(&self) -> &str {
        &self.env["BELLOWS_DATABASE_URL"]
    }

    async fn database(&self) -> PgConnection {
        PgConnection::connect(self.database_url()).await.unwrap()
    }
}
