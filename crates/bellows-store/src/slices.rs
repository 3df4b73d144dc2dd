//! Finding and reading slices.

use anyhow::{Context, Result};
use bellows_core::ids::{Branch, Digest, IssueId, PullNumber, RepoName, Sha, SliceId, Time};
use bellows_core::slice::{Slice, Status};

use crate::Store;

/// What a slice is for. Only one slice at a time works on each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SliceKey {
    Issue(IssueId),
    /// Someone else's pull request that owns no issue.
    Pull(RepoName, PullNumber),
    /// One command that needs a slice of its own, to be answered or to draft criteria.
    Comment(Digest),
    /// A brief in a local repository.
    Local(Digest),
}

impl SliceKey {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Issue(issue) => format!("issue:{issue}"),
            Self::Pull(repo, number) => format!("pull:{}#{number}", repo_column(repo)),
            Self::Comment(comment) => format!("comment:{comment}"),
            Self::Local(brief) => format!("local:{brief}"),
        }
    }
}

/// What a GitHub webhook names.
#[derive(Clone, Debug)]
pub enum OnGitHub {
    Branch(Branch),
    /// A head. A slice that is deploying also cares about any other commit.
    Commit(Sha),
}

impl OnGitHub {
    pub(crate) fn branch(&self) -> Option<String> {
        match self {
            Self::Branch(branch) => Some(without_nul(branch.as_str())),
            Self::Commit(_) => None,
        }
    }

    pub(crate) fn commit(&self) -> Option<String> {
        match self {
            Self::Commit(commit) => Some(without_nul(commit.as_str())),
            Self::Branch(_) => None,
        }
    }
}

pub(crate) fn decode(facts: &str) -> Result<Slice> {
    serde_json::from_str(facts).context("a stored slice cannot be read")
}

/// GitHub takes no notice of letter case in a repository's name.
pub(crate) fn repo_column(repo: &impl ToString) -> String {
    repo.to_string().to_lowercase()
}

impl Store {
    pub async fn slice(&self, id: SliceId) -> Result<Option<Slice>> {
        let facts: Option<String> = sqlx::query_scalar("select facts from slices where id = $1")
            .bind(id.0)
            .fetch_optional(&self.pool)
            .await?;
        facts.as_deref().map(decode).transpose()
    }

    /// The slice that is under way for this key, or else the last one that was.
    pub async fn latest_slice(&self, key: &SliceKey) -> Result<Option<Slice>> {
        let facts: Option<String> = sqlx::query_scalar(
            "select facts from slices where key = $1 order by ended, id desc limit 1",
        )
        .bind(key.text())
        .fetch_optional(&self.pool)
        .await?;
        facts.as_deref().map(decode).transpose()
    }

    /// Every slice that there has been for this key.
    pub async fn slices_for(&self, key: &SliceKey) -> Result<Vec<Slice>> {
        let facts: Vec<String> =
            sqlx::query_scalar("select facts from slices where key = $1 order by id")
                .bind(key.text())
                .fetch_all(&self.pool)
                .await?;
        facts.iter().map(|facts| decode(facts)).collect()
    }

    /// The pull request's latest slice, and whether it is still under way.
    pub async fn slice_of_pull(
        &self,
        repo: &RepoName,
        number: PullNumber,
    ) -> Result<Option<(SliceId, bool)>> {
        let row: Option<(uuid::Uuid, bool)> = sqlx::query_as(
            "select id, not ended from slices where repo = $1 and pull = $2 and key not like 'comment:%'
             order by ended, id desc limit 1",
        )
        .bind(repo_column(repo))
        .bind(i64::try_from(number.0).unwrap_or(-1))
        .fetch_optional(&self.pool)
        .await?;
        Ok(row.map(|(id, is_under_way)| (SliceId(id), is_under_way)))
    }

    /// The slices under way that this concerns.
    pub async fn slices_on_github(&self, repo: &RepoName, what: &OnGitHub) -> Result<Vec<SliceId>> {
        let ids = sqlx::query_scalar("select concerned($1, $2, $3)");
        let ids = ids.bind(repo_column(repo)).bind(what.branch()).bind(what.commit());
        Ok(ids.fetch_all(&self.pool).await?.into_iter().map(SliceId).collect())
    }

    /// The slice that has pushed this branch, and whose pull request is being opened.
    pub async fn slice_about_to_open(
        &self,
        repo: &RepoName,
        branch: &Branch,
    ) -> Result<Option<SliceId>> {
        let id = sqlx::query_scalar(
            "select id from slices where repo = $1 and not ended
             and branch = $2 and head is not null and pull is null",
        );
        let id = id.bind(repo_column(repo)).bind(without_nul(branch.as_str()));
        Ok(id.fetch_optional(&self.pool).await?.map(SliceId))
    }

    /// Since when the repository has been watched, and its last pull request from before. Each is
    /// noted the first time that it is known.
    pub async fn watch(
        &self,
        repo: &RepoName,
        newest: Option<PullNumber>,
    ) -> Result<(Time, PullNumber)> {
        let (since, last_old): (Time, Option<i64>) = sqlx::query_as(
            "insert into watched_repos as known (repo, last_old_pull) values ($1, $2)
             on conflict (repo) do update set last_old_pull = coalesce(known.last_old_pull, $2)
             returning since, last_old_pull",
        )
        .bind(repo_column(repo))
        .bind(newest.map(|number| i64::try_from(number.0)).transpose()?)
        .fetch_one(&self.pool)
        .await?;
        Ok((since, PullNumber(last_old.unwrap_or_default().unsigned_abs())))
    }

    pub async fn slices_under_way(&self) -> Result<Vec<SliceId>> {
        let ids = sqlx::query_scalar("select id from slices where not ended order by id")
            .fetch_all(&self.pool)
            .await?;
        Ok(ids.into_iter().map(SliceId).collect())
    }

    /// Every slice under way, and the newest that have ended; newest first.
    pub async fn recent_slices(&self, ended: u16) -> Result<Vec<Slice>> {
        let facts: Vec<String> = sqlx::query_scalar(
            "select facts from (
                 (select id, facts from slices where not ended)
                 union all
                 (select id, facts from slices where ended order by id desc limit $1)
             ) recent order by id desc",
        )
        .bind(i32::from(ended))
        .fetch_all(&self.pool)
        .await?;
        // One that cannot be read must not hide the others.
        Ok(facts.iter().filter_map(|facts| decode(facts).ok()).collect())
    }

    /// Each status that the slice has had, oldest first.
    pub async fn statuses(&self, id: SliceId) -> Result<Vec<Status>> {
        let rows: Vec<String> =
            sqlx::query_scalar("select status from history where slice_id = $1 order by id")
                .bind(id.0)
                .fetch_all(&self.pool)
                .await?;
        let statuses = rows.iter().map(|status| serde_json::from_str(status));
        let mut statuses: Vec<Status> = statuses.collect::<Result<_, _>>()?;
        statuses.dedup_by(|later, earlier| later.sentence == earlier.sentence);
        Ok(statuses)
    }
}

/// Postgres' text type refuses a NUL, and outside text must not be able to fail a query.
pub(crate) fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
