//! Fetches the base branch, and reads its policy.

use bellows_core::event::Outcome;
use bellows_core::ids::{Branch, Seq, Sha};
use bellows_core::policy::{BaseFiles, Policy};
use bellows_core::route::Repo;
use bellows_core::slice::Base;
use bellows_git::Local;

use super::Work;
use crate::Engine;
use crate::fault::{Fallible, Fault};

/// CI services that build every pull request once their file is there.
const CI_FILES: [&str; 4] =
    [".circleci/config.yml", ".buildkite/pipeline.yml", ".travis.yml", "azure-pipelines.yml"];

impl Engine {
    pub(crate) async fn read_base(
        &self,
        repo: &Repo,
        branch: Branch,
        commit: Sha,
    ) -> Fallible<Base> {
        let mirror = self.mirror(repo).await?;
        let paths = mirror.paths(&commit).await?.into_iter().map(|entry| entry.path).collect();
        let mut wanted = Policy::files_to_read(&paths);
        wanted.extend(paths.iter().filter(|path| is_workflow(path)).cloned());
        let files = BaseFiles { contents: mirror.read(&commit, &wanted).await?, paths };

        let mut workflows = files.contents.iter().filter(|(path, _)| is_workflow(path));
        let has_ci = matches!(repo, Repo::GitHub(_))
            && (workflows.any(|(_, text)| text.contains("pull_request"))
                || CI_FILES.iter().any(|file| files.paths.contains(*file)));
        let policy = Policy::load(&files).map_err(|error| error.to_string());
        Ok(Base { branch, commit, policy, has_ci, read_at: Seq::default() })
    }

    /// A slice keeps to the `known` branch that it began with.
    pub(crate) async fn fetch_base(
        &self,
        repo: &Repo,
        known: Option<Branch>,
    ) -> Fallible<(Branch, Sha)> {
        let mirror = self.mirror(repo).await?;
        let branch = match (repo, known) {
            (Repo::Local { branch: Some(_), .. } | Repo::GitHub(_), Some(known)) => known,
            (Repo::Local { root, branch, start }, _) => {
                let local =
                    Local { root: root.clone(), branch: branch.clone(), head: start.clone() };
                let name = branch.clone().unwrap_or_else(|| Branch::new("HEAD"));
                return Ok((name, mirror.fetch_head(&local).await?));
            }
            (Repo::GitHub(name), None) => {
                match self.repo_settings(repo).and_then(|settings| settings.base.clone()) {
                    Some(set) => set,
                    None => self.github()?.repo(name).info().await?.default_branch,
                }
            }
        };
        match mirror.fetch(&self.remote(repo).await?, &branch).await? {
            Some(commit) => Ok((branch, commit)),
            None => Err(Fault::refused(format!("{repo} has no branch {branch}"))),
        }
    }
}

impl Work<'_> {
    pub(super) async fn prepare(&self) -> Fallible<Outcome> {
        Ok(Outcome::Prepared(self.read_base().await?))
    }

    pub(super) async fn read_base(&self) -> Fallible<Base> {
        let (branch, commit) = self.fetch_base().await?;
        self.engine.read_base(&self.slice.route.repo, branch, commit).await
    }

    /// The newest commit of the branch that the change is for.
    pub async fn fetch_target(&self, target: Option<&Branch>) -> Fallible<Sha> {
        let Some(target) = target.filter(|_| self.slice.pull.is_some()) else {
            return Ok(self.fetch_base().await?.1);
        };
        let commit = self.mirror().await?.fetch(&self.remote().await?, target).await?;
        commit.ok_or_else(|| Fault::refused(format!("the branch {target} is gone")))
    }

    pub(super) async fn fetch_base(&self) -> Fallible<(Branch, Sha)> {
        let (repo, known) = (&self.slice.route.repo, self.slice.base.as_ref());
        let known = known.map(|base| base.branch.clone());
        let (branch, commit) = self.engine.fetch_base(repo, known).await?;
        if let Repo::GitHub(name) = repo {
            self.engine.bell().saw(name, &branch, Some(&commit));
        }
        Ok((branch, commit))
    }
}

fn is_workflow(path: &str) -> bool {
    path.starts_with(".github/workflows/") && (path.ends_with(".yml") || path.ends_with(".yaml"))
}
