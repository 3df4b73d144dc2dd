use bellows_core::ids::CommentId;
use bellows_core::outside::{Posted, ServiceError};
use bellows_sim::linear::{Fault, OWNER, Role};
use uuid::Uuid;

use crate::world::{World, is_unavailable};

impl World {
    async fn put(&self, id: Uuid, body: &str, exists: bool) -> Result<Posted, ServiceError> {
        self.client.put_comment(&self.issue, id, None, body, exists).await
    }

    fn bodies(&self) -> Vec<String> {
        let comments = self.stored("ALD-1").comments;
        comments.into_iter().map(|comment| comment.body).collect()
    }
}

#[tokio::test]
async fn one_comment_is_edited_in_place_even_if_an_answer_is_lost() {
    let world = World::new().await;
    let id = Uuid::new_v4();
    world.linear.fail_next(1, "commentCreate", Fault::AfterWrite);
    assert!(is_unavailable(world.put(id, "one", false).await));
    let posted = world.put(id, "two", false).await.unwrap();
    assert_eq!((&posted.id, world.bodies()), (&CommentId::new(id), vec!["two".into()]));
    assert_eq!(world.put(id, "three", true).await.unwrap(), posted);
    assert_eq!(world.bodies(), ["three"]);
}

#[tokio::test]
async fn a_deleted_comment_comes_back_once() {
    let world = World::new().await;
    let id = Uuid::new_v4();
    world.put(id, "one", false).await.unwrap();
    world.linear.delete_comment(OWNER, id).unwrap();
    for exists in [true, true, false] {
        world.put(id, "two", exists).await.unwrap();
        assert_eq!(world.bodies(), ["two"]);
    }
}

#[tokio::test]
async fn a_reply_goes_under_its_parent_or_alone_if_that_was_deleted() {
    let world = World::new().await;
    let parent = Uuid::new_v4();
    let reply = async || {
        let (id, issue) = (Uuid::new_v4(), &world.issue);
        world.client.put_comment(issue, id, Some(parent), "reply", false).await.unwrap();
        world.linear.read(|state| state.comment(id).unwrap().parent)
    };
    world.put(parent, "status", false).await.unwrap();
    assert_eq!(reply().await, Some(parent));
    world.linear.delete_comment(OWNER, parent).unwrap();
    assert_eq!(reply().await, None);
}

#[tokio::test]
async fn polling_gives_every_unedited_comment_oldest_first() {
    let World { linear, client, issue, .. } = &World::new().await;
    let sam = linear.set_user("sam", Role::Member).to_string();
    let edited = linear.comment(OWNER, "ALD-1", "Hello").unwrap();
    linear.edit_comment(OWNER, edited, "/bellows approve").unwrap();
    let bodies: Vec<String> = (0..105).map(|n| format!("Comment {n}")).collect();
    for body in &bodies {
        linear.comment("sam", "ALD-1", body).unwrap();
    }
    let comments = client.comments(issue).await.unwrap();
    assert!(comments.iter().all(|comment| comment.author == sam));
    assert_eq!(comments.into_iter().map(|it| it.body).collect::<Vec<_>>(), bodies);
}

#[tokio::test]
async fn each_reaction_is_left_once_and_a_deleted_comment_needs_none() {
    let world = World::new().await;
    let id = world.linear.comment(OWNER, "ALD-1", "Hello").unwrap();
    for emoji in ["+1", "+1", "eyes"] {
        world.client.react(&CommentId::new(id), emoji).await.unwrap();
    }
    assert_eq!(world.stored("ALD-1").comments[0].reactions.len(), 2);
    world.linear.delete_comment(OWNER, id).unwrap();
    assert_eq!(world.client.react(&CommentId::new(id), "confused").await, Ok(()));
}
