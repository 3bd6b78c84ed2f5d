//! Whole-file reads and atomic writes, with errors that name the path.

mod atomic_file;
mod gzip_reader;
mod read;

pub use atomic_file::{check_writable, create_directory, write_atomically};
pub(crate) use gzip_reader::GzipReader;
pub(crate) use read::{decode_to_utf8, open_file};
pub use read::{read_bytes, read_text};
