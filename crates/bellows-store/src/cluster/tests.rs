use std::assert_matches;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use secrecy::ExposeSecret;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Row};
use tempfile::TempDir;

use super::binaries::Binaries;
use super::data::{lock, try_lock};
use super::launch::Account;
use super::{Cluster, ClusterError, Throwaway};

const HOLD: &str = "BELLOWS_TEST_HOLD_CLUSTERS_IN";

/// The first column of the first row, or nothing where there is no row.
async fn ask(options: &PgConnectOptions, sql: &'static str) -> sqlx::Result<String> {
    let rows = sqlx::raw_sql(sql).fetch_all(&mut options.connect().await?).await?;
    Ok(rows.first().map(|row| row.get(0)).unwrap_or_default())
}

fn code(result: sqlx::Result<String>) -> String {
    result.unwrap_err().as_database_error().unwrap().code().unwrap().into_owned()
}

fn private_folder() -> TempDir {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap()
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o777
}

fn server_pid(dir: &Path) -> Pid {
    let file = fs::read_to_string(dir.join("data/postmaster.pid")).unwrap();
    Pid::from_raw(file.lines().next().unwrap().parse().unwrap()).unwrap()
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[tokio::test]
async fn a_cluster_under_a_closed_folder_with_a_long_path_is_private_shared_and_durable() {
    let home = private_folder();
    let dir = home.path().join("a folder's long name, ".repeat(6)).join("postgres");
    fs::create_dir_all(dir.join("data.new/left-by-a-killed-initdb")).unwrap();

    let (first, second) = tokio::join!(Cluster::start(&dir), Cluster::start(&dir));
    let (first, second) = (first.unwrap(), second.unwrap());
    let options = second.connect_options();
    ask(&first.connect_options(), "CREATE TABLE notes AS SELECT 'kept' AS note").await.unwrap();

    assert_eq!([mode(home.path()), mode(&dir), mode(&dir.join("password"))], [0o700, 0o700, 0o600]);
    assert_ne!(dir.join("data").metadata().unwrap().uid(), 0);
    assert_eq!(ask(&options, "SHOW listen_addresses").await.unwrap(), "");
    assert_eq!(ask(&options, "SHOW fsync").await.unwrap(), "on");
    assert_eq!(code(ask(&options.clone().password("wrong"), "").await), "28P01");
    assert!(!format!("{second:?}").contains(second.password().expose_secret()));
    let private = second.private_paths();
    assert!(private.iter().any(|path| options.get_socket().unwrap().starts_with(path)));

    first.stop().await.unwrap();
    assert_eq!(ask(&options, "SELECT note FROM notes").await.unwrap(), "kept");

    let (socket, aside) = (dir.join("data").join(super::socket::NAME), dir.join("aside"));
    fs::rename(&socket, &aside).unwrap();
    second.revive().await.expect("a live server is known without a connection");
    fs::rename(&aside, &socket).unwrap();

    kill_process(server_pid(&dir), Signal::KILL).unwrap();
    drop(lock(&dir.join("data")).unwrap());
    second.revive().await.unwrap();
    assert_eq!(ask(&options, "SELECT note FROM notes").await.unwrap(), "kept");

    second.stop().await.unwrap();
    assert!(try_lock(&dir.join("data")).unwrap().is_some(), "the last one out stops the server");

    // After a reboot the old pid may belong to any live process.
    let stale = format!("{}\n", std::process::id());
    fs::write(dir.join("data/postmaster.pid"), stale).unwrap();
    let again = Cluster::start(&dir).await.unwrap();
    assert_eq!(ask(&again.connect_options(), "SELECT note FROM notes").await.unwrap(), "kept");
    drop(again);

    fs::write(dir.join("data/postgresql.auto.conf"), "nonsense = on\n").unwrap();
    let error = Cluster::start(&dir).await.unwrap_err().to_string();
    assert!(error.contains("could not start") && error.contains("nonsense"), "{error}");
}

/// Runs the next test again in a process of its own, among another program's `PG*` variables.
fn start_holder(dir: &Path) -> Child {
    let name = "cluster::tests::a_killed_process_leaves_its_cluster_to_the_next_and_no_throwaway";
    let mut holder = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", name, "--nocapture"])
        .env(HOLD, dir)
        .env("PGHOST", dir.join("elsewhere"))
        .env("PGDATA", dir.join("elsewhere"))
        .envs(["PGUSER", "PGPASSWORD", "PGDATABASE"].map(|name| (name, "other")))
        .envs([("PGPORT", "1"), ("PGSSLMODE", "verify-full")])
        .env("PGOPTIONS", "-c search_path=other -c default_transaction_read_only=on")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(holder.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("holding")));
    holder
}

async fn hold(dir: &Path) {
    let (cluster, throwaway) =
        tokio::join!(Cluster::start(dir.join("own")), Throwaway::start(dir.join("tests")));
    let (cluster, _throwaway) = (cluster.unwrap(), throwaway.unwrap());
    ask(&cluster.connect_options(), "CREATE TABLE notes AS SELECT 'kept' AS note").await.unwrap();
    println!("holding");
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

#[tokio::test]
async fn a_killed_process_leaves_its_cluster_to_the_next_and_no_throwaway() {
    if let Some(dir) = std::env::var_os(HOLD) {
        return hold(Path::new(&dir)).await;
    }
    let home = private_folder();
    let (own, tests) = (home.path().join("own"), home.path().join("tests"));
    let mut holder = start_holder(home.path());
    let pid = server_pid(&own);
    holder.kill().unwrap();
    holder.wait().unwrap();

    let cluster = Cluster::start(&own).await.unwrap();
    assert_eq!(server_pid(&own), pid);
    assert_eq!(ask(&cluster.connect_options(), "SELECT note FROM notes").await.unwrap(), "kept");
    cluster.stop().await.unwrap();
    assert!(try_lock(&own.join("data")).unwrap().is_some());

    let abandoned = entries(&tests).remove(0);
    drop(lock(&abandoned.join("data")).unwrap());
    let _next = Throwaway::start(&tests).await.unwrap();
    assert!(!abandoned.exists());
}

#[tokio::test]
async fn a_throwaway_serves_tests_grants_nothing_on_the_host_and_goes_on_drop() {
    let parent = private_folder();
    let database = Throwaway::start(parent.path()).await.unwrap();
    let options = database.connect_options();
    let url: PgConnectOptions = database.url("127.0.0.1:5432").parse().unwrap();
    let from_url = url.socket(database.socket_path().parent().unwrap());

    let who = ask(&from_url, "SELECT current_user || '@' || current_database()").await;
    assert_eq!(who.unwrap(), "test@test");
    assert_eq!(ask(&options, "SHOW fsync").await.unwrap(), "off");
    for allowed in ["CREATE TABLE t (n int)", "CREATE DATABASE more", "CREATE EXTENSION pgcrypto"] {
        ask(&options, allowed).await.unwrap();
    }
    for denied in ["COPY t TO PROGRAM 'true'", "SELECT pg_read_file('PG_VERSION')"] {
        assert_eq!(code(ask(&options, denied).await), "42501", "{denied}");
    }
    assert_eq!(code(ask(&options.clone().username("postgres"), "").await), "28000");

    let pid = server_pid(&entries(parent.path())[0]);
    drop(database);
    assert!(rustix::process::test_kill_process(pid).is_err());
    assert_eq!(entries(parent.path()), Vec::<PathBuf>::new());
}

#[test]
fn missing_or_mismatched_binaries_are_explained() {
    let data = private_folder();
    let error = Binaries::choose(Vec::new(), data.path()).unwrap_err();
    assert!(error.to_string().contains("install postgresql"), "{error}");

    fs::write(data.path().join("PG_VERSION"), "9.6\n").unwrap();
    let error = Binaries::choose(Binaries::installed(Account::Own), data.path()).unwrap_err();
    assert_matches!(error, ClusterError::WrongVersion { needed, .. } if needed == "9.6");
}
