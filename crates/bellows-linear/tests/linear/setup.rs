use bellows_core::outside::{IssueState, StateKind};
use bellows_linear::Automation;
use bellows_sim::linear::{BOARD, Fault, OWNER};

use crate::world::{World, is_unavailable, refusal};

#[tokio::test]
async fn a_team_comes_with_its_own_states_and_automations() {
    let World { linear, client, team, .. } = &World::new().await;
    linear.create_team("OPS", BOARD).unwrap();
    linear.automate("OPS", "start", "In Progress").unwrap();
    linear.automate("ALD", "merge", "Deployed").unwrap();

    let viewer = client.viewer().await.unwrap();
    assert_eq!((&*viewer.name, viewer.admin), (OWNER, true));
    let keys: Vec<_> = client.teams().await.unwrap().into_iter().map(|team| team.key).collect();
    assert_eq!(keys, ["ALD", "OPS"]);
    assert_eq!(client.team("XYZ").await, Ok(None));
    let found = client.team("ald").await.unwrap().unwrap();
    assert_eq!((&found.id, found.states.len()), (team, BOARD.len()));
    let moves_to = IssueState { name: "Deployed".into(), kind: StateKind::Completed };
    assert_eq!(found.automations, [Automation { event: "merge".into(), moves_to }]);
}

#[tokio::test]
async fn a_state_is_created_once() {
    let World { linear, client, team, .. } = &World::new().await;
    linear.fail_next(1, "workflowStateCreate", Fault::AfterWrite);
    assert!(is_unavailable(client.create_state(team, "Staged", StateKind::Started).await));
    client.create_state(team, "staged", StateKind::Started).await.unwrap();
    let states = client.team("ALD").await.unwrap().unwrap().states;
    assert_eq!(states.len(), BOARD.len() + 1);
    assert!(states.contains(&IssueState { name: "Staged".into(), kind: StateKind::Started }));
}

#[tokio::test]
async fn a_webhook_is_created_once_with_the_latest_secret_and_only_by_an_admin() {
    const URL: &str = "https://bellows.example/webhooks/linear";
    let World { linear, client, team, .. } = &World::new().await;
    for secret in ["old", "new"] {
        client.create_webhook(URL, &secret.into(), team).await.unwrap();
    }
    let [hook] = client.webhooks().await.unwrap().try_into().unwrap();
    assert_eq!((hook.url.as_deref(), hook.enabled), (Some(URL), true));
    assert_eq!(hook.resource_types, ["Issue", "Comment"]);
    assert_eq!(linear.snapshot().webhooks[0].secret.as_deref(), Some("new"));
    assert!(refusal(World::as_app().await.client.webhooks().await).contains("admin"));
}
