use std::assert_matches;

use bellows_core::ids::{Branch, PullNumber};
use bellows_core::outside::{Pull, PullState, ServiceError};
use bellows_github::{Merge, MergeMethod};
use bellows_sim::github::{self as sim, Fault, OWNER, Permission, Rule};

use crate::world::{BRANCH, PULL, World, branch, is_unavailable};

impl World {
    pub async fn open(&self) -> Result<Pull, ServiceError> {
        let base = Branch::new("main");
        self.repo.open_pull(&branch(), &base, "Title", "Body").await
    }

    pub async fn merge(&self) -> Result<Merge, ServiceError> {
        let method = MergeMethod::Squash;
        self.repo.merge(PULL, &self.head, method, "Title", "Why").await
    }

    fn merges(&self) -> Vec<Merge> {
        let merges = self.people.snapshot().merges.into_iter();
        merges.map(|merge| Merge::Done(merge.sha.parse().unwrap())).collect()
    }
}

#[tokio::test]
async fn info_says_where_to_clone_and_how_to_merge() {
    let world = World::with_branch().await;
    world.people.set_merge_methods(&[sim::MergeMethod::Rebase]);
    let info = world.repo.info().await.unwrap();
    assert_eq!(info.clone_url, world.people.snapshot().clone_url());
    assert_eq!(info.default_branch, Branch::new("main"));
    assert_eq!(info.merge_method, MergeMethod::Rebase);
}

#[tokio::test]
async fn only_writers_and_admins_may_write() {
    let world = World::with_branch().await;
    world.people.set_permission("wendy", Permission::Write);
    world.people.set_permission("rita", Permission::Read);
    for (login, may) in [(OWNER, true), ("wendy", true), ("rita", false), ("stranger", false)] {
        assert_eq!(world.repo.may_write(login).await, Ok(may), "{login}");
    }
    world.github.set_down(true);
    assert!(is_unavailable(world.repo.may_write("wendy").await));
}

#[tokio::test]
async fn a_pull_request_is_opened_once_even_if_the_answer_is_lost() {
    let world = World::with_branch().await;
    world.github.fail_next(1, "POST", "/pulls", Fault::AfterWrite);
    assert!(is_unavailable(world.open().await));
    let pull = world.open().await.unwrap();
    assert_eq!((pull.number, &pull.head), (PULL, &world.head));
    assert_eq!(world.calls("POST"), 1);
}

#[tokio::test]
async fn two_openers_at_once_get_the_same_pull_request() {
    let world = World::with_branch().await;
    let (first, second) = tokio::join!(world.open(), world.open());
    assert_eq!(first.unwrap(), second.unwrap());
    assert_eq!(world.people.snapshot().pulls.len(), 1);
}

#[tokio::test]
async fn closing_is_safe_to_repeat_and_keeps_the_branch() {
    let world = World::with_pull().await;
    world.github.fail_next(1, "PATCH", "/pulls/1", Fault::AfterWrite);
    assert!(is_unavailable(world.repo.close_pull(PULL).await));
    assert_eq!(world.repo.close_pull(PULL).await, Ok(()));
    assert!(!world.pull().is_open());
    assert!(world.people.snapshot().branches.contains_key(BRANCH));
}

#[tokio::test]
async fn a_closed_pull_request_is_not_adopted() {
    let world = World::with_pull().await;
    world.people.close(OWNER, 1).unwrap();
    assert_eq!(world.open().await.unwrap().number, PullNumber(2));
    assert_eq!(world.repo.pull(PULL).await.unwrap().state, PullState::Closed);
}

#[tokio::test]
async fn a_branch_with_no_change_is_refused_in_githubs_words() {
    let world = World::with_branch().await;
    let (head, base) = (Branch::new("main"), branch());
    let error = world.repo.open_pull(&head, &base, "Title", "").await.unwrap_err();
    assert_matches!(error, ServiceError::Refused(why) if why.contains("No commits between"));
}

#[tokio::test]
async fn a_pull_request_is_edited_and_read_afresh() {
    let world = World::with_pull().await;
    world.repo.edit_pull(PULL, "New title", "New body").await.unwrap();
    assert_eq!(world.pull().title, "New title");
    assert_eq!(world.pull().body.unwrap(), "New body");

    world.people.label(OWNER, 1, "do-not-merge").unwrap();
    let head = world.push_again();
    let pull = world.repo.pull(PULL).await.unwrap();
    assert_eq!((pull.state, pull.draft), (PullState::Open, false));
    assert_eq!((pull.branch, pull.head), (branch(), head));
    assert_eq!(pull.base, Branch::new("main"));
    assert_eq!(pull.labels, ["do-not-merge"]);
}

#[tokio::test]
async fn a_merge_happens_once_however_often_it_is_asked_for() {
    let world = World::with_pull().await;
    let merge = world.merge().await.unwrap();
    assert_eq!(world.merge().await.unwrap(), merge);
    assert_eq!((world.merges(), world.calls("PUT")), (vec![merge], 1));
}

#[tokio::test]
async fn a_merge_that_answers_502_and_has_landed_is_done() {
    let world = World::with_pull().await;
    world.github.fail_next(1, "PUT", "/merge", Fault::BeforeWrite);
    assert!(is_unavailable(world.merge().await));
    world.github.fail_next(1, "PUT", "/merge", Fault::AfterWrite);
    assert_eq!(vec![world.merge().await.unwrap()], world.merges());
}

#[tokio::test]
async fn a_moved_head_is_not_merged_and_a_persons_merge_of_it_is_not_ours() {
    let world = World::with_pull().await;
    world.push_again();
    assert_eq!(world.merge().await, Ok(Merge::HeadMoved));
    assert_eq!(world.merges(), []);
    world.people.merge(OWNER, 1, sim::MergeMethod::Merge).unwrap();
    assert_eq!(world.merge().await, Ok(Merge::HeadMoved));
}

#[tokio::test]
async fn a_branch_rule_or_a_closing_refuses_the_merge_with_its_reason() {
    let world = World::with_pull().await;
    world.people.set_rules("main", &[Rule::Approvals(1)]);
    let merge = world.merge().await.unwrap();
    assert_matches!(&merge, Merge::Refused(why) if why.contains("approving review"));
    world.people.close(OWNER, 1).unwrap();
    assert_matches!(world.merge().await, Ok(Merge::Refused(why)) if why.contains("closed"));
}

#[tokio::test]
async fn deleting_a_branch_twice_is_fine() {
    let world = World::with_branch().await;
    for _ in 0..2 {
        assert_eq!(world.repo.delete_branch(&branch()).await, Ok(()));
        assert!(!world.people.snapshot().branches.contains_key(BRANCH));
    }
}
