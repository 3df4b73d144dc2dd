//! The verbs of a story: what people do, and what they should then see.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use bellows_sim::github::{Pull, Repo, RepoState};
use bellows_sim::linear::{Issue, NewIssue};
use bellows_sim::model::ModelServer;
use bellows_sim::{GitHub, Linear, Outcome};
use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use super::cast::Turn;
use super::daemon::Daemon;
use super::database::Lease;
use super::opening::{ADMIN_TOKEN, WEBHOOK_SECRET};
use super::{Cast, Opening, PATIENCE, Role, bellows, signal};

/// The person whose token and key Bellows uses, on both services.
pub const OWNER: &str = bellows_sim::github::OWNER;
pub const BRIEF: &str = "## Acceptance criteria\n\n1. There is a note.\n";

pub struct Shop {
    pub(super) daemon: Option<Daemon>,
    pub github: GitHub,
    pub repo: Repo,
    pub linear: Linear,
    pub cast: Cast,
    pub model: ModelServer,
    pub(super) settings: String,
    pub(super) env: BTreeMap<String, String>,
    pub(super) port: u16,
    pub(super) folder: TempDir,
    pub(super) _lease: Option<Lease>,
}

/// An issue's key, such as `ALD-1`.
#[derive(Clone, Debug)]
pub struct Ticket(pub String);

impl Ticket {
    pub(super) fn pull<'a>(&self, repo: &'a RepoState) -> Option<&'a Pull> {
        repo.pulls.iter().rfind(|pull| pull.title.starts_with(&format!("{}:", self.0)))
    }
}

pub(super) fn pull_texts(pull: &Pull) -> impl Iterator<Item = &String> {
    pull.comments
        .iter()
        .map(|comment| &comment.body)
        .chain(pull.reviews.iter().map(|review| &review.body))
}

/// The daemon.
impl Shop {
    pub fn with() -> Opening {
        Opening::default()
    }

    pub async fn open() -> Self {
        Self::with().open().await
    }

    /// The operator's home folder, which holds `bellows.toml` and the data folder.
    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// `bellows`, as the operator would run it.
    pub fn bellows(&self) -> Command {
        let mut command = bellows(&self.home());
        command.envs(&self.env).arg("--config").arg(self.home().join("bellows.toml"));
        command
    }

    pub(super) fn write_settings(&self) {
        let settings = format!("listen = \"127.0.0.1:{}\"\n{}", self.port, self.settings);
        std::fs::write(self.home().join("bellows.toml"), settings).unwrap();
    }

    /// After a stop, it comes back on the same port.
    pub async fn start_daemon(&mut self) {
        let daemon = Daemon::start(self.bellows(), &self.folder.path().join("daemon.log")).await;
        self.port = daemon.url.rsplit(':').next().unwrap().parse().unwrap();
        self.write_settings();
        self.set_webhooks(&daemon.url);
        self.daemon = Some(daemon);
    }

    pub(super) fn set_webhooks(&self, url: &str) {
        self.github.set_webhook(&format!("{url}/webhooks/github"), WEBHOOK_SECRET);
        self.linear.set_webhook(&format!("{url}/webhooks/linear"), WEBHOOK_SECRET);
    }

    /// Adds a folder to `[access] read`, for the daemon's next start.
    pub fn grant_reading(&mut self, folder: &std::path::Path) {
        self.change_setting("[access]\n", &format!("[access]\nread = [{folder:?}]\n"));
    }

    /// Adds lines after the `[[repos]]` entry's own, for the daemon's next start.
    pub fn add_settings(&mut self, lines: &str) {
        self.settings.extend([lines, "\n"]);
        self.write_settings();
    }

    /// For the daemon's next start.
    pub fn change_setting(&mut self, old: &str, new: &str) {
        assert!(self.settings.contains(old), "the settings have no {old:?}");
        self.settings = self.settings.replace(old, new);
        self.write_settings();
    }

    pub fn daemon_id(&self) -> u32 {
        self.daemon.as_ref().unwrap().id()
    }

    pub async fn stop_daemon(&mut self) {
        signal(self.daemon_id(), Signal::TERM);
        self.expect_daemon_to_stop().await;
    }

    pub async fn expect_daemon_to_stop(&mut self) {
        let daemon = self.daemon.take().unwrap();
        self.expect("the daemon to stop", daemon.stopped()).await;
    }

    pub async fn kill_daemon(&mut self) {
        self.daemon.take().unwrap().kill().await;
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.daemon.as_ref().unwrap().url)
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("daemon.log")).unwrap_or_default()
    }

    pub fn http(&self) -> reqwest::Client {
        let no_tls = reqwest::Client::builder().tls_certs_only([]);
        no_tls.no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap()
    }

    /// As the admin.
    pub async fn get(&self, path: &str) -> reqwest::Response {
        self.http().get(self.url(path)).bearer_auth(ADMIN_TOKEN).send().await.unwrap()
    }

    pub async fn page(&self, path: &str) -> String {
        self.get(path).await.text().await.unwrap()
    }

    pub async fn api(&self, path: &str) -> Value {
        self.get(path).await.error_for_status().unwrap().json().await.unwrap()
    }

    pub async fn slices(&self) -> Vec<Value> {
        serde_json::from_value(self.api("/api/slices?asides=true").await).unwrap()
    }

    /// Stops the daemon, and checks all of the story's traffic against the vendors' schemas.
    pub async fn close(mut self) {
        if self.daemon.is_some() {
            self.stop_daemon().await;
        }
        assert!(!self.log().contains("panicked"), "{}", self.log());
        #[cfg(test)]
        super::contract::assert_kept(&self.github.exchanges(), &self.linear.exchanges());
    }
}

/// What people do.
impl Shop {
    pub fn file_issue(&self, title: &str, description: &str) -> Ticket {
        self.file(NewIssue { title, description, ..NewIssue::default() })
    }

    pub fn file(&self, issue: NewIssue) -> Ticket {
        let team = if issue.team.is_empty() { "ALD" } else { issue.team };
        Ticket(self.linear.create_issue(OWNER, NewIssue { team, ..issue }).unwrap().identifier)
    }

    pub fn move_issue(&self, ticket: &Ticket, state: &str) {
        self.linear.move_issue(OWNER, &ticket.0, state).unwrap();
    }

    /// Files an issue, and moves it to Detailed.
    pub fn detail(&self, description: &str) -> Ticket {
        let ticket = self.file_issue("Add a note", description);
        self.move_issue(&ticket, "Detailed");
        ticket
    }

    /// The owner comments on the pull request.
    pub fn comment(&self, ticket: &Ticket, body: &str) -> u64 {
        self.comment_as(OWNER, ticket, body)
    }

    pub fn comment_as(&self, user: &str, ticket: &Ticket, body: &str) -> u64 {
        self.repo.comment(user, self.pull(ticket).number, body).unwrap()
    }

    pub fn comment_on_issue(&self, ticket: &Ticket, body: &str) {
        self.linear.comment(OWNER, &ticket.0, body).unwrap();
    }

    /// Waits for the card, approves it, and waits for Deployed.
    pub async fn ship(&self, ticket: &Ticket) {
        self.expect_state(ticket, "Ready to Deploy").await;
        self.comment(ticket, "/bellows approve");
        self.expect_state(ticket, "Deployed").await;
    }
}

/// What they see.
impl Shop {
    pub fn issue(&self, ticket: &Ticket) -> Issue {
        self.linear.read(|linear| linear.issue(&ticket.0).unwrap().clone())
    }

    pub fn pull(&self, ticket: &Ticket) -> Pull {
        self.repo.read(|repo| ticket.pull(repo).expect("there is no pull request").clone())
    }

    /// The pull request's comments and reviews that hold these words.
    pub fn comments(&self, ticket: &Ticket, words: &str) -> Vec<String> {
        pull_texts(&self.pull(ticket)).filter(|text| text.contains(words)).cloned().collect()
    }

    pub fn issue_comments(&self, ticket: &Ticket, words: &str) -> Vec<String> {
        let bodies = self.issue(ticket).comments.into_iter().map(|comment| comment.body);
        bodies.filter(|body| body.contains(words)).collect()
    }

    pub fn merged_heads(&self) -> Vec<String> {
        self.repo.read(|repo| repo.merges.iter().map(|merge| merge.head_sha.clone()).collect())
    }

    pub async fn expect<T>(&self, what: &str, event: impl Future<Output = T>) -> T {
        let happened = tokio::time::timeout(PATIENCE, event).await;
        happened.unwrap_or_else(|_| {
            panic!("gave up waiting for {what}. The daemon's log:\n{}", self.log())
        })
    }

    /// For what announces itself to nobody, such as a file that goes.
    pub async fn until(&self, what: &str, holds: impl AsyncFn() -> bool) {
        let polling = async {
            while !holds().await {
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
        };
        self.expect(what, polling).await;
    }

    pub async fn expect_state(&self, ticket: &Ticket, state: &str) {
        let arrives = self
            .linear
            .wait_until(|linear| (linear.issue(&ticket.0)?.state.name == state).then_some(()));
        self.expect(&format!("{} to be in {state}", ticket.0), arrives).await;
    }

    pub async fn expect_pull(&self, ticket: &Ticket) -> Pull {
        self.expect("a pull request", self.repo.wait_until(|repo| ticket.pull(repo).cloned())).await
    }

    /// A comment or a review on the pull request. The status comment does not count.
    pub async fn expect_comment(&self, ticket: &Ticket, words: &str) -> String {
        self.expect_nth_comment(ticket, words, 1).await
    }

    pub async fn expect_nth_comment(&self, ticket: &Ticket, words: &str, number: usize) -> String {
        let find = |repo: &RepoState| {
            pull_texts(ticket.pull(repo)?).filter(|text| says(text, words)).nth(number - 1).cloned()
        };
        self.expect(&format!("comment {number} with {words:?}"), self.repo.wait_until(find)).await
    }

    pub async fn expect_issue_comment(&self, ticket: &Ticket, words: &str) -> String {
        let appears = self.linear.wait_until(|linear| {
            let mut bodies = linear.issue(&ticket.0)?.comments.iter().map(|comment| &comment.body);
            bodies.find(|body| says(body, words)).cloned()
        });
        self.expect(&format!("a comment on the issue with {words:?}"), appears).await
    }

    /// The issue's status comment, once it holds these words.
    pub async fn expect_status(&self, ticket: &Ticket, words: &str) -> String {
        let appears = self.linear.wait_until(|linear| {
            let mut bodies = linear.issue(&ticket.0)?.comments.iter().map(|comment| &comment.body);
            bodies.find(|body| body.contains(STATUS_MARK) && body.contains(words)).cloned()
        });
        self.expect(&format!("the status {words:?}"), appears).await
    }

    pub async fn expect_turn(&self, role: Role, number: usize) -> Turn {
        self.expect(&format!("{role:?} run {number}"), self.cast.turn(role, number)).await
    }

    /// Returns once Bellows has handled every webhook and has nothing in hand, so that a story can
    /// say what did not happen.
    pub async fn settle(&self) {
        let settled = async {
            let mut rounds = tokio::time::interval(Duration::from_millis(25));
            let mut handled = Vec::new();
            loop {
                rounds.tick().await;
                let sent = self.answered_deliveries().await;
                for id in &sent {
                    if !handled.contains(id) && self.is_handled(id).await {
                        handled.push(id.clone());
                    }
                }
                if sent.iter().all(|id| handled.contains(id))
                    && self.slices().await.iter().all(|slice| slice["busy"] == false)
                    && self.answered_deliveries().await == sent
                {
                    return;
                }
            }
        };
        self.expect("Bellows to settle", settled).await;
    }

    async fn answered_deliveries(&self) -> Vec<String> {
        let all =
            [self.github.wait_for_deliveries().await, self.linear.wait_for_deliveries().await];
        let answered =
            all.into_iter().flatten().filter(|one| one.outcome == Outcome::Answered(200));
        answered.map(|delivery| delivery.id.to_string()).collect()
    }

    async fn is_handled(&self, delivery: &str) -> bool {
        let receipt = self.api(&format!("/api/deliveries/{delivery}")).await;
        receipt["outcome"].as_str().is_some_and(|outcome| outcome != "queued")
    }
}

pub(super) const STATUS_MARK: &str = "**Bellows: ";

pub(super) fn says(body: &str, words: &str) -> bool {
    body.contains(words) && !body.contains(STATUS_MARK)
}
