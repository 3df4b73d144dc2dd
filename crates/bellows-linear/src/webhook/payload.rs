//! Reading the hint in a delivery.

use bellows_core::ids::{CommentId, IssueId, Time};
use bellows_core::outside::Comment;
use serde::Deserialize;
use serde_json::Value;

use super::{Hint, Moved};
use crate::AgentSession;
use crate::comments::Remark;
use crate::states::State;

/// How Linear begins the comment that it writes for a delegation.
const DELEGATION_OPENING: &str = "This thread is for an agent session";

pub fn read(event: &str, json: &str) -> Hint {
    let payload: Value = serde_json::from_str(json).unwrap_or_default();
    let data = &payload["data"];
    let hint = match (event, payload["action"].as_str().unwrap_or_default()) {
        ("Issue", "create" | "update" | "remove" | "restore") => issue(&payload),
        ("AgentSessionEvent", "created") => session_created(&payload),
        ("AgentSessionEvent", "prompted") => session_prompted(&payload),
        ("Comment", "create") => comment(data),
        ("Comment", "update" | "remove") => {
            Err("the comment was edited or deleted, and only a comment as first written counts")
        }
        (_, action) => {
            return Hint::Ignored(format!(
                "Bellows has no use for {event:?} events with the action {action:?}"
            ));
        }
    };
    hint.unwrap_or_else(|reason| Hint::Ignored(reason.into()))
}

fn issue(payload: &Value) -> Result<Hint, &'static str> {
    let id = payload["data"]["id"].as_str().ok_or("the payload names no issue")?;
    Ok(Hint::Issue { id: IssueId::new(id), moved: moved(payload) })
}

fn moved(payload: &Value) -> Option<Moved> {
    let (from, data) = (payload["updatedFrom"]["stateId"].as_str()?, &payload["data"]);
    let to = State::deserialize(&data["state"]).ok().filter(|to| to.id != from)?;
    Some(Moved { to: to.into(), at: Time::deserialize(&data["updatedAt"]).ok()? })
}

fn comment(data: &Value) -> Result<Hint, &'static str> {
    let issue = data["issueId"].as_str().or(data["issue"]["id"].as_str());
    let remark = Remark::deserialize(data).map_err(|_| "the payload holds no usable comment")?;
    Ok(Hint::Comment {
        issue: IssueId::new(issue.ok_or("the comment is not on an issue")?),
        comment: remark.into_comment().ok_or("the comment was edited, or no user wrote it")?,
    })
}

fn session_created(payload: &Value) -> Result<Hint, &'static str> {
    let about = &payload["agentSession"];
    let (session, issue) = session_and_issue(about)?;
    // A mention in the middle of a thread names its comment, which the payload need not hold.
    let source = about["sourceCommentId"].as_str();
    let source =
        source.or(about["sourceMetadata"]["agentSessionMetadata"]["sourceCommentId"].as_str());
    let earlier = payload["previousComments"].as_array().into_iter().flatten();
    let mention = (earlier.filter(|_| source.is_some()).chain([&about["comment"]]))
        .find(|it| source.is_none_or(|source| it["id"] == source))
        .filter(|it| it["userId"] == about["creatorId"])
        .and_then(|it| written(&it["id"], &it["userId"], &it["body"], &about["createdAt"]).ok())
        .filter(|comment| !comment.body.starts_with(DELEGATION_OPENING));
    let by = about["creatorId"].as_str().map(str::to_owned);
    Ok(Hint::SessionCreated { session, issue, by, mention })
}

fn session_prompted(payload: &Value) -> Result<Hint, &'static str> {
    let (session, issue) = session_and_issue(&payload["agentSession"])?;
    let prompt = &payload["agentActivity"];
    let id = &prompt[if prompt["sourceCommentId"].is_null() { "id" } else { "sourceCommentId" }];
    let comment = written(id, &prompt["userId"], &prompt["content"]["body"], &prompt["createdAt"])?;
    Ok(match prompt["signal"].as_str() {
        Some("stop") => Hint::SessionStopped { session, issue, comment },
        _ => Hint::SessionPrompted { session, issue, comment },
    })
}

fn session_and_issue(about: &Value) -> Result<(AgentSession, IssueId), &'static str> {
    let session = about["id"].as_str().ok_or("the payload names no agent session")?;
    let issue = about["issueId"].as_str().ok_or("the agent session is not on an issue")?;
    Ok((AgentSession::new(session), IssueId::new(issue)))
}

fn written(id: &Value, user: &Value, body: &Value, at: &Value) -> Result<Comment, &'static str> {
    let (Some(id), Some(user), Ok(at)) = (id.as_str(), user.as_str(), Time::deserialize(at)) else {
        return Err("the payload does not say who wrote in the agent session, or when");
    };
    let body = body.as_str().unwrap_or_default().to_owned();
    Ok(Comment { id: CommentId::new(id), author: user.to_owned(), body, at })
}
