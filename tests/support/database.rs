//! One Postgres for all stories, with a database for each.

use std::sync::Mutex;

use bellows_store::Store;
use bellows_store::cluster::Throwaway;
use secrecy::ExposeSecret;
use sqlx::{AssertSqlSafe, ConnectOptions};
use tokio::sync::OnceCell;
use uuid::Uuid;

use super::paths::scratch_root;

/// It ends with this process, and the next run removes its files.
static SERVER: OnceCell<Throwaway> = OnceCell::const_new();

/// Databases whose stories are over. Left alone, they would be gigabytes for the next run to remove.
static SPENT: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A story's database, which a later story drops.
pub struct Lease {
    pub url: String,
    name: String,
}

impl Drop for Lease {
    fn drop(&mut self) {
        SPENT.lock().unwrap().push(std::mem::take(&mut self.name));
    }
}

/// What a story's database begins as.
#[derive(Clone, Copy, Default)]
pub enum Database {
    /// Migrated, which saves each story that work.
    #[default]
    Ready,
    Empty,
}

async fn start() -> Throwaway {
    let server = Throwaway::start(scratch_root().join("postgres")).await.unwrap();
    let options = server.connect_options();
    // A template must have no connection, and those of a runtime end with it.
    let migrate = move || tokio::runtime::Runtime::new().unwrap().block_on(Store::open(options));
    tokio::task::spawn_blocking(|| drop(migrate().unwrap())).await.unwrap();
    server
}

impl Database {
    pub async fn create(self) -> Lease {
        let server = SERVER.get_or_init(start).await;
        let name = format!("story_{}", Uuid::new_v4().simple());
        let template = match self {
            Self::Ready => "test",
            Self::Empty => "template0",
        };
        let mut connection = server.connect_options().database("postgres").connect().await.unwrap();
        let spent = std::mem::take(&mut *SPENT.lock().unwrap());
        for name in spent {
            // One that autovacuum is in cannot be forced, and goes with the server's files.
            let remove = format!("drop database {name} with (force)");
            let _ = sqlx::query(AssertSqlSafe(remove)).execute(&mut connection).await;
        }
        let create = format!("create database {name} template {template}");
        sqlx::query(AssertSqlSafe(create)).execute(&mut connection).await.unwrap();
        let (password, socket) = (server.password().expose_secret(), server.socket_path());
        let url = format!(
            "postgres://test:{password}@localhost/{name}?host={}",
            socket.parent().unwrap().display()
        );
        Lease { url, name }
    }
}
