use bellows_core::ids::CommentId;
use bellows_core::outside::{Posted, ServiceError};
use bellows_github::{InlineComment, is_own};
use bellows_sim::github::{Fault, OWNER, Verdict};

use crate::world::{PULL, World, is_unavailable};

impl World {
    pub async fn status(&self, known: Option<&Posted>, body: &str) -> Result<Posted, ServiceError> {
        let known = known.map(|posted| &posted.id);
        self.repo.put_comment(PULL, "status", known, body).await
    }

    async fn review(&self, line: u32) -> Result<Posted, ServiceError> {
        let inline = [InlineComment { path: "new.txt".into(), line, body: "Here".into() }];
        self.repo.put_review(PULL, "review", &self.head, "APPROVE", &inline).await
    }

    pub fn bodies(&self) -> Vec<String> {
        self.pull().comments.into_iter().map(|it| it.body).collect()
    }

    fn delete_comment(&self, id: &CommentId) {
        self.people.delete_comment(OWNER, id.as_str().parse().unwrap()).unwrap();
    }
}

#[tokio::test]
async fn one_comment_is_edited_in_place_whether_or_not_its_id_is_known() {
    let world = World::with_pull().await;
    world.github.fail_next(1, "POST", "/comments", Fault::AfterWrite);
    assert!(is_unavailable(world.status(None, "one").await));
    let posted = world.status(None, "one").await.unwrap();
    assert_eq!(world.calls("PATCH"), 0);
    assert_eq!(world.status(None, "two").await.unwrap(), posted);
    assert_eq!(world.bodies(), ["<!-- bellows:status -->\ntwo"]);
    assert_eq!(world.status(Some(&posted), "three").await.unwrap(), posted);
    assert_eq!(world.bodies(), ["<!-- bellows:status -->\nthree"]);
}

#[tokio::test]
async fn a_deleted_comment_comes_back_once() {
    let world = World::with_pull().await;
    let deleted = world.status(None, "one").await.unwrap();
    world.delete_comment(&deleted.id);
    let again = world.status(Some(&deleted), "two").await.unwrap();
    assert_eq!(world.status(Some(&deleted), "two").await.unwrap(), again);
    assert_eq!(world.bodies(), ["<!-- bellows:status -->\ntwo"]);
}

#[tokio::test]
async fn a_copied_quoted_or_longer_marker_is_not_taken_for_bellows_comment() {
    let world = World::with_pull().await;
    world.people.comment("sam", 1, "<!-- bellows:status -->\ncopied").unwrap();
    world.people.comment(OWNER, 1, "> <!-- bellows:status -->\nquoted").unwrap();
    world.repo.put_comment(PULL, "status-2", None, "other").await.unwrap();
    world.status(None, "ours").await.unwrap();
    let bodies = world.bodies();
    assert_eq!(bodies.len(), 4);
    assert!(is_own(&bodies[3]) && !is_own(&bodies[1]));
}

#[tokio::test]
async fn comments_past_the_first_page_are_read_and_found() {
    let world = World::with_pull().await;
    for n in 0..105 {
        world.people.comment("sam", 1, &format!("#{n}")).unwrap();
    }
    let posted = world.status(None, "one").await.unwrap();
    assert_eq!(world.status(None, "one").await.unwrap(), posted);
    let comments = world.repo.comments(PULL).await.unwrap();
    assert_eq!(comments.len(), 106);
    assert_eq!((&*comments[104].author, &*comments[104].body), ("sam", "#104"));
}

#[tokio::test]
async fn a_review_only_comments_names_its_commit_and_is_posted_once() {
    let world = World::with_pull().await;
    world.push_again();
    world.github.fail_next(1, "POST", "/reviews", Fault::AfterWrite);
    assert!(is_unavailable(world.review(1).await));
    let posted = world.review(1).await.unwrap();
    let [review] = world.pull().reviews.try_into().unwrap();
    assert_eq!(posted.id.as_str(), review.id.to_string());
    assert_eq!((review.verdict, review.comments.len()), (Verdict::Comment, 1));
    assert_eq!(review.commit, world.head.as_str());
}

#[tokio::test]
async fn a_line_outside_the_diff_does_not_lose_the_review() {
    let world = World::with_pull().await;
    world.review(500).await.unwrap();
    let [review] = world.pull().reviews.try_into().unwrap();
    assert!(review.body.ends_with("APPROVE") && review.comments.is_empty());
}

#[tokio::test]
async fn a_reaction_is_left_once_and_a_deleted_comment_needs_none() {
    let world = World::with_pull().await;
    let id = CommentId::new(world.people.comment("sam", 1, "Hi").unwrap().to_string());
    for _ in 0..2 {
        world.repo.react(&id).await.unwrap();
    }
    let reactions = world.pull().comments.remove(0).reactions;
    let reactions: Vec<_> = reactions.iter().map(|it| &it.content).collect();
    assert_eq!(reactions, ["+1"]);
    world.delete_comment(&id);
    assert_eq!(world.repo.react(&id).await, Ok(()));
}

#[tokio::test]
async fn of_twins_the_oldest_stays() {
    let world = World::with_pull().await;
    let twin = |text| world.people.comment(OWNER, 1, &format!("<!-- bellows:status -->\n{text}"));
    let [oldest, ..] = ["one", "two", "three"].map(|text| twin(text).unwrap());
    assert_eq!(world.status(None, "new").await.unwrap().id.as_str(), oldest.to_string());
    assert_eq!(world.bodies(), ["<!-- bellows:status -->\nnew"]);
}

#[tokio::test]
async fn two_writers_at_once_leave_one_comment() {
    let world = World::with_pull().await;
    let (first, second) = tokio::join!(world.status(None, "one"), world.status(None, "one"));
    assert_eq!(first.unwrap(), second.unwrap());
    assert_eq!(world.bodies(), ["<!-- bellows:status -->\none"]);
}
