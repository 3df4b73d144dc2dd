//! Query strings, and the parameters that the pages and the API share.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use chrono::{Days, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::problem::{Problem, Served};

/// A query string in which an empty value, as a form sends it, is no value.
pub(crate) struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Served<Self> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let filled = pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, v)| !v.is_empty()));
        let read = serde_urlencoded::from_str(&filled.collect::<Vec<_>>().join("&"));
        let bad = |error| Problem(StatusCode::BAD_REQUEST, format!("The query is wrong: {error}."));
        read.map(Self).map_err(bad)
    }
}

/// The same address with another `before`, which is how every list is paged.
pub(crate) fn next_page(uri: &Uri, before: impl std::fmt::Display) -> String {
    let pairs = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(pairs.filter(|(name, _)| name != "before"));
    format!("{}?{}", uri.path(), query.append_pair("before", &before.to_string()).finish())
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Size {
    /// From 1 to 1000. The default is 100.
    limit: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Before {
    /// Where the previous page ended.
    pub before: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Period {
    /// From 1 to 366, today included. The default is 30.
    days: Option<u16>,
}

fn within(name: &str, value: u16, most: u16) -> Served<u16> {
    let bad = || Problem(StatusCode::BAD_REQUEST, format!("`{name}` must be from 1 to {most}."));
    (1..=most).contains(&value).then_some(value).ok_or_else(bad)
}

impl Size {
    pub fn limit(&self) -> Served<u16> {
        within("limit", self.limit.unwrap_or(100), 1000)
    }
}

impl Period {
    pub fn days(&self) -> Served<u16> {
        within("days", self.days.unwrap_or(30), 366)
    }

    pub fn first_day(&self) -> Served<NaiveDate> {
        Ok(Utc::now().date_naive() - Days::new(u64::from(self.days()? - 1)))
    }
}
