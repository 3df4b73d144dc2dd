use std::assert_matches;
use std::path::PathBuf;

use bellows_core::ids::{Branch, CommentId, PullNumber, RepoName};
use bellows_core::outside::{Comment, Delivery, Service, WebhookError};
use bellows_github::RepoId;
use bellows_github::webhook::{CommentKind, Hint, PullChange, read, verify};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SECRET: &str = "It's a Secret to Everybody";
const SIGNATURE: &str = "x-hub-signature-256";
const SHA: &str = "ec26c3e57ca3a959ca5aad62de7213c562f8c821";

fn signed(secret: &str, body: &[u8]) -> HeaderMap {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    let signature = hex::encode(mac.chain_update(body).finalize().into_bytes());
    let mut headers = HeaderMap::new();
    headers.insert(SIGNATURE, format!("sha256={signature}").parse().unwrap());
    headers.insert("x-github-delivery", "delivery-1".parse().unwrap());
    headers.insert("x-github-event", "push".parse().unwrap());
    headers
}

fn deliver(body: &[u8]) -> Result<Delivery, WebhookError> {
    verify(&SECRET.into(), &signed(SECRET, body), body.into())
}

fn is_malformed(result: Result<Delivery, WebhookError>) -> bool {
    matches!(result, Err(WebhookError::Malformed(_)))
}

/// Holds the fields of every event that Bellows reads.
fn payload(action: &str) -> Value {
    let user = json!({ "login": "maya" });
    let at = "2026-01-02T03:04:05Z";
    json!({
        "action": action,
        "repository": { "id": 3, "full_name": "alderline/crm" },
        "issue": { "number": 7, "pull_request": {} },
        "pull_request": { "number": 7 },
        "comment": { "id": 11, "user": user, "body": "/bellows approve", "created_at": at },
        "review": { "id": 11, "user": user, "body": "/bellows approve", "submitted_at": at },
        "ref": "refs/heads/team/main",
        "context": "ci",
        "sha": SHA,
    })
}

fn hint(event: &str, payload: &Value) -> Hint {
    read(event, &payload.to_string())
}

#[track_caller]
fn assert_ignored(hint: Hint, words: &str) {
    assert_matches!(&hint, Hint::Ignored(reason) if reason.contains(words),
        "{hint:?} should be ignored with {words:?}");
}

#[test]
fn githubs_published_signature_passes_and_its_body_is_then_found_not_to_be_json() {
    let mut headers = signed(SECRET, b"");
    let published = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    headers.insert(SIGNATURE, published.parse().unwrap());
    assert!(is_malformed(verify(&SECRET.into(), &headers, b"Hello, World!".into())));
    let altered = verify(&SECRET.into(), &headers, b"Hello, World?".into());
    assert_eq!(altered, Err(WebhookError::BadSignature));
}

#[test]
fn a_missing_wrong_or_shortened_signature_is_refused() {
    let good = signed(SECRET, b"{}");
    let value = good[SIGNATURE].to_str().unwrap();
    let mut cases = vec![HeaderMap::new(), signed("another secret", b"{}")];
    for bad in ["sha256=", "sha256=zz", &value[..39], &value[7..]] {
        let mut headers = good.clone();
        headers.insert(SIGNATURE, bad.parse().unwrap());
        cases.push(headers);
    }
    for headers in cases {
        let result = verify(&SECRET.into(), &headers, b"{}".into());
        assert_eq!(result, Err(WebhookError::BadSignature), "{headers:?}");
    }
}

#[test]
fn an_empty_secret_accepts_nothing() {
    let result = verify(&"".into(), &signed("", b"{}"), b"{}".into());
    assert_eq!(result, Err(WebhookError::BadSignature));
}

#[test]
fn json_and_form_bodies_give_the_same_delivery() {
    let json = r#"{"title": "a+b & 100% café"}"#;
    let form = serde_urlencoded::to_string([("payload", json)]).unwrap();
    let expected = Ok(Delivery {
        service: Service::GitHub,
        guid: "delivery-1".into(),
        event: "push".into(),
        json: json.into(),
    });
    assert_eq!(deliver(json.as_bytes()), expected);
    assert_eq!(deliver(form.as_bytes()), expected);
}

#[test]
fn a_body_that_is_not_one_json_object_is_malformed() {
    let bodies: [&[u8]; 7] = [b"", b"[]", b"null", b"{", b"{}{}", b"payload=1", b"{\"\xff\":1}"];
    for body in bodies {
        assert!(is_malformed(deliver(body)), "{body:?}");
    }
}

#[test]
fn a_delivery_needs_an_id_and_an_event_of_sane_length() {
    for name in ["x-github-delivery", "x-github-event"] {
        let mut headers = signed(SECRET, b"{}");
        headers.insert(name, "x".repeat(5000).parse().unwrap());
        assert!(is_malformed(verify(&SECRET.into(), &headers, b"{}".into())));
        headers.remove(name);
        assert!(is_malformed(verify(&SECRET.into(), &headers, b"{}".into())));
    }
}

#[test]
fn new_comments_and_reviews_carry_their_words() {
    let expected = |kind| Hint::Comment {
        repo: RepoName::new("alderline/crm"),
        repo_id: RepoId(3),
        number: PullNumber(7),
        comment: Comment {
            id: CommentId::new("11"),
            author: "maya".into(),
            body: "/bellows approve".into(),
            at: "2026-01-02T03:04:05Z".parse().unwrap(),
        },
        kind,
    };
    let comment = hint("issue_comment", &payload("created"));
    assert_eq!(comment, expected(CommentKind::Issue));
    let review = hint("pull_request_review", &payload("submitted"));
    assert_eq!(review, expected(CommentKind::Review));
    let inline = hint("pull_request_review_comment", &payload("created"));
    assert_eq!(inline, expected(CommentKind::Inline));
}

#[test]
fn edited_and_deleted_words_are_ignored() {
    for event in ["issue_comment", "pull_request_review", "pull_request_review_comment"] {
        for action in ["edited", "deleted"] {
            assert_ignored(hint(event, &payload(action)), action);
        }
    }
}

#[test]
fn tags_and_bellows_own_status_are_ignored() {
    let mut payload = payload("");
    payload["ref"] = "refs/tags/v1".into();
    payload["context"] = "bellows".into();
    assert_ignored(hint("push", &payload), "not to a branch");
    assert_ignored(hint("status", &payload), "own");
}

#[test]
fn every_sample_payload_gives_the_right_hint() {
    let Some(data) = std::env::var_os("BELLOWS_TEST_DATA") else {
        return println!("skipped: BELLOWS_TEST_DATA is not set");
    };
    let repo = || RepoName::new("Codertocat/Hello-World");
    let repo_id = RepoId(186_853_002);
    let pull = |change| Hint::Pull { repo: repo(), repo_id, number: PullNumber(2), change };
    let commit = |sha: &str| Hint::Commit { repo: repo(), repo_id, sha: sha.parse().unwrap() };
    let mut seen = 0;
    for file in PathBuf::from(data).join("github/payloads").read_dir().unwrap() {
        let file = file.unwrap();
        let name = file.file_name().into_string().unwrap();
        let Some(name) = name.strip_suffix(".json") else {
            continue;
        };
        let event = name.split('.').next().unwrap();
        let delivery = deliver(&std::fs::read(file.path()).unwrap()).unwrap();
        let hint = read(event, &delivery.json);
        match event {
            "check_run" | "check_suite" => assert_eq!(hint, commit(SHA)),
            "deployment_status" => {
                assert_eq!(hint, commit("f95f852bd8fca8fcc58a9a2d6c842781e32a215e"));
            }
            "status" => assert_eq!(hint, commit("6113728f27ae82c7b1a177c8d03f9e96e0adf246")),
            "pull_request" if name.ends_with("opened") => {
                assert_eq!(hint, pull(PullChange::Opened))
            }
            "pull_request" if name.ends_with("review") => {
                assert_eq!(hint, pull(PullChange::MarkedReady))
            }
            "pull_request" => assert_eq!(hint, pull(PullChange::Other)),
            "push" => {
                let (repo, branch) = (repo(), Branch::new("master"));
                assert_eq!(hint, Hint::Branch { repo, repo_id, branch, is_default: true });
            }
            "issue_comment" if name.ends_with("edited") => assert_ignored(hint, "edited"),
            "issue_comment" => assert_ignored(hint, "not on a pull request"),
            "pull_request_review" => assert_eq!(hint, pull(PullChange::Reviewed)),
            "pull_request_review_comment" => {
                assert_matches!(hint, Hint::Comment { kind: CommentKind::Inline, .. })
            }
            "ping" => assert_ignored(hint, "ping"),
            _ => panic!("no expectation for {name}"),
        }
        seen += 1;
    }
    assert_eq!(seen, 14);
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
        event in select(vec!["issue_comment", "pull_request_review", "pull_request", "push", "status"]),
        action in select(vec!["created", "submitted", "edited", "deleted"]),
        damaged in select(vec![
            "/action", "/repository", "/issue", "/issue/number", "/pull_request", "/comment",
            "/comment/user", "/comment/body", "/comment/created_at", "/review/id", "/ref", "/sha",
        ]),
        junk in junk(),
    ) {
        let mut payload = payload(action);
        *payload.pointer_mut(damaged).unwrap() = junk;
        match hint(event, &payload) {
            Hint::Comment { comment, .. } => {
                prop_assert!(matches!(action, "created" | "submitted"));
                prop_assert_eq!(comment.author, "maya");
            }
            Hint::Ignored(reason) => prop_assert!(!reason.is_empty()),
            Hint::Commit { sha, .. } => prop_assert_eq!(sha.as_str(), SHA),
            Hint::Branch { branch, .. } => prop_assert_eq!(branch.as_str(), "team/main"),
            Hint::Pull { number, .. } => prop_assert_eq!(number, PullNumber(7)),
        }
    }

    #[test]
    fn a_cut_payload_is_malformed_and_gives_no_hint(cut in any::<prop::sample::Index>()) {
        let body = payload("created").to_string();
        let body = &body[..body.floor_char_boundary(cut.index(body.len()))];
        prop_assert!(is_malformed(deliver(body.as_bytes())));
        prop_assert!(matches!(read("issue_comment", body), Hint::Ignored(_)));
    }
}
