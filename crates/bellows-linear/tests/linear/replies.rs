//! Answers that the stand-in never gives, from a server that gives only those.

use std::assert_matches;
use std::time::Duration;

use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Json, Router};
use bellows_core::ids::IssueId;
use bellows_core::outside::ServiceError;
use bellows_linear::{Client, Credential, Settings};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use tokio::net::TcpListener;

const KEY: &str = "lin_api_not_a_real_key";

async fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").await.unwrap()
}

fn client_at(listener: &TcpListener, key: &str) -> Client {
    let address = listener.local_addr().unwrap();
    let api_url = format!("http://{address}/graphql").parse().unwrap();
    Client::new(&Settings { api_url }, Credential::ApiKey(key.into()))
}

async fn write_with(client: Client) -> ServiceError {
    let issue = IssueId::new("i1");
    let error = client.link_pull(&issue, "https://example.test", "PR").await.unwrap_err();
    assert!(!format!("{error:?}").contains(KEY));
    error
}

async fn error_for(status: u16, headers: &[(&'static str, &str)], body: Value) -> ServiceError {
    let headers =
        headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    let reply = (StatusCode::from_u16(status).unwrap(), HeaderMap::from_iter(headers), Json(body));
    let listener = listen().await;
    let client = client_at(&listener, KEY);
    tokio::spawn(axum::serve(listener, Router::new().route("/graphql", post(reply))).into_future());
    write_with(client).await
}

fn errors(extensions: Value) -> Value {
    json!({ "errors": [{ "message": "No", "extensions": extensions }] })
}

#[track_caller]
fn pause_of(error: ServiceError) -> Option<u64> {
    match error {
        ServiceError::Unavailable { retry_after, .. } => {
            retry_after.as_ref().map(Duration::as_secs)
        }
        ServiceError::Refused(reason) => panic!("refused: {reason}"),
    }
}

#[tokio::test]
async fn rate_limits_say_how_long_to_wait() {
    let limited = || errors(json!({ "code": "RATELIMITED" }));
    assert_eq!(pause_of(error_for(400, &[], limited()).await), Some(60));
    let by_type = errors(json!({ "type": "Ratelimited" }));
    assert_eq!(pause_of(error_for(200, &[], by_type).await), Some(60));
    assert_eq!(pause_of(error_for(429, &[("retry-after", "7")], json!(null)).await), Some(7));
    // Read as seconds, the first reset would be far ahead.
    for (reset, pause) in [("99999999999", 1), ("99999999999999", 3600)] {
        let spent =
            [("x-ratelimit-complexity-remaining", "0"), ("x-ratelimit-complexity-reset", reset)];
        assert_eq!(pause_of(error_for(400, &spent, limited()).await), Some(pause));
    }
}

#[tokio::test]
async fn outages_and_doubtful_answers_are_worth_another_try() {
    let partial = json!({ "data": { "attachmentCreate": { "success": true } }, "errors": [{}] });
    for (status, body) in [
        (503, json!("down")),
        (200, json!([])),
        (200, partial),
        (200, json!({ "data": { "attachmentCreate": { "success": false } } })),
        (400, errors(json!({ "code": "INTERNAL_SERVER_ERROR" }))),
    ] {
        assert_eq!(pause_of(error_for(status, &[], body).await), None);
    }

    let listener = listen().await;
    let write = write_with(client_at(&listener, KEY));
    let (error, ()) = tokio::join!(write, async { drop(listener.accept().await) });
    assert_eq!(pause_of(error), None);
}

#[tokio::test]
async fn refusals_say_what_to_fix_whatever_their_status() {
    for (extensions, words) in [
        (json!({ "code": "AUTHENTICATION_ERROR" }), "renew BELLOWS_LINEAR_API_KEY"),
        (json!({ "type": "forbidden" }), "write access"),
        (json!({ "code": "INPUT_ERROR", "userPresentableMessage": "Too long" }), "Too long"),
    ] {
        for status in [200, 400] {
            let error = error_for(status, &[], errors(extensions.clone())).await;
            assert_matches!(&error, ServiceError::Refused(why) if why.contains(words),
                "{error:?}");
        }
    }
}

#[tokio::test]
async fn a_key_that_cannot_be_a_header_is_refused_unquoted() {
    let error = write_with(client_at(&listen().await, &format!("first\n{KEY}"))).await;
    assert_matches!(error, ServiceError::Refused(why) if why.contains("BELLOWS_LINEAR_API_KEY"));
}

#[tokio::test]
async fn a_download_follows_no_redirect() {
    let listener = listen().await;
    let client = client_at(&listener, KEY);
    let url = format!("http://{}/uploads/a", listener.local_addr().unwrap()).parse().unwrap();
    let routes = Router::new().route("/uploads/a", get(Redirect::temporary("/b")));
    tokio::spawn(axum::serve(listener, routes.route("/b", get("followed"))).into_future());
    assert!(crate::world::refusal(client.download(&url, 100).await).contains("307"));
}
