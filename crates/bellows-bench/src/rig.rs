//! What the rows share of setting up a shop.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bellows_store::cluster::Cluster;
use sqlx::{ConnectOptions, PgConnection};
use tokio::process::Command;

use crate::support::{Opening, Shop};

const FILES: usize = 3000;

/// The stories' shared Postgres does not wait for the disk, so each row has the private one.
pub fn shop() -> Opening {
    Shop::with().private_postgres()
}

/// Its repository has 3,000 source files of about 4 KB, in 100 folders.
pub fn large_shop() -> Opening {
    (0..FILES).fold(shop(), |opening, file| {
        let line = |line| format!("export const item{file}x{line} = () => {};\n", file * line);
        let text: String = (0..100).map(line).collect();
        opening.file(&format!("src/part{}/module{file}.js", file % 100), &text)
    })
}

pub fn port(shop: &Shop) -> u16 {
    shop.url("").rsplit(':').next().unwrap().parse().unwrap()
}

pub fn cluster_folder(shop: &Shop) -> PathBuf {
    shop.home().join("data/postgres")
}

/// A connection to the running daemon's Postgres.
pub async fn database(shop: &Shop) -> PgConnection {
    let cluster = Cluster::start(cluster_folder(shop)).await.unwrap();
    cluster.connect_options().connect().await.unwrap()
}

/// The quiet between two slices, in which Bellows may prepare for the next.
pub async fn rest(shop: &Shop, length: Duration) {
    shop.settle().await;
    tokio::time::sleep(length).await;
}

pub async fn git(folder: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    succeed(git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(args).current_dir(folder)).await;
}

pub async fn clone(shop: &Shop) -> PathBuf {
    git(&shop.home(), &["clone", shop.repo.git_dir().to_str().unwrap(), "clone"]).await;
    shop.home().join("clone")
}

pub async fn succeed(command: &mut Command) {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
