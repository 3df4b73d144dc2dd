//! Fetches the newest commit of the base, or of the branch that a pull request targets.

use bellows_core::ids::{Branch, Sha};
use bellows_core::route::Repo;
use bellows_git::Local;

use crate::Engine;
use crate::fault::{Fallible, Fault};
use crate::steps::Work;

impl Engine {
    /// A slice keeps to the `known` branch that it began with.
    pub(super) async fn fetch_base(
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
    /// The newest commit of the branch that the change is for.
    pub async fn fetch_target(&self, target: Option<&Branch>) -> Fallible<Sha> {
        let Some(target) = target.filter(|_| self.slice.pull.is_some()) else {
            return Ok(self.fetch_base().await?.1);
        };
        let commit = self.mirror().await?.fetch(&self.remote().await?, target).await?;
        commit.ok_or_else(|| Fault::refused(format!("the branch {target} is gone")))
    }

    pub async fn fetch_base(&self) -> Fallible<(Branch, Sha)> {
        let (repo, known) = (&self.slice.route.repo, self.slice.base.as_ref());
        let known = known.map(|base| base.branch.clone());
        let (branch, commit) = self.engine.fetch_base(repo, known).await?;
        if let Repo::GitHub(name) = repo {
            self.engine.bell().saw(name, &branch, Some(&commit));
        }
        Ok((branch, commit))
    }
}
