//! Being a good client.

use std::assert_matches;
use std::time::Duration;

use bellows_core::ids::RepoName;
use bellows_core::outside::ServiceError;
use bellows_github::webhook::Hint;
use bellows_github::{Credential, Merge, Settings};
use bellows_sim::github::{Fault, OWNER, TOKEN};

use crate::world::{PULL, World, is_unavailable, settings};

#[tokio::test]
async fn reading_what_has_not_changed_costs_nothing() {
    let world = World::with_pull().await;
    let repo = &world.repo;
    let read = || async {
        let (ci, open) = (repo.ci(&world.head), repo.open_pulls());
        tokio::try_join!(repo.pull(PULL), ci, open, repo.reviews(PULL), repo.info()).unwrap()
    };
    let (first, cost) = (read().await, world.github.counted_requests());
    assert_eq!((read().await, world.github.counted_requests()), (first, cost));
    let asked = world.github.exchanges().into_iter();
    assert_eq!(asked.filter(|call| call.path.ends_with("/crm")).count(), 1);
    let head = world.push_again();
    assert_eq!(repo.pull(PULL).await.unwrap().head, head);
}

#[tokio::test]
async fn an_unchanged_full_page_does_not_hide_a_new_one() {
    let world = World::with_pull().await;
    for n in 0..100 {
        world.people.comment("sam", 1, &format!("#{n}")).unwrap();
    }
    assert_eq!(world.repo.comments(PULL).await.unwrap().len(), 100);
    world.people.comment("sam", 1, "One more").unwrap();
    assert_eq!(world.repo.comments(PULL).await.unwrap().len(), 101);
}

#[tokio::test]
async fn after_a_rate_limit_nothing_is_asked_until_its_reset() {
    let wait = Duration::from_secs(600);
    for fault in [Fault::RateLimit(wait), Fault::SecondaryRateLimit(wait)] {
        let world = World::with_pull().await;
        world.github.fail_next(1, "GET", "", fault);
        assert!(is_unavailable(world.repo.pull(PULL).await));
        let error = world.repo.close_pull(PULL).await.unwrap_err();
        assert_matches!(error, ServiceError::Unavailable { retry_after: Some(_), .. });
        assert!(is_unavailable(world.client.repo(&RepoName::new("a/b")).info().await));
        assert_eq!(world.github.exchanges().len(), 1);
    }
}

#[tokio::test]
async fn a_write_waits_for_its_turn_and_a_read_does_not() {
    let mut world = World::with_pull().await;
    let hourly = Settings { write_interval: Duration::from_secs(3600), ..settings(&world.github) };
    world.connect(&hourly, Credential::Token(TOKEN.into()));
    world.repo.edit_pull(PULL, "First", "").await.unwrap();
    let reads = async {
        for _ in 0..5 {
            world.repo.pull(PULL).await.unwrap();
        }
    };
    tokio::select! {
        _ = world.repo.edit_pull(PULL, "Second", "") => panic!("the second write did not wait"),
        () = reads => assert_eq!(world.pull().title, "First"),
    }
}

#[tokio::test]
async fn the_old_name_of_a_repository_goes_on_working() {
    for world in [World::with_pull().await, World::with_app().await] {
        world.people.rename(OWNER, "newco/sales");
        world.repo.edit_pull(PULL, "Renamed", "").await.unwrap();
        world.github.expire_tokens();
        assert_eq!(world.open().await.unwrap().number, PULL);
        world.status(None, "one").await.unwrap();
        assert_matches!(world.merge().await, Ok(Merge::Done(_)));
        let info = world.repo.info().await.unwrap();
        assert_eq!((info.name.as_str(), info.id.0), ("newco/sales", world.people.snapshot().id));
        let Hint::Branch { repo, repo_id, .. } = world.hint("push") else { panic!("no hint") };
        assert_eq!((repo, repo_id), (info.name, info.id));
    }
}

#[test]
fn the_site_is_found_from_the_api() {
    for (api, site) in [
        ("https://api.github.com", "https://github.com/login"),
        ("https://api.acme.ghe.com/", "https://acme.ghe.com/login"),
        ("https://git.example:8443/api/v3", "https://git.example:8443/login"),
        ("https://api.example/api/v3/", "https://api.example/login"),
    ] {
        let settings = Settings { api_url: api.parse().unwrap(), ..Settings::default() };
        assert_eq!(settings.web_url("login").as_str(), site);
    }
}
