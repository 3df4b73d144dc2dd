//! Remotes over HTTP, played by loopback servers with set replies.

use std::assert_matches;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bellows_core::ids::Branch;
use bellows_core::outside::ServiceError;
use bellows_git::{GitError, Remote};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::time::timeout;

use crate::world::{World, pointer, read};

const TOKEN: &str = "s3cret $(x)";
/// `x-access-token:` and the token, in base 64.
const SIGNED: &str = "Authorization: Basic eC1hY2Nlc3MtdG9rZW46czNjcmV0ICQoeCk=";
const CHALLENGE: &str = "401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"";

struct Host {
    remote: Remote,
    heard: Arc<Mutex<String>>,
}

/// `reply` maps a request's head to a status with headers, and a body.
async fn host(reply: impl Fn(&str) -> (String, String) + Send + 'static) -> Host {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/acme/app.git", listener.local_addr().unwrap());
    let heard = Arc::new(Mutex::new(String::new()));
    let log = Arc::clone(&heard);
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (mut stream, mut request) = (BufReader::new(stream), String::new());
            while stream.read_line(&mut request).await.unwrap() > 2 {}
            log.lock().unwrap().push_str(&request);
            let (head, body) = reply(&request);
            let length = body.len();
            let response = format!(
                "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
            );
            stream.write_all(response.as_bytes()).await.unwrap();
            let _ = stream.read_to_end(&mut Vec::new()).await;
        }
    });
    Host { remote: Remote { url, token: Some(TOKEN.into()) }, heard }
}

fn packet(line: &str) -> String {
    format!("{:04x}{line}\n", line.len() + 5)
}

fn receiving(kind: &str) -> String {
    format!("200 OK\r\nContent-Type: application/x-git-receive-pack-{kind}")
}

/// How an empty repository answers the start of a push.
fn no_branches() -> (String, String) {
    let refs = packet(&format!("{} capabilities^{{}}\0report-status", "0".repeat(40)));
    (receiving("advertisement"), packet("# service=git-receive-pack") + "0000" + &refs + "0000")
}

async fn fetch_error(world: &World, host: &Host) -> ServiceError {
    match world.mirror.fetch(&host.remote, &Branch::new("main")).await {
        Err(GitError::Remote(error)) => error,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_token_goes_to_its_own_host_and_into_no_error_or_file() {
    let world = World::new(&[]).await;
    let own = host(|request| match request.contains(SIGNED) {
        true => ("403 Forbidden\r\nContent-Type: text/plain".into(), format!("{TOKEN} is revoked")),
        false => (CHALLENGE.into(), String::new()),
    })
    .await;
    let error = fetch_error(&world, &own).await;
    assert_matches!(&error, ServiceError::Refused(why) if why.contains("[token] is revoked"));
    for entry in walkdir::WalkDir::new(world.path("mirror.git")) {
        let content = std::fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains(TOKEN));
    }

    own.heard.lock().unwrap().clear();
    let target = format!("{}/info/refs?service=git-upload-pack", own.remote.url);
    let other = host(move |_| (format!("301 Moved\r\nLocation: {target}"), String::new())).await;
    fetch_error(&world, &other).await;
    let heard = own.heard.lock().unwrap();
    assert!(heard.contains("GET") && !heard.contains("Authorization"), "{heard}");
}

#[tokio::test]
async fn an_outage_is_told_from_a_refusal() {
    let world = World::new(&[]).await;
    let replies = [("502 Bad", false), ("429 Slow", false), ("404 No", true), (CHALLENGE, true)];
    for (status, refused) in replies {
        let host = host(move |_| (status.into(), String::new())).await;
        let error = fetch_error(&world, &host).await;
        assert_eq!(matches!(error, ServiceError::Refused(_)), refused, "{error}");
    }
}

#[tokio::test]
async fn a_rate_limit_is_an_outage_with_its_pause_for_fetches_pushes_and_large_files() {
    let pointer = pointer(&"0".repeat(64), 3);
    let world = World::new(&[(".gitattributes", "*.bin filter=lfs"), ("a.bin", &pointer)]).await;
    let work = world.workspace().await;
    let spent = "403 No\r\nx-ratelimit-remaining: 0\r\nx-ratelimit-reset: 99999999999";
    let unspent = "403 No\r\nx-ratelimit-remaining: 9\r\nx-ratelimit-reset: 99999999999";
    for (head, body, pause) in [
        (spent, "", Some(3600)),
        ("403 No\r\nretry-after: 7", "", Some(7)),
        ("429 Slow\r\nretry-after: 8", "", Some(8)),
        ("429 Slow", "", Some(60)),
        ("403 No", r#"{"message":"You have exceeded a secondary rate limit."}"#, Some(60)),
        (unspent, r#"{"message":"Resource not accessible"}"#, None),
    ] {
        let remote = host(move |_| (head.into(), body.into())).await.remote;
        let branch = Branch::new("b");
        for error in [
            world.mirror.fetch(&remote, &branch).await.unwrap_err(),
            world.mirror.push(&remote, &branch, &world.base, None).await.unwrap_err(),
            work.hydrate(&remote, &world.base).await.unwrap_err(),
        ] {
            let seen = match &error {
                GitError::Remote(ServiceError::Refused(_)) => None,
                GitError::Remote(ServiceError::Unavailable {
                    retry_after: Some(pause), ..
                }) => Some(pause.as_secs()),
                other => panic!("{head}: {other:?}"),
            };
            assert_eq!(seen, pause, "{head}: {error}");
        }
    }
}

#[tokio::test]
async fn a_refused_workflow_file_names_the_permission() {
    let world = World::new(&[(".github/workflows/ci.yml", "on: push")]).await;
    let host = host(|request| {
        if request.starts_with("GET") {
            no_branches()
        } else {
            let refusal = "ng refs/heads/b refusing to allow a GitHub App to create or update \
                           workflow `.github/workflows/ci.yml` without `workflows` permission";
            (receiving("result"), packet("unpack ok") + &packet(refusal) + "0000")
        }
    })
    .await;
    let pushed = world.mirror.push(&host.remote, &Branch::new("b"), &world.base, None).await;
    let Err(GitError::Remote(ServiceError::Refused(why))) = pushed else { panic!("{pushed:?}") };
    assert!(why.contains("Workflows: write") && why.contains("ci.yml"), "{why}");
}

#[tokio::test]
async fn a_firewall_that_turns_away_only_the_pack_is_a_refusal() {
    let world = World::new(&[("a.txt", "A")]).await;
    let host = host(|request| {
        if request.starts_with("GET") {
            no_branches()
        } else if request.to_lowercase().contains("content-length: 4\r") {
            ("200 OK".into(), String::new())
        } else {
            ("403 No\r\nContent-Type: text/html".into(), "<h1>Blocked</h1>".into())
        }
    })
    .await;
    let pushed = world.mirror.push(&host.remote, &Branch::new("b"), &world.base, None).await;
    assert_matches!(pushed, Err(GitError::Remote(ServiceError::Refused(_))));
}

#[tokio::test]
async fn dropping_a_call_ends_git_and_its_helpers_and_frees_the_mirror() {
    let world = World::new(&[]).await;
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let remote = Remote { url: format!("http://{}/a", silent.local_addr().unwrap()), token: None };
    let main = Branch::new("main");
    let (mut connection, _) = tokio::select! {
        accepted = silent.accept() => accepted.unwrap(),
        fetched = world.mirror.fetch(&remote, &main) => panic!("{fetched:?}"),
    };
    let mut request = Vec::new();
    let closed = timeout(Duration::from_secs(60), connection.read_to_end(&mut request));
    assert!(closed.await.is_ok(), "git's HTTP helper still holds the connection");
    assert_eq!(world.fetch().await, world.base);
}

#[tokio::test]
async fn large_files_come_from_where_the_remote_says_without_its_token_and_at_their_stated_size() {
    /// The SHA-256 of `abc`.
    const OID: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let decoy = host(|_| ("500 No".into(), String::new())).await;
    let world = World::new(&[
        (".gitattributes", "*.bin filter=lfs"),
        (".lfsconfig", &format!("[lfs]\nurl = {}", decoy.remote.url)),
        ("a.bin", &pointer(OID, 3)),
    ])
    .await;
    let work = world.workspace().await;
    for (content, complaint) in [("abcd", Some("longer")), ("abd", Some("hash")), ("abc", None)] {
        let storage = host(move |_| ("200 OK".into(), content.into())).await;
        let download = json!({ "href": storage.remote.url, "header": { "Ticket": "t1" } });
        let batch = json!({ "objects": [{ "oid": OID, "actions": { "download": download } }] });
        let own = host(move |_| ("200 OK".into(), batch.to_string())).await;
        match (work.hydrate(&own.remote, &world.base).await, complaint) {
            (Err(error), Some(words)) => assert!(error.to_string().contains(words), "{error}"),
            (result, _) => assert_eq!((result, complaint), (Ok(()), None)),
        }
        assert!(own.heard.lock().unwrap().contains("authorization: Basic"));
        let heard = storage.heard.lock().unwrap();
        assert!(heard.contains("ticket: t1") && !heard.contains("authorization"), "{heard}");
    }
    assert_eq!(read(&work, "a.bin").unwrap(), "abc");
    assert_eq!(*decoy.heard.lock().unwrap(), "");
}
