//! The client, pointed at the stand-in. All their traffic is checked against Linear's schema.

use bellows_core::ids::{IssueId, TeamId};
use bellows_core::outside::ServiceError;
use bellows_linear::webhook::{Hint, read};
use bellows_linear::{Client, Credential, Settings};
use bellows_sim::linear::{self as sim, API_KEY, BOARD, Linear, NewIssue, OWNER};

pub struct World {
    pub linear: Linear,
    pub client: Client,
    /// `ALD`.
    pub team: TeamId,
    /// `ALD-1`, in Detailed.
    pub issue: IssueId,
}

pub fn detailed<'a>() -> NewIssue<'a> {
    NewIssue {
        team: "ALD",
        title: "Export contacts",
        state: Some("Detailed"),
        ..NewIssue::default()
    }
}

pub fn create(linear: &Linear, issue: NewIssue) -> IssueId {
    IssueId::new(linear.create_issue(OWNER, issue).unwrap().id)
}

pub fn app_client(linear: &Linear, secret: &str) -> Client {
    let app = Credential::App { client_id: sim::CLIENT_ID.into(), client_secret: secret.into() };
    Client::new(&Settings { api_url: linear.api_url().parse().unwrap() }, app)
}

impl World {
    pub async fn new() -> Self {
        let linear = Linear::start().await.unwrap();
        let api_url = linear.api_url().parse().unwrap();
        Self {
            client: Client::new(&Settings { api_url }, Credential::ApiKey(API_KEY.into())),
            team: TeamId::new(linear.create_team("ALD", BOARD).unwrap()),
            issue: create(&linear, detailed()),
            linear,
        }
    }

    pub async fn as_app() -> Self {
        let mut world = Self::new().await;
        world.client = app_client(&world.linear, sim::CLIENT_SECRET);
        world
    }

    /// What each webhook so far says.
    pub fn hints(&self) -> Vec<Hint> {
        let deliveries = self.linear.deliveries().into_iter();
        deliveries.map(|it| read(it.event, &it.payload.to_string())).collect()
    }

    /// An issue, as Linear holds it.
    pub fn stored(&self, key: &str) -> sim::Issue {
        self.linear.read(|state| state.issue(key).cloned()).unwrap()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            crate::contract::assert_kept(&[], &self.linear.exchanges());
        }
    }
}

pub fn is_unavailable<T>(result: Result<T, ServiceError>) -> bool {
    matches!(result, Err(ServiceError::Unavailable { .. }))
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T, ServiceError>) -> String {
    match result {
        Err(ServiceError::Refused(why)) => why,
        other => panic!("not refused: {other:?}"),
    }
}
