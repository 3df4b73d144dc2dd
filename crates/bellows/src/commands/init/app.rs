//! GitHub's manifest flow: a page that posts the manifest, and one to which GitHub returns a code.

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::routing::get;
use bellows_github::{app_manifest, convert_manifest, manifest_form_url};
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::Setup;
use crate::secrets::{
    GITHUB_APP_ID, GITHUB_APP_KEY, GITHUB_CLIENT_ID, GITHUB_CLIENT_SECRET, GITHUB_WEBHOOK_SECRET,
};
use crate::terminal::say;

#[derive(Deserialize)]
struct Return {
    code: String,
    state: String,
}

pub(super) async fn create(setup: &mut Setup) -> Result<()> {
    let settings = &setup.settings;
    let public =
        |path: &str| settings.public(path).context("an App needs public_url in the settings");
    ensure!(
        setup.vault.get(GITHUB_WEBHOOK_SECRET).is_none(),
        "the App brings its own {GITHUB_WEBHOOK_SECRET}. Remove the present one, and its webhooks"
    );
    // GitHub shows the App's secrets only once, so there must be room for all of them.
    for name in [
        GITHUB_APP_ID,
        GITHUB_APP_KEY,
        GITHUB_CLIENT_ID,
        GITHUB_CLIENT_SECRET,
        GITHUB_WEBHOOK_SECRET,
    ] {
        setup.require_room_for(name)?;
    }
    let state = Uuid::new_v4().simple().to_string();
    let (start, done) = (format!("init/{state}"), "init/done");
    let name = format!("Bellows {}", &state[..6]);
    let (hook, sign_in) = (public("webhooks/github")?, public(bellows_web::GITHUB_CALLBACK)?);
    let manifest = app_manifest(&name, &hook, &public(done)?, &sign_in);
    let action = manifest_form_url(&settings.github, setup.args.org.as_deref(), &state);
    let page = maud::html! {
        (maud::DOCTYPE)
        title { "Bellows" }
        form method="post" action=(action) {
            input type="hidden" name="manifest" value=(manifest);
            button { "Create the App on GitHub" }
        }
    };

    let (sender, mut codes) = mpsc::channel(1);
    let receive = async move |Query(back): Query<Return>| {
        if back.state == state && sender.try_send(back.code).is_ok() {
            (StatusCode::OK, "Go back to the terminal.")
        } else {
            (StatusCode::BAD_REQUEST, "Start from the link in the terminal.")
        }
    };
    let router = Router::new()
        .route(&format!("/{start}"), get(page))
        .route(&format!("/{done}"), get(receive));
    let busy = || format!("cannot listen on {}; stop the daemon first", settings.listen);
    let listener = TcpListener::bind(settings.listen).await.with_context(busy)?;
    let _serving =
        AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future()));
    say(&format!("To create the App, open {}", public(&start)?));

    let code = codes.recv().await.context("the page has stopped")?;
    let app = convert_manifest(&settings.github, &code).await?;
    setup.keep_secret(GITHUB_APP_KEY, app.key)?;
    setup.keep_secret(GITHUB_APP_ID, app.id.to_string().into())?;
    setup.keep_secret(GITHUB_CLIENT_ID, app.client_id.into())?;
    setup.keep_secret(GITHUB_CLIENT_SECRET, app.client_secret)?;
    if let Some(secret) = app.webhook_secret {
        setup.keep_secret(GITHUB_WEBHOOK_SECRET, secret)?;
    }
    say(&format!("Now install it on your repositories: {}/installations/new", app.html_url));
    Ok(())
}
