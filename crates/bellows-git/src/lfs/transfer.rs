//! Moving large files' content to and from a remote: by the batch API, or by copying.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

use bellows_core::ids::Sha;
use bellows_core::outside::ServiceError;
use futures_util::future::try_join_all;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Method, RequestBuilder, Response};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::{Pointer, Store};
use crate::command::TIMEOUT;
use crate::error::At;
use crate::remote::TOKEN_USER;
use crate::{GitError, Mirror, Remote, Result, local, throttle};

const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
/// The most that GitHub takes in one batch.
const BATCH: usize = 100;
const SIDE_BY_SIDE: usize = 8;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
enum Direction {
    Download,
    Upload,
}

#[derive(Deserialize)]
struct Batch {
    objects: Vec<Instruction>,
}

#[derive(Deserialize)]
struct Instruction {
    oid: String,
    actions: Option<HashMap<String, Action>>,
    error: Option<Problem>,
}

#[derive(Deserialize)]
struct Action {
    href: String,
    header: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
struct Problem {
    message: String,
}

impl Mirror {
    /// Fetches the content that is not stored yet.
    pub(super) async fn download(&self, remote: &Remote, mut wanted: Vec<Pointer>) -> Result<()> {
        let store = self.lfs();
        wanted.sort();
        wanted.dedup();
        wanted.retain(|pointer| !store.has(pointer));
        transfer(&store, remote, Direction::Download, &wanted).await
    }

    /// Gives the remote the content that `commit` brings with it.
    pub(crate) async fn upload(&self, remote: &Remote, commit: &Sha) -> Result<()> {
        let new = self.unpushed_pointers(commit.as_str()).await?;
        transfer(&self.lfs(), remote, Direction::Upload, &new).await
    }
}

async fn transfer(store: &Store, remote: &Remote, way: Direction, all: &[Pointer]) -> Result<()> {
    if all.is_empty() {
        return Ok(());
    }
    if remote.is_local() {
        let theirs = Store::in_git_dir(&local::git_dir(Path::new(&remote.url)).await?);
        return match way {
            Direction::Download => copy(&theirs, store, all).await,
            Direction::Upload => copy(store, &theirs, all).await,
        };
    }
    let http = reqwest::Client::builder().user_agent("git-lfs (Bellows)");
    let http = http.connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build().map_err(broken)?;
    let server = Server { http, remote, store };
    for batch in all.chunks(BATCH) {
        let instructions = server.ask(way, batch).await?;
        for some in batch.chunks(SIDE_BY_SIDE) {
            try_join_all(some.iter().map(|one| server.follow(&instructions, way, one))).await?;
        }
    }
    Ok(())
}

async fn copy(from: &Store, to: &Store, pointers: &[Pointer]) -> Result<()> {
    for pointer in pointers {
        if !from.has(pointer) {
            return Err(refused(pointer, "the repository lacks it, so run `git lfs fetch` there"));
        }
        expect(pointer, &to.add_file(&from.path(pointer)).await?)?;
    }
    Ok(())
}

struct Server<'a> {
    http: reqwest::Client,
    remote: &'a Remote,
    store: &'a Store,
}

impl Server<'_> {
    async fn ask(&self, way: Direction, objects: &[Pointer]) -> Result<Vec<Instruction>> {
        let repository = self.remote.url.trim_end_matches('/').trim_end_matches(".git");
        let href = format!("{repository}.git/info/lfs/objects/batch");
        let operation = match way {
            Direction::Download => "download",
            Direction::Upload => "upload",
        };
        let batch = json!({ "operation": operation, "transfers": ["basic"], "objects": objects });
        let response = send(self.post(&Action { href, header: None }).json(&batch)).await?;
        Ok(response.json::<Batch>().await.map_err(broken)?.objects)
    }

    async fn follow(&self, all: &[Instruction], way: Direction, pointer: &Pointer) -> Result<()> {
        let actions = match all.iter().find(|instruction| instruction.oid == pointer.oid) {
            None => return Err(refused(pointer, "the server's answer leaves it out")),
            Some(Instruction { error: Some(Problem { message }), .. }) => {
                return Err(refused(pointer, message));
            }
            Some(instruction) => &instruction.actions,
        };
        let action = |name: &str| actions.as_ref()?.get(name);
        match (way, action("download"), action("upload")) {
            (Direction::Download, Some(from), _) => self.download(from, pointer).await,
            (Direction::Download, None, _) => Err(refused(pointer, "the server does not offer it")),
            (Direction::Upload, _, Some(to)) => self.upload(to, action("verify"), pointer).await,
            // The server has it already.
            (Direction::Upload, _, None) => Ok(()),
        }
    }

    async fn download(&self, from: &Action, pointer: &Pointer) -> Result<()> {
        let mut response = send(self.request(Method::GET, from)).await?;
        let scratch = self.store.scratch_file().at(&self.store.path(pointer))?;
        let path = scratch.path();
        let mut file = tokio::fs::File::create(path).await.at(path)?;
        let mut room = pointer.size;
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            let too_long = || refused(pointer, "it is longer than its pointer says");
            room = room.checked_sub(chunk.len() as u64).ok_or_else(too_long)?;
            file.write_all(&chunk).await.at(path)?;
        }
        file.flush().await.at(path)?;
        expect(pointer, &self.store.add_file(path).await?)
    }

    async fn upload(&self, to: &Action, verify: Option<&Action>, pointer: &Pointer) -> Result<()> {
        let path = self.store.path(pointer);
        let file = tokio::fs::File::open(&path).await.at(&path)?;
        send(self.request(Method::PUT, to).header(CONTENT_LENGTH, pointer.size).body(file)).await?;
        if let Some(verify) = verify {
            send(self.post(verify).json(pointer)).await?;
        }
        Ok(())
    }

    fn post(&self, action: &Action) -> RequestBuilder {
        let mut request = self.request(Method::POST, action);
        for name in [ACCEPT, CONTENT_TYPE] {
            if !action.sets(name.as_str()) {
                request = request.header(name, MEDIA_TYPE);
            }
        }
        request
    }

    /// The token goes to the remote's own origin only, and the client drops it at a redirect away.
    fn request(&self, method: Method, action: &Action) -> RequestBuilder {
        let mut request = self.http.request(method, &action.href);
        for (name, value) in action.header.iter().flatten() {
            request = request.header(name, value);
        }
        match self.remote.token_for(&action.href) {
            Some(token) if !action.sets("authorization") => {
                request.basic_auth(TOKEN_USER, Some(token.expose_secret()))
            }
            _ => request,
        }
    }
}

impl Action {
    fn sets(&self, header: &str) -> bool {
        self.header.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case(header))
    }
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await.map_err(broken)?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let message = format!("the Git LFS server answered {status}");
    let retry_after = throttle::pause(response).await;
    if retry_after.is_some() || matches!(status.as_u16(), 408 | 500..=504) {
        return Err(ServiceError::Unavailable { message, retry_after }.into());
    }
    let advice = "check the token's access, and the repository's LFS quota";
    Err(ServiceError::Refused(format!("{message}: {advice}")).into())
}

/// The URL is left out, since it may be a signed one.
fn broken(error: reqwest::Error) -> GitError {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    let message = format!("the Git LFS server is unavailable: {}", causes.last().unwrap_or(&error));
    ServiceError::Unavailable { message, retry_after: None }.into()
}

fn expect(wanted: &Pointer, got: &Pointer) -> Result<()> {
    (wanted == got).ok_or_else(|| refused(wanted, "its content has another hash"))
}

fn refused(pointer: &Pointer, why: &str) -> GitError {
    ServiceError::Refused(format!("Git LFS object {} cannot be moved: {why}", pointer.oid)).into()
}
