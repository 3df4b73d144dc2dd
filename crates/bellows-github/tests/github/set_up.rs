//! Webhooks, permissions, a new App, and signing in.

use axum::Router;
use bellows_github::{
    Credential, Need, Permissions, SignIn, app_manifest, convert_manifest, manifest_form_url,
};
use bellows_sim::github::{CLIENT_ID, CLIENT_SECRET, OWNER, Permission, TokenKind, grants};
use http::StatusCode;
use reqwest::RequestBuilder;
use tokio::net::TcpListener;
use url::Url;

use crate::world::{World, assert_refused, settings};

async fn receiver(status: StatusCode) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(status)).into_future());
    url.parse().unwrap()
}

fn browser() -> reqwest::Client {
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

/// The code that the browser is sent back with.
async fn code_from(request: RequestBuilder) -> String {
    let reply = request.send().await.unwrap();
    let back: Url = reply.headers()["location"].to_str().unwrap().parse().unwrap();
    let value = |name| back.query_pairs().find(|(key, _)| key == name).unwrap().1;
    assert_eq!(value("state"), "a&b");
    value("code").into()
}

fn names(needs: &[Need]) -> Vec<&str> {
    needs.iter().map(|need| need.name).collect()
}

#[tokio::test]
async fn a_webhook_is_made_once_and_its_deliveries_show_the_answers() {
    let world = World::with_branch().await;
    let (repo, url) = (&world.repo, receiver(StatusCode::UNAUTHORIZED).await);
    let hook = repo.create_hook(url.as_str(), &"secret".into()).await.unwrap();
    assert!(hook.active && hook.missing_events.is_empty());
    assert_eq!(repo.create_hook(url.as_str(), &"secret".into()).await.unwrap(), hook);
    world.github.wait_for_deliveries().await;
    let [ping] = repo.hook_deliveries(hook.id).await.unwrap().try_into().unwrap();
    assert_eq!((ping.status_code, &*ping.status), (401, "Invalid HTTP Response: 401"));
    assert_eq!(repo.hooks().await.unwrap(), [hook]);
}

#[tokio::test]
async fn the_manifest_gives_an_app_that_lacks_nothing() {
    let mut world = World::with_pull().await;
    let (settings, url) = (settings(&world.github), receiver(StatusCode::OK).await);
    let form = [("manifest", app_manifest("Bellows", &url, &url, &url).to_string())];
    let page = manifest_form_url(&settings, Some("alderline"), "a&b");
    let code = code_from(browser().post(page).form(&form)).await;
    let app = convert_manifest(&settings, &code).await.unwrap();
    assert!(app.webhook_secret.is_some());
    assert_refused(convert_manifest(&settings, &code).await, "works once");

    world.connect(&settings, Credential::App { id: app.id, key: app.key });
    assert_eq!(world.repo.permissions().await.unwrap(), Permissions::default());
    world.people.comment(OWNER, 1, "Hello").unwrap();
    world.github.wait_for_deliveries().await;
    let [delivery] = world.client.app_deliveries().await.unwrap().try_into().unwrap();
    assert_eq!(delivery.status_code, 200);

    world.github.change_app(|app| app.grants.extend(grants(&[("actions", Permission::Read)])));
    assert_eq!(names(&world.repo.permissions().await.unwrap().lacking), ["actions"]);
}

#[tokio::test]
async fn what_a_token_lacks_is_found_without_writing() {
    let world = World::with_branch().await;
    assert_eq!(world.repo.permissions().await.unwrap(), Permissions::default());
    world.github.set_token_kind(TokenKind::Classic(vec!["repo"]));
    assert_eq!(names(&world.repo.permissions().await.unwrap().lacking), ["workflows"]);

    let world = World::with_branch().await;
    let held = ["contents", "pull_requests", "deployments"].map(|name| (name, Permission::Write));
    world.github.set_token_kind(TokenKind::FineGrained(grants(&held)));
    let found = world.repo.permissions().await.unwrap();
    assert_eq!(names(&found.lacking), ["checks", "statuses"]);
    assert_eq!(names(&found.unknown), ["contents", "pull_requests", "actions", "workflows"]);
    assert_eq!(world.calls("GET"), world.github.exchanges().len());
}

#[tokio::test]
async fn a_sign_in_names_the_visitor_once() {
    let world = World::with_app().await;
    let back = "https://bellows.example/back".parse().unwrap();
    let sign_in =
        SignIn::new(&settings(&world.github), CLIENT_ID.into(), CLIENT_SECRET.into(), back);
    for login in ["rita", "sam"] {
        world.github.sign_in_as(login);
        let code = code_from(browser().get(sign_in.authorize_url("a&b"))).await;
        assert_eq!(sign_in.exchange(&code).await.unwrap(), login);
        assert_refused(sign_in.exchange(&code).await, "incorrect or expired");
    }
    world.people.set_permission("rita", Permission::Read);
    world.people.set_permission("sam", Permission::None);
    for (login, may) in [("rita", true), ("sam", false), ("stranger", false)] {
        assert_eq!(world.repo.may_read(login).await, Ok(may), "{login}");
    }
}
