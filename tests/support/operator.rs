//! Verbs for the person at the terminal.

use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::{BRIEF, Shop, Ticket};

/// What git printed, once it has succeeded.
pub fn git(repo: &Path, args: &[&str]) -> String {
    let mut git = std::process::Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(repo);
    git.args(["-c", "user.name=Sam", "-c", "user.email=sam@example.com"]);
    let output = git.args(args).output().unwrap();
    assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

impl Shop {
    /// The user's own checkout, with a brief and an edit that are not committed.
    pub fn checkout(&self) -> PathBuf {
        git(&self.home(), &["clone", "-q", self.repo.git_dir().to_str().unwrap(), "crm"]);
        let repo = self.home().join("crm");
        std::fs::write(repo.join("BRIEF.md"), format!("# Add a note\n\n{BRIEF}")).unwrap();
        std::fs::write(repo.join("README.md"), "Half a thought").unwrap();
        repo
    }

    /// The exit code, and all that was printed, results last.
    pub async fn finish(&self, command: &mut Command) -> (i32, String) {
        let output = self.expect("the command's end", command.output()).await.unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        (output.status.code().unwrap(), printed)
    }

    pub async fn sign_in_link(&self) -> String {
        let output = self.bellows().arg("open").output().await.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub async fn slice_page(&self, ticket: &Ticket) -> String {
        let slice = self.api(&format!("/api/slices/{}", ticket.0)).await;
        format!("/slices/{}", slice["id"].as_str().unwrap())
    }
}
