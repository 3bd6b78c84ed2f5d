//! Writes that leave the previous file intact if they fail.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, FileOperation, Result};

/// Creates the directory `path` and any missing ancestors.
pub fn create_directory(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Error::io(FileOperation::Create, path, error))
}

/// Checks that [`write_atomically`] can create `path`, so that a long job fails before it starts.
pub fn check_writable(path: &Path) -> Result<()> {
    create_temporary_sibling(path).map(drop).map_err(|error| Error::io(FileOperation::Write, path, error))
}

/// Writes `contents` to a temporary file, syncs it, and renames it to `path`.
pub fn write_atomically(path: &Path, mut contents: impl Read) -> Result<()> {
    let mut write_file = || {
        let mut file = create_temporary_sibling(path)?;
        io::copy(&mut contents, file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|persist_error| persist_error.error)
    };
    write_file().map_err(|error| Error::io(FileOperation::Write, path, error))
}

fn create_temporary_sibling(path: &Path) -> io::Result<NamedTempFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `tempfile_in` would create a file that only its owner can read.
    tempfile::Builder::new().prefix(".sortal-").make_in(directory, |path| File::create_new(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct FailingReader;

    impl Read for FailingReader {
        fn read(&mut self, _buffer: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("connection lost"))
        }
    }

    #[test]
    fn failed_write_preserves_previous_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("model");
        write_atomically(&path, &b"old"[..]).unwrap();
        let error = write_atomically(&path, b"new".chain(FailingReader)).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot write {}: connection lost", path.display()));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }

    #[test]
    fn directory_and_path_without_parent_are_not_writable() {
        let directory = tempfile::tempdir().unwrap();
        assert!(check_writable(directory.path()).is_err());
        assert!(check_writable(&directory.path().join("missing/model")).is_err());
        check_writable(&directory.path().join("model")).unwrap();
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
    }
}
