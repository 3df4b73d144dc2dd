//! `bellows demo`, as a visitor runs it.

use std::path::Path;
use std::process::Stdio;

use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use crate::support::{assert_has, bellows, scratch_folder, signal};

fn demo(home: &Path) -> Command {
    let mut command = bellows(home);
    command.arg("demo").env("TMPDIR", home);
    command
}

#[tokio::test]
async fn with_exit_it_deploys_an_issue_ignores_the_users_settings_and_leaves_nothing() {
    let home = scratch_folder();
    std::fs::write(home.path().join("bellows.toml"), "not settings").unwrap();
    let mut command = demo(home.path());
    command.env("BELLOWS_DATABASE_URL", "not a URL").env("BELLOWS_GITHUB_TOKEN_FILE", "missing");

    let output = command.arg("--exit").output().await.unwrap();

    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{said}\n{}", String::from_utf8_lossy(&output.stderr));
    assert_has(&said, &["stand-ins", "Sign in", "changes requested"]);
    assert_has(&said, &["Ready to deploy", "Escalation", "Waiting for openai", "Defect: "]);
    assert_has(&said, &["/bellows approve", "Changelog: ", "ALD-1 is Deployed."]);
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn enter_is_heard_and_ctrl_c_ends_it_cleanly() {
    let home = scratch_folder();
    let mut child = demo(home.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut awaited = vec!["Nothing is waiting for you", "building"];
    while !awaited.is_empty() {
        let line = lines.next_line().await.unwrap().unwrap();
        awaited.retain(|words| !line.contains(words));
    }

    // Nobody reads any more, as in `bellows demo | head`.
    drop(lines);
    signal(child.id().unwrap(), Signal::INT);

    assert!(child.wait().await.unwrap().success());
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn live_says_which_programs_are_missing() {
    let home = scratch_folder();
    let output = demo(home.path()).arg("--live").env("PATH", home.path()).output().await.unwrap();

    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8(output.stderr).unwrap(), &["`claude` and `codex` on PATH"]);
}
