use std::assert_matches;

use bellows_core::outside::CiState;
use bellows_github::Credential;
use bellows_github::webhook::Hint;
use bellows_sim::github::{APP_ID, BOT, Conclusion, Maker, OWNER};
use chrono::TimeDelta;
use secrecy::ExposeSecret;

use crate::world::{BRANCH, PULL, World, assert_refused, settings};

impl World {
    fn tokens(&self) -> Vec<bellows_sim::github::InstallationToken> {
        self.github.snapshot().app.unwrap().tokens
    }
}

#[tokio::test]
async fn one_token_serves_many_calls_and_opens_only_its_repository() {
    let world = World::with_app().await;
    world.github.create_repo("alderline/other", &[("README.md", "")]).unwrap();
    tokio::try_join!(world.repo.pull(PULL), world.repo.ci(&world.head), world.repo.info()).unwrap();
    let [token] = world.tokens().try_into().unwrap();
    assert_eq!(token.repos, [world.people.snapshot().id]);
}

#[tokio::test]
async fn an_expired_token_is_renewed_each_time_and_all_are_secret() {
    let world = World::with_app().await;
    world.repo.pull(PULL).await.unwrap();
    world.github.expire_tokens();
    world.status(None, "written once").await.unwrap();
    assert_eq!(world.bodies().len(), 1);
    world.github.expire_tokens();
    let for_git = world.repo.git_token().await.unwrap();
    let tokens = world.tokens();
    assert_eq!((tokens.len(), for_git.expose_secret()), (3, &*tokens[2].token));
    let secrets = world.client.secrets();
    assert!(
        tokens.iter().all(|it| secrets.iter().any(|secret| secret.expose_secret() == it.token))
    );
}

#[tokio::test]
async fn a_token_near_its_end_is_not_given_to_git() {
    let world = World::with_app().await;
    world.github.change_app(|app| app.token_life = TimeDelta::minutes(2));
    world.repo.pull(PULL).await.unwrap();
    world.github.change_app(|app| app.token_life = TimeDelta::hours(1));
    let token = world.repo.git_token().await.unwrap();
    assert_eq!(token.expose_secret(), world.tokens()[1].token);
}

#[tokio::test]
async fn a_wrong_id_a_bad_key_and_a_missing_installation_are_each_named() {
    let mut world = World::with_app().await;
    let (settings, key) = (settings(&world.github), world.github.snapshot().app.unwrap().key);
    world.connect(&settings, Credential::App { id: APP_ID + 1, key: key.clone().into() });
    assert_refused(world.repo.info().await, "BELLOWS_GITHUB_APP_ID");
    world.connect(&settings, Credential::App { id: APP_ID, key: "not a key".into() });
    assert_refused(world.repo.info().await, "not an RSA private key");
    for line_end in ["\r\n", "\\n"] {
        let key = key.replace('\n', line_end).into();
        world.connect(&settings, Credential::App { id: APP_ID, key });
        world.repo.info().await.unwrap();
    }
    world.github.change_app(|app| app.installation = None);
    world.github.expire_tokens();
    assert_refused(world.repo.pull(PULL).await, "not installed on alderline/crm");
}

#[tokio::test]
async fn an_app_finds_its_comment_under_its_bot_account() {
    let world = World::with_app().await;
    world.people.comment(OWNER, 1, "<!-- bellows:status -->\ncopied").unwrap();
    let posted = world.status(None, "one").await.unwrap();
    assert_eq!(world.status(None, "two").await.unwrap(), posted);
    let authors: Vec<_> = world.pull().comments.into_iter().map(|it| it.author).collect();
    assert_eq!(authors, [OWNER, BOT]);
}

#[tokio::test]
async fn an_app_keeps_one_check_run_which_is_not_ci() {
    let world = World::with_app().await;
    let World { people, repo, head, .. } = &world;
    let ends = || people.snapshot().check_runs.iter().map(|run| run.conclusion).collect::<Vec<_>>();
    for state in [CiState::Pending, CiState::Pending, CiState::Failure, CiState::Success] {
        repo.set_status(head, state, "Words", Some("https://bellows.example")).await.unwrap();
    }
    assert_eq!(ends(), [Some(Conclusion::Success)]);
    assert_eq!(people.snapshot().check_runs[0].maker, Maker::App);
    assert!(people.snapshot().statuses.is_empty());
    assert_matches!(world.hint("check_run"), Hint::Ignored(_));

    repo.set_status(head, CiState::Pending, "Again", None).await.unwrap();
    assert_eq!(ends().last(), Some(&None));
    assert_eq!(repo.ci(head).await.unwrap(), []);
    people.fail_job(BRANCH, "bellows", "A workflow's job of the same name").unwrap();
    assert_eq!(repo.ci(head).await.unwrap().len(), 1);
}
