//! Git over HTTP, served by `git http-backend`.

use std::os::unix::fs::PermissionsExt;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::access::Caller;
use super::git::{Git, feed};
use super::refusal::{Refusal, Result};
use super::{Permission, State};
use crate::stand_in::{Reply, Request};

const LFS: &str = "/info/lfs/";
const SERVICES: [&str; 4] = ["/info/refs", "/git-upload-pack", "/git-receive-pack", LFS];

/// Declines a push that changes a workflow, and notes the ref and the file.
const WORKFLOW_GUARD: &str = r#"#!/bin/sh
while read -r _ new ref; do
    file=$(git log --format= --name-only --diff-filter=d "$new" --not --branches -- .github/workflows 2>/dev/null | head -n 1)
    [ -z "$file" ] || { echo "$ref $file" > guard/declined; exit 1; }
done
"#;

pub(super) fn install_workflow_guard(git: &Git) -> std::io::Result<()> {
    let hook = git.dir.join("guard/pre-receive");
    std::fs::create_dir(git.dir.join("guard"))?;
    std::fs::write(&hook, WORKFLOW_GUARD)?;
    std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755))
}

/// The repository that a request of git's or of Git LFS's is for, and the rest of its path.
pub(super) fn split(request: &Request) -> Option<(&str, &str)> {
    let (name, service) = request.path.split_at(request.path.match_indices('/').nth(1)?.0);
    let is_git = SERVICES.contains(&service) || service.starts_with(LFS);
    is_git.then(|| (name.trim_suffix(".git"), service))
}

pub(super) fn answer(
    state: &mut State,
    name: &str,
    service: &str,
    request: &Request,
) -> Result<Reply> {
    let caller = state.caller(&password(request).unwrap_or_default());
    let caller = caller.map_err(|_| Refusal::new(401, "Invalid username or token."))?;
    let place = state.place_of(name).ok_or_else(Refusal::not_found)?;
    let repo = &mut state.repos[place];
    let is_push = service == "/git-receive-pack";
    let means_to_push = is_push || request.query() == "service=git-receive-pack";
    caller.enter(repo.id)?;
    caller.require("contents", if means_to_push { Permission::Write } else { Permission::Read })?;
    if let Some(path) = service.strip_prefix(LFS) {
        return repo.answer_lfs(path, &caller, request);
    }
    let mut backend = match caller.require("workflows", Permission::Write) {
        Ok(()) => repo.git.command(&["http-backend"]),
        Err(_) => repo.git.command(&["-c", "core.hooksPath=guard", "http-backend"]),
    };
    backend
        .env("GIT_PROJECT_ROOT", &repo.git.dir)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("PATH_INFO", service)
        .env("REQUEST_METHOD", request.method.as_str())
        .env("QUERY_STRING", request.query());
    for (variable, header) in [
        ("CONTENT_TYPE", "content-type"),
        ("HTTP_CONTENT_ENCODING", "content-encoding"),
        ("HTTP_GIT_PROTOCOL", "git-protocol"),
    ] {
        backend.envs(request.header(header).map(|value| (variable, value)));
    }
    let output = feed(backend, &request.body)?;
    let mut reply = cgi_reply(&output.stdout).context("git http-backend sent no reply")?;
    if is_push {
        repo.follow_branches(caller.login())?;
        let note = repo.git.dir.join("guard/declined");
        if let Ok(declined) = std::fs::read_to_string(&note) {
            std::fs::remove_file(note).context("clearing the guard's note")?;
            reply.body = workflow_report(&caller, declined.trim_end()).into();
        }
    }
    Ok(reply)
}

/// GitHub gives its reason in the report on the ref, where a hook cannot write.
fn workflow_report(caller: &Caller, declined: &str) -> String {
    let (name, file) = declined.split_once(' ').unwrap_or_default();
    let (who, lacks) = match caller {
        Caller::Owner(_) => ("Personal Access Token", "`workflow` scope"),
        _ => ("GitHub App", "`workflows` permission"),
    };
    let why =
        format!("refusing to allow a {who} to create or update workflow `{file}` without {lacks}");
    let packet = |text: &str| format!("{:04x}{text}", text.len() + 4);
    let report = [packet("unpack ok\n"), packet(&format!("ng {name} {why}\n"))].concat();
    packet(&format!("\x01{report}0000")) + "0000"
}

fn password(request: &Request) -> Option<String> {
    let (scheme, encoded) = request.header("authorization")?.split_once(' ')?;
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let (_user, password) = pair.split_once(':')?;
    scheme.eq_ignore_ascii_case("basic").then(|| password.to_owned())
}

fn cgi_reply(output: &[u8]) -> Option<Reply> {
    let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n")?;
    let head = str::from_utf8(&output[..end]).ok()?;
    let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
    let status = match header("Status: ") {
        Some(status) => status.get(..3)?.parse().ok()?,
        None => 200,
    };
    let content_type = header("Content-Type: ").unwrap_or("text/plain");
    Some(Reply::new(status, &output[end + 4..]).with("content-type", content_type))
}
