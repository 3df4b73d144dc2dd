//! Asks GitHub what someone who signed in with it may see and steer.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use bellows_core::ids::RepoName;
use bellows_core::order::{Actor, Rights};
use bellows_core::outside::ServiceError;
use bellows_store::{Pass, Person};
use futures_util::future::try_join_all;

use crate::problem::{Problem, Served};
use crate::visitor::{Access, Visitor};
use crate::{App, Site};

/// How long GitHub's answer serves for looking. Whatever changes something asks again.
const GOOD_FOR: Duration = Duration::from_secs(300);

pub(crate) const NOTHING_TO_READ: &str =
    "That GitHub account can read none of the repositories that Bellows works on.";

/// GitHub's latest answers, by login.
#[derive(Default)]
pub(crate) struct Answers(Mutex<HashMap<String, (Instant, Access)>>);

impl Answers {
    fn recent(&self, login: &str) -> Option<Access> {
        let answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        answers.get(login).filter(|(at, _)| at.elapsed() < GOOD_FOR).map(|(_, it)| it.clone())
    }

    fn keep(&self, login: &str, access: &Access) {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        answers.retain(|_, (at, _)| at.elapsed() < GOOD_FOR);
        answers.insert(login.to_owned(), (Instant::now(), access.clone()));
    }
}

impl Site {
    pub(crate) async fn ask_github(&self, login: &str) -> Served<Access> {
        let asking = self.engine.repos.iter().map(|repo| async move {
            let rights = match self.rights_in(&repo.name, login).await {
                // One repository without the App must not lock people out of the others.
                Err(ServiceError::Refused(why)) => {
                    tracing::warn!("cannot learn who may read {}: {why}", repo.name);
                    None
                }
                answer => answer?,
            };
            Served::Ok((repo.name.as_str().to_lowercase(), rights))
        });
        let found = try_join_all(asking.collect::<Vec<_>>()).await?;
        let with = |is_enough: fn(Rights) -> bool| -> Vec<String> {
            let own = found.iter().filter(|(_, rights)| rights.is_some_and(is_enough));
            own.map(|(name, _)| name.clone()).collect()
        };
        let (readable, steerable) = (with(|_| true), with(|rights| rights == Rights::Deploy));
        let is_operator = steerable.len() == found.len();
        let access = Access::Only { readable, steerable, is_operator };
        self.answers.keep(login, &access);
        Ok(access)
    }

    /// The rights that a comment of theirs would have. `None` where they cannot even read.
    async fn rights_in(
        &self,
        repo: &RepoName,
        login: &str,
    ) -> Result<Option<Rights>, ServiceError> {
        let Some(repo) = self.engine.github.as_ref().map(|github| github.repo(repo)) else {
            return Ok(None);
        };
        let may_write = repo.may_write(login).await?;
        let rights = Actor::on_github(login, may_write, &self.engine.approvers).rights;
        Ok((may_write || repo.may_read(login).await?).then_some(rights))
    }
}

/// Fills in the access of a visitor from GitHub, and ends the session of one who has lost it all.
pub(crate) async fn look_up(
    State(app): State<App>,
    visitor: Visitor,
    mut request: Request,
    next: Next,
) -> Served<Response> {
    if let (Person::GitHub { login }, Some(session)) = (&visitor.person, &visitor.session) {
        let access = match app.answers.recent(login).filter(|_| request.method().is_safe()) {
            Some(access) => access,
            None => app.ask_github(login).await?,
        };
        if access.is_nothing() {
            app.store().use_up(Pass::Session, session).await?;
            return Err(Problem(StatusCode::UNAUTHORIZED, NOTHING_TO_READ.into()));
        }
        request.extensions_mut().insert(Visitor { access, ..visitor });
    }
    Ok(next.run(request).await)
}
