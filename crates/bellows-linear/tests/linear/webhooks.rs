use std::assert_matches;

use bellows_core::ids::{CommentId, IssueId};
use bellows_core::outside::{Comment, Delivery, Service, WebhookError};
use bellows_linear::webhook::{Hint, read, verify};
use chrono::{TimeDelta, Utc};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SECRET: &str = "lin_wh_not_a_real_secret";
const SIGNATURE: &str = "linear-signature";
const BODY: &[u8] = br#"{"type":"Issue"}"#;

fn signed(secret: &str, body: &[u8]) -> HeaderMap {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    let signature = hex::encode(mac.chain_update(body).finalize().into_bytes());
    let mut headers = HeaderMap::new();
    headers.insert(SIGNATURE, signature.parse().unwrap());
    headers
}

fn deliver(body: impl AsRef<[u8]>) -> Result<Delivery, WebhookError> {
    verify(&SECRET.into(), &signed(SECRET, body.as_ref()), body.as_ref().into())
}

fn comment_payload(action: &str) -> Value {
    json!({ "action": action, "data": {
        "id": "c1", "issueId": "i1", "userId": "u1", "body": "/bellows approve",
        "createdAt": "2026-01-02T03:04:05.678Z", "editedAt": null,
    }})
}

fn hint(event: &str, payload: &Value) -> Hint {
    read(event, &payload.to_string())
}

#[test]
fn a_signed_delivery_is_named_by_its_headers() {
    let mut headers = signed(SECRET, b"{}");
    headers.insert("linear-delivery", "delivery-1".parse().unwrap());
    headers.insert("linear-event", "Issue".parse().unwrap());
    let expected = Delivery {
        service: Service::Linear,
        guid: "delivery-1".into(),
        event: "Issue".into(),
        json: "{}".into(),
    };
    assert_eq!(verify(&SECRET.into(), &headers, b"{}".into()), Ok(expected));
}

#[test]
fn a_missing_wrong_or_shortened_signature_is_refused() {
    let good = signed(SECRET, BODY);
    let mut cases = vec![HeaderMap::new(), signed("another", BODY), signed(SECRET, b"{}")];
    for bad in ["", "zz", &good[SIGNATURE].to_str().unwrap()[..32]] {
        let mut headers = good.clone();
        headers.insert(SIGNATURE, bad.parse().unwrap());
        cases.push(headers);
    }
    for headers in cases {
        let result = verify(&SECRET.into(), &headers, BODY.into());
        assert_eq!(result, Err(WebhookError::BadSignature), "{headers:?}");
    }
}

#[test]
fn an_empty_secret_accepts_nothing() {
    let result = verify(&"".into(), &signed("", BODY), BODY.into());
    assert_eq!(result, Err(WebhookError::BadSignature));
}

#[test]
fn events_of_one_subscription_get_their_own_ids_and_repeats_share_one() {
    let id_of = |issue| {
        let payload = json!({ "type": "Issue", "webhookId": "hook", "data": { "id": issue } });
        deliver(payload.to_string()).unwrap().guid
    };
    assert_ne!(id_of("a"), id_of("b"));
    assert_eq!(id_of("a"), id_of("a"));
}

#[test]
fn linears_last_retry_is_accepted_and_an_older_stamp_is_not() {
    let stamped = |hours| {
        let stamp = (Utc::now() + TimeDelta::hours(hours)).timestamp_millis();
        deliver(json!({ "type": "Issue", "webhookTimestamp": stamp }).to_string())
    };
    assert!(stamped(0).is_ok() && stamped(-7).is_ok());
    assert_eq!(stamped(-9), Err(WebhookError::BadSignature));
    assert_eq!(stamped(9), Err(WebhookError::BadSignature));
}

#[test]
fn a_body_that_is_not_one_json_object_with_a_type_is_malformed() {
    let bodies: [&[u8]; 6] =
        [b"", b"null", b"{", b"{}", br#"["Issue", null]"#, b"{\"type\":\"\xff\"}"];
    for body in bodies {
        assert_matches!(deliver(body), Err(WebhookError::Malformed(_)), "{body:?}");
    }
}

#[test]
fn a_new_comment_carries_its_words_unless_no_user_wrote_it() {
    let mut payload = comment_payload("create");
    let expected = Hint::Comment {
        issue: IssueId::new("i1"),
        comment: Comment {
            id: CommentId::new("c1"),
            author: "u1".into(),
            body: "/bellows approve".into(),
            at: "2026-01-02T03:04:05.678Z".parse().unwrap(),
        },
    };
    assert_eq!(hint("Comment", &payload), expected);
    payload["data"]["userId"] = Value::Null;
    assert_matches!(hint("Comment", &payload), Hint::Ignored(why) if why.contains("no user"));
}

#[test]
fn every_new_session_is_heard_and_only_its_creators_words_are_a_mention() {
    let named = json!({ "agentSessionMetadata": { "sourceCommentId": "reply" } });
    for (user, body, source, metadata, is_mention) in [
        ("u1", "@bellows hello", None, None, true),
        ("u1", "This thread is for an agent session with bellows.", None, None, false),
        ("app", "Session", None, None, false),
        ("u1", "The thread's first comment", Some("reply"), None, false),
        ("u1", "The thread's first comment", None, Some(&named), false),
    ] {
        let payload = json!({ "action": "created", "agentSession": {
            "id": "s1", "issueId": "i1", "creatorId": "u1", "createdAt": "2026-01-02T03:04:05Z",
            "sourceCommentId": source, "sourceMetadata": metadata,
            "comment": { "id": "root", "userId": user, "body": body },
        }});
        let Hint::SessionCreated { mention, .. } = hint("AgentSessionEvent", &payload) else {
            panic!("{payload}");
        };
        assert_eq!(mention.is_some(), is_mention, "{payload}");
    }
}

#[test]
fn every_sample_payload_gives_the_right_hint() {
    let Some(data) = crate::shared_data() else {
        return;
    };
    let mut seen = 0;
    for file in data.join("payloads").read_dir().unwrap() {
        let file = file.unwrap();
        let name = file.file_name().into_string().unwrap();
        if !name.ends_with(".json") {
            continue;
        }
        let mut payload: Value =
            serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
        payload["webhookTimestamp"] = Utc::now().timestamp_millis().into();
        let delivery = deliver(payload.to_string()).unwrap();
        let data = &payload["data"];
        let (is_issue, is_new_comment) =
            (name.starts_with("issue-"), name.starts_with("comment-create"));
        match read(&delivery.event, &delivery.json) {
            Hint::Issue { id, moved } if is_issue => {
                assert_eq!(data["id"], id.as_str());
                assert_eq!(moved.is_some(), name.starts_with("issue-update"), "{name}");
            }
            Hint::SessionCreated { mention: Some(mention), by, .. } if name.contains("created") => {
                assert!(mention.body.starts_with("@agent ping") && by == Some(mention.author));
            }
            Hint::SessionStopped { .. } if name.contains("stop") => {}
            Hint::Comment { issue, comment } if is_new_comment => {
                assert_eq!(data["issueId"], issue.as_str());
                assert_eq!(data["userId"], comment.author);
                assert_eq!(data["body"], comment.body);
            }
            Hint::Ignored(_) if !is_issue && !is_new_comment && !name.contains("session") => {}
            hint => panic!("{name} gave {hint:?}"),
        }
        seen += 1;
    }
    assert_eq!(seen, 11);
}

fn junk() -> impl Strategy<Value = Value> {
    prop_oneof![
        select(vec![json!(null), json!([]), json!({}), json!(true), json!(1.5)]),
        any::<i64>().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_payload_never_turns_an_edit_into_a_comment(
        event in select(vec!["Comment", "Issue", "Project"]),
        action in select(vec!["create", "update", "remove"]),
        damaged in select(vec![
            "/action", "/data", "/data/id", "/data/issueId", "/data/userId", "/data/body",
            "/data/createdAt", "/data/editedAt",
        ]),
        junk in junk(),
    ) {
        let mut payload = comment_payload(action);
        *payload.pointer_mut(damaged).unwrap() = junk;
        match hint(event, &payload) {
            Hint::Comment { .. } => {
                prop_assert_eq!((event, action), ("Comment", "create"));
                prop_assert!(payload["data"]["editedAt"].is_null());
            }
            Hint::Issue { .. } => prop_assert_eq!(event, "Issue"),
            Hint::Ignored(reason) => prop_assert!(!reason.is_empty()),
            session => prop_assert!(false, "{session:?}"),
        }
    }
}
