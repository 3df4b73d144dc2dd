//! Other people's pull requests and reviews.

use bellows_core::ids::{CommentId, PullNumber};
use bellows_github::webhook::{CommentKind, Hint, PullChange};
use bellows_github::{InlineComment, ReviewState};
use bellows_sim::github::{NewPull, OWNER, Verdict};

use crate::world::{BRANCH, PULL, World};

impl World {
    pub fn change(&self, event: &str) -> PullChange {
        match self.hint(event) {
            Hint::Pull { change, .. } => change,
            other => panic!("{other:?} is not about a pull request"),
        }
    }
}

#[tokio::test]
async fn a_forks_pull_request_is_told_from_ours_on_a_branch_of_the_same_name() {
    let world = World::with_branch().await;
    let World { people, repo, .. } = &world;
    people.push_to_fork("sam", BRANCH, "Mine", &[("README.md", "Sam's\n")]).unwrap();
    let draft = NewPull { draft: true, ..NewPull::new(&format!("sam:{BRANCH}"), "From afar") };
    people.open_pull("sam", draft).unwrap();
    assert_eq!(world.change("pull_request"), PullChange::Opened);
    people.mark_ready("sam", 1).unwrap();
    assert_eq!(world.change("pull_request"), PullChange::MarkedReady);
    people.close("sam", 1).unwrap();
    people.reopen("sam", 1).unwrap();
    assert_eq!(world.change("pull_request"), PullChange::Reopened);
    people.edit_body("sam", 1, "The brief").unwrap();
    people.request_review("sam", 1, "maya").unwrap();
    let head = people.push_to_fork("sam", BRANCH, "More", &[("more.txt", "more\n")]).unwrap();
    assert_eq!(people.file("refs/pull/1/head", "more.txt").unwrap(), "more\n");

    let theirs = repo.pull_details(PULL).await.unwrap();
    assert_eq!((&*theirs.title, &*theirs.body, &*theirs.author), ("From afar", "The brief", "sam"));
    assert!(theirs.is_fork);
    assert_eq!((theirs.pull.head.as_str(), theirs.conflicted), (&*head, Some(false)));
    assert_eq!(theirs.requested_reviewers, ["maya"]);
    people.push(OWNER, "main", "Clash", &[("README.md", "Ours\n")]).unwrap();
    assert_eq!(repo.pull_details(PULL).await.unwrap().conflicted, Some(true));

    assert_eq!(world.open().await.unwrap().number, PullNumber(2));
    let open = repo.open_pulls().await.unwrap();
    assert_eq!(open.iter().map(|it| it.is_fork).collect::<Vec<_>>(), [false, true]);
}

#[tokio::test]
async fn a_persons_last_verdict_stands_until_it_is_dismissed() {
    let world = World::with_pull().await;
    let World { people, repo, head, .. } = &world;
    people.review("maya", 1, Verdict::Approve, "", &[]).unwrap();
    assert_eq!(world.change("pull_request_review"), PullChange::Reviewed);
    let id = people.review("maya", 1, Verdict::RequestChanges, "No", &[("new.txt", 1, "Why?")]);
    people.review("maya", 1, Verdict::Comment, "Also", &[("new.txt", 1, "Aside")]).unwrap();
    repo.put_review(PULL, "review", head, "APPROVE", &[]).await.unwrap();

    let [review] = repo.reviews(PULL).await.unwrap().try_into().unwrap();
    assert_eq!(
        (&*review.author, review.state, &*review.body),
        ("maya", ReviewState::ChangesRequested, "No")
    );
    let expected = InlineComment { path: "new.txt".into(), line: 1, body: "Why?".into() };
    assert_eq!(repo.review_comments(PULL, &review.id).await.unwrap(), [expected]);

    people.dismiss_review(OWNER, 1, id.unwrap()).unwrap();
    assert_eq!(world.change("pull_request_review"), PullChange::Reviewed);
    assert_eq!(repo.reviews(PULL).await.unwrap()[0].state, ReviewState::Dismissed);
}

#[tokio::test]
async fn a_command_on_a_line_is_heard_found_by_polling_and_takes_a_reaction() {
    let world = World::with_pull().await;
    world
        .people
        .review("maya", 1, Verdict::Comment, "", &[("new.txt", 1, "/bellows fix")])
        .unwrap();
    let Hint::Comment { comment, kind, .. } = world.hint("pull_request_review_comment") else {
        panic!("no comment");
    };
    assert_eq!((kind, &*comment.body), (CommentKind::Inline, "/bellows fix"));
    world.repo.react_inline(&comment.id).await.unwrap();
    world.repo.react_inline(&CommentId::new("1")).await.unwrap();
    assert_eq!(world.pull().reviews[0].comments[0].reactions[0].content, "+1");
    assert_eq!(world.repo.inline_comments(PULL).await.unwrap(), [comment]);
}
