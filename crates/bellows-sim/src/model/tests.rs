//! What the real CLIs do not reach in the tests of `bellows-agents`.

use reqwest::{Client, StatusCode};
use serde_json::{Value, json};

use super::{ModelServer, Turn, Vendor};

fn client() -> Client {
    Client::builder().no_proxy().build().unwrap()
}

/// Asks as Claude Code does after a stalled stream.
async fn ask(server: &ModelServer, session: &str, prompt: &str) -> Value {
    let request = client()
        .post(format!("{}/v1/messages", server.claude_url()))
        .header("x-claude-code-session-id", session)
        .json(&json!({"messages": [{"role": "user", "content": prompt}]}));
    let reply: Value = request.send().await.unwrap().json().await.unwrap();
    reply["content"][0]["text"].clone()
}

#[tokio::test]
async fn turns_go_in_order_and_a_retry_uses_none_up() {
    let server = ModelServer::start().await;
    server.always(Vendor::Claude, "", Turn::new().say("usual"));
    server.script(Vendor::Codex, "", Turn::new().say("not Claude's"));
    server.script(Vendor::Claude, "Review", Turn::new().say("first"));
    server.script(Vendor::Claude, "Review", Turn::new().say("second"));

    assert_eq!(ask(&server, "a", "Review it").await, "first");
    assert_eq!(ask(&server, "b", "Build it").await, "usual");
    assert_eq!(ask(&server, "a", "Review it").await, "first");
    assert_eq!(ask(&server, "c", "Review it").await, "second");
    assert_eq!(ask(&server, "d", "Review it").await, "usual");
    assert_eq!(server.prompts().len(), 4);
}

#[tokio::test]
async fn a_websocket_is_declined() {
    let server = ModelServer::start().await;
    let reply = client().get(format!("{}/responses", server.codex_url())).send();
    assert_eq!(reply.await.unwrap().status(), StatusCode::UPGRADE_REQUIRED);
}
