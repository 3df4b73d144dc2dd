//! A repository, its mirror, and room for checkouts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bellows_core::ids::{Branch, Sha};
use bellows_git::{Checkout, CommitRequest, Mirror, Remote};
use tempfile::TempDir;

pub type Files<'a> = &'a [(&'a str, &'a str)];

pub struct World {
    root: TempDir,
    pub origin: PathBuf,
    pub mirror: Mirror,
    /// The first commit of `main`.
    pub base: Sha,
}

impl World {
    pub async fn new(files: Files<'_>) -> Self {
        let root = TempDir::new().unwrap();
        let origin = root.path().join("the origin");
        git(root.path(), &["init", "-q", "-b", "main", "the origin"]);
        let mirror = Mirror::open(root.path().join("mirror.git")).await.unwrap();
        let base = commit_in(&origin, files);
        let world = Self { root, origin, mirror, base };
        world.fetch().await;
        world
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn remote(&self) -> Remote {
        Remote { url: self.origin.to_str().unwrap().into(), token: None }
    }

    pub async fn fetch(&self) -> Sha {
        self.mirror.fetch(&self.remote(), &Branch::new("main")).await.unwrap().unwrap()
    }

    /// Commits these files, and whatever else changed, to the origin's `main`, and fetches it.
    pub async fn advance(&self, files: Files<'_>) -> Sha {
        commit_in(&self.origin, files);
        self.fetch().await
    }

    pub async fn workspace(&self) -> Checkout {
        self.mirror.workspace(self.path("work"), &self.base).await.unwrap().0
    }

    pub fn request(&self) -> CommitRequest<'_> {
        CommitRequest {
            parent: &self.base,
            also_parent: None,
            attributes_from: &self.base,
            message: "Build it",
            author_name: "ember",
            keep: "slice/head",
            leave_out: &[],
        }
    }

    /// Writes files in the workspace, and commits it on the base.
    pub async fn build(&self, work: &Checkout, files: Files<'_>) -> Sha {
        write(work.path(), files);
        work.commit(self.request()).await.unwrap()
    }

    pub async fn paths(&self, commit: &Sha) -> Vec<String> {
        self.mirror.paths(commit).await.unwrap().into_iter().map(|entry| entry.path).collect()
    }

    pub async fn file(&self, commit: &Sha, path: &str) -> String {
        self.mirror.read(commit, &[path.into()]).await.unwrap().remove(path).unwrap()
    }

    /// A program that only leaves a mark, for settings that must never run it.
    pub fn tripwire(&self, at: &Path) -> String {
        fs::create_dir_all(at.parent().unwrap()).unwrap();
        fs::write(at, format!("#!/bin/sh\ntouch '{}'\n", self.path("tripped").display())).unwrap();
        fs::set_permissions(at, Permissions::from_mode(0o755)).unwrap();
        at.to_str().unwrap().into()
    }

    pub fn tripped(&self) -> bool {
        self.path("tripped").exists()
    }
}

/// Git as a person or an agent would run it.
pub fn git(dir: &Path, args: &[&str]) -> String {
    let output = Command::new("git")
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "safe.directory=*"])
        .args(args)
        .current_dir(dir)
        .output()
        .unwrap();
    assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}

pub fn commit_in(repository: &Path, files: Files) -> Sha {
    write(repository, files);
    git(repository, &["add", "-A"]);
    git(repository, &["commit", "-q", "--allow-empty", "-m", "Change files"]);
    git(repository, &["rev-parse", "HEAD"]).parse().unwrap()
}

pub fn write(dir: &Path, files: Files) {
    for (path, content) in files {
        let path = dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

pub fn read(checkout: &Checkout, path: &str) -> Option<String> {
    fs::read_to_string(checkout.path().join(path)).ok()
}

/// What stands in a commit for a large file.
pub fn pointer(oid: &str, size: usize) -> String {
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n")
}
