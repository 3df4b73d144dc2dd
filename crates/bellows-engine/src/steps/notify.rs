//! Tells the operator's outgoing webhook.

use bellows_core::event::Outcome;
use bellows_core::view::Notification;
use secrecy::ExposeSecret;

use super::{Work, needed};
use crate::fault::Fallible;
use crate::notify::{URL_SECRET, send};

impl Work<'_> {
    pub(super) async fn notify(&self, news: &Notification) -> Fallible<Outcome> {
        let url = needed(self.engine.secrets.get(URL_SECRET), "webhook")?;
        let (title, body) = (self.engine.redact(&news.title), self.engine.redact(&news.body));
        send(url.expose_secret(), &Notification { title, body, link: news.link.clone() }).await?;
        Ok(Outcome::Done)
    }
}
