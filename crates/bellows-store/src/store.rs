//! The connections, and migrating the database.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use graphile_worker::WorkerUtils;
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgPool};
use tokio_util::task::AbortOnDropHandle;

use crate::intake::Intake;
use crate::news::Relay;

const QUEUE_SCHEMA: &str = "graphile_worker";
/// Under Linear's five seconds, so that a sender gets a 503 and not a timeout.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(4);
/// Few, because a new one is slow until Postgres has planned each statement on it.
const CONNECTIONS: u32 = 8;
/// Each costs Postgres megabytes, so other idle ones are closed.
const WARM_CONNECTIONS: usize = 2;
const SHRINK_EVERY: Duration = Duration::from_secs(10);
/// A connection that worked this recently is not tried before its use.
const TRUSTED_FOR: Duration = Duration::from_millis(50);
/// A process that freezes or vanishes in a transaction would otherwise keep its slice locked.
const FREE_LOST_LOCKS: &str = "set idle_in_transaction_session_timeout = '10s'";

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: PgPool,
    pub(crate) jobs: WorkerUtils,
    pub(crate) intake: Intake,
    pub(crate) relay: Relay,
    _chores: std::sync::Arc<AbortOnDropHandle<()>>,
}

impl Store {
    /// Connects and migrates.
    pub async fn open(options: PgConnectOptions) -> Result<Self> {
        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(false)
            .before_acquire(|connection, about| {
                Box::pin(async move {
                    if about.idle_for > TRUSTED_FOR {
                        connection.ping().await?;
                    }
                    Ok(true)
                })
            })
            .after_connect(|connection, _| {
                Box::pin(async { sqlx::query(FREE_LOST_LOCKS).execute(connection).await.map(drop) })
            })
            .connect_with(options)
            .await
            .context("cannot connect to Postgres")?;
        match sqlx::migrate!("../../migrations").run(&pool).await {
            Err(MigrateError::VersionMissing(version)) => bail!(
                "a newer Bellows has used this database (schema {version}). \
                 Upgrade Bellows, or restore a backup from before that"
            ),
            migrated => migrated.context("cannot migrate the database")?,
        }
        let jobs = WorkerUtils::new(pool.clone(), QUEUE_SCHEMA);
        migrate_queue(&pool, &jobs).await.context("cannot migrate the job queue")?;

        let (relay, relaying) = Relay::listen(&pool).await?;
        let shrinking = shrink(pool.clone());
        let chores = AbortOnDropHandle::new(tokio::spawn(async {
            tokio::join!(relaying, shrinking);
        }));
        Ok(Self { intake: Intake::start(&pool), pool, jobs, relay, _chores: chores.into() })
    }

    pub async fn is_reachable(&self) -> bool {
        sqlx::query("select").execute(&self.pool).await.is_ok()
    }

    /// The first token that any process proposed.
    pub async fn agree_on_admin_token(&self, proposed: &str) -> Result<String> {
        let query = sqlx::query_scalar(
            "update installation set admin_token = coalesce(admin_token, $1) returning admin_token",
        );
        Ok(query.bind(proposed).fetch_one(&self.pool).await?)
    }
}

/// Processes that start together take turns, since the queue's migration has no lock of its own.
async fn migrate_queue(pool: &PgPool, jobs: &WorkerUtils) -> Result<()> {
    let mut turn = pool.begin().await?;
    sqlx::query("set local idle_in_transaction_session_timeout = 0").execute(&mut *turn).await?;
    sqlx::query("select pg_advisory_xact_lock(hashtext('queue migration'))")
        .execute(&mut *turn)
        .await?;
    jobs.migrate().await?;
    Ok(turn.commit().await?)
}

/// The pool takes its connections in turn, so its own idle timeout would spare them all.
async fn shrink(pool: PgPool) {
    loop {
        tokio::time::sleep(SHRINK_EVERY).await;
        for _ in WARM_CONNECTIONS..pool.num_idle() {
            if let Some(mut spare) = pool.try_acquire() {
                spare.close_on_drop();
            }
        }
    }
}
