//! The card, who may answer it, and what gets merged.

use bellows_sim::DeliveryMode;
use bellows_sim::github::Permission;
use bellows_sim::linear::Role as Membership;

use crate::support::{BRIEF, OWNER, Role, Shop, Ticket, assert_has};

fn push(shop: &Shop, ticket: &Ticket) -> String {
    shop.repo
        .push("sam", &shop.pull(ticket).head, "One more thing", &[("more.txt", "more\n")])
        .unwrap()
}

#[tokio::test]
async fn write_permission_counts_and_read_gets_a_refusal() {
    let shop = Shop::open().await;
    shop.repo.set_permission("reader", Permission::Read);
    shop.repo.set_permission("writer", Permission::Write);
    let ticket = shop.at_the_card().await;
    let head = shop.pull(&ticket).head_sha;

    for (number, outsider) in [(1, "reader"), (2, "stranger")] {
        shop.comment_as(outsider, &ticket, "/bellows approve");
        assert_has(&shop.expect_nth_comment(&ticket, "permission", number).await, &[outsider]);
    }
    assert!(shop.merged_heads().is_empty());

    let approval = shop.comment_as("writer", &ticket, "/bellows approve");
    shop.expect_state(&ticket, "Deployed").await;
    assert_eq!(shop.merged_heads(), [head]);
    let comments = shop.pull(&ticket).comments;
    assert_eq!(comments.iter().find(|comment| comment.id == approval).unwrap().reactions.len(), 1);
    shop.close().await;
}

#[tokio::test]
async fn evidence_belongs_to_a_commit_even_when_the_push_is_never_announced() {
    let shop = Shop::open().await;
    let ticket = shop.at_the_card().await;
    let first = shop.pull(&ticket).head_sha;
    shop.github.set_delivery_mode(DeliveryMode::Dropped);
    let second = push(&shop, &ticket);
    shop.github.set_delivery_mode(DeliveryMode::Normal);

    shop.comment(&ticket, "/bellows approve");
    assert_has(&shop.expect_comment(&ticket, "Not approved").await, &[&first[..7], &second[..7]]);
    shop.expect_comment(&ticket, &format!("Ready to deploy {}", &second[..7])).await;
    assert!(shop.merged_heads().is_empty());
    assert_eq!(shop.cast.count(Role::Review), 2);

    shop.ship(&ticket).await;
    assert_eq!(shop.merged_heads(), [second]);
    shop.close().await;
}

#[tokio::test]
async fn a_push_voids_the_card_and_an_edited_comment_approves_nothing() {
    let shop = Shop::open().await;
    let ticket = shop.at_the_card().await;
    let old = shop.comment(&ticket, "Looks good so far.");
    let second = push(&shop, &ticket);
    shop.expect_comment(&ticket, "This card is void").await;
    shop.expect_comment(&ticket, &format!("Ready to deploy {}", &second[..7])).await;

    shop.repo.edit_comment(OWNER, old, "/bellows approve").unwrap();
    shop.settle().await;
    assert!(shop.merged_heads().is_empty());
    shop.close().await;
}

#[tokio::test]
async fn a_bare_approval_before_the_card_is_refused_and_one_with_the_sha_waits_for_the_checks() {
    let shop = Shop::open().await;
    let review = shop.cast.hold(Role::Review);
    let ticket = shop.detail(BRIEF);
    let head = shop.expect_pull(&ticket).await.head_sha;
    shop.expect_turn(Role::Review, 1).await;
    shop.comment(&ticket, "/bellows approve");
    shop.expect_comment(&ticket, "Nothing is waiting for approval").await;

    let approval = shop.comment(&ticket, &format!("/bellows approve {}", &head[..8]));
    let has_reaction = |repo: &bellows_sim::github::RepoState| {
        repo.pulls[0]
            .comments
            .iter()
            .find(|one| one.id == approval && !one.reactions.is_empty())
            .map(drop)
    };
    shop.expect("a reaction", shop.repo.wait_until(has_reaction)).await;
    assert!(shop.merged_heads().is_empty());
    drop(review);
    shop.expect_state(&ticket, "Deployed").await;
    assert_eq!(shop.merged_heads(), [head]);
    shop.close().await;
}

#[tokio::test]
async fn on_linear_only_a_listed_approver_may_approve_a_deploy() {
    let shop = Shop::open().await;
    shop.linear.set_user("visitor", Membership::Guest);
    let ticket = shop.at_the_card().await;
    shop.linear.comment("visitor", &ticket.0, "/bellows cancel").unwrap();
    shop.expect_issue_comment(&ticket, "do not have permission").await;
    shop.comment_on_issue(&ticket, "/bellows approve");
    shop.expect_issue_comment(&ticket, "Not approved").await;
    assert!(shop.merged_heads().is_empty());
    shop.close().await;

    let shop = Shop::with().setting(&format!("approvers = [\"{OWNER}@example.com\"]")).open().await;
    let ticket = shop.at_the_card().await;
    shop.comment(&ticket, "/bellows approve");
    shop.expect_comment(&ticket, "do not have permission").await;
    shop.comment_on_issue(&ticket, "/bellows approve");
    shop.expect_state(&ticket, "Deployed").await;
    shop.close().await;
}
