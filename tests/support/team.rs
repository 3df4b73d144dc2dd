//! Verbs for stories in which other people work in the repository too.

use bellows_sim::github::{Merge, NewPull, Permission, RepoState};

use super::shop::{STATUS_MARK, pull_texts, says};
use super::{BRIEF, Shop, Ticket};

/// Someone with write permission, once they have pushed or proposed through these verbs.
pub const SAM: &str = "sam";

impl Shop {
    pub fn push(&self, branch: &str, path: &str, text: &str) -> String {
        self.repo.set_permission(SAM, Permission::Write);
        self.repo.push(SAM, branch, &format!("Change {path}"), &[(path, text)]).unwrap()
    }

    /// Opens a pull request whose title starts with `name:`, which the other verbs then know it by.
    pub fn propose_as(&self, user: &str, name: &str, head: &str) -> Ticket {
        self.repo.open_pull(user, NewPull::new(head, &format!("{name}: A proposal"))).unwrap();
        Ticket(name.into())
    }

    /// Sam's pull request, with one new file, from the branch `name`.
    pub fn propose(&self, name: &str) -> Ticket {
        self.push(name, &format!("{name}.txt"), "Proposed.\n");
        self.propose_as(SAM, name, name)
    }

    /// A new issue, once its card is up and Bellows is idle.
    pub async fn at_the_card(&self) -> Ticket {
        let ticket = self.detail(BRIEF);
        self.expect_state(&ticket, "Ready to Deploy").await;
        self.settle().await;
        ticket
    }

    /// Waits for the card of the pull request's head, and approves it.
    pub async fn approve(&self, ticket: &Ticket) {
        self.expect_card(ticket).await;
        self.comment(ticket, "/bellows approve");
    }

    /// The head is read anew each time, since a card can be void before the next commit is pushed.
    pub async fn expect_card(&self, ticket: &Ticket) -> String {
        let find = |repo: &RepoState| {
            let pull = ticket.pull(repo)?;
            let title = format!("Ready to deploy {:.7}", pull.head_sha);
            pull_texts(pull).find(|text| says(text, &title)).cloned()
        };
        self.expect("the card of the pull request's head", self.repo.wait_until(find)).await
    }

    /// The pull request's status comment, once it holds these words.
    pub async fn expect_pull_status(&self, ticket: &Ticket, words: &str) -> String {
        let number = self.expect_pull(ticket).await.number;
        let find = |repo: &RepoState| {
            let mut bodies = repo.pull(number)?.comments.iter().map(|comment| &comment.body);
            bodies.find(|body| body.contains(STATUS_MARK) && body.contains(words)).cloned()
        };
        self.expect(&format!("the status {words:?}"), self.repo.wait_until(find)).await
    }

    /// The pull request's head, once it is no longer this one.
    pub async fn expect_push(&self, ticket: &Ticket, old: &str) -> String {
        let number = self.pull(ticket).number;
        let find =
            |repo: &RepoState| Some(repo.pull(number)?.head_sha.clone()).filter(|head| head != old);
        self.expect("a push", self.repo.wait_until(find)).await
    }

    pub async fn expect_merge(&self, ticket: &Ticket) -> Merge {
        let number = self.pull(ticket).number;
        self.expect("the merge", self.repo.wait_until(|repo| repo.pull(number)?.merge.clone()))
            .await
    }
}
