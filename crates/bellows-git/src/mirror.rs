//! The bare repository, and the refs that keep its commits alive.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bellows_core::ids::Sha;

use crate::command::Git;
use crate::files::{Turn, blocking};
use crate::memory::{Memory, Recent, Stamp};
use crate::{Result, TreeEntry};

const KEPT: &str = "refs/bellows/";
/// How long an object that nothing keeps is spared.
const GRACE: Duration = Duration::from_hours(14 * 24);
const KEPT_LISTINGS: usize = 4;

/// Bellows' copy of one repository. Clones are cheap, and several processes may share the folder.
#[derive(Clone, Debug)]
pub struct Mirror {
    dir: Arc<Path>,
    memory: Arc<Memory>,
    /// The paths of the commits that were last asked about, too long for `memory`.
    pub(crate) listings: Arc<Recent<Sha, Arc<[TreeEntry]>>>,
    pub(crate) is_background: bool,
}

impl Mirror {
    /// Opens the bare repository at `dir`, creating whatever of it is missing.
    pub async fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = blocking(dir.as_ref(), |dir| {
            fs::create_dir_all(dir)?;
            dir.canonicalize()
        });
        let mirror = Self {
            dir: dir.await?.into(),
            memory: Arc::new(Memory::new()),
            listings: Arc::new(Recent::new(KEPT_LISTINGS)),
            is_background: false,
        };
        if !mirror.is_whole() {
            let _turn = mirror.turn().await?;
            // HEAD never names a commit, since some versions of git would take attributes from it.
            let options = ["--quiet", "--bare", "--template=", "--initial-branch=unborn"];
            mirror.git("init").args(options).run().await?;
        }
        Ok(mirror)
    }

    /// Whether the repository is still there. If not, open it again.
    pub fn is_whole(&self) -> bool {
        ["HEAD", "config", "refs", "objects/info"].iter().all(|part| self.join(part).exists())
    }

    /// The same mirror, whose checkouts are written at the lowest priority. What holds the
    /// mirror's turn is not, since others would wait for it.
    pub fn in_background(&self) -> Self {
        Self { is_background: true, ..self.clone() }
    }

    /// Deletes the ref `refs/bellows/PREFIX` and those in the folder of that name.
    pub async fn forget(&self, prefix: &str) -> Result<()> {
        let _turn = self.turn().await?;
        let list = self.git("for-each-ref").arg("--format=delete %(refname)");
        let deletions = list.arg(kept_ref(prefix)).run().await?;
        if !deletions.is_empty() {
            self.git("update-ref").arg("--stdin").input(deletions).run().await?;
        }
        Ok(())
    }

    /// Packs this mirror and its submodules', and prunes what no ref keeps and is over two weeks
    /// old. So is LFS content that can be fetched again. Fetches and commits wait meanwhile.
    pub async fn tidy(&self) -> Result<()> {
        let turn = self.turn().await?;
        let prune = format!("--prune={}.seconds.ago", GRACE.as_secs());
        self.git("gc").args(["--quiet", "--force", &prune]).run().await?;
        let unpushed = self.unpushed_pointers(&format!("--glob={KEPT}*")).await?;
        self.lfs().prune(&unpushed, GRACE).await?;
        drop(turn);
        for module in fs::read_dir(self.join("modules")).into_iter().flatten().flatten() {
            Box::pin(Self::open(module.path()).await?.tidy()).await?;
        }
        Ok(())
    }

    pub(crate) async fn keep(&self, name: &str, commit: &Sha) -> Result<()> {
        let _turn = self.turn().await?;
        self.git("update-ref").arg(kept_ref(name)).arg(commit.as_str()).run().await?;
        Ok(())
    }

    pub(crate) fn git(&self, subcommand: &'static str) -> Git {
        Git::new(&self.dir, subcommand).env("GIT_DIR", &*self.dir)
    }

    /// For a call that reads only its input and objects named by id, so that its answer stays true.
    pub(crate) fn ask(&self, subcommand: &'static str) -> Git {
        self.git(subcommand).remembered(self.memory.clone(), None)
    }

    /// For a call whose answer stays true until the file `loose` changes, or without one, `packed`.
    pub(crate) fn ask_about(&self, loose: &str, packed: &str, subcommand: &'static str) -> Git {
        let stamp = Stamp::of(&self.join(loose)).or_else(|| Stamp::of(&self.join(packed)));
        self.git(subcommand).remembered(self.memory.clone(), stamp)
    }

    pub(crate) async fn turn(&self) -> Result<Turn> {
        Turn::take(&self.dir).await
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }
}

/// Takes a name with or without its `refs/bellows/`.
fn kept_ref(name: &str) -> String {
    format!("{KEPT}{}", name.trim_prefix(KEPT))
}
