//! `kill -9` just before each kind of outside write takes effect, and again just after.

use bellows_core::event::Refusal;
use bellows_sim::github::StatusState;
use bellows_sim::{Hold, Moment};
use rustix::process::Signal;

use crate::support::{Act, BRIEF, Role, Shop, Ticket, assert_has};

const CARD: &str = "### Ready to deploy";

struct Write {
    story: Story,
    hold: fn(&Shop, Moment) -> Hold,
    /// How many of it there are.
    count: fn(&Shop, &Ticket) -> usize,
}

/// The shortest story that has the write.
#[derive(Clone, Copy, PartialEq)]
enum Story {
    Built,
    SentBackOnce,
    Approved,
    Cancelled,
}

macro_rules! happens_once {
    ($($name:ident: $story:ident, $hold:expr, $count:expr;)*) => {$(
        #[tokio::test]
        async fn $name() {
            crash_around(Write { story: Story::$story, hold: $hold, count: $count }).await;
        }
    )*};
}

happens_once! {
    a_push_makes_one_branch: Built,
        |shop, at| shop.github.hold(at, "POST", "/git-receive-pack", ""),
        |shop, _| shop.repo.read(|repo| repo.branches.len() - 1);
    a_pull_request_is_opened_once: Built,
        |shop, at| shop.github.hold(at, "POST", "/pulls", ""),
        |shop, _| shop.repo.read(|repo| repo.pulls.len());
    a_pull_request_comment_is_posted_once: Built,
        |shop, at| shop.github.hold(at, "POST", "/comments", CARD),
        |shop, ticket| shop.comments(ticket, CARD).len();
    a_review_is_posted_once: Built,
        |shop, at| shop.github.hold(at, "POST", "/reviews", ""),
        |shop, ticket| shop.pull(ticket).reviews.len();
    a_commit_shows_one_status: Built,
        |shop, at| shop.github.hold(at, "POST", "", r#""state":"success""#),
        shown_successes;
    a_command_gets_one_reaction: Approved,
        |shop, at| shop.github.hold(at, "POST", "/reactions", ""),
        |shop, ticket| shop.pull(ticket).comments.iter().map(|one| one.reactions.len()).sum();
    a_description_tells_of_a_fix_once: SentBackOnce,
        |shop, at| shop.github.hold(at, "PATCH", "/pulls/1", "**Then:**"),
        |shop, ticket| shop.pull(ticket).body.unwrap().matches("**Then:**").count();
    a_merge_is_asked_for_once: Approved,
        |shop, at| shop.github.hold(at, "PUT", "/merge", ""),
        |shop, _| shop.github.exchanges().iter().filter(|call| call.method == "PUT").count();
    a_merged_branch_is_deleted: Approved,
        |shop, at| shop.github.hold(at, "DELETE", "", ""),
        |shop, _| shop.github.deliveries().iter().filter(|it| it.payload["deleted"] == true).count();
    a_cancelled_pull_request_is_closed_once: Cancelled,
        |shop, at| shop.github.hold(at, "PATCH", "/pulls/1", r#""state":"closed""#),
        |shop, _| shop.github.deliveries().iter().filter(|it| it.payload["action"] == "closed").count();
    an_issue_comment_is_posted_once: Built,
        |shop, at| shop.linear.hold(at, "POST", "", CARD),
        |shop, ticket| shop.issue_comments(ticket, CARD).len();
    an_issue_is_moved_once: Built,
        |shop, at| shop.linear.hold(at, "POST", "", &state_id(shop, "Ready to Deploy")),
        |shop, ticket| shop.issue(ticket).states().iter().filter(|to| **to == "Ready to Deploy").count();
    a_pull_request_is_attached_once: Built,
        |shop, at| shop.linear.hold(at, "POST", "", "attachmentCreate"),
        |shop, ticket| shop.issue(ticket).attachments.len();
    a_follow_up_issue_is_filed_once: Approved,
        |shop, at| shop.linear.hold(at, "POST", "", "issueCreate"),
        |shop, _| shop.linear.read(|linear| linear.issues.len() - 1);
}

async fn crash_around(write: Write) {
    let Write { story, hold, count } = write;
    let mut shop = Shop::open().await;
    if story == Story::SentBackOnce {
        shop.cast.next(Role::Review, Act::requests_changes("Blocker · README.md:1 · Thin · Add"));
    }
    let leaves_a_follow_up = "Nit · README.md:1 · Terse · Say more\n\nAC-1: met\n\nAPPROVE";
    shop.cast.always(Role::Review, Act::says(leaves_a_follow_up));

    let mut held = hold(&shop, Moment::Before);
    let ticket = shop.detail(BRIEF);
    if let Story::Approved | Story::Cancelled = story {
        shop.expect_state(&ticket, "Ready to Deploy").await;
        let word = if story == Story::Approved { "approve" } else { "cancel" };
        shop.comment(&ticket, &format!("/bellows {word}"));
    }
    let mut cut_short = crash_at(&mut shop, &mut held).await;
    assert_eq!(count(&shop, &ticket), 0, "the first crash came too late");

    held = hold(&shop, Moment::After);
    shop.start_daemon().await;
    cut_short += crash_at(&mut shop, &mut held).await;
    assert_eq!(count(&shop, &ticket), 1, "the second crash came too early");

    drop(held);
    shop.start_daemon().await;
    match story {
        Story::Built | Story::SentBackOnce => shop.expect_state(&ticket, "Ready to Deploy").await,
        Story::Approved => shop.expect_state(&ticket, "Deployed").await,
        Story::Cancelled => {}
    }
    shop.settle().await;
    assert_eq!(count(&shop, &ticket), 1);
    assert_eq!(shop.slices().await[0]["problems"], serde_json::json!([]));

    let needed = if story == Story::SentBackOnce { 4 } else { 2 };
    let paid: usize =
        [Role::Build, Role::Fix, Role::Review].map(|of| shop.cast.count(of)).iter().sum();
    assert!(paid <= needed + cut_short, "{paid} runs, of which {cut_short} were cut short");
    shop.close().await;
}

/// Gives how many agents were at work, and so have no stored result.
async fn crash_at(shop: &mut Shop, held: &mut Hold) -> usize {
    shop.expect("the write", held.reached()).await;
    shop.kill_daemon().await;
    let attempts = shop.stored_slices().await.remove(0).attempts;
    attempts.iter().filter(|one| one.step.agent().is_some() && one.claims > 0).count()
}

/// GitHub logs every status, and shows the newest of each context.
fn shown_successes(shop: &Shop, ticket: &Ticket) -> usize {
    let (head, repo) = (shop.pull(ticket).head_sha, shop.repo.snapshot());
    let is_shown = |id, context| repo.status(&head, context).is_some_and(|newest| newest.id == id);
    let shown = repo.statuses.iter().filter(|status| is_shown(status.id, &status.context));
    shown.filter(|status| status.state == StatusState::Success).count()
}

fn state_id(shop: &Shop, name: &str) -> String {
    let states = shop.linear.read(|linear| linear.teams[0].states.clone());
    states.iter().find(|state| state.name == name).unwrap().id.to_string()
}

#[tokio::test]
async fn a_deploy_whose_end_is_unknown_is_not_run_again_without_a_person() {
    // The command takes its orders from the cast, under a role that this crew does not have.
    const DEPLOY: Role = Role::Scribe;
    let mut shop = Shop::with().setting_in("limits", "repeat_window = \"0s\"").furnish().await;
    let cue = shop.cast.cue(DEPLOY);
    shop.add_settings(&format!("deploy_command = {:?}", format!("eval \"$({cue})\"")));
    shop.start_daemon().await;
    let releases = shop.home().join("releases");
    let ticket = shop.detail(BRIEF);

    let before_its_work = shop.cast.hold(DEPLOY);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.comment(&ticket, "/bellows approve");
    shop.expect_turn(DEPLOY, 1).await;
    shop.kill_daemon().await;
    before_its_work.release(Act::new());
    shop.start_daemon().await;
    shop.expect_comment(&ticket, "its end is unknown").await;
    shop.settle().await;
    assert_eq!(shop.cast.count(DEPLOY), 1);

    shop.cast.next(DEPLOY, Act::new().run(&format!("echo live >> {releases:?}")).run(&cue));
    let after_its_work = shop.cast.hold(DEPLOY);
    shop.comment(&ticket, "/bellows retry");
    shop.expect_turn(DEPLOY, 3).await;
    shop.kill_daemon().await;
    after_its_work.release(Act::new());
    shop.start_daemon().await;
    let question = shop.expect_nth_comment(&ticket, "its end is unknown", 2).await;
    assert_has(&question, &["/bellows retry", "says that it is live"]);

    shop.settle().await;
    shop.comment(&ticket, "/bellows approve");
    shop.expect_state(&ticket, "Deployed").await;
    assert_eq!(std::fs::read_to_string(releases).unwrap(), "live\n");
    assert_eq!([DEPLOY, Role::Build, Role::Review].map(|role| shop.cast.count(role)), [3, 1, 1]);
    shop.close().await;
}

/// GitHub cannot delete a review, so this twin has to be prevented.
#[tokio::test]
async fn a_worker_that_wakes_after_a_takeover_posts_no_second_review() {
    let shop = Shop::with().setting_in("limits", "takeover_after = \"2s\"").furnish().await;
    let mut first_try = shop.github.hold(Moment::Before, "POST", "/reviews", "");
    let ticket = shop.detail(BRIEF);
    let sleeper = shop.add_machine("worker", 1).await;
    shop.expect("a review", first_try.reached()).await;

    // It has been told that there is no review yet, and freezes before it can post one.
    let mut look = shop.github.hold(Moment::After, "GET", "/reviews", "");
    drop(first_try);
    shop.expect("a look for the review", look.reached()).await;
    sleeper.signal(Signal::STOP);
    let _other = shop.add_machine("worker", 2).await;
    shop.expect_comment(&ticket, CARD).await;

    look.release();
    sleeper.signal(Signal::CONT);
    shop.until("its late report", async || sleeper.log().contains(&Refusal::Fenced.to_string()))
        .await;
    assert_eq!(shop.pull(&ticket).reviews.len(), 1);
}

#[tokio::test]
async fn a_process_that_freezes_in_a_transaction_loses_its_lock_on_the_slice() {
    let shop = Shop::open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    let frozen = shop.store().await;
    let _never_finished = frozen.change(shop.stored_slices().await[0].id).await.unwrap();
    shop.ship(&ticket).await;
    shop.close().await;
}
