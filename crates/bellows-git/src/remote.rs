//! Fetching and pushing.

use std::path::Path;

use bellows_core::ids::{Branch, Digest, PullNumber, Sha};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::command::{Git, Output, SETTINGS, sha, text};
use crate::error::At;
use crate::{GitError, Local, Mirror, Result, local};

/// The user name that goes with a token.
pub(crate) const TOKEN_USER: &str = "x-access-token";
/// The far end of a fetch.
pub(crate) const UPLOAD_PACK: &str = "upload-pack";
/// The far end of a push.
const RECEIVE_PACK: &str = "receive-pack";

#[derive(Clone, Debug)]
pub struct Remote {
    /// An `http` or `https` URL, or the absolute path of a local repository.
    pub url: String,
    pub token: Option<SecretString>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Push {
    Done,
    /// The branch was not where it was expected, and is left as it is: here, or absent.
    Moved(Option<Sha>),
}

impl Mirror {
    /// Fetches a branch and gives its head, or `None` when the remote has no such branch.
    pub async fn fetch(&self, remote: &Remote, branch: &Branch) -> Result<Option<Sha>> {
        let name = self.branch_ref(branch).await?;
        if remote.token.is_some() {
            let last = remote.fetched_ref(&name);
            if let Some(known) =
                commit_at(self.ask_about(&last, "packed-refs", "rev-parse"), &last).await?
                && remote.surely_has(&name, &known).await
                && self.has(&known).await
            {
                return Ok(Some(known));
            }
        }
        self.fetch_source(remote, &name).await
    }

    /// Fetches `local.head`, whether or not a branch names it.
    pub async fn fetch_head(&self, local: &Local) -> Result<Sha> {
        self.fetch_commit(&Remote::local(&local.root), &local.head).await
    }

    /// Fetches a pull request's head, a fork's too, or gives `None` when there is no such request.
    pub async fn fetch_pull(&self, remote: &Remote, number: PullNumber) -> Result<Option<Sha>> {
        self.fetch_source(remote, &format!("refs/pull/{number}/head")).await
    }

    /// Moves a branch to `commit` only if it is at `expected`, where `None` means absent.
    /// A branch that is already at `commit` is `Done`. New LFS content is uploaded first.
    pub async fn push(
        &self,
        remote: &Remote,
        branch: &Branch,
        commit: &Sha,
        expected: Option<&Sha>,
    ) -> Result<Push> {
        self.require(commit).await?;
        let name = self.branch_ref(branch).await?;
        self.upload(remote, commit).await?;
        let push = self
            .git("push")
            .args(["--porcelain", &far_end(RECEIVE_PACK)])
            .arg(format!("--force-with-lease={name}:{}", expected.map_or("", Sha::as_str)))
            .args(["--", &remote.url, &format!("{commit}:{name}")]);
        let output = remote.call(push).await?;
        if output.succeeded() {
            return Ok(Push::Done);
        }
        // The branch itself tells a lost race, and a lost reply, from a refusal.
        match self.remote_head(remote, &name).await {
            Ok(head) if head.as_ref() == Some(commit) => Ok(Push::Done),
            Ok(head) if head.as_ref() != expected => Ok(Push::Moved(head)),
            _ => Err(remote.error(RECEIVE_PACK, &output).await),
        }
    }

    /// The same as [`push`](Self::push), into a local repository. It runs none of its hooks, leaves
    /// its files and index alone, and refuses to move a branch that is checked out.
    pub async fn deliver(
        &self,
        repository: impl AsRef<Path>,
        branch: &Branch,
        commit: &Sha,
        expected: Option<&Sha>,
    ) -> Result<Push> {
        let repository = std::path::absolute(&repository).at(repository.as_ref())?;
        let pushed = self.push(&Remote::local(&repository), branch, commit, expected).await;
        if rustix::process::geteuid().is_root() {
            local::return_to_owner(&repository).await?;
        }
        pushed
    }

    /// Fetches a commit by its id, whether or not a branch still names it.
    pub async fn fetch_commit(&self, remote: &Remote, commit: &Sha) -> Result<Sha> {
        let fetched = self.fetch_source(remote, commit.as_str()).await?;
        fetched.ok_or_else(|| GitError::Failed(format!("commit {commit} is gone")))
    }

    async fn fetch_source(&self, remote: &Remote, source: &str) -> Result<Option<Sha>> {
        let target = remote.fetched_ref(source);
        let fetch = self
            .git("fetch")
            .args(["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"])
            .args(["--update-shallow", &far_end(UPLOAD_PACK)])
            .args(["--", &remote.url, &format!("+{source}:{target}")]);
        let turn = self.turn().await?;
        let output = remote.call(fetch).await?;
        if output.succeeded() {
            return commit_at(self.git("rev-parse"), &target).await;
        }
        drop(turn);
        if output.stderr.contains("couldn't find remote ref") {
            return Ok(None);
        }
        Err(remote.error(UPLOAD_PACK, &output).await)
    }

    async fn remote_head(&self, remote: &Remote, name: &str) -> Result<Option<Sha>> {
        let list = self.git("ls-remote").args([&far_end(UPLOAD_PACK), "--", &remote.url, name]);
        let refs = text(&remote.call(list).await?.success()?);
        let mut refs = refs.lines().filter_map(|line| line.split_once('\t'));
        refs.find(|(_, found)| *found == name).map(|(id, _)| sha(id.as_bytes())).transpose()
    }

    /// A branch's full name, checked so that it cannot be read as a pattern or a refspec.
    async fn branch_ref(&self, branch: &Branch) -> Result<String> {
        let name = format!("refs/heads/{branch}");
        let is_plain = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        if name.split('/').all(is_plain) {
            return Ok(name);
        }
        match self.git("check-ref-format").arg(&name).optional().await? {
            Some(_) => Ok(name),
            None => Err(GitError::Failed(format!("{:?} is not a branch name", branch.as_str()))),
        }
    }
}

impl Remote {
    fn local(repository: &Path) -> Self {
        Self { url: repository.to_string_lossy().into_owned(), token: None }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.url.starts_with('/')
    }

    /// The token, if `url` is at this remote's own origin.
    pub(crate) fn token_for(&self, url: &str) -> Option<&SecretString> {
        self.token.as_ref().filter(|_| origin(url).is_some_and(|it| Some(it) == origin(&self.url)))
    }

    /// A flat name, since branch `a` may give way to `a/b`.
    fn fetched_ref(&self, source: &str) -> String {
        format!("refs/fetched/{}", Digest::of(&(&self.url, source)))
    }

    async fn call(&self, git: Git) -> Result<Output> {
        let git = git.env("GIT_HTTP_LOW_SPEED_LIMIT", "1").env("GIT_HTTP_LOW_SPEED_TIME", "120");
        match (&self.token, origin(&self.url)) {
            (Some(token), Some(origin)) => {
                // Unlike an extra header, a helper's answer follows no redirect to another host.
                let helper = format!(
                    r#"!printf 'username={TOKEN_USER}\npassword=%s\n' "$BELLOWS_GIT_TOKEN" #"#
                );
                git.setting(&format!("credential.{origin}.helper"), helper)
                    .env("BELLOWS_GIT_TOKEN", token.expose_secret())
            }
            _ => git,
        }
        .output()
        .await
    }
}

async fn commit_at(rev_parse: Git, name: &str) -> Result<Option<Sha>> {
    let found = rev_parse.args(["--quiet", "--verify", &format!("{name}^{{commit}}")]);
    found.optional().await?.as_deref().map(sha).transpose()
}

/// A URL without its path, so that the token still serves after a repository is renamed.
fn origin(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

/// The option that gives the git at the far end of a local path our settings, which it does not
/// inherit. Over HTTP it has no effect.
fn far_end(program: &str) -> String {
    let receiving = [
        "receive.autogc=false",
        "receive.denyCurrentBranch=refuse",
        "receive.denyNonFastForwards=false",
    ];
    let settings = SETTINGS.iter().chain(&receiving).map(|setting| format!(" -c '{setting}'"));
    format!("--{program}=git{} {program}", settings.collect::<String>())
}
