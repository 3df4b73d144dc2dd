//! Someone who has signed in, and what they may see and steer.

use axum::Extension;
use axum::extract::FromRequestParts;
use axum::extract::rejection::ExtensionRejection;
use axum::http::StatusCode;
use axum::http::request::Parts;
use bellows_core::ids::{Digest, SliceId};
use bellows_core::order::{Actor, Rights};
use bellows_core::slice::Slice;
use bellows_store::Person;

use crate::Web;
use crate::problem::{Problem, Served};

#[derive(Clone)]
pub(crate) enum Access {
    Everything,
    /// Names are in lower case.
    Only {
        readable: Vec<String>,
        steerable: Vec<String>,
        is_operator: bool,
    },
}

impl Access {
    const NOTHING: Self =
        Self::Only { readable: Vec::new(), steerable: Vec::new(), is_operator: false };

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Only { readable, .. } if readable.is_empty())
    }
}

#[derive(Clone)]
pub(crate) struct Visitor {
    pub person: Person,
    /// The fingerprint of their session. `None` with the admin token.
    pub session: Option<Digest>,
    pub access: Access,
}

impl Visitor {
    pub fn new(person: Person, session: Option<Digest>) -> Self {
        let access = match person {
            Person::Admin { .. } => Access::Everything,
            // Until GitHub has been asked.
            Person::GitHub { .. } => Access::NOTHING,
        };
        Self { person, session, access }
    }

    /// What a request must hold to change anything. Another site cannot know it.
    pub fn csrf(&self) -> Option<Digest> {
        self.session.as_ref().map(|session| Digest::of(&("csrf", session)))
    }

    /// The only repositories that they may see, in lower case. `None` is all.
    pub fn repos(&self) -> Option<&[String]> {
        match &self.access {
            Access::Everything => None,
            Access::Only { readable, .. } => Some(readable),
        }
    }

    /// Who they are to a slice in this repository.
    pub fn actor_in(&self, repo: &str) -> Actor {
        let rights = match &self.access {
            Access::Only { steerable, .. } if !steerable.contains(&repo.to_lowercase()) => {
                Rights::None
            }
            _ => Rights::Deploy,
        };
        Actor { name: self.person.name().to_owned(), rights }
    }

    /// Whether they may see and steer what belongs to no one repository.
    pub fn is_operator(&self) -> bool {
        matches!(self.access, Access::Everything | Access::Only { is_operator: true, .. })
    }

    pub fn as_operator(&self) -> Served<&Person> {
        let why = "That needs permission to give commands in every repository.";
        let refusal = || Problem(StatusCode::FORBIDDEN, why.into());
        self.is_operator().then_some(&self.person).ok_or_else(refusal)
    }
}

/// `auth::require` has put it in the request.
impl<S: Send + Sync> FromRequestParts<S> for Visitor {
    type Rejection = ExtensionRejection;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        Ok(Extension::<Self>::from_request_parts(parts, state).await?.0)
    }
}

impl Web {
    /// A slice that the visitor may not see does not exist.
    pub(crate) async fn slice_for(&self, visitor: &Visitor, id: SliceId) -> Served<Slice> {
        let is_visible = |slice: &Slice| {
            let repo = slice.route.repo.to_string().to_lowercase();
            visitor.repos().is_none_or(|repos| repos.contains(&repo))
        };
        self.store().slice(id).await?.filter(is_visible).ok_or_else(|| Problem::missing("slice"))
    }
}
