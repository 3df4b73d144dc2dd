//! One Postgres for all stories, with a database for each.

use bellows_store::Store;
use bellows_store::cluster::Throwaway;
use secrecy::ExposeSecret;
use sqlx::{AssertSqlSafe, ConnectOptions};
use tokio::sync::OnceCell;
use uuid::Uuid;

/// It ends with this process, and the next run removes its files.
static SERVER: OnceCell<Throwaway> = OnceCell::const_new();

/// What a story's database begins as.
#[derive(Clone, Copy, Default)]
pub enum Database {
    /// Migrated, which saves each story that work.
    #[default]
    Ready,
    Empty,
}

async fn start() -> Throwaway {
    let server = Throwaway::start(concat!(env!("CARGO_TARGET_TMPDIR"), "/postgres")).await.unwrap();
    let options = server.connect_options();
    // A template must have no connection, and those of a runtime end with it.
    let migrate = move || tokio::runtime::Runtime::new().unwrap().block_on(Store::open(options));
    tokio::task::spawn_blocking(|| drop(migrate().unwrap())).await.unwrap();
    server
}

impl Database {
    /// The URL of a new one.
    pub async fn create(self) -> String {
        let server = SERVER.get_or_init(start).await;
        let name = format!("story_{}", Uuid::new_v4().simple());
        let template = match self {
            Self::Ready => "test",
            Self::Empty => "template0",
        };
        let mut connection = server.connect_options().database("postgres").connect().await.unwrap();
        let create = format!("create database {name} template {template}");
        sqlx::query(AssertSqlSafe(create)).execute(&mut connection).await.unwrap();
        let (password, socket) = (server.password().expose_secret(), server.socket_path());
        format!(
            "postgres://test:{password}@localhost/{name}?host={}",
            socket.parent().unwrap().display()
        )
    }
}
