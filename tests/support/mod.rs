//! The harness. A [`Shop`] is one team's whole world, and its methods are the stories' verbs.

// The benchmark shares the harness, and has no use for the browser or the schemas.
#[cfg(test)]
mod browser;
mod cast;
#[cfg(test)]
mod contract;
mod daemon;
mod database;
mod machine;
mod opening;
mod operator;
mod paths;
mod shop;
mod stored;
mod team;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use rustix::process::{Pid, Signal, kill_process};

#[cfg(test)]
pub use self::browser::Browser;
pub use self::cast::{Act, Cast, Role};
pub use self::daemon::bellows;
pub use self::machine::Machine;
pub use self::opening::{ADMIN_TOKEN, MODEL_KEY, Opening, WEBHOOK_SECRET};
pub use self::operator::git;
pub use self::paths::{binary, in_sources, scratch_folder};
pub use self::shop::{BRIEF, OWNER, Shop, Ticket};
pub use self::team::SAM;

/// Only a broken story waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// The pinned `claude` and `codex`.
static AGENT_CLIS: LazyLock<PathBuf> = LazyLock::new(|| {
    assert!(
        std::process::Command::new(in_sources("scripts/install-agents"))
            .status()
            .unwrap()
            .success()
    );
    in_sources(".tools/node_modules/.bin")
});

/// A folder that is not there is empty.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process.try_into().unwrap()).unwrap(), signal).unwrap();
}

/// A webhook's signature, in hex.
pub fn signature(secret: &str, body: &[u8]) -> String {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    hex::encode(mac.chain_update(body).finalize().into_bytes())
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
    }
}
