//! An append-only cache of completed work, from which an interrupted run resumes.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sortal_data::{FileOperation, files};
use xxhash_rust::xxh3::Xxh3;

use crate::Result;

const FILE_NAME: &str = "generated.jsonl";

/// A JSON Lines file with one `[key, value]` entry per line. A key is the hash of all inputs of its value.
pub(crate) struct ResultCache {
    path: PathBuf,
    file: File,
    /// The entries that the file contained when it was opened.
    entries: HashMap<u64, Value>,
}

/// Hashes `inputs` with XXH3, which gives the same result in every process.
pub(crate) fn compute_hash(inputs: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    inputs.hash(&mut hasher);
    hasher.finish()
}

impl ResultCache {
    /// Opens the cache in `directory`, and creates both if they do not exist.
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        files::create_directory(directory)?;
        let path = directory.join(FILE_NAME);
        let (file, bytes) = open_for_append(&path)
            .map_err(|error| sortal_data::Error::io(FileOperation::Open, &path, error))?;
        // A line that does not parse is a partial write by a run that was interrupted.
        let entries =
            bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Ok(Self { path, file, entries })
    }

    /// Returns the value that a previous run stored under `key`.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        T::deserialize(self.entries.get(&key)?).ok()
    }

    /// Appends an entry for later runs to read.
    pub(crate) fn insert(&self, key: u64, value: &impl Serialize) -> Result<()> {
        // The leading newline terminates any partial line.
        let line = format!("\n{}", serde_json::json!([key, value]));
        (&self.file)
            .write_all(line.as_bytes())
            .map_err(|error| sortal_data::Error::io(FileOperation::Write, &self.path, error).into())
    }
}

/// Returns the open file and its current contents.
fn open_for_append(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok((file, bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_truncated_entry_and_reads_other_entries() {
        let directory = tempfile::tempdir().unwrap();
        let cache = ResultCache::open(directory.path()).unwrap();
        cache.insert(u64::MAX, &"first").unwrap();
        (&cache.file).write_all(b"\n[2,\"to\xc3").unwrap();
        ResultCache::open(directory.path()).unwrap().insert(3, &"last").unwrap();

        let cache = ResultCache::open(directory.path()).unwrap();
        let values = [u64::MAX, 2, 3].map(|key| cache.get::<String>(key));
        assert_eq!(values, [Some("first".into()), None, Some("last".into())]);
    }
}
