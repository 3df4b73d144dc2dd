//! GitHub's JSON, with every field that its OpenAPI description requires. Those that Bellows
//! does not read may hold filler.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::checks::CI;
use super::state::*;
use super::{APP_ID, APP_SLUG, OWNER};

const USER_LINKS: &str =
    "followers following gists starred subscriptions organizations repos events received_events";
const REPO_LINKS: &str = "archive assignees blobs branches collaborators comments commits compare contents \
    contributors deployments downloads events forks git_commits git_refs git_tags hooks issue_comment \
    issue_events issues keys labels languages merges milestones notifications pulls releases stargazers \
    statuses subscribers subscription tags teams trees";
const REPO_COUNTS: &str = "forks forks_count network_count open_issues open_issues_count size \
    stargazers_count subscribers_count watchers watchers_count";
const REPO_FLAGS: &str = "allow_auto_merge archived delete_branch_on_merge disabled fork has_discussions \
    has_downloads has_issues has_pages has_projects has_wiki";

/// The fields of two objects together.
pub(super) fn joined(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

pub(super) fn all(names: &str, value: Value) -> Value {
    names.split(' ').map(|name| (name, value.clone())).collect()
}

fn links(names: &str, url: &str) -> Value {
    names.split(' ').map(|name| (format!("{name}_url"), format!("{url}/{name}"))).collect()
}

fn node(id: u64, fields: Value) -> Value {
    joined(json!({ "id": id, "node_id": format!("N_{id}") }), fields)
}

/// A steady id for what is known only by its name.
pub(super) fn id_of(name: &str) -> u64 {
    Sha256::digest(name).iter().take(3).fold(1, |id, byte| id << 8 | u64::from(*byte))
}

pub(super) fn user(origin: &str, login: &str) -> Value {
    let url = format!("{origin}/users/{}", id_of(login));
    let fields = json!({
        "login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }, "site_admin": false, "gravatar_id": "",
        "url": url, "html_url": url, "avatar_url": format!("{url}/avatar"),
    });
    node(id_of(login), joined(fields, links(USER_LINKS, &url)))
}

pub(super) fn app_json(origin: &str, id: u64, slug: &str) -> Value {
    let fields = json!({
        "slug": slug, "name": slug, "owner": user(origin, OWNER), "description": null,
        "external_url": origin, "html_url": format!("{origin}/apps/{slug}"),
        "permissions": {}, "events": [],
    });
    node(id, joined(fields, all("created_at updated_at", json!("2020-01-01T00:00:00Z"))))
}

pub(super) fn viewer(origin: &str, login: &str) -> Value {
    [
        all("name company blog location email hireable bio", Value::Null),
        all("public_repos public_gists followers following", json!(0)),
        all("created_at updated_at", json!("2020-01-01T00:00:00Z")),
    ]
    .into_iter()
    .fold(user(origin, login), joined)
}

impl RepoState {
    pub(super) fn owner(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub(super) fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn url(&self) -> String {
        format!("{}/repos/{}", self.origin, self.name)
    }

    pub(super) fn page(&self) -> String {
        format!("{}/{}", self.origin, self.name)
    }

    fn pull_url(&self, pull: &Pull) -> String {
        format!("{}/pulls/{}", self.url(), pull.number)
    }

    fn pull_page(&self, pull: &Pull) -> String {
        format!("{}/pull/{}", self.page(), pull.number)
    }

    fn issue_url(&self, pull: &Pull) -> String {
        format!("{}/issues/{}", self.url(), pull.number)
    }

    pub(super) fn user_json(&self, login: &str) -> Value {
        user(&self.origin, login)
    }

    /// Members of a private organisation show as contributors, so this tells nothing of permission.
    fn authored(&self, id: u64, login: &str, fields: Value) -> Value {
        let author = json!({ "user": self.user_json(login), "author_association": "CONTRIBUTOR" });
        node(id, joined(author, fields))
    }

    pub(super) fn json(&self) -> Value {
        let allows = |method| self.merge_methods.contains(&method);
        let fields = json!({
            "name": self.short_name(), "full_name": self.name,
            "owner": joined(self.user_json(self.owner()), json!({ "type": "Organization" })),
            "private": true, "visibility": "private", "default_branch": DEFAULT_BRANCH,
            "url": self.url(), "html_url": self.page(),
            "permissions": all("admin maintain push triage pull", json!(true)),
            "allow_merge_commit": allows(MergeMethod::Merge),
            "allow_squash_merge": allows(MergeMethod::Squash),
            "allow_rebase_merge": allows(MergeMethod::Rebase),
        });
        [
            links(REPO_LINKS, &self.url()),
            all(REPO_COUNTS, json!(0)),
            all(REPO_FLAGS, json!(false)),
            all("description homepage language license mirror_url", Value::Null),
            all("clone_url git_url ssh_url svn_url", json!(self.clone_url())),
            all("created_at updated_at pushed_at", json!(self.created_at)),
        ]
        .into_iter()
        .fold(node(self.id, fields), joined)
    }

    pub(super) fn permission_json(&self, login: &str, permission: Permission) -> Value {
        let user = joined(self.user_json(login), json!({ "role_name": permission }));
        json!({ "permission": permission, "role_name": permission, "user": user })
    }

    /// Of the head commit, only the SHA is real.
    pub(super) fn branch_json(&self, name: &str, sha: &str) -> Value {
        let url = format!("{}/commits/{sha}", self.url());
        let commit = json!({
            "sha": sha, "node_id": format!("C_{sha}"), "url": url, "html_url": url, "comments_url": url,
            "author": null, "committer": null, "parents": [],
            "commit": {
                "url": url, "author": null, "committer": null, "comment_count": 0,
                "message": "", "tree": { "sha": sha, "url": url },
            },
        });
        json!({
            "name": name, "commit": commit, "_links": { "html": self.page(), "self": self.url() },
            "protected": self.rules_of(name).next().is_some(),
            "protection": self.protection_summary(name), "protection_url": self.url(),
        })
    }

    pub(super) fn label_json(&self, name: &str) -> Value {
        let fields = json!({
            "name": name, "url": format!("{}/labels/{}", self.url(), id_of(name)), "description": "",
            "color": "ededed", "default": false, "archived_at": null, "archived_by": null,
        });
        node(id_of(name), fields)
    }

    fn labels_json(&self, pull: &Pull) -> Value {
        pull.labels.iter().map(|name| self.label_json(name)).collect()
    }

    /// What a pull request has in common with an issue.
    fn topic_json(&self, pull: &Pull) -> Value {
        let fields = json!({
            "number": pull.number, "title": pull.title, "body": pull.body, "draft": pull.draft,
            "state": if pull.is_open() { "open" } else { "closed" }, "html_url": self.pull_page(pull),
            "labels": self.labels_json(pull), "locked": false,
            "assignee": null, "assignees": [], "milestone": null, "active_lock_reason": null,
            "created_at": pull.created_at, "updated_at": pull.updated_at, "closed_at": pull.closed_at,
        });
        self.authored(pull.id, &pull.author, fields)
    }

    /// A pull request as comment webhooks show it: without its head.
    pub(super) fn issue_json(&self, pull: &Pull) -> Value {
        let fields = json!({
            "url": self.issue_url(pull), "repository_url": self.url(), "comments": pull.comments.len(),
            "pull_request": { "url": self.pull_url(pull), "html_url": self.pull_page(pull) },
        });
        let links = links("comments events labels", &self.issue_url(pull));
        joined(joined(self.topic_json(pull), fields), links)
    }

    /// A pull request as lists show it: without `merged` and `mergeable`.
    pub(super) fn pull_json(&self, pull: &Pull) -> Value {
        let url = self.pull_url(pull);
        let repo = self.json();
        let end = |repo: &Value, branch: &str, sha: &str| {
            let label = format!("{}:{branch}", repo["owner"]["login"].as_str().unwrap_or_default());
            json!({ "label": label, "ref": branch, "sha": sha, "repo": repo, "user": repo["owner"] })
        };
        let fork = pull.fork.as_ref().map(|owner| {
            let name = format!("{owner}/{}", self.short_name());
            let own = json!({ "full_name": name, "fork": true, "owner": self.user_json(owner) });
            joined(repo.clone(), node(id_of(&name), own))
        });
        let reviewers: Value =
            pull.requested_reviewers.iter().map(|it| self.user_json(it)).collect();
        let related = "self html issue comments review_comments review_comment commits statuses";
        let fields = json!({
            "url": url, "issue_url": self.issue_url(pull), "_links": all(related, json!({ "href": url })),
            "head": end(fork.as_ref().unwrap_or(&repo), &pull.head, &pull.head_sha),
            "base": end(&repo, &pull.base, &pull.base_sha),
            "merged_at": pull.merge.as_ref().and(pull.closed_at),
            "merge_commit_sha": pull.merge.as_ref().map(|merge| &merge.sha),
            "auto_merge": null, "requested_reviewers": reviewers, "requested_teams": [],
        });
        let links =
            links("diff patch commits review_comments review_comment comments statuses", &url);
        joined(joined(self.topic_json(pull), fields), links)
    }

    /// GitHub works out `mergeable` only after it has answered the call that changed it.
    pub(super) fn full_pull_json(&self, pull: &Pull, mergeable: Option<bool>) -> Value {
        let fields = json!({
            "merged": pull.merge.is_some(),
            "merged_by": pull.merge.as_ref().map(|merge| self.user_json(&merge.by)),
            "mergeable": mergeable, "mergeable_state": "unknown", "maintainer_can_modify": false,
        });
        let counts = "comments review_comments commits changed_files additions deletions";
        joined(joined(self.pull_json(pull), fields), all(counts, json!(0)))
    }

    pub(super) fn comment_json(&self, pull: &Pull, comment: &Comment) -> Value {
        let fields = json!({
            "url": format!("{}/issues/comments/{}", self.url(), comment.id),
            "html_url": format!("{}#issuecomment-{}", self.pull_page(pull), comment.id),
            "issue_url": self.issue_url(pull), "body": comment.body, "performed_via_github_app": null,
            "created_at": comment.created_at, "updated_at": comment.updated_at,
        });
        self.authored(comment.id, &comment.author, fields)
    }

    pub(super) fn reaction_json(&self, reaction: &Reaction) -> Value {
        let user = self.user_json(&reaction.user);
        node(
            reaction.id,
            json!({ "user": user, "content": reaction.content, "created_at": reaction.created_at }),
        )
    }

    pub(super) fn review_json(&self, pull: &Pull, review: &Review) -> Value {
        let page = format!("{}#pullrequestreview-{}", self.pull_page(pull), review.id);
        let mut fields = json!({
            "body": review.body, "state": review.verdict, "commit_id": review.commit,
            "html_url": page, "pull_request_url": self.pull_url(pull),
            "_links": all("html pull_request", json!({ "href": page })),
        });
        if review.verdict != Verdict::Pending {
            fields["submitted_at"] = json!(review.created_at);
        }
        self.authored(review.id, &review.author, fields)
    }

    pub(super) fn inline_json(
        &self,
        pull: &Pull,
        review: &Review,
        comment: &InlineComment,
    ) -> Value {
        let page = format!("{}#discussion_r{}", self.pull_page(pull), comment.id);
        let fields = json!({
            "url": format!("{}/pulls/comments/{}", self.url(), comment.id), "html_url": page,
            "pull_request_url": self.pull_url(pull), "pull_request_review_id": review.id,
            "_links": all("self html pull_request", json!({ "href": page })),
            "body": comment.body, "path": comment.path, "side": "RIGHT", "diff_hunk": "",
        });
        [
            all("line original_line position original_position", json!(comment.line)),
            all("commit_id original_commit_id", json!(review.commit)),
            all("created_at updated_at", json!(review.created_at)),
        ]
        .into_iter()
        .fold(self.authored(comment.id, &review.author, fields), joined)
    }

    pub(super) fn status_json(&self, status: &Status) -> Value {
        let fields = json!({
            "url": format!("{}/statuses/{}", self.url(), status.sha), "avatar_url": null,
            "state": status.state, "context": status.context, "creator": self.user_json(&status.creator),
            "description": status.description, "target_url": status.target_url,
            "created_at": status.created_at, "updated_at": status.created_at,
        });
        node(status.id, fields)
    }

    pub(super) fn combined_json(
        &self,
        sha: &str,
        state: StatusState,
        statuses: Vec<Value>,
        total: usize,
    ) -> Value {
        let commit = format!("{}/commits/{sha}", self.url());
        json!({
            "sha": sha, "state": state, "statuses": statuses, "total_count": total,
            "repository": self.json(), "url": format!("{commit}/status"), "commit_url": commit,
        })
    }

    pub(super) fn check_run_json(&self, run: &CheckRun) -> Value {
        let url = format!("{}/check-runs/{}", self.url(), run.id);
        let page = format!("{}/runs/{}", self.page(), run.id);
        let app = match run.maker {
            Maker::Actions => app_json(&self.origin, 15_368, "github-actions"),
            Maker::OtherApp => app_json(&self.origin, 1, "other-ci"),
            Maker::App => app_json(&self.origin, APP_ID, APP_SLUG),
        };
        let fields = json!({
            "name": run.name, "head_sha": run.sha, "status": run.status(), "conclusion": run.conclusion,
            "started_at": run.started_at, "completed_at": run.completed_at,
            "url": url, "html_url": page, "details_url": run.details_url, "external_id": "",
            "check_suite": { "id": id_of(&run.sha) }, "app": app, "pull_requests": [],
            "output": {
                "title": run.name, "summary": run.summary, "text": null,
                "annotations_count": 0, "annotations_url": format!("{url}/annotations"),
            },
        });
        node(run.id, fields)
    }

    fn deployment_url(&self, deployment: &Deployment) -> String {
        format!("{}/deployments/{}", self.url(), deployment.id)
    }

    pub(super) fn deployment_json(&self, deployment: &Deployment) -> Value {
        let url = self.deployment_url(deployment);
        let fields = json!({
            "url": url, "statuses_url": format!("{url}/statuses"), "repository_url": self.url(),
            "sha": deployment.sha, "ref": deployment.sha, "task": "deploy", "payload": {},
            "environment": deployment.environment, "description": null, "creator": self.user_json(CI),
            "production_environment": deployment.environment.eq_ignore_ascii_case("production"),
            "created_at": deployment.created_at,
            "updated_at": deployment.statuses.last().map_or(deployment.created_at, |status| status.created_at),
        });
        node(deployment.id, fields)
    }

    pub(super) fn deployment_status_json(
        &self,
        deployment: &Deployment,
        status: &DeploymentStatus,
    ) -> Value {
        let url = self.deployment_url(deployment);
        let fields = json!({
            "url": format!("{url}/statuses/{}", status.id), "deployment_url": url, "repository_url": self.url(),
            "state": status.state, "environment": deployment.environment, "description": "",
            "environment_url": status.url, "target_url": status.url, "creator": self.user_json(CI),
            "created_at": status.created_at, "updated_at": status.created_at,
        });
        node(status.id, fields)
    }
}
