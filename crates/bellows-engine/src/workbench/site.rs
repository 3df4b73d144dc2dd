//! A checkout, and what lies beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bellows_core::policy::Policy;
use bellows_git::Checkout;
use bellows_sandbox::{Access, Ports};
use bellows_store::cluster::Throwaway;
use tokio::sync::OnceCell;

pub(crate) struct Site {
    pub checkout: Checkout,
    /// Files that git does not ignore, and that are still nobody's work.
    pub made_by_setup: Vec<String>,
    /// Whether no agent has worked here yet.
    pub is_fresh: bool,
    /// The slice's own, for the agent's home and attachments.
    pub(super) folder: PathBuf,
    /// Holds the checkout, the commands' home and the note on setup: `folder`, or a spare's.
    pub(super) place: PathBuf,
    /// One for the whole run, so that what setup migrates is there for the tests.
    pub(super) database: OnceCell<Throwaway>,
}

pub(super) fn checkout_in(place: &Path) -> PathBuf {
    place.join("checkout")
}

/// Both lists can be as long as an install that git does not ignore.
pub(super) fn except(mut paths: Vec<String>, known: &[String]) -> Vec<String> {
    let known = BTreeSet::from_iter(known);
    paths.retain(|path| !known.contains(path));
    paths
}

impl Site {
    pub(super) fn new(checkout: Checkout, folder: PathBuf, place: PathBuf) -> Self {
        Self {
            checkout,
            made_by_setup: Vec::new(),
            is_fresh: true,
            folder,
            place,
            database: OnceCell::new(),
        }
    }

    /// The untracked files that `setup` did not make.
    pub async fn new_files(&self) -> bellows_git::Result<Vec<String>> {
        Ok(except(self.checkout.untracked_files().await?, &self.made_by_setup))
    }

    /// For files that an agent may read, and that are no part of the change.
    pub fn attachments(&self) -> PathBuf {
        self.folder.join("attachments")
    }

    /// The checkout, the commands' home and the policy's variables.
    pub(super) fn access(&self, policy: &Policy) -> Access {
        Access {
            write: vec![self.checkout.path().to_owned()],
            read: self.checkout.readable(),
            home: self.place.join("home"),
            env: policy.env.clone(),
            ports: Ports::Any,
            ..Access::default()
        }
    }

    pub(super) fn commands_access(
        &self,
        policy: &Policy,
        secrets: BTreeMap<String, String>,
    ) -> Access {
        let mut access = self.access(policy);
        access.env.extend(secrets);
        // No hook ever runs here, and by calling git husky would make every file an input of setup.
        for (name, value) in [("CI", "true"), ("HUSKY", "0")] {
            access.env.entry(name.into()).or_insert_with(|| value.into());
        }
        access
    }
}
