//! Bellows as an OAuth app: its tokens and its agent sessions.

use std::assert_matches;
use std::time::Duration;

use bellows_core::outside::ServiceError;
use bellows_linear::webhook::Hint;
use bellows_linear::{Activity, AgentSession};
use bellows_sim::linear::{APP, ActivityKind, CLIENT_SECRET, Fault, OWNER, Role};
use secrecy::ExposeSecret;
use uuid::Uuid;

use crate::world::{World, app_client, is_unavailable, refusal};

#[tokio::test]
async fn a_token_is_fetched_when_needed_shared_and_renewed_as_often_as_it_expires() {
    let World { linear, client, issue, .. } = &World::as_app().await;
    assert!(client.is_app() && linear.snapshot().tokens.is_empty());
    for round in 1..=3 {
        let (read, viewer) = tokio::join!(client.issue(issue), client.viewer());
        assert!(read.unwrap().is_some());
        assert_eq!(viewer.unwrap().name, APP);
        let tokens = linear.snapshot().tokens;
        assert_eq!(tokens.len(), round);
        let secrets = client.secrets();
        let secrets: Vec<_> = secrets.iter().map(ExposeSecret::expose_secret).collect();
        assert_eq!(secrets, [CLIENT_SECRET, &tokens[round - 1].value]);
        linear.expire_tokens();
    }
}

#[tokio::test]
async fn a_wrong_client_secret_is_named_and_an_outage_is_not_blamed_on_it() {
    let World { linear, client, .. } = &World::as_app().await;
    let why = refusal(app_client(linear, "not-this-one").viewer().await);
    assert!(why.contains("BELLOWS_LINEAR_CLIENT_SECRET") && !why.contains("not-this"), "{why}");
    linear.set_down(true);
    assert!(is_unavailable(client.viewer().await));
    linear.set_down(false);
    assert!(client.viewer().await.is_ok());
}

#[tokio::test]
async fn after_a_rate_limit_nothing_is_sent_until_its_reset() {
    let World { linear, client, issue, .. } = &World::new().await;
    linear.fail_next(1, "", Fault::RateLimit(Duration::from_secs(600)));
    assert!(is_unavailable(client.issue(issue).await));
    let error = client.clone().viewer().await.unwrap_err();
    assert_matches!(error, ServiceError::Unavailable { retry_after: Some(_), .. });
    assert_eq!(linear.exchanges().len(), 1);

    let World { linear, client, .. } = &World::new().await;
    linear.fail_next(1, "", Fault::RateLimit(Duration::ZERO));
    let Err(ServiceError::Unavailable { retry_after: Some(pause), .. }) = client.viewer().await
    else {
        panic!("no pause was named");
    };
    tokio::time::sleep(pause).await;
    assert!(client.viewer().await.is_ok());
}

#[tokio::test]
async fn each_activity_is_added_once_and_sets_the_sessions_status() {
    let World { linear, client, .. } = &World::as_app().await;
    let id = linear.delegate(OWNER, "ALD-1").unwrap();
    let session = AgentSession::new(id);
    let ask = |options: &[&str]| Activity::Question {
        body: "Deploy?".into(),
        options: options.iter().map(ToString::to_string).collect(),
    };
    for (activity, status) in [
        (Activity::Thought("Building".into()), "active"),
        (ask(&["approve", "cancel"]), "awaitingInput"),
        (ask(&[]), "awaitingInput"),
        (Activity::Response("Deployed".into()), "complete"),
    ] {
        let key = Uuid::new_v4();
        linear.fail_next(1, "agentActivityCreate", Fault::AfterWrite);
        assert!(is_unavailable(client.put_activity(&session, key, &activity).await));
        let posted = client.put_activity(&session, key, &activity).await.unwrap();
        let stored = linear.snapshot().sessions.remove(0);
        assert_eq!(posted.at, stored.activities.last().unwrap().created_at);
        assert_eq!(stored.status(), status);
    }
    for url in ["https://bellows.example/old", "https://bellows.example/new"] {
        client.set_session_link(&session, url).await.unwrap();
    }
    let stored = linear.snapshot().sessions.remove(0);
    assert_eq!(stored.links, ["https://bellows.example/new"]);
    assert_eq!(stored.activities.len(), 4);
    assert_eq!(stored.activities[1].kind, ActivityKind::Elicitation);
    assert_eq!(stored.activities[1].options, ["approve", "cancel"]);
}

#[tokio::test]
async fn an_api_key_cannot_write_in_a_session() {
    let World { linear, client, .. } = &World::new().await;
    let session = AgentSession::new(linear.delegate(OWNER, "ALD-1").unwrap());
    let thought = Activity::Thought("Building".into());
    assert!(!client.is_app());
    assert!(refusal(client.put_activity(&session, Uuid::new_v4(), &thought).await).contains("app"));
}

#[tokio::test]
async fn delegations_mentions_prompts_and_stops_are_told_apart() {
    let world = World::as_app().await;
    let (linear, sam) = (&world.linear, world.linear.set_user("sam", Role::Member).to_string());

    let id = linear.delegate("sam", "ALD-1").unwrap();
    let (session, issue) = (AgentSession::new(id), world.issue.clone());
    let delegated = Hint::SessionCreated { session, issue, by: Some(sam.clone()), mention: None };
    assert_eq!(world.hints().pop(), Some(delegated));

    let id = linear.mention("sam", "ALD-1", "status").unwrap();
    let [.., Hint::Comment { comment, .. }, Hint::SessionCreated { mention: Some(mention), .. }] =
        &world.hints()[..]
    else {
        panic!("{:?}", world.hints());
    };
    assert_eq!((&mention.id, &*mention.body), (&comment.id, "@bellows status"));

    let written = linear.prompt("sam", id, "approve").unwrap();
    let Some(Hint::SessionPrompted { session, comment, .. }) = world.hints().pop() else {
        panic!("{:?}", world.hints());
    };
    assert_eq!((session, comment.id.to_string()), (AgentSession::new(id), written.to_string()));
    assert_eq!((&comment.author, &*comment.body), (&sam, "approve"));

    linear.stop("sam", id).unwrap();
    let stop = world.hints().pop();
    assert_matches!(stop, Some(Hint::SessionStopped { comment, .. }) if comment.author == sam);
}
