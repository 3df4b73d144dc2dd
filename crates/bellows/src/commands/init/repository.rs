//! What the current repository says about itself.

use std::path::Path;

use anyhow::Result;
use bellows_core::policy::{BaseFiles, GATES_JSON, POLICY_FILE, Policy};
use bellows_git::Local;

use super::{create, gates, prompts};
use crate::local::users_git;
use crate::settings::is_repo_name;
use crate::terminal::say;

pub async fn name_on_github(local: Option<&Local>) -> Option<String> {
    name_in(&users_git::origin_url(&local?.root).await?)
}

fn name_in(remote: &str) -> Option<String> {
    let (_, place) = remote.split_once(':')?;
    let mut parts = place.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let (repository, owner) = (parts.next()?, parts.next()?);
    Some(format!("{owner}/{repository}")).filter(|name| is_repo_name(name))
}

/// Brings over what a team has from running agents by hand, and shows the commands that will run.
pub async fn adopt(root: &Path) -> Result<()> {
    let policy_file = root.join(POLICY_FILE);
    let legacy = root.join(GATES_JSON);
    if legacy.exists() && !policy_file.exists() {
        let draft = gates::draft(&std::fs::read_to_string(legacy)?)?;
        create(&policy_file, &draft.policy, 0o666)?;
        for entry in &draft.untranslated {
            say(&format!("  Not translated from {}: {entry}", GATES_JSON));
        }
        say("  Read it, and commit it to the base branch.");
    }

    let mut paths = users_git::tracked(root).await?;
    paths.extend(policy_file.exists().then(|| POLICY_FILE.to_owned()));
    let read = |path: String| Some((path.clone(), std::fs::read_to_string(root.join(path)).ok()?));
    let contents = Policy::files_to_read(&paths).into_iter().filter_map(read).collect();
    let policy = Policy::load(&BaseFiles { paths, contents })?;
    prompts::import(root, &policy.prompts)?;

    let verify: Vec<_> = policy.verify.into_iter().map(|command| command.run).collect();
    if verify.is_empty() {
        say(&format!("No command verifies this repository. Set `verify` in {POLICY_FILE}."));
    } else {
        say(&format!(
            "Each change is checked with: {}",
            [policy.setup, verify].concat().join("; ")
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_remote_gives_the_name_and_a_folder_gives_none() {
        let remotes = [
            "git@github.com:alder/crm.git",
            "https://sam:token@github.com/alder/crm",
            "ssh://git@github.example.com:22/alder/crm.git/",
        ];
        for remote in remotes {
            assert_eq!(name_in(remote).as_deref(), Some("alder/crm"), "{remote}");
        }
        assert_eq!(name_in("/srv/git/crm.git"), None);
    }
}
