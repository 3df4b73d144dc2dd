use std::time::Duration;

use bellows_sim::Linear;
use bellows_sim::linear::*;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::support::{ask, client, data, each, graphql, send, workspace};

const COMMENT: &str = "mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success comment { id body parentId } } }";
const MOVE: &str = "mutation($state: String!) { issueUpdate(id: \"ALD-1\", input: { stateId: $state }) { success } }";

async fn refusal(linear: &Linear, query: &str, variables: Value) -> (u16, String) {
    let (status, reply) = ask(linear, query, variables).await;
    (status, reply["errors"][0]["message"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn the_key_is_sent_without_bearer() {
    let (linear, _) = workspace().await;
    let request = client().post(linear.api_url()).json(&json!({ "query": "{ viewer { id } }" }));
    assert_eq!(send(request.bearer_auth(API_KEY)).await.0, 401);
    let reply = data(&linear, "{ viewer { name } }", json!({})).await;
    assert_eq!(reply["viewer"]["name"], OWNER);
}

#[tokio::test]
async fn a_reply_holds_exactly_what_was_selected() {
    let (linear, first) = workspace().await;
    let new = NewIssue {
        team: "ALD",
        title: "Second",
        state: Some("Detailed"),
        priority: 1,
        labels: &["billing"],
        project: Some("Launch"),
        parent: Some("ALD-1"),
        ..NewIssue::default()
    };
    linear.create_issue(OWNER, new).unwrap();
    linear.block("ALD-1", "ALD-2").unwrap();
    let query = "query Read($id: String!, $size: Int) {
        issue(id: $id) {
            priority trashed state { name type } project { name } parent { id }
            labels(first: $size) { nodes { name } }
            inverseRelations { nodes { type issue { identifier } } }
        } }";
    let expected = json!({ "issue": {
        "priority": 1, "trashed": null, "state": { "name": "Detailed", "type": "unstarted" },
        "project": { "name": "Launch" }, "parent": { "id": first.id },
        "labels": { "nodes": [{ "name": "billing" }] },
        "inverseRelations": { "nodes": [{ "type": "blocks", "issue": { "identifier": "ALD-1" } }] },
    } });
    assert_eq!(data(&linear, query, json!({ "id": "ALD-2" })).await, expected);
}

#[tokio::test]
async fn the_fields_that_only_webhooks_carry_have_the_schemas_types() {
    let (linear, _) = workspace().await;
    linear.add_label(OWNER, "ALD-1", "bug").unwrap();
    linear.comment(OWNER, "ALD-1", "Question").unwrap();
    let query = "{ issue(id: \"ALD-1\") {
        previousIdentifiers number priorityLabel labelIds updatedAt
        state { color } team { name } labels { nodes { color } }
        comments { nodes { updatedAt issueId parentId user { url } } }
    } }";
    assert_eq!(data(&linear, query, json!({})).await["issue"]["priorityLabel"], "No priority");
}

#[tokio::test]
async fn an_operation_that_is_invalid_or_beyond_the_stand_in_is_refused() {
    let (linear, _) = workspace().await;
    for (query, words) in [
        ("{ viewer { nickname } }", "Cannot query field"),
        ("{ viewer }", "must have a selection"),
        ("{ viewer { name(x: 1) } }", "Unknown argument"),
        ("{ issue(id: $id) { id } }", "is not defined"),
        ("query($id: String!) { issue(id: $id) { id } }", "was not provided"),
        ("{ viewer { ...Name } } fragment Name on User { name }", "no fragment"),
        ("{ me: viewer { name } }", "no alias"),
        ("{ issues(filter: { title: { like: \"x\" } }) { nodes { id } } }", "Invalid filter"),
        ("{ issues(first: 250) { nodes { labels { nodes { id } } } } }", "too complex"),
        ("{ viewer {", "parse error"),
    ] {
        let (status, reply) = send(graphql(&linear, query, json!({}))).await;
        assert!(status == 400 && reply.to_string().contains(words), "{query}: {reply}");
    }
}

#[tokio::test]
async fn an_issue_is_found_after_a_move_or_deletion_and_a_missing_one_is_an_error() {
    let (linear, issue) = workspace().await;
    let query = "query($id: String!) { issue(id: $id) { identifier trashed archivedAt } issues { nodes { id } } }";
    assert_eq!(
        refusal(&linear, query, json!({ "id": "ALD-9" })).await,
        (200, "Entity not found: Issue".into())
    );
    linear.move_to_team(OWNER, "ALD-1", "OPS").unwrap();
    linear.delete_issue(OWNER, "OPS-1").unwrap();
    for id in [json!(issue.id), json!("ALD-1")] {
        let reply = data(&linear, query, json!({ "id": id })).await;
        assert_eq!(
            (&reply["issue"]["identifier"], &reply["issue"]["trashed"]),
            (&json!("OPS-1"), &json!(true))
        );
        assert!(reply["issue"]["archivedAt"].is_string());
        assert_eq!(reply["issues"]["nodes"], json!([]));
    }
}

#[tokio::test]
async fn issues_are_filtered_and_paged() {
    let (linear, _) = workspace().await;
    for team in ["ALD", "OPS", "ALD", "ALD"] {
        let new = NewIssue { team, title: "T", state: Some("Detailed"), ..NewIssue::default() };
        linear.create_issue(OWNER, new).unwrap();
    }
    let query = "query($filter: IssueFilter, $after: String) { issues(filter: $filter, first: 2, after: $after) {
        nodes { identifier } pageInfo { hasNextPage endCursor } } }";
    let page = async |variables| data(&linear, query, variables).await["issues"].take();
    let filter = json!({ "team": { "key": { "eqIgnoreCase": "ald" } }, "state": { "name": { "eqIgnoreCase": "detailed" } } });
    let one = page(json!({ "filter": filter })).await;
    let two = page(json!({ "filter": filter, "after": one["pageInfo"]["endCursor"] })).await;
    assert_eq!(
        [&one, &two].map(|page| each(&page["nodes"], "identifier")),
        [json!(["ALD-4", "ALD-3"]), json!(["ALD-2"])]
    );
    assert_eq!([&one, &two].map(|page| page["pageInfo"]["hasNextPage"] == true), [true, false]);
}

#[tokio::test]
async fn a_state_of_another_team_is_refused() {
    let (linear, _) = workspace().await;
    let in_test = |team| {
        let states = linear.read(|state| state.team(team).unwrap().states.clone());
        json!({ "state": states.iter().find(|state| state.name == "In Test").unwrap().id })
    };
    assert!(refusal(&linear, MOVE, in_test("OPS")).await.1.contains("Discrepancy"));
    data(&linear, MOVE, in_test("ALD")).await;
    assert_eq!(linear.snapshot().issues[0].states(), ["Idea", "In Test"]);
}

#[tokio::test]
async fn users_tell_their_role() {
    let (linear, _) = workspace().await;
    for (role, flags) in [
        (Role::Member, [true, false, false, false]),
        (Role::Admin, [true, true, false, false]),
        (Role::Guest, [true, false, true, false]),
        (Role::App, [true, false, false, true]),
        (Role::Suspended, [false; 4]),
    ] {
        let id = linear.set_user("pat", role);
        let reply = data(
            &linear,
            "query($id: String!) { user(id: $id) { active admin guest app } }",
            json!({ "id": id }),
        )
        .await;
        assert_eq!(
            ["active", "admin", "guest", "app"].map(|flag| reply["user"][flag] == true),
            flags
        );
    }
}

#[tokio::test]
async fn a_client_id_is_version_4_and_is_used_once() {
    let (linear, _) = workspace().await;
    let comment = |id: Uuid| json!({ "input": { "id": id, "issueId": "ALD-1", "body": "B" } });
    assert!(refusal(&linear, COMMENT, comment(Uuid::now_v7())).await.1.contains("UUID v4"));
    let id = Uuid::new_v4();
    assert_eq!(
        data(&linear, COMMENT, comment(id)).await["commentCreate"]["comment"]["id"],
        json!(id)
    );
    assert_eq!(
        refusal(&linear, COMMENT, comment(id)).await,
        (200, "conflict on insert of Comment".into())
    );

    let create = "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { issue { identifier } } }";
    let issue = json!({ "input": { "id": Uuid::new_v4(), "teamId": linear.snapshot().teams[0].id, "title": "T" } });
    assert_eq!(
        data(&linear, create, issue.clone()).await["issueCreate"]["issue"]["identifier"],
        "ALD-2"
    );
    assert_eq!(refusal(&linear, create, issue).await, (400, "conflict on insert of Issue".into()));

    let relate = "mutation($id: String) { issueRelationCreate(input: { id: $id, issueId: \"ALD-2\", relatedIssueId: \"ALD-1\", type: related }) { success } }";
    let relation = json!({ "id": Uuid::new_v4() });
    data(&linear, relate, relation.clone()).await;
    assert_eq!(refusal(&linear, relate, relation).await.1, "conflict on insert of IssueRelation");
}

#[tokio::test]
async fn comments_have_one_level_of_replies_and_show_edits() {
    let (linear, _) = workspace().await;
    let top = linear.comment(OWNER, "ALD-1", "Top").unwrap();
    let under = |parent: &Value| json!({ "input": { "issueId": "ALD-1", "parentId": parent, "body": "B" } });
    let reply = data(&linear, COMMENT, under(&json!(top))).await["commentCreate"]["comment"].take();
    assert_eq!(reply["parentId"], json!(top));
    assert!(refusal(&linear, COMMENT, under(&reply["id"])).await.1.contains("top level"));

    let query = "mutation($id: String!) {
        commentUpdate(id: $id, input: { body: \"New\" }) { comment { body editedAt } } }";
    let edited =
        data(&linear, query, json!({ "id": top })).await["commentUpdate"]["comment"].take();
    assert!(edited["body"] == "New" && edited["editedAt"].is_string(), "{edited}");
    linear.delete_comment(OWNER, top).unwrap();
    assert!(linear.snapshot().issues[0].comments.is_empty());
}

#[tokio::test]
async fn saved_text_is_rewritten_once_and_code_is_left_alone() {
    let (linear, _) = workspace().await;
    let sent = "## Notes\n- _one_ in README.md, a_b_c\n- [ ] [two](https://a.example/x_y_) `_z_ b.md`\n```\n- _raw_\n```";
    let saved = "## Notes\n\n* *one* in [README.md](<http://README.md>), a_b_c\n- [ ] [two](<https://a.example/x_y_>) `_z_ b.md`\n```\n- _raw_\n```";
    for body in [sent, saved] {
        let reply =
            data(&linear, COMMENT, json!({ "input": { "issueId": "ALD-1", "body": body } })).await;
        assert_eq!(reply["commentCreate"]["comment"]["body"], saved);
    }
}

#[tokio::test]
async fn faults_hit_only_the_named_field() {
    let (linear, _) = workspace().await;
    let input = json!({ "input": { "issueId": "ALD-1", "body": "B" } });
    for (fault, status, code, stored) in [
        (Fault::BeforeWrite, 502, Value::Null, 0),
        (Fault::RateLimit(Duration::from_secs(1)), 400, json!("RATELIMITED"), 0),
        (Fault::InternalError, 200, json!("INTERNAL_SERVER_ERROR"), 0),
        (Fault::AfterWrite, 502, Value::Null, 1),
    ] {
        linear.fail_next(1, "commentCreate", fault);
        data(&linear, "{ viewer { id } }", json!({})).await;
        let (got, reply) = ask(&linear, COMMENT, input.clone()).await;
        assert_eq!((got, &reply["errors"][0]["extensions"]["code"]), (status, &code));
        assert_eq!(linear.snapshot().issues[0].comments.len(), stored);
    }
    data(&linear, COMMENT, input).await;
}
