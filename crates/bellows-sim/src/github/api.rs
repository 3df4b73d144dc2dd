//! The REST API's routes within a repository.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::RepoState;
use super::paging::Pager;
use super::refusal::{Refusal, Result};
use crate::stand_in::{Reply, Request};

#[derive(Deserialize)]
struct Text {
    body: String,
}

#[derive(Deserialize)]
struct NewReaction {
    content: String,
}

pub(super) fn read(repo: &RepoState, path: &[&str], request: &Request) -> Result<Reply> {
    let pager = Pager { origin: &repo.origin, request };
    match path {
        [] => ok(repo.json()),
        ["branches", name @ .., "protection"] => ok(repo.protection_json(&name.join("/"))?),
        ["branches", name @ ..] => {
            let name = name.join("/");
            ok(repo.branch_json(&name, &repo.branch(&name)?))
        }
        ["rules", "branches", name @ ..] => pager
            .list(repo.rules.get(&name.join("/")).into_iter().flatten(), |rule| {
                repo.rule_json(rule)
            }),
        ["collaborators", login, "permission"] => {
            let known = repo.permissions.iter().find(|(name, _)| name.eq_ignore_ascii_case(login));
            let (login, permission) =
                known.ok_or_else(|| Refusal::new(404, format!("{login} is not a user")))?;
            ok(repo.permission_json(login, *permission))
        }
        ["pulls"] => pager.list(repo.list_pulls(&query(request)?), |pull| repo.pull_json(pull)),
        ["pulls", number] => {
            let pull = repo.find_pull(id(number)?)?;
            ok(repo.full_pull_json(pull, repo.is_mergeable(pull)))
        }
        ["pulls", _, "merge-async", uuid] => {
            ok(repo.merge_results.get(*uuid).ok_or_else(Refusal::not_found)?.clone())
        }
        ["pulls", number, "reviews"] => {
            let pull = repo.find_pull(id(number)?)?;
            pager.list(&pull.reviews, |review| repo.review_json(pull, review))
        }
        ["pulls", number, "comments"] => {
            let pull = repo.find_pull(id(number)?)?;
            let reviews = pull.reviews.iter();
            let comments =
                reviews.flat_map(|review| review.comments.iter().map(move |c| (review, c)));
            pager.list(comments, |(review, comment)| repo.inline_json(pull, review, comment))
        }
        ["issues", number, "comments"] => {
            let pull = repo.find_pull(id(number)?)?;
            pager.list(&pull.comments, |comment| repo.comment_json(pull, comment))
        }
        ["commits", revision @ .., "statuses"] => {
            let sha = repo.commit_of(&revision.join("/")).map_err(|_| Refusal::not_found())?;
            pager.list(repo.statuses_of(&sha), |status| repo.status_json(status))
        }
        ["commits", revision @ .., "status"] => {
            let sha = repo.commit_of(&revision.join("/")).map_err(|_| Refusal::not_found())?;
            let (state, latest) = repo.combined_status(&sha);
            pager.wrapped(
                latest,
                |status| repo.status_json(status),
                |page, total| repo.combined_json(&sha, state, page, total),
            )
        }
        ["commits", revision @ .., "check-runs"] => pager.wrapped(
            repo.check_runs_of(&repo.commit_of(&revision.join("/"))?),
            |run| repo.check_run_json(run),
            |page, total| json!({ "total_count": total, "check_runs": page }),
        ),
        ["actions", "jobs", job] => ok(repo.job_json(repo.find_job(id(job)?)?)),
        ["actions", "jobs", job, "logs"] => {
            let stored = format!("{}/_storage/logs/{}", repo.origin, repo.find_job(id(job)?)?.id);
            Ok(Reply::new(302, "").with("location", stored))
        }
        ["deployments"] => {
            pager.list(repo.list_deployments(&query(request)?), |d| repo.deployment_json(d))
        }
        ["deployments", deployment, "statuses"] => {
            let wanted = id(deployment)?;
            let deployment =
                repo.deployments.iter().find(|d| d.id == wanted).ok_or_else(Refusal::not_found)?;
            pager.list(deployment.statuses.iter().rev(), |status| {
                repo.deployment_status_json(deployment, status)
            })
        }
        _ => Err(Refusal::not_found()),
    }
}

pub(super) fn write(
    repo: &mut RepoState,
    user: &str,
    path: &[&str],
    request: &Request,
) -> Result<Reply> {
    match (request.method.as_str(), path) {
        ("POST", ["pulls"]) => {
            let number = repo.open_pull(user, body(request)?)?;
            created(repo.full_pull_json(repo.find_pull(number)?, None))
        }
        ("PATCH", ["pulls", number]) => {
            repo.edit_pull(user, id(number)?, body(request)?)?;
            ok(repo.full_pull_json(repo.find_pull(id(number)?)?, None))
        }
        ("PUT", ["pulls", number, "merge"]) => {
            let sha = repo.merge(user, id(number)?, body(request)?)?;
            ok(json!({ "sha": sha, "merged": true, "message": "Pull Request successfully merged" }))
        }
        ("POST", ["pulls", number, "reviews"]) => {
            let review = repo.add_review(user, id(number)?, body(request)?)?;
            let (pull, review) = repo.find_review(id(number)?, review)?;
            ok(repo.review_json(pull, review))
        }
        ("POST", ["issues", number, "comments"]) => {
            let comment = repo.add_comment(user, id(number)?, &body::<Text>(request)?.body)?;
            comment_reply(repo, 201, comment)
        }
        ("PATCH", ["issues", "comments", comment]) => {
            repo.edit_comment(user, id(comment)?, &body::<Text>(request)?.body)?;
            comment_reply(repo, 200, id(comment)?)
        }
        ("DELETE", ["issues", "comments", comment]) => {
            repo.delete_comment(user, id(comment)?)?;
            Ok(Reply::new(204, ""))
        }
        ("POST", [kind @ ("issues" | "pulls"), "comments", comment, "reactions"]) => {
            let NewReaction { content } = body(request)?;
            let (reaction, is_new) = repo.react(user, id(comment)?, *kind == "pulls", &content)?;
            Ok(Reply::json(if is_new { 201 } else { 200 }, &repo.reaction_json(&reaction)))
        }
        ("PUT", ["pulls", number, "merge-async"]) => {
            repo.merge_async(user, id(number)?, body(request)?)
        }
        ("POST", ["check-runs"]) => created(repo.put_check_run(None, body(request)?)?),
        ("PATCH", ["check-runs", run]) => ok(repo.put_check_run(Some(id(run)?), body(request)?)?),
        ("POST", ["check-runs", run, "rerequest"]) => {
            repo.rerequest(id(run)?).and(created(json!({})))
        }
        ("POST", ["actions", "runs", run, "rerun-failed-jobs"]) => {
            repo.rerun_failed_jobs(id(run)?).and(created(json!({})))
        }
        ("POST", ["statuses", sha]) => {
            let status = repo.add_status(user, sha, body(request)?)?;
            created(repo.status_json(&status))
        }
        ("DELETE", ["git", "refs", "heads", name @ ..]) => {
            repo.delete_branch(user, &name.join("/"))?;
            Ok(Reply::new(204, ""))
        }
        _ => Err(Refusal::not_found()),
    }
}

fn comment_reply(repo: &RepoState, status: u16, id: u64) -> Result<Reply> {
    let (pull, comment) = repo.find_comment(id)?;
    Ok(Reply::json(status, &repo.comment_json(pull, comment)))
}

pub(super) fn ok(body: Value) -> Result<Reply> {
    Ok(Reply::json(200, &body))
}

pub(super) fn created(body: Value) -> Result<Reply> {
    Ok(Reply::json(201, &body))
}

pub(super) fn id(segment: &str) -> Result<u64> {
    segment.parse().map_err(|_| Refusal::not_found())
}

pub(super) fn query<T: DeserializeOwned>(request: &Request) -> Result<T> {
    serde_urlencoded::from_str(request.query()).map_err(invalid_request)
}

pub(super) fn body<T: DeserializeOwned>(request: &Request) -> Result<T> {
    let json = if request.body.is_empty() { b"{}" } else { &request.body[..] };
    serde_json::from_slice(json).map_err(|error| match error.is_data() {
        true => invalid_request(error),
        false => Refusal::new(400, "Problems parsing JSON"),
    })
}

fn invalid_request(error: impl std::error::Error) -> Refusal {
    Refusal::new(422, format!("Invalid request.\n\n{error}"))
}
