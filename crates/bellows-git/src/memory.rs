//! Answers of git's that are not worth a second process. A slice's steps ask the same few questions
//! about the same few commits, and an object never changes.

use std::ffi::OsString;
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashlink::LruCache;

const KEPT_ANSWERS: usize = 256;
/// For a question's input and its answer together.
const MAX_BYTES: usize = 32 << 10;

/// The values that were last used, shared between tasks.
#[derive(Debug)]
pub(crate) struct Recent<K: Eq + Hash, V>(Mutex<LruCache<K, V>>);

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self(Mutex::new(LruCache::new(capacity)))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.lock().get(key).cloned()
    }

    pub fn insert(&self, key: K, value: V) {
        self.lock().insert(key, value);
    }

    fn lock(&self) -> MutexGuard<'_, LruCache<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug)]
pub(crate) struct Memory(Recent<Question, Vec<u8>>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub args: Vec<OsString>,
    pub input: Vec<u8>,
    pub limit: usize,
    /// Of the file that the answer rests on, where it can go out of date.
    pub stamp: Option<Stamp>,
}

impl Memory {
    pub fn new() -> Self {
        Self(Recent::new(KEPT_ANSWERS))
    }

    pub fn recall(&self, question: &Question) -> Option<Vec<u8>> {
        self.0.get(question)
    }

    pub fn keep(&self, question: Question, answer: &[u8]) {
        const MISSING: &[u8] = b" missing\n";
        // What `cat-file` misses now may be fetched later.
        if question.input.len() + answer.len() <= MAX_BYTES
            && !answer.windows(MISSING.len()).any(|words| words == MISSING)
        {
            self.0.insert(question, answer.to_vec());
        }
    }
}

/// Differs once a file or folder has been changed or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    inode: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok()?;
        Some(Self { inode: found.ino(), changed: (found.ctime(), found.ctime_nsec()) })
    }
}
