//! Who is signed in.

use std::time::Duration;

use anyhow::Result;
use bellows_core::ids::Digest;
use serde::{Deserialize, Serialize};

use crate::Store;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Person {
    /// A holder of the admin token, or of a link made with it.
    Admin {
        name: String,
    },
    GitHub {
        login: String,
    },
}

impl Person {
    pub fn name(&self) -> &str {
        let (Self::Admin { name } | Self::GitHub { login: name }) = self;
        name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// It works once, and starts a session.
    Link,
    Session,
}

impl Store {
    pub async fn issue_pass(
        &self,
        pass: Pass,
        fingerprint: &Digest,
        person: &Person,
        lifetime: Duration,
    ) -> Result<()> {
        sqlx::query(
            "with expired as (delete from passes where expires < now())
             insert into passes values ($1, $2, $3, now() + make_interval(secs => $4))",
        )
        .bind(fingerprint.as_str())
        .bind(pass == Pass::Link)
        .bind(serde_json::to_string(person)?)
        .bind(lifetime.as_secs_f64())
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn session(&self, fingerprint: &Digest) -> Result<Option<Person>> {
        let person: Option<String> = sqlx::query_scalar(
            "select person from passes where fingerprint = $1 and not is_link and expires > now()",
        )
        .bind(fingerprint.as_str())
        .fetch_optional(&self.pool)
        .await?;
        Ok(person.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// Ends the pass, and says whose it was if it was still good.
    pub async fn use_up(&self, pass: Pass, fingerprint: &Digest) -> Result<Option<Person>> {
        let person: Option<String> = sqlx::query_scalar(
            "delete from passes where fingerprint = $1 and is_link = $2 and expires > now()
             returning person",
        )
        .bind(fingerprint.as_str())
        .bind(pass == Pass::Link)
        .fetch_optional(&self.pool)
        .await?;
        Ok(person.as_deref().map(serde_json::from_str).transpose()?)
    }
}
