//! Anthropic's Messages API, as far as Claude Code uses it.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use uuid::Uuid;

use super::script::Conversation;
use super::turn::{Call, Fault, Reply, UNSCRIPTED};
use super::{
    INPUT_TOKENS, OUTPUT_TOKENS, Shared, Vendor, bearer, event_stream, header_text, joined, list,
    stalled_stream, text, texts,
};

/// How the texts start that Claude Code sends in the user's name.
const ASIDES: [&str; 4] = [
    "<system-reminder>",
    "[Your previous response had no visible output",
    "[Request interrupted",
    "Continue from where you left off",
];

pub(super) async fn messages(
    State(script): State<Shared>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let reply = script.lock().answer(Vendor::Claude, read(&headers, &body));
    let (block, stop_reason) = match reply {
        Reply::Say(message) => (json!({"type": "text", "text": message}), "end_turn"),
        Reply::Call { id, call } => (tool_use(&id, call), "tool_use"),
        Reply::Fail(fault) => return fail(fault, bearer(&headers).is_some()),
    };
    let message = json!({
        "id": format!("msg_{}", Uuid::new_v4().simple()),
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [block],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    });
    // After a stalled stream, Claude Code asks again without one.
    if body["stream"] == true {
        event_stream(in_pieces(message))
    } else {
        Json(message).into_response()
    }
}

fn read(headers: &HeaderMap, body: &Value) -> Conversation {
    let mut conversation = Conversation::default();
    let session = header_text(headers, "x-claude-code-session-id");
    let credential = header_text(headers, "x-api-key").or(bearer(headers));
    conversation.session = session.unwrap_or_default().to_owned();
    conversation.credential = credential.unwrap_or_default().to_owned();
    conversation.model = text(&body["model"]);
    conversation.tools = list(&body["tools"]).iter().map(|tool| text(&tool["name"])).collect();
    conversation.add_system(&joined(&body["system"]));
    for message in list(&body["messages"]) {
        let (role, content) = (&message["role"], &message["content"]);
        if role == "assistant" {
            continue;
        }
        for block in list(content).iter().filter(|block| block["type"] == "tool_result") {
            conversation.add_tool_output(joined(&block["content"]));
        }
        for text in texts(content) {
            if role == "user" && !ASIDES.iter().any(|aside| text.starts_with(aside)) {
                conversation.add_prompt(text);
            } else {
                conversation.add_system(text);
            }
        }
    }
    conversation
}

fn tool_use(id: &str, call: Call) -> Value {
    let (name, input) = match call {
        Call::Run(command) => ("Bash", json!({"command": command})),
        Call::Write { path, content } => ("Write", json!({"file_path": path, "content": content})),
    };
    json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": input})
}

/// The events that add up to a message of one block.
fn in_pieces(mut message: Value) -> Vec<Value> {
    let mut block = message["content"][0].take();
    let stop_reason = message["stop_reason"].take();
    message["content"] = json!([]);
    let delta = if block["type"] == "text" {
        let text = std::mem::replace(&mut block["text"], json!(""));
        json!({"type": "text_delta", "text": text})
    } else {
        let input = std::mem::replace(&mut block["input"], json!({}));
        json!({"type": "input_json_delta", "partial_json": input.to_string()})
    };
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({
            "type": "message_delta",
            "delta": {"stop_reason": stop_reason},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        }),
        json!({"type": "message_stop"}),
    ]
}

fn fail(fault: Fault, subscriber: bool) -> Response {
    let invalid = |message| error(400, "invalid_request_error", message);
    match fault {
        Fault::UsageLimit { resets_at } if subscriber => {
            let reset = resets_at.timestamp().to_string();
            let headers = [
                ("anthropic-ratelimit-unified-status", "rejected"),
                ("anthropic-ratelimit-unified-reset", &reset),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour"),
            ];
            (headers, error(429, "rate_limit_error", "Rate limited")).into_response()
        }
        Fault::UsageLimit { .. } => {
            invalid("Your credit balance is too low to access the Anthropic API.")
        }
        Fault::Overloaded => error(529, "overloaded_error", "Overloaded"),
        Fault::Unauthorized => error(401, "authentication_error", "invalid x-api-key"),
        Fault::Stall => stalled_stream(),
        Fault::Unscripted => invalid(UNSCRIPTED),
    }
}

fn error(status: u16, kind: &str, message: &str) -> Response {
    let status = StatusCode::from_u16(status).expect("a status has three digits");
    let body = json!({"type": "error", "error": {"type": kind, "message": message}});
    (status, [("x-should-retry", "false")], Json(body)).into_response()
}
