//! OpenAI's Responses API, as far as Codex uses it.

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

/// How the texts start that Codex sends in the user's name.
const ASIDES: [&str; 4] =
    ["<environment_context>", "# AGENTS.md instructions", "<skill>", "<turn_aborted>"];

pub(super) async fn responses(
    State(script): State<Shared>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let id = Uuid::new_v4().simple();
    let conversation = read(&headers, &body);
    // `exec` wraps all the other tools. A model that Codex does not know is offered neither.
    let can_patch = conversation.tools.iter().any(|tool| tool == "apply_patch" || tool == "exec");
    let reply = script.lock().answer(Vendor::Codex, conversation);
    let item = match reply {
        Reply::Say(message) => json!({
            "type": "message",
            "role": "assistant",
            "id": format!("msg_{id}"),
            "content": [{"type": "output_text", "text": message}],
        }),
        Reply::Call { id, call } => tool_call(&id, call, can_patch),
        Reply::Fail(fault) => return fail(fault),
    };
    let id = format!("resp_{id}");
    let usage = json!({
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    });
    event_stream(vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ])
}

fn read(headers: &HeaderMap, body: &Value) -> Conversation {
    let mut conversation = Conversation::default();
    conversation.session = header_text(headers, "thread-id").unwrap_or_default().to_owned();
    conversation.credential = bearer(headers).unwrap_or_default().to_owned();
    conversation.model = text(&body["model"]);
    conversation.tools = tool_names(&body["tools"]);
    conversation.add_system(&joined(&body["instructions"]));
    for item in list(&body["input"]) {
        conversation.tools.extend(tool_names(&item["tools"]));
        if let Some(output) = item.get("output") {
            conversation.add_tool_output(joined(output));
        }
        let role = &item["role"];
        for text in texts(&item["content"]).filter(|_| role != "assistant") {
            if role == "user" && !ASIDES.iter().any(|aside| text.starts_with(aside)) {
                conversation.add_prompt(text);
            } else {
                conversation.add_system(text);
            }
        }
    }
    conversation
}

/// A namespace holds further tools, and a built-in tool has only a type.
fn tool_names(tools: &Value) -> Vec<String> {
    let names = |tool: &Value| match tool.get("tools") {
        Some(inner) => tool_names(inner),
        None => vec![text(tool.get("name").unwrap_or(&tool["type"]))],
    };
    list(tools).iter().flat_map(names).collect()
}

fn tool_call(id: &str, call: Call, can_patch: bool) -> Value {
    let id = format!("call_{id}");
    let command = match call {
        Call::Write { path, content } if can_patch => {
            let lines: String = content.lines().flat_map(|line| ["+", line, "\n"]).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n");
            return json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch});
        }
        Call::Write { path, content } => {
            let [path, content] = [path, content].map(|text| text.replace('\'', r"'\''"));
            format!(r#"mkdir -p "$(dirname '{path}')" && printf %s '{content}' > '{path}'"#)
        }
        Call::Run(command) => command,
    };
    // Codex hands back a command that is still running after this long, its upper limit.
    let arguments = json!({"cmd": command, "yield_time_ms": 30_000}).to_string();
    json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments})
}

fn fail(fault: Fault) -> Response {
    let (status, error) = match fault {
        Fault::UsageLimit { resets_at } => (
            StatusCode::TOO_MANY_REQUESTS,
            json!({"type": "usage_limit_reached", "resets_at": resets_at.timestamp()}),
        ),
        Fault::Overloaded => (
            StatusCode::SERVICE_UNAVAILABLE,
            json!({"code": "server_is_overloaded", "message": "Overloaded"}),
        ),
        Fault::Unauthorized => (
            StatusCode::UNAUTHORIZED,
            json!({"code": "invalid_api_key", "message": "Incorrect API key provided"}),
        ),
        Fault::Unscripted => (
            StatusCode::BAD_REQUEST,
            json!({"type": "invalid_request_error", "message": UNSCRIPTED}),
        ),
        Fault::Stall => return stalled_stream(),
    };
    (status, Json(json!({"error": error}))).into_response()
}
