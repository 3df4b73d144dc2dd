//! The record of what has been written to each service.

use serde::{Deserialize, Serialize};

use super::{Content, Key, View};
use crate::ids::{CommentId, Digest, Time};
use crate::outside::{Posted, PullState, Service};
use crate::slice::Slice;

/// What was last written for a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shown {
    pub service: Service,
    pub key: Key,
    pub content: Digest,
    pub posted: Option<Posted>,
    pub refused: Option<Refused>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refused {
    pub why: String,
    pub tries: u32,
    pub at: Time,
}

/// One view's fate, as `Show` reports it. A refusal holds up no other view.
#[derive(Clone, Debug, Serialize)]
pub struct Showing {
    pub view: View,
    pub result: Result<Option<Posted>, String>,
}

pub(super) fn shown<'a>(slice: &'a Slice, service: Service, key: &Key) -> Option<&'a Shown> {
    slice.shown.iter().find(|shown| shown.service == service && shown.key == *key)
}

pub fn posted<'a>(slice: &'a Slice, service: Service, key: &Key) -> Option<&'a Posted> {
    shown(slice, service, key)?.posted.as_ref()
}

/// Whether Bellows wrote this comment. Its author does not tell, since they may share an account.
pub(crate) fn wrote(slice: &Slice, service: Service, comment: &CommentId) -> bool {
    let here = slice.shown.iter().filter(|shown| shown.service == service);
    here.filter(|shown| service == Service::Linear || !matches!(shown.key, Key::Verdict(_)))
        .any(|shown| shown.posted.as_ref().is_some_and(|posted| posted.id == *comment))
}

/// Has the view written again, because someone has undone it.
pub(crate) fn forget(slice: &mut Slice, key: &Key) {
    slice.shown.retain(|shown| shown.key != *key);
}

pub(crate) fn note_shown(slice: &mut Slice, service: Service, showing: Showing, at: Time) {
    let Showing { view: View { key, content }, result } = showing;
    let place = slice.shown.iter().position(|shown| shown.service == service && shown.key == key);
    let earlier = place.map(|place| slice.shown.remove(place));
    let (was_posted, was_refused) = earlier.map(|e| (e.posted, e.refused)).unwrap_or_default();
    let (posted, refused) = match result {
        Ok(posted) => (posted.or(was_posted), None),
        Err(why) => {
            let tries = was_refused.map_or(0, |refused| refused.tries) + 1;
            (was_posted, Some(Refused { why, tries, at }))
        }
    };
    if let (Content::State(name), None, Some(issue)) = (&content, &refused, &mut slice.issue) {
        issue.state.name.clone_from(name);
        slice.state_written = Some(at);
    }
    if let (Content::ClosePull, None, Some(pull)) = (&content, &refused, &mut slice.pull) {
        pull.state = PullState::Closed;
    }
    slice.shown.push(Shown { service, key, content: Digest::of(&content), posted, refused });
}
