//! Where the sources, the built binary and the scratch files are.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub fn in_sources(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Cargo names such paths only for tests. The benchmark has them beside itself.
fn named_or_beside(by_cargo: Option<&str>, name: &str) -> PathBuf {
    by_cargo.map_or_else(|| std::env::current_exe().unwrap().with_file_name(name), PathBuf::from)
}

pub fn binary() -> PathBuf {
    named_or_beside(option_env!("CARGO_BIN_EXE_bellows"), "bellows")
}

pub fn scratch_root() -> PathBuf {
    let root = named_or_beside(option_env!("CARGO_TARGET_TMPDIR"), "tmp");
    std::fs::create_dir_all(&root).unwrap();
    root
}

/// Not under /tmp, where Codex behaves differently.
pub fn scratch_folder() -> TempDir {
    TempDir::new_in(scratch_root()).unwrap()
}
