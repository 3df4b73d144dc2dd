//! The client, pointed at the stand-in. All their traffic is checked against GitHub's description.

use std::assert_matches;
use std::time::Duration;

use bellows_core::ids::{Branch, PullNumber, RepoName, Sha};
use bellows_core::outside::ServiceError;
use bellows_github::webhook::{Hint, read};
use bellows_github::{Client, Credential, Repo, Settings};
use bellows_sim::github::{self as sim, GitHub, NewPull, OWNER, TOKEN};
use tempfile::TempDir;

pub const REPO: &str = "alderline/crm";
/// Holds characters that mean something in a URL.
pub const BRANCH: &str = "team/ALD-1-c#-100%+more";
pub const PULL: PullNumber = PullNumber(1);

pub struct World {
    pub github: GitHub,
    /// What people do in the repository.
    pub people: sim::Repo,
    pub client: Client,
    pub repo: Repo,
    /// The head of `BRANCH`, which adds a one-line `new.txt`.
    pub head: Sha,
    pub dir: TempDir,
}

impl World {
    pub async fn with_branch() -> Self {
        let dir = TempDir::new().unwrap();
        let github = GitHub::start(dir.path()).await.unwrap();
        let people = github.create_repo(REPO, &[("README.md", "CRM\n")]).unwrap();
        let head = people.push(OWNER, BRANCH, "Add", &[("new.txt", "one\n")]).unwrap();
        let client = Client::new(&settings(&github), Credential::Token(TOKEN.into()));
        Self {
            repo: client.repo(&RepoName::new(REPO)),
            client,
            head: head.parse().unwrap(),
            github,
            people,
            dir,
        }
    }

    pub async fn with_pull() -> Self {
        let world = Self::with_branch().await;
        world.people.open_pull(OWNER, NewPull::new(BRANCH, "Add")).unwrap();
        world
    }

    pub async fn with_app() -> Self {
        let mut world = Self::with_pull().await;
        let key = world.github.create_app().unwrap().into();
        world.connect(&settings(&world.github), Credential::App { id: sim::APP_ID, key });
        world
    }

    pub fn connect(&mut self, settings: &Settings, credential: Credential) {
        self.client = Client::new(settings, credential);
        self.repo = self.client.repo(&RepoName::new(REPO));
    }

    /// What Bellows makes of the newest delivery of this event.
    pub fn hint(&self, event: &str) -> Hint {
        let delivery = self.github.deliveries().into_iter().rfind(|it| it.event == event);
        read(event, &delivery.unwrap().payload.to_string())
    }

    pub fn push_again(&self) -> Sha {
        let head = self.people.push(OWNER, BRANCH, "More", &[("new.txt", "two\n")]);
        head.unwrap().parse().unwrap()
    }

    /// The pull request, as GitHub holds it.
    pub fn pull(&self) -> sim::Pull {
        self.people.read(|repo| repo.pulls[0].clone())
    }

    pub fn calls(&self, method: &str) -> usize {
        let exchanges = self.github.exchanges();
        exchanges.iter().filter(|call| call.method == method).count()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            crate::contract::assert_kept(&self.github.exchanges(), &[]);
        }
    }
}

pub fn settings(github: &GitHub) -> Settings {
    Settings { api_url: github.api_url().parse().unwrap(), write_interval: Duration::ZERO }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, ServiceError>, words: &str) {
    let error = result.err();
    assert_matches!(&error, Some(ServiceError::Refused(why)) if why.contains(words));
}

pub fn branch() -> Branch {
    Branch::new(BRANCH)
}

pub fn is_unavailable<T>(result: Result<T, ServiceError>) -> bool {
    matches!(result, Err(ServiceError::Unavailable { .. }))
}
