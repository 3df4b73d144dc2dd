//! Reads the policy from the newest commit of the base branch.

use bellows_core::event::Outcome;
use bellows_core::ids::{Branch, Seq, Sha};
use bellows_core::policy::{BaseFiles, Policy};
use bellows_core::route::Repo;
use bellows_core::slice::Base;

use super::Work;
use crate::Engine;
use crate::fault::Fallible;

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
}

impl Work<'_> {
    pub(super) async fn prepare(&self) -> Fallible<Outcome> {
        Ok(Outcome::Prepared(self.read_base().await?))
    }

    pub(super) async fn read_base(&self) -> Fallible<Base> {
        let (branch, commit) = self.fetch_base().await?;
        self.engine.read_base(&self.slice.route.repo, branch, commit).await
    }
}

fn is_workflow(path: &str) -> bool {
    path.starts_with(".github/workflows/") && (path.ends_with(".yml") || path.ends_with(".yaml"))
}
